// SPDX-License-Identifier: MIT
/* Redis counts in 64-bit atomic variables. RV32 has no such instructions, and we no libatomic. */

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static uint64_t change(volatile void *variable, uint64_t kept_bits, uint64_t added)
{
	volatile uint64_t *value = variable;
	uint64_t before;

	pthread_mutex_lock(&lock);
	before = *value;
	*value = (before & kept_bits) + added;
	pthread_mutex_unlock(&lock);
	return before;
}

uint64_t __atomic_load_8(const volatile void *variable, int order)
{
	return change((volatile void *)variable, UINT64_MAX, 0);
}

void __atomic_store_8(volatile void *variable, uint64_t value, int order)
{
	change(variable, 0, value);
}

uint64_t __atomic_fetch_add_8(volatile void *variable, uint64_t value, int order)
{
	return change(variable, UINT64_MAX, value);
}

uint64_t __atomic_fetch_sub_8(volatile void *variable, uint64_t value, int order)
{
	return change(variable, UINT64_MAX, -value);
}

/* The compiler knows this name as a built-in function, with other parameters. */
bool compare_exchange(volatile uint64_t *value, uint64_t *expected,
		      uint64_t wanted) __asm__("__atomic_compare_exchange_8");

bool compare_exchange(volatile uint64_t *value, uint64_t *expected, uint64_t wanted)
{
	bool equal;

	pthread_mutex_lock(&lock);
	equal = *value == *expected;
	if (equal)
		*value = wanted;
	else
		*expected = *value;
	pthread_mutex_unlock(&lock);
	return equal;
}
