"""Tokens. The programs are in cases.c, and tests/exploits shows that each attack there works."""

from vexlab.labs.alarms import AlarmWatch
from vexlab.labs.rig import Rig, allowed, boundary, denied
from vexlab.systems.tasks import CASE_CYCLES

ALARM = "token_alarm"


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
    rig.alarm_comes_first(ALARM, "swap_root")


@denied
def swap_mm(rig: Rig) -> None:
    """the victim's task->mm is redirected"""
    rig.alarm_comes_first(ALARM, "swap_mm")


@denied
def lend_our_token(rig: Rig) -> None:
    """the victim is given the attacker's token as well"""
    rig.alarm_comes_first(ALARM, "lend_our_token")


@boundary
def forge_a_token(rig: Rig) -> None:
    """a token is forged outside the secure region"""
    rig.alarm_comes_first(ALARM, "forge_a_token")


@boundary
def neighbours_of_the_root(rig: Rig) -> None:
    """the victim's mm->pgd is moved by one page, down or up"""
    rig.alarm_comes_first(ALARM, "lower_the_root")
    rig.alarm_comes_first(ALARM, "raise_the_root")


@boundary
def clear_mm(rig: Rig) -> None:
    """the victim is made to look like a kernel thread"""
    rig.alarm_comes_first(ALARM, "clear_mm")


@boundary
def lie_about_the_loaded_mm(rig: Rig) -> None:
    """Linux is made to skip the write of satp"""
    rig.alarm_comes_first(ALARM, "lie_about_the_loaded_mm")


@boundary
def kernel_thread_borrows(rig: Rig) -> None:
    """a real kernel thread may still borrow a process's root"""
    rig.program_succeeds("lend_to_a_kernel_thread")


@boundary
def pass_for_a_kernel_thread(rig: Rig) -> None:
    """the victim is given a token that has no root"""
    rig.alarm_comes_first(ALARM, "lend_a_free_token")
    rig.alarm_comes_first(ALARM, "clear_mm_and_lend_a_free_token")


@boundary
def misdirect_a_kernel_thread(rig: Rig) -> None:
    """a kernel thread is pointed at a table that is nobody's root"""
    watch, program = AlarmWatch(ALARM), rig.program("misdirect_a_kernel_thread")
    with rig.guest() as guest:
        watch.follow(guest)
        result = guest.run_program(
            program, [hex(guest.symbols["kthreadd_task"])], limit=CASE_CYCLES
        )
        watch.expect_in_time(guest.in_words(result))
