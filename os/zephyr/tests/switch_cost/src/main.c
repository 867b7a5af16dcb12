// SPDX-License-Identifier: MIT
/*
 * Two user threads, in two domains of two partitions, yield to each other. The tool counts the
 * cycles from each call of round_starts() to the next of round_ends().
 */

#include <zephyr/kernel.h>

#ifdef CONFIG_VEXLAB
#include <vexlab/zephyr.h>
#endif

#define SWITCHES 50
#define STACK_BYTES 1024
#define BLOCK_BYTES 64

/* Where a thread and its stacks lie in the caches changes the count, so several pairs take turns.
 */
#define PAIRS 4

static struct k_thread threads[2 * PAIRS];
static struct k_mem_domain domains[2];
K_THREAD_STACK_ARRAY_DEFINE(stacks, 2 * PAIRS, STACK_BYTES);
static uint32_t blocks[2][2][BLOCK_BYTES / 4] __aligned(BLOCK_BYTES);

volatile uint32_t tohost;

__attribute__((noipa)) void round_starts(bool has_keys)
{
	ARG_UNUSED(has_keys);
}

__attribute__((noipa)) void round_ends(int switches)
{
	ARG_UNUSED(switches);
}

static void take_turns(void *block, void *is_first, void *has_keys)
{
	/* The first turn of each fills the caches. */
	k_yield();
	if (is_first)
		round_starts(has_keys);
	for (int turn = 0; turn < SWITCHES / 2; turn++) {
		(*(volatile uint32_t *)block)++;
		k_yield();
	}
	if (is_first)
		round_ends(SWITCHES);
}

static void run_pair(int pair, int key)
{
	for (int side = 0; side < 2; side++) {
		struct k_mem_partition plain = { (uintptr_t)blocks[side][0], BLOCK_BYTES,
						 K_MEM_PARTITION_P_RW_U_RW };
		struct k_mem_partition used = { (uintptr_t)blocks[side][1], BLOCK_BYTES,
						K_MEM_PARTITION_P_RW_U_RW };
		k_tid_t thread = k_thread_create(
			&threads[2 * pair + side], stacks[2 * pair + side], STACK_BYTES, take_turns,
			blocks[side][1], (void *)!side, (void *)!!key, 1, K_USER, K_FOREVER);

#ifdef CONFIG_VEXLAB
		used.attr = VEXLAB_WITH_KEY(used.attr, key);
		vexlab_key_grant(key, thread, 0);
#endif
		/* The two keys go to different entries, so each switch has to load them. */
		k_mem_domain_init(&domains[side], 0, NULL);
		k_mem_domain_add_partition(&domains[side], side ? &plain : &used);
		k_mem_domain_add_partition(&domains[side], side ? &used : &plain);
		k_mem_domain_add_thread(&domains[side], thread);
		k_thread_start(thread);
	}
	for (int side = 0; side < 2; side++)
		k_thread_join(&threads[2 * pair + side], K_FOREVER);
}

int main(void)
{
	for (int pair = 0; pair < PAIRS; pair++) {
		run_pair(pair, 0);
#ifdef CONFIG_VEXLAB
		run_pair(pair, vexlab_key_alloc(0));
#endif
	}
	tohost = 1;
	return 0;
}
