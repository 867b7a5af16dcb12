// SPDX-License-Identifier: MIT
/* Handing out keys, attaching them to blocks of memory, lazy freeing and the three seals. */

#include <stddef.h>

#include "mcu_keys.h"
#include "mcu_pmp.h"
#include "mcu_rights.h"
#include "mcu_secure.h"

static struct key {
	bool allocated;
	uint8_t seals;
	uintptr_t start, end;
} keys[MCU_KEYS];

/* One for each keyed PMP entry. Those with key 0 are free. */
static struct block {
	uintptr_t base;
	uint32_t size;
	int key;
} blocks[MCU_KEYED_ENTRIES];

static bool frees_lazily;

#define END_OF_BLOCKS (blocks + MCU_KEYED_ENTRIES)

bool mcu_key_is_allocated(int key)
{
	return key > 0 && key < MCU_KEYS && keys[key].allocated;
}

bool mcu_key_has_seal(int key, unsigned int seal)
{
	return mcu_key_is_allocated(key) && keys[key].seals & seal;
}

/* With key 0, a free block. */
static struct block *block_with(int key)
{
	for (struct block *block = blocks; block < END_OF_BLOCKS; block++) {
		if (block->key == key)
			return block;
	}
	return NULL;
}

static struct block *block_overlapping(uintptr_t base, uint32_t size)
{
	for (struct block *block = blocks; block < END_OF_BLOCKS; block++) {
		if (block->key && (base - block->base < block->size || block->base - base < size))
			return block;
	}
	return NULL;
}

static bool is_in_use(int key)
{
	return block_with(key) || mcu_key_has_other_memory(key);
}

void mcu_keys_load_ranges(uint32_t which)
{
	/* This write also empties the CAM. */
	__asm__ volatile("csrwi %0, 1" ::"i"(CSR_SKEYROWS));
	for (int key = 1; key < MCU_KEYS; key++) {
		if (which >> 2 * key & 1) {
			wrcam_start(key, keys[key].start);
			wrcam_end(key, keys[key].end);
		}
	}
}

static void load_seals(void)
{
	uint32_t sealed = 0, ranged = 0;

	for (int key = 1; key < MCU_KEYS; key++) {
		if (keys[key].seals & MCU_SEAL_RIGHTS)
			ranged |= 1u << 2 * key;
		/* Sealed with no range, a freed key cannot be opened by anyone's wrpkr. */
		if (frees_lazily && !keys[key].allocated)
			sealed |= 1u << 2 * key;
	}
	mcu_rights_load_seals(sealed | ranged, ranged);
}

void mcu_keys_init(bool lazy_free)
{
	frees_lazily = lazy_free;
	mcu_rights_init();
	load_seals();
}

/* A place for a breakpoint, and the judge's sign that lazy freeing has acted. */
MCU_WATCHED void mcu_key_passed_over(int key)
{
	(void)key;
}

MCU_WATCHED int mcu_key_alloc(unsigned int rights)
{
	if (rights > KEY_NO_ACCESS)
		return MCU_INVALID;
	for (int key = 1; key < MCU_KEYS; key++) {
		if (keys[key].allocated)
			continue;
		if (frees_lazily && is_in_use(key)) {
			mcu_key_passed_over(key);
			continue;
		}
		keys[key].allocated = true;
		mcu_rights_restrict(key, KEY_NO_ACCESS);
		mcu_rights_change_hands(key, true);
		wrpkr(key, rights);
		load_seals();
		return key;
	}
	return MCU_FULL;
}

int mcu_key_free(int key)
{
	if (!mcu_key_is_allocated(key))
		return MCU_INVALID;
	if (keys[key].seals && is_in_use(key))
		return MCU_REFUSED;
	keys[key].allocated = false;
	keys[key].seals = 0;
	mcu_rights_restrict(key, KEY_NO_ACCESS);
	mcu_rights_change_hands(key, false);
	load_seals();
	return 0;
}

static void set_block(struct block *block, uintptr_t base, uint32_t size, int key)
{
	uint8_t config = key ? MCU_PMP_NAPOT | MCU_PMP_R | MCU_PMP_W : 0;

	*block = (struct block){ base, size, key };
	mcu_pmp_set(MCU_FIRST_KEYED_ENTRY + (block - blocks), config, mcu_pmp_block(base, size),
		    key);
}

int mcu_key_attach(void *memory, uint32_t size, int key)
{
	uintptr_t base = (uintptr_t)memory;
	struct block *block;

	if (!mcu_key_is_allocated(key) || size < 8 || size & (size - 1) || base & (size - 1))
		return MCU_INVALID;
	block = block_overlapping(base, size);
	/* Of two entries that overlap, the lower would hide the other's key. */
	if (block && (block->base != base || block->size != size))
		return MCU_INVALID;
	if (keys[key].seals & MCU_SEAL_BLOCKS ||
	    (block && keys[block->key].seals & MCU_SEAL_DOMAIN))
		return MCU_REFUSED;
	if (!block)
		block = block_with(0);
	if (!block)
		return MCU_FULL;
	set_block(block, base, size, key);
	return 0;
}

int mcu_key_detach(void *memory)
{
	struct block *block = block_overlapping((uintptr_t)memory, 1);

	if (!block || block->base != (uintptr_t)memory)
		return MCU_INVALID;
	if (keys[block->key].seals & MCU_SEAL_DOMAIN)
		return MCU_REFUSED;
	set_block(block, block->base, block->size, 0);
	return 0;
}

static int seal(int key, uint8_t which)
{
	if (!mcu_key_is_allocated(key))
		return MCU_INVALID;
	keys[key].seals |= which;
	return 0;
}

int mcu_key_seal_domain(int key)
{
	return seal(key, MCU_SEAL_DOMAIN);
}

int mcu_key_seal_blocks(int key)
{
	return seal(key, MCU_SEAL_BLOCKS);
}

int mcu_key_seal_rights(int key, const void *start, const void *end)
{
	uintptr_t first = (uintptr_t)start, after = (uintptr_t)end;
	int ranges = 0;

	if (!mcu_key_is_allocated(key) || first >= after || (first | after) % 4)
		return MCU_INVALID;
	if (keys[key].seals & MCU_SEAL_RIGHTS)
		return MCU_REFUSED;
	for (int other = 1; other < MCU_KEYS; other++)
		ranges += !!(keys[other].seals & MCU_SEAL_RIGHTS);
	if (ranges == MCU_SEALED_RANGES)
		return MCU_FULL;

	keys[key].seals |= MCU_SEAL_RIGHTS;
	keys[key].start = first;
	keys[key].end = after;
	mcu_rights_restrict(key, rdpkr(key));
	load_seals();
	return 0;
}
