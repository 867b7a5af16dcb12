// SPDX-License-Identifier: MIT
/*
 * What the simulator runs while the compiler learns which of its branches are common.
 *
 * It stands in for a kernel, which takes minutes to build: S-mode with paging and PMP on, ordinary
 * compiled code, some cache and TLB misses, and now and then an atomic, a CSR or a trap. The mix
 * affects only the simulator's speed. It never ends.
 */
#include <stdint.h>
#include <vexlab/memory_map.h>

#include "bare.h"

#define csr_write(name, value) __asm__ volatile("csrw " #name ", %0" ::"r"(value) : "memory")

#define PAGE_SHIFT 12
#define MEGAPAGE_SHIFT 22
#define TABLE_ENTRIES 1024
#define PTE_POINTER 0x01
#define PTE_KERNEL_RWX 0xcf
#define SATP_SV32 0x80000000u
#define SSTATUS_SUM 0x40000
#define PMP_NAPOT 0x18
#define PMP_TOR 0x08
#define PMP_RWX 0x07

#define HEAP_WORDS (128 << 10)
#define RECORD_WORDS 16
#define KEYS 12

#define UNCLEARED __attribute__((section(".noinit"), aligned(1 << PAGE_SHIFT)))

static uint32_t root[TABLE_ENTRIES] UNCLEARED, leaves[TABLE_ENTRIES] UNCLEARED;
static volatile uint32_t heap[HEAP_WORDS] UNCLEARED;
static uint32_t state = 1, references;

static uint32_t next_random(void)
{
	state ^= state << 13;
	state ^= state >> 17;
	state ^= state << 5;
	return state;
}

static __attribute__((noinline)) uint32_t median_of_random_keys(void)
{
	uint16_t keys[KEYS];

	for (int count = 0; count < KEYS; count++) {
		uint16_t key = next_random();
		int place = count;

		for (; place > 0 && keys[place - 1] > key; place--)
			keys[place] = keys[place - 1];
		keys[place] = key;
	}
	return keys[KEYS / 2];
}

static __attribute__((noinline)) void copy_random_record(void)
{
	volatile uint32_t *from = &heap[next_random() % (HEAP_WORDS - RECORD_WORDS)];
	volatile uint32_t *to = &heap[next_random() % (HEAP_WORDS - RECORD_WORDS)];

	for (int i = 0; i < RECORD_WORDS; i++)
		to[i] = from[i] + i;
}

/* fence.i empties the instruction cache, which a program this small would otherwise never miss. */
static uint32_t supervise(void)
{
	uint32_t sum = 0;

	for (int round = 0; round < 4; round++) {
		sum = sum * state + median_of_random_keys();
		csr_write(sstatus, sum & SSTATUS_SUM);
		for (int i = 0; i < 4; i++)
			copy_random_record();
		__atomic_fetch_add(&references, 1, __ATOMIC_RELAXED);
		__asm__ volatile("fence.i");
	}
	__asm__ volatile("sfence.vma");
	return sum / (state | 1);
}

static uint32_t entry(uintptr_t address, uint32_t flags)
{
	return address >> PAGE_SHIFT << 10 | flags;
}

int main(void)
{
	const struct bare_call call = { .pc = (uintptr_t)supervise, .mode = MODE_SUPERVISOR };
	struct bare_trap trap;

	for (int page = 0; page < TABLE_ENTRIES; page++)
		leaves[page] = entry(MAIN_RAM_BASE + (page << PAGE_SHIFT), PTE_KERNEL_RWX);
	root[MAIN_RAM_BASE >> MEGAPAGE_SHIFT] = entry((uintptr_t)leaves, PTE_POINTER);
	csr_write(satp, SATP_SV32 | (uintptr_t)root >> PAGE_SHIFT);

	/* As under the firmware: a block and a range that rarely match, then everything else. */
	csr_write(pmpaddr2, 1 << PAGE_SHIFT);
	csr_write(pmpaddr3, UINT32_MAX);
	csr_write(pmpcfg0, PMP_NAPOT | PMP_TOR << 16 | (PMP_NAPOT | PMP_RWX) << 24);

	for (;;)
		bare_call(&call, &trap);
}
