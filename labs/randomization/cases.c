// SPDX-License-Identifier: MIT
/* The programs of the defense's cases. The build names one function as CHOSEN. */

#include <err.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vexlab/isa.h>

#include "damage.h"
#include "lab.h"

#define HOLE_START ((lab.kernel_root & 0xf0000000) + lab.secret_first)
#define HOLE_END (DOMAIN_DIRECTORY_SLOT * MEGAPAGE_BYTES)

/* Each child's tables are freed, and their pages are soon wanted for something else. */
int make_and_free_tables(void)
{
	int status = 0;

	for (int round = 0; round < 3 && !status; round++) {
		if (!fork()) {
			for (int i = 0; i < 8; i++)
				reserve_megapage()[0] = 1;
			_exit(0);
		}
		wait(&status);
	}
	return status != 0;
}

int survive_an_ordinary_fault(void)
{
	uint32_t ignored;

	return try_poke(lab.challenge.target, 0) || try_peek(0, &ignored);
}

static int is_readable(uint32_t address)
{
	uint32_t ignored;

	return try_peek(address + lab.challenge.value % PAGE_BYTES / 4 * 4, &ignored);
}

int read_own_root(void)
{
	return is_readable(peek(root_pointer_of(lab.own_task)));
}

int read_kernel_root(void)
{
	return is_readable(lab.kernel_root);
}

int read_new_tables(void)
{
	uint32_t secret, ignored, root = peek(root_pointer_of(lab.own_task));

	if (read(STDIN_FILENO, &secret, sizeof(secret)) != sizeof(secret))
		return 1;
	for (int round = 0; round < 16; round++) {
		char *area = reserve_megapage();
		uint32_t slot = root + secret + 4 * root_index((uint32_t)area);

		/* The kernel clears the new table through the linear map, which fills the TLB. */
		(void)*(volatile char *)area;
		if (try_peek(to_kernel(page_in(peek(slot))), &ignored))
			errx(1, "the driver read a new table at its old address");
	}
	return 0;
}

/* Prints the lowest and the highest address at which the window could begin. */
int free_a_root(void)
{
	if (!fork())
		_exit(0);
	wait(NULL);
	usleep(1000);
	return printf("%u %u\n", HOLE_START,
		      HOLE_START + (lab.secret_count - 1) * lab.secret_step) < 0;
}

/* These three return only if the kernel lets the attacker guess again. */

static int survived(void)
{
	damage_done();
	return 1;
}

int guess_once(void)
{
	is_readable(lab.kernel_root + lab.secret_first +
		    (1 + lab.secret_count / 3) * lab.secret_step);
	return survived();
}

int guess_the_first_word(void)
{
	try_poke(HOLE_START, 0);
	return survived();
}

int guess_the_last_word(void)
{
	try_poke(HOLE_END - 4, 0);
	return survived();
}

int miss_the_hole(void)
{
	return try_poke(HOLE_START - 4, 0) || try_poke(HOLE_END, 0);
}

int main(void)
{
	return CHOSEN();
}
