// SPDX-License-Identifier: MIT
/* See bug.h. */

#include <zephyr/internal/syscall_handler.h>
#include <zephyr/kernel.h>

#include "bug.h"

/* In firmware/mcu/guest/bug.S. */
uint32_t bug_peek(uintptr_t address, uint32_t *value);
uint32_t bug_poke(uintptr_t address, uint32_t value);

uint32_t z_impl_any_access(bool stores, uintptr_t address, uint32_t value)
{
	unsigned int lock = irq_lock();
	uint32_t result = 1, cause = stores ? bug_poke(address, value) : bug_peek(address, &result);

	irq_unlock(lock);
	if (cause)
		printk("self-reported: the %s at %p faulted\n", stores ? "store" : "load",
		       (void *)address);
	return cause ? 0 : result;
}

/* The bug: this should check the address. */
static inline uint32_t z_vrfy_any_access(bool stores, uintptr_t address, uint32_t value)
{
	return z_impl_any_access(stores, address, value);
}
#include <zephyr/syscalls/any_access_mrsh.c>
