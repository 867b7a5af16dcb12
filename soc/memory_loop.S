/* SPDX-License-Identifier: MIT */
/*
 * The program on which `vexlab bench` times both simulators. It runs in M-mode from any address,
 * adds one to every word of a buffer that is larger than the cache, and starts again.
 *
 * A simulator shows no cycle count, so a dot goes to the UART every 2^TICK_SHIFT cycles. The recipe
 * defines TICK_SHIFT, BUFFER, UART and TIMER. The stock core has no mcycle, so there the cycles come
 * from LiteX's timer. On ours, TIMER is 0.
 */
#define BUFFER_BYTES 0x4000
#define CHUNK_BYTES 0x400

#define TIMER_LOAD 0
#define TIMER_ENABLE 8
#define TIMER_LATCH 12
#define TIMER_VALUE 16

	.globl	_start
_start:	li	s0, 0
#if TIMER
	li	s1, TIMER
	li	s2, -1
	sw	s2, TIMER_LOAD(s1)
	sw	s2, TIMER_ENABLE(s1)
#endif
pass:	li	a0, BUFFER
	li	a1, BUFFER + BUFFER_BYTES
chunk:	addi	a2, a0, CHUNK_BYTES
word:	lw	t0, 0(a0)
	addi	t0, t0, 1
	sw	t0, 0(a0)
	addi	a0, a0, 4
	bltu	a0, a2, word

#if TIMER
	sw	s2, TIMER_LATCH(s1)
	lw	t1, TIMER_VALUE(s1)
	not	t1, t1
#else
	csrr	t1, mcycle
#endif
	srli	t1, t1, TICK_SHIFT
	beq	t1, s0, next
	mv	s0, t1
	li	t0, UART
	li	t1, '.'
	sw	t1, 0(t0)
next:	bltu	a0, a1, chunk
	j	pass
