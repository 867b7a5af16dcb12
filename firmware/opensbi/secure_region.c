// SPDX-License-Identifier: MIT
/*
 * The SBI extension that manages the secure region. Only M-mode can write PMP.
 *
 * Every argument comes from a kernel whose data an attacker can write. So the region is made once,
 * and can then only grow or become stricter: no call exposes a page that it has ever covered.
 */

#include <sbi/riscv_asm.h>
#include <sbi/riscv_encoding.h>
#include <sbi/sbi_ecall.h>
#include <sbi/sbi_error.h>
#include <sbi/sbi_scratch.h>
#include <sbi/sbi_trap.h>
#include <vexlab/isa.h>
#include <vexlab/memory_map.h>
#include <vexlab/sbi.h>

#include "secure_region.h"

/*
 * OpenSBI fills PMP from entry 0 and ends with an entry that allows everything. That one moves to
 * the last place, and the region's pair goes before it. All three are in pmpcfg1.
 */
#define BASE_ENTRY 5
#define END_ENTRY 6
#define ALLOW_ALL_ENTRY 7
#define IN_PMPCFG1(entry, config) ((unsigned long)(config) << 8 * ((entry)-4))

#define REQUIRE(condition, error)                                                                  \
	do {                                                                                       \
		if (!(condition))                                                                  \
			return error;                                                              \
	} while (0)

static unsigned long region[SECURE_REGION_ACCESS + 1];

static bool region_exists(void)
{
	return region[SECURE_REGION_END] != 0;
}

/* The firmware is at the top of RAM. */
static inline unsigned long end_of_callers_ram(void)
{
	return sbi_scratch_thishart_ptr()->fw_start;
}

static int move_allow_all_entry_last(void)
{
	unsigned long access, address, order;

	for (int entry = 0; entry < BASE_ENTRY; entry++) {
		pmp_get(entry, &access, &address, &order);
		if (order >= __riscv_xlen) {
			pmp_set(ALLOW_ALL_ENTRY, access & (PMP_R | PMP_W | PMP_X), 0, __riscv_xlen);
			return pmp_disable(entry);
		}
	}
	return SBI_EFAIL;
}

static int apply(unsigned long base, unsigned long end, unsigned long access)
{
	REQUIRE((base | end) % PAGE_SIZE == 0, SBI_EINVALID_ADDR); /* check: sbi-aligned */
	REQUIRE(MAIN_RAM_BASE <= base, SBI_EINVALID_ADDR);	   /* check: sbi-in-ram */
	REQUIRE(base < end, SBI_EINVALID_ADDR);			   /* check: sbi-not-empty */
	REQUIRE(end <= end_of_callers_ram(), SBI_EINVALID_ADDR);   /* check: sbi-below-firmware */
	REQUIRE(access <= (PMP_R | PMP_W) && access != PMP_W, SBI_EINVAL); /* check: sbi-access */
	if (!region_exists())
		REQUIRE(move_allow_all_entry_last() == SBI_OK, SBI_EFAIL);

	csr_write(CSR_PMPADDR0 + BASE_ENTRY, base >> PMP_SHIFT);
	csr_write(CSR_PMPADDR0 + END_ENTRY, end >> PMP_SHIFT);
	csr_clear(CSR_PMPCFG1, IN_PMPCFG1(END_ENTRY, 0xff));
	csr_set(CSR_PMPCFG1, IN_PMPCFG1(END_ENTRY, PMP_A_TOR | 1 << PMPCFG_SECURE_BIT | access));
	__asm__ volatile("sfence.vma" : : : "memory");

	region[SECURE_REGION_BASE] = base;
	region[SECURE_REGION_END] = end;
	region[SECURE_REGION_ACCESS] = access;
	return SBI_OK;
}

static int init(unsigned long base, unsigned long end, unsigned long access)
{
	REQUIRE(!region_exists(), SBI_EALREADY); /* check: sbi-init-once */
	return apply(base, end, access);
}

static int get(unsigned long field, unsigned long *value)
{
	REQUIRE(field < array_size(region), SBI_EINVAL); /* check: sbi-known-field */
	*value = region[field];
	return SBI_OK;
}

static int set(unsigned long end, unsigned long access)
{
	REQUIRE(region_exists(), SBI_EDENIED);			/* check: sbi-set-after-init */
	REQUIRE(end >= region[SECURE_REGION_END], SBI_EDENIED); /* check: sbi-never-shrinks */
	REQUIRE(!(access & ~region[SECURE_REGION_ACCESS]), SBI_EDENIED); /* check: sbi-stricter */
	return apply(region[SECURE_REGION_BASE], end, access);
}

static int handle(unsigned long extension, unsigned long function, struct sbi_trap_regs *regs,
		  struct sbi_ecall_return *out)
{
	switch (function) {
	case SBI_SECURE_REGION_INIT:
		return init(regs->a0, regs->a1, regs->a2);
	case SBI_SECURE_REGION_GET:
		return get(regs->a0, &out->value);
	case SBI_SECURE_REGION_SET:
		return set(regs->a0, regs->a1);
	default:
		return SBI_ENOTSUPP;
	}
}

static struct sbi_ecall_extension extension = {
	.name = "vexlab",
	.extid_start = SBI_EXT_SECURE_REGION,
	.extid_end = SBI_EXT_SECURE_REGION,
	.handle = handle,
};

int secure_region_register(void)
{
	return sbi_ecall_register_extension(&extension);
}
