// SPDX-License-Identifier: MIT
/* Turns a thread's stack and its domain's partitions into PMP entries. */

#include <zephyr/sys/printk.h>

#include "entries.h"
#include "mcu_pmp.h"

#define PMP_TOP_OF_RANGE 0x08
#define PMP_ONE_WORD 0x10

struct draft {
	struct thread_record *record;
	uint32_t end, keys;
	uint64_t configs;
	/* The last address, from which a range can start with no slot for its base. */
	uint32_t previous;
};

/* Zephyr's fixed entries come first, and end in a locked one. Its own count is not protected. */
static uint32_t first_free_slot(void)
{
	uint64_t configs = ((uint64_t)csr_read(pmpcfg1) << 32 | csr_read(pmpcfg0)) >> 16;
	uint32_t slot = 0;

	for (; configs & 0x0101010101010101ull * MCU_PMP_LOCKED; configs >>= 8)
		slot++;
	return slot;
}

static void append(struct draft *draft, uint32_t address, uint32_t config, uint32_t key)
{
	SET(draft->record->entries.addresses[draft->end], address);
	draft->configs |= (uint64_t)config << 8 * draft->end;
	draft->keys |= key << 4 * draft->end++;
	draft->previous = address;
}

static void cover(struct draft *draft, uintptr_t start, uint32_t size, uint32_t attributes)
{
	uint32_t permissions = PERMISSIONS_IN(attributes), key = KEY_IN(attributes);
	bool follows = draft->previous == start >> 2;
	bool is_block = !follows && IS_POWER_OF_TWO(size) && start % size == 0;

	if (draft->end + (follows || is_block ? 1 : 2) > SLOTS) {
		printk("vexlab: no PMP entry is left for the partition at %p. One whose size is a "
		       "power of two, and divides its address, takes one entry and not two.\n",
		       (void *)start);
	} else if (is_block && size == 4) {
		append(draft, start >> 2, permissions | PMP_ONE_WORD, key);
	} else if (is_block) {
		append(draft, mcu_pmp_block(start, size), permissions | MCU_PMP_NAPOT, key);
	} else {
		if (!follows)
			append(draft, start >> 2, 0, 0);
		append(draft, (start + size) >> 2, permissions | PMP_TOP_OF_RANGE, key);
	}
}

void vexlab_entries_build(struct thread_record *record)
{
	struct draft draft = { .record = record, .end = first_free_slot(), .previous = UINT32_MAX };

	cover(&draft, GET(record->stack_start), GET(record->stack_size), MCU_PMP_R | MCU_PMP_W);
	FOR_ALL(partition, GET(record->domain_record)->partitions) {
		if (GET(partition->size) >= 4)
			cover(&draft, GET(partition->start), GET(partition->size),
			      GET(partition->attributes));
	}
	SET(record->entries.configs[0], draft.configs);
	SET(record->entries.configs[1], draft.configs >> 32);
	SET(record->keys, draft.keys);
	SET(record->end, draft.end);
}
