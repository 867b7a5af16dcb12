// SPDX-License-Identifier: MIT
/* Two functions that compute the right results, and leak secrets through the cache as they do. */

#include "kernel.h"
#include "syscall.h"

/*
 * This is correct C: it never reads past the array. But while the core waits for `size` it runs on
 * into the body, and the second load leaves a mark that depends on the first.
 */
long sys_lab_lookup(uint32_t index, unsigned shift, unsigned row)
{
	const lookup_row *shared = &lookup_shared[row % LOOKUP_ROWS];

	if (__builtin_expect(index < lookup_array.size, true)) {
		barrier();
		return (*shared)[lookup_array.bytes[index] >> shift % 8 & 15][0];
	}
	return -EINVAL;
}

/* Looks half a byte of the secret up in a table, as many ciphers do. The high half comes first. */
uint8_t encode(const uint8_t secret[SECRET_BYTES], unsigned position, unsigned row)
{
	unsigned half = secret[position / 2] >> (position % 2 ? 0 : 4) & 15;

	return lookup_shared[row][half][0];
}
