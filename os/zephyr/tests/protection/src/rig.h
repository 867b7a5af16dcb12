/* SPDX-License-Identifier: MIT */
/* Runs functions in user threads, and tells how each ended. The cases play the attacker's bug. */
#ifndef RIG_H
#define RIG_H

#include <zephyr/ztest.h>

#include <vexlab/zephyr.h>

#define BLOCK_BYTES 64
#define NOT_KILLED (-1)
#define WATCHDOG_CONTROL ((uint32_t *)DT_REG_ADDR(DT_ALIAS(watchdog0)))
#define WATCHDOG_REMAINING (WATCHDOG_CONTROL + 2)

enum {
	LOAD_FAULT = 5,
	STORE_FAULT = 7,
	ILLEGAL = 2,
	/* The causes of Zephyr's own checks are given as this plus its reason. */
	KILLED = 100,
	OOPS = KILLED + K_ERR_KERNEL_OOPS,
	OVERFLOW = KILLED + K_ERR_STACK_CHK_FAIL,
};

typedef void (*body_t)(uintptr_t argument);

/* Each case starts with both threads ended, both domains empty and every key free. */
extern struct k_thread threads[2];
extern struct k_mem_domain domains[2];
extern uint32_t blocks[4][BLOCK_BYTES / 4];
extern struct k_msgq queue;

void reset_the_rig(void *unused);
int add_block(int domain, int block, int key);
int remove_block(int domain, int block);
/* The thread is in the domain of the same number, and is not started. */
k_tid_t create(int thread, body_t body, uintptr_t argument);
/* This one stays in the domain that it inherits. */
k_tid_t create_in_place(int thread, body_t body, uintptr_t argument);
/* Lets it run to its end. Gives NOT_KILLED, or the cause. */
int finish(int thread);
int run(body_t body, uintptr_t argument);
/* Lets it run until it calls pause(). */
void run_to_pause(int thread);

/* Bodies, and a part of one. A number is that of a block. */
void pause(void);
void store(uintptr_t block);
void load(uintptr_t block);
void store_after_pause(uintptr_t block);
void send(uintptr_t block);
void receive(uintptr_t block);

/* An ordinary store in M-mode. It gives 0, or the cause of its fault. */
uint32_t poke(const volatile void *address, uint32_t value);

#endif
