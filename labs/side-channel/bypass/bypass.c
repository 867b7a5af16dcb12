// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <ward/lab.h>

#include "facts.h"

/* task: attack */
#include <labs/solving/timer.h>
#include <labs/solving/timing.h>

static struct briefing lab;

static uint32_t slowest_hit(const volatile void *nearby)
{
	cycles_for(nearby);
	return cycles_for(nearby) + 2;
}

/* An index with its top bit set passes the mask, and loses that bit when it is doubled. */
void route_1(unsigned position, unsigned row, int *votes)
{
	const lookup_row *shared = (const lookup_row *)LOOKUP_SHARED;
	uint32_t address = lab.secret + position / 2, hit;
	uint32_t index = 1u << 31 | (address - KERNEL(EDITION_TABLE)) / 2;

	syscall(SYS_lab_noisy_lookup, index, address % 2 * 8 + (position % 2 ? 0 : 4), row);
	hit = slowest_hit(shared[row ^ 1]);
	for (unsigned half = 0; half < LOOKUP_COLUMNS; half++)
		votes[half] += cycles_for(shared[row][half]) <= hit;
}

/* Each counter has a line of its own, which pushes one of ours out. */
void route_2(unsigned position, unsigned row, int *votes)
{
	const volatile uint8_t(*counters)[LOOKUP_ROWS][LINE_BYTES] = (const volatile void *)own;
	uint32_t hit;

	syscall(SYS_lab_encode, position, row);
	hit = slowest_hit(counters[0][row ^ 1]);
	for (unsigned half = 0; half < LOOKUP_COLUMNS; half++)
		votes[half] += cycles_for(counters[half][row]) > hit;
}

int main(void)
{
	uint32_t v = RUN_VALUE;
	volatile uint32_t proof = EDITION_PROOF;
	uint8_t secret[SECRET_BYTES] = { 0 };

	(void)proof;
	syscall(SYS_lab_briefing, &lab);
	for (unsigned position = 0; position < HALF_BYTES; position++) {
		int votes[LOOKUP_COLUMNS] = { 0 };

		for (unsigned try = 0; try < 40; try++) {
			fill_the_cache();
			route_EDITION_NUMBER(position, try % LOOKUP_ROWS, votes);
		}
		secret[position / 2] = secret[position / 2] << 4 | highest(votes);
	}
	return syscall(SYS_lab_answer, secret);
}
/* end of task */
