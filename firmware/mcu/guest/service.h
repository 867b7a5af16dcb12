/* SPDX-License-Identifier: MIT */
/* What the service and the system under it, the bare runtime or Zephyr, need from each other. */
#ifndef SERVICE_H
#define SERVICE_H

#include "boot.h"
#include "requests.h"

enum role {
	OPERATOR,
	VISITOR
};

/* The service provides these. M-mode, with interrupts off: */
void service_init(void);
long service_request(enum role role, uint32_t number, uintptr_t first, uintptr_t second,
		     uintptr_t third);
_Noreturn void service_crashed(uint32_t cause, uintptr_t address);
/* U-mode, each as a thread of its own: */
_Noreturn void operator_thread(void);
_Noreturn void visitor_thread(void);

/* The system provides the rest, with service_boot and request(). */
void system_put(char character);
void system_start_visitor(void);
/* U-mode: lets other threads run. */
void system_pause(void);

#endif
