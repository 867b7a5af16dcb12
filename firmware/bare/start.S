/* SPDX-License-Identifier: MIT */
/* From reset to main(), and from main() to the host. M-mode, with interrupts off. */

#include "bare.h"

	.section .text.start, "ax"
	.globl	_start
_start:
	la	t0, stray_trap
	csrw	mtvec, t0
	la	sp, stack_top
	la	t0, bss_start
	la	t1, bss_end
1:	bgeu	t0, t1, 2f
	sw	zero, (t0)
	addi	t0, t0, 4
	j	1b
2:	call	main

	/* The riscv-tests convention: the status shifted left, with bit 0 set. */
	.globl	bare_exit
bare_exit:
	slli	a0, a0, 1
	ori	a0, a0, 1
	sw	a0, tohost, t0
1:	j	1b

stray_trap:
	csrr	a0, mcause
	addi	a0, a0, BARE_STRAY_TRAP
	j	bare_exit

	.data
	.balign	4
	.globl	tohost
tohost:	.word	0
