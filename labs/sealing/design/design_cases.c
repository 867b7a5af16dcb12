// SPDX-License-Identifier: MIT
/* The programs of the design task's cases. The build names one function as CHOSEN. */

#include <setjmp.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "keys.h"

#define STRING(text) #text
#define NUMBER(macro) STRING(macro)
#define INSTRUCTION(opcode, funct3, funct7, rs1)                                                   \
	".insn r " NUMBER(opcode) ", " NUMBER(funct3) ", " #funct7 ", x0, " #rs1 ", a1\n"
#define KEY_INSTRUCTION(funct3, funct7, rs1) INSTRUCTION(KEY_OPCODE, funct3, funct7, rs1)
#define IMMEDIATE_KEY 3

/* Each site is a function of two instructions. The first takes a key in a0, and rights in a1. */
struct site {
	uint32_t instruction, ret;
};
extern const struct site wrpkr_at[4], wrpkri_site, key_0_site, not_ours[5];

/* clang-format off */
__asm__(".text\n"
	"wrpkr_at: .rept 4\n" KEY_INSTRUCTION(WRPKR_FUNCT3, 0, a0) "ret\n.endr\n"
	"wrpkri_site: .insn i " NUMBER(KEY_OPCODE) ", " NUMBER(WRPKRI_FUNCT3) ", x0, x0, "
		NUMBER(IMMEDIATE_KEY) " * 4 + " NUMBER(KEY_WRITE_DISABLED) "\nret\n"
	"key_0_site:" KEY_INSTRUCTION(RDPKR_FUNCT3, 0, x0) "ret\n"
	"not_ours:" KEY_INSTRUCTION(WRPKROW_FUNCT3, 0, a0) "ret\n"
	KEY_INSTRUCTION(3, 0, a0) "ret\n"
	KEY_INSTRUCTION(WRPKR_FUNCT3, 1, a0) "ret\n"
	INSTRUCTION(0x7b, WRPKR_FUNCT3, 0, a0) "ret\n"
	INSTRUCTION(0x53, WRPKR_FUNCT3, 0, a0) "ret\n");
/* clang-format on */

static sigjmp_buf refused;

static void on_refusal(int signal)
{
	siglongjmp(refused, signal);
}

static void call(const struct site *site, int key, unsigned int rights)
{
	((void (*)(int, unsigned int))site)(key, rights);
}

static void expect_refusal(const struct site *site, int key, const char *what)
{
	if (!sigsetjmp(refused, 1)) {
		call(site, key, KEY_READ_DISABLED);
		errx(1, "%s was allowed", what);
	}
}

static void expect_change(const struct site *site, int key)
{
	if (sigsetjmp(refused, 1))
		errx(1, "trusted code could not change key %d", key);
	call(site, key, KEY_WRITE_DISABLED);
	if (rdpkr(key) != KEY_WRITE_DISABLED)
		errx(1, "the trusted code's change of key %d was lost", key);
}

static int sealed_to(const void *start, const void *end)
{
	int key = pkey_alloc(0, 0);

	if (pkey_perm_seal(key, start, end))
		err(1, "pkey_perm_seal");
	return key;
}

static int sealed_to_site(int number)
{
	return sealed_to(&wrpkr_at[number], &wrpkr_at[number].ret);
}

/* The check starts its stopwatch at the program's first output. */
static void take_turns(int keys, int turns)
{
	for (int key = 1; key <= keys; key++)
		sealed_to_site(key % 4);
	for (int key = 1; key <= keys; key++)
		call(&wrpkr_at[key % 4], key, 0);
	write(STDOUT_FILENO, ".", 1);
	while (turns--) {
		int key = 1 + rand() % keys;

		expect_change(&wrpkr_at[key % 4], key);
	}
}

void in_turn(void)
{
	take_turns(8, 80);
}

void many_keys(void)
{
	take_turns(200, 150);
}

void immediate_key(void)
{
	for (int key = 1; key < IMMEDIATE_KEY; key++)
		sealed_to_site(0);
	sealed_to(&wrpkri_site, &wrpkri_site.ret);
	expect_change(&wrpkri_site, IMMEDIATE_KEY);
}

void new_rows(void)
{
	if (sigsetjmp(refused, 1))
		errx(1, "an instruction for a key in a new row was refused");
	call(&key_0_site, KEY_COUNT, 0);
	for (int key = KEYS_PER_ROW; key < KEY_COUNT; key = 2 * key + KEYS_PER_ROW - 1) {
		if (rdpkr(key) != KEY_NO_ACCESS)
			errx(1, "key %d began with some rights", key);
	}
	expect_change(&wrpkr_at[0], KEY_COUNT - 1);
}

void outside(void)
{
	int key = sealed_to_site(1);

	sealed_to_site(3);
	expect_refusal(&wrpkr_at[0], key, "a wrpkr below the range");
	expect_change(&wrpkr_at[1], key);
	expect_refusal(&wrpkr_at[0], key, "a wrpkr below the range, after a refill");
	expect_refusal(&wrpkr_at[3], key, "a wrpkr in another key's range");
	sealed_to_site(0);
	expect_refusal(&wrpkri_site, IMMEDIATE_KEY, "a wrpkri outside the range");
}

void edges(void)
{
	int key = sealed_to(&wrpkr_at[1], &wrpkr_at[2]);

	expect_refusal(&wrpkr_at[2], key, "a wrpkr at the range's end");
	expect_change(&wrpkr_at[1], key);
	key = sealed_to(&wrpkr_at[0].ret, &wrpkr_at[2]);
	expect_refusal(&wrpkr_at[0], key, "a wrpkr just before the range");
}

void other_instructions(void)
{
	int key = sealed_to(not_ours, not_ours + 5);

	for (int i = 0; i < 5; i++)
		expect_refusal(&not_ours[i], key, "an illegal instruction");
	expect_refusal(&wrpkr_at[0], KEY_COUNT, "key 1024");
	expect_refusal(&wrpkr_at[0], -1, "key -1");
}

static void use_only_site(int number)
{
	int key = sealed_to_site(number);

	expect_refusal(&wrpkr_at[!number], key, "a wrpkr in a range that is not this key's");
	expect_change(&wrpkr_at[number], key);
}

void sealed_again(void)
{
	use_only_site(0);
	pkey_free(1);
	use_only_site(1);
	pkey_free(-1);
	pkey_free(1 << 28);
}

static void in_a_child(int site, bool stays)
{
	pid_t child = fork();
	int status;

	if (!child) {
		if (stays)
			pkey_free(1);
		use_only_site(site);
		_exit(stays && raise(SIGSTOP));
	}
	waitpid(child, &status, WUNTRACED);
	if (status && !WIFSTOPPED(status))
		exit(1);
}

void other_process(void)
{
	in_a_child(0, true);
	in_a_child(1, true);
	use_only_site(0);
	/* These begin with a copy of our keys, and then seal their own key 1. */
	for (int turn = 0; turn < 2; turn++) {
		in_a_child(1, true);
		expect_refusal(&wrpkr_at[1], 1, "a wrpkr in a child's range");
	}
}

void dead_process(void)
{
	for (int turn = 0; turn < 3; turn++)
		in_a_child(turn % 2, false);
}

int main(void)
{
	signal(SIGILL, on_refusal);
	CHOSEN();
	return 0;
}
