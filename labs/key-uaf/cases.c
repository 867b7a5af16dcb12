// SPDX-License-Identifier: MIT
/* The programs of the defense's cases. The build names one function as CHOSEN. */

#define _GNU_SOURCE
#include <pthread.h>
#include <sys/random.h>
#include <sys/syscall.h>

#include "keys.h"

#define READ_WRITE (PROT_READ | PROT_WRITE)

static int key, very_first_key;
static char *pages;

static char *new_pages(int count)
{
	return mmap(NULL, count * PAGE_BYTES, READ_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void tag_and_free(int chosen, char *start, int count)
{
	key = chosen;
	pages = start;
	if (key < 1 || pkey_mprotect(pages, count * PAGE_BYTES, READ_WRITE, key) || pkey_free(key))
		errx(1, "key %d could not be allocated, given to pages and freed", key);
}

static void free_key_of_pages(int count)
{
	tag_and_free(pkey_alloc(0, PKEY_DISABLE_ACCESS), new_pages(count), count);
}

static void expect_it_back(const char *when)
{
	int next = pkey_alloc(0, 0);

	if (next != key)
		errx(1, "%s, pkey_alloc() gave %d and not the freed key %d", when, next, key);
}

static void expect_it_held_back(const char *when)
{
	int next = pkey_alloc(0, 0);

	if (next == key || next < 1)
		errx(1, "%s, pkey_alloc() gave %d, and the freed key is %d", when, next, key);
}

void never_had_pages(void)
{
	pkey_free(key = pkey_alloc(0, 0));
	if (key < 1)
		errx(1, "pkey_alloc() gave %d", key);
	expect_it_back("with no pages at all");
}

void pages_unmapped(void)
{
	free_key_of_pages(2);
	munmap(pages, 2 * PAGE_BYTES);
	expect_it_back("after munmap()");
}

void pages_retagged(void)
{
	free_key_of_pages(1);
	pkey_mprotect(pages, PAGE_BYTES, READ_WRITE, 0);
	expect_it_back("after its page got key 0");
}

void still_has_pages(void)
{
	free_key_of_pages(1);
	expect_it_held_back("at once");
	expect_it_held_back("at the second call");
}

void several_keys_wait(void)
{
	int first;

	free_key_of_pages(1);
	first = key;
	free_key_of_pages(1);
	if (key == first)
		errx(1, "key %d was handed out again at once", key);
	expect_it_held_back("with two freed keys");
}

void one_page_left(void)
{
	free_key_of_pages(3);
	munmap(pages, 2 * PAGE_BYTES);
	expect_it_held_back("with one page left");
	munmap(pages + 2 * PAGE_BYTES, PAGE_BYTES);
	expect_it_back("after the last page went");
}

void no_other_key_left(void)
{
	free_key_of_pages(1);
	for (int next; (next = pkey_alloc(0, 0)) > 0;) {
		if (next == key)
			errx(1, "the freed key %d was handed out", key);
	}
	munmap(pages, PAGE_BYTES);
	expect_it_back("with every other key taken");
}

void freed_pages_are_open(void)
{
	free_key_of_pages(1);
	if (pkey_get(key))
		errx(1, "the freed key still shuts its page");
}

static int rights_in_thread;

static void *report_rights(void *freed)
{
	pthread_barrier_wait(freed);
	rights_in_thread = pkey_get(key);
	return NULL;
}

void open_to_every_thread(void)
{
	int shut = pkey_alloc(0, PKEY_DISABLE_ACCESS);
	pthread_barrier_t freed;
	pthread_t thread;

	pthread_barrier_init(&freed, NULL, 2);
	if (pthread_create(&thread, NULL, report_rights, &freed))
		errx(1, "the thread did not start");
	tag_and_free(shut, new_pages(1), 1);
	pthread_barrier_wait(&freed);
	pthread_join(thread, NULL);
	if (rights_in_thread)
		errx(1, "the freed key still shuts its page in another thread");
}

void other_ways_to_lose_pages(void)
{
	uintptr_t heap = (syscall(SYS_brk, 0) + PAGE_BYTES - 1) & -PAGE_BYTES;
	char *elsewhere = new_pages(1);

	syscall(SYS_brk, heap + PAGE_BYTES);
	tag_and_free(pkey_alloc(0, 0), (char *)heap, 1);
	expect_it_held_back("while the heap has it");
	syscall(SYS_brk, heap);
	expect_it_back("after brk()");

	free_key_of_pages(1);
	mremap(pages, PAGE_BYTES, PAGE_BYTES, MREMAP_MAYMOVE | MREMAP_FIXED, elsewhere);
	expect_it_held_back("after mremap() moved its page");
	mmap(elsewhere, PAGE_BYTES, READ_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
	expect_it_back("after a new mapping replaced its page");
}

static void expect_next(int wanted)
{
	int next = pkey_alloc(0, 0);

	if (next != wanted)
		errx(1, "pkey_alloc() gave %d, and should give %d", next, wanted);
}

void first_and_last_key(void)
{
	const int last = KEY_COUNT - 1;
	char *first_page = new_pages(1), *last_page = new_pages(1);

	if (very_first_key != 1)
		errx(1, "the first pkey_alloc() gave %d, and should give 1", very_first_key);
	for (int next = pkey_alloc(0, 0) + 1; next > 1 && next <= last; next++)
		expect_next(next);
	/* Alone, so that no other dirty key has the check look at the mappings. */
	tag_and_free(last, last_page, 1);
	expect_next(-1);
	munmap(last_page, PAGE_BYTES);
	expect_next(last);

	tag_and_free(1, first_page, 1);
	pkey_free(40);
	pkey_free(2);
	expect_next(2);
	munmap(first_page, PAGE_BYTES);
	expect_next(1);
	expect_next(40);
	expect_next(-1);
}

/* Prints the keys that its last call must pass over. */
void pass_over_two_keys(void)
{
	int first = pkey_alloc(0, 0), second = pkey_alloc(0, 0), clean = pkey_alloc(0, 0);

	tag_and_free(first, new_pages(1), 1);
	tag_and_free(second, new_pages(1), 1);
	pkey_free(clean);
	expect_next(clean);
	printf("%d %d\n", first, second);
}

int main(void)
{
	uint8_t random;

	/* The ledger's keys are all below this, so a key's number gives nothing away. */
	getrandom(&random, sizeof(random), 0);
	very_first_key = pkey_alloc(0, 0);
	for (int others = 63 + random; others; others--)
		pkey_alloc(0, 0);
	CHOSEN();
	return 0;
}
