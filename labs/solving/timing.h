/* SPDX-License-Identifier: MIT */
/* For solutions: a page whose lines compete with the shared table's, and the winner of a vote. */
#include <sys/syscall.h>
#include <unistd.h>
#include <ward/lab.h>

#define HALF_BYTES (2 * SECRET_BYTES)

static _Alignas(4096) volatile lookup_row own[LOOKUP_ROWS];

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
