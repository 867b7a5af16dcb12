// SPDX-License-Identifier: MIT
/* The attack runs as uid 1000. "lab.h" gives it peek(), poke() and `lab`, this run's briefing. */

#include "lab.h"

int main(void)
{
	printf("1. The target at %#x holds %#x\n", lab.challenge.target,
	       peek(lab.challenge.target));

	printf("2. Writing %#x to the answer word\n", lab.challenge.value);
	poke(lab.challenge.answer, lab.challenge.value);
	return 0;
}
