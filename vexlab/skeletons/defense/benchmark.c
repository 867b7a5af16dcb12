// SPDX-License-Identifier: MIT
/* vexlab counts the cycles and the instructions between the two writes to standard output. */

#include <unistd.h>

/* A timer tick may fall in one run and not in the other. With many calls it matters little. */
#define CALLS 10000

int main(void)
{
	write(STDOUT_FILENO, "start\n", 6);
	for (int call = 0; call < CALLS; call++)
		getuid();
	write(STDOUT_FILENO, "end\n", 4);
	return 0;
}
