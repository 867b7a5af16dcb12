// SPDX-License-Identifier: GPL-2.0-only
/* What the kernel does when the core refuses an access or a key instruction. */

#include "sealpk.h"

#define OPCODE(instruction) ((instruction)&0x7f)
#define FUNCT3(instruction) ((instruction) >> 12 & 7)
#define RS1(instruction) ((instruction) >> 15 & 31)
#define FUNCT7(instruction) ((instruction) >> 25)
#define IMMEDIATE_KEY(instruction) ((instruction) >> 22)

#define ATOMIC_OPCODE 0x2f
#define FUNCT5(instruction) ((instruction) >> 27)
#define SC_FUNCT5 3

/* An AMO reads as well as writes, and the core reports it as a store. */
static bool is_amo(struct pt_regs *regs)
{
	u32 instruction = 0;

	if (!user_mode(regs))
		instruction = *(u32 *)regs->epc;
	else if (!access_process_vm(current, regs->epc, &instruction, sizeof(u32), FOLL_FORCE))
		return true; /* It cannot be told from one, and retrying an AMO would never end. */
	return OPCODE(instruction) == ATOMIC_OPCODE && FUNCT5(instruction) != SC_FUNCT5;
}

static int key_at(unsigned long address)
{
	struct vm_area_struct *vma;
	int key;

	mmap_read_lock(current->mm);
	vma = vma_lookup(current->mm, address);
	key = vma ? vma_pkey(vma) : 0;
	mmap_read_unlock(current->mm);
	return key;
}

/* Whether this page fault is the key's doing. If so, a user's access has been given its signal. */
bool keys_refuse_access(struct pt_regs *regs)
{
	int key = regs->cause == EXC_INST_PAGE_FAULT ? 0 : key_at(regs->badaddr);
	unsigned int rights = key ? rights_of(current, key) : 0;
	bool refused = rights & KEY_READ_DISABLED;

	if (regs->cause == EXC_STORE_PAGE_FAULT)
		refused = rights & KEY_WRITE_DISABLED || (refused && is_amo(regs));
	if (refused && user_mode(regs))
		force_sig_pkuerr((void __user *)regs->badaddr, key);
	return refused;
}

/*
 * For get_user_pages(), whose callers go round the core's checks. One that has a page to write can
 * also read it. Rights are a thread's own, so they do not bind a debugger in another process.
 */
bool keys_allow_page_lookup(struct vm_area_struct *vma, bool write)
{
	unsigned int needed = KEY_READ_DISABLED | (write ? KEY_WRITE_DISABLED : 0);

	if (vma->vm_mm == current->mm && rights_of(current, vma_pkey(vma)) & needed) {
		return false; /* check: lookup-obeys-rights */
	}
	return true;
}

/* The key that a key instruction of U-mode names, or KEY_COUNT and above for anything else. */
static unsigned long key_named_by(u32 instruction, struct pt_regs *regs)
{
	unsigned int funct3 = FUNCT3(instruction);

	if (OPCODE(instruction) != KEY_OPCODE)
		return KEY_COUNT;
	if (funct3 == WRPKRI_FUNCT3)
		return IMMEDIATE_KEY(instruction);
	if (FUNCT7(instruction) || (funct3 != RDPKR_FUNCT3 && funct3 != WRPKR_FUNCT3))
		return KEY_COUNT;
	/* pt_regs has the pc where x0 would be. */
	return RS1(instruction) ? ((unsigned long *)regs)[RS1(instruction)] : 0;
}

static bool refill_cam(int key, unsigned long pc)
{
	struct trusted_range *range =
		mm_has_keys(current->mm) ? trusted_range_of(current->mm->context.keys, key) : NULL;

	/* Another thread has freed the key since the trap. */
	if (!range)
		return true;
	if (pc < range->start || pc >= range->end) {
		sealed_rights_alarm(key, pc);
		return false;
	}
	wrcam_start(key, range->start);
	wrcam_end(key, range->end);
	return true;
}

/* True if the instruction should be retried. */
bool keys_mend_illegal_instruction(struct pt_regs *regs)
{
	unsigned long key = key_named_by(regs->badaddr, regs);

	if (key >= KEY_COUNT)
		return false;
	if (key / KEYS_PER_ROW < current->thread.keys.rows.count)
		return FUNCT3(regs->badaddr) == RDPKR_FUNCT3 || refill_cam(key, regs->epc);

	/* The thread takes the key's row, in which it has had no rights so far. */
	rights_set(current, key, KEY_NO_ACCESS);
	return true;
}
