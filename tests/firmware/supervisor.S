// SPDX-License-Identifier: MIT
// Stands in for a kernel. It carries out the requests that the test puts at `requests`.
// A request is eight words: what to do, a0, a1, a2, a6 and a7, then two for the answer.
// The answer is a0 and a1, or -100 and scause if the request trapped.

#include <vexlab/isa.h>

	.globl _start, requests, finished
	.option norelax

_start:
	la t0, trap
	csrw stvec, t0
	la s0, requests
next:
	lw t0, 0(s0)
	lw a0, 4(s0)
	lw a1, 8(s0)
	lw a2, 12(s0)
	lw a6, 16(s0)
	lw a7, 20(s0)
	la t1, actions
	slli t0, t0, 3
	add t1, t1, t0
	jr t1

	// Two instructions each, in the order of the test's `Action`.
actions:
finished:
	j finished
	nop
	ecall
	j answer
	lw a1, 0(a0)
	j allowed
	sw a1, 0(a0)
	j allowed
	.insn i LW_PT_OPCODE, LW_PT_FUNCT3, a1, 0(a0)
	j allowed
	.insn s SW_PT_OPCODE, SW_PT_FUNCT3, a1, 0(a0)
	j allowed

trap:
	li a0, -100
	csrr a1, scause
	j answer
allowed:
	li a0, 0
answer:
	sw a0, 24(s0)
	sw a1, 28(s0)
	addi s0, s0, 32
	j next

	.balign 32
requests:
