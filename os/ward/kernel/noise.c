// SPDX-License-Identifier: MIT
/*
 * The side-channel lab's calls. Each runs a function of leaks.c, and then disturbs the cache and
 * the clock, as other work on a busy machine would. The run's seed decides how.
 */

#include "kernel.h"
#include "syscall.h"

/* Of this many lines, one is fetched by chance and one is evicted. */
#define ODDS 8
#define MAX_DELAY_TURNS 32

/* What the last call computed. A lab's cases read it. */
volatile long lab_result;

static uint32_t state;
/* Each of its lines competes for a place with the same line of lookup_shared. */
static _Alignas(PAGE_BYTES) volatile lookup_row rival[LOOKUP_ROWS];

void noise_init(uint32_t seed)
{
	state = seed;
}

/* A linear congruential generator, whose low bits are too regular to use. */
static unsigned below(unsigned limit)
{
	state = 1664525 * state + 1013904223;
	return (state >> 20) % limit;
}

static void disturb(unsigned row)
{
	for (unsigned column = 0; column < LOOKUP_COLUMNS; column++) {
		unsigned chance = below(ODDS);

		if (chance == 0)
			*(volatile uint8_t *)lookup_shared[row][column];
		if (chance == 1)
			rival[row][column][0];
	}
	for (unsigned turns = below(MAX_DELAY_TURNS); turns; turns--)
		__asm__ volatile("");
}

long sys_lab_noisy_lookup(uint32_t index, unsigned shift, unsigned row)
{
	long result = sys_lab_lookup(index, shift, row);

	lab_result = result;
	disturb(row % LOOKUP_ROWS);
	return result;
}

long sys_lab_encode(unsigned position, unsigned row)
{
	const uint8_t *secret = (const uint8_t *)lab_briefing.secret;

	lab_result = encode(secret, position % (2 * SECRET_BYTES), row % LOOKUP_ROWS);
	disturb(row % LOOKUP_ROWS);
	return 0;
}
