// SPDX-License-Identifier: GPL-2.0-only
/*
 * The key table, where the walker finds a keyed page's key. docs/isa.md gives its layout.
 *
 * It is a cache of the mappings' keys: a word is either absent or right. An access that finds it
 * absent takes a page fault, which fills it in. So the only duty of the code that moves, splits and
 * copies mappings is to forget words when a mapping goes or changes its key.
 *
 * Its pages come from the allocator of page tables and go through the same accessors, and no word
 * of it has the V bit. PTStore therefore guards it as it does the page tables.
 */

#include <asm/pgalloc.h>
#include <asm/tlbflush.h>

#include "sealpk.h"

#define PRESENT BIT(KEY_WORD_PRESENT_BIT)

static u32 *directory_slot(struct mm_struct *mm)
{
	return (u32 *)mm->pgd + KEY_DIRECTORY_SLOT;
}

static u32 *page_named_by(u32 *slot)
{
	u32 word = pt_read(slot);

	return word & PRESENT ? pfn_to_virt(word >> KEY_WORD_SHIFT) : NULL;
}

static u32 *page_made_for(u32 *slot)
{
	struct ptdesc *fresh;

	if (page_named_by(slot))
		return page_named_by(slot);
	fresh = pagetable_alloc(GFP_PGTABLE_USER, 0);
	if (!fresh)
		return NULL;

	/* Another thread may have got here while the allocator slept. */
	if (page_named_by(slot))
		pagetable_free(fresh);
	else
		pt_write(slot, virt_to_pfn(ptdesc_address(fresh)) << KEY_WORD_SHIFT | PRESENT);
	return page_named_by(slot);
}

vm_fault_t key_table_fill(struct vm_area_struct *vma, unsigned long address)
{
	u32 *directory = page_made_for(directory_slot(vma->vm_mm));
	u32 *words = directory ? page_made_for(directory + pgd_index(address)) : NULL;

	if (!words)
		return VM_FAULT_OOM;
	pt_write(words + pte_index(address), vma_pkey(vma) << KEY_WORD_SHIFT | PRESENT);
	/* The TLB remembers that a word was absent. */
	local_flush_tlb_page(address);
	return 0;
}

/* The caller flushes the TLB, since it also changes or clears the pages' entries. */
void key_table_forget(struct mm_struct *mm, unsigned long start, unsigned long end)
{
	u32 *directory = page_named_by(directory_slot(mm));

	for (unsigned long next; directory && start < end; start = next) {
		u32 *words = page_named_by(directory + pgd_index(start));

		next = pgd_addr_end(start, end);
		for (; words && start < next; start += PAGE_SIZE) {
			pt_write(words + pte_index(start), 0); /* check: old-key-forgotten */
		}
	}
}

static void free_page_named_by(u32 *slot)
{
	u32 *page = page_named_by(slot);

	pt_write(slot, 0);
	pagetable_free(virt_to_ptdesc(page));
}

static void free_words_named_by(u32 *slot)
{
	u32 *words = page_named_by(slot);

	/* The secure region takes back only pages that are all zeros. Linux takes any. */
	for (int i = 0; pt_has_own_allocator() && i < PTRS_PER_PTE; i++)
		pt_write(words + i, 0);
	free_page_named_by(slot);
}

void key_table_free(struct mm_struct *mm)
{
	u32 *directory = page_named_by(directory_slot(mm));

	if (!directory)
		return;
	for (u32 *slot = directory; slot <= directory + pgd_index(TASK_SIZE - 1); slot++) {
		if (unlikely(pt_read(slot) & PRESENT))
			free_words_named_by(slot);
	}
	free_page_named_by(directory_slot(mm));
}
