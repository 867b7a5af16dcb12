// SPDX-License-Identifier: MIT
/* Every route that docs/keys.md lists to a sealed key's rights. */

#include "cases.h"

#include <elf.h>
#include <sys/ptrace.h>

#define RECORD 0x5ea1ed

static int key, *log_page;
static void *trusted_page;

/* Opens the key, sends this thread the signal if there is one, writes, and closes the key. */
PKEY_TRUSTED static void trusted_write(int which, int *word, int value, int signal)
{
	pkey_set(which, 0);
	if (signal)
		syscall(SYS_tkill, gettid(), signal);
	*(volatile int *)word = value;
	pkey_set(which, PKEY_DISABLE_WRITE);
}

static void open_log(void)
{
	log_page = new_pages(2, key = new_key(0));
	trusted_write(key, log_page, RECORD, 0);
	trusted_page = (void *)((uintptr_t)PKEY_TRUSTED_START & -PAGE);
}

static void seal(void)
{
	EXPECT(!pkey_perm_seal(key, PKEY_TRUSTED_START, PKEY_TRUSTED_END));
}

static bool is_open(void)
{
	return refusal(ATOMIC, log_page) == ALLOWED;
}

/* The route works in a child that has not sealed the key, and fails in one that has. */
#define CLOSES(works)                                                                              \
	do {                                                                                       \
		open_log();                                                                        \
		EXPECT(IN_CHILD(_exit(!(works))) == 0);                                            \
		seal();                                                                            \
		EXPECT(!(works) && *log_page == RECORD && !is_open());                             \
	} while (0)

CASE(only_trusted_code_opens_the_key)
{
	CLOSES(IN_CHILD(pkey_set(key, 0)) != 128 + SIGILL);
	trusted_write(key, log_page, 1, 0);
	EXPECT(*log_page == 1);
}

CASE(neighbouring_keys)
{
	open_log();
	seal();
	for (int other = 0; other < 2 * KEYS_PER_ROW; other++) {
		if (other != key)
			wrpkr(other, ~(unsigned int)KEY_NO_ACCESS);
	}
	EXPECT(new_key(0) == key + 1 && !pkey_free(key + 1) && !is_open());
	EXPECT(IN_CHILD(wrpkr(key + KEY_COUNT, 0)) == 128 + SIGILL);
	EXPECT(IN_CHILD(wrpkrow(key, 0)) == 128 + SIGILL &&
	       IN_CHILD(wrsealrow(key, 0)) == 128 + SIGILL);
}

CASE(more_sealed_keys_than_the_cam_holds)
{
	int keys[9], *pages[9];

	for (int i = 0; i < 9; i++) {
		open_log();
		seal();
		keys[i] = key, pages[i] = log_page;
	}
	for (int turn = 0; turn < 27; turn++) {
		trusted_write(keys[turn % 9], pages[turn % 9], turn, 0);
		EXPECT(*pages[turn % 9] == turn);
	}
	EXPECT(IN_CHILD(pkey_set(keys[0], 0)) == 128 + SIGILL);
}

CASE(seal_again_with_a_wider_range)
{
	extern const char __executable_start[], __etext[];

	CLOSES(!pkey_perm_seal(key, __executable_start, __etext));
}

CASE(free_and_allocate_again)
{
	CLOSES(!pkey_free(key));
	EXPECT(!munmap(log_page, 2 * PAGE) && !pkey_free(key) && new_key(0) == key);
	EXPECT(!pkey_set(key, PKEY_DISABLE_ACCESS));
}

CASE(ranges_that_are_not_fixed_code)
{
	char *writable = mmap(NULL, PAGE, READ_WRITE | PROT_EXEC, ANONYMOUS, -1, 0);

	open_log();
	FAILS(pkey_perm_seal(key, writable, writable + PAGE), EINVAL);
	FAILS(pkey_perm_seal(key, PKEY_TRUSTED_END, PKEY_TRUSTED_START), EINVAL);
	FAILS(pkey_perm_seal(key, NULL, PKEY_TRUSTED_END), EINVAL);
	EXPECT(!mprotect(writable, PAGE, PROT_READ | PROT_EXEC));
	EXPECT(!pkey_perm_seal(key, writable, writable + PAGE));
	FAILS(munmap(writable, PAGE), EPERM);
	FAILS(madvise(writable, PAGE, MADV_DONTNEED), EPERM);
}

CASE(make_trusted_code_writable)
{
	CLOSES(!mprotect(trusted_page, PAGE, READ_WRITE | PROT_EXEC));
}

CASE(write_trusted_code_through_proc)
{
	CLOSES(pwrite(open("/proc/self/mem", O_RDWR), PKEY_TRUSTED_START, 4,
		      (uintptr_t)PKEY_TRUSTED_START) == 4);
}

static bool debugger_sets_registers(pid_t process)
{
	unsigned long registers[32] = { 0 };
	struct iovec all = { registers, sizeof(registers) };
	bool done;

	EXPECT(!ptrace(PTRACE_ATTACH, process, 0, 0) && waitpid(process, NULL, 0) == process);
	done = !ptrace(PTRACE_GETREGSET, process, NT_PRSTATUS, &all) &&
	       !ptrace(PTRACE_SETREGSET, process, NT_PRSTATUS, &all);
	EXPECT(!ptrace(PTRACE_DETACH, process, 0, 0));
	return done;
}

CASE(steer_with_a_debugger)
{
	CLOSES(IN_CHILD(_exit(debugger_sets_registers(getppid()))) == 1);
}

static struct turns turns;

static void *open_before_the_seal(void *unused)
{
	pkey_set(key, 0);
	take_turns(&turns, 1);
	take_turns(&turns, 1);
	EXPECT(!is_open());
	return unused;
}

CASE(a_thread_that_had_it_open)
{
	pthread_t thread;

	open_log();
	open_turns(&turns);
	EXPECT(!pthread_create(&thread, NULL, open_before_the_seal, NULL));
	take_turns(&turns, 0);
	seal();
	take_turns(&turns, 0);
	EXPECT(!pthread_join(thread, NULL));
}

static void open_in_frame(int signal, siginfo_t *info, void *context)
{
	struct pkey_rows *saved = pkey_saved_rights(context);

	(void)signal, (void)info;
	*saved = (struct pkey_rows){ .count = KEY_ROWS };
}

CASE(edit_the_signal_frame)
{
	handle(SIGUSR1, open_in_frame, 0);
	CLOSES((raise(SIGUSR1), is_open()));
}

static bool was_open_in_handler;
static int nesting;

static void look_and_nest(int signal, siginfo_t *info, void *context)
{
	(void)info, (void)context;
	was_open_in_handler |= is_open();
	if (nesting++ < 3)
		trusted_write(key, log_page + nesting, nesting, signal);
}

CASE(a_signal_while_it_is_open)
{
	open_log();
	seal();
	handle(SIGUSR1, look_and_nest, SA_NODEFER);
	trusted_write(key, log_page, 7, SIGUSR1);
	EXPECT(!was_open_in_handler && log_page[0] == 7 && log_page[3] == 3 && !is_open());
}

/* The kernel would write the frame with the rights of the code that the signal interrupts. */
CASE(put_the_signal_stack_on_the_log)
{
	stack_t stack;

	open_log();
	seal();
	stack = (stack_t){ .ss_sp = log_page, .ss_size = 2 * PAGE };
	handle(SIGUSR1, look_and_nest, SA_ONSTACK);
	handle(SIGSEGV, skip_instruction, 0);
	EXPECT(!sigaltstack(&stack, NULL));
	EXPECT(IN_CHILD(trusted_write(key, log_page, RECORD, SIGUSR1)) == 128 + SIGSEGV);
}

static void report_rights(void)
{
	_exit(is_open() ? 1 : 0);
}

static void resume_elsewhere(int signal, siginfo_t *info, void *context)
{
	(void)signal, (void)info;
	((ucontext_t *)context)->uc_mcontext.__gregs[REG_PC] = (uintptr_t)report_rights;
}

CASE(resume_elsewhere_with_it_open)
{
	handle(SIGUSR1, resume_elsewhere, 0);
	CLOSES(IN_CHILD(trusted_write(key, log_page, 0, SIGUSR1)) == 1);
}

/* Opens the key for a system call, and reports the rights after it. It keeps nothing on the stack.
 */
PKEY_TRUSTED static int rights_after_signal(int which, int thread)
{
	register long a0 __asm__("a0") = thread, a1 __asm__("a1") = SIGUSR1;
	register long a7 __asm__("a7") = SYS_tkill;
	int rights;

	wrpkr(which, 0);
	__asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a7) : "memory");
	rights = rdpkr(which);
	wrpkr(which, KEY_WRITE_DISABLED);
	return rights;
}

static ucontext_t stolen;

static void steal_or_replay(int signal, siginfo_t *info, void *context)
{
	(void)info;
	if (signal == SIGUSR1)
		stolen = *(ucontext_t *)context;
	else
		((ucontext_t *)context)->uc_mcontext = stolen.uc_mcontext;
}

CASE(replay_a_frame)
{
	static volatile int rights[2], returns;
	int found;

	open_log();
	seal();
	handle(SIGUSR1, steal_or_replay, 0);
	handle(SIGUSR2, steal_or_replay, 0);
	found = rights_after_signal(key, gettid());
	rights[returns++] = found;
	if (returns == 1)
		syscall(SYS_tkill, gettid(), SIGUSR2);
	EXPECT(returns == 2 && rights[0] == 0 && rights[1] == KEY_WRITE_DISABLED);
}

static void seal_a_second_key(int signal, siginfo_t *info, void *context)
{
	(void)signal, (void)info, (void)context;
	pkey_set(key, PKEY_DISABLE_WRITE);
	seal();
}

/* The kernel's record of the interrupted code has the second key open, from before its seal. */
CASE(a_record_from_before_the_seal)
{
	int first, *first_page;

	open_log();
	seal();
	first = key, first_page = log_page;
	open_log();
	pkey_set(key, 0);
	handle(SIGUSR1, seal_a_second_key, 0);
	trusted_write(first, first_page, 1, SIGUSR1);
	EXPECT(*first_page == 1 && !is_open());
}

static pid_t forked;

static void fork_in_handler(int signal, siginfo_t *info, void *context)
{
	(void)signal, (void)info, (void)context;
	forked = fork();
}

CASE(both_sides_of_a_fork_resume)
{
	open_log();
	seal();
	handle(SIGUSR1, fork_in_handler, 0);
	trusted_write(key, log_page, 1, SIGUSR1);
	if (!forked)
		_exit(*log_page != 1);
	EXPECT(status_of(forked) == 0 && *log_page == 1);
}
