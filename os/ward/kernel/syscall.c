// SPDX-License-Identifier: MIT
/* From a call's number to its function. Any other number gives ENOSYS, which musl works round. */

#include <sys/syscall.h>
#include "kernel.h"
#include "syscall.h"

/* Arguments travel in registers, so a function may ignore those that it does not declare. */
typedef long handler(uint32_t, uint32_t, uint32_t, uint32_t, uint32_t);

static void *const handlers[] = {
	[SYS_read] = sys_read,
	[SYS_write] = sys_write,
	[SYS_readv] = sys_readv,
	[SYS_writev] = sys_writev,
	[SYS_pread64] = sys_pread,
	[SYS_pwrite64] = sys_pwrite,
	[SYS__llseek] = sys_llseek,
	[SYS_close] = sys_close,
	[SYS_dup] = sys_dup,
	[SYS_dup3] = sys_dup3,
	[SYS_fcntl64] = sys_fcntl,
	[SYS_ioctl] = sys_ioctl,
	[SYS_openat] = sys_openat,
	[SYS_unlinkat] = sys_unlinkat,
	[SYS_statx] = sys_statx,
	[SYS_pipe2] = sys_pipe2,

	[SYS_mmap2] = sys_mmap,
	[SYS_munmap] = sys_munmap,
	[SYS_mprotect] = sys_mprotect,

	[SYS_clone] = sys_clone,
	[SYS_execve] = sys_execve,
	[SYS_exit] = sys_exit,
	[SYS_exit_group] = sys_exit,
	[SYS_waitid] = sys_waitid,
	[SYS_getpid] = sys_getpid,
	[SYS_gettid] = sys_getpid,
	[SYS_set_tid_address] = sys_getpid,
	[SYS_getppid] = sys_getppid,
	[SYS_getuid] = sys_getuid,
	[SYS_geteuid] = sys_getuid,
	[SYS_getgid] = sys_getuid,
	[SYS_getegid] = sys_getuid,
	[SYS_sched_yield] = sys_sched_yield,
	[SYS_clock_gettime64] = sys_clock_gettime,
	[SYS_clock_nanosleep_time64] = sys_clock_nanosleep,

	[SYS_kill] = sys_kill,
	[SYS_tkill] = sys_kill,
	[SYS_rt_sigaction] = sys_sigaction,
	[SYS_rt_sigprocmask] = sys_sigprocmask,
	[SYS_rt_sigreturn] = sys_sigreturn,

	[SYS_lab_briefing] = sys_lab_briefing,
	[SYS_lab_answer] = sys_lab_answer,
	[SYS_lab_lookup] = sys_lab_lookup,
	[SYS_lab_park] = sys_lab_park,
	[SYS_key_add] = sys_key_add,
	[SYS_key_find] = sys_key_find,
	[SYS_key_describe] = sys_key_describe,
	[SYS_key_check] = sys_key_check,
	[SYS_key_remove] = sys_key_remove,
	[SYS_lab_noisy_lookup] = sys_lab_noisy_lookup,
	[SYS_lab_encode] = sys_lab_encode,
};

void system_call(void)
{
	uint32_t *registers = current->registers;
	uint32_t number = registers[A7];
	handler *call = NULL;

	registers[PC] += 4;
	if (number < COUNT_OF(handlers)) {
		barrier();
		call = handlers[number];
	}
	registers[A0] = call ? call(registers[A0], registers[A1], registers[A2], registers[A3],
				    registers[A4])
			     : -ENOSYS;
}
