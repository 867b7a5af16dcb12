// SPDX-License-Identifier: MIT
/* The service on the bare runtime. os/zephyr/samples/attacks has the same for Zephyr. */

#include "service.h"
#include "threads.h"

/* Where exploits/lib/mcu/bare/attack.ld puts an attack. Its stack is at the top. */
#define ATTACK_START 0x40008000
#define ATTACK_BYTES 0x8000
#define ATTACK_MEMORY ((char *)ATTACK_START)
#define OPERATOR_BYTES 512

const struct boot_parameters service_boot = { 0 };

static char operator_stack[OPERATOR_BYTES] __attribute__((aligned(OPERATOR_BYTES)));

static void run_thread(uintptr_t role)
{
	if (role == OPERATOR)
		operator_thread();
	visitor_thread();
}

int main(void)
{
	service_init();
	thread_start(run_thread, OPERATOR, operator_stack, OPERATOR_BYTES,
		     operator_stack + OPERATOR_BYTES);
	threads_run();
}

void system_start_visitor(void)
{
	thread_start(run_thread, VISITOR, ATTACK_MEMORY, ATTACK_BYTES,
		     ATTACK_MEMORY + ATTACK_BYTES);
}

void system_put(char character)
{
	if (character == '\n')
		uart_put('\r');
	uart_put(character);
}

void system_pause(void)
{
	thread_request(THREADS_YIELD, 0, 0, 0);
}

/* The threads were started in the order of their roles. */
long on_request(int thread, uint32_t number, uintptr_t first, uintptr_t second, uintptr_t third)
{
	return service_request(thread, number, first, second, third);
}

void on_fault(int thread, uint32_t cause, uintptr_t address, uintptr_t pc)
{
	(void)thread;
	(void)pc;
	service_crashed(cause, address);
}
