// SPDX-License-Identifier: MIT
/*
 * Every route that docs/keys.md lists to a sealed key's pages.
 *
 * A route is first shown to work on a key with no seal, in a child, and then to fail on a sealed
 * one.
 */

#include "cases.h"

#include <sys/ptrace.h>

#define RECORD 0x5ea1ed

static int key, *log_page;

static void open_log(int *page)
{
	key = new_key(0);
	log_page = page;
	EXPECT(!pkey_mprotect(log_page, PAGE, READ_WRITE, key));
	*log_page = RECORD;
	pkey_set(key, PKEY_DISABLE_WRITE);
}

static void seal_domain(void)
{
	EXPECT(!pkey_seal(key, true, false));
}

static void seal_pages(void)
{
	EXPECT(!pkey_seal(key, false, true));
}

#define CLOSES(seal, works)                                                                        \
	do {                                                                                       \
		if (!log_page)                                                                     \
			open_log(new_pages(1, 0));                                                 \
		EXPECT(IN_CHILD(_exit(!(works))) == 0);                                            \
		seal();                                                                            \
		EXPECT(!(works));                                                                  \
		EXPECT(*log_page == RECORD && refusal(STORE, log_page) == key);                    \
	} while (0)

CASE(retag)
{
	CLOSES(seal_domain, !pkey_mprotect(log_page, PAGE, READ_WRITE, 0));
	EXPECT(errno == EPERM);
}

CASE(change_permissions)
{
	CLOSES(seal_domain, !mprotect(log_page, PAGE, PROT_NONE));
}

CASE(unmap_among_neighbours)
{
	char *pages = (char *)new_pages(3, 0);

	open_log((int *)(pages + PAGE));
	CLOSES(seal_domain, !munmap(pages, 3 * PAGE));
}

CASE(map_over)
{
	CLOSES(seal_domain,
	       mmap(log_page, PAGE, READ_WRITE, ANONYMOUS | MAP_FIXED, -1, 0) == log_page);
}

static bool move(void *from, void *to, int flags)
{
	return mremap(from, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED | flags, to) == to;
}

CASE(move_away)
{
	CLOSES(seal_domain, move(log_page, new_pages(1, 0), 0));
}

CASE(move_away_and_leave_it_empty)
{
	CLOSES(seal_domain, move(log_page, new_pages(1, 0), MREMAP_DONTUNMAP));
}

CASE(move_over)
{
	CLOSES(seal_domain, move(new_pages(1, 0), log_page, 0));
}

CASE(shrink_the_heap)
{
	long start = (syscall(SYS_brk, 0) + PAGE - 1) & -PAGE;

	EXPECT(syscall(SYS_brk, start + PAGE) == start + PAGE);
	open_log((int *)start);
	CLOSES(seal_domain, syscall(SYS_brk, start) == start);
}

CASE(discard)
{
	const int advice[] = { MADV_DONTNEED, 24 /* MADV_DONTNEED_LOCKED */, MADV_FREE,
			       MADV_DONTFORK, MADV_WIPEONFORK };

	for (size_t i = 0; i < sizeof(advice) / sizeof(*advice); i++)
		EXPECT(IN_CHILD(CLOSES(seal_domain, !madvise(log_page, PAGE, advice[i]))) == 0);
}

CASE(free_the_key)
{
	CLOSES(seal_pages, !pkey_free(key));
	EXPECT(errno == EPERM);
}

/* Rights bind only their own thread, so these come from a child, to its parent. */
static bool from_child(bool (*write_to)(pid_t))
{
	bool written = IN_CHILD(_exit(write_to(getppid()))) == 1;

	return written && *log_page != RECORD;
}

static bool through_proc(pid_t process)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/mem", process);
	return pwrite(open(path, O_RDWR), "evil", 4, (uintptr_t)log_page) == 4;
}

static bool through_process_vm(pid_t process)
{
	struct iovec ours = { "evil", 4 }, theirs = { log_page, 4 };

	return process_vm_writev(process, &ours, 1, &theirs, 1, 0) == 4;
}

static bool through_ptrace(pid_t process)
{
	bool written;

	EXPECT(!ptrace(PTRACE_ATTACH, process, 0, 0) && waitpid(process, NULL, 0) == process);
	written = !ptrace(PTRACE_POKEDATA, process, log_page, 0);
	EXPECT(!ptrace(PTRACE_DETACH, process, 0, 0));
	return written;
}

CASE(write_through_proc)
{
	CLOSES(seal_domain, from_child(through_proc));
}

CASE(write_through_process_vm)
{
	CLOSES(seal_domain, from_child(through_process_vm));
}

CASE(write_through_ptrace)
{
	CLOSES(seal_domain, from_child(through_ptrace));
}

/* A pipe would go on showing the page after the right to read it had gone. */
CASE(lend_to_a_pipe)
{
	int ends[2];

	EXPECT(!pipe(ends));
	CLOSES(seal_domain, vmsplice(ends[1], &(struct iovec){ log_page, 4 }, 1, 0) == 4);
}

CASE(add_pages)
{
	CLOSES(seal_pages,
	       !pkey_mprotect(mmap(0, PAGE, READ_WRITE, ANONYMOUS, -1, 0), PAGE, 0, key));
	EXPECT(!pkey_mprotect(log_page, PAGE, PROT_READ, key));
}

CASE(grow)
{
	CLOSES(seal_pages, mremap(log_page, PAGE, 2 * PAGE, MREMAP_MAYMOVE) != MAP_FAILED);
}

static void *page_of_a_file(int flags)
{
	int file = memfd_create("log", 0);

	EXPECT(!ftruncate(file, PAGE));
	return mmap(NULL, PAGE, READ_WRITE, flags, file, 0);
}

/* These can change with no access through the mapping, or grow with no call at all. */
CASE(memory_with_another_way_in)
{
	void *pages[] = {
		page_of_a_file(MAP_SHARED),
		page_of_a_file(MAP_PRIVATE),
		mmap(NULL, PAGE, READ_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0),
		mmap(NULL, PAGE, READ_WRITE, ANONYMOUS | MAP_GROWSDOWN, -1, 0),
	};

	for (size_t i = 0; i < sizeof(pages) / sizeof(*pages); i++) {
		key = new_key(0);
		EXPECT(!pkey_mprotect(pages[i], PAGE, READ_WRITE, key));
		FAILS(pkey_seal(key, true, false), EINVAL);
		key = new_key(0);
		seal_domain();
		FAILS(pkey_mprotect(pages[i], PAGE, READ_WRITE, key), EPERM);
	}
}

CASE(the_programs_own_data)
{
	static _Alignas(PAGE) int data[PAGE / sizeof(int)] = { 1 };

	open_log(data);
	seal_domain();
	FAILS(open(program_path, O_WRONLY), ETXTBSY);
	FAILS(truncate(program_path, 0), ETXTBSY);
}

CASE(a_child_inherits_seals)
{
	open_log(new_pages(1, 0));
	seal_domain();
	EXPECT(!pkey_seal(key, false, false));
	EXPECT(IN_CHILD(FAILS(munmap(log_page, PAGE), EPERM)) == 0);
}

CASE(what_seals_leave_alone)
{
	open_log(new_pages(1, 0));
	seal_domain();
	pkey_set(key, 0);
	EXPECT(!mlock(log_page, PAGE) && !madvise(log_page, PAGE, MADV_RANDOM));
	pkey_set(key, PKEY_DISABLE_WRITE);
	EXPECT(refusal(STORE, new_pages(1, key)) == key && !munmap(new_pages(1, 0), PAGE));

	/* A key with no pages left may be freed, and comes back with no seals. */
	open_log(new_pages(1, 0));
	seal_pages();
	EXPECT(!munmap(log_page, PAGE) && !pkey_free(key) && new_key(0) == key);
	EXPECT(refusal(STORE, new_pages(1, key)) == ALLOWED);
}
