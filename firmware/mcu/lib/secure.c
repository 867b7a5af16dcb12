// SPDX-License-Identifier: MIT
/* The secure region, and the only two functions that reach it with lw.pt and sw.pt. */

#include <vexlab/pt.h>

#include "mcu_pmp.h"
#include "mcu_secure.h"

/* Weak, so that a system can make it the start of a larger region, which it locks itself. */
__attribute__((weak)) struct mcu_secure_region mcu_secure_region;

_Static_assert(sizeof(mcu_secure_region) == MCU_SECURE_BYTES, "one PMP entry must cover it");

void mcu_secure_lock(void)
{
	uint32_t block = mcu_pmp_block((uintptr_t)&mcu_secure_region, MCU_SECURE_BYTES);

	mcu_pmp_set(MCU_SECURE_ENTRY, MCU_PMP_PROTECTED, block, 0);
}

bool mcu_secure_is_locked(void)
{
	return mcu_pmp_is_secure(MCU_SECURE_ENTRY);
}

uintptr_t mcu_secure_read(const void *word)
{
	return mcu_secure_is_locked() ? lw_pt(word) : *(const volatile uintptr_t *)word;
}

void mcu_secure_write(void *word, uintptr_t value)
{
	if (mcu_secure_is_locked())
		sw_pt(word, value);
	else
		*(volatile uintptr_t *)word = value;
}
