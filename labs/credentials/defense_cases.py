"""Authenticated pointers. The programs are in cases.c, and tests/exploits shows that each works."""

from vexlab.base.errors import Mismatch
from vexlab.labs.rig import Rig, allowed, boundary, denied
from vexlab.systems.tasks import CASE_CYCLES, expect_success


def _is_noticed(rig: Rig, function: str, attack: str = "cred-swap") -> None:
    rig.alarm_comes_first("cred_alarm", function, attack)


@allowed
def linux_runs(rig: Rig) -> None:
    """Linux boots with xmp-cred, and runs a pipeline"""
    rig.linux_runs_a_pipeline()


@allowed
def threads_and_exec(rig: Rig) -> None:
    """threads share credentials, and exec gets new ones"""
    rig.program_succeeds("threads_and_exec")


@allowed
def change_identity(rig: Rig) -> None:
    """root changes its uids, and acts with another for one call"""
    with rig.guest() as guest:
        program = rig.program("change_identity")
        expect_success(guest.run_program(program, uid=0, limit=CASE_CYCLES), guest)


@denied
def swap(rig: Rig) -> None:
    """a task points itself at root's credentials"""
    _is_noticed(rig, "swap")


@denied
def inject(rig: Rig) -> None:
    """a task points itself at forged credentials"""
    _is_noticed(rig, "inject", "cred-inject")


@boundary
def swap_with_the_tag(rig: Rig) -> None:
    """root's tag and process ID are copied along with its pointers"""
    _is_noticed(rig, "swap_with_the_tag")


@boundary
def swap_real_cred(rig: Rig) -> None:
    """only real_cred is changed"""
    _is_noticed(rig, "swap_real_cred")


@boundary
def swap_during_a_call(rig: Rig) -> None:
    """the pointer is changed while its task sleeps in a system call"""
    _is_noticed(rig, "swap_during_a_call")


@boundary
def swap_both(rig: Rig) -> None:
    """both pointers are changed alike, and the tag is left alone"""
    _is_noticed(rig, "swap_both")


@boundary
def tag_is_keyed(rig: Rig) -> None:
    """the tag cannot be computed without the key, which differs in each run"""
    program, seen = rig.program("print_own_tag"), []
    for _run in range(2):
        with rig.guest() as guest:
            result = guest.run_program(program, limit=CASE_CYCLES)
            expect_success(result, guest)
            seen.append(result.stdout)
    if seen[0] == seen[1]:
        raise Mismatch("a task had the same tag under two different keys")
