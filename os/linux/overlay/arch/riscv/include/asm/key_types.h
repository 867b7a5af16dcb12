/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of SealPK's state that lies in every thread. */
#ifndef _ASM_RISCV_KEY_TYPES_H
#define _ASM_RISCV_KEY_TYPES_H

#if defined(CONFIG_SEALPK) && !defined(__ASSEMBLY__)
#include <vexlab/pkey_abi.h>

struct thread_keys {
	/* While the thread runs, the core holds its rights and only the count here is current. */
	struct pkey_rows rows;
	struct interruptions *interruptions;
};

struct task_struct;
void keys_switch(struct task_struct *prev, struct task_struct *next);

/* This test is all that a context switch costs threads with no keys. */
#define switch_to_keys(prev, next)                                                                 \
	do {                                                                                       \
		if (unlikely((prev)->thread.keys.rows.count | (next)->thread.keys.rows.count))     \
			keys_switch(prev, next);                                                   \
	} while (0)
#else
#define switch_to_keys(prev, next) ((void)0)
#endif

#endif
