/* SPDX-License-Identifier: MIT */
/* The system calls. Each takes Linux's arguments, less the last ones if it has no use for them. */
#ifndef SYSCALL_H
#define SYSCALL_H

#include <stdint.h>

/* file.c, ramfs.c, pipe.c. There are no directories, so `folder` is ignored. */
long sys_read(unsigned descriptor, uint32_t buffer, uint32_t size);
long sys_write(unsigned descriptor, uint32_t buffer, uint32_t size);
long sys_readv(unsigned descriptor, uint32_t vector, unsigned count);
long sys_writev(unsigned descriptor, uint32_t vector, unsigned count);
long sys_pread(unsigned descriptor, uint32_t buffer, uint32_t size, uint32_t low, uint32_t high);
long sys_pwrite(unsigned descriptor, uint32_t buffer, uint32_t size, uint32_t low, uint32_t high);
long sys_llseek(unsigned descriptor, int32_t high, uint32_t low, uint32_t result, unsigned whence);
long sys_close(unsigned descriptor);
long sys_dup(unsigned descriptor);
long sys_dup3(unsigned descriptor, unsigned copy, unsigned flags);
long sys_fcntl(unsigned descriptor, unsigned command, unsigned argument);
long sys_ioctl(unsigned descriptor, unsigned request, uint32_t argument);
long sys_openat(int folder, uint32_t path, unsigned flags);
long sys_unlinkat(int folder, uint32_t path);
long sys_statx(int descriptor, uint32_t path, unsigned flags, unsigned mask, uint32_t result);
long sys_pipe2(uint32_t descriptors, unsigned flags);

/* mmap.c */
long sys_mmap(uint32_t start, uint32_t size, unsigned protection, unsigned flags);
long sys_munmap(uint32_t start, uint32_t size);
long sys_mprotect(uint32_t start, uint32_t size, unsigned protection);

/* process.c, exec.c, scheduler.c, signal.c */
long sys_clone(unsigned flags, uint32_t stack);
long sys_execve(uint32_t path, uint32_t arguments, uint32_t environment);
long sys_exit(int status);
long sys_waitid(unsigned kind, int pid, uint32_t result, unsigned options);
long sys_getpid(void);
long sys_getppid(void);
long sys_getuid(void);
long sys_sched_yield(void);
long sys_clock_gettime(int clock, uint32_t result);
long sys_clock_nanosleep(int clock, unsigned flags, uint32_t request, uint32_t remainder);
long sys_kill(int pid, unsigned signal);
long sys_sigaction(unsigned signal, uint32_t action, uint32_t previous);
long sys_sigprocmask(unsigned how, uint32_t set, uint32_t previous);
long sys_sigreturn(void);

/* lab.c, leaks.c, noise.c, keyring.c: see <ward/lab.h>. */
long sys_lab_briefing(uint32_t result);
long sys_lab_answer(uint32_t answer);
long sys_lab_lookup(uint32_t index, unsigned shift, unsigned row);
long sys_lab_park(uint32_t secret);
long sys_lab_noisy_lookup(uint32_t index, unsigned shift, unsigned row);
long sys_lab_encode(unsigned position, unsigned row);
long sys_key_add(uint32_t label, uint32_t bytes);
long sys_key_find(uint32_t label);
long sys_key_describe(unsigned id, uint32_t result);
long sys_key_check(unsigned id, uint32_t guess);
long sys_key_remove(unsigned id);

#endif
