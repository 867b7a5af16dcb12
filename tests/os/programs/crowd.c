// SPDX-License-Identifier: MIT
/* 200 processes, all alive at once, so that the region must grow. */

#define _GNU_SOURCE
#include <unistd.h>

#include "expect.h"

#define PROCESSES 200
#define SETTLE_MICROSECONDS 100000

static int crowd(int size)
{
	int gate[2], left = 0;
	char byte;

	EXPECT(!pipe(gate));
	for (int i = 0; i < size; i++) {
		pid_t child = fork();

		EXPECT(child >= 0);
		if (!child) {
			close(gate[1]);
			_exit(read(gate[0], &byte, 1));
		}
	}
	close(gate[0]);
	close(gate[1]);
	for (int status; wait(&status) > 0; left++)
		EXPECT(status == 0);
	/* Tasks are freed after an RCU grace period. */
	usleep(SETTLE_MICROSECONDS);
	return left;
}

int main(int count, char **arguments)
{
	long end, used, tokens;

	crowd(1);
	end = region("end");
	used = region("pages_used");
	tokens = count > 1 && !strcmp(arguments[1], "tokens") ? region("tokens") : 0;

	EXPECT(crowd(PROCESSES) == PROCESSES);
	printf("grew %d, leaked %ld pages and %ld tokens\n", region("end") > end,
	       region("pages_used") - used, tokens ? region("tokens") - tokens : 0);
	return 0;
}
