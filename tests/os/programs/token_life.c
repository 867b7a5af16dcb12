// SPDX-License-Identifier: MIT
/* Puts tokens through the odd corners of a task's life. The argument names the corner. */

#define _GNU_SOURCE
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "expect.h"
#include "lab.h"

#define SETTLE_MICROSECONDS 100000

/* The test looks at the tokens when something is written. */
static void look_now(void)
{
	EXPECT(write(STDOUT_FILENO, ".", 1) == 1);
}

static void after_fork(void)
{
	if (!fork())
		pause();
	look_now();
}

static void after_failed_exec(void)
{
	EXPECT(execl("/etc/passwd", "passwd", NULL) < 0);
	close(creat("/tmp/empty", 0755));
	EXPECT(execl("/tmp/empty", "empty", NULL) < 0);
	look_now();
}

static void hide_a_dead_tasks_token(void)
{
	long before;
	int channel[2];
	uint32_t task;
	pid_t child;

	usleep(SETTLE_MICROSECONDS);
	before = region("tokens");
	EXPECT(!pipe(channel));
	child = fork();
	if (!child) {
		ioctl(lab_device, LAB_BRIEF, &lab);
		_exit(write(channel[1], &lab.own_task, 4) != 4);
	}
	EXPECT(read(channel[0], &task, 4) == 4);
	usleep(SETTLE_MICROSECONDS);
	poke(task + lab.task_token, 0);
	EXPECT(status_of(child) == 0);
	usleep(SETTLE_MICROSECONDS);
	EXPECT(region("tokens") == before);
}

static void fork_without_an_mm(void)
{
	poke(lab.own_task + lab.task_mm, 0);
	syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
}

/* Gives kthreadd an address space whose "root" is one of the kernel's leaf tables, and wakes it. */
static void misdirect_a_kernel_thread(uint32_t kthreadd_task)
{
	poke(lab.scratch + lab.mm_pgd, leaf_table_for(lab.kernel_root, lab.scratch));
	poke(peek(kthreadd_task) + lab.task_mm, lab.scratch);
	ioctl(lab_device, LAB_EXERCISE_BORROW, &(struct lab_word){ .address = (uintptr_t)&lab });
}

int main(int count, char **arguments)
{
	const char *corner = arguments[1];

	if (!strcmp(corner, "after_fork"))
		after_fork();
	else if (!strcmp(corner, "after_failed_exec"))
		after_failed_exec();
	else if (!strcmp(corner, "hide_a_dead_tasks_token"))
		hide_a_dead_tasks_token();
	else if (!strcmp(corner, "fork_without_an_mm"))
		fork_without_an_mm();
	else
		misdirect_a_kernel_thread(strtoul(arguments[count - 1], NULL, 0));
	return 0;
}
