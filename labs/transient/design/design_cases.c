// SPDX-License-Identifier: MIT
/* The programs of the design task's cases. The build names one function as CHOSEN. */

#include <err.h>
#include <errno.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <ward/lab.h>

#define expect(condition) ((condition) ? (void)0 : errx(1, "expected %s", #condition))
#define TURNS 8

/* Pipes and processes are private, and their code calls enter_k(). */
void asks_to_switch(void)
{
	int channel[2], status;
	char letter = 0;

	expect(!pipe(channel));
	if (!fork()) {
		for (int turn = 0; turn < TURNS; turn++)
			write(channel[1], "k", 1);
		_exit(7);
	}
	for (int turn = 0; turn < TURNS; turn++)
		expect(read(channel[0], &letter, 1) == 1 && letter == 'k');
	expect(wait(&status) > 0 && WEXITSTATUS(status) == 7);
}

/* These two calls touch a private variable with no warning. */
void loads_in_q(void)
{
	for (int turn = 0; turn < TURNS; turn++)
		expect(syscall(SYS_lab_encode, turn, 0) == 0);
}

void stores_in_q(void)
{
	expect(syscall(SYS_lab_noisy_lookup, 99, 0, 0) == -1 && errno == EINVAL);
}

void all_three(void)
{
	asks_to_switch();
	loads_in_q();
	stores_in_q();
}

void stays_in_q(void)
{
	getppid();
}

int main(void)
{
	CHOSEN();
	return 0;
}
