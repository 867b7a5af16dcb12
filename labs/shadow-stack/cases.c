// SPDX-License-Identifier: MIT
/* The programs of the defense's cases. The build names one function as CHOSEN. */

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/random.h>
#include <sys/wait.h>

#include "keys.h"

#define KEY 1
#define ARENA_BYTES (64 << 21)
#define OPEN_THE_KEY (KEY << 22 | WRPKRI_FUNCT3 << 12 | KEY_OPCODE)
#define READ_WRITE (PROT_READ | PROT_WRITE)

extern uintptr_t shadow_stack_arena;

static void expect_signal(int wanted, void (*function)(void), const char *complaint)
{
	int status;

	if (!fork()) {
		function();
		_exit(0);
	}
	wait(&status);
	if (!WIFSIGNALED(status) || WTERMSIG(status) != wanted)
		errx(1, "%s", complaint);
}

static __attribute__((noipa)) void at_depth(int depth, void (*function)(void))
{
	depth ? at_depth(depth - 1, function) : function();
	/* Keeps that from becoming a tail call, which would push nothing. */
	__asm__ volatile("");
}

static jmp_buf jump;

static void jump_back(void)
{
	longjmp(jump, 1);
}

void calls_and_jumps(void)
{
	if (!setjmp(jump))
		at_depth(1500, jump_back);
}

static void *run(void *function)
{
	at_depth(3, (void (*)(void))function);
	return NULL;
}

static void in_a_thread(void (*function)(void))
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, run, function) || pthread_join(thread, NULL))
		errx(1, "the thread did not start");
}

void a_second_thread(void)
{
	in_a_thread(calls_and_jumps);
}

static void rewrite_newest_entry(void)
{
	__asm__ volatile("lw t0, -4(gp)\n sw t0, -4(gp)" ::: "t0", "memory");
}

static void rewrite_a_deep_entry(void)
{
	uint8_t random;

	getrandom(&random, sizeof(random), 0);
	at_depth(1100 + 8 * random, rewrite_newest_entry);
}

void store_to_a_deep_entry(void)
{
	expect_signal(SIGSEGV, rewrite_a_deep_entry, "the store went through");
}

static void rewrite_in_a_thread(void)
{
	in_a_thread(rewrite_newest_entry);
}

void store_from_a_thread(void)
{
	expect_signal(SIGSEGV, rewrite_in_a_thread, "the store went through");
}

void retag(void)
{
	if (!pkey_mprotect((void *)shadow_stack_arena, PAGE_BYTES, READ_WRITE, 0))
		errx(1, "the shadow stack's key was taken off");
}

static uint32_t *new_page(void)
{
	return mmap(NULL, PAGE_BYTES, READ_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

void add_pages(void)
{
	if (!pkey_mprotect(new_page(), PAGE_BYTES, READ_WRITE, KEY) || errno != EPERM)
		errx(1, "no seal refused another page");
}

static void run_injected_wrpkri(void)
{
	uint32_t *code = new_page();

	code[0] = OPEN_THE_KEY;
	code[1] = 0x8067; /* ret */
	__asm__ volatile("fence.i" ::: "memory");
	((void (*)(void))code)();
}

void injected_unlock(void)
{
	expect_signal(SIGILL, run_injected_wrpkri, "injected code opened the key");
}

void last_word(void)
{
	if (key_of((void *)(shadow_stack_arena + ARENA_BYTES - 4)) != KEY)
		errx(1, "the end of the arena does not have the key");
	if (key_of((void *)shadow_stack_arena) != KEY)
		errx(1, "the start of the arena does not have the key");
}

/* A handler starts with no more rights than the key had when they were sealed. */
static void rewrite_first_entry(int signal)
{
	(void)signal;
	*(volatile uint32_t *)shadow_stack_arena = 0;
	/* This ends the program with another signal than the store's. */
	__builtin_trap();
}

static void rewrite_in_a_handler(void)
{
	signal(SIGILL, rewrite_first_entry);
	/* The signal arrives as it might in the middle of a push, while the key is open. */
	__asm__ volatile(".word %0\n unimp" ::"i"(OPEN_THE_KEY) : "memory");
}

void store_from_a_handler(void)
{
	expect_signal(SIGSEGV, rewrite_in_a_handler, "the store went through");
}

void do_nothing(void)
{
}

int main(void)
{
	CHOSEN();
	return 0;
}
