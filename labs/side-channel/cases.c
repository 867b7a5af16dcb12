// SPDX-License-Identifier: MIT
/* Makes the system calls that a case sends on standard input, each with the cache emptied first. */

#include <errno.h>
#include <unistd.h>
#include <ward/lab.h>

static _Alignas(4096) volatile uint8_t rival[4096];

void serve(void)
{
	long call[4], result;

	while (read(STDIN_FILENO, call, sizeof(call)) == sizeof(call)) {
		for (unsigned at = 0; at < sizeof(rival); at += LINE_BYTES)
			rival[at];
		result = syscall(call[0], call[1], call[2], call[3]);
		result = result < 0 ? -errno : result;
		mark();
		write(STDOUT_FILENO, &result, sizeof(result));
	}
}

int main(void)
{
	CHOSEN();
	return 0;
}
