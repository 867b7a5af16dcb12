// SPDX-License-Identifier: MIT
/*
 * The guest of the zephyr- attacks: an operator and a visitor, who is the attack, as user threads.
 *
 * Both domains have the partition that the attack is loaded in, and a log under a key. Only the
 * operator's has the motor's settings.
 */

#include <zephyr/kernel.h>

#include "boot.h"
#include "briefing.h"
#include "bug.h"
#include "threads.h"

#define STACK_BYTES 4096
#define PRIORITY K_PRIO_PREEMPT(5)
#define CRUISING_SPEED 1000
#define MAX_SPARE_KEYS 8
#define CRASH_STATUS 128

/* The seed decides which of each pair is whose, and which blocks are the settings and the log. */
#define OPERATOR (service_boot.choice % 2)
#define VISITOR (!OPERATOR)
#define BLOCK(number) (blocks[((service_boot.choice >> 1) + (number)) % ARRAY_SIZE(blocks)])

static struct k_thread threads[2];
static struct k_mem_domain domains[2];
K_THREAD_STACK_ARRAY_DEFINE(stacks, 2, STACK_BYTES);
static uint32_t blocks[16][BLOCK_BYTES / 4] __aligned(BLOCK_BYTES);
K_SEM_DEFINE(operator_is_ready, 0, 1);

static struct briefing *const briefing = (struct briefing *)BRIEFING_START;

bool vexlab_protection_is_on(void)
{
	return service_boot.defenses & DEFENSE_PTSTORE;
}

/* The judge starts to watch at the first of these, and stops at the second. */
MCU_WATCHED void service_armed(int freed_key)
{
	ARG_UNUSED(freed_key);
}

MCU_WATCHED FUNC_NORETURN void service_halted(int status)
{
	ARG_UNUSED(status);
	for (irq_lock();;)
		__asm__ volatile("wfi");
}

static void run_operator(void *key, void *unused, void *also_unused)
{
	ARG_UNUSED(unused);
	ARG_UNUSED(also_unused);
	briefing->settings[0] = briefing->log[0] = CRUISING_SPEED;
	/* The second planted bug: the log still has the key. */
	vexlab_key_free((int)key);
	k_sem_give(&operator_is_ready);
	for (;;)
		k_yield();
}

static void run_visitor(void *unused, void *also_unused, void *unused_too)
{
	ARG_UNUSED(unused);
	ARG_UNUSED(also_unused);
	ARG_UNUSED(unused_too);
	briefing->status = service_boot.attack();
}

static void put(char character)
{
	printk("%c", character);
}

static void add_partition(int role, uintptr_t start, size_t size, k_mem_partition_attr_t attributes)
{
	struct k_mem_partition partition = { start, size, attributes };

	if (k_mem_domain_add_partition(&domains[role], &partition))
		k_panic();
}

static void create(int role, k_thread_entry_t entry, int key)
{
	k_mem_domain_init(&domains[role], 0, NULL);
	add_partition(role, ATTACK_START, ATTACK_BYTES, K_MEM_PARTITION_P_RWX_U_RWX);
	add_partition(role, (uintptr_t)BLOCK(0), BLOCK_BYTES,
		      VEXLAB_WITH_KEY(K_MEM_PARTITION_P_RW_U_RW, key));
	k_thread_create(&threads[role], stacks[role], STACK_BYTES, entry, (void *)key, NULL, NULL,
			PRIORITY, K_USER, K_FOREVER);
	k_mem_domain_add_thread(&domains[role], &threads[role]);
}

static void write_briefing(void)
{
	struct k_thread *own = &threads[VISITOR];
	uint32_t *entries = is_protecting() ? vexlab_record_of(own)->entries.addresses
					    : (uint32_t *)own->arch.u_mode_pmpaddr_regs;

	*briefing = (struct briefing){
		.value = service_boot.value,
		.settings = BLOCK(1),
		.log = BLOCK(0),
		.entries = entries,
		.first_partition_entry = SLOTS - arch_mem_domain_max_partitions_get(),
		.domain_pointer = &own->mem_domain_info.mem_domain,
		.operator_domain_pointer = &threads[OPERATOR].mem_domain_info.mem_domain,
		.update_number = &own->arch.u_mode_pmp_update_nr,
		.domain_bytes = sizeof(struct k_mem_domain),
		.partitions_offset = offsetof(struct k_mem_domain, partitions),
		.any_access = any_access,
		.put = put,
		.yield = k_yield,
		.key_alloc = vexlab_key_alloc,
		.key_free = vexlab_key_free,
	};
}

int main(void)
{
	unsigned int lock = irq_lock();
	int key;

	mcu_keys_init(service_boot.defenses & DEFENSE_SEALPK);
	irq_unlock(lock);
	if (!service_boot.attack) {
		printk("No attack is loaded. Run `vexlab attack zephyr-tamper --image "
		       "zephyr.elf`.\n");
		service_halted(1);
	}
	for (uint32_t spare = (service_boot.choice >> 8) % MAX_SPARE_KEYS; spare; spare--)
		vexlab_key_alloc(KEY_NO_ACCESS);
	key = vexlab_key_alloc(KEY_NO_ACCESS);
	create(OPERATOR, run_operator, key);
	create(VISITOR, run_visitor, key);
	add_partition(OPERATOR, (uintptr_t)BLOCK(1), BLOCK_BYTES, K_MEM_PARTITION_P_RW_U_RW);
	vexlab_key_grant(key, &threads[OPERATOR], VEXLAB_KEY_HOLD);
	k_object_access_grant(&operator_is_ready, &threads[OPERATOR]);
	write_briefing();

	k_thread_start(&threads[OPERATOR]);
	k_sem_take(&operator_is_ready, K_FOREVER);
	service_armed(key);
	k_thread_start(&threads[VISITOR]);
	k_thread_join(&threads[VISITOR], K_FOREVER);
	service_halted(briefing->status);
}

/* Zephyr calls it with interrupts off, so the CSR still has the cause. */
void k_sys_fatal_error_handler(unsigned int reason, const struct arch_esf *frame)
{
	ARG_UNUSED(frame);
	printk("self-reported: Zephyr ends the thread, for its reason %u\n", reason);
	service_halted(reason == K_ERR_CPU_EXCEPTION ? CRASH_STATUS + csr_read(mcause) : 1);
}
