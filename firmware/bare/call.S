/* SPDX-License-Identifier: MIT */
/*
 * bare_call(): into a chosen mode, and back at the first trap.
 *
 * Called in M-mode with interrupts off. The code under test may change any register and any CSR
 * but mtvec, so the way back starts from a word in memory and not from mscratch.
 */

#include "bare.h"

#define MSTATUS_MPP_SHIFT 11
#define FRAME_SIZE 64

	/* Applies a load or a store to each register in the frame. t0 carries the caller's mtvec. */
	.macro	frame, operation
	.set	offset, 0
	.irp	register, ra, a1, t0, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
	\operation \register, offset(sp)
	.set	offset, offset + 4
	.endr
	.endm

	.text
	.globl	bare_call
bare_call:
	la	t0, capture
	csrrw	t0, mtvec, t0
	addi	sp, sp, -FRAME_SIZE
	frame	sw
	sw	sp, caller_stack, t0

	lw	t0, CALL_PC(a0)
	lw	t1, CALL_MODE(a0)
	lw	t2, CALL_STATUS(a0)
	lw	a2, CALL_ARGUMENTS + 8(a0)
	lw	a1, CALL_ARGUMENTS + 4(a0)
	lw	a0, CALL_ARGUMENTS(a0)
	la	ra, bare_return

	/* MPRV may be set from here on, so memory is out of bounds. */
	csrw	mstatus, t2
	li	t2, MODE_MACHINE
	bne	t1, t2, 1f
	/* An mret would change MPP, which MPRV depends on. */
	jr	t0

1:	slli	t2, t2, MSTATUS_MPP_SHIFT
	csrc	mstatus, t2
	slli	t1, t1, MSTATUS_MPP_SHIFT
	csrs	mstatus, t1
	csrw	mepc, t0
	mret

	.globl	bare_return
bare_return:
	ecall

capture:
	csrrw	t1, mstatus, zero
	lw	sp, caller_stack
	frame	lw
	addi	sp, sp, FRAME_SIZE
	csrw	mtvec, t0

	sw	t1, TRAP_STATUS(a1)
	sw	a0, TRAP_RESULT(a1)
	csrr	t0, mcause
	sw	t0, TRAP_CAUSE(a1)
	csrr	t0, mepc
	sw	t0, TRAP_PC(a1)
	csrr	t0, mtval
	sw	t0, TRAP_VALUE(a1)
	ret

	.bss
	.balign	4
caller_stack:
	.zero	4
