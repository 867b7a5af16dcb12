/* SPDX-License-Identifier: MIT */
/*
 * Protection keys for Zephyr's partitions. docs/zephyr.md has an example.
 *
 * Rights have KEY_READ_DISABLED, KEY_WRITE_DISABLED, both (KEY_NO_ACCESS) or neither. A thread
 * starts with none, and loses all as it ends. One that holds a key can change its own rights with
 * wrpkr(), grant the key and free it. Supervisor mode needs to hold nothing, and obeys no key.
 *
 * Call the mcu_ functions in supervisor mode, under irq_lock().
 */
#ifndef VEXLAB_ZEPHYR_H
#define VEXLAB_ZEPHYR_H

#include <zephyr/kernel.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "mcu_keys.h"
#include "mcu_secure.h"

#ifdef CONFIG_USERSPACE

/* A partition's attributes use only the three bits below this one. */
#define VEXLAB_KEY_SHIFT 3

#define VEXLAB_NO_SUCH_KEY 16

/* Attributes such as K_MEM_PARTITION_P_RW_U_RW, with a key. Only an allocated one can be added. */
#define VEXLAB_WITH_KEY(attributes, key)                                                           \
	((k_mem_partition_attr_t){                                                                 \
		(uint8_t)((attributes).pmp_attr | MIN((unsigned int)(key), VEXLAB_NO_SUCH_KEY)     \
							  << VEXLAB_KEY_SHIFT) })

/* Add this to the rights of a grant, and the thread holds the key too. */
#define VEXLAB_KEY_HOLD 4

/* Gives the lowest free key, -EINVAL or -ENOSPC. The caller holds it, and has these rights. */
__syscall int vexlab_key_alloc(unsigned int rights);

/*
 * Sets a thread's rights to a key. Gives 0, -EINVAL or -EPERM. From user mode it needs permission
 * on the thread, and cannot open a key whose rights are sealed.
 */
__syscall int vexlab_key_grant(int key, k_tid_t thread, unsigned int rights);

/*
 * Takes the key from every thread. It is not handed out again while a partition has it. Gives 0,
 * -EINVAL, or -EPERM for a key that is not the caller's, or is sealed and in use.
 */
__syscall int vexlab_key_free(int key);

/* No thread needs this, since all rights are kept. Gives 0, or -EALREADY the second time. */
int vexlab_thread_add(k_tid_t thread);
/* Takes all of a thread's rights. */
void vexlab_thread_remove(k_tid_t thread);

#include <zephyr/syscalls/zephyr.h>

#endif /* CONFIG_USERSPACE */

/* An application that selects CONFIG_VEXLAB_SWITCHABLE defines this. The answer must not change. */
bool vexlab_protection_is_on(void);

#ifdef __cplusplus
}
#endif

#endif
