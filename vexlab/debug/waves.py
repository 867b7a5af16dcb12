"""Waveforms of the cycles around the moment that decided an attack.

The run is made twice. The same seed gives the same run, so the first says when to start recording
in the second, which has a slower simulator.
"""

import tempfile
from pathlib import Path

from vexlab.base import machine_faults, progress
from vexlab.base.errors import LabError
from vexlab.base.user_files import write_user_file
from vexlab.judge.onlooker import Onlooker, Start
from vexlab.model.attacks import Attack
from vexlab.model.defenses import Defenses
from vexlab.model.verdict import Verdict
from vexlab.systems.registry import system_of

CYCLES_BEFORE, CYCLES_AFTER = 200, 50


class _Recorder(Onlooker):
    wants_last_words = False

    def __init__(self, file: Path, cycle: int) -> None:
        self._file, self._cycle = file, cycle

    def on_start(self, start: Start) -> None:
        machine = start.guest.machine
        moment = start.first_cycle + self._cycle
        machine.at_cycle(moment - CYCLES_BEFORE, lambda: machine.record_waves(self._file))
        machine.at_cycle(moment + CYCLES_AFTER, start.guest.stop)


def record(
    file: Path, attack: Attack, program: bytes, defenses: Defenses, verdict: Verdict
) -> None:
    """Repeats the run that gave `verdict`, and writes its decisive cycles as a VCD file."""
    evidence = verdict.evidence
    decisive = (
        evidence.steps[-1].seen or evidence.compromise or evidence.stop or evidence.last_fault
    )
    if decisive is None:
        raise LabError(
            "The run reached no goal and took no fault, so there is no moment to record.",
            "Use --gdb to follow it instead.",
        )
    trial = system_of(attack).trial(attack, program, defenses, verdict.seed, waves=True)
    # Verilator would end the process if it could not write, so it gets a place that has room.
    machine_faults.require_health()
    with tempfile.NamedTemporaryFile() as draft:
        trial.judge(_Recorder(Path(draft.name), decisive.cycle))
        write_user_file(file, draft.read())
    progress.say(f"wrote {file}, with the {CYCLES_BEFORE} cycles before cycle {decisive.cycle:,}")
