// SPDX-License-Identifier: MIT
/*
 * Cases that call the student's two functions themselves, in M-mode, with tokens that the service
 * would never make. CHOSEN names the one to run, which returns 0 if all is well.
 */

#include "mcu_secure.h"

#define TOKENS (mcu_secure_region.tokens)

/* Only their addresses matter. */
static const char things[4];
static const void *const OWNER = &things[0], *const TABLE = &things[1];
static const void *const OTHER_OWNER = &things[2], *const OTHER_TABLE = &things[3];

/* Half a token further on, one token's pointer and the next one's owner look like a token. */
int between_two_tokens(void)
{
	const char *first = (const char *)mcu_token_issue(OTHER_OWNER, OWNER);

	mcu_token_issue(TABLE, OTHER_TABLE);
	return mcu_token_allows((const void *)(first + sizeof(void *)), OWNER, TABLE);
}

int just_before_the_tokens(void)
{
	mcu_callback *slots = &mcu_secure_region.tables[MCU_TABLES - 1].slots[MCU_TABLE_SLOTS - 2];

	mcu_secure_write(&slots[0], (uintptr_t)OWNER);
	mcu_secure_write(&slots[1], (uintptr_t)TABLE);
	return mcu_token_allows((const void *)slots, OWNER, TABLE);
}

static const void *flipped(const void *address, int bit)
{
	return (const void *)((uintptr_t)address ^ 1u << bit);
}

/* Returns the place of the argument that was wrong, or 4 if the right three are refused. */
int near_misses(void)
{
	/* An address with both kinds of bit, so that flips lead above it and below it. */
	const void *table = &mcu_secure_region.tables[MCU_TABLES / 2];
	const struct mcu_token *token = mcu_token_issue(OWNER, table);

	for (int bit = 0; bit < 32; bit++) {
		if (mcu_token_allows(flipped(token, bit), OWNER, table))
			return 1;
		if (mcu_token_allows(token, flipped(OWNER, bit), table))
			return 2;
		if (mcu_token_allows(token, OWNER, flipped(table, bit)))
			return 3;
	}
	return mcu_token_allows(token, OWNER, table) ? 0 : 4;
}

/* The owner has the first and the last, and between them lie free ones and its neighbours'. */
static uintptr_t owner_of_slot(int slot)
{
	const uintptr_t owner = (uintptr_t)OWNER,
			owners[] = { owner, 0, owner + 1, owner - 1, owner };

	return owners[slot % 5];
}

int revoke_several(void)
{
	for (int i = 0; i < MCU_TOKENS; i++) {
		mcu_secure_write(&TOKENS[i].owner, owner_of_slot(i));
		mcu_secure_write(&TOKENS[i].pointer, (uintptr_t)TABLE);
	}
	/* The word after the last token must not be taken for one. */
	mcu_secure_write(&mcu_secure_region.words[0], (uintptr_t)OWNER);
	mcu_token_revoke(OWNER);
	for (int i = 0; i < MCU_TOKENS; i++) {
		uintptr_t before = owner_of_slot(i), now = mcu_secure_read(&TOKENS[i].owner);

		if (before == (uintptr_t)OWNER) {
			if (now)
				return 1;
		} else if (before && !mcu_token_allows(&TOKENS[i], (const void *)before, TABLE)) {
			return 2;
		}
	}
	return mcu_secure_read(&mcu_secure_region.words[0]) == (uintptr_t)OWNER ? 0 : 3;
}

int main(void)
{
	mcu_secure_lock();
	return CHOSEN();
}
