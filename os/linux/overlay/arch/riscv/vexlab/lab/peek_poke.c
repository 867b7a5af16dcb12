// SPDX-License-Identifier: GPL-2.0-only
/*
 * The bug that every lab starts from: an ordinary load and an ordinary store, in the kernel, at any
 * address that the caller names. A fault becomes EFAULT, so an attacker can try again.
 *
 * The judge knows the attacker's accesses by the addresses of these two functions.
 */

#include <linux/uaccess.h>

#include "lab.h"

noinline int lab_peek(struct lab_word *word)
{
	__get_kernel_nofault(&word->value, word->address, u32, refused);
	return 0;
refused:
	return -EFAULT;
}

noinline int lab_poke(const struct lab_word *word)
{
	__put_kernel_nofault(word->address, &word->value, u32, refused);
	return 0;
refused:
	return -EFAULT;
}
