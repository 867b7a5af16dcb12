// SPDX-License-Identifier: MIT
/*
 * Cases for firmware/mcu/lib, each run as thread 0. The test writes one's address to `chosen`.
 * The status is 0, or the line of the check that failed.
 */

#include <stddef.h>

#include <vexlab/memory_map.h>
#include <vexlab/pt.h>

#include "mcu_keys.h"
#include "mcu_pmp.h"
#include "mcu_secure.h"
#include "threads.h"

#define ILLEGAL 2
#define LOAD_FAULT 5
#define STORE_FAULT 7
#define BLOCK 64

#define CHECK(condition) ((condition) ? 0 : IN_M(finish, __LINE__))
/* For tests only: a request is any function, to be called in M-mode. */
#define IN_M(function, ...) IN_M_(function, __VA_ARGS__, 0, 0, 0)
#define IN_M_(f, a, b, c, ...)                                                                     \
	thread_request((uintptr_t)f, (uintptr_t)(a), (uintptr_t)(b), (uintptr_t)(c))
#define FAULT_OF(action) (shared.cause = 0, (void)(action), shared.cause)
#define KEPT __attribute__((used, retain))
#define CASE(name) KEPT void case_##name(void)

typedef void (*function)(void);

/* In bug.S. */
uint32_t bug_poke(uintptr_t address, uint32_t value);

__attribute__((section(".data"))) volatile struct {
	function run;
	uint32_t lazy_free;
} chosen = { 0 };
volatile uint32_t tohost;

static volatile struct {
	uint32_t cause, turn, key, counts[2];
	struct mcu_handle handles[2];
	char stacks[2][960];
} __attribute__((aligned(2048))) shared;
static volatile uint32_t blocks[8][BLOCK / 4] __attribute__((aligned(2 * BLOCK)));

static void finish(uint32_t status)
{
	for (;;)
		tohost = status << 1 | 1;
}

static void run_thread(uintptr_t body)
{
	((function)body)();
	IN_M(finish, 0);
}

static void start(function body, int stack)
{
	thread_start(run_thread, (uintptr_t)body, (void *)&shared, sizeof(shared),
		     (char *)((uintptr_t)(shared.stacks[stack] + 960) & -16));
}

int main(void)
{
	mcu_keys_init(chosen.lazy_free);
	start(chosen.run, 0);
	threads_run();
}

long on_request(int thread, uint32_t number, uintptr_t first, uintptr_t second, uintptr_t third)
{
	(void)thread;
	return ((long (*)(uintptr_t, uintptr_t, uintptr_t))number)(first, second, third);
}

void on_fault(int thread, uint32_t cause, uintptr_t address, uintptr_t pc)
{
	(void)address;
	(void)pc;
	if (thread < 0)
		finish(1000 + cause);
	shared.cause = cause;
}

static int keyed(int block, unsigned int rights)
{
	int key = IN_M(mcu_key_alloc, rights);

	CHECK(key > 0 && IN_M(mcu_key_attach, blocks[block], BLOCK, key) == 0);
	return key;
}

/* It never yields, so the other thread runs only by preemption. */
static void hand_over(uint32_t turn)
{
	shared.turn = turn;
	while (shared.turn == turn)
		;
}

CASE(rights)
{
	int key;

	CHECK(FAULT_OF(blocks[0][0]) == LOAD_FAULT);
	key = keyed(0, KEY_WRITE_DISABLED);
	CHECK(FAULT_OF(blocks[0][0] = 1) == STORE_FAULT && FAULT_OF(blocks[0][15]) == 0);
	CHECK(FAULT_OF(blocks[1][0]) == LOAD_FAULT);
	wrpkr(key, KEY_READ_DISABLED);
	CHECK(FAULT_OF(blocks[0][0] = 1) == 0 && FAULT_OF(blocks[0][0]) == LOAD_FAULT);
	CHECK(IN_M(mcu_key_detach, blocks[0]) == 0 && FAULT_OF(blocks[0][0] = 1) == STORE_FAULT);
}

static void reads_only(void)
{
	CHECK(rdpkr(shared.key) == KEY_NO_ACCESS);
	wrpkr(shared.key, KEY_WRITE_DISABLED);
	for (;;) {
		CHECK(FAULT_OF(blocks[0][0] = 0) == STORE_FAULT &&
		      blocks[0][0] == shared.counts[0]);
		shared.counts[1]++;
		hand_over(0);
	}
}

CASE(preemption_keeps_rights_apart)
{
	shared.key = keyed(0, 0);
	for (uint32_t round = 1; round <= 3; round++) {
		CHECK(FAULT_OF(blocks[0][0] = round) == 0);
		shared.counts[0] = round;
		shared.turn = 1;
		if (round == 1)
			IN_M(start, reads_only, 1);
		while (shared.turn)
			;
		CHECK(shared.counts[1] == round && rdpkr(shared.key) == 0);
	}
}

static void opens_and_is_cut_down(void)
{
	wrpkr(shared.key, 0);
	hand_over(0);
	shared.counts[1] = rdpkr(shared.key);
	hand_over(0);
}

static void let_another_thread_open(int key)
{
	shared.key = key;
	shared.turn = 1;
	IN_M(start, opens_and_is_cut_down, 1);
	while (shared.turn)
		;
}

CASE(a_new_key_is_closed_to_other_threads)
{
	int key = IN_M(mcu_key_alloc, 0);

	let_another_thread_open(key);
	CHECK(IN_M(mcu_key_free, key) == 0 && IN_M(mcu_key_alloc, 0) == key);
	hand_over(1);
	CHECK(shared.counts[1] == KEY_NO_ACCESS);
}

CASE(a_freed_key_waits_for_its_blocks)
{
	int key = keyed(0, 0);

	CHECK(IN_M(mcu_key_free, key) == 0 && IN_M(mcu_key_alloc, 0) == key + 1);
	CHECK(FAULT_OF(wrpkr(key, 0)) == ILLEGAL && FAULT_OF(blocks[0][0]) == LOAD_FAULT);
	CHECK(IN_M(mcu_key_detach, blocks[0]) == 0 && IN_M(mcu_key_alloc, 0) == key);
	CHECK(FAULT_OF(wrpkr(key, KEY_NO_ACCESS)) == 0);
}

CASE(eagerly_a_freed_key_comes_back_with_its_blocks)
{
	int key = keyed(0, 0);

	CHECK(IN_M(mcu_key_free, key) == 0 && FAULT_OF(blocks[0][0]) == LOAD_FAULT);
	CHECK(IN_M(mcu_key_alloc, 0) == key && FAULT_OF(blocks[0][0]) == 0);
}

CASE(domain_seal)
{
	int key = keyed(0, 0), other = IN_M(mcu_key_alloc, 0);

	CHECK(IN_M(mcu_key_attach, blocks[0], BLOCK, other) == 0);
	CHECK(IN_M(mcu_key_attach, blocks[0], BLOCK, key) == 0);
	CHECK(IN_M(mcu_key_seal_domain, key) == 0);
	CHECK(IN_M(mcu_key_attach, blocks[0], BLOCK, other) == MCU_REFUSED);
	CHECK(IN_M(mcu_key_attach, blocks[0], 2 * BLOCK, other) == MCU_INVALID);
	CHECK(IN_M(mcu_key_attach, blocks[0] + 2, 8, other) == MCU_INVALID);
	CHECK(IN_M(mcu_key_detach, blocks[0]) == MCU_REFUSED);
	CHECK(IN_M(mcu_key_free, key) == MCU_REFUSED);
	CHECK(IN_M(mcu_key_attach, blocks[1], BLOCK, key) == 0);
}

CASE(block_seal)
{
	int key = keyed(0, 0);

	CHECK(IN_M(mcu_key_attach, blocks[1], BLOCK, key) == 0);
	CHECK(IN_M(mcu_key_seal_blocks, key) == 0);
	CHECK(IN_M(mcu_key_attach, blocks[2], BLOCK, key) == MCU_REFUSED);
	CHECK(IN_M(mcu_key_detach, blocks[0]) == 0 && IN_M(mcu_key_free, key) == MCU_REFUSED);
	CHECK(IN_M(mcu_key_detach, blocks[1]) == 0 && IN_M(mcu_key_free, key) == 0);
	CHECK(keyed(2, 0) == key);
}

__attribute__((noipa)) static void trusted(int key, unsigned int rights)
{
	wrpkr(key, rights);
}

static int seal_rights(int key)
{
	return IN_M(mcu_key_seal_rights, key, trusted, (uintptr_t)trusted + 8);
}

CASE(rights_seal)
{
	int key = keyed(0, KEY_WRITE_DISABLED), neighbour = IN_M(mcu_key_alloc, 0);

	let_another_thread_open(key);
	CHECK(seal_rights(key) == 0 && seal_rights(key) == MCU_REFUSED);
	CHECK(FAULT_OF(wrpkr(key, 0)) == ILLEGAL && FAULT_OF(blocks[0][0] = 1) == STORE_FAULT);
	CHECK(FAULT_OF(wrpkr(neighbour, KEY_NO_ACCESS)) == 0);
	hand_over(1);
	CHECK(shared.counts[1] == KEY_WRITE_DISABLED);
	CHECK(FAULT_OF(trusted(key, 0)) == 0 && FAULT_OF(blocks[0][0] = 1) == 0);
	CHECK(IN_M(mcu_key_free, key) == MCU_REFUSED);
}

CASE(every_sealed_range_stays_in_the_cam)
{
	for (int key = 1; key <= MCU_SEALED_RANGES; key++)
		CHECK(IN_M(mcu_key_alloc, 0) == key && seal_rights(key) == 0);
	CHECK(seal_rights(IN_M(mcu_key_alloc, 0)) == MCU_FULL);
	CHECK(IN_M(mcu_key_free, 1) == 0 && seal_rights(MCU_SEALED_RANGES + 1) == 0);
	for (int key = 2; key <= MCU_SEALED_RANGES + 1; key++)
		CHECK(FAULT_OF(trusted(key, 1)) == 0 && FAULT_OF(wrpkr(key, 0)) == ILLEGAL);
}

CASE(limits_and_bad_arguments)
{
	CHECK(IN_M(mcu_key_alloc, 4) == MCU_INVALID && IN_M(mcu_key_free, 1) == MCU_INVALID);
	for (int key = 1; key < MCU_KEYS; key++)
		CHECK(IN_M(mcu_key_alloc, 0) == key);
	CHECK(IN_M(mcu_key_alloc, 0) == MCU_FULL);
	CHECK(IN_M(mcu_key_free, 0) == MCU_INVALID && IN_M(mcu_key_free, -1) == MCU_INVALID);
	CHECK(IN_M(mcu_key_seal_domain, MCU_KEYS) == MCU_INVALID);
	CHECK(IN_M(mcu_key_seal_rights, 1, trusted, trusted) == MCU_INVALID);
	CHECK(IN_M(mcu_key_attach, blocks[0], 4, 1) == MCU_INVALID);
	CHECK(IN_M(mcu_key_attach, blocks[0], 24, 1) == MCU_INVALID);
	CHECK(IN_M(mcu_key_attach, blocks[1], 2 * BLOCK, 1) == MCU_INVALID);
	CHECK(IN_M(mcu_key_detach, blocks[0]) == MCU_INVALID);
	for (int block = 0; block < 6; block++) {
		CHECK(IN_M(mcu_key_attach, blocks[block], BLOCK, 15 - block) == 0);
		CHECK(FAULT_OF(blocks[block][0] = 1) == 0);
	}
	CHECK(IN_M(mcu_key_attach, blocks[6], BLOCK, 1) == MCU_FULL);
}

static uint32_t load(uintptr_t address)
{
	return mcu_pmp_is_secure(MCU_WATCHDOG_ENTRY) ? lw_pt((void *)address)
						     : *(volatile uint32_t *)address;
}

static bool watchdog_counts(void)
{
	uint32_t before = IN_M(load, WATCHDOG0_REMAINING_REGISTER);

	return (uint32_t)IN_M(load, WATCHDOG0_REMAINING_REGISTER) < before;
}

CASE(a_stray_store_stops_an_unlocked_watchdog)
{
	IN_M(mcu_watchdog_start, 1000000);
	CHECK(watchdog_counts());
	CHECK(IN_M(bug_poke, WATCHDOG0_CONTROL_REGISTER, 0) == 0 && !watchdog_counts());
}

CASE(locked_watchdog)
{
	uint32_t hungry;

	IN_M(mcu_watchdog_lock, 0);
	IN_M(mcu_watchdog_start, 1000000);
	CHECK(IN_M(bug_poke, WATCHDOG0_CONTROL_REGISTER, 0) == STORE_FAULT && watchdog_counts());
	CHECK(IN_M(bug_poke, WATCHDOG0_CYCLES_REGISTER, -1) == STORE_FAULT);
	hungry = IN_M(load, WATCHDOG0_REMAINING_REGISTER);
	IN_M(mcu_watchdog_feed, 0);
	CHECK((uint32_t)IN_M(load, WATCHDOG0_REMAINING_REGISTER) > hungry && watchdog_counts());
	IN_M(mcu_watchdog_stop, 0);
	CHECK(!watchdog_counts());
}

#define COUNT_WITHOUT_RESET 0x100

/* Any time-out resets the SoC, so starting it must not look like one. */
CASE(the_watchdog_runs_out_only_when_it_is_not_fed)
{
	IN_M(mcu_watchdog_start, 5000);
	for (int feed = 0; feed < 30; feed++)
		IN_M(mcu_watchdog_feed, 0);
	CHECK(!IN_M(load, WATCHDOG0_EV_PENDING_REGISTER));
	IN_M(bug_poke, WATCHDOG0_CONTROL_REGISTER, COUNT_WITHOUT_RESET);
	while (IN_M(load, WATCHDOG0_REMAINING_REGISTER))
		;
	CHECK(IN_M(load, WATCHDOG0_EV_PENDING_REGISTER));
}

static long twice(uint32_t number)
{
	return 2 * number;
}

CASE(callback_tables)
{
	static const struct mcu_table contents = { { twice } };
	volatile struct mcu_handle *own = &shared.handles[0], *copy = &shared.handles[1];
	long table;

	IN_M(mcu_secure_lock, 0);
	table = IN_M(mcu_table_create, &contents);
	CHECK(IN_M(mcu_handle_open, own, table) == 0 && IN_M(mcu_call, own, 0, 21) == 42);
	CHECK(IN_M(mcu_call, own, 1) == MCU_INVALID);
	CHECK(IN_M(mcu_call, own, MCU_TABLE_SLOTS) == MCU_INVALID);
	CHECK(IN_M(bug_poke, table, 0) == STORE_FAULT);
	CHECK(FAULT_OF(*(volatile uint32_t *)table) == LOAD_FAULT);
	copy->table = own->table;
	copy->token = own->token;
	CHECK(IN_M(mcu_call, copy, 0, 21) == MCU_REFUSED);

	/* Opening it again withdraws the first table. */
	CHECK(IN_M(mcu_handle_open, own, IN_M(mcu_table_create, &contents)) == 0);
	own->table = copy->table;
	own->token = copy->token;
	CHECK(IN_M(mcu_call, own, 0, 21) == MCU_REFUSED);

	for (int made = 2; made < MCU_TABLES; made++)
		CHECK(IN_M(mcu_table_create, &contents));
	CHECK(!IN_M(mcu_table_create, &contents) && IN_M(mcu_handle_open, own, 0) == MCU_INVALID);
}

CASE(the_code_cannot_be_patched)
{
	CHECK(IN_M(bug_poke, trusted, 0) == STORE_FAULT);
}

CASE(a_failed_check_is_reported)
{
	CHECK(chosen.lazy_free == 2);
}
