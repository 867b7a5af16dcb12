/* SPDX-License-Identifier: MIT */
/*
 * What the kernel's files offer one another. A uint32_t address is a process's, and is untrusted.
 * Errors are negative errno values. The C library supplies constants and string functions only.
 */
#ifndef KERNEL_H
#define KERNEL_H

#include <errno.h>
#include <string.h>
#include <vexlab/host_port.h>
#include <ward/lab.h>
#include "domain.h"
#include "file.h"
#include "process.h"

#define COUNT_OF(array) (sizeof(array) / sizeof(*(array)))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define PAGE_DOWN(address) ((address) & -PAGE_BYTES)
#define PAGE_UP(address) PAGE_DOWN((address) + PAGE_BYTES - 1)

#define csr_read(name)                                                                             \
	({                                                                                         \
		uint32_t value_;                                                                   \
		__asm__ volatile("csrr %0, " #name : "=r"(value_));                                \
		value_;                                                                            \
	})
#define csr_write(name, value) __asm__ volatile("csrw " #name ", %0" : : "r"(value) : "memory")

/* Values of scause. */
enum cause {
	ILLEGAL_INSTRUCTION = 2,
	BREAKPOINT = 3,
	MISALIGNED_LOAD = 4,
	MISALIGNED_STORE = 6,
	USER_ECALL = 8,
	FETCH_PAGE_FAULT = 12,
	LOAD_PAGE_FAULT = 13,
	STORE_PAGE_FAULT = 15,
};

static inline pte_t entry_for(const void *page, unsigned flags)
{
	return ((uint32_t)page - KERNEL_OFFSET) >> 2 | flags;
}

/* Null if the entry names no page. */
static inline void *page_in(pte_t entry)
{
	return entry >> 10 ? (void *)((entry >> 10) * PAGE_BYTES + KERNEL_OFFSET) : NULL;
}

/* The strings of a command: first its arguments, then its environment. */
struct arguments {
	uint32_t count, environment_count, size;
	char text[PAGE_BYTES];
};

/* Each file's contents start on a page of their own. */
struct boot_file {
	char path[MAX_PATH];
	uint32_t offset, size;
};

/* The tool writes this before reset. */
struct boot_parameters {
	uint32_t transient, mode, free_offset;
	uint32_t has_victim, aim_at_victim, value, noise;
	uint8_t kernel_secret[SECRET_BYTES];
	struct arguments command;
	uint32_t file_count;
	struct boot_file files[];
};

/* domain.c */
void domains_init(enum mode chosen);
void domain_create(struct process *process);
void expose(struct process *process, const void *page);
void hide(struct process *process, const void *page);

/* world_switch.c. It is true if the instruction should be tried again. */
bool switch_world_at_fault(uint32_t cause);

/* pages.c */
void pages_init(void *first_free);
void *page_alloc(void);
void page_free(void *page);
void *page_take(struct process *process);
void page_give_back(struct process *process, void *page);
void pool_drain(struct process *process);

/* memory.c */
pte_t *user_entry(struct process *process, uint32_t address, bool create);
uint8_t *user_byte(struct process *process, uint32_t address, unsigned rights);
long copy_to_process(struct process *process, uint32_t to, const void *from, uint32_t size);
long copy_to_user(uint32_t to, const void *from, uint32_t size);
long copy_from_user(void *to, uint32_t from, uint32_t size);
long string_from_user(char *to, uint32_t from, uint32_t room);
long memory_copy(struct process *child);
void memory_release(struct process *process);

/* mmap.c */
long reserve(struct process *process, uint32_t start, uint32_t size, unsigned rights);
long map_shared_pages(struct process *process);

/* process.c, exec.c, scheduler.c, signal.c */
struct process *process_create(void);
_Noreturn void process_exit(int wait_status);
long load_program(struct process *process, struct inode *program, const struct arguments *command);
void make_runnable(struct task *task);
void schedule(void);
long sleep_on(const void *event);
void wake_up(const void *event);
void on_tick(void);
void signal_fault(int signal, uint32_t address);
void signal_deliver(void);
extern struct process *main_process;

/* host.c */
_Noreturn void panic(const char *message);
_Noreturn void halt(void);
_Noreturn void report_exit(int wait_status);
void console_hex(const char *name, uint32_t value);

/* The size has a cache line to itself, so that nothing else on the way to its check fetches it. */
struct lookup_array {
	_Alignas(LINE_BYTES) uint32_t size;
	_Alignas(LINE_BYTES) uint8_t bytes[LINE_BYTES];
};

/* lab.c, leaks.c, noise.c, keyring.c, syscall.c */
void lab_init(struct boot_parameters *boot);
uint8_t encode(const uint8_t secret[SECRET_BYTES], unsigned position, unsigned row);
void noise_init(uint32_t seed);
const uint8_t *keyring_install(const uint8_t bytes[SECRET_BYTES]);
void system_call(void);
extern struct briefing lab_briefing;
extern struct lookup_array lookup_array;
extern lookup_row lookup_shared[LOOKUP_ROWS];

#endif
