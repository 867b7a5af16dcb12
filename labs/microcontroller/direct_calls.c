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

int revoke_several(void)
{
	for (int i = 0; i < MCU_TOKENS; i++)
		mcu_token_issue(i % 3 ? OTHER_OWNER : OWNER, TABLE);
	/* The word after the last token must not be taken for one. */
	mcu_secure_write(&mcu_secure_region.words[0], (uintptr_t)OWNER);
	mcu_token_revoke(OWNER);
	for (int i = 0; i < MCU_TOKENS; i++) {
		if (mcu_secure_read(&TOKENS[i].owner) != (i % 3 ? (uintptr_t)OTHER_OWNER : 0))
			return 1;
	}
	return mcu_secure_read(&mcu_secure_region.words[0]) != (uintptr_t)OWNER;
}

int main(void)
{
	mcu_secure_lock();
	return CHOSEN();
}
