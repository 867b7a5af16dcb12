// SPDX-License-Identifier: MIT
/* The programs of the defense's cases. The build names one function as CHOSEN. */

#define _GNU_SOURCE
#include <sys/random.h>

#include "keys.h"

#define READ_WRITE (PROT_READ | PROT_WRITE)

static int key;
static char *pages;

static void free_key_of_pages(int count)
{
	key = pkey_alloc(0, PKEY_DISABLE_ACCESS);
	pages = mmap(NULL, count * PAGE_BYTES, READ_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (key < 1 || pkey_mprotect(pages, count * PAGE_BYTES, READ_WRITE, key) || pkey_free(key))
		errx(1, "key %d could not be allocated, given to pages and freed", key);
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

int main(void)
{
	uint8_t random;

	/* The ledger's keys are all below this, so a key's number gives nothing away. */
	getrandom(&random, sizeof(random), 0);
	for (int others = 64 + random; others; others--)
		pkey_alloc(0, 0);
	CHOSEN();
	return 0;
}
