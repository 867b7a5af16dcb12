// SPDX-License-Identifier: GPL-2.0-only
/*
 * The pointer task->cred lies in memory that an attacker can write, so a CSR keeps a copy of it.
 *
 * This leaves gaps for you to close. It does not guard the credentials themselves, and it trusts
 * whatever pointer a task has when the task is next switched in.
 */

#include <linux/cred.h>
#include <linux/panic.h>
#include <linux/sched.h>
#include <asm/csr.h>
#include <asm/defenses.h>
#include <vexlab/isa.h>

/* defense.toml names this function. The verdict shows its first argument as the address. */
static void __alarm __noreturn my_defense_cred_alarm(const struct cred *untrusted)
{
	panic("my-defense: %s has the untrusted credentials at %px", current->comm, untrusted);
}

void my_defense_trust_cred(const struct task_struct *task)
{
	csr_write(CSR_MY_DEFENSE_CRED, task->cred);
}

void my_defense_check_cred(void)
{
	const struct cred *trusted = (const struct cred *)csr_read(CSR_MY_DEFENSE_CRED);

	if (current_cred() != trusted)
		my_defense_cred_alarm(current_cred());
}
