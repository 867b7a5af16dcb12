// SPDX-License-Identifier: GPL-2.0-only
/* What the kernel does when the core refuses a key instruction. design.md has the rules. */

#include "sealpk/sealpk.h"

/* The kernel's own versions of two functions that you may wrap. */
int __real_mm_pkey_free(struct mm_struct *mm, int key);
void __real_keys_exit_mm(struct mm_struct *mm);

bool __wrap_keys_mend_illegal_instruction(struct pt_regs *regs);
int __wrap_mm_pkey_free(struct mm_struct *mm, int key);
void __wrap_keys_exit_mm(struct mm_struct *mm);

/* task: refill */
#define OPCODE(instruction) ((instruction)&0x7f)
#define FUNCT3(instruction) ((instruction) >> 12 & 7)
#define RS1(instruction) ((instruction) >> 15 & 31)
#define FUNCT7(instruction) ((instruction) >> 25)
#define IMMEDIATE_KEY(instruction) ((instruction) >> 22)

/* Each key's range, in whichever address space last asked for it. */
static struct known_range {
	struct mm_keys *owner;
	unsigned long start, end;
} known[KEY_COUNT];

/* Gives KEY_COUNT or more for anything but a key instruction of U-mode's. */
static unsigned long key_named_by(struct pt_regs *regs)
{
	u32 instruction = regs->badaddr;

	if (OPCODE(instruction) != KEY_OPCODE)
		return KEY_COUNT;
	if (FUNCT3(instruction) == WRPKRI_FUNCT3)
		return IMMEDIATE_KEY(instruction);
	if (FUNCT7(instruction) || FUNCT3(instruction) > WRPKR_FUNCT3)
		return KEY_COUNT;
	return RS1(instruction) ? ((unsigned long *)regs)[RS1(instruction)] : 0;
}

static bool refill(int key, unsigned long pc)
{
	struct mm_keys *keys = current->mm->context.keys;
	struct known_range *range = &known[key];

	if (range->owner != keys) {
		struct trusted_range *found = trusted_range_of(keys, key);

		*range = (struct known_range){ keys, found->start, found->end };
	}
	if (pc < range->start || pc >= range->end) {
		sealed_rights_alarm(key, pc);
		return false;
	}
	wrcam_start(key, range->start);
	wrcam_end(key, range->end);
	return true;
}

bool __wrap_keys_mend_illegal_instruction(struct pt_regs *regs)
{
	unsigned long key = key_named_by(regs);

	if (key >= KEY_COUNT)
		return false;
	if (key / KEYS_PER_ROW < current->thread.keys.rows.count)
		return refill(key, regs->epc);
	rights_set(current, key, KEY_NO_ACCESS);
	return true;
}

int __wrap_mm_pkey_free(struct mm_struct *mm, int key)
{
	known[(unsigned int)key % KEY_COUNT].owner = NULL;
	return __real_mm_pkey_free(mm, key);
}

/* The next address space to use keys may get this one's memory. */
void __wrap_keys_exit_mm(struct mm_struct *mm)
{
	struct trusted_range *range;

	list_for_each_entry(range, &mm->context.keys->trusted_ranges, link) {
		known[range->key].owner = NULL;
	}
	__real_keys_exit_mm(mm);
}
/* end of task */
