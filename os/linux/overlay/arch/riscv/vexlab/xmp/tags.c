// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tags: SipHash of a value and of the place that it belongs, under a key that no one can read.
 *
 * SipHash's rounds can be run backwards, so its working state is as secret as its key. That state
 * lives only in registers, which are cleared before any interrupt could save them.
 *
 * A hash takes longer than a short system call. So recent tags are kept beside the keys, where no
 * one can read or change them either.
 */

#include <linux/hash.h>
#include <linux/random.h>
#include <linux/siphash.h>

#include "xmp.h"

#define RECENT_BITS 5

struct recent_tag {
	u32 context, a, b, tag;
};

static union {
	struct {
		siphash_key_t for_use[TAG_USES];
		bool drawn;
		struct recent_tag recent[TAG_USES][BIT(RECENT_BITS)];
	};
	u8 page[PAGE_SIZE];
} xmp_keys __page_aligned_bss;

void __init tags_init(void)
{
	xmp_protect(&xmp_keys, sizeof(xmp_keys), XMP_KEYS);
}

static noinline __attribute__((zero_call_used_regs("all-gpr"))) void hash(enum tag_use use,
									  struct recent_tag *recent)
{
	recent->tag = siphash_3u32(recent->context, recent->a, recent->b, &xmp_keys.for_use[use]);
}

unsigned long tag_of(enum tag_use use, const void *context, unsigned long a, unsigned long b)
{
	struct recent_tag *recent = &xmp_keys.recent[use][hash_ptr(context, RECENT_BITS)];
	unsigned long before, tag;

	guard(irqsave)();
	before = csr_swap(CSR_SDOMAIN, XMP_KEYS << SDOMAIN_ENTERED_SHIFT);
	/* An empty place has no context. */
	if (unlikely(!context || recent->context != (u32)context || recent->a != a ||
		     recent->b != b)) {
		*recent = (struct recent_tag){ (u32)context, a, b };
		hash(use, recent);
	}
	tag = recent->tag;
	csr_write(CSR_SDOMAIN, before);
	return tag;
}

static bool replace_keys(void)
{
	xmp_scope(XMP_DOMAINS, XMP_KEYS);

	/* A second draw would sign whatever an attacker had changed by then. */
	if (xmp_keys.drawn)
		return false;
	xmp_keys.drawn = true;
	memset(xmp_keys.recent, 0, sizeof(xmp_keys.recent));
	get_random_bytes(xmp_keys.for_use, sizeof(xmp_keys.for_use)); /* check: keys-are-drawn */
	return true;
}

static void sign_again(struct task_struct *task)
{
	sign_task(task);
	if (task->mm)
		xmp_mm_created(task->mm);
	if (defense_on(XMP_CRED))
		xmp_cred_changed(task);
}

void xmp_draw_keys(void)
{
	struct task_struct *process, *task;

	if (!replace_keys())
		return;
	sign_again(&init_task);
	for_each_process_thread(process, task) sign_again(task);
}

void __alarm __noreturn root_alarm(struct task_struct *task, pgd_t *root)
{
	panic("xmp: the root table or the saved domains of task %d are not authentic", task->pid);
}

void __alarm __noreturn cred_alarm(struct task_struct *task, const struct cred *cred)
{
	panic("xmp: the credentials of task %d are not authentic", task->pid);
}
