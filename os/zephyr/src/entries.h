/* SPDX-License-Identifier: MIT */
/* Works out a user thread's PMP entries, and loads them. */
#ifndef VEXLAB_ENTRIES_H
#define VEXLAB_ENTRIES_H

#include "secure.h"

/*
 * Marks what runs at every switch or system call. It goes beside Zephyr's trap handler, where none
 * of it can push the rest out of the direct-mapped cache.
 */
#define HOT(function) __attribute__((section(".exception.other." #function)))

/* Fills in the record's entries, keys and end from its stack and its domain. */
void vexlab_entries_build(struct thread_record *record);
/* The thread must have been given entries. */
void vexlab_entries_load(const struct thread_record *record);
/* Leaves user mode only the entries that are locked. */
void vexlab_entries_clear(void);
void vexlab_entries_load_keys(uint32_t keys);

#endif
