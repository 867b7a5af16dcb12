// SPDX-License-Identifier: GPL-2.0-only
/*
 * What seals forbid. Linux asks here before each thing that it could be made to do to a sealed
 * key's pages or trusted code, whichever system call wants it. docs/keys.md lists the routes.
 */

#include <linux/mman.h>
#include <linux/ptrace.h>

#include "sealpk.h"

static struct mm_keys *keys_of(struct vm_area_struct *vma)
{
	return vma->vm_mm->context.keys;
}

/* Whoever can replace trusted code can change the rights that it guards. */
static bool holds_trusted_code(struct vm_area_struct *vma)
{
	struct trusted_range *range;

	list_for_each_entry(range, &keys_of(vma)->trusted_ranges, link) {
		if (range->start < vma->vm_end && vma->vm_start < range->end)
			return true;
	}
	return false;
}

/* Before any part of the mapping is unmapped, moved, or given other permissions or another key. */
bool seals_allow_change(struct vm_area_struct *vma)
{
	if (test_bit(vma_pkey(vma), keys_of(vma)->domain_sealed)) {
		sealed_domain_alarm(vma_pkey(vma), vma->vm_start);
		return false; /* check: sealed-domain */
	}
	if (holds_trusted_code(vma)) {
		return false; /* check: trusted-code-stays */
	}
	return true;
}

bool seals_allow_advice(struct vm_area_struct *vma, int advice)
{
	/* These empty pages, either now or in a child. */
	bool discards = advice == MADV_DONTNEED || advice == MADV_DONTNEED_LOCKED ||
			advice == MADV_FREE || advice == MADV_REMOVE || advice == MADV_DONTFORK ||
			advice == MADV_WIPEONFORK;

	if (discards && !seals_allow_change(vma)) {
		return false; /* check: sealed-pages-not-discarded */
	}
	return true;
}

static bool takes_more_pages(struct vm_area_struct *vma, unsigned long start, int key)
{
	if (test_bit(key, keys_of(vma)->pages_sealed)) {
		sealed_pages_alarm(key, start);
		return false; /* check: sealed-pages */
	}
	return true;
}

/* mremap() can grow a mapping, or leave it behind and make a second. */
bool seals_allow_remap(struct vm_area_struct *vma)
{
	if (!takes_more_pages(vma, vma->vm_start, vma_pkey(vma))) {
		return false; /* check: sealed-pages-not-remapped */
	}
	return true;
}

/* Before the mapping, from `start` on, gets this key. It may have it already. */
bool seals_allow_joining(struct vm_area_struct *vma, unsigned long start, int key)
{
	if (key == vma_pkey(vma))
		return true;
	if (is_sealed(keys_of(vma), key) && !is_sealable(vma)) {
		return false; /* check: only-private-memory-joins */
	}
	return takes_more_pages(vma, start, key);
}

/*
 * A page in the kernel's hands, for /proc/PID/mem, process_vm_writev() or a pipe, is out of the
 * core's sight, and stays so after the rights have changed.
 */
bool seals_allow_lookup(struct vm_area_struct *vma, bool pins, bool writes)
{
	if (pins && is_sealed(keys_of(vma), vma_pkey(vma))) {
		return false; /* check: sealed-pages-not-pinned */
	}
	if (writes && holds_trusted_code(vma)) {
		return false; /* check: trusted-code-not-poked */
	}
	return true;
}

/* A debugger could steer a thread that has a sealed key open. It may only let go. */
bool seals_allow_ptrace(struct task_struct *traced, long request)
{
	bool lets_go = request == PTRACE_CONT || request == PTRACE_DETACH || request == PTRACE_KILL;

	if (!lets_go && !list_empty(&traced->mm->context.keys->trusted_ranges)) {
		return false; /* check: sealed-rights-not-debugged */
	}
	return true;
}
