/* SPDX-License-Identifier: MIT */
/* The one system call that is vulnerable on purpose: it loads or stores any word, in M-mode. */
#ifndef BUG_H
#define BUG_H

#include <stdbool.h>
#include <stdint.h>

#include <zephyr/toolchain.h>

/* A load gives the word, and a store gives 1. After a fault, which is reported, each gives 0. */
__syscall uint32_t any_access(bool stores, uintptr_t address, uint32_t value);

#include <zephyr/syscalls/bug.h>

#endif
