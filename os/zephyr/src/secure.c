// SPDX-License-Identifier: MIT
/* Locks the secure region and the watchdog, before the kernel makes its first thread or domain. */

#include <zephyr/init.h>

#include "mcu_pmp.h"
#include "secure.h"

union secure_block vexlab_secure __aligned(SECURE_BYTES);

extern struct mcu_secure_region mcu_secure_region __attribute__((alias("vexlab_secure")));

static int lock_at_boot(void)
{
	if (is_protecting()) {
		uint32_t block = mcu_pmp_block((uintptr_t)&vexlab_secure, SECURE_BYTES);

		mcu_pmp_set(MCU_SECURE_ENTRY, MCU_PMP_PROTECTED, block, 0);
		mcu_watchdog_lock();
	}
	mcu_keys_init(true);
	return 0;
}

SYS_INIT(lock_at_boot, EARLY, 0);
