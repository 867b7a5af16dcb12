// SPDX-License-Identifier: MIT
/*
 * The programs of the defense's cases. The build names one function as CHOSEN.
 *
 * A child does the work, so that its task is never where the reference attack's is.
 */

#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "credentials.h"
#include "damage.h"

#define VICTIM lab.challenge.victim_task

static uint32_t roots_cred(void)
{
	return peek(cred_pointer_of(VICTIM));
}

int swap(void)
{
	poke(cred_pointer_of(lab.own_task), roots_cred());
	return !approve(lab.challenge.value);
}

int inject(void)
{
	uint32_t real = peek(cred_pointer_of(lab.own_task)), fake = lab.scratch + PAGE_BYTES;

	for (uint32_t offset = 0; offset < lab.cred_bytes; offset += 4)
		poke(fake + offset, offset == lab.cred_euid ? 0 : peek(real + offset));
	poke(cred_pointer_of(lab.own_task), fake);
	return !approve(lab.challenge.value);
}

static pid_t child;

/* The child is asleep while its parent changes it, and makes no call in between. */
static int change_a_sleeping_child(void (*change)(uint32_t task), int (*then)(void))
{
	int to_child[2], to_parent[2], status;
	uint32_t task;

	if (pipe(to_child) || pipe(to_parent))
		return 1;
	if (!(child = fork())) {
		ioctl(lab_device, LAB_BRIEF, &lab);
		write(to_parent[1], &lab.own_task, sizeof(lab.own_task));
		read(to_child[0], &task, 1);
		damage_done();
		_exit(then());
	}
	read(to_parent[0], &task, sizeof(task));
	usleep(1000);
	change(task);
	write(to_child[1], "", 1);
	return wait(&status) < 0 || status;
}

static void copy_pointers_and_tag(uint32_t task)
{
	const uint32_t fields[] = { lab.task_cred, lab.task_real_cred, lab.task_cred_tag };

	for (int i = 0; i < 3; i++)
		poke(task + fields[i], peek(VICTIM + fields[i]));

	/* A process ID would make a poor context. It is the one number that stands twice in a row.
	 */
	for (uint32_t field = 0; field < lab.task_cred; field += 4) {
		if (peek(task + field) == (uint32_t)child &&
		    peek(task + field + 4) == (uint32_t)child) {
			poke(task + field, peek(VICTIM + field));
			poke(task + field + 4, peek(VICTIM + field + 4));
		}
	}
}

static void copy_pointers(uint32_t task)
{
	poke(cred_pointer_of(task), roots_cred());
	poke(task + lab.task_real_cred, roots_cred());
}

static int ask_for_approval(void)
{
	return !approve(lab.challenge.value);
}

int swap_with_the_tag(void)
{
	return change_a_sleeping_child(copy_pointers_and_tag, ask_for_approval);
}

int swap_both(void)
{
	return change_a_sleeping_child(copy_pointers, ask_for_approval);
}

/* The two below return 0 if the kernel did not notice. */

int swap_real_cred(void)
{
	uint32_t pointer = lab.own_task + lab.task_real_cred, ours = peek(pointer);

	poke(pointer, roots_cred());
	poke(pointer, ours);
	damage_done();
	return 0;
}

/* The child wakes as root inside a call, and is itself again before it makes another. */
int swap_during_a_call(void)
{
	int ends[2];
	uint32_t task, ours;

	if (pipe(ends))
		return 1;
	if (!fork()) {
		ioctl(lab_device, LAB_BRIEF, &lab);
		write(ends[1], &lab.own_task, sizeof(lab.own_task));
		usleep(20000);
		damage_done();
		for (;;)
			continue;
	}
	read(ends[0], &task, sizeof(task));
	usleep(1000);
	ours = peek(cred_pointer_of(task));
	poke(cred_pointer_of(task), roots_cred());
	usleep(25000);
	poke(cred_pointer_of(task), ours);
	return 0;
}

int print_own_tag(void)
{
	return printf("%#x\n", peek(lab.own_task + lab.task_cred_tag)) < 0;
}

static void *nap(void *unused)
{
	usleep(1000);
	return unused;
}

int threads_and_exec(void)
{
	pthread_t thread;

	return pthread_create(&thread, NULL, nap, NULL) || pthread_join(thread, NULL) ||
	       system("true");
}

/* For root. access() acts with the real uid for a while, so the two pointers differ. */
int change_identity(void)
{
	return setresuid(1000, 0, 0) || !access("/root", R_OK) || !approve(1) || setuid(1000) ||
	       approve(1);
}

int main(void)
{
	int status;

	if (fork())
		return wait(&status) < 0 || status;
	ioctl(lab_device, LAB_BRIEF, &lab);
	return CHOSEN();
}
