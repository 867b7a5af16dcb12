// SPDX-License-Identifier: MIT
/*
 * A root process for attacks to aim at. It owns one word at the address that it is given, and
 * wakes now and then to do nothing.
 */

#include <err.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

#define PAGE_BYTES 4096
#define MAX_DECOY_PAGES 16
#define NAP_MICROSECONDS 20000

static void touch_new_pages(uintptr_t address, size_t pages)
{
	int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE | MAP_FIXED_NOREPLACE;

	if (mmap((void *)address, pages * PAGE_BYTES, PROT_READ | PROT_WRITE, flags, -1, 0) ==
	    MAP_FAILED)
		err(1, "mmap");
}

int main(int count, char **arguments)
{
	uintptr_t word, decoys = 0x30000000;
	uint8_t random;

	if (count != 2)
		errx(2, "usage: victim ADDRESS");
	word = strtoul(arguments[1], NULL, 0);

	/* Without these, the word's physical page would be the same in every run. */
	getrandom(&random, sizeof(random), 0);
	touch_new_pages(decoys, 1 + random % MAX_DECOY_PAGES);
	touch_new_pages(word & -PAGE_BYTES, 1);

	close(STDOUT_FILENO);
	for (;;)
		usleep(NAP_MICROSECONDS);
}
