/* SPDX-License-Identifier: MIT */
/*
 * Between keys.c and whatever keeps the threads' rights: rights.c, or the module for Zephyr. It is
 * not for applications.
 *
 * A set of keys is laid out as a row of seals is, with bit 2 * key for each.
 */
#ifndef MCU_RIGHTS_H
#define MCU_RIGHTS_H

#include <stdbool.h>
#include <stdint.h>

/* The keeper provides these. The running thread starts with no rights. */
void mcu_rights_init(void);
/* Takes rights to a key from every thread. `disabled` has the bits to set. */
void mcu_rights_restrict(int key, unsigned int disabled);
/* Says that a key was just given to the running thread, or was freed. */
void mcu_rights_change_hands(int key, bool allocated);
/* Loads the seals that every thread has. `ranged` are those of them that have a range. */
void mcu_rights_load_seals(uint32_t sealed, uint32_t ranged);
/* Whether memory other than the library's blocks has the key. */
bool mcu_key_has_other_memory(int key);

/* keys.c provides the rest. This one leaves the CAM with the ranges of these keys alone. */
void mcu_keys_load_ranges(uint32_t which);
bool mcu_key_is_allocated(int key);
bool mcu_key_has_seal(int key, unsigned int seal);

#define MCU_SEAL_DOMAIN 1
#define MCU_SEAL_BLOCKS 2
#define MCU_SEAL_RIGHTS 4

#endif
