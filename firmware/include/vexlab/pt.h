/* SPDX-License-Identifier: MIT */
/* lw.pt and sw.pt, the only instructions that a secure PMP entry always admits. See docs/isa.md. */
#ifndef VEXLAB_PT_H
#define VEXLAB_PT_H

#include <vexlab/isa.h>

static inline __attribute__((always_inline)) unsigned int lw_pt(const void *address)
{
	unsigned int value;

	__asm__ volatile(".insn i %2, %3, %0, %1"
			 : "=r"(value)
			 : "m"(*(const unsigned int *)address), "i"(LW_PT_OPCODE),
			   "i"(LW_PT_FUNCT3));
	return value;
}

/* Sets the snonzero CSR unless the word is zero. */
static inline __attribute__((always_inline)) void scan_pt(const void *address)
{
	__asm__ volatile(".insn i %1, %2, x0, %0" ::"m"(*(const unsigned int *)address),
			 "i"(LW_PT_OPCODE), "i"(LW_PT_FUNCT3));
}

static inline __attribute__((always_inline)) void sw_pt(void *address, unsigned int value)
{
	__asm__ volatile(".insn s %2, %3, %z1, %0"
			 : "=m"(*(unsigned int *)address)
			 : "rJ"(value), "i"(SW_PT_OPCODE), "i"(SW_PT_FUNCT3));
}

#endif
