/* SPDX-License-Identifier: MIT */
/* The places where gp is set other than by a push or a pop. All run in U-mode. */

#include <asm/unistd.h>

#include "arena.h"

/* musl's jmp_buf has room for floating-point registers from here on. */
#define SAVED_GP 56

#define PROT_READ 1
#define PROT_WRITE 2

.macro function name
	.section .text.\name, "ax"
	.globl	\name
\name:
.endm

/* The program's entry, in place of musl's _start. sp points at argc. */
function shadow_stack_start
	mv	s1, sp
	andi	sp, sp, -16
	call	shadow_stack_set_up
	mv	gp, a0
	mv	a0, s1
	tail	_start_c

/* A new thread, with signals blocked. a0 points at its gp, its function and that one's argument. */
function shadow_stack_start_thread
	lw	gp, 0(a0)
	lw	t1, 4(a0)
	lw	a0, 8(a0)
	jr	t1

function __wrap_setjmp
	.globl	__wrap__setjmp
__wrap__setjmp:
	sw	gp, SAVED_GP(a0)
	tail	__real_setjmp

/* The jmp_buf is untrusted. It may only drop entries from this thread's own shadow stack. */
function __wrap_longjmp
	.globl	__wrap__longjmp
__wrap__longjmp:
	lw	t0, SAVED_GP(a0)
	bgtu	t0, gp, 1f
	xor	t1, t0, gp
	srli	t1, t1, SLOT_SHIFT
	andi	t2, t0, 3
	or	t1, t1, t2
	bnez	t1, 1f
	mv	gp, t0
	tail	__real_longjmp
1:	ebreak

#ifdef FORM_mprotect
.macro protect_newest_entry protection
	addi	a0, gp, -4
	srli	a0, a0, 12
	slli	a0, a0, 12
	li	a1, 4096
	li	a2, \protection
	li	a7, __NR_mprotect
	ecall
.endm

/*
 * Pushes the word at 0(sp), and changes no register but gp. A signal handler that runs between the
 * two calls leaves the page read-only, so this form is only for programs that handle no signals.
 */
function shadow_stack_push
	addi	sp, sp, -16
	sw	a0, 0(sp)
	sw	a1, 4(sp)
	sw	a2, 8(sp)
	sw	a7, 12(sp)
	addi	gp, gp, 4
	protect_newest_entry PROT_READ | PROT_WRITE
	lw	a0, 16(sp)
	sw	a0, -4(gp)
	protect_newest_entry PROT_READ
	lw	a0, 0(sp)
	lw	a1, 4(sp)
	lw	a2, 8(sp)
	lw	a7, 12(sp)
	addi	sp, sp, 16
	ret
#endif
