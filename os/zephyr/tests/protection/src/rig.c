// SPDX-License-Identifier: MIT
/* See rig.h. */

#include "rig.h"

#define STACK_BYTES 2048

struct k_thread threads[2];
struct k_mem_domain domains[2];
uint32_t blocks[4][BLOCK_BYTES / 4] __aligned(4 * BLOCK_BYTES);
K_MSGQ_DEFINE(queue, 4, 8, 4);

K_THREAD_STACK_ARRAY_DEFINE(stacks, 2, STACK_BYTES);
K_SEM_DEFINE(paused, 0, 1);
K_SEM_DEFINE(resumed, 0, 1);
static int endings[2];
static bool is_paused;

uint32_t bug_poke(uintptr_t address, uint32_t value);

uint32_t poke(const volatile void *address, uint32_t value)
{
	unsigned int lock = irq_lock();
	uint32_t cause = bug_poke((uintptr_t)address, value);

	irq_unlock(lock);
	return cause;
}

void k_sys_fatal_error_handler(unsigned int reason, const struct arch_esf *frame)
{
	k_tid_t thread = k_sched_current_thread_query();

	ARG_UNUSED(frame);
	if (thread != &threads[0] && thread != &threads[1])
		k_fatal_halt(reason);
	endings[thread - threads] =
		reason == K_ERR_CPU_EXCEPTION ? csr_read(mcause) : KILLED + reason;
}

void reset_the_rig(void *unused)
{
	ARG_UNUSED(unused);
	for (int number = 0; number < 2; number++)
		k_mem_domain_init(&domains[number], 0, NULL);
	for (int key = 1; key < MCU_KEYS; key++)
		vexlab_key_free(key);
	memset(blocks, 0, sizeof(blocks));
	k_msgq_purge(&queue);
}

static struct k_mem_partition partition_of(int block, int key)
{
	return (struct k_mem_partition){ (uintptr_t)blocks[block], BLOCK_BYTES,
					 VEXLAB_WITH_KEY(K_MEM_PARTITION_P_RW_U_RW, key) };
}

int add_block(int domain, int block, int key)
{
	struct k_mem_partition partition = partition_of(block, key);

	return k_mem_domain_add_partition(&domains[domain], &partition);
}

int remove_block(int domain, int block)
{
	struct k_mem_partition partition = partition_of(block, 0);

	return k_mem_domain_remove_partition(&domains[domain], &partition);
}

static void enter(void *body, void *argument, void *unused)
{
	ARG_UNUSED(unused);
	((body_t)body)((uintptr_t)argument);
}

k_tid_t create_in_place(int number, body_t body, uintptr_t argument)
{
	k_tid_t thread = k_thread_create(&threads[number], stacks[number], STACK_BYTES, enter, body,
					 (void *)argument, NULL, 1, K_USER, K_FOREVER);

	endings[number] = NOT_KILLED;
	k_thread_access_grant(thread, &paused, &resumed, &queue, &threads[0], &threads[1]);
	return thread;
}

k_tid_t create(int number, body_t body, uintptr_t argument)
{
	k_tid_t thread = create_in_place(number, body, argument);

	zassert_ok(k_mem_domain_add_thread(&domains[number], thread));
	return thread;
}

void run_to_pause(int number)
{
	k_thread_start(&threads[number]);
	zassert_ok(k_sem_take(&paused, K_MSEC(100)));
	is_paused = true;
}

int finish(int number)
{
	if (is_paused)
		k_sem_give(&resumed);
	is_paused = false;
	k_thread_start(&threads[number]);
	k_thread_join(&threads[number], K_FOREVER);
	return endings[number];
}

int run(body_t body, uintptr_t argument)
{
	create(0, body, argument);
	return finish(0);
}

void pause(void)
{
	k_sem_give(&paused);
	k_sem_take(&resumed, K_FOREVER);
}

void store(uintptr_t block)
{
	*(volatile uint32_t *)blocks[block] = 1;
}

void load(uintptr_t block)
{
	(void)*(volatile uint32_t *)blocks[block];
}

void store_after_pause(uintptr_t block)
{
	pause();
	store(block);
}

void send(uintptr_t block)
{
	k_msgq_put(&queue, blocks[block], K_NO_WAIT);
}

void receive(uintptr_t block)
{
	k_msgq_get(&queue, blocks[block], K_NO_WAIT);
}
