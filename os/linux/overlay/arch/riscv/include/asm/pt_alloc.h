/* SPDX-License-Identifier: GPL-2.0-only */
/* The accessor layer's other half: where page tables come from. */
#ifndef _ASM_RISCV_PT_ALLOC_H
#define _ASM_RISCV_PT_ALLOC_H

#include <asm/defenses.h>
#include <asm/page.h>

/* While this is false, tables come from the page allocator and nothing below is called. */
#define pt_has_own_allocator() defense_on(PTSTORE_SECURE_REGION)

/* These may sleep, and return an empty table or NULL. A root comes with the kernel's entries. */
void *pt_alloc_table(void);
pgd_t *pt_alloc_root(void);

/* The caller has cleared every entry that it made. */
void pt_free_table(void *table);
void pt_free_root(pgd_t *root);

/* True if the last allocation failed and nothing has been freed since. */
bool pt_out_of_tables(void);

/* Steps of paging_init(): before the linear map is built, while it is, and after. */
#ifdef CONFIG_PTSTORE_SECURE_REGION
void pt_reserve_memory(void);
phys_addr_t pt_alloc_boot_table(void);
void pt_protect_tables(void);
#else
#define pt_reserve_memory() ((void)0)
#define pt_alloc_boot_table() memblock_phys_alloc(PAGE_SIZE, PAGE_SIZE)
#define pt_protect_tables() ((void)0)
#endif

#endif
