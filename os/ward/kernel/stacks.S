/* SPDX-License-Identifier: MIT */
/* The first stack, and the change from one process's to another's. Interrupts are off. */

#include "layout.h"

	.text
	.globl	kernel_start, context_switch

/* From the firmware. */
kernel_start:
	la	sp, boot_stack + PAGE_BYTES
	j	kernel_main

	.macro	context, operation, base
	.set	offset, 0
	.irp	register, ra, sp, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
	\operation \register, offset(\base)
	.set	offset, offset + 4
	.endr
	.endm

/* context_switch(from, to): in K only. */
context_switch:
	context	sw, a0
	context	lw, a1
	ret

	.bss
	.balign	16
boot_stack:
	.zero	PAGE_BYTES
