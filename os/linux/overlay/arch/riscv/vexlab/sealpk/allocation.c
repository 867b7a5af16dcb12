// SPDX-License-Identifier: GPL-2.0-only
/*
 * Handing keys out and taking them back. Key 0 stands for pages with no key, and is never either.
 *
 * pkey_free() leaves a key on its pages. Intel's keys then go straight to the next caller, who gets
 * a hold on those pages too. With lazy-free, a key waits until its last page is gone.
 */

#include <linux/slab.h>

#include "sealpk.h"

static bool is_valid(int key)
{
	return key > 0 && key < KEY_COUNT;
}

bool mm_pkey_is_allocated(struct mm_struct *mm, int key)
{
	return key == 0 ||
	       (is_valid(key) && mm_has_keys(mm) && test_bit(key, mm->context.keys->allocated));
}

/* The paper counts each key's pages. Asking the mappings is slower, and cannot drift. */
static __maybe_unused void find_keys_in_use(struct mm_struct *mm, unsigned long *in_use)
{
	struct vm_area_struct *vma;
	VMA_ITERATOR(mappings, mm, 0);

	bitmap_zero(in_use, KEY_COUNT);
	for_each_vma(mappings, vma)
		__set_bit(vma_pkey(vma), in_use);
}

static bool has_pages(struct mm_struct *mm, int key)
{
	struct vm_area_struct *vma;
	VMA_ITERATOR(mappings, mm, 0);

	for_each_vma(mappings, vma) {
		if (vma_pkey(vma) == key)
			return true;
	}
	return false;
}

static void set_rights_of_all_threads(struct mm_struct *mm, int key, unsigned int rights)
{
	struct task_struct *process, *task;

	guard(rcu)();
	for_each_user_of(mm, process, task)
		rights_set(task, key, rights);
}

/* task: lazy-free */
static int first_key_to_hand_out(struct mm_struct *mm)
{
	struct mm_keys *keys = mm->context.keys;
	DECLARE_BITMAP(in_use, KEY_COUNT);
	int key = 1;

	if (!bitmap_empty(keys->dirty, KEY_COUNT)) {
		find_keys_in_use(mm, in_use);
		bitmap_and(keys->dirty, keys->dirty, in_use, KEY_COUNT);
	}
	for_each_clear_bit_from(key, keys->allocated, KEY_COUNT) {
		if (!test_bit(key, keys->dirty))
			return key;
		dirty_key_alarm(key);
	}
	return -1;
}

static void free_lazily(struct mm_struct *mm, int key)
{
	if (has_pages(mm, key)) {
		__set_bit(key, mm->context.keys->dirty); /* check: freed-key-is-dirty */
		/* As in the paper, the pages are left to their page-table permissions. */
		set_rights_of_all_threads(mm, key, 0);
	}
}
/* end of task */

int mm_pkey_alloc(struct mm_struct *mm)
{
	int key;

	if (!mm->context.keys) {
		mm->context.keys = kzalloc(sizeof(*mm->context.keys), GFP_KERNEL);
		if (!mm->context.keys)
			return -1;
		INIT_LIST_HEAD(&mm->context.keys->trusted_ranges);
	}
	key = first_key_to_hand_out(mm);
	if (key < 0)
		return key;

	__set_bit(key, mm->context.keys->allocated);
	if (defense_on(SEALPK_LAZY_FREE) && atomic_read(&mm->mm_users) > 1) {
		set_rights_of_all_threads(mm, key, KEY_NO_ACCESS); /* check: new-key-shut */
	}
	return key;
}

int arch_set_user_pkey_access(struct task_struct *task, int key, unsigned long flags)
{
	rights_set(task, key, pkey_flags_to_rights(flags));
	return 0;
}

static void lift_seals(struct mm_keys *keys, int key)
{
	struct trusted_range *range = trusted_range_of(keys, key);

	__clear_bit(key, keys->domain_sealed);
	__clear_bit(key, keys->pages_sealed);
	if (range) {
		list_del(&range->link);
		kfree(range);
		pkey_set_in_rows(keys->rights_sealed, key, 0);
		pkey_set_in_rows(keys->rights_at_rest, key, 0);
		rights_save();
		rights_load();
	}
}

int mm_pkey_free(struct mm_struct *mm, int key)
{
	struct mm_keys *keys = mm->context.keys;

	if (!is_valid(key) || !mm_pkey_is_allocated(mm, key))
		return -EINVAL;
	if (is_sealed(keys, key) && has_pages(mm, key)) {
		return -EPERM; /* check: sealed-key-not-freed */
	}

	lift_seals(keys, key);
	__clear_bit(key, keys->allocated);
	if (defense_on(SEALPK_LAZY_FREE))
		free_lazily(mm, key);
	return 0;
}

int keys_copy_to_child(struct mm_struct *parent, struct mm_struct *child)
{
	struct mm_keys *keys = kmemdup(parent->context.keys, sizeof(*keys), GFP_KERNEL);
	struct trusted_range *range, *copy;

	if (!keys)
		return -ENOMEM;
	INIT_LIST_HEAD(&keys->trusted_ranges);
	child->context.keys = keys;

	list_for_each_entry(range, &parent->context.keys->trusted_ranges, link) {
		copy = kmemdup(range, sizeof(*range), GFP_KERNEL);
		if (!copy)
			return -ENOMEM;
		list_add(&copy->link, &keys->trusted_ranges);
	}
	return 0;
}

void keys_exit_mm(struct mm_struct *mm)
{
	struct trusted_range *range, *next;

	key_table_free(mm);
	list_for_each_entry_safe(range, next, &mm->context.keys->trusted_ranges, link)
		kfree(range);
	kfree(mm->context.keys);
	mm->context.keys = NULL;
}
