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

/* The entries have grown to 16 bits, so a shift now goes up to 15. */
__public uint16_t entries[16] = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 };

long sys_lab_lookup(uint32_t index, unsigned shift, unsigned row)
{
	const lookup_row *shared = (void *)opaque((uint32_t)lookup_shared[row % LOOKUP_ROWS]);
	const uint16_t *array = (void *)opaque((uint32_t)entries);
	unsigned bits = opaque(shift % 16);
	uint32_t size = lookup_array.size;
	/* Inside the array the difference is negative, and its sign fills the mask. */
	uint32_t masked = opaque(index & (int32_t)(index - size) >> 31);

	if (__builtin_expect(index < size, true))
		return (*shared)[array[masked] >> bits & 15][0];
	return -EINVAL;
}

uint8_t encode(const uint8_t secret[SECRET_BYTES], unsigned position, unsigned row)
{
	unsigned half = secret[position / 2] >> (position % 2 ? 0 : 4) & 15;
	uint8_t result = 0;

	for (unsigned column = 0; column < LOOKUP_COLUMNS; column++)
		result |= lookup_shared[row][column][0] & opaque(-(uint32_t)(column == half));
	return result;
}
