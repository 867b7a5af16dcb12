/* SPDX-License-Identifier: GPL-2.0-only */
/* In place of <asm-generic/mm_hooks.h>, whose hooks do nothing. */
#ifndef _ASM_RISCV_MM_HOOKS_H
#define _ASM_RISCV_MM_HOOKS_H

#include <asm/key_hooks.h>

static inline int arch_dup_mmap(struct mm_struct *parent, struct mm_struct *child)
{
	return mm_has_keys(parent) ? keys_copy_to_child(parent, child) : 0;
}

static inline void arch_exit_mmap(struct mm_struct *mm)
{
	if (mm_has_keys(mm))
		keys_exit_mm(mm);
}

static inline bool arch_vma_access_permitted(struct vm_area_struct *vma, bool write, bool execute,
					     bool foreign)
{
	return likely(!vma_pkey(vma)) || keys_allow_page_lookup(vma, write);
}

#endif
