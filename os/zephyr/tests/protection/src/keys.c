// SPDX-License-Identifier: MIT
/* Keys on partitions, and whose the rights to them are. */

#include "rig.h"

ZTEST_SUITE(keys, NULL, NULL, reset_the_rig, NULL, NULL);

/* Gives the key of block 0, which both domains have. */
static int keyed_block(void)
{
	int key = vexlab_key_alloc(0);

	zassert_true(key > 0);
	zassert_ok(add_block(0, 0, key));
	zassert_ok(add_block(1, 0, key));
	return key;
}

static int run_with(int key, unsigned int rights, body_t body, uintptr_t argument)
{
	zassert_ok(vexlab_key_grant(key, create(0, body, argument), rights));
	return finish(0);
}

static void require(bool condition)
{
	if (!condition)
		k_oops();
}

static void open_and_store(uintptr_t key)
{
	wrpkr(key, 0);
	store(0);
}

ZTEST(keys, test_rights_bind_a_thread_and_its_system_calls_alike)
{
	int key = keyed_block();

	for (unsigned int rights = 0; rights <= KEY_NO_ACCESS; rights++) {
		bool reads = !(rights & KEY_READ_DISABLED), writes = !(rights & KEY_WRITE_DISABLED);

		zassert_equal(run_with(key, rights, load, 0), reads ? NOT_KILLED : LOAD_FAULT);
		zassert_equal(run_with(key, rights, send, 0), reads ? NOT_KILLED : OOPS);
		zassert_equal(run_with(key, rights, store, 0), writes ? NOT_KILLED : STORE_FAULT);
		zassert_equal(run_with(key, rights, receive, 0), writes ? NOT_KILLED : OOPS);
	}
}

ZTEST(keys, test_a_system_call_takes_a_block_of_the_librarys)
{
	int key = vexlab_key_alloc(0);

	zassert_ok(mcu_key_attach(blocks[2], BLOCK_BYTES, key));
	zassert_equal(run_with(key, 0, send, 2), NOT_KILLED);
	zassert_equal(run_with(key, 0, send, 3), OOPS);
	zassert_equal(run_with(key, KEY_WRITE_DISABLED, receive, 2), OOPS);
	zassert_ok(mcu_key_detach(blocks[2]));
	zassert_equal(run_with(key, 0, send, 2), OOPS);
}

ZTEST(keys, test_rights_end_with_their_thread)
{
	int key = keyed_block();

	zassert_equal(run_with(key, VEXLAB_KEY_HOLD, store, 0), NOT_KILLED);
	zassert_equal(run(store, 0), STORE_FAULT);
	zassert_equal(run(open_and_store, key), ILLEGAL);
}

ZTEST(keys, test_only_a_holder_changes_its_rights)
{
	int key = keyed_block();

	zassert_equal(run_with(key, KEY_WRITE_DISABLED, open_and_store, key), ILLEGAL);
	zassert_equal(run_with(key, KEY_NO_ACCESS | VEXLAB_KEY_HOLD, open_and_store, key),
		      NOT_KILLED);
}

static void be_refused(uintptr_t key)
{
	require(vexlab_key_grant(key, &threads[0], 0) == -EPERM);
	require(vexlab_key_free(key) == -EPERM);
}

static void pass_on(uintptr_t key)
{
	require(vexlab_key_grant(key, &threads[1], 0) == 0);
}

ZTEST(keys, test_only_a_holder_grants_or_frees)
{
	int key = keyed_block();

	zassert_equal(run_with(key, KEY_WRITE_DISABLED, be_refused, key), NOT_KILLED);
	create(1, store, 0);
	zassert_equal(run_with(key, VEXLAB_KEY_HOLD, pass_on, key), NOT_KILLED);
	zassert_equal(finish(1), NOT_KILLED);
}

static void open_and_store_later(uintptr_t key)
{
	wrpkr(key, 0);
	store_after_pause(0);
}

ZTEST(keys, test_rights_are_one_threads_and_survive_a_switch)
{
	int key = keyed_block();

	zassert_ok(vexlab_key_grant(key, create(0, open_and_store_later, key),
				    KEY_NO_ACCESS | VEXLAB_KEY_HOLD));
	run_to_pause(0);
	k_thread_start(create(1, store, 0));
	k_thread_join(&threads[1], K_FOREVER);
	zassert_equal(blocks[0][0], 0);
	zassert_equal(finish(0), NOT_KILLED);
	zassert_equal(finish(1), STORE_FAULT);
}

ZTEST(keys, test_a_freed_key_waits_for_its_last_partition)
{
	int key = keyed_block();

	zassert_ok(vexlab_key_grant(key, create(0, store_after_pause, 0), 0));
	run_to_pause(0);
	zassert_ok(vexlab_key_free(key));
	zassert_equal(finish(0), STORE_FAULT);
	zassert_equal(add_block(0, 1, key), -EINVAL);
	zassert_equal(domains[0].num_partitions, 1);
	zassert_ok(remove_block(0, 0));
	zassert_equal(vexlab_key_alloc(0), key + 1);
	zassert_ok(remove_block(1, 0));
	zassert_equal(vexlab_key_alloc(0), key);
}

ZTEST(keys, test_all_fifteen_keys_fit_in_the_attributes)
{
	for (int key = 1; key < MCU_KEYS; key++)
		zassert_equal(vexlab_key_alloc(0), key);
	zassert_equal(vexlab_key_alloc(0), -ENOSPC);
	zassert_equal(add_block(0, 0, 16), -EINVAL);
	zassert_equal(add_block(0, 0, 33), -EINVAL);
	zassert_equal(add_block(0, 0, -ENOSPC), -EINVAL);
	zassert_ok(add_block(0, 0, 15));
	zassert_equal(run_with(7, 0, store, 0), STORE_FAULT);
	zassert_equal(run_with(15, 0, store, 0), NOT_KILLED);
}

static __attribute__((noinline)) void open_in_trusted_code(uintptr_t key)
{
	wrpkr(key, 0);
}

static void store_through_trusted_code(uintptr_t key)
{
	open_in_trusted_code(key);
	store(0);
}

ZTEST(keys, test_the_seal_on_rights)
{
	const unsigned int holds = KEY_NO_ACCESS | VEXLAB_KEY_HOLD;
	const char *trusted = (const char *)open_in_trusted_code;
	int key = keyed_block();

	zassert_ok(mcu_key_seal_rights(key, trusted, trusted + 8));
	zassert_equal(run_with(key, holds, store_through_trusted_code, key), NOT_KILLED);
	zassert_equal(run_with(key, holds, open_and_store, key), ILLEGAL);
	zassert_equal(run_with(key, holds, be_refused, key), NOT_KILLED);
	zassert_equal(run(store_through_trusted_code, key), ILLEGAL);
}

/* Its key stays allocated, so it relies on the cases being run in the order of their names. */
ZTEST(keys, test_zz_the_seals_on_partitions)
{
	/* It can never be emptied again, so no other case may use it. */
	static struct k_mem_domain kept;
	static uint32_t words[2] __aligned(8);
	int key = vexlab_key_alloc(0);
	struct k_mem_partition sealed = { (uintptr_t)words, sizeof(words),
					  VEXLAB_WITH_KEY(K_MEM_PARTITION_P_RW_U_RW, key) };

	zassert_ok(k_mem_domain_init(&kept, 1, (struct k_mem_partition *[]){ &sealed }));
	zassert_ok(mcu_key_seal_blocks(key));
	zassert_equal(add_block(0, 0, key), -EPERM);
	zassert_ok(mcu_key_seal_domain(key));
	zassert_equal(k_mem_domain_remove_partition(&kept, &sealed), -EPERM);
	zassert_equal(vexlab_key_free(key), -EPERM);
	zassert_not_equal(k_mem_domain_init(&kept, 0, NULL), 0);
}
