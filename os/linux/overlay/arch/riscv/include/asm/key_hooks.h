/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Where Linux meets SealPK. The code is in arch/riscv/vexlab/sealpk.
 *
 * Each hook comes after one of the cheap tests below. With SealPK compiled out they are all false,
 * and the compiler drops the call.
 */
#ifndef _ASM_RISCV_KEY_HOOKS_H
#define _ASM_RISCV_KEY_HOOKS_H

#include <linux/pkeys.h>

struct sigcontext;

#ifdef CONFIG_SEALPK
#define mm_has_keys(mm) unlikely((mm)->context.keys)
#define thread_has_keys() unlikely(current->thread.keys.rows.count)
#define vma_set_pkey(vma, key) ((vma)->vm_pkey = (key))
#else
#define mm_has_keys(mm) false
#define thread_has_keys() false
#define vma_set_pkey(vma, key) ((void)0)
#endif
#define mm_may_have_seals(mm) (IS_ENABLED(CONFIG_SEALPK_SEALS) && mm_has_keys(mm))

/* allocation.c */
int keys_copy_to_child(struct mm_struct *parent, struct mm_struct *child);
void keys_exit_mm(struct mm_struct *mm);

/* key_table.c */
vm_fault_t key_table_fill(struct vm_area_struct *vma, unsigned long address);
void key_table_forget(struct mm_struct *mm, unsigned long start, unsigned long end);
void key_table_free(struct mm_struct *mm);

/* rights.c */
int keys_copy_thread(struct task_struct *child, bool shares_address_space);
void keys_reset_thread(struct task_struct *task);

/* faults.c */
bool keys_refuse_access(struct pt_regs *regs);
bool keys_mend_illegal_instruction(struct pt_regs *regs);
bool keys_allow_page_lookup(struct vm_area_struct *vma, bool write);

/* signals.c */
void keys_close_sealed(struct pt_regs *regs);
int keys_save_in_frame(struct sigcontext __user *frame);
void keys_enter_handler(void);
int keys_restore_from_frame(struct sigcontext __user *frame, struct pt_regs *regs);

/* seal_checks.c */
bool seals_allow_change(struct vm_area_struct *vma);
bool seals_allow_advice(struct vm_area_struct *vma, int advice);
bool seals_allow_remap(struct vm_area_struct *vma);
bool seals_allow_joining(struct vm_area_struct *vma, unsigned long start, int key);
bool seals_allow_lookup(struct vm_area_struct *vma, bool pins, bool writes);
bool seals_allow_ptrace(struct task_struct *traced, long request);

#endif
