// SPDX-License-Identifier: MIT
/*
 * Where shadow stacks live. This runs before gp is set, so it is compiled without the pass, and
 * calls nothing in the C library.
 *
 * A sealed key takes no more pages, so every thread's stack is a slot of one arena that is mapped
 * before the program starts. A frame that saves ra takes at least 16 bytes of the ordinary stack
 * and 4 of the shadow, so a slot is enough for the 8 MiB that Linux gives the first thread.
 */

#define _GNU_SOURCE
#include <stdint.h>
#include <vexlab/pkey.h>

#include "arena.h"
#include "push.h"

#define PAGE_BYTES 4096
#define STATUS_NOT_STARTED 127

/* The program's code, as the linker names it. */
extern const char __executable_start[], __etext[];

uintptr_t shadow_stack_arena;

static long call_kernel(long number, long first, long second, long third, long fourth)
{
	register long a0 __asm__("a0") = first, a1 __asm__("a1") = second;
	register long a2 __asm__("a2") = third, a3 __asm__("a3") = fourth;
	/* What an anonymous mmap() wants. The other calls ignore them. */
	register long a4 __asm__("a4") = -1, a5 __asm__("a5") = 0, a7 __asm__("a7") = number;

	__asm__ volatile("ecall"
			 : "+r"(a0)
			 : "r"(a1), "r"(a2), "r"(a3), "r"(a4), "r"(a5), "r"(a7)
			 : "memory");
	return a0;
}

/* Going on would run the program without a defense that its user believes in. */
static void require(bool condition)
{
	static const char message[] = "the shadow stack could not be set up\n";

	if (condition)
		return;
	call_kernel(SYS_write, 2, (long)message, sizeof(message) - 1, 0);
	call_kernel(SYS_exit_group, STATUS_NOT_STARTED, 0, 0, 0);
}

/* Makes the arena, which is mapped with no permissions, usable in this form. */
static void protect(long start, long size)
{
#ifdef FORM_key
	/* task: protect */
	long key = call_kernel(SYS_pkey_alloc, 0, PKEY_DISABLE_WRITE, 0, 0);

	require(key == SHADOW_STACK_KEY);
	require(!call_kernel(SYS_pkey_mprotect, start, size, PROT_READ | PROT_WRITE, key));
	require(!call_kernel(SYS_pkey_seal, key, true, true, 0));
	require(!call_kernel(SYS_pkey_perm_seal, key, (long)__executable_start, (long)__etext, 0));
	/* end of task */
#elif defined(FORM_mprotect)
	require(!call_kernel(SYS_mprotect, start, size, PROT_READ, 0));
#else
	require(!call_kernel(SYS_mprotect, start, size, PROT_READ | PROT_WRITE, 0));
#endif
}

/* Gives the first thread's gp. */
uintptr_t shadow_stack_set_up(void)
{
	long flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
	/* Slots are aligned to their size, so that longjmp() can tell one from another. */
	uintptr_t room = call_kernel(SYS_mmap2, 0, (SLOTS + 1) * SLOT_BYTES, PROT_NONE, flags);

	require(room % PAGE_BYTES == 0);
	shadow_stack_arena = (room + SLOT_BYTES - 1) & -SLOT_BYTES;
	protect(shadow_stack_arena, SLOTS * SLOT_BYTES);
	return shadow_stack_arena;
}
