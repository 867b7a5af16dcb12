// SPDX-License-Identifier: MIT
/* No store to Zephyr's own objects gives a user thread more than its domain has. */

#include "mcu_pmp.h"
#include "rig.h"
#include "threads.h"

#define ALL_OF_RAM mcu_pmp_block(CONFIG_SRAM_BASE_ADDRESS, KB(CONFIG_SRAM_SIZE))

ZTEST_SUITE(domains, NULL, NULL, reset_the_rig, NULL, NULL);

ZTEST(domains, test_a_thread_reaches_its_partitions_and_no_others)
{
	zassert_ok(add_block(0, 0, 0));
	zassert_ok(add_block(1, 1, 0));
	zassert_equal(run(store, 0), NOT_KILLED);
	zassert_equal(run(send, 0), NOT_KILLED);
	zassert_equal(run(store, 1), STORE_FAULT);
	zassert_equal(run(send, 1), OOPS);
	zassert_equal(blocks[0][0], 1);
}

ZTEST(domains, test_a_partition_that_is_no_aligned_block)
{
	struct k_mem_partition odd = { (uintptr_t)&blocks[0][1], 2 * BLOCK_BYTES - 4,
				       K_MEM_PARTITION_P_RW_U_RW };

	zassert_ok(k_mem_domain_add_partition(&domains[0], &odd));
	zassert_equal(run(store, 0), STORE_FAULT);
	zassert_equal(run(store, 1), NOT_KILLED);
	zassert_equal(run(store, 2), STORE_FAULT);
}

ZTEST(domains, test_every_word_of_the_region_refuses_a_store)
{
	FOR_ALL(word, vexlab_secure.words)
		zassert_equal(poke(word, 0), STORE_FAULT);
	zassert_equal(poke(WATCHDOG_CONTROL, 0), STORE_FAULT);
}

ZTEST(domains, test_the_threads_own_saved_entries_are_not_used)
{
	k_tid_t thread = create(0, store_after_pause, 1);

	run_to_pause(0);
	FOR_ALL(address, thread->arch.u_mode_pmpaddr_regs)
		*address = ALL_OF_RAM;
	memset(thread->arch.u_mode_pmpcfg_regs, 0x1f, sizeof(thread->arch.u_mode_pmpcfg_regs));
	thread->arch.u_mode_pmp_end_index = SLOTS;
	thread->arch.u_mode_pmp_domain_offset = 0;
	zassert_equal(finish(0), STORE_FAULT);
}

ZTEST(domains, test_the_domains_own_partitions_are_not_used)
{
	zassert_ok(add_block(0, 0, 0));
	domains[0].partitions[0].start = (uintptr_t)blocks[1];
	/* This rebuilds the entries. */
	zassert_ok(add_block(0, 2, 0));
	zassert_equal(run(store, 1), STORE_FAULT);
	zassert_equal(run(receive, 1), OOPS);
	zassert_equal(run(store, 0), NOT_KILLED);
}

ZTEST(domains, test_a_partition_cannot_be_hidden_from_its_removal)
{
	zassert_ok(add_block(0, 0, 0));
	create(0, store_after_pause, 0);
	run_to_pause(0);
	domains[0].partitions[0].start = 0;
	remove_block(0, 0);
	zassert_equal(finish(0), STORE_FAULT);
}

ZTEST(domains, test_a_stack_cannot_be_stretched)
{
	k_tid_t thread = create(0, store, 1);
	uintptr_t end = thread->stack_info.start + thread->stack_info.size;

	thread->stack_info.start = CONFIG_SRAM_BASE_ADDRESS + K_THREAD_STACK_RESERVED;
	thread->stack_info.size = end - thread->stack_info.start;
	zassert_true((uintptr_t)blocks[1] < end);
	zassert_equal(finish(0), STORE_FAULT);
}

ZTEST(domains, test_anothers_domain_fails_the_token_check)
{
	zassert_ok(add_block(1, 1, 0));
	create(0, store, 1)->mem_domain_info.mem_domain = &domains[1];
	zassert_equal(finish(0), OOPS);

	create(0, store_after_pause, 1);
	run_to_pause(0);
	threads[0].mem_domain_info.mem_domain = &domains[1];
	zassert_equal(finish(0), OOPS);
	zassert_equal(blocks[1][0], 0);
}

ZTEST(domains, test_a_thread_that_passes_for_a_supervisor_still_gets_its_own_entries)
{
	zassert_ok(add_block(1, 1, 0));
	create(0, store_after_pause, 1);
	run_to_pause(0);
	threads[0].base.user_options &= ~K_USER;
	create(1, load, 1);
	k_thread_start(&threads[1]);
	k_thread_join(&threads[1], K_FOREVER);
	zassert_equal(finish(0), STORE_FAULT);
}

ZTEST(domains, test_a_move_cannot_be_dodged)
{
	zassert_ok(add_block(0, 0, 0));
	create(0, store_after_pause, 0);
	run_to_pause(0);
	threads[0].mem_domain_info.mem_domain = &domains[1];
	zassert_ok(k_mem_domain_add_thread(&domains[1], &threads[0]));
	threads[0].mem_domain_info.mem_domain = &domains[0];
	zassert_equal(finish(0), OOPS);
}

ZTEST(domains, test_a_child_inherits_no_borrowed_domain)
{
	k_tid_t self = k_current_get();
	struct k_mem_domain *own = self->mem_domain_info.mem_domain;
	unsigned int lock;

	zassert_ok(add_block(1, 1, 0));
	self->mem_domain_info.mem_domain = &domains[1];
	create_in_place(0, store, 1);
	self->mem_domain_info.mem_domain = own;
	lock = irq_lock();
	zassert_equal(GET(vexlab_record_of(&threads[0])->domain), own);
	irq_unlock(lock);
	zassert_equal(finish(0), OOPS);
}

#ifdef CONFIG_PMP_STACK_GUARD
ZTEST(domains, test_a_forged_guard_locks_nothing_in)
{
	k_tid_t thread = create(0, store, 1);
	uint8_t *configs = (uint8_t *)thread->arch.m_mode_pmpcfg_regs;

	configs[thread->arch.m_mode_pmp_end_index - 1] |= MCU_PMP_LOCKED;
	zassert_equal(finish(0), STORE_FAULT);
}
#endif
