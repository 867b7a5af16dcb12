// SPDX-License-Identifier: MIT
/* Protection keys without seals. */

#include "cases.h"

#include <linux/futex.h>

CASE(rights_decide_each_access)
{
	int key = new_key(0), *page = new_pages(1, key);

	EXPECT(!pkey_set(key, PKEY_DISABLE_ACCESS) && pkey_get(key) == PKEY_DISABLE_ACCESS);
	EXPECT(refusal(LOAD, page) == key && refusal(STORE, page) == key);
	EXPECT(!pkey_set(key, PKEY_DISABLE_WRITE) && pkey_get(key) == PKEY_DISABLE_WRITE);
	EXPECT(refusal(LOAD, page) == ALLOWED && refusal(STORE, page) == key);
	EXPECT(refusal(ATOMIC, page) == key && *page == 0);
	EXPECT(!pkey_set(key, 0) && pkey_get(key) == 0);
	EXPECT(refusal(STORE, page) == ALLOWED && refusal(ATOMIC, page) == ALLOWED && *page == 1);

	pkey_set(key, PKEY_DISABLE_WRITE);
	EXPECT(refusal(STORE, page) == key);
	pkey_set(key, 0);
	EXPECT(!mprotect(page, PAGE, PROT_READ) && refusal(STORE, page) == OTHER_FAULT);
	pkey_set(key, PKEY_DISABLE_ACCESS);
	EXPECT(refusal(LOAD, page) == key);
}

CASE(write_only_pages)
{
	int key = new_key(PKEY_DISABLE_READ), *page = new_pages(2, key), ends[2];

	EXPECT(pkey_get(key) == PKEY_DISABLE_READ && refusal(STORE, page) == ALLOWED);
	EXPECT(refusal(LOAD, page) == key && refusal(ATOMIC, page) == key);
	EXPECT(!pipe(ends) && write(ends[1], "abcd", 4) == 4);
	EXPECT(read(ends[0], (char *)page + PAGE, 4) == 4);
	FAILS(write(ends[1], page, 4), EFAULT);
	/* The kernel's atomic fails, and it must not go on retrying. */
	FAILS(syscall(SYS_futex_time64, page, FUTEX_WAKE_OP_PRIVATE, 1, 1, page,
		      FUTEX_OP(FUTEX_OP_ADD, 1, FUTEX_OP_CMP_EQ, 0)),
	      EFAULT);
	pkey_set(key, 0);
	EXPECT(*page == 1 && !memcmp((char *)page + PAGE, "abcd", 4));
}

CASE(bad_arguments)
{
	int *page = new_pages(1, 0);

	FAILS(pkey_alloc(1, 0), EINVAL);
	FAILS(pkey_alloc(0, 4), EINVAL);
	for (int key = -2; key <= 1024; key += key < 2 ? 1 : 1022) {
		FAILS(pkey_free(key), EINVAL);
		FAILS(pkey_seal(key, true, true), EINVAL);
		if (key != -1 && key != 0)
			FAILS(pkey_mprotect(page, PAGE, PROT_READ, key), EINVAL);
	}
	FAILS(pkey_set(1024, 0), EINVAL);
	FAILS(pkey_set(0, PKEY_DISABLE_WRITE), EINVAL);
	FAILS(pkey_set(1, 4), EINVAL);
	FAILS(pkey_get(-1), EINVAL);
	EXPECT(pkey_get(0) == 0 && pkey_get(1023) == PKEY_DISABLE_ACCESS);
	EXPECT(IN_CHILD(wrpkr(1024, 0)) == 128 + SIGILL && IN_CHILD(wrpkrow(1, 0)) == 128 + SIGILL);
}

CASE(a_thousand_keys_at_once)
{
	char *pages = (char *)new_pages(KEY_COUNT, 0);

	for (int key = 1; key < KEY_COUNT; key++) {
		EXPECT(pkey_alloc(0, PKEY_DISABLE_ACCESS) == key);
		EXPECT(!pkey_mprotect(pages + key * PAGE, PAGE, READ_WRITE, key));
	}
	FAILS(pkey_alloc(0, 0), ENOSPC);
	for (int key = 1; key < KEY_COUNT; key++) {
		pkey_set(key, 0);
		EXPECT(refusal(LOAD, pages + key * PAGE) == ALLOWED);
		pkey_set(key, PKEY_DISABLE_ACCESS);
		EXPECT(refusal(LOAD, pages + key * PAGE) == key);
	}
}

CASE(the_kernel_obeys_rights)
{
	int key = new_key(0), *page = new_pages(1, key), ends[2], word = 5;
	int file = open("/tmp/file", O_RDWR | O_CREAT, 0600),
	    memory = open("/proc/self/mem", O_RDWR);
	struct iovec theirs = { page, 4 }, ours = { &word, 4 };

	EXPECT(!pipe(ends) && write(file, page, 4) == 4);
	pkey_set(key, PKEY_DISABLE_WRITE);
	FAILS(pread(file, page, 4, 0), EFAULT);
	FAILS(pwrite(memory, &word, 4, (uintptr_t)page), EIO);
	FAILS(process_vm_writev(getpid(), &ours, 1, &theirs, 1, 0), EFAULT);
	EXPECT(process_vm_readv(getpid(), &ours, 1, &theirs, 1, 0) == 4 && word == 0);

	pkey_set(key, PKEY_DISABLE_ACCESS);
	FAILS(write(file, page, 4), EFAULT);
	FAILS(open((char *)page, O_RDONLY), EFAULT);
	FAILS(vmsplice(ends[1], &theirs, 1, 0), EFAULT);
	FAILS(pread(memory, &word, 4, (uintptr_t)page), EIO);
}

CASE(keys_follow_mappings)
{
	int first = new_key(0), second = new_key(0);
	char *pages = (char *)new_pages(4, first), *moved;

	memset(pages, 1, 4 * PAGE);
	EXPECT(!pkey_mprotect(pages + PAGE, PAGE, READ_WRITE, second));
	EXPECT(!pkey_mprotect(pages + 2 * PAGE, PAGE, READ_WRITE, 0));
	pkey_set(first, PKEY_DISABLE_ACCESS);
	pkey_set(second, PKEY_DISABLE_ACCESS);
	EXPECT(!mprotect(pages, 4 * PAGE, PROT_NONE) && !mprotect(pages, 4 * PAGE, READ_WRITE));
	EXPECT(refusal(LOAD, pages) == first && refusal(LOAD, pages + PAGE) == second);
	EXPECT(refusal(LOAD, pages + 2 * PAGE) == ALLOWED &&
	       refusal(LOAD, pages + 3 * PAGE) == first);

	/* The page is present under its new key, so nothing but the key table can be wrong. */
	pkey_set(first, 0);
	EXPECT(refusal(LOAD, pages + PAGE) == second);

	/* mremap() takes one mapping, so this needs the pieces to have merged again. */
	EXPECT(!pkey_mprotect(pages, 4 * PAGE, READ_WRITE, second));
	moved = mremap(pages, 4 * PAGE, 2000 * PAGE, MREMAP_MAYMOVE);
	EXPECT(moved != MAP_FAILED && refusal(LOAD, moved) == second);
	EXPECT(refusal(STORE, moved + 1999 * PAGE) == second);
	pkey_set(second, 0);
	EXPECT(moved[3 * PAGE] == 1 && !munmap(moved, 2000 * PAGE));

	EXPECT(mmap(moved, PAGE, READ_WRITE, ANONYMOUS | MAP_FIXED | MAP_POPULATE, -1, 0) == moved);
	pkey_set(first, PKEY_DISABLE_ACCESS);
	EXPECT(!pkey_mprotect(moved, PAGE, READ_WRITE, first) && refusal(LOAD, moved) == first);
}

static struct turns turns;
static int shared_key, *shared_page;

static void *open_while_the_other_is_shut(void *unused)
{
	EXPECT(pkey_get(shared_key) == PKEY_DISABLE_WRITE);
	pkey_set(shared_key, 0);
	for (int round = 0; round < 3; round++) {
		take_turns(&turns, 1);
		EXPECT(refusal(STORE, shared_page) == ALLOWED);
	}
	return unused;
}

static void stay_shut(void)
{
	for (int round = 0; round < 3; round++) {
		take_turns(&turns, 0);
		EXPECT(refusal(STORE, shared_page) == shared_key);
	}
}

CASE(rights_are_each_threads_own)
{
	pthread_t thread;
	pid_t child;

	for (int count = 0; count < 40; count++)
		shared_key = new_key(PKEY_DISABLE_WRITE);
	shared_page = new_pages(1, shared_key);
	open_turns(&turns);
	EXPECT(!pthread_create(&thread, NULL, open_while_the_other_is_shut, NULL));
	stay_shut();
	EXPECT(!pthread_join(thread, NULL));

	if (!(child = fork()))
		_exit(!!open_while_the_other_is_shut(NULL) || new_key(0) != shared_key + 1);
	stay_shut();
	EXPECT(status_of(child) == 0 && new_key(0) == shared_key + 1);
}

CASE(after_exec)
{
	EXPECT(pkey_get(1) == PKEY_DISABLE_ACCESS && new_key(0) == 1);
}

CASE(exec_starts_afresh)
{
	EXPECT(new_key(0) == 1);
	EXPECT(IN_CHILD(close(1); _exit(execl(program_path, "", "after_exec", NULL))) == 0);
}

static int rights_in_handler;

static void open_key(int signal, siginfo_t *info, void *context)
{
	rights_in_handler = pkey_get(shared_key);
	pkey_set(shared_key, 0);
	if (signal == SIGSEGV)
		pkey_set_in_rows(pkey_saved_rights(context)->rights, info->si_pkey, 0);
}

CASE(rights_across_signals)
{
	volatile int *page = new_pages(1, shared_key = new_key(PKEY_DISABLE_WRITE));

	handle(SIGUSR1, open_key, 0);
	raise(SIGUSR1);
	EXPECT(rights_in_handler == PKEY_DISABLE_ACCESS &&
	       pkey_get(shared_key) == PKEY_DISABLE_WRITE);

	handle(SIGSEGV, open_key, 0);
	*page = 9;
	EXPECT(*page == 9 && pkey_get(shared_key) == 0);
}

static sigset_t blocked_in_handler;

static void note_mask(int signal, siginfo_t *info, void *context)
{
	(void)signal, (void)info, (void)context;
	sigprocmask(SIG_BLOCK, NULL, &blocked_in_handler);
}

/* A key fault in a handler could not be caught otherwise. It needs our patch to musl. */
CASE(a_handler_blocks_only_its_own_signal)
{
	handle(SIGUSR1, note_mask, 0);
	raise(SIGUSR1);
	for (int signal = 1; signal < 32; signal++)
		EXPECT(sigismember(&blocked_in_handler, signal) == (signal == SIGUSR1));
}

CASE(key_tables_leak_nothing)
{
	long before = region("pages_used");

	for (int round = 0; round < 4; round++)
		EXPECT(IN_CHILD(EXPECT(refusal(STORE, new_pages(1, new_key(0))) == ALLOWED)) == 0);
	EXPECT(region("pages_used") == before);
}

/* The rest depend on lazy-free. */

CASE(a_freed_key_comes_straight_back)
{
	int key = new_key(0), *page = new_pages(1, key);

	EXPECT(!pkey_free(key) && new_key(PKEY_DISABLE_ACCESS) == key &&
	       refusal(LOAD, page) == key);
}

static void *find_key_open_then_shut(void *unused)
{
	take_turns(&turns, 1);
	take_turns(&turns, 1);
	EXPECT(refusal(STORE, shared_page) == ALLOWED);
	take_turns(&turns, 1);
	take_turns(&turns, 1);
	EXPECT(pkey_get(shared_key) == PKEY_DISABLE_ACCESS);
	return unused;
}

CASE(a_freed_key_waits_for_its_pages)
{
	pthread_t thread;

	shared_page = new_pages(1, shared_key = new_key(PKEY_DISABLE_ACCESS));
	open_turns(&turns);
	EXPECT(!pthread_create(&thread, NULL, find_key_open_then_shut, NULL));
	take_turns(&turns, 0);
	EXPECT(!pkey_free(shared_key) && new_key(0) != shared_key);
	FAILS(pkey_mprotect(shared_page, PAGE, PROT_READ, shared_key), EINVAL);
	EXPECT(refusal(STORE, shared_page) == ALLOWED);
	take_turns(&turns, 0);
	take_turns(&turns, 0);
	EXPECT(!munmap(shared_page, PAGE) && new_key(0) == shared_key);
	take_turns(&turns, 0);
	EXPECT(!pthread_join(thread, NULL));
}
