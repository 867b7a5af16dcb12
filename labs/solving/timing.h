/* SPDX-License-Identifier: MIT */
/* For solutions: a timer, and a page whose lines compete with the shared table's. */
#include <sys/syscall.h>
#include <unistd.h>
#include <ward/lab.h>

#define HALF_BYTES (2 * SECRET_BYTES)

static _Alignas(4096) volatile lookup_row own[LOOKUP_ROWS];

/* It lies within one line of the instruction cache, so a miss there is never timed. */
static __attribute__((noipa, aligned(LINE_BYTES))) uint32_t cycles_for(const volatile void *byte)
{
	uint32_t before, after;

	__asm__ volatile("rdcycle %0; lbu %1, (%2); rdcycle %1"
			 : "=&r"(before), "=&r"(after)
			 : "r"(byte));
	return after - before;
}

static void fill_the_cache(void)
{
	for (unsigned at = 0; at < sizeof(own); at += LINE_BYTES)
		((volatile uint8_t *)own)[at];
}

static unsigned highest(const int scores[LOOKUP_COLUMNS])
{
	unsigned best = 0;

	for (unsigned column = 0; column < LOOKUP_COLUMNS; column++)
		best = scores[column] > scores[best] ? column : best;
	return best;
}
