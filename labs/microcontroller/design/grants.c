// SPDX-License-Identifier: MIT
/* More grants of memory than the PMP has entries. design.md says what each function must do. */

#include "mcu_pmp.h"

#define MAX_GRANTS 32

/* The two modes of an entry that mcu_pmp.h does not name. */
#define PMP_TOR 0x08
#define PMP_NA4 0x10

bool grant_add(uintptr_t start, uintptr_t end, bool is_writable);
void grant_remove(uintptr_t start);
bool grant_refill(uintptr_t address, bool is_store);

/* task: grants */
/* They are kept in the order of their addresses. */
static struct grant {
	uintptr_t start, end;
	uint32_t rights;
} grants[MAX_GRANTS];
static unsigned int count, turn;

/* Counts the grants that end at or before this address. */
static unsigned int grants_before(uintptr_t address)
{
	unsigned int low = 0, high = count;

	while (low < high) {
		unsigned int middle = (low + high) / 2;

		if (grants[middle].end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

bool grant_add(uintptr_t start, uintptr_t end, bool is_writable)
{
	unsigned int place = grants_before(start);

	if (start >= end || (start | end) % 4 || count == MAX_GRANTS)
		return false;
	if (place < count && grants[place].start < end)
		return false;
	for (unsigned int i = count++; i > place; i--)
		grants[i] = grants[i - 1];
	grants[place] = (struct grant){ start, end, MCU_PMP_R | is_writable * MCU_PMP_W };
	return true;
}

void grant_remove(uintptr_t start)
{
	unsigned int place = grants_before(start);

	if (place == count || grants[place].start != start)
		return;
	for (count--; place < count; place++)
		grants[place] = grants[place + 1];
	for (int i = 0; i < MCU_KEYED_ENTRIES; i++)
		mcu_pmp_set(MCU_FIRST_KEYED_ENTRY + i, 0, 0, 0);
}

static bool covers(const struct grant *grant, uintptr_t address, uint32_t size)
{
	uintptr_t block = address & -size;

	return block >= grant->start && block + size <= grant->end;
}

/* One entry gets the largest aligned block that holds the address and lies inside its grant. */
bool grant_refill(uintptr_t address, bool is_store)
{
	unsigned int place = grants_before(address);
	const struct grant *grant = &grants[place];
	uint32_t size;

	if (place == count || address < grant->start || (is_store && !(grant->rights & MCU_PMP_W)))
		return false;
	for (size = 4; covers(grant, address, 2 * size);)
		size *= 2;
	turn = (turn + 1) % MCU_KEYED_ENTRIES;
	mcu_pmp_set(MCU_FIRST_KEYED_ENTRY + turn,
		    grant->rights | (size > 4 ? MCU_PMP_NAPOT : PMP_NA4),
		    mcu_pmp_block(address & -size, size), 0);
	return true;
}
/* end of task */
