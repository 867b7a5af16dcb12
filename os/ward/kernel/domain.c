// SPDX-License-Identifier: MIT
/*
 * The kernel's half of every page table, which is where the three modes differ.
 *
 * There is one K domain, which maps all of RAM and no user addresses. A process's own table adds
 * to its user pages:
 *
 *   none   all that K maps
 *   kpti   the page of entry code, and the page that its registers are saved in
 *   ward   Q text, the public data, its Q stack, and whatever has been exposed to it
 *
 * Q's mappings change only in K. This core empties its TLBs when satp is written, on the way back.
 */

#include "kernel.h"

#define NOP 0x00000013
#define CODE (PTE_V | PTE_USED | PTE_R | PTE_X)
#define CONSTANT (PTE_V | PTE_USED | PTE_R)
#define VARIABLE (PTE_V | PTE_USED | PTE_R | PTE_W)

extern uint8_t text_start[], text_end[], public_start[], public_end[], q_text[];
extern const uint32_t mitigations_start[], mitigations_end[];

__public enum mode mode;
__public volatile bool in_q;

static _Alignas(PAGE_BYTES) pte_t k_root[TABLE_ENTRIES];
static _Alignas(PAGE_BYTES) pte_t k_leaves[RAM_MEGAPAGES * TABLE_ENTRIES];

static uint32_t satp_for(const pte_t *root)
{
	return SATP_SV32 | ((uint32_t)root - KERNEL_OFFSET) / PAGE_BYTES;
}

static unsigned page_number(const void *page)
{
	return ((uint32_t)page - KERNEL_BASE) / PAGE_BYTES;
}

static void make_q_text(void)
{
	memcpy(q_text, text_start, text_end - text_start);
	for (const uint32_t *site = mitigations_start; site < mitigations_end; site++)
		*(uint32_t *)(q_text + (*site - (uint32_t)text_start)) = NOP;
	__asm__ volatile("fence.i" ::: "memory");
}

static pte_t image_entry(const uint8_t *page, bool mitigated)
{
	if (page < text_end)
		return entry_for(mitigated ? page : q_text + (page - text_start), CODE);
	return entry_for(page, page < public_start ? CONSTANT : VARIABLE);
}

/* K uses small pages as Q must, so that a TLB miss costs the same in every mode. */
void domains_init(enum mode chosen)
{
	const uint8_t *page = text_start;

	mode = chosen;
	make_q_text();
	for (; page < public_end; page += PAGE_BYTES)
		k_leaves[page_number(page)] = image_entry(page, chosen != MODE_NONE);
	for (; page < (uint8_t *)KERNEL_END; page += PAGE_BYTES)
		k_leaves[page_number(page)] = entry_for(page, VARIABLE);
	for (unsigned i = 0; i < RAM_MEGAPAGES; i++)
		k_root[KERNEL_BASE / MEGAPAGE_BYTES + i] =
			entry_for(&k_leaves[i * TABLE_ENTRIES], PTE_V);
	k_root[HOST_BASE / MEGAPAGE_BYTES] = HOST_BASE >> 2 | VARIABLE;
	csr_write(satp, satp_for(k_root));
}

static pte_t *own_entry(struct process *process, const void *address)
{
	pte_t *in_root = &process->root[(uint32_t)address / MEGAPAGE_BYTES];
	pte_t *leaf = slot_of(process)->kernel_leaves[page_number(address) / TABLE_ENTRIES];

	if (!*in_root) {
		memset(leaf, 0, PAGE_BYTES);
		*in_root = entry_for(leaf, PTE_V);
	}
	return &leaf[page_number(address) % TABLE_ENTRIES];
}

/* From now on the process can learn all that this page holds. Call it in K. */
void expose(struct process *process, const void *page)
{
	if (mode == MODE_WARD)
		*own_entry(process, page) = entry_for(page, VARIABLE);
}

/* Must come before the page is used for anything else. */
void hide(struct process *process, const void *page)
{
	if (mode == MODE_WARD && process->root[(uint32_t)page / MEGAPAGE_BYTES])
		*own_entry(process, page) = 0;
}

static void create_q_domain(struct process *process)
{
	struct slot *slot = slot_of(process);

	for (const uint8_t *page = text_start; page < public_end; page += PAGE_BYTES)
		*own_entry(process, page) = image_entry(page, false);
	/* The slot's last process left its data here. */
	memset(slot->q_stack, 0, PAGE_BYTES);
	*own_entry(process, slot->k_stack) = entry_for(slot->q_stack, VARIABLE);
	expose(process, process);
	expose(process, process->root);
}

void domain_create(struct process *process)
{
	const unsigned first = KERNEL_BASE / MEGAPAGE_BYTES, host = HOST_BASE / MEGAPAGE_BYTES;
	struct slot *slot = slot_of(process);

	process->root = memset(slot->root, 0, PAGE_BYTES);
	process->satp = satp_for(process->root);
	process->k_satp = satp_for(k_root);
	process->stack_top = (uint32_t)slot->k_stack + PAGE_BYTES;

	switch (mode) {
	case MODE_NONE:
		memcpy(&process->root[first], &k_root[first], RAM_MEGAPAGES * sizeof(pte_t));
		process->root[host] = k_root[host];
		break;
	case MODE_KPTI:
		*own_entry(process, text_start) = image_entry(text_start, true);
		*own_entry(process, process) = entry_for(process, VARIABLE);
		break;
	case MODE_WARD:
		create_q_domain(process);
		break;
	}
}
