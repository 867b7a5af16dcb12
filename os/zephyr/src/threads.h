/* SPDX-License-Identifier: MIT */
/* Each thread's record, and its token. */
#ifndef VEXLAB_THREADS_H
#define VEXLAB_THREADS_H

#include "secure.h"

#define NO_RIGHTS UINT32_MAX
#define EVERY_KEY UINT32_MAX

/* Null for a thread that has ended, or was never created. */
struct thread_record *vexlab_record_of(const struct k_thread *thread);
/* Brings a thread's entries up to date, after a change to its domain. */
void vexlab_thread_refresh(struct thread_record *record);
/* The running thread's record. It ends a thread that is not in the domain that its token names. */
struct thread_record *vexlab_checked_running(const struct k_thread *thread);

#endif
