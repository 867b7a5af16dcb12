// SPDX-License-Identifier: MIT
/* Follows a thread from its creation, through each switch and into user mode, to its end. */

#include <zephyr/sys/printk.h>

#include "entries.h"
#include "rights.h"
#include "wrap.h"

/*
 * Where a thread keeps the place of its record, which saves a search and is never trusted. Zephyr
 * needs this word itself only while the protection is off.
 */
#define HINT(thread) ((thread)->arch.u_mode_pmp_domain_offset)

/* With the stack guard, Zephyr reloads user mode's entries at every return to it. */
#define LOADS_AT_SWITCH (!IS_ENABLED(CONFIG_PMP_STACK_GUARD) && is_protecting())

static __attribute__((noinline)) struct thread_record *search_for(const struct k_thread *thread)
{
	FOR_ALL(record, SECURE.threads) {
		if (GET(record->thread) == thread)
			return record;
	}
	return NULL;
}

static ALWAYS_INLINE struct thread_record *hinted_record(const struct k_thread *thread)
{
	uint32_t hint = HINT(thread);

	if (likely(hint < THREADS && GET(SECURE.threads[hint].thread) == thread))
		return &SECURE.threads[hint];
	return NULL;
}

static struct thread_record *record_of(const struct k_thread *thread)
{
	return hinted_record(thread) ?: search_for(thread);
}

struct thread_record *vexlab_record_of(const struct k_thread *thread)
{
	return thread ? record_of(thread) : NULL;
}

/* A thread is being created. Its stack is noted now, before its creator can change the bounds. */
WRAP(void, z_riscv_pmp_usermode_init, struct k_thread *thread)
{
	/* In user mode, the room for the guard is part of such a stack. */
	uint32_t guard = IS_ENABLED(CONFIG_GEN_PRIV_STACKS) ? K_THREAD_STACK_RESERVED : 0;
	unsigned int lock = irq_lock();
	struct thread_record *record = search_for(thread) ?: search_for(NULL);

	if (!record) {
		printk("vexlab: more than %d threads exist. Raise CONFIG_VEXLAB_KEY_THREADS.\n",
		       THREADS);
		k_panic();
	}
	SET(record->thread, thread);
	SET(record->domain, NULL);
	SET(record->domain_record, NULL);
	SET(record->rights, NO_RIGHTS);
	SET(record->barred, EVERY_KEY);
	SET(record->end, 0);
	SET(record->stack_start, thread->stack_info.start - guard);
	SET(record->stack_size, thread->stack_info.size + guard);
	SET(record->is_added, false);
	HINT(thread) = record - SECURE.threads;
	irq_unlock(lock);
	REAL(z_riscv_pmp_usermode_init)(thread);
}

WRAP(void, z_mem_domain_exit_thread, struct k_thread *thread)
{
	struct thread_record *record = record_of(thread);

	if (record == GET(SECURE.running))
		SET(SECURE.running, NULL);
	if (record)
		SET(record->thread, NULL);
	REAL(z_mem_domain_exit_thread)(thread);
}

void REAL(z_riscv_switch)(struct k_thread *to, struct k_thread *from);

static ALWAYS_INLINE void hand_over(struct k_thread *to, struct thread_record *next)
{
	struct thread_record *last = GET(SECURE.running);

	if (likely(last != NULL))
		SET(last->rights, rdpkrow(0));
	SET(SECURE.running, next);
	wrpkrow(0, next ? GET(next->rights) : NO_RIGHTS);
	/* Zephyr loads entries only for a thread with this flag, so clearing it would keep
	 * another's. */
	if (LOADS_AT_SWITCH && (!next || GET(next->end)))
		to->base.user_options |= K_USER;
}

/* For a thread whose hint is wrong, or while a key's rights are sealed. */
static __attribute__((noinline, cold)) void switch_slowly(struct k_thread *to,
							  struct k_thread *from)
{
	hand_over(to, record_of(to));
	vexlab_load_seals();
	REAL(z_riscv_switch)(to, from);
}

/* Every switch comes through here, whatever the configuration. */
HOT(switch)
WRAP(void, z_riscv_switch, struct k_thread *to, struct k_thread *from)
{
	struct thread_record *next = hinted_record(to);

	if (unlikely(!next || GET(SECURE.ranged))) {
		switch_slowly(to, from);
		return;
	}
	hand_over(to, next);
	wrsealrow(0, GET(SECURE.sealed) | GET(next->barred));
	REAL(z_riscv_switch)(to, from);
}

/* A place for a breakpoint, and the judge's sign of a refusal. */
MCU_WATCHED FUNC_NORETURN void vexlab_token_alarm(const struct k_thread *thread,
						  const struct k_mem_domain *domain)
{
	printk("vexlab: no token gives thread %p the domain %p\n", thread, domain);
	k_oops();
	CODE_UNREACHABLE;
}

static ALWAYS_INLINE struct thread_record *checked_running(const struct k_thread *thread)
{
	struct thread_record *record = GET(SECURE.running);
	struct k_mem_domain *domain = thread->mem_domain_info.mem_domain;

	if (unlikely(!record || GET(record->thread) != thread || GET(record->domain) != domain))
		vexlab_token_alarm(thread, domain);
	return record;
}

struct thread_record *vexlab_checked_running(const struct k_thread *thread)
{
	return checked_running(thread);
}

void vexlab_thread_refresh(struct thread_record *record)
{
	if (!GET(record->end))
		return;
	vexlab_entries_build(record);
	if (LOADS_AT_SWITCH && record == GET(SECURE.running))
		vexlab_entries_load(record);
}

/* The running thread is about to enter user mode for the first time. */
WRAP(void, z_riscv_pmp_usermode_prepare, struct k_thread *thread)
{
	struct thread_record *record =
		is_protecting() ? checked_running(thread) : record_of(thread);

	vexlab_entries_build(record);
	if (!is_protecting())
		REAL(z_riscv_pmp_usermode_prepare)(thread);
}

HOT(enable)
WRAP(void, z_riscv_pmp_usermode_enable, struct k_thread *thread)
{
	struct thread_record *record;

	if (!is_protecting()) {
		REAL(z_riscv_pmp_usermode_enable)(thread);
		vexlab_entries_load_keys(GET(record_of(thread)->keys));
		return;
	}
	record = checked_running(thread);
	/* The guard must be off before its entries go. */
	if (IS_ENABLED(CONFIG_PMP_STACK_GUARD))
		csr_clear(mstatus, MSTATUS_MPRV);
	if (likely(GET(record->end)))
		vexlab_entries_load(record);
	else
		vexlab_entries_clear();
}
