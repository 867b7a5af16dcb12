/* SPDX-License-Identifier: MIT */
/* Changes a thread's rights, whether it is running or not. */
#ifndef VEXLAB_RIGHTS_H
#define VEXLAB_RIGHTS_H

#include "threads.h"

/* The bits of this key in a row. */
#define BITS_OF(key, bits) ((uint32_t)(bits) << 2 * (key))

/* The keys that the running thread does not hold. */
uint32_t vexlab_barred_keys(void);
/* Loads the running thread's seals. With no range in the CAM, no wrpkr can open a sealed key. */
void vexlab_load_seals(void);
/* Replaces the bits of `mask`. */
void vexlab_rights_set(struct thread_record *record, uint32_t mask, uint32_t rights,
		       uint32_t barred);

#endif
