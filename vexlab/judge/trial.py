"""One run of one program, judged against one attack's goal. Every system uses this one loop."""

from abc import ABC, abstractmethod
from contextlib import ExitStack
from pathlib import Path
from typing import Generic, TypeVar

from vexlab.judge import own_stops, rule_files
from vexlab.judge.base_scene import BaseScene
from vexlab.judge.onlooker import Onlooker, Start
from vexlab.judge.trial_record import Record
from vexlab.model.attacks import Attack
from vexlab.model.defenses import Defenses
from vexlab.model.verdict import Verdict
from vexlab.sim.guest import Ending, Guest, Result

SystemsGuest = TypeVar("SystemsGuest", bound=Guest)


class Trial(ABC, Generic[SystemsGuest]):
    """A system says how to make its guest, how to arm it, and what its rules may look at."""

    def __init__(self, attack: Attack, program: bytes, defenses: Defenses, seed: int) -> None:
        self.attack, self.program, self.defenses, self.seed = attack, program, defenses, seed
        # The program's exit status, once it has been judged. None if it did not exit.
        self.status: int | None = None
        # The machine's cycles from which the verdict's count, and from which the limit does.
        self.first_cycle = self.limit_from = 0

    @abstractmethod
    def _new_guest(self, cleanup: ExitStack) -> SystemsGuest:
        """Makes the guest. Whatever it needs for as long as it lives goes into `cleanup`."""

    @abstractmethod
    def _arm(self, guest: SystemsGuest) -> Result:
        """Loads the program, and runs until the targets are drawn. It then ends with STOPPED."""

    @abstractmethod
    def _scene(self, record: Record, guest: SystemsGuest, onlooker: Onlooker) -> BaseScene: ...

    def _debugged_programs(self) -> tuple[bytes | None, list[Path]]:
        """Gives the attacker's program, and any other that a debugger should know of."""
        return self.program, []

    def _enabled(self) -> list[str]:
        """Lists the defenses that are on, as this system knows them."""
        return list(self.defenses.enabled)

    def _cycles_left(self, guest: Guest) -> int:
        return max(0, self.limit_from + self.attack.cycle_limit - guest.machine.cycles)

    def judge(self, onlooker: Onlooker | None = None) -> Verdict:
        onlooker = onlooker or Onlooker()
        record = Record(self.attack, self.defenses, self.seed, self._enabled())
        output = bytearray()
        users = [folder.path for folder in self.defenses.added]
        users += [] if self.attack.is_ours else [self.attack.folder]

        with rule_files.naming_faults_in(users), ExitStack() as cleanup:
            rules = [rule_files.watch_function(file) for file in self.attack.rule_files]
            guest = self._new_guest(cleanup)
            cleanup.enter_context(guest)
            guest.write_output = lambda _channel, data: output.extend(data)
            result = self._arm(guest)
            record.start = self.first_cycle
            onlooker.on_start(Start(guest, self.first_cycle, *self._debugged_programs()))
            if result.ending is Ending.STOPPED:
                scene = self._scene(record, guest, onlooker)
                onlooker.on_scene(scene)
                for watch in rules:
                    watch(scene)
                own_stops.watch(scene)
                result = guest.resume(self._cycles_left(guest))
            onlooker.on_finished()
            self.status = result.status
            cycles = guest.machine.cycles - self.first_cycle
            if result.ending is Ending.PANIC and onlooker.wants_last_words:
                record.evidence.panic = guest.panic_message()
            return record.verdict(cycles, guest.in_words(result), bytes(output))
