/* SPDX-License-Identifier: MIT */
/*
 * What kernel code must know about the two kinds of domain.
 *
 * Assume that a process can read whatever its Q domain maps: the kernel's code and constants, all
 * that is marked __public, and the process's own pages. Every other variable is private to K.
 */
#ifndef DOMAIN_H
#define DOMAIN_H

#include <stdbool.h>
#include "layout.h"

#define __public __attribute__((section(".public")))

enum mode {
	MODE_NONE,
	MODE_KPTI,
	MODE_WARD
};
extern enum mode mode;

/* Only ever true in MODE_WARD. A fault may clear it at any access to private data. */
extern volatile bool in_q;

/* Called in Q, and returns in K. It is never inlined, so that the probe sees each switch. */
__attribute__((noipa)) void leave_q(void);

/*
 * The rest of this call runs in K. Touching private data has the same effect, but costs a page
 * fault as well.
 */
static inline void enter_k(void)
{
	if (in_q)
		leave_q();
}

/* Goes after each check of a number from a process. In Q text it is a nop. */
static inline void barrier(void)
{
	__asm__ volatile("1: .word %0\n"
			 ".pushsection .mitigations, \"a\"\n"
			 ".word 1b\n"
			 ".popsection"
			 :
			 : "i"(BARRIER_INSTRUCTION)
			 : "memory");
}

#endif
