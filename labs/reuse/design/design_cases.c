// SPDX-License-Identifier: MIT
/* The programs of the design task's cases. The build names one function as CHOSEN. */

#define _GNU_SOURCE
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "objects.h"

#define THREAD (CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD)
/* The kernel frees a dead task a few ticks later. */
#define SETTLE_MICROSECONDS 60000

static const char *self, *argument;

/* The C library's clone() refuses to make a thread, and pthread_create() costs too much. */
int __clone(int (*function)(void *), void *stack, int flags, void *argument, ...);

static int tokens_in_use(void)
{
	char status[256] = "";
	int file = open("/proc/ptstore", O_RDONLY);

	usleep(SETTLE_MICROSECONDS);
	read(file, status, sizeof(status) - 1);
	close(file);
	return atoi(strstr(status, "tokens ") + strlen("tokens "));
}

static int sleep_for_ever(void *unused)
{
	return syscall(SYS_ppoll_time64, unused, 0, 0, 0);
}

static int start_threads(int count)
{
	static _Alignas(16) char stacks[320][128];
	static int used;

	for (int made = 0; made < count; made++) {
		if (__clone(sleep_for_ever, stacks[++used], THREAD, NULL) < 0)
			return made;
	}
	return count;
}

static void lend_our_root(void)
{
	ioctl(lab_device, LAB_EXERCISE_BORROW, &(struct lab_word){ .address = (uintptr_t)&lab });
}

/* The first is refused before the child has a token, and the second after. */
static void fail_two_forks(void)
{
	struct rlimit limit;

	getrlimit(RLIMIT_NPROC, &limit);
	setrlimit(RLIMIT_NPROC, &(struct rlimit){ 0, limit.rlim_max });
	if (fork() >= 0)
		errx(1, "a fork over the limit worked");
	setrlimit(RLIMIT_NPROC, &limit);
	if (syscall(SYS_clone, CLONE_PIDFD | SIGCHLD, 0, 4, 0, 0) >= 0)
		errx(1, "a fork with a bad pointer worked");
}

static void fail_an_exec(void)
{
	close(creat("/tmp/empty", 0755));
	execl("/tmp/empty", "empty", NULL);
}

static void run_a_child(void)
{
	if (!fork())
		_exit(execl(self, self, "exit", NULL));
	wait(NULL);
}

void every_event(void)
{
	int before = tokens_in_use();

	run_a_child();
	fail_two_forks();
	fail_an_exec();
	lend_our_root();
	if (tokens_in_use() != before)
		errx(1, "%d tokens were in use before, and %d after", before, tokens_in_use());
	start_threads(3);
	if (tokens_in_use() != before + 3)
		errx(1, "three new threads took %d tokens", tokens_in_use() - before);
}

void run_out(void)
{
	int before, made;

	run_a_child();
	before = tokens_in_use();
	made = start_threads(299);
	if (before + made != 256 || tokens_in_use() != 256)
		errx(1, "%d tasks got a token, and %d are said to be in use", before + made,
		     tokens_in_use());
}

/* The check starts its stopwatches at the program's first output. */
void alone(void)
{
	write(STDOUT_FILENO, ".", 1);
	every_event();
}

void among_a_crowd(void)
{
	int status;

	start_threads(100);
	if (fork())
		exit(wait(&status) < 0 || status);
	start_threads(50);
	alone();
}

void bend_the_root_for_a_moment(void)
{
	uint32_t pointer = root_pointer_of(lab.own_task), root = peek(pointer);

	/* A page fault would be served in the wrong table. */
	mlockall(MCL_CURRENT);
	poke(pointer, lab.kernel_root);
	start_threads(1);
	poke(pointer, root);
	run_a_child();
}

/* Closing each pipe wakes us, and the dying child then waits for its turn with no mm. */
void interrupt_an_exit(void)
{
	int pipes[3][2];
	char byte;

	for (int i = 0; i < 3; i++)
		pipe(pipes[i]);
	if (!fork()) {
		syscall(SYS_sched_setscheduler, 0, SCHED_IDLE, &(int){ 0 });
		usleep(20000);
		_exit(0);
	}
	for (int i = 0; i < 3; i++)
		close(pipes[i][1]);
	read(pipes[1][0], &byte, 1);
	wait(NULL);
}

/* A sleeper that wakes takes the core from us, even inside a fork, and we then free its root. */
void fork_among_deaths(void)
{
	/* Tables that are freed again, so that the first forks' roots lie before the sleepers'. */
	const size_t size = 20 * MEGAPAGE_BYTES;
	volatile char *spread = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise((void *)spread, size, MADV_DONTFORK);
	for (size_t at = 0; at < size; at += MEGAPAGE_BYTES)
		spread[at];
	for (int sleeper = 0; sleeper < 12; sleeper++) {
		if (!fork())
			_exit(usleep(100000 + 15000 * sleeper));
	}
	/* Each mapping is a chance to be interrupted, after the child's root has been made. */
	for (int count = 0; count < 100; count++)
		mmap(NULL, PAGE_BYTES, count % 2 ? PROT_READ : PROT_NONE,
		     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	munmap((void *)spread, size);
	syscall(SYS_sched_setscheduler, 0, SCHED_IDLE, &(int){ 0 });
	/* These children stay, so that each fork's root lies somewhere else. */
	for (int turn = 0; turn < 16; turn++) {
		if (!fork())
			_exit(pause());
	}
}

void bend_a_forked_childs_root(void)
{
	struct sleeper child = start_sleeper();

	poke(root_pointer_of(child.task), peek(root_pointer_of(lab.own_task)));
	wake(child);
}

/* Linux then makes no root for the child, and lets it run on whichever is loaded. */
void fork_with_no_mm(void)
{
	uint32_t mm = peek(lab.own_task + lab.task_mm);

	mlockall(MCL_CURRENT);
	poke(lab.own_task + lab.task_mm, 0);
	if (!syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0))
		_exit(0);
	poke(lab.own_task + lab.task_mm, mm);
	usleep(20000);
}

void fork_again_with_no_mm(void)
{
	start_sleeper();
	fork_with_no_mm();
}

void fork_with_no_mm_after_a_failed_exec(void)
{
	fail_an_exec();
	fork_with_no_mm();
}

/* The argument is the address of the kernel's pointer to kthreadd. */
static void point_kthreadd_at(uint32_t root)
{
	poke(lab.scratch + lab.mm_pgd, root);
	poke(peek(strtoul(argument, NULL, 0)) + lab.task_mm, lab.scratch);
	lend_our_root();
}

void lend_a_dead_root(void)
{
	struct sleeper child = start_sleeper();
	uint32_t root = peek(root_pointer_of(child.task));

	wake(child);
	usleep(SETTLE_MICROSECONDS);
	point_kthreadd_at(root);
}

void lend_a_null_root(void)
{
	point_kthreadd_at(0);
}

/* It has the low bits of a real root, and lies outside the secure region. */
void lend_a_roots_twin(void)
{
	point_kthreadd_at(peek(root_pointer_of(lab.own_task)) + (16 << 20));
}

int main(int count, char **arguments)
{
	self = arguments[0];
	argument = arguments[count - 1];
	if (strcmp(argument, "exit"))
		CHOSEN();
	return 0;
}
