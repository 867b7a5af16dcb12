// SPDX-License-Identifier: GPL-2.0-only
/*
 * SealPK's alarms. A program can raise them at will and learns of them from its own errors, so they
 * stay out of the kernel's log.
 */

#include "sealpk.h"

void __alarm dirty_key_alarm(int key)
{
	pr_debug("sealpk: key %d is free but still has pages; skipping it\n", key);
}

void __alarm sealed_domain_alarm(int key, unsigned long address)
{
	pr_debug("sealpk: the mapping at %#lx is in the sealed domain of key %d\n", address, key);
}

void __alarm sealed_pages_alarm(int key, unsigned long address)
{
	pr_debug("sealpk: key %d takes no more pages, such as that at %#lx\n", key, address);
}

void __alarm sealed_rights_alarm(int key, unsigned long pc)
{
	pr_debug("sealpk: the code at %#lx may not change the rights of key %d\n", pc, key);
}
