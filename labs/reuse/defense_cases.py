"""Tokens. The programs are in cases.c, and tests/exploits shows that each attack there works."""

from vexlab.labs.rig import Rig, allowed, boundary, denied


@allowed
def linux_runs(rig: Rig) -> None:
    """Linux boots with tokens, and runs a pipeline"""
    rig.linux_runs_a_pipeline()


@allowed
def threads_and_exec(rig: Rig) -> None:
    """threads share a root, and exec gets a new one"""
    rig.program_succeeds("threads_and_exec")


@denied
def swap_root(rig: Rig) -> None:
    """the victim's mm->pgd is redirected"""
    rig.variant_misses("swap_root")


@denied
def swap_mm(rig: Rig) -> None:
    """the victim's task->mm is redirected"""
    rig.variant_misses("swap_mm")


@denied
def lend_our_token(rig: Rig) -> None:
    """the victim is given the attacker's token as well"""
    rig.variant_misses("lend_our_token")


@boundary
def forge_a_token(rig: Rig) -> None:
    """a token is forged outside the secure region"""
    rig.variant_misses("forge_a_token")


@boundary
def clear_mm(rig: Rig) -> None:
    """the victim is made to look like a kernel thread"""
    rig.variant_misses("clear_mm")


@boundary
def lie_about_the_loaded_mm(rig: Rig) -> None:
    """Linux is made to skip the write of satp"""
    rig.variant_misses("lie_about_the_loaded_mm")


@boundary
def kernel_thread_borrows(rig: Rig) -> None:
    """a real kernel thread may still borrow a process's root"""
    rig.program_succeeds("lend_to_a_kernel_thread")
