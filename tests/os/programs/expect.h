/* SPDX-License-Identifier: MIT */
#ifndef EXPECT_H
#define EXPECT_H

#include <err.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#define EXPECT(condition)                                                                          \
	do {                                                                                       \
		if (!(condition))                                                                  \
			err(1, "line %d: %s", __LINE__, #condition);                               \
	} while (0)

static inline int status_of(pid_t child)
{
	int status;

	EXPECT(child > 0 && waitpid(child, &status, 0) == child);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/* One figure of /proc/ptstore. */
static inline long region(const char *wanted)
{
	FILE *file = fopen("/proc/ptstore", "r");
	char name[32];
	long value;

	EXPECT(file);
	do
		EXPECT(fscanf(file, "%31s %li", name, &value) == 2);
	while (strcmp(name, wanted));
	fclose(file);
	return value;
}

#endif
