// SPDX-License-Identifier: MIT
/*
 * The world switch, by which a call that began in a Q domain goes on in K.
 *
 * The stack's address maps to the Q stack in Q and to the K stack in K, and so does this code to Q
 * text and K text. Interrupts are off throughout.
 */

#include "kernel.h"

/* task: world-switch */
/* K sees the Q stack this many words after its own, and never writes to it. */
#define TO_Q_STACK ((offsetof(struct slot, q_stack) - offsetof(struct slot, k_stack)) / 4)

/*
 * Once the stack's contents are copied, every saved pointer and return address is right again.
 * Until then nothing may be read from it, so this calls no function and needs few registers.
 */
void leave_q(void)
{
	volatile uint32_t *word;

	csr_write(satp, current->k_satp);
	__asm__ volatile("mv %0, sp" : "=r"(word));
	/* The calling convention keeps sp a multiple of four words. */
	for (; (uint32_t)word % PAGE_BYTES; word += 4) {
		const volatile uint32_t *from = word + TO_Q_STACK;
		uint32_t first = from[0], second = from[1], third = from[2], fourth = from[3];

		word[0] = first;
		word[1] = second;
		word[2] = third;
		word[3] = fourth;
	}
	in_q = false;
}

bool switch_world_at_fault(uint32_t cause)
{
	if (!in_q || (cause != LOAD_PAGE_FAULT && cause != STORE_PAGE_FAULT))
		return false;
	leave_q();
	return true;
}
/* end of task */
