// SPDX-License-Identifier: MIT
/*
 * Copies each change to a memory domain into its record, in the call that makes the change.
 *
 * Zephyr calls the arch_ functions with interrupts off, just after it has filled in its own copy.
 */

#include <errno.h>

#include <zephyr/sys/printk.h>

#include "mcu_rights.h"
#include "threads.h"
#include "wrap.h"

static struct domain_record *record_of(const struct k_mem_domain *domain)
{
	FOR_ALL(record, SECURE.domains) {
		if (GET(record->domain) == domain)
			return record;
	}
	return NULL;
}

static void refresh_members(const struct domain_record *domain)
{
	FOR_ALL(record, SECURE.threads) {
		if (GET(record->thread) && GET(record->domain_record) == domain)
			vexlab_thread_refresh(record);
	}
}

static int key_of(const struct partition *partition)
{
	return GET(partition->size) ? KEY_IN(GET(partition->attributes)) : 0;
}

bool mcu_key_has_other_memory(int key)
{
	FOR_ALL(record, SECURE.domains) {
		FOR_ALL(partition, record->partitions) {
			if (key_of(partition) == key)
				return true;
		}
	}
	return false;
}

WRAP(int, arch_mem_domain_init, struct k_mem_domain *domain)
{
	struct domain_record *record = record_of(domain) ?: record_of(NULL);

	if (!record) {
		printk("vexlab: there are more than %d domains. Raise CONFIG_VEXLAB_DOMAINS.\n",
		       CONFIG_VEXLAB_DOMAINS);
		return -ENOMEM;
	}
	FOR_ALL(partition, record->partitions) {
		if (mcu_key_has_seal(key_of(partition), MCU_SEAL_DOMAIN))
			return -EPERM;
	}
	SET(record->domain, domain);
	FOR_ALL(partition, record->partitions)
		SET(partition->size, 0);
	refresh_members(record);
	return REAL(arch_mem_domain_init)(domain);
}

static int refusal_to_add(const struct domain_record *record, uint32_t index, int key)
{
	if (!record || (key && !mcu_key_is_allocated(key)))
		return -EINVAL;
	/* Zephyr chose the index from its own copy. */
	if (index >= PARTITIONS || GET(record->partitions[index].size))
		return -ENOSPC;
	return mcu_key_has_seal(key, MCU_SEAL_BLOCKS) ? -EPERM : 0;
}

WRAP(int, arch_mem_domain_partition_add, struct k_mem_domain *domain, uint32_t index)
{
	struct domain_record *record = record_of(domain);
	struct k_mem_partition *added = &domain->partitions[index];
	int error = refusal_to_add(record, index, KEY_IN(added->attr.pmp_attr));

	if (error) {
		/* Zephyr passes the error on, and does not undo its own part. */
		added->size = 0;
		domain->num_partitions--;
		return error;
	}
	SET(record->partitions[index].start, added->start);
	SET(record->partitions[index].size, added->size);
	SET(record->partitions[index].attributes, added->attr.pmp_attr);
	/* Zephyr's own code would take the key for a part of the entry's mode. */
	added->attr.pmp_attr = PERMISSIONS_IN(added->attr.pmp_attr);
	refresh_members(record);
	return REAL(arch_mem_domain_partition_add)(domain, index);
}

static struct partition *partition_like(struct domain_record *record,
					const struct k_mem_partition *wanted)
{
	FOR_ALL(partition, record->partitions) {
		if (GET(partition->start) == wanted->start && GET(partition->size) == wanted->size)
			return partition;
	}
	return NULL;
}

/* Zephyr searches its own copy, from which an attacker could hide a partition to keep it. */
WRAP(int, k_mem_domain_remove_partition, struct k_mem_domain *domain, struct k_mem_partition *part)
{
	unsigned int lock = irq_lock();
	struct domain_record *record = domain && part ? record_of(domain) : NULL;
	struct partition *found = record ? partition_like(record, part) : NULL;
	int error = -EPERM;

	if (!found || !mcu_key_has_seal(key_of(found), MCU_SEAL_DOMAIN)) {
		if (found) {
			SET(found->size, 0);
			refresh_members(record);
		}
		error = REAL(k_mem_domain_remove_partition)(domain, part);
	}
	irq_unlock(lock);
	return error;
}

static void issue_token(struct thread_record *record, struct k_mem_domain *domain)
{
	SET(record->domain, domain);
	SET(record->domain_record, record_of(domain));
	vexlab_thread_refresh(record);
}

/* A new thread gets its creator's domain, as the creator's token has it. */
WRAP(int, arch_mem_domain_thread_add, struct k_thread *thread)
{
	struct thread_record *record = vexlab_record_of(thread), *creator = GET(SECURE.running);

	if (record && !GET(record->domain))
		issue_token(record, creator ? GET(creator->domain) : &k_mem_domain_default);
	return REAL(arch_mem_domain_thread_add)(thread);
}

/* Zephyr calls no hook if the thread's own pointer is that domain already. */
WRAP(int, k_mem_domain_add_thread, struct k_mem_domain *domain, k_tid_t thread)
{
	unsigned int lock = irq_lock();
	struct thread_record *record = vexlab_record_of(thread);
	bool are_known = record && domain && record_of(domain);
	int error = are_known ? REAL(k_mem_domain_add_thread)(domain, thread) : -EINVAL;

	if (!error)
		issue_token(record, domain);
	irq_unlock(lock);
	return error;
}
