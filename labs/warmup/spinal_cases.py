"""Who may flush the TLB."""

from vexlab.labs.rig import Rig, allowed, boundary, denied, expect
from vexlab.sim.directed.architecture import M, S, Status, U
from vexlab.sim.directed.hart import illegal

FLUSH = "sfence.vma"


@allowed
def supervisor_flushes(rig: Rig) -> None:
    """S-mode flushes the TLB"""
    with rig.hart() as hart:
        hart.do(FLUSH, mode=S)


@allowed
def linux_runs(rig: Rig) -> None:
    """Linux boots and runs a pipeline"""
    rig.linux_runs_a_pipeline()


@denied
def user_flushes(rig: Rig) -> None:
    """U-mode flushes the TLB"""
    with rig.hart() as hart:
        expect(hart.run(FLUSH, mode=U), illegal(FLUSH), f"{FLUSH} in U-mode")


@denied
def supervisor_flushes_under_tvm(rig: Rig) -> None:
    """S-mode flushes it while TVM is set"""
    with rig.hart() as hart:
        expect(hart.run(FLUSH, mode=S, status=Status.TVM), illegal(FLUSH), f"{FLUSH} under TVM")


@boundary
def machine_ignores_tvm(rig: Rig) -> None:
    """TVM does not bind M-mode"""
    with rig.hart() as hart:
        hart.do(FLUSH, mode=M, status=Status.TVM)


@boundary
def one_page_counts_too(rig: Rig) -> None:
    """flushing one page is as privileged as flushing all"""
    with rig.hart() as hart:
        expect(hart.run(f"{FLUSH} a0", mode=U), illegal(f"{FLUSH} a0"), f"{FLUSH} a0 in U-mode")


@boundary
def other_instructions_run(rig: Rig) -> None:
    """other instructions still run in U-mode, and under TVM"""
    with rig.hart() as hart:
        for mode in (U, S):
            expect(hart.run("addi a0, a0, 1", 1, mode=mode, status=Status.TVM), 2, "an addition")


@boundary
def proof(rig: Rig) -> None:
    """the rule is proved for every mode and every form of the instruction"""
    rig.core_obeys("flushes", "other-system-instructions", "ordinary-instructions", "accesses-run")
