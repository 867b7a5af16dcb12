/* SPDX-License-Identifier: MIT */
/* What the key tests share. A program is a list of cases, and its argument names the one to run. */
#ifndef CASES_H
#define CASES_H

#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>
#include <vexlab/pkey.h>

#include "expect.h"

#define PAGE 4096
#define READ_WRITE (PROT_READ | PROT_WRITE)
#define ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS)
#define FAILS(call, error) EXPECT((errno = 0, (long)(call) == -1 && errno == (error)))

struct test_case {
	const char *name;
	void (*run)(void);
};

static struct test_case cases[64];
static int case_count;
static char *program_path;

#define CASE(name)                                                                                 \
	static void name(void);                                                                    \
	__attribute__((constructor)) static void add_##name(void)                                  \
	{                                                                                          \
		cases[case_count++] = (struct test_case){ #name, name };                           \
	}                                                                                          \
	static void name(void)

int main(int count, char **arguments)
{
	program_path = arguments[0];
	for (int i = 0; count == 2 && i < case_count; i++) {
		if (!strcmp(cases[i].name, arguments[1])) {
			cases[i].run();
			puts("passed");
			return 0;
		}
	}
	return 2;
}

static inline int *new_pages(int count, int key)
{
	int *pages = mmap(NULL, count * PAGE, READ_WRITE, ANONYMOUS, -1, 0);

	EXPECT(pages != MAP_FAILED && !pkey_mprotect(pages, count * PAGE, READ_WRITE, key));
	return pages;
}

static inline int new_key(int rights)
{
	int key = pkey_alloc(0, rights);

	EXPECT(key > 0);
	return key;
}

enum access {
	LOAD,
	STORE,
	ATOMIC
};
#define ALLOWED 0
#define OTHER_FAULT (-1)

static _Thread_local siginfo_t last_fault;
static _Thread_local bool *faulted;

/* Steps over the instruction. The return restores the thread's rights, which a jump would not. */
static void skip_instruction(int signal, siginfo_t *info, void *context)
{
	if (!faulted)
		_exit(128 + signal);
	last_fault = *info;
	*faulted = true;
	((ucontext_t *)context)->uc_mcontext.__gregs[REG_PC] += 4;
}

static inline void handle(int signal, void (*handler)(int, siginfo_t *, void *), int flags)
{
	struct sigaction action = { .sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags };

	EXPECT(!sigaction(signal, &action, NULL));
}

/* ALLOWED, the key that refused, or OTHER_FAULT. A store writes 1, and an atomic adds nothing. */
static inline int refusal(enum access access, void *word)
{
	static bool is_handling;
	bool refused = false;

	if (!is_handling)
		handle(SIGSEGV, skip_instruction, 0);
	is_handling = true;
	faulted = &refused;
	if (access == LOAD)
		__asm__ volatile("lw zero, (%0)" ::"r"(word) : "memory");
	else if (access == STORE)
		__asm__ volatile("sw %1, (%0)" ::"r"(word), "r"(1) : "memory");
	else
		__asm__ volatile("amoadd.w zero, zero, (%0)" ::"r"(word) : "memory");
	faulted = NULL;
	if (!refused)
		return ALLOWED;
	EXPECT(last_fault.si_addr == word);
	return last_fault.si_code == SEGV_PKUERR ? (int)last_fault.si_pkey : OTHER_FAULT;
}

static inline void in_thread(void *(*function)(void *), void *argument)
{
	pthread_t thread;

	EXPECT(!pthread_create(&thread, NULL, function, argument) && !pthread_join(thread, NULL));
}

/* The status of a child that runs these statements. */
#define IN_CHILD(statements)                                                                       \
	({                                                                                         \
		pid_t child_ = fork();                                                             \
		if (!child_) {                                                                     \
			statements;                                                                \
			_exit(0);                                                                  \
		}                                                                                  \
		status_of(child_);                                                                 \
	})

/* Two threads, or two processes, take turns: each call lets the other run up to its next. */
struct turns {
	int pipes[2][2];
};

static inline void open_turns(struct turns *turns)
{
	EXPECT(!pipe(turns->pipes[0]) && !pipe(turns->pipes[1]));
}

static inline void take_turns(struct turns *turns, int side)
{
	char token = 0;

	EXPECT(write(turns->pipes[side][1], &token, 1) == 1);
	EXPECT(read(turns->pipes[!side][0], &token, 1) == 1);
}

#endif
