// SPDX-License-Identifier: GPL-2.0-only
/*
 * Rights across a signal handler.
 *
 * Unsealed keys behave as on x86: the handler starts with no rights, and its return restores those
 * in the signal frame, which it may edit.
 *
 * Sealed rights never come from the frame. A signal that finds trusted code with a sealed key open
 * closes it before the frame is written, since the program chooses where frames go. The kernel
 * remembers the interrupted registers, and opens the key again only for a return to exactly those.
 */

#include <linux/slab.h>
#include <linux/uaccess.h>
#include <asm/sigcontext.h>

#include "sealpk.h"

/* A handler that jumps away leaves its record behind, so the oldest makes room. */
#define MAX_INTERRUPTIONS 8

struct interruptions {
	unsigned int count;
	struct interruption {
		struct user_regs_struct registers;
		struct pkey_rows rows;
	} stack[MAX_INTERRUPTIONS];
};

/* With no FPU, the frame's room for its registers is free. */
#define rows_in(frame) ((struct pkey_rows __user *)&(frame)->sc_fpregs)
static_assert(sizeof(struct pkey_rows) <= offsetof(struct __riscv_extra_ext_header, reserved));

static u32 sealed_in(int row)
{
	return mm_has_keys(current->mm) ? current->mm->context.keys->rights_sealed[row] : 0;
}

static u32 at_rest_in(int row)
{
	return mm_has_keys(current->mm) ? current->mm->context.keys->rights_at_rest[row] : 0;
}

static u32 row_of(const struct pkey_rows *rows, int row)
{
	return row < rows->count ? rows->rights[row] : ROW_NO_ACCESS;
}

static bool has_sealed_key_open(const struct pkey_rows *rows)
{
	for (int row = 0; row < rows->count; row++) {
		if (at_rest_in(row) & ~rows->rights[row])
			return true;
	}
	return false;
}

/* Without memory there is no record, and the key stays closed. */
static void remember(struct pt_regs *regs)
{
	struct interruptions **known = &current->thread.keys.interruptions;
	struct interruption *stack;

	if (!*known && !(*known = kzalloc(sizeof(**known), GFP_KERNEL)))
		return;
	stack = (*known)->stack;
	if ((*known)->count == MAX_INTERRUPTIONS)
		memmove(stack, stack + 1, --(*known)->count * sizeof(*stack));
	memcpy(&stack[(*known)->count].registers, regs, sizeof(stack->registers));
	stack[(*known)->count++].rows = *rights_save();
}

/* A record is good once, and takes those of handlers that never returned with it. */
static const struct pkey_rows *take_record_for(struct pt_regs *regs)
{
	struct interruptions *known = current->thread.keys.interruptions;

	for (int i = known ? known->count - 1 : -1; i >= 0; i--) {
		if (memcmp(&known->stack[i].registers, regs, sizeof(known->stack[i].registers))) {
			continue; /* check: reopened-only-for-same-registers */
		}
		known->count = i; /* check: reopened-only-once */
		return &known->stack[i].rows;
	}
	return NULL;
}

void keys_close_sealed(struct pt_regs *regs)
{
	struct pkey_rows *rows;

	if (!has_sealed_key_open(rights_save()))
		return;
	remember(regs);
	rows = rights_save();
	for (int row = 0; row < rows->count; row++) {
		rows->rights[row] |= at_rest_in(row); /* check: signal-closes-sealed-keys */
	}
	rights_load();
}

int keys_save_in_frame(struct sigcontext __user *frame)
{
	struct pkey_rows *rows = rights_save();

	return copy_to_user(rows_in(frame), rows, offsetof(struct pkey_rows, rights[rows->count]));
}

void keys_enter_handler(void)
{
	struct pkey_rows *rows = rights_save();

	for (int row = 0; row < rows->count; row++) {
		rows->rights[row] |= ~sealed_in(row); /* check: handler-starts-with-no-rights */
	}
	rights_load();
}

int keys_restore_from_frame(struct sigcontext __user *frame, struct pt_regs *regs)
{
	const struct pkey_rows *record;
	struct pkey_rows framed, *rows;

	if (copy_from_user(&framed, rows_in(frame), sizeof(framed)))
		return -EFAULT;

	record = take_record_for(regs);
	rows = rights_save();
	for (int row = 0; row < rows->count; row++) {
		u32 kept = record ? row_of(record, row) : rows->rights[row] | at_rest_in(row);
		u32 sealed = 0;

		sealed = sealed_in(row); /* check: frame-cannot-open-sealed-keys */
		rows->rights[row] = (kept & sealed) | (row_of(&framed, row) & ~sealed);
	}
	rights_load();
	return 0;
}

int interruptions_copy(struct task_struct *child)
{
	struct interruptions *known = current->thread.keys.interruptions;

	child->thread.keys.interruptions =
		known ? kmemdup(known, sizeof(*known), GFP_KERNEL) : NULL;
	return known && !child->thread.keys.interruptions ? -ENOMEM : 0;
}

/* For a key that is being sealed: what was open before then was not opened by trusted code. */
void interruptions_restrict(struct task_struct *task, int key, unsigned int rights)
{
	struct interruptions *known = task->thread.keys.interruptions;

	for (int i = 0; known && i < known->count; i++)
		known->stack[i].rows.rights[key / KEYS_PER_ROW] |= rights << pkey_shift_in_row(key);
}
