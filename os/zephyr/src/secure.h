/* SPDX-License-Identifier: MIT */
/*
 * The secure region under Zephyr: the library's part, and a record of each thread and domain.
 *
 * Zephyr still keeps its own copies in ordinary memory, where an attacker can write. What a user
 * thread can reach is decided from the records alone. Use them with interrupts off.
 */
#ifndef VEXLAB_SECURE_H
#define VEXLAB_SECURE_H

#include <vexlab/pt.h>
#include <vexlab/zephyr.h>

/* Zephyr's entries, numbered as it numbers them. Its entry 0 is the core's entry 2. */
#define SLOTS 8

/* Laid out as the u_mode_pmp arrays of Zephyr's own threads are. */
struct entries {
	uint32_t addresses[SLOTS];
	uint32_t configs[SLOTS / 4];
};

#ifdef CONFIG_USERSPACE

/* The code and the stack take a slot each. */
#define PARTITIONS (SLOTS - 2)
#define THREADS MAX(8 * CONFIG_MAX_THREAD_BYTES, CONFIG_VEXLAB_KEY_THREADS)

/* One with no size is unused. */
struct partition {
	uintptr_t start;
	uint32_t size;
	uint32_t attributes;
};

#define PERMISSIONS_IN(attributes) ((attributes) % (1u << VEXLAB_KEY_SHIFT))
#define KEY_IN(attributes) ((attributes) >> VEXLAB_KEY_SHIFT)

struct domain_record {
	struct k_mem_domain *domain;
	struct partition partitions[PARTITIONS];
};

/* A switch reads only its first two lines of cache. */
struct thread_record {
	struct entries entries;
	/* The token: this thread may use this domain. A record with no thread is free. */
	struct k_thread *thread;
	struct k_mem_domain *domain;
	/* The running thread's rights are in the core, and this copy is then stale. */
	uint32_t rights;
	/* The keys that it does not hold. They are sealed while it runs. */
	uint32_t barred;
	/* The first slot that it does not use, or 0 until it enters user mode. */
	uint32_t end;
	/* Four bits for each slot. */
	uint32_t keys;

	struct domain_record *domain_record;
	uintptr_t stack_start;
	uint32_t stack_size;
	uint32_t is_added;
} __aligned(32);

#endif /* CONFIG_USERSPACE */

struct secure_region {
	struct mcu_secure_region library;
#ifdef CONFIG_USERSPACE
	/* Zephyr's own idea of that is in ordinary memory. Null before the first switch. */
	struct thread_record *running;
	/* The keys that the core has for the slots, as a record has them. */
	uint32_t loaded_keys;
	/* The keys that are sealed for every thread, and those of them that have a range. */
	uint32_t sealed, ranged;
	struct thread_record threads[THREADS];
	struct domain_record domains[CONFIG_VEXLAB_DOMAINS];
#endif
};

/* One PMP entry covers it, so its size is a power of two. */
#define SECURE_BYTES ((uint32_t)NHPOT(sizeof(struct secure_region)))

extern union secure_block {
	struct secure_region region;
	uint32_t words[SECURE_BYTES / 4];
} vexlab_secure;

#define SECURE (vexlab_secure.region)

static ALWAYS_INLINE bool is_protecting(void)
{
	return !IS_ENABLED(CONFIG_VEXLAB_SWITCHABLE) || vexlab_protection_is_on();
}

static ALWAYS_INLINE uint32_t secure_read(const void *word)
{
	return is_protecting() ? lw_pt(word) : *(const volatile uint32_t *)word;
}

static ALWAYS_INLINE void secure_write(void *word, uint32_t value)
{
	if (is_protecting())
		sw_pt(word, value);
	else
		*(volatile uint32_t *)word = value;
}

#define GET(field) ((__typeof__(field))secure_read(&(field)))
#define SET(field, value) secure_write(&(field), (uint32_t)(value))

/* Declares `item`, and points it at each element of an array in turn. */
#define FOR_ALL(item, array)                                                                       \
	for (__typeof__(*(array)) *item = (array); item < (array) + ARRAY_SIZE(array); item++)

#endif
