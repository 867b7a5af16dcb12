/* SPDX-License-Identifier: GPL-2.0-only */
/* What <linux/pkeys.h> asks of an architecture. The code is in arch/riscv/vexlab/sealpk. */
#ifndef _ASM_RISCV_PKEYS_H
#define _ASM_RISCV_PKEYS_H

#include <linux/mman.h>

#undef PKEY_ACCESS_MASK
#define PKEY_ACCESS_MASK PKEY_KNOWN_FLAGS

#define arch_max_pkey() KEY_COUNT
#define arch_pkeys_enabled() true
#define arch_override_mprotect_pkey(vma, prot, pkey) ((pkey) == -1 ? vma_pkey(vma) : (pkey))

/* Sv32 has execute-only pages of its own, so no key is set aside to make them. */
#define execute_only_pkey(mm) 0

/* Linux keeps a key above bit 31 of vm_flags, which RV32 lacks. Here it has a field of its own. */
#define ARCH_VM_PKEY_FLAGS 0

static inline int vma_pkey(struct vm_area_struct *vma)
{
	return vma->vm_pkey;
}

bool mm_pkey_is_allocated(struct mm_struct *mm, int key);
int mm_pkey_alloc(struct mm_struct *mm);
int mm_pkey_free(struct mm_struct *mm, int key);
int arch_set_user_pkey_access(struct task_struct *task, int key, unsigned long flags);

#endif
