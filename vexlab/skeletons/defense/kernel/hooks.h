/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the patches call. <asm/defenses.h> includes this file, and much of Linux includes that one.
 * So only declare things here, and expect a change here to rebuild the whole kernel.
 */
#ifndef MY_DEFENSE_HOOKS_H
#define MY_DEFENSE_HOOKS_H

struct task_struct;

/* Trusts the credentials that `task` has now. It must be the running task, or the next to run. */
void my_defense_trust_cred(const struct task_struct *task);
/* Stops the machine if the running task has other credentials than the trusted ones. */
void my_defense_check_cred(void);

#endif
