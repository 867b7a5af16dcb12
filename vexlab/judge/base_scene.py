"""What rules can report on every system: a step, the goal's effect, and a stopping event.

A scene begins when the guest is armed. The attacker has not run yet, so what is read from memory at
that moment can be trusted.
"""

from collections.abc import Callable

from vexlab.base.errors import unknown_name
from vexlab.judge.onlooker import Finding, Onlooker
from vexlab.judge.sketch import Sketch, Subjects
from vexlab.judge.trial_record import Record
from vexlab.model.riscv import ACCESS_FAULTS, Privilege, Register
from vexlab.model.verdict import Compromise, Sighting, Step, Stop
from vexlab.sim.events import Event, Kind
from vexlab.sim.guest import Guest
from vexlab.sim.pmp import deciding_region

_EVENT_NAMES = {Kind.STORE: "store", Kind.LOAD: "load", Kind.TRAP: "trap", Kind.RETIRE: "call"}


class BaseScene:
    # The functions of the planted bug, which only an attacker calls.
    bug_functions: tuple[str, ...] = ()

    def __init__(self, record: Record, guest: Guest, onlooker: Onlooker) -> None:
        self.guest, self.machine, self.symbols = guest, guest.machine, guest.symbols
        self.record, self.onlooker, self.edition = record, onlooker, record.attack.edition
        self.defenses, self.evidence = record.defenses, record.evidence
        self._steps = {step.name: step for step in self.evidence.steps}
        self._awaits_signature = False
        for cause in ACCESS_FAULTS:
            self.machine.watch(Kind.TRAP, self._on_fault, number=cause)

    @property
    def cycle(self) -> int:
        return self.machine.cycles - self.record.start

    def physical(self, kernel_address: int) -> int:
        return self.guest.physical(kernel_address)

    def focus_on(self, root: int, virtual: int, meaning: str) -> None:
        """Has a report walk this address, and say that it is `meaning`."""
        self.onlooker.on_focus(root, virtual)
        self.onlooker.on_meaning(virtual, meaning)

    def draw(self, sketch: Sketch, subjects: Subjects) -> None:
        """Draws the memory that a replay should show."""
        if subjects.focus:
            sketch.walk(subjects.focus_root, subjects.focus)

    def guard_of(self, physical: int) -> str:
        """Says what keeps ordinary stores from this address, if anything does."""
        region = deciding_region(self.machine, physical)
        return "secure region" if region and region.is_secure else ""

    def wanted_value(self, briefed: int) -> int:
        """Applies the course's variation to this run's value.

        A goal that has no value counts only after the program has stored the varied one.
        """
        attack = self.record.attack
        if attack.variation is None:
            return briefed
        wanted = attack.variation.apply(briefed)
        if not attack.goal_has_value:
            self._awaits_signature = True
            self.machine.watch(
                Kind.STORE, self._on_signed, value=wanted, privileges=[Privilege.USER]
            )
        return wanted

    def _on_signed(self, _store: Event) -> None:
        self._awaits_signature = False

    def _sighting(self, event: Event, value: int) -> Sighting:
        return Sighting(self.cycle, event.pc, event.address, event.physical, value)

    def _on_fault(self, trap: Event) -> None:
        self.evidence.last_fault = self._sighting(trap, trap.number)

    def _step(self, name: str) -> Step:
        if name not in self._steps:
            raise unknown_name(f"step of {self.record.attack.name}", name, self._steps)
        return self._steps[name]

    def reached(self, name: str, event: Event) -> None:
        """Records a step. The last step is the goal, and ends the run."""
        # A challenge borrows other attacks' rules, and has no use for their steps.
        if not self.record.attack.techniques:
            self._reach(self._step(name), event)

    def _reach(self, step: Step, event: Event) -> None:
        is_goal = step is self.evidence.steps[-1]
        if is_goal and self._awaits_signature and self.edition:
            self.record.remark = "The goal was reached, but your proof had not been stored first"
        if self.record.is_forfeit or (is_goal and self._awaits_signature):
            return
        if not step.reached:
            step.reached = True
            step.seen = self._sighting(event, event.value)
            self.onlooker.on_finding(
                Finding("goal" if is_goal else "step", step.description, event.pc, event.physical)
            )
        if is_goal:
            self._note_compromise(event, self.record.attack.goal)
            self.onlooker.on_decided(event.address)
            self.guest.stop()

    def has_reached(self, name: str) -> bool:
        return not self.record.attack.techniques and self._step(name).reached

    def compromised(self, event: Event, effect: str) -> None:
        """Records that the goal's effect has come about, by any route. `effect` says so in words.

        The run goes on, since the attack's own technique may follow. In a challenge it is the goal.
        """
        if self.record.attack.techniques:
            self._note_compromise(event, effect)
            self._reach(self.evidence.steps[-1], event)
        elif self.evidence.compromise is None:
            self._note_compromise(event, effect)
            self.onlooker.on_finding(Finding("step", effect, event.pc, event.physical))
            self.onlooker.on_decided(event.address)

    def harmed(self, harm: str) -> None:
        """Records damage that falls short of the goal's effect. The run is then not blocked."""
        self.record.harm = self.record.harm or harm

    def forfeit(self, broken_rule: str) -> None:
        """Ends the run as failed, because the program did what the task rules out."""
        self.record.remark = self.record.remark or broken_rule
        self.record.is_forfeit = True
        self.guest.stop()

    def withhold_briefing(self, *functions: str) -> None:
        """Has a call of any of these end the run, if the attack is not to be briefed."""
        for function in () if self.record.attack.briefed else functions:
            self.guest.on_call(function, lambda _: self.forfeit("This task has no briefing"))

    def _note_compromise(self, event: Event, effect: str) -> None:
        if self.evidence.compromise is None:
            mode = Privilege(event.privilege)
            function = None if mode is Privilege.USER else self.symbols.function_at(event.pc)
            self.evidence.compromise = Compromise(
                *(effect, _EVENT_NAMES.get(Kind(event.kind), "instruction"), self.cycle, event.pc),
                f"{function}()" if function else f"{mode.name[0]}-mode",
                *(event.address, event.physical, event.value),
            )

    def stopped_by(
        self,
        defense: str,
        event: str,
        pc: int,
        virtual: int,
        physical: int,
        check: str,
        described: tuple[str, str] | None = None,
    ) -> None:
        """Records a stopping event, if it is the first and its defense is on.

        `check` explains it. `described` gives the instruction and the source of a pc in U-mode.
        """
        if defense not in self.defenses.choices:
            # An attack may know of a defense in another folder that this run was not given.
            if defense not in self.record.attack.stops:
                raise unknown_name("defense", defense, self.defenses.choices)
        elif self.evidence.stop is None and defense in self.defenses:
            if self.evidence.compromise is None:
                self.onlooker.on_decided(virtual)
            self.onlooker.on_finding(Finding("stop", f"{defense}: {check}", pc, physical))
            instruction, source = described or self.symbols.describe(pc)
            self.evidence.stop = Stop(
                defense, event, self.cycle, pc, instruction, source, virtual, physical, check
            )

    def on_kernel_alarm(self, function: str, callback: Callable[[int, int, int], None]) -> None:
        """Calls back when the kernel calls `function`, with the caller's pc and two arguments.

        A kernel that was built without the function never calls it.
        """

        def on_entry(_retire: Event) -> None:
            registers = (Register.RA, Register.A0, Register.A1)
            returns_to, first, second = map(self.machine.register, registers)
            callback(returns_to - 4, first, second)

        if function in self.symbols:
            self.guest.on_call(function, on_entry)
