/* SPDX-License-Identifier: GPL-2.0-only */
/* What Linux's protection_keys selftest asks of an architecture. */
#ifndef _PKEYS_RISCV_H
#define _PKEYS_RISCV_H

#include <vexlab/pkey.h>

/* The test holds all rights in one 64-bit word, so it sees the first 32 keys. */
#define NR_PKEYS 32
#define NR_RESERVED_PKEYS 1
#define PKEY_BITS_PER_PKEY 2

#define PAGE_SIZE 4096
/* This kernel has no huge pages. The test also uses the size for large ordinary mappings. */
#define HPAGE_SIZE (16 * PAGE_SIZE)
#define SYS_futex SYS_futex_time64
#define MCONTEXT_IP(context) context.__gregs[REG_PC]
#define MCONTEXT_TRAPNO(context) (-1)
#define __page_o_noops() __asm__(".rept 1024; nop; .endr")

/* Holding all the other keys makes the kernel's own ENOSPC come after the 31st. */
__attribute__((constructor)) static void hold_the_other_keys(void)
{
	while (pkey_alloc(0, PKEY_DISABLE_ACCESS) > 0)
		continue;
	for (int key = 1; key < NR_PKEYS; key++)
		pkey_free(key);
}

static inline u32 pkey_bit_position(int key)
{
	return key * PKEY_BITS_PER_PKEY;
}

static inline u64 __read_pkey_reg(void)
{
	u64 all = 0;

	for (int key = NR_PKEYS - 1; key >= 0; key--)
		all = all << PKEY_BITS_PER_PKEY | rdpkr(key);
	return all;
}

static inline void __write_pkey_reg(u64 all)
{
	for (int key = 0; key < NR_PKEYS; key++, all >>= PKEY_BITS_PER_PKEY)
		wrpkr(key, all);
}

#define set_pkey_bits set_pkey_bits
static inline u64 set_pkey_bits(u64 all, int key, u64 flags)
{
	u64 rights = pkey_flags_to_rights(flags & (PKEY_DISABLE_ACCESS | PKEY_DISABLE_WRITE));

	return (all & ~((u64)KEY_NO_ACCESS << pkey_bit_position(key))) |
	       rights << pkey_bit_position(key);
}

#define get_pkey_bits get_pkey_bits
static inline u64 get_pkey_bits(u64 all, int key)
{
	unsigned int rights = all >> pkey_bit_position(key) & KEY_NO_ACCESS;

	return rights == KEY_NO_ACCESS ? PKEY_DISABLE_ACCESS : rights ? PKEY_DISABLE_WRITE : 0;
}

static inline void allow_all_after_signal(void *context)
{
	memset(pkey_saved_rights(context)->rights, 0, sizeof(u64));
}

static inline int cpu_has_pkeys(void)
{
	return 1;
}

static inline int get_arch_reserved_keys(void)
{
	return NR_RESERVED_PKEYS;
}

/* Execute-only pages are the page tables' work here, so reading one is no key fault. */
static inline void expect_fault_on_read_execonly_key(void *page, int key)
{
}

static inline void *malloc_pkey_with_mprotect_subpage(long size, int protection, u16 key)
{
	return PTR_ERR_ENOTSUP;
}

#endif
