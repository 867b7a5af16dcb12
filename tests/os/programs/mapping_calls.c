// SPDX-License-Identifier: MIT
/* Makes the calls that standard input lists, in an arena of its own, and prints each result. */

#define _GNU_SOURCE
#include <stdio.h>
#include <vexlab/pkey.h>

#define PAGE 4096
#define ARENA 0x50000000
#define READ_WRITE (PROT_READ | PROT_WRITE)

struct call {
	int kind, first, count, other;
};

static long make(const struct call *call)
{
	char *start = (char *)ARENA + call->first * PAGE,
	     *target = (char *)ARENA + call->other * PAGE;
	size_t size = call->count * PAGE;
	int moving = MREMAP_MAYMOVE | MREMAP_FIXED;

	switch (call->kind) {
	case 'a':
		return pkey_alloc(0, 0);
	case 'f':
		return pkey_free(call->other);
	case 'm':
		return -(mmap(start, size, READ_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
			      0) != start);
	case 'u':
		return munmap(start, size);
	case 't':
		return pkey_mprotect(start, size, READ_WRITE, call->other);
	case 'p':
		return mprotect(start, size, call->other);
	case 'd':
		return madvise(start, size, MADV_DONTNEED);
	case 'r':
		return -(mremap(start, PAGE, size, moving, target) != target);
	case 'k':
		return -(mremap(start, PAGE, PAGE, moving | MREMAP_DONTUNMAP, target) != target);
	default:
		return -2;
	}
}

int main(void)
{
	struct call call;

	while (fread(&call, sizeof(call), 1, stdin) == 1)
		printf("%ld\n", make(&call));
	return 0;
}
