// SPDX-License-Identifier: MIT
/* Programs work with a shadow stack, and return where it says. */

#include "cases.h"

#include <time.h>

#define SEPARATE __attribute__((noipa))
#define HIJACKED 42

static inline uintptr_t *shadow_top(void)
{
	uintptr_t *top;

	__asm__ volatile("mv %0, gp" : "=r"(top));
	return top;
}

static SEPARATE void hijacked(void)
{
	_exit(HIJACKED);
}

/* Replaces every copy of the address in the nearest frames. */
static SEPARATE void smash(void *address)
{
	void *volatile *word = __builtin_frame_address(0);
	uintptr_t hidden = ~(uintptr_t)address;

	for (int i = 0; i < 64; i++) {
		if (~(uintptr_t)word[i] == hidden)
			word[i] = hijacked;
	}
}

static SEPARATE int smashed(void)
{
	smash(__builtin_return_address(0));
	return 1;
}

CASE(a_smashed_stack_is_ignored)
{
	EXPECT(smashed() == 1);
}

static SEPARATE int depth_here(void)
{
	return (uintptr_t)shadow_top() / sizeof(uintptr_t) + (getpid() & 0);
}

static int depth_in_library;

static int compare_and_measure(const void *left, const void *right)
{
	depth_in_library = depth_here();
	return *(const int *)left - *(const int *)right;
}

CASE(the_c_library_is_covered)
{
	int numbers[] = { 3, 1, 2 };

	qsort(numbers, 3, sizeof(int), compare_and_measure);
	EXPECT(numbers[0] == 1 && depth_in_library > depth_here() + 1);
}

static SEPARATE int shapes(int count);

static SEPARATE int ends_in_a_tail_call(int count)
{
	return shapes(count - 1 + (getpid() & 0));
}

/* An early return before the prologue, a frame too large for one addi, and one of unknown size. */
static SEPARATE int shapes(int count)
{
	if (!count)
		return 0;

	volatile char large[5000], unknown[count];

	large[4999] = unknown[count - 1] = 1;
	return ends_in_a_tail_call(count) + large[4999] * unknown[count - 1];
}

CASE(every_shape_of_function)
{
	int depth = depth_here();

	EXPECT(shapes(20) == 20 && depth_here() == depth);
}

static jmp_buf jump;
static sigjmp_buf signal_jump;

static SEPARATE int jump_from(int depth, bool with_mask)
{
	if (depth == 1 && with_mask)
		siglongjmp(signal_jump, 3);
	if (depth == 1)
		longjmp(jump, 2);
	return depth ? jump_from(depth - 1, with_mask) * depth + getpid() : 0;
}

CASE(long_jumps_unwind_it)
{
	static int depth;

	depth = depth_here();
	if (setjmp(jump) != 2)
		jump_from(10, false);
	EXPECT(depth_here() == depth);
	if (sigsetjmp(signal_jump, 1) != 3)
		jump_from(10, true);
	EXPECT(depth_here() == depth);
}

static SEPARATE void jump_with_saved_top_moved(int bytes)
{
	if (setjmp(jump))
		return;
	for (size_t i = 0; i * sizeof(uintptr_t) < sizeof(jump); i++) {
		if (((uintptr_t *)jump)[i] == (uintptr_t)shadow_top())
			((uintptr_t *)jump)[i] += bytes;
	}
	longjmp(jump, 1);
}

CASE(a_long_jump_cannot_choose_another_stack)
{
	EXPECT(IN_CHILD(jump_with_saved_top_moved(0)) == 0);
	EXPECT(IN_CHILD(jump_with_saved_top_moved(64)) == 128 + SIGTRAP);
	EXPECT(IN_CHILD(jump_with_saved_top_moved(-0x1000000)) == 128 + SIGTRAP);
}

static struct turns turns;

static SEPARATE int descend(int depth, int side)
{
	take_turns(&turns, side);
	return depth ? descend(depth - 1, side) * 2 + (getpid() & 0) : 1;
}

static void *descend_beside(void *unused)
{
	EXPECT(descend(8, 1) == 256);
	return unused;
}

static void *do_nothing(void *unused)
{
	return unused;
}

CASE(each_thread_has_its_own)
{
	pthread_t thread;

	open_turns(&turns);
	EXPECT(!pthread_create(&thread, NULL, descend_beside, NULL));
	EXPECT(descend(8, 0) == 256 && !pthread_join(thread, NULL));
	/* More than there are slots, so they must be used again. */
	for (int count = 0; count < 70; count++)
		in_thread(do_nothing, NULL);
	EXPECT(IN_CHILD(in_thread(do_nothing, NULL)) == 0 && system("exit 3") == 3 << 8);
}

static volatile int ticks;

static SEPARATE int calls(int depth)
{
	return depth ? calls(depth - 1) ^ calls(depth - 1) : 1;
}

static void on_tick(int signal, siginfo_t *info, void *context)
{
	(void)signal, (void)info, (void)context;
	ticks += 1 + calls(2);
}

/* Code this dense with calls has the key open for a good part of its time. */
CASE(signals_land_anywhere)
{
	struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGALRM };
	struct itimerspec often = { { 0, 1000 }, { 0, 1000 } };
	timer_t timer;

	handle(SIGALRM, on_tick, 0);
	EXPECT(!timer_create(CLOCK_MONOTONIC, &event, &timer) &&
	       !timer_settime(timer, 0, &often, NULL));
	while (ticks < 30)
		EXPECT(calls(6) == 0);
}

CASE(it_cannot_be_written)
{
	EXPECT(refusal(STORE, shadow_top() + 64) != ALLOWED);
}

CASE(its_key_is_sealed)
{
	void *page = (void *)((uintptr_t)shadow_top() & -PAGE);
	uint32_t *injected = mmap(NULL, PAGE, READ_WRITE | PROT_EXEC, ANONYMOUS, -1, 0);

	FAILS(pkey_mprotect(page, PAGE, READ_WRITE, 0), EPERM);
	FAILS(pkey_mprotect(injected, PAGE, READ_WRITE, 1), EPERM);
	injected[0] = 1 << 22 | WRPKRI_FUNCT3 << 12 | KEY_OPCODE;
	injected[1] = 0x8067; /* ret */
	EXPECT(IN_CHILD(__asm__ volatile("fence.i"); ((void (*)(void))injected)()) == 128 + SIGILL);
}
