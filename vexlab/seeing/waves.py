"""Waveforms of the cycles around the moment that decided an attack.

The run is made twice. The same seed gives the same run, so the first says when to start recording
in the second, which has a slower simulator.
"""

from dataclasses import replace
from pathlib import Path

from vexlab import progress
from vexlab.attacks import Attack
from vexlab.build import boot, simulator
from vexlab.errors import LabError
from vexlab.guest import Guest
from vexlab.judge.onlooker import Onlooker
from vexlab.judge.trial import judge
from vexlab.judge.verdict import Verdict
from vexlab.user_files import write_user_file

CYCLES_BEFORE, CYCLES_AFTER = 200, 50


class _Recorder(Onlooker):
    def __init__(self, file: Path, cycle: int) -> None:
        self._file, self._cycle = file, cycle

    def on_restored(self, guest: Guest) -> None:
        machine = guest.machine
        moment = machine.cycles + self._cycle
        machine.at_cycle(moment - CYCLES_BEFORE, lambda: machine.record_waves(self._file))
        machine.at_cycle(moment + CYCLES_AFTER, guest.stop)


def record(
    file: Path, attack: Attack, program: bytes, system: boot.System, verdict: Verdict
) -> None:
    goal, stop = verdict.evidence.steps[-1].seen, verdict.evidence.stop
    decisive = goal or stop or verdict.evidence.last_fault
    if decisive is None:
        raise LabError(
            "The run reached no goal and took no fault, so there is no moment to record.",
            "Use --gdb to follow it instead.",
        )
    write_user_file(file, b"")
    recording = replace(system.images, simulator=simulator.library(waves=True))
    slow_system = boot.system(system.defenses, recording)
    judge(attack, program, slow_system, verdict.seed, _Recorder(file, decisive.cycle))
    progress.say(f"wrote {file}, with the {CYCLES_BEFORE} cycles before cycle {decisive.cycle:,}")
