/* SPDX-License-Identifier: MIT */
/*
 * One push onto the shadow stack, in each form. The build defines one of the FORM_ names.
 *
 * A push changes no register but gp. It moves gp first, so that a signal handler's pushes go above.
 */
#ifndef SHADOW_STACK_PUSH_H
#define SHADOW_STACK_PUSH_H

#include <vexlab/isa.h>

/* The first key that a program allocates. As a constant, it needs no register. */
#define SHADOW_STACK_KEY 1

#define SHADOW_TEXT_OF(...) #__VA_ARGS__
#define SHADOW_TEXT(...) SHADOW_TEXT_OF(__VA_ARGS__)
#define WRPKRI(rights)                                                                             \
	SHADOW_TEXT(.insn i KEY_OPCODE, WRPKRI_FUNCT3, x0, x0, SHADOW_STACK_KEY * 4 + rights) "\n"

#if defined(FORM_plain)
#define PUSH "addi gp, gp, 4\n sw ra, -4(gp)"
#elif defined(FORM_key)
#define PUSH "addi gp, gp, 4\n" WRPKRI(0) "sw ra, -4(gp)\n" WRPKRI(KEY_WRITE_DISABLED)
#elif defined(FORM_mprotect)
#define PUSH                                                                                       \
	"addi sp, sp, -16\n sw ra, 0(sp)\n call shadow_stack_push\n addi sp, sp, 16\n lw ra, "     \
	"-4(gp)"
#endif

#endif
