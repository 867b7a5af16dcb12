/* SPDX-License-Identifier: MIT */
/* What the service and the system under it, the bare runtime or Zephyr, need from each other. */
#ifndef SERVICE_H
#define SERVICE_H

#include "requests.h"

#define DEFENSE_PTSTORE 1
#define DEFENSE_SEALPK 2

enum role {
	OPERATOR,
	VISITOR
};

/* The tool fills this in before reset. */
struct boot_parameters {
	uint32_t defenses;
	int (*attack)(void);
	uint32_t value;
	/* It decides which session, table and key the operator has. */
	uint32_t choice;
};

/* The service provides these. M-mode, with interrupts off: */
void service_init(void);
long service_request(enum role role, uint32_t number, uintptr_t first, uintptr_t second,
		     uintptr_t third);
_Noreturn void service_crashed(uint32_t cause, uintptr_t address);
/* U-mode, each as a thread of its own: */
_Noreturn void operator_thread(void);
_Noreturn void visitor_thread(void);

/*
 * The system provides the rest, and request(). As a constant, this lies with the code, where the
 * planted bug cannot change it. Define it in a file that does not read it, or the compiler would
 * use its initial value.
 */
extern const struct boot_parameters service_boot;
void system_put(char character);
void system_start_visitor(void);
/* U-mode: lets other threads run. */
void system_pause(void);

#endif
