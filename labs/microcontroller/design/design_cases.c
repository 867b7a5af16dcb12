// SPDX-License-Identifier: MIT
/*
 * Carries out the script that a case has written into memory, and notes the outcome of each step.
 * Loads and stores are made in U-mode, so it is the core that allows or refuses them.
 */

#include <stdbool.h>

#include "bare.h"
#include "mcu_pmp.h"

#define MAX_STEPS 1024
#define MAX_REFILLS 3
#define ECALL_FROM_USER 8
#define PMP_TOR 0x08

bool grant_add(uintptr_t start, uintptr_t end, bool is_writable);
void grant_remove(uintptr_t start);
bool grant_refill(uintptr_t address, bool is_store);

enum action {
	END,
	ADD_READ_ONLY,
	ADD_WRITABLE,
	REMOVE,
	LOAD,
	STORE
};

enum outcome {
	REFUSED,
	ALLOWED,
	NEVER_SETTLED
};

struct step {
	uint32_t action, address, end, outcome;
};

__attribute__((section(".noinit"))) struct step script[MAX_STEPS];

static void load(volatile char *byte)
{
	*byte;
}

static void store(volatile char *byte)
{
	*byte = 0;
}

__attribute__((noipa)) enum outcome access_as_user(uintptr_t address, bool is_store)
{
	struct bare_call call = { (uintptr_t)(is_store ? store : load), MODE_USER, 0, { address } };
	struct bare_trap trap;

	for (int refills = 0; refills <= MAX_REFILLS; refills++) {
		bare_call(&call, &trap);
		if (trap.cause == ECALL_FROM_USER)
			return ALLOWED;
		if (!grant_refill(trap.value, is_store))
			return REFUSED;
	}
	return NEVER_SETTLED;
}

int main(void)
{
	/* Entry 0 lets U-mode run this program's code, and touch nothing. */
	__asm__ volatile("csrw pmpaddr0, %0; csrw pmpcfg0, %1"
			 :
			 : "r"((uintptr_t)script >> 2), "r"(PMP_TOR | MCU_PMP_X));
	for (struct step *step = script; step->action != END; step++) {
		if (step->action == REMOVE)
			grant_remove(step->address);
		else if (step->action >= LOAD)
			step->outcome = access_as_user(step->address, step->action == STORE);
		else
			step->outcome =
				grant_add(step->address, step->end, step->action == ADD_WRITABLE);
	}
	return 0;
}
