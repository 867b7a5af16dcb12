/* SPDX-License-Identifier: MIT */
/* The protection-key instructions. See docs/isa.md. Programs under Linux want <vexlab/pkey.h>. */
#ifndef VEXLAB_KEYS_H
#define VEXLAB_KEYS_H

#include <vexlab/isa.h>

#define KEY_ROWS (KEY_COUNT / KEYS_PER_ROW)
#define KEY_NO_ACCESS (KEY_READ_DISABLED | KEY_WRITE_DISABLED)

#define KEY_READ_INSTRUCTION(name, funct3)                                                         \
	static inline __attribute__((always_inline)) unsigned int name(unsigned int key)           \
	{                                                                                          \
		unsigned int value;                                                                \
                                                                                                   \
		__asm__ volatile(".insn r %2, %3, 0, %0, %1, x0"                                   \
				 : "=r"(value)                                                     \
				 : "r"(key), "i"(KEY_OPCODE), "i"(funct3));                        \
		return value;                                                                      \
	}

/* The clobber keeps the compiler from moving an access across a change of rights. */
#define KEY_WRITE_INSTRUCTION(name, funct3, funct7)                                                \
	static inline __attribute__((always_inline)) void name(unsigned int key,                   \
							       unsigned int value)                 \
	{                                                                                          \
		__asm__ volatile(".insn r %2, %3, %4, x0, %0, %z1" ::"r"(key), "rJ"(value),        \
				 "i"(KEY_OPCODE), "i"(funct3), "i"(funct7)                         \
				 : "memory");                                                      \
	}

KEY_READ_INSTRUCTION(rdpkr, RDPKR_FUNCT3)
KEY_WRITE_INSTRUCTION(wrpkr, WRPKR_FUNCT3, 0)

/* Not for U-mode. A row is named by any of its keys. */
KEY_READ_INSTRUCTION(rdpkrow, RDPKROW_FUNCT3)
KEY_WRITE_INSTRUCTION(wrpkrow, WRPKROW_FUNCT3, 0)
KEY_WRITE_INSTRUCTION(wrsealrow, WRSEALROW_FUNCT3, 0)
KEY_WRITE_INSTRUCTION(wrcam_start, WRCAM_FUNCT3, WRCAM_START_FUNCT7)
KEY_WRITE_INSTRUCTION(wrcam_end, WRCAM_FUNCT3, WRCAM_END_FUNCT7)

#endif
