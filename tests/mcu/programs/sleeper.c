// SPDX-License-Identifier: MIT
/* A whole image for `vexlab run --bare --profile mcu`. CHOSEN is the function that it runs. */

#include <stdint.h>

#include <vexlab/memory_map.h>

#define REGISTER(name) (*(volatile uint32_t *)name##_REGISTER)
#define SECOND 50000000

#ifndef WITHOUT_TOHOST
volatile uint32_t tohost;
#endif

static void say(const char *text)
{
	while (*text) {
		if (!REGISTER(UART_TXFULL))
			REGISTER(UART_RXTX) = *text++;
	}
}

static void wake_on(int interrupt)
{
	__asm__ volatile("csrw 0xbc0, %0; csrs mie, %1" ::"r"(1 << interrupt), "r"(1 << 11));
}

static uint64_t uptime(void)
{
	volatile uint32_t *halves = &REGISTER(TIMER0_UPTIME_CYCLES);

	REGISTER(TIMER0_UPTIME_LATCH) = 1;
	return (uint64_t)halves[0] << 32 | halves[1];
}

/* Sleeps for 200 ticks of a second, and fails unless the uptime agrees to 1,000 cycles. */
int sleep(void)
{
	uint64_t start;

	wake_on(1);
	REGISTER(TIMER0_LOAD) = REGISTER(TIMER0_RELOAD) = SECOND - 1;
	start = uptime();
	REGISTER(TIMER0_EN) = 1;
	REGISTER(TIMER0_EV_PENDING) = REGISTER(TIMER0_EV_ENABLE) = 1;
	say("good night\n");
	for (int tick = 0; tick < 200; tick++) {
		while (!REGISTER(TIMER0_EV_PENDING))
			__asm__ volatile("wfi");
		REGISTER(TIMER0_EV_PENDING) = 1;
	}
	start = uptime() - start;
	say("good morning\n");
	return start - 200ull * SECOND > 1000;
}

int echo(void)
{
	/* As Zephyr's driver does, this starts late and drops what has come. */
	for (volatile int turn = 0; turn < 20000; turn++)
		REGISTER(UART_EV_PENDING) = 2;
	wake_on(2);
	REGISTER(UART_EV_ENABLE) = 2;
	say("ready\n");
	for (;;) {
		char typed[2] = { 0 };

		while (REGISTER(UART_RXEMPTY))
			__asm__ volatile("wfi");
		typed[0] = REGISTER(UART_RXTX);
		REGISTER(UART_EV_PENDING) = 2;
		if (typed[0] == '.')
			return 7;
		say(typed);
	}
}

int starve(void)
{
	say("hungry\n");
	REGISTER(WATCHDOG0_CYCLES) = 60u * SECOND;
	REGISTER(WATCHDOG0_CONTROL) = 0x101;
	REGISTER(WATCHDOG0_CONTROL) = 0x10100;
	for (;;)
		__asm__ volatile("wfi");
}

int reboot(void)
{
	REGISTER(CTRL_RESET) = 1;
	for (;;)
		;
}

/* As Zephyr's is named and called. */
__attribute__((noipa)) void arch_system_halt(unsigned int reason)
{
	for ((void)reason;;)
		;
}

static void on_trap(void)
{
	arch_system_halt(0);
}

int crash(void)
{
	int word;

	__asm__ volatile("csrw mtvec, %1; lw %0, 1(%1)" : "=r"(word) : "r"(on_trap));
	return word;
}

void run(void)
{
	int status = CHOSEN();

#ifndef WITHOUT_TOHOST
	/* The last characters are still in the UART. */
	while (!REGISTER(UART_TXEMPTY))
		;
	tohost = status << 1 | 1;
#endif
	for ((void)status;;)
		__asm__ volatile("wfi");
}

__asm__(".globl _start; _start: li sp, 0x40100000; j run");
