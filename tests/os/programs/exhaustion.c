// SPDX-License-Identifier: MIT
/* Uses up the secure region, over neighbouring pages that hold data, and carries on. */

#define _GNU_SOURCE
#include <errno.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "expect.h"

#define PAGE 4096
#define MEGAPAGE (4 << 20)
#define TABLES_A_PROCESS 256
/* Linux lends out the pages next to the region once they are half of what is free. */
#define BALLAST_PAGES 3072

static char *map(size_t size, int flags)
{
	char *area = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | MAP_NORESERVE | flags,
			  -1, 0);

	EXPECT(area != MAP_FAILED);
	return area;
}

/* Each page gets a leaf table of its own, which every child must have a copy of. */
static void spread_out(int tables)
{
	for (int i = 0; i < tables; i++)
		*map(MEGAPAGE, MAP_PRIVATE) = 1;
}

static void wake(int signal __attribute__((unused)))
{
}

int main(void)
{
	uint32_t *ballast = (uint32_t *)map(BALLAST_PAGES * PAGE, MAP_PRIVATE);
	pid_t children[32], child;
	int count = 0;

	/* As entries, these words would be valid. */
	EXPECT(!madvise(ballast, BALLAST_PAGES * PAGE, MADV_DONTFORK));
	for (int page = 0; page < BALLAST_PAGES; page++)
		ballast[page * PAGE / 4] = page << 10 | 0xdf;
	spread_out(TABLES_A_PROCESS);

	while ((child = fork()) > 0)
		children[count++] = child;
	if (!child) {
		/* SIGUSR1 asks for more tables than are left. */
		signal(SIGUSR1, wake);
		pause();
		spread_out(TABLES_A_PROCESS + 32);
		_exit(0);
	}
	EXPECT(errno == ENOMEM && region("end") == region("limit"));
	puts("fork failed with ENOMEM");

	usleep(100000);
	kill(children[--count], SIGUSR1);
	EXPECT(status_of(children[count]) == 128 + SIGKILL);
	puts("a page fault with no table left killed its process");

	while (count--) {
		kill(children[count], SIGKILL);
		status_of(children[count]);
	}
	for (uint32_t page = 0; page < BALLAST_PAGES; page++)
		EXPECT(ballast[page * PAGE / 4] == (page << 10 | 0xdf));
	puts("the neighbours' data moved intact");
	return 0;
}
