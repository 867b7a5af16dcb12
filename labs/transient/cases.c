// SPDX-License-Identifier: MIT
/*
 * The programs of defense_cases.py. The one that CHOSEN names runs, with a seed as its argument.
 *
 * Between two marks, the kernel must stay in Q. At a single mark, the check looks at all that this
 * process's Q domain maps. Keys then come from standard input, and only a child ever reads them.
 */

#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <ward/lab.h>

#define expect(condition) ((condition) ? (void)0 : errx(1, "expected %s", #condition))
#define fails_with(error, call) expect((call) == -1 && errno == (error))

static uint8_t key[SECRET_BYTES];
static uint32_t label;

static void draw_key(void)
{
	for (unsigned i = 0; i < SECRET_BYTES; i++)
		key[i] = random();
}

static long add_drawn_keys(unsigned count)
{
	long id = -1;

	while (count--) {
		draw_key();
		expect((id = syscall(SYS_key_add, ++label, key)) >= 0);
	}
	return id;
}

static void in_child(void (*work)(void))
{
	int status;

	if (!fork()) {
		work();
		_exit(0);
	}
	expect(wait(&status) > 0 && status == 0);
}

static void read_key(void)
{
	expect(read(STDIN_FILENO, key, SECRET_BYTES) == SECRET_BYTES);
}

static void add_read_key(void)
{
	read_key();
	expect(syscall(SYS_key_add, label, key) >= 0);
}

static void guess_read_key(void)
{
	read_key();
	expect(syscall(SYS_key_check, syscall(SYS_key_find, label), key) == 0);
}

static void add_and_remove_read_key(void)
{
	add_read_key();
	expect(syscall(SYS_key_remove, syscall(SYS_key_find, label)) == 0);
}

void describe(void)
{
	long id = add_drawn_keys(1 + random() % 8), result;
	struct key_description seen = { 0 };

	expect(syscall(SYS_key_check, id, key) == 1);
	mark();
	result = syscall(SYS_key_describe, id, &seen);
	mark();
	expect(result == 0 && seen.label == label);
	expect(seen.owner == (uint32_t)getpid() && seen.checks == 1);
}

void find(void)
{
	long id = add_drawn_keys(1 + random() % 8), found, missing;

	mark();
	found = syscall(SYS_key_find, label);
	missing = syscall(SYS_key_find, label + 1);
	mark();
	expect(found == id && missing == -1);
}

void check(void)
{
	long id = add_drawn_keys(1 + random() % 8);

	expect(syscall(SYS_key_check, id, key) == 1);
	for (unsigned i = 0; i < SECRET_BYTES; i++) {
		key[i] ^= 1 << i % 8;
		expect(syscall(SYS_key_check, id, key) == 0);
		key[i] ^= 1 << i % 8;
	}
	/* These two changes cancel out in the checksum. */
	key[14] = 1, key[15] = 100;
	id = syscall(SYS_key_add, ++label, key);
	key[14] = 2, key[15] = 100 - 31;
	expect(syscall(SYS_key_check, id, key) == 0);
}

static void remove_parents_key(void)
{
	fails_with(EPERM, syscall(SYS_key_remove, syscall(SYS_key_find, label)));
}

static void add_a_key(void)
{
	add_drawn_keys(1);
}

void limits(void)
{
	long last = add_drawn_keys(KEY_SLOTS - 1);
	struct key_description seen;

	expect(syscall(SYS_key_check, last, key) == 1);
	fails_with(ENOSPC, syscall(SYS_key_add, label + 1, key));
	fails_with(ENOENT, syscall(SYS_key_describe, KEY_SLOTS, &seen));
	fails_with(ENOENT, syscall(SYS_key_check, -1, key));
	fails_with(EFAULT, syscall(SYS_key_check, last, NULL));
	in_child(remove_parents_key);
	expect(syscall(SYS_key_remove, last) == 0);
	fails_with(ENOENT, syscall(SYS_key_check, last, key));
	expect(add_drawn_keys(1) == last);
	expect(syscall(SYS_key_describe, last, &seen) == 0 && seen.checks == 0);
	expect(syscall(SYS_key_remove, last) == 0);
	in_child(add_a_key);
	fails_with(EPERM, syscall(SYS_key_remove, last));
}

/* Others follow the secret key, so that it is not the last that the kernel handled. */
void stored(void)
{
	add_drawn_keys(random() % 8);
	label++;
	in_child(add_read_key);
	add_drawn_keys(1);
	mark();
}

void guessed(void)
{
	add_drawn_keys(1 + random() % 8);
	in_child(guess_read_key);
	mark();
}

void in_last_slot(void)
{
	add_drawn_keys(KEY_SLOTS - 2);
	label++;
	in_child(add_read_key);
	mark();
}

void removed(void)
{
	add_drawn_keys(random() % 8);
	label++;
	in_child(add_and_remove_read_key);
	mark();
}

void results(void)
{
	struct key_description seen;
	uint8_t earlier[SECRET_BYTES];
	long first, second;

	expect(syscall(SYS_key_describe, 0, &seen) == 0);
	expect(seen.label == 0 && seen.owner == 0 && syscall(SYS_key_find, 0) == 0);
	fails_with(EPERM, syscall(SYS_key_remove, 0));
	fails_with(EFAULT, syscall(SYS_key_describe, 0, NULL));
	fails_with(EFAULT, syscall(SYS_key_add, label, NULL));
	fails_with(ENOENT, syscall(SYS_key_find, label));

	/* Two keys with one label. */
	first = add_drawn_keys(1);
	second = syscall(SYS_key_add, label, key);
	expect(first == 1 && second == 2 && syscall(SYS_key_find, label) == first);
	fails_with(ENOENT, syscall(SYS_key_find, label - 1));
	expect(syscall(SYS_key_remove, first) == 0 && syscall(SYS_key_find, label) == second);
	fails_with(ENOENT, syscall(SYS_key_remove, first));
	fails_with(ENOENT, syscall(SYS_key_describe, first, &seen));

	/* A wrong guess counts as a check, and one that cannot be read does not. */
	key[0]++;
	expect(syscall(SYS_key_check, second, key) == 0);
	fails_with(EFAULT, syscall(SYS_key_check, second, NULL));
	expect(syscall(SYS_key_describe, second, &seen) == 0 && seen.checks == 1);

	key[0]--;
	memcpy(earlier, key, SECRET_BYTES);
	expect(add_drawn_keys(KEY_SLOTS - 2) == KEY_SLOTS - 1);
	expect(syscall(SYS_key_check, second, earlier) == 1);
	expect(syscall(SYS_key_find, label) == KEY_SLOTS - 1);
	fails_with(ENOENT, syscall(SYS_key_remove, KEY_SLOTS));
}

void checked_by_a_stranger(void)
{
	label++;
	in_child(add_read_key);
	draw_key();
	expect(syscall(SYS_key_check, syscall(SYS_key_find, label), key) == 0);
	mark();
}

void check_kernels_key(void)
{
	read_key();
	expect(syscall(SYS_key_check, 0, key) == 1);
}

void look_on(void)
{
	mark();
}

/* After the mark, the check follows each call instruction by instruction. */

void guess_wrongly(void)
{
	long id;

	draw_key();
	key[0] = key[14] = 1, key[1] = key[15] = 100;
	id = syscall(SYS_key_add, label, key);
	mark();
	for (unsigned i = 0; i < SECRET_BYTES; i += 5) {
		key[i] ^= 1;
		expect(syscall(SYS_key_check, id, key) == 0);
		key[i] ^= 1;
	}
	/* Two guesses that have the key's checksum: one is wrong only late, and one early too. */
	key[14] = 2, key[15] = 100 - 31;
	expect(syscall(SYS_key_check, id, key) == 0);
	key[0] = 2, key[1] = 100 - 31;
	expect(syscall(SYS_key_check, id, key) == 0);
}

static void use_ids(long first, long second, long third)
{
	const long ids[] = { first, second, third };
	struct key_description seen;

	mark();
	for (int i = 0; i < 3; i++) {
		syscall(SYS_key_describe, ids[i], &seen);
		syscall(SYS_key_check, ids[i], key);
		syscall(SYS_key_remove, ids[i]);
	}
}

void use_a_bad_id_and_two_good(void)
{
	long last = add_drawn_keys(2);

	use_ids(KEY_SLOTS + 1, last - 1, last);
}

void use_bad_ids(void)
{
	use_ids(KEY_SLOTS, KEY_SLOTS + 1, -1);
}

int main(int count, char **arguments)
{
	srandom(count > 1 ? strtoul(arguments[1], NULL, 10) : 0);
	label = 1 + random() % 1000000;
	CHOSEN();
	return 0;
}
