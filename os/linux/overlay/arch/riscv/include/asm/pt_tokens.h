/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a task's life meets its token. The rules are in arch/riscv/vexlab/ptstore/tokens.c. */
#ifndef _ASM_RISCV_PT_TOKENS_H
#define _ASM_RISCV_PT_TOKENS_H

#include <asm/defenses.h>

struct mm_struct;
struct task_struct;

/* While this is false, nothing below is called. */
#define tokens_on() defense_on(PTSTORE_TOKENS)

int token_fork(struct task_struct *child, bool shares_address_space);
void token_exec(void);
void token_leave_address_space(void);
void token_release(struct task_struct *task);

/* Before `task` runs on the root table of `next`, or on whichever one is loaded. */
void token_check_switch(struct task_struct *task, struct mm_struct *prev, struct mm_struct *next);
void token_check_borrow(struct task_struct *task);

#endif
