/* SPDX-License-Identifier: MIT */
/* What the kernel and <vexlab/pkey.h> must agree on, beyond Linux's standard key calls. */
#ifndef VEXLAB_PKEY_ABI_H
#define VEXLAB_PKEY_ABI_H

#include <vexlab/keys.h>

/* From the numbers that Linux leaves to each architecture. */
#define SYS_pkey_seal 244
#define SYS_pkey_perm_seal 245

#define PKEY_DISABLE_ACCESS 0x1
#define PKEY_DISABLE_WRITE 0x2
#define PKEY_DISABLE_READ 0x8
#define PKEY_KNOWN_FLAGS (PKEY_DISABLE_ACCESS | PKEY_DISABLE_WRITE | PKEY_DISABLE_READ)

/* A row holds its first key's rights in its two lowest bits. Rows after `count` allow nothing. */
struct pkey_rows {
	unsigned int count;
	unsigned int rights[KEY_ROWS];
};

static inline __attribute__((always_inline)) unsigned int pkey_flags_to_rights(unsigned int flags)
{
	return (flags & PKEY_DISABLE_ACCESS ? KEY_NO_ACCESS : 0) |
	       (flags & PKEY_DISABLE_WRITE ? KEY_WRITE_DISABLED : 0) |
	       (flags & PKEY_DISABLE_READ ? KEY_READ_DISABLED : 0);
}

static inline unsigned int pkey_shift_in_row(unsigned int key)
{
	return 2 * (key % KEYS_PER_ROW);
}

static inline void pkey_set_in_rows(unsigned int *rows, unsigned int key, unsigned int rights)
{
	unsigned int *row = &rows[key / KEYS_PER_ROW], shift = pkey_shift_in_row(key);

	*row = (*row & ~((unsigned int)KEY_NO_ACCESS << shift)) | rights << shift;
}

#endif
