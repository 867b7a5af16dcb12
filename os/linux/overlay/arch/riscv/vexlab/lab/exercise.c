// SPDX-License-Identifier: GPL-2.0-only
/* Two honest uses of page tables that a defense must not break, and no system call here reaches. */

#include <linux/completion.h>
#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "lab.h"

#define WORDS_PER_PAGE (PAGE_SIZE / sizeof(u32))

int lab_exercise_vmalloc(unsigned long pages)
{
	u32 *area;
	int error = 0;

	if (!pages || pages > LAB_VMALLOC_MAX_PAGES)
		return -EINVAL;
	area = vmalloc(pages * PAGE_SIZE);
	if (!area)
		return -ENOMEM;

	for (unsigned long page = 0; page < pages; page++) {
		u32 *word = area + page * WORDS_PER_PAGE;

		WRITE_ONCE(*word, page);
		if (READ_ONCE(*(u32 *)page_address(vmalloc_to_page(word))) != page)
			error = -EIO;
	}
	vfree(area);
	return error;
}

struct borrow {
	struct mm_struct *mm;
	struct lab_word *word;
	struct completion done;
	int error;
};

static int read_for_caller(void *argument)
{
	struct borrow *borrow = argument;

	kthread_use_mm(borrow->mm);
	/* The thread must also survive being switched out and in again. */
	msleep(1);
	borrow->error = get_user(borrow->word->value, (u32 __user *)borrow->word->address);
	kthread_unuse_mm(borrow->mm);
	complete(&borrow->done);
	return 0;
}

int lab_exercise_borrow(struct lab_word *word)
{
	struct borrow borrow = { .mm = current->mm, .word = word };
	struct task_struct *thread;

	init_completion(&borrow.done);
	thread = kthread_run(read_for_caller, &borrow, "lab-borrow");
	if (IS_ERR(thread))
		return PTR_ERR(thread);
	wait_for_completion(&borrow.done);
	return borrow.error;
}
