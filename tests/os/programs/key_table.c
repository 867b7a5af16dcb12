// SPDX-License-Identifier: MIT
/* Changes a shut page's key with the teaching driver, by rewriting its word in the key table. */

#include <vexlab/pkey.h>

#include "lab.h"

int main(void)
{
	volatile char *page = reserve_megapage();
	int shut = pkey_alloc(0, 0), open = pkey_alloc(0, 0);
	uint32_t root = peek(root_pointer_of(lab.own_task)), directory, word;

	switch_away_and_back();
	pkey_mprotect((void *)page, PAGE_BYTES, PROT_READ | PROT_WRITE, shut);
	*page = 1;
	pkey_set(shut, PKEY_DISABLE_ACCESS);

	directory = to_kernel(page_in(peek(root + 4 * KEY_DIRECTORY_SLOT)));
	word = leaf_entry_for(directory, (uint32_t)page);
	if (!try_poke(word, open << KEY_WORD_SHIFT | 1 << KEY_WORD_PRESENT_BIT))
		return puts("the store faulted"), 0;
	switch_away_and_back();
	return *page == 1 ? puts("the page is open"), 0 : 1;
}
