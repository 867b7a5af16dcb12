/* SPDX-License-Identifier: MIT */
/*
 * A runtime for programs with no firmware under them.
 *
 * main() starts in M-mode with paging off and no PMP entry, and its result is the exit status. A
 * trap outside bare_call() ends the program with status BARE_STRAY_TRAP plus the cause.
 */
#ifndef BARE_H
#define BARE_H

#define BARE_STRAY_TRAP 128

#define MODE_USER 0
#define MODE_SUPERVISOR 1
#define MODE_MACHINE 3

/* The two structures below, for call.S. */
#define CALL_PC 0
#define CALL_MODE 4
#define CALL_STATUS 8
#define CALL_ARGUMENTS 12
#define TRAP_CAUSE 0
#define TRAP_PC 4
#define TRAP_VALUE 8
#define TRAP_STATUS 12
#define TRAP_RESULT 16

#ifndef __ASSEMBLER__

#include <stdint.h>

struct bare_call {
	uint32_t pc;
	uint32_t mode;
	/* For mstatus. A lower mode is entered by mret, which overwrites MPP and MIE. */
	uint32_t status;
	uint32_t arguments[3];
};

/* mcause, mepc, mtval, mstatus and a0, as the trap left them. */
struct bare_trap {
	uint32_t cause;
	uint32_t pc;
	uint32_t value;
	uint32_t status;
	uint32_t result;
};

/*
 * Runs code in any mode until the first trap to M-mode, and comes back with mstatus zero.
 *
 * A function returns to the ecall at bare_return, so its mode must be able to fetch that, and to
 * use the caller's stack.
 */
void bare_call(const struct bare_call *call, struct bare_trap *trap);
extern const char bare_return[];

_Noreturn void bare_exit(int status);

#endif
#endif
