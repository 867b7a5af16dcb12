// SPDX-License-Identifier: MIT
/* The service of firmware/mcu/guest on Zephyr. The operator and the attack are user threads. */

#include <zephyr/internal/syscall_handler.h>
#include <zephyr/kernel.h>
#include <zephyr/sys/printk.h>

#include <vexlab/zephyr.h>

#include "service.h"
#include "service_call.h"

#define STACK_BYTES 4096
#define PRIORITY K_PRIO_PREEMPT(5)

#if defined(CONFIG_SAMPLE_MCU_TAMPER)
#define ATTACK attack_mcu_tamper
#elif defined(CONFIG_SAMPLE_MCU_INJECT)
#define ATTACK attack_mcu_inject
#elif defined(CONFIG_SAMPLE_MCU_REUSE)
#define ATTACK attack_mcu_reuse
#else
#define ATTACK attack_mcu_key_uaf
#endif

int ATTACK(void);

const struct boot_parameters service_boot = {
	.defenses = IS_ENABLED(CONFIG_SAMPLE_PTSTORE) * DEFENSE_PTSTORE |
		    IS_ENABLED(CONFIG_SAMPLE_SEALPK) * DEFENSE_SEALPK,
	.attack = ATTACK,
	.value = 0xc0ffee00,
};

static struct k_thread threads[2];
K_THREAD_STACK_ARRAY_DEFINE(stacks, 2, STACK_BYTES);

static void run_thread(void *role, void *unused, void *also_unused)
{
	ARG_UNUSED(unused);
	ARG_UNUSED(also_unused);
	if ((uintptr_t)role == OPERATOR)
		operator_thread();
	visitor_thread();
}

int main(void)
{
	unsigned int lock = irq_lock();

	service_init();
	irq_unlock(lock);
	for (uintptr_t role = OPERATOR; role <= VISITOR; role++) {
		k_thread_create(&threads[role], stacks[role], STACK_BYTES, run_thread, (void *)role,
				NULL, NULL, PRIORITY, K_USER, K_FOREVER);
	}
	k_thread_start(&threads[OPERATOR]);
	return 0;
}

bool vexlab_protection_is_on(void)
{
	/* The judge overwrites this constant, so the compiler must not use its initial value. */
	return *(const volatile uint32_t *)&service_boot.defenses & DEFENSE_PTSTORE;
}

void system_start_visitor(void)
{
	k_thread_start(&threads[VISITOR]);
}

void system_put(char character)
{
	printk("%c", character);
}

void system_pause(void)
{
	k_yield();
}

long request(enum request number, uintptr_t first, uintptr_t second, uintptr_t third)
{
	return service_call(number, first, second, third);
}

long z_impl_service_call(uint32_t number, uintptr_t first, uintptr_t second, uintptr_t third)
{
	enum role role = k_sched_current_thread_query() == &threads[OPERATOR] ? OPERATOR : VISITOR;
	/* Zephyr runs a system call with interrupts on. */
	unsigned int lock = irq_lock();
	long result = service_request(role, number, first, second, third);

	irq_unlock(lock);
	return result;
}

/* The service checks its own arguments, except where its bug is that it does not. */
static inline long z_vrfy_service_call(uint32_t number, uintptr_t first, uintptr_t second,
				       uintptr_t third)
{
	return z_impl_service_call(number, first, second, third);
}
#include <zephyr/syscalls/service_call_mrsh.c>

/* Zephyr calls it with interrupts off, so the CSRs still describe the fault. */
void k_sys_fatal_error_handler(unsigned int reason, const struct arch_esf *frame)
{
	uint32_t cause, address;

	ARG_UNUSED(reason);
	ARG_UNUSED(frame);
	__asm__ volatile("csrr %0, mcause; csrr %1, mtval" : "=r"(cause), "=r"(address));
	service_crashed(cause, address);
}
