// SPDX-License-Identifier: MIT
/* Gives each new thread a slot of the arena. A slot is free again when its thread is gone. */

#define _GNU_SOURCE
#include <errno.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "arena.h"

#define STARTING (-1)

extern uintptr_t shadow_stack_arena;

/* Each slot's thread: 0 for none, or STARTING. */
static int owners[SLOTS];

static int take_slot(void)
{
	register uintptr_t gp __asm__("gp");
	long process = getpid();

	/* After a fork, this is the one thread that is left, and it has a new number. */
	owners[(gp - shadow_stack_arena) / SLOT_BYTES] = gettid();
	for (int slot = 0; slot < SLOTS; slot++) {
		int owner = owners[slot];
		bool is_free =
			!owner || (owner != STARTING && syscall(SYS_tgkill, process, owner, 0) < 0);

		if (is_free && __sync_bool_compare_and_swap(&owners[slot], owner, STARTING))
			return slot;
	}
	return -1;
}

typedef int clone_function(void *);
int __real___clone(clone_function *, void *, int, void *, int *, void *, int *);
clone_function shadow_stack_start_thread;

/* The linker sends musl's calls here. Only a thread runs beside its creator in the same memory. */
int __wrap___clone(clone_function *function, void *stack, int flags, void *argument,
		   int *parent_tid, void *tls, int *child_tid)
{
	uintptr_t *start = (uintptr_t *)((uintptr_t)stack & -16) - 4;
	int slot, thread;

	if (!(flags & CLONE_THREAD))
		return __real___clone(function, stack, flags, argument, parent_tid, tls, child_tid);
	slot = take_slot();
	if (slot < 0)
		return -EAGAIN;

	start[0] = shadow_stack_arena + slot * SLOT_BYTES;
	start[1] = (uintptr_t)function;
	start[2] = (uintptr_t)argument;
	thread = __real___clone(shadow_stack_start_thread, start, flags, start, parent_tid, tls,
				child_tid);
	owners[slot] = thread < 0 ? 0 : thread;
	return thread;
}
