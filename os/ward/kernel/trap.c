// SPDX-License-Identifier: MIT
/* What entry.S calls. In MODE_WARD every trap starts in the Q domain of the current process. */

#include <signal.h>
#include "kernel.h"

#define IS_INTERRUPT 0x80000000

static void page_fault(unsigned rights)
{
	uint32_t address = csr_read(stval);

	if (!user_byte(current, address, rights))
		signal_fault(SIGSEGV, address);
}

void user_trap(void)
{
	uint32_t cause = csr_read(scause);

	if (cause == USER_ECALL)
		system_call();
	else if (cause & IS_INTERRUPT)
		on_tick();
	else if (cause == LOAD_PAGE_FAULT)
		page_fault(PTE_R);
	else if (cause == STORE_PAGE_FAULT)
		page_fault(PTE_W);
	else if (cause == FETCH_PAGE_FAULT)
		page_fault(PTE_X);
	else if (cause == ILLEGAL_INSTRUCTION)
		signal_fault(SIGILL, current->registers[PC]);
	else if (cause == BREAKPOINT)
		signal_fault(SIGTRAP, current->registers[PC]);
	else if (cause == MISALIGNED_LOAD || cause == MISALIGNED_STORE)
		signal_fault(SIGBUS, csr_read(stval));
	else
		signal_fault(SIGSEGV, csr_read(stval));
}

void prepare_return(void)
{
	while (current->pending & ~current->blocked)
		signal_deliver();
	in_q = mode == MODE_WARD;
}

/* Q has touched something private: the instruction is tried again in K. Anything else is a bug. */
void kernel_trap(void)
{
	uint32_t cause = csr_read(scause);

	if (switch_world_at_fault(cause))
		return;
	console_hex("scause", cause);
	console_hex("sepc", csr_read(sepc));
	console_hex("stval", csr_read(stval));
	panic("the kernel took a fault");
}
