// SPDX-License-Identifier: MIT
/* Writes one PMP entry and its key. */

#include "mcu_pmp.h"

#define CSR(instruction, number, value)                                                            \
	__asm__ volatile(instruction " %0, %1" ::"i"(number), "r"(value) : "memory")

/*
 * A CSR's number is part of the instruction, so each entry needs code of its own. The config comes
 * last, since it may lock the address.
 */
#define SET_ENTRY(n)                                                                               \
	case n:                                                                                    \
		CSR("csrc", MCU_CSR_PMPCFG0 + n / 4, 0xffu << n % 4 * 8);                          \
		CSR("csrw", MCU_CSR_PMPADDR0 + n, address);                                        \
		CSR("csrw", CSR_MPMPKEY0 + n, key);                                                \
		CSR("csrs", MCU_CSR_PMPCFG0 + n / 4, (uint32_t)config << n % 4 * 8);               \
		break

void mcu_pmp_set(unsigned int entry, uint8_t config, uint32_t address, unsigned int key)
{
	switch (entry) {
		SET_ENTRY(MCU_SECURE_ENTRY);
		SET_ENTRY(MCU_WATCHDOG_ENTRY);
		SET_ENTRY(10);
		SET_ENTRY(11);
		SET_ENTRY(12);
		SET_ENTRY(13);
		SET_ENTRY(14);
		SET_ENTRY(15);
	}
}
