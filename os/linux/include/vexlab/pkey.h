/* SPDX-License-Identifier: MIT */
/*
 * Protection keys for programs in the Linux guest. docs/keys.md is the manual.
 *
 * The first five calls are glibc's, which musl lacks. Each returns -1 and sets errno on failure.
 */
#ifndef VEXLAB_PKEY_H
#define VEXLAB_PKEY_H

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <vexlab/pkey_abi.h>

/* <unistd.h> hides it from programs that ask for strict POSIX. */
long syscall(long number, ...);

static inline int pkey_alloc(unsigned int flags, unsigned int rights)
{
	return syscall(SYS_pkey_alloc, flags, rights);
}

static inline int pkey_free(int key)
{
	return syscall(SYS_pkey_free, key);
}

static inline int pkey_mprotect(void *start, size_t size, int protection, int key)
{
	return syscall(SYS_pkey_mprotect, start, size, protection, key);
}

/* Gives 0 or exactly one of the PKEY_DISABLE_ flags. */
static inline int pkey_get(int key)
{
	static const unsigned char flags[] = { 0, PKEY_DISABLE_READ, PKEY_DISABLE_WRITE,
					       PKEY_DISABLE_ACCESS };

	if ((unsigned int)key >= KEY_COUNT)
		return errno = EINVAL, -1;
	return key ? flags[rdpkr(key)] : 0;
}

/* Always inlined, since a seal on rights is about where the instruction lies. */
static inline __attribute__((always_inline)) int pkey_set(int key, unsigned int rights)
{
	/* Key 0 stands for pages with no key, which have no rights to take away. */
	if (__builtin_expect((unsigned int)key - 1 >= KEY_COUNT - 1 || rights & ~PKEY_KNOWN_FLAGS,
			     0))
		return key || rights ? (errno = EINVAL, -1) : 0;
	wrpkr(key, pkey_flags_to_rights(rights));
	return 0;
}

/* `seal_domain` freezes the key's mappings, and `seal_page` lets no more pages join them. */
static inline int pkey_seal(int key, bool seal_domain, bool seal_page)
{
	return syscall(SYS_pkey_seal, key, seal_domain, seal_page);
}

/* From now on only instructions from `start` up to `end` may change the key's rights. */
static inline int pkey_perm_seal(int key, const void *start, const void *end)
{
	return syscall(SYS_pkey_perm_seal, key, start, end);
}

/* Mark the trusted functions with this, and give pkey_perm_seal() the two bounds. */
#define PKEY_TRUSTED __attribute__((section("pkey_trusted"), noipa))
#define PKEY_TRUSTED_START ((const void *)__start_pkey_trusted)
#define PKEY_TRUSTED_END ((const void *)__stop_pkey_trusted)
extern const char __start_pkey_trusted[], __stop_pkey_trusted[];

/* In a signal handler: the rights that its return restores. `context` is its third argument. */
static inline struct pkey_rows *pkey_saved_rights(void *context)
{
	return (struct pkey_rows *)&((ucontext_t *)context)->uc_mcontext.__fpregs;
}

#endif
