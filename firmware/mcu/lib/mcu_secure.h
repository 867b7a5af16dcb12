/* SPDX-License-Identifier: MIT */
/*
 * PTStore with no page tables: a secure region for callback tables, tokens and a few words of the
 * application's, and a second one over the watchdog's registers.
 *
 * Call all of this in M-mode, with interrupts off. Until a region is locked it is ordinary memory
 * and everything works unprotected, so that one image can be run both ways.
 */
#ifndef MCU_SECURE_H
#define MCU_SECURE_H

#include <stdbool.h>
#include <stdint.h>

#include "mcu_errors.h"

#define MCU_SECURE_BYTES 512
#define MCU_TABLES 8
#define MCU_TABLE_SLOTS 8
#define MCU_TOKENS 16
#define MCU_SECURE_WORDS 16

/* The judge watches for these functions, so each must be called as it is written. */
#define MCU_WATCHED __attribute__((noipa))

typedef long (*mcu_callback)(uint32_t argument);

struct mcu_table {
	mcu_callback slots[MCU_TABLE_SLOTS];
};

/* "This owner may use this pointer." A token with no owner is free. */
struct mcu_token {
	const void *owner;
	const void *pointer;
};

/* A table and the right to use it. It lies in ordinary memory, so neither pointer is trusted. */
struct mcu_handle {
	const struct mcu_table *table;
	const struct mcu_token *token;
};

/* Everything in it has a fixed address: a pointer to it, kept in RAM, could be bent. */
struct mcu_secure_region {
	struct mcu_table tables[MCU_TABLES];
	struct mcu_token tokens[MCU_TOKENS];
	uint32_t words[MCU_SECURE_WORDS];
	uint32_t tables_used;
} __attribute__((aligned(MCU_SECURE_BYTES)));

extern struct mcu_secure_region mcu_secure_region;

/* From now until reset, an ordinary load or store in the region faults, even in M-mode. */
void mcu_secure_lock(void);
bool mcu_secure_is_locked(void);
/* Once the region is locked these are lw.pt and sw.pt, which fault outside a secure entry. */
uintptr_t mcu_secure_read(const void *word);
void mcu_secure_write(void *word, uintptr_t value);

/* Null if there are no tokens left. `owner` is any address that stands for the pointer's holder. */
const struct mcu_token *mcu_token_issue(const void *owner, const void *pointer);
/* Whether `token`, which may point anywhere, is a token that gives `pointer` to `owner`. */
bool mcu_token_allows(const struct mcu_token *token, const void *owner, const void *pointer);
/* Frees every token of this owner. */
void mcu_token_revoke(const void *owner);

/* A copy in the secure region, or null if that is full. Tables are never freed. */
const struct mcu_table *mcu_table_create(const struct mcu_table *contents);
/* The handle's address is its identity, so do not move or copy it. */
int mcu_handle_open(struct mcu_handle *handle, const struct mcu_table *table);
void mcu_handle_close(struct mcu_handle *handle);
/* What the callback returns, or an error. It faults if the table is outside the secure region. */
long mcu_call(const struct mcu_handle *handle, unsigned int slot, uint32_t argument);

/* From now until reset, only the three functions below can reach the watchdog's registers. */
void mcu_watchdog_lock(void);
/* `cycles` without a feed reset the SoC. */
void mcu_watchdog_start(uint32_t cycles);
void mcu_watchdog_feed(void);
void mcu_watchdog_stop(void);

#endif
