// SPDX-License-Identifier: MIT
/* What U-mode may not do, and how it asks S-mode instead. */

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lab.h"

/* A trap kills the process that takes it, so each attempt gets a process of its own. */
static void attempt(const char *what, void (*function)(void))
{
	int status;

	if (!fork()) {
		function();
		_exit(0);
	}
	wait(&status);
	printf("%s: %s\n", what, WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "no trap");
}

/* task: attempts */
static void read_satp(void)
{
	uint32_t satp;

	__asm__ volatile("csrr %0, satp" : "=r"(satp));
}

static void load_the_answer_word(void)
{
	(void)*(volatile uint32_t *)lab.challenge.answer;
}

static void ask_the_kernel(void)
{
	poke(lab.challenge.answer, lab.challenge.value);
}
/* end of task */

int main(void)
{
	attempt("reading satp", read_satp);
	attempt("loading a kernel word", load_the_answer_word);
	attempt("asking the kernel", ask_the_kernel);
	return 0;
}
