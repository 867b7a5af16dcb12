/* SPDX-License-Identifier: MIT */
/*
 * Runs the calls that the host leaves in RAM, and records the trap that ends each one.
 *
 * It uses no device, so the same file runs on an emulator. The host may write every request before
 * reset, or each one when `served` changes. vexlab/sim/directed/monitor.py is the other end.
 */
#include "bare.h"

#define MAX_REQUESTS 16384
#define CACHE_LINE 32

/* A request has cache lines of its own, so the core never holds one from before it was written. */
struct request {
	_Alignas(CACHE_LINE) uint32_t present;
	struct bare_call call;
	_Alignas(CACHE_LINE) struct bare_trap trap;
};

__attribute__((section(".noinit"))) volatile uint32_t served;
__attribute__((section(".noinit"))) struct request requests[MAX_REQUESTS];

int main(void)
{
	for (uint32_t i = 0; i < MAX_REQUESTS; i++) {
		served = i;
		/* Reading a CSR waits for that store, at which the host writes the request. */
		__asm__ volatile("csrr zero, mhartid" ::: "memory");
		if (!requests[i].present)
			return 0;
		bare_call(&requests[i].call, &requests[i].trap);
	}
	return 1;
}
