// SPDX-License-Identifier: MIT
/* Keeps rights in the threads' records. It stands in for the library's rights.c. */

#include "rights.h"
#include "mcu_rights.h"

void vexlab_rights_set(struct thread_record *record, uint32_t mask, uint32_t rights,
		       uint32_t barred)
{
	SET(record->rights, (GET(record->rights) & ~mask) | (rights & mask));
	SET(record->barred, (GET(record->barred) & ~mask) | (barred & mask));
	if (record == GET(SECURE.running)) {
		wrpkrow(0, (rdpkrow(0) & ~mask) | (rights & mask));
		vexlab_load_seals();
	}
}

void mcu_rights_init(void)
{
	wrpkrow(0, NO_RIGHTS);
}

void mcu_rights_restrict(int key, unsigned int disabled)
{
	FOR_ALL(record, SECURE.threads)
		SET(record->rights, GET(record->rights) | BITS_OF(key, disabled));
	wrpkr(key, rdpkr(key) | disabled);
}

void mcu_rights_change_hands(int key, bool allocated)
{
	FOR_ALL(record, SECURE.threads) {
		bool holds = allocated && record == GET(SECURE.running);

		vexlab_rights_set(record, BITS_OF(key, 3), NO_RIGHTS, holds ? 0 : EVERY_KEY);
	}
}

uint32_t vexlab_barred_keys(void)
{
	struct thread_record *record = GET(SECURE.running);

	return record ? GET(record->barred) : EVERY_KEY;
}

void vexlab_load_seals(void)
{
	uint32_t barred = vexlab_barred_keys();

	mcu_keys_load_ranges(GET(SECURE.ranged) & ~barred);
	wrsealrow(0, GET(SECURE.sealed) | barred);
}

void mcu_rights_load_seals(uint32_t sealed, uint32_t ranged)
{
	SET(SECURE.sealed, sealed);
	SET(SECURE.ranged, ranged);
	vexlab_load_seals();
}
