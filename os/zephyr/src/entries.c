// SPDX-License-Identifier: MIT
/* Writes Zephyr's eight slots to the core's entries 2 to 9, which follow the two secure ones. */

#include "entries.h"
#include "mcu_pmp.h"
#include "wrap.h"

#define FIRST_ENTRY 2
#define IN_EACH_BYTE(bits) (0x01010101u * (bits))

#define WRITE_CSR(number, value)                                                                   \
	__asm__ volatile("csrw %0, %z1" ::"i"(number), "rJ"(value) : "memory")

/*
 * A CSR's number is part of its instruction, so there can be no loop. This jumps into a row of
 * loads and writes, at the last slot in use. Slot 0 always holds Zephyr's code, and any other that
 * is locked ignores the write. `end` must be from 1 to SLOTS.
 */
#define WRITE_ADDRESSES(end, addresses, opcode, funct3)                                            \
	({                                                                                         \
		uint32_t scratch;                                                                  \
                                                                                                   \
		__asm__ volatile("auipc %0, 0\n"                                                   \
				 "sub %0, %0, %1\n"                                                \
				 "jr 12 + 8 * %6(%0)\n"                                            \
				 ".irp slot, 7, 6, 5, 4, 3, 2, 1\n"                                \
				 ".insn i %3, %4, %0, 4 * \\slot(%2)\n"                            \
				 "csrw %5 + \\slot, %0\n"                                          \
				 ".endr"                                                           \
				 : "=&r"(scratch)                                                  \
				 : "r"(8 * (end)), "r"(addresses), "i"(opcode), "i"(funct3),       \
				   "i"(MCU_CSR_PMPADDR0 + FIRST_ENTRY), "i"(SLOTS)                 \
				 : "memory");                                                      \
	})
#define LW_OPCODE 3
#define LW_FUNCT3 2

BUILD_ASSERT(!IS_ENABLED(CONFIG_RISCV_ISA_EXT_C), "the core has no compressed instructions");

/* A locked entry ignores its byte. The upper half of pmpcfg2 belongs to the library's blocks. */
static ALWAYS_INLINE void write_configs(uint32_t low, uint32_t high)
{
	uint32_t last = csr_read(pmpcfg2), changed = (last << 16 ^ high) >> 16;

	WRITE_CSR(MCU_CSR_PMPCFG0, low << 16);
	WRITE_CSR(MCU_CSR_PMPCFG0 + 1, low >> 16 | high << 16);
	if (unlikely(changed))
		WRITE_CSR(MCU_CSR_PMPCFG0 + 2, last ^ changed);
}

/* These come from ordinary memory, and a forged one must not be locked in. */
static ALWAYS_INLINE void write_ordinary(uint32_t last, const unsigned long *addresses,
					 const unsigned long *configs)
{
	const uint32_t allowed = ~IN_EACH_BYTE(MCU_PMP_LOCKED | MCU_PMP_SECURE);

	WRITE_ADDRESSES(last + 1, addresses, LW_OPCODE, LW_FUNCT3);
	write_configs(configs[0] & allowed, last < 4 ? 0 : configs[1] & allowed);
}

/* Zephyr calls this once for its fixed entries, and for threads while the protection is off. */
WRAP(void, z_riscv_write_pmp_entries, unsigned int start, unsigned int end, bool clear_the_rest,
     const unsigned long *addresses, const unsigned long *configs)
{
	ARG_UNUSED(clear_the_rest);
	if (IS_ENABLED(CONFIG_VEXLAB_SWITCHABLE) && start) {
		write_ordinary((end - 1) % SLOTS, addresses, configs);
		return;
	}
	WRITE_CSR(MCU_CSR_PMPADDR0 + FIRST_ENTRY, addresses[0]);
	WRITE_ADDRESSES(end, addresses, LW_OPCODE, LW_FUNCT3);
	write_configs(configs[0], end > 4 ? configs[1] : 0);
}

#ifdef CONFIG_PMP_STACK_GUARD

/*
 * Zephyr has prepared two entries: one that refuses the guard, and a last one that allows all else.
 * With MPRV set and MPP clear, the kernel's loads and stores obey them, as a user's would.
 */
HOT(guard)
WRAP(void, z_riscv_pmp_stackguard_enable, struct k_thread *thread)
{
	uint32_t last = (thread->arch.m_mode_pmp_end_index - 1) % SLOTS;

	csr_clear(mstatus, MSTATUS_MPRV | MSTATUS_MPP);
	write_ordinary(last, thread->arch.m_mode_pmpaddr_regs, thread->arch.m_mode_pmpcfg_regs);
#ifdef CONFIG_USERSPACE
	/* They would obey a key too. */
	if (GET(SECURE.loaded_keys) >> 4 * last & 15)
		vexlab_entries_load_keys(0);
#endif
	csr_set(mstatus, MSTATUS_MPRV);
}

#endif

#ifdef CONFIG_USERSPACE

#define WRITE_KEY(slot, keys) WRITE_CSR(CSR_MPMPKEY0 + FIRST_ENTRY + slot, (keys) >> 4 * slot & 15)

/* The code and the stack come first, and have no key. */
HOT(keys) __attribute__((noinline)) void vexlab_entries_load_keys(uint32_t keys)
{
	SET(SECURE.loaded_keys, keys);
	WRITE_KEY(2, keys);
	WRITE_KEY(3, keys);
	WRITE_KEY(4, keys);
	WRITE_KEY(5, keys);
	WRITE_KEY(6, keys);
	WRITE_KEY(7, keys);
}

HOT(load) void vexlab_entries_load(const struct thread_record *record)
{
	uint32_t keys = GET(record->keys);

	WRITE_ADDRESSES(GET(record->end), record->entries.addresses, LW_PT_OPCODE, LW_PT_FUNCT3);
	write_configs(GET(record->entries.configs[0]), GET(record->entries.configs[1]));
	if (keys != GET(SECURE.loaded_keys))
		vexlab_entries_load_keys(keys);
}

void vexlab_entries_clear(void)
{
	write_configs(0, 0);
}

#endif
