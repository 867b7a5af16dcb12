/* SPDX-License-Identifier: MIT */
/*
 * The library's half of the PMP. The other eight entries are the operating system's.
 *
 * The lowest entry that matches decides, so none of the system's may cover an address of ours.
 */
#ifndef MCU_PMP_H
#define MCU_PMP_H

#include <stdbool.h>
#include <stdint.h>

#include <vexlab/isa.h>

/* A system whose own entries cover everything defines this as 0, and takes entries 2 to 9. */
#ifndef MCU_SECURE_ENTRY
#define MCU_SECURE_ENTRY 8
#endif
#define MCU_WATCHDOG_ENTRY (MCU_SECURE_ENTRY + 1)
#define MCU_FIRST_KEYED_ENTRY 10
#define MCU_KEYED_ENTRIES 6

#define MCU_CSR_PMPCFG0 0x3a0
#define MCU_CSR_PMPADDR0 0x3b0

#define MCU_PMP_R 0x01
#define MCU_PMP_W 0x02
#define MCU_PMP_X 0x04
#define MCU_PMP_NAPOT 0x18
#define MCU_PMP_SECURE (1 << PMPCFG_SECURE_BIT)
#define MCU_PMP_LOCKED 0x80

/*
 * Only a locked entry binds M-mode, and that is where the bugs are. Reset alone unlocks it. It has
 * no R, because that would let U-mode read the region too.
 */
#define MCU_PMP_PROTECTED (MCU_PMP_NAPOT | MCU_PMP_LOCKED | MCU_PMP_SECURE)

/* The pmpaddr of a block: `size` is a power of two from 8 up, and `base` is a multiple of it. */
static inline uint32_t mcu_pmp_block(uintptr_t base, uint32_t size)
{
	return (base | (size / 2 - 1)) >> 2;
}

/* For the two secure entries. It asks the CSR, because a flag in RAM could be cleared. */
static inline bool mcu_pmp_is_secure(unsigned int entry)
{
	uint32_t configs;

	__asm__ volatile("csrr %0, %1"
			 : "=r"(configs)
			 : "i"(MCU_CSR_PMPCFG0 + MCU_SECURE_ENTRY / 4));
	return configs >> entry % 4 * 8 & MCU_PMP_SECURE;
}

/* For the library's entries. Key 0 stands for none. */
void mcu_pmp_set(unsigned int entry, uint8_t config, uint32_t address, unsigned int key);

#endif
