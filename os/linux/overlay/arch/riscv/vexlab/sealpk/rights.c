// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each thread's rights, and moving them in and out of the core.
 *
 * A thread owns as many rows as it has needed so far, and most own none. The core refuses every
 * key beyond them, so whatever another thread left there can be neither used nor seen.
 */

#include <linux/slab.h>

#include "sealpk.h"

static void save(struct task_struct *task)
{
	struct pkey_rows *rows = &task->thread.keys.rows;

	for (int row = 0; row < rows->count; row++)
		rows->rights[row] = rdpkrow(row * KEYS_PER_ROW);
}

static void load(struct task_struct *task)
{
	struct pkey_rows *rows = &task->thread.keys.rows;
	struct mm_keys *keys __maybe_unused = task->mm ? task->mm->context.keys : NULL;

	for (int row = 0; row < rows->count; row++) {
		int key = row * KEYS_PER_ROW;

		wrpkrow(key, rows->rights[row]);		     /* check: rights-loaded */
		wrsealrow(key, keys ? keys->rights_sealed[row] : 0); /* check: seals-loaded */
	}
	csr_write(CSR_SKEYROWS, rows->count);
}

void keys_switch(struct task_struct *prev, struct task_struct *next)
{
	save(prev);
	load(next);
}

struct pkey_rows *rights_save(void)
{
	save(current);
	return &current->thread.keys.rows;
}

void rights_load(void)
{
	load(current);
}

unsigned int rights_of(struct task_struct *task, int key)
{
	struct pkey_rows *rows = &task->thread.keys.rows;

	if (key / KEYS_PER_ROW >= rows->count)
		return KEY_NO_ACCESS;
	return task == current ? rdpkr(key) : rights_in_rows(rows->rights, key);
}

void rights_set(struct task_struct *task, int key, unsigned int rights)
{
	struct pkey_rows *rows = &task->thread.keys.rows;

	if (task == current)
		save(task);
	while (rows->count <= key / KEYS_PER_ROW)
		rows->rights[rows->count++] = ROW_NO_ACCESS;
	pkey_set_in_rows(rows->rights, key, rights);
	if (task == current)
		load(task);
}

/* A new thread or process starts with the rights that its creator has now. */
int keys_copy_thread(struct task_struct *child, bool shares_address_space)
{
	child->thread.keys.rows = *rights_save();
	return shares_address_space ? 0 : interruptions_copy(child);
}

void keys_reset_thread(struct task_struct *task)
{
	kfree(task->thread.keys.interruptions);
	task->thread.keys.interruptions = NULL;
	task->thread.keys.rows.count = 0; /* check: exec-drops-rights */
	if (task == current)
		load(task);
}
