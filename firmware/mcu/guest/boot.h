/* SPDX-License-Identifier: MIT */
/* What the tool writes into a vulnerable guest of the microcontroller, before reset. */
#ifndef BOOT_H
#define BOOT_H

#include <stdint.h>

#define DEFENSE_PTSTORE 1
#define DEFENSE_SEALPK 2

struct boot_parameters {
	uint32_t defenses;
	int (*attack)(void);
	uint32_t value;
	/* It decides which objects the victim has, such as its session, table and key. */
	uint32_t choice;
};

/*
 * As a constant, this lies with the code, where the planted bug cannot change it. Define it in a
 * file that does not read it, or the compiler would use its initial value.
 */
extern const struct boot_parameters service_boot;

#endif
