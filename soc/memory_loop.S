/* SPDX-License-Identifier: MIT */
/*
 * The program on which `vexlab bench` times both simulators. It runs in M-mode from any address,
 * adds one to every word of a buffer that is larger than the cache, and starts again.
 *
 * A simulator shows no cycle count, so a dot goes to the UART every 2^TICK_SHIFT cycles. The recipe
 * defines TICK_SHIFT, BUFFER and UART.
 */
#define BUFFER_BYTES 0x4000

	.globl	_start
_start:	li	s0, 0
pass:	li	a0, BUFFER
	li	a1, BUFFER + BUFFER_BYTES
word:	lw	t0, 0(a0)
	addi	t0, t0, 1
	sw	t0, 0(a0)
	addi	a0, a0, 4
	csrr	t1, mcycle
	srli	t1, t1, TICK_SHIFT
	bne	t1, s0, tick
next:	bltu	a0, a1, word
	j	pass

tick:	mv	s0, t1
	li	t0, UART
	li	t1, '.'
	sw	t1, 0(t0)
	j	next
