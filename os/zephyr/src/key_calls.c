// SPDX-License-Identifier: MIT
/* The calls of <vexlab/zephyr.h>. */

#include <errno.h>

#include <zephyr/internal/syscall_handler.h>

#include "mcu_rights.h"
#include "rights.h"

static int as_errno(int result)
{
	switch (result) {
	case MCU_INVALID:
		return -EINVAL;
	case MCU_REFUSED:
		return -EPERM;
	case MCU_FULL:
		return -ENOSPC;
	default:
		return result;
	}
}

/* Interrupts stay off from the check to the change, or the key could change hands in between. */
#define UNDER_LOCK(call)                                                                           \
	({                                                                                         \
		unsigned int lock = irq_lock();                                                    \
		int result = call;                                                                 \
		irq_unlock(lock);                                                                  \
		result;                                                                            \
	})

static bool is_anothers(int key)
{
	return mcu_key_is_allocated(key) && vexlab_barred_keys() & BITS_OF(key, 1);
}

int z_impl_vexlab_key_alloc(unsigned int rights)
{
	return as_errno(UNDER_LOCK(mcu_key_alloc(rights)));
}

static inline int z_vrfy_vexlab_key_alloc(unsigned int rights)
{
	return z_impl_vexlab_key_alloc(rights);
}
#include <zephyr/syscalls/vexlab_key_alloc_mrsh.c>

int z_impl_vexlab_key_free(int key)
{
	return as_errno(UNDER_LOCK(mcu_key_free(key)));
}

static inline int z_vrfy_vexlab_key_free(int key)
{
	return as_errno(UNDER_LOCK(is_anothers(key) ? MCU_REFUSED : mcu_key_free(key)));
}
#include <zephyr/syscalls/vexlab_key_free_mrsh.c>

static int grant(int key, k_tid_t thread, unsigned int rights)
{
	struct thread_record *record = vexlab_record_of(thread);

	if (!record || !mcu_key_is_allocated(key) || rights > (KEY_NO_ACCESS | VEXLAB_KEY_HOLD))
		return -EINVAL;
	vexlab_rights_set(record, BITS_OF(key, 3), BITS_OF(key, rights),
			  rights & VEXLAB_KEY_HOLD ? 0 : EVERY_KEY);
	return 0;
}

static bool would_break_seal(int key, unsigned int rights)
{
	return mcu_key_has_seal(key, MCU_SEAL_RIGHTS) && ~rights & KEY_NO_ACCESS;
}

int z_impl_vexlab_key_grant(int key, k_tid_t thread, unsigned int rights)
{
	return UNDER_LOCK(grant(key, thread, rights));
}

static inline int z_vrfy_vexlab_key_grant(int key, k_tid_t thread, unsigned int rights)
{
	K_OOPS(K_SYSCALL_OBJ(thread, K_OBJ_THREAD));
	return UNDER_LOCK(is_anothers(key) || would_break_seal(key, rights)
				  ? -EPERM
				  : grant(key, thread, rights));
}
#include <zephyr/syscalls/vexlab_key_grant_mrsh.c>

int vexlab_thread_add(k_tid_t thread)
{
	unsigned int lock = irq_lock();
	struct thread_record *record = vexlab_record_of(thread);
	int error = record && GET(record->is_added) ? -EALREADY : 0;

	if (record)
		SET(record->is_added, true);
	irq_unlock(lock);
	return error;
}

void vexlab_thread_remove(k_tid_t thread)
{
	unsigned int lock = irq_lock();
	struct thread_record *record = vexlab_record_of(thread);

	if (record) {
		vexlab_rights_set(record, EVERY_KEY, NO_RIGHTS, EVERY_KEY);
		SET(record->is_added, false);
	}
	irq_unlock(lock);
}
