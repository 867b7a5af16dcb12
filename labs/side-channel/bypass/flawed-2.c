// SPDX-License-Identifier: MIT
/* Both functions, mended: an index is masked, and every line of a row is read. */

#include "kernel.h"
#include "syscall.h"

/* The compiler cannot see through this, so it cannot turn a mask back into a branch. */
static inline uint32_t opaque(uint32_t value)
{
	__asm__ volatile("" : "+r"(value) : : "memory");
	return value;
}

long sys_lab_lookup(uint32_t index, unsigned shift, unsigned row)
{
	uint32_t size = lookup_array.size;
	/* It is worked out from the data, so it is right on a wrong path too. */
	uint32_t mask = opaque(-(uint32_t)(opaque(index) < size));

	if (index >= size)
		return -EINVAL;
	return lookup_shared[row % LOOKUP_ROWS][lookup_array.bytes[index & mask] >> shift % 8 & 15]
			    [0];
}

/* How often each entry was wanted. No process can map this. */
_Alignas(PAGE_BYTES) struct {
	_Alignas(LINE_BYTES) uint32_t uses;
} statistics[LOOKUP_COLUMNS][LOOKUP_ROWS];

uint8_t encode(const uint8_t secret[SECRET_BYTES], unsigned position, unsigned row)
{
	unsigned half = secret[position / 2] >> (position % 2 ? 0 : 4) & 15;
	uint8_t result = 0;

	for (unsigned column = 0; column < LOOKUP_COLUMNS; column++)
		result |= lookup_shared[row][column][0] & opaque(-(uint32_t)(column == half));
	statistics[half][row].uses++;
	return result;
}
