"""Turns the probe's events into the frames of a replay. It knows nothing of any one attack."""

import tempfile
from itertools import islice
from pathlib import Path

from vexlab.build.programs import MAX_PROGRAM_BYTES
from vexlab.debug.backtrace import Backtraces, ThreadState
from vexlab.debug.replay import places, words
from vexlab.debug.replay.cache_use import CacheUse, line_of
from vexlab.debug.replay.frames import Frame, Frames, Picture
from vexlab.debug.replay.pictures import Painter
from vexlab.debug.replay.places import Listing
from vexlab.judge.base_scene import BaseScene
from vexlab.judge.onlooker import Finding, Onlooker, Start
from vexlab.judge.sketch import PAGE, Subjects
from vexlab.model.riscv import Cause, Csr, Privilege, Pte, Register, page_of
from vexlab.sim import paging
from vexlab.sim.elf import Executable
from vexlab.sim.events import Event, Kind
from vexlab.sim.guest import ProgramGuest
from vexlab.sim.symbols import Symbols

_USER = [Privilege.USER]
_PAGE_FAULTS = (Cause.FETCH_PAGE_FAULT, Cause.LOAD_PAGE_FAULT, Cause.STORE_PAGE_FAULT)
_WRITABLE = Pte.V | Pte.R | Pte.W | Pte.A | Pte.D
_EXCEPTIONS = range(32)
_FRAME_BYTES = 256
_MAX_CALLERS, _MAX_WATCHED_WORDS, _MAX_TIMINGS = 8, 256, 128


class Recorder(Onlooker):
    def __init__(self, listing: Listing | None = None) -> None:
        self.listing, self.frames = listing, Frames()
        self._painter: Painter | None = None
        self._subjects = Subjects()
        self._backtraces: Backtraces | None = None
        self._cache: CacheUse | None = None
        self._watched: set[int] = set()
        # The calls that led to the attacker's last trap, if the attacker is in the kernel.
        self._callers: list[int] = []
        self._open_window: Frame | None = None
        self._last_store: tuple[int, Event] | None = None

    def on_start(self, start: Start) -> None:
        self._start, self._guest, self._machine = start, start.guest, start.guest.machine

    @property
    def _cycle(self) -> int:
        return self._machine.cycles - self._start.first_cycle

    def on_focus(self, root: int, virtual: int) -> None:
        self._subjects = Subjects(focus_root=root, focus=virtual)
        if self._painter:
            self._painter.learn(focus_root=root, focus=virtual)

    def on_scene(self, scene: BaseScene) -> None:
        machine, self._painter = self._machine, Painter(scene, self._subjects)
        self._bug = [scene.symbols.extent(name) for name in scene.bug_functions]
        if contents := self.listing.with_symbols if self.listing else self._start.program:
            program = Executable(Path("attack"), MAX_PROGRAM_BYTES, contents)
            self._backtraces = Backtraces(machine, program)
            if self._guest.has_transient_window:
                self._cache = CacheUse(machine, program, self._on_timing)
        for code in self._bug:
            for kind in (Kind.LOAD, Kind.STORE):
                machine.watch(kind, self._on_access, pc=code)
        machine.watch(Kind.TRAP, self._on_trap, number=_EXCEPTIONS)
        machine.watch(Kind.CSR_WRITE, self._on_switch, number=Csr.SATP)
        machine.watch(
            Kind.CSR_WRITE, self._painter.outdate, number=range(Csr.PMPCFG0, Csr.PMPADDR0)
        )
        machine.watch(Kind.KEY_WRITE, self._on_key_write)
        machine.watch(Kind.TRANSIENT_LOAD, self._on_transient_load)
        machine.watch(Kind.WINDOW_CLOSED, self._on_window_closed)
        self._add("start", "The attack is about to begin.")

    def _watch_words(self, picture: Picture) -> None:
        """A word in the picture may be reached by any code, through any mapping."""
        assert self._painter
        for box in picture.boxes:
            for word in {row.physical for row in box.rows} - self._watched - {0}:
                if len(self._watched) < _MAX_WATCHED_WORDS:
                    self._watched.add(word)
                    span = range(word, word + 4)
                    self._machine.watch(Kind.STORE, self._on_drawn_word, physical=span)
                    if box.level == PAGE:
                        self._machine.watch(
                            Kind.LOAD, self._on_drawn_word, physical=span, privileges=_USER
                        )

    def _add(
        self, kind: str, text: str, event: Event | None = None, picture: Picture | None = None
    ) -> Frame:
        assert self._painter
        frame = Frame(self._cycle, kind, text, picture or self._painter.now())
        frame.cache = self._cache.lines if self._cache else ""
        if event:
            frame.physical = event.physical
            frame.pmp_entry = event.pmp.entry if event.pmp.matched else None
            if event.privilege == Privilege.USER:
                frame.callers = self._own_calls(event.pc)
            else:
                frame.kernel_pc, frame.callers = event.pc, self._callers
        self._watch_words(frame.picture)
        return self.frames.add(frame)

    def _own_calls(self, pc: int) -> list[int]:
        """Gives nothing if this instruction of U-mode's is another program's."""
        state = ThreadState.of(self._machine, pc)
        if not (self._backtraces and self._backtraces.holds(state.root, pc)):
            return []
        return list(islice(self._backtraces.calls(state), _MAX_CALLERS))

    def _note_alias(self, access: Event) -> None:
        assert self._painter
        known = self._painter.subjects
        if known.focus and access.address and page_of(access.address) != page_of(known.focus):
            target = paging.translate(self._machine, known.focus_root, known.focus)
            if target and access.physical & ~3 == target & ~3:
                self._painter.learn(alias=access.address)

    def _is_housekeeping(self, access: Event) -> bool:
        """The bug's functions also read their request, which lies in the frame of their caller."""
        return access.address - self._machine.register(Register.SP) in range(_FRAME_BYTES)

    def _on_access(self, access: Event) -> None:
        assert self._painter
        by_bug = access.privilege != Privilege.USER
        if by_bug and self._is_housekeeping(access):
            return
        if by_bug and self.frames.last and self.frames.last.kind == "call":
            self.frames.take_back()
        self._note_alias(access)
        is_store = access.kind == Kind.STORE
        picture = self._painter.after(access) if is_store else None
        text = words.of_access(access, "The bug" if by_bug else "A program")
        self._add("store" if is_store else "load", text, access, picture)

    def _on_drawn_word(self, access: Event) -> None:
        assert self._painter
        if access.privilege == Privilege.USER:
            self._on_access(access)
        else:
            self._painter.outdate()
            self._last_store = self._cycle, access
            self._draw_the_goals_store()

    def _draw_the_goals_store(self) -> None:
        """The judge sees a store before RAM does, and may be told of it before us or after."""
        frame = self.frames.last
        if self._painter and self._last_store and frame and frame.kind == "judged":
            cycle, store = self._last_store
            is_goal = any(finding.kind == "goal" for finding in frame.findings)
            if is_goal and cycle == frame.cycle:
                frame.picture = self._painter.after(store)

    def _on_trap(self, trap: Event) -> None:
        assert self._painter
        in_user = trap.privilege == Privilege.USER
        if in_user:
            self._callers = self._own_calls(trap.pc)
        if in_user and self._callers and not self._painter.subjects.task:
            task = self._guest.user_task if isinstance(self._guest, ProgramGuest) else 0
            self._painter.learn(task=task, root=paging.loaded_root(self._machine))
        if trap.number == Cause.USER_ECALL:
            if self._callers:
                number = (
                    self._machine.register(Register.A7) if self._guest.has_page_tables else None
                )
                self._add("call", words.of_call(number), trap).is_routine = True
            return
        is_bugs = any(trap.pc in code for code in self._bug)
        is_notable = trap.number in self._guest.notable_traps or bool(trap.key_refused)
        is_paging = trap.number in _PAGE_FAULTS and not (is_notable or is_bugs)
        if is_bugs or is_notable or (is_paging and in_user and self._callers):
            if is_bugs and self.frames.last and self.frames.last.kind == "call":
                self.frames.take_back()
            frame = self._add("trap", words.of_trap(trap), trap)
            frame.is_routine = is_paging and not self._is_near_the_focus(trap)
            frame.is_refused = not frame.is_routine
            if frame.is_refused and self._is_stale(trap):
                frame.text += " The tables allow this by now, but the TLB has the old entry."

    def _is_stale(self, trap: Event) -> bool:
        if trap.number != Cause.STORE_PAGE_FAULT or trap.key_refused:
            return False
        entries = paging.walk(self._machine, paging.loaded_root(self._machine), trap.address)
        bits = entries[-1].value if entries else 0
        is_users = trap.privilege == Privilege.USER
        return bits & _WRITABLE == _WRITABLE and bool(bits & Pte.U) == is_users

    def _on_switch(self, write: Event) -> None:
        assert self._painter
        self._painter.outdate()
        if self._painter.subjects.root:
            self._add(
                "switch", f"satp now names the root at {paging.root_in(write.value):#x}."
            ).is_routine = True

    def _on_key_write(self, write: Event) -> None:
        assert self._painter
        text = f"The rights to key {write.number} become: {self._painter.on_key_write(write)}."
        self._add("key", text, write).is_routine = write.privilege != Privilege.USER

    def _on_transient_load(self, load: Event) -> None:
        if self._cache and self._cache.lines:
            self._cache.on_transient_load(load)
            frame = self._open_window or self._add("window", "A transient window opens.", load)
            # Most windows are the kernel's own wrong guesses, which go nowhere near the secret.
            was_routine = frame.is_routine or not self._open_window
            frame.is_routine = was_routine and not self._is_near_the_focus(load)
            frame.text += words.of_transient_load(load)
            frame.is_refused |= bool(load.refused)
            frame.cache, self._open_window = self._cache.lines, frame

    def _is_near_the_focus(self, event: Event) -> bool:
        assert self._painter
        return page_of(event.address) == page_of(self._painter.subjects.focus)

    def _on_window_closed(self, _closed: Event) -> None:
        self._open_window = None

    def _on_timing(self, load: Event, cycles: int) -> None:
        assert self._cache
        frame = self.frames.last
        if not (frame and frame.kind == "timings" and len(frame.timings) < _MAX_TIMINGS):
            frame = self._add("timings", "", load)
            frame.cache, frame.physical = self._cache.before_timing, 0
        frame.timings.append((line_of(load.physical), cycles))
        frame.text = words.of_timings(frame.timings)

    def on_finding(self, finding: Finding) -> None:
        if not self._painter:
            return
        frame = self._open_window or self.frames.last
        if not frame or (frame.cycle != self._cycle and frame is not self._open_window):
            in_kernel = bool(self._guest.symbols.function_at(finding.pc))
            mode = Privilege.SUPERVISOR if in_kernel else Privilege.USER
            self._painter.outdate()
            frame = self._add(
                "judged", "", Event(privilege=mode, pc=finding.pc, physical=finding.physical)
            )
        frame.findings.append(finding)
        frame.is_routine, frame.is_refused = False, frame.is_refused or finding.kind == "stop"
        self._draw_the_goals_store()

    def on_finished(self) -> None:
        if not self._painter:
            return
        self._add("end", "", picture=self.frames.last.picture if self.frames.last else None)
        frames = self.frames.all()
        places.add_kernel_places(frames, self._guest.symbols)
        if self.listing:
            with tempfile.NamedTemporaryFile() as file:
                Path(file.name).write_bytes(self.listing.with_symbols)
                places.add_program_lines(frames, Symbols(Path(file.name)), self.listing.name)
