// SPDX-License-Identifier: MIT
/* Decides whether a system call may use a buffer: only if the thread itself could, keys and all. */

#include <zephyr/linker/linker-defs.h>

#include "mcu_pmp.h"
#include "threads.h"
#include "wrap.h"

struct buffer {
	uintptr_t start;
	size_t size;
	bool is_written;
};

static bool lies_in(const struct buffer *buffer, uintptr_t start, size_t size)
{
	return buffer->size <= size && buffer->start - start <= size - buffer->size;
}

static bool key_allows(const struct buffer *buffer, int key)
{
	return !key ||
	       !(rdpkr(key) & (buffer->is_written ? KEY_WRITE_DISABLED : KEY_READ_DISABLED));
}

static bool block_allows(const struct buffer *buffer, uint32_t address, int key)
{
	uint32_t mask = address ^ (address + 1);

	return key && lies_in(buffer, (address & ~mask) << 2, (mask + 1) << 2) &&
	       key_allows(buffer, key);
}

#define READ_CSR(number)                                                                           \
	({                                                                                         \
		uint32_t value;                                                                    \
		__asm__ volatile("csrr %0, %1" : "=r"(value) : "i"(number));                       \
		value;                                                                             \
	})

#define BLOCK_ALLOWS(index, buffer)                                                                \
	block_allows(buffer, READ_CSR(MCU_CSR_PMPADDR0 + MCU_FIRST_KEYED_ENTRY + index),           \
		     READ_CSR(CSR_MPMPKEY0 + MCU_FIRST_KEYED_ENTRY + index))

/* The blocks of mcu_key_attach(), as the core has them: the library's own list is not protected. */
static bool a_block_allows(const struct buffer *buffer)
{
	return LISTIFY(MCU_KEYED_ENTRIES, BLOCK_ALLOWS, (||), buffer);
}

static bool record_allows(const struct thread_record *record, const struct buffer *buffer)
{
	if (lies_in(buffer, GET(record->stack_start), GET(record->stack_size)))
		return true;
	if (!buffer->is_written &&
	    lies_in(buffer, (uintptr_t)__rom_region_start, (size_t)__rom_region_size))
		return true;
	FOR_ALL(partition, GET(record->domain_record)->partitions) {
		uint32_t size = GET(partition->size), attributes = GET(partition->attributes);

		if (size && lies_in(buffer, GET(partition->start), size))
			return attributes & (buffer->is_written ? MCU_PMP_W : MCU_PMP_R) &&
			       key_allows(buffer, KEY_IN(attributes));
	}
	return a_block_allows(buffer);
}

WRAP(int, arch_buffer_validate, const void *start, size_t size, int write)
{
	const struct buffer buffer = { (uintptr_t)start, size, write };
	struct k_thread *thread = k_sched_current_thread_query();
	unsigned int lock;
	bool allowed;

	if (!is_protecting())
		return REAL(arch_buffer_validate)(start, size, write);
	lock = irq_lock();
	allowed = record_allows(vexlab_checked_running(thread), &buffer);
	irq_unlock(lock);
	return allowed ? 0 : -1;
}
