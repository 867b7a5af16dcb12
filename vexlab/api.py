"""The Python API for running and judging, which docs/python.md describes.

Every function builds whatever it lacks, and raises `LabError` for anything that its caller can put
right. Separate calls may run on separate threads.

What only some calls need is imported late, since importing it takes longer than an attack does.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vexlab.base import prebuilt, prerequisites
from vexlab.base.errors import BootError, LabError, unknown_name
from vexlab.base.user_files import write_user_file
from vexlab.build.programs import MAX_PROGRAM_BYTES, CompileError
from vexlab.judge.onlooker import Onlooker
from vexlab.judge.trial_record import Record
from vexlab.model import attacks
from vexlab.model import defenses as defense_lists
from vexlab.model.attacks import Attack
from vexlab.model.defense_folders import DEFAULT_SYSTEM
from vexlab.model.defenses import NONE, DefenseList, Defenses
from vexlab.model.explain import explain
from vexlab.model.verdict import Compromise, Evidence, Outcome, Sighting, Step, Stop, Verdict
from vexlab.sim import shown_sources
from vexlab.sim.elf import Executable
from vexlab.sim.guest import Ending, ProgramGuest, Result, bytes_of
from vexlab.systems import registry

if TYPE_CHECKING:
    from vexlab.debug.replay.places import Listing

__all__ = [
    "BootError",
    "CompileError",
    "Compromise",
    "Ending",
    "Evidence",
    "LabError",
    "Outcome",
    "ProgramGuest",
    "Result",
    "Sighting",
    "Step",
    "Stop",
    "Verdict",
    "attack_names",
    "boot",
    "challenge_names",
    "compile_program",
    "defense_names",
    "explain",
    "measure_cost",
    "run_attack",
]

File = str | os.PathLike[str]
# Takes a program, a seed and an onlooker.
_Judge = Callable[[bytes, int, Onlooker | None], Verdict]


def attack_names() -> list[str]:
    """Lists the attacks that come with vexlab. Those on Zephyr count if ZEPHYR_BASE is set."""
    ours = attacks.all_attacks().items()
    return [name for name, attack in ours if registry.system_of(attack).is_available()]


def challenge_names() -> list[str]:
    """Lists the goals that any technique may reach. `run_attack` takes these names too."""
    return attacks.challenge_names()


def defense_names() -> list[str]:
    """Lists the defenses that come with vexlab, each after those that it needs."""
    return defense_lists.names()


def _parsed(defenses: DefenseList | Defenses) -> Defenses:
    prerequisites.require()
    if isinstance(defenses, Defenses):
        return defenses
    # A verdict's own list is empty when no defense is on.
    return Defenses.parse(NONE if defenses in ([], ()) else defenses)


def _program(
    attack: Attack, defenses: Defenses, source: File | None, image: File | bytes | None, debug: bool
) -> bytes:
    system = registry.system_of(attack)
    if source is not None and image is not None:
        raise LabError("An attack has one program.", "Give either a source or an image.")
    if source is not None:
        return system.compile_for(attack, Path(source), debug)
    if image is None:
        return system.reference_program(attack, defenses, debug)
    return (
        image if isinstance(image, bytes) else Executable(Path(image), MAX_PROGRAM_BYTES).contents
    )


def _listing(attack: Attack, defenses: Defenses, source: File | None) -> "Listing | None":
    """Gives the source that a replay shows, unless that is a solution which may not be shown."""
    from vexlab.debug.replay.places import Listing

    path = attack.reference_source(defenses) if source is None else Path(source)
    if source is None and (shown_sources.solution_at(str(path)) or prebuilt.index()):
        return None
    with_symbols = _program(attack, defenses, source, None, debug=True)
    return Listing(path.name, path.read_text(encoding="utf-8-sig", errors="replace"), with_symbols)


@contextmanager
def _judging(
    attack: Attack, defenses: Defenses | None, workspace: File | None, waves: bool = False
) -> Iterator[tuple[Defenses, _Judge]]:
    """Gives the defenses that will be on, and a way to judge programs against them."""
    if workspace is None:
        chosen, system = _parsed(NONE if defenses is None else defenses), registry.system_of(attack)

        def judge(program: bytes, seed: int, onlooker: Onlooker | None) -> Verdict:
            return system.trial(attack, program, chosen, seed, waves).judge(onlooker)

        yield chosen, judge
        return

    from vexlab.labs import own_work
    from vexlab.labs.workspace import Workspace

    prerequisites.require()
    with own_work.built(Workspace.around(Path(workspace)), defenses, waves, attack) as build:
        if build.system != attack.target:
            raise LabError(
                f"{attack.name} aims at the {attack.target} system, and {build.task.file} is part "
                f"of the {build.system} system.",
                "Name an attack on that one, or leave out --workspace.",
            )
        yield build.defenses, partial(build.trial, attack)


def run_attack(
    name: File | Attack,
    defenses: DefenseList | Defenses | None = None,
    source: File | None = None,
    seed: int = 1,
    *,
    image: File | bytes | None = None,
    report: File | None = None,
    waves: File | None = None,
    gdb: bool = False,
    workspace: File | None = None,
) -> Verdict:
    """Runs an attack on the RTL, and gives the judge's verdict.

    `name` is one of our attacks, or the path of an attack's folder. `source`, a C file, or `image`,
    a compiled one, replaces that attack's own program. A file that does not compile is a `failed`
    attack. `report` and `waves` name files to write, and `gdb` waits for a debugger.

    With `workspace`, a lab's folder, the kernel, core or runtime is the one written there. The
    defenses are then that task's unless they are given, and otherwise none.
    """
    attack = name if isinstance(name, Attack) else attacks.find(name)
    given = None if defenses is None else _parsed(defenses)
    if not isinstance(seed, int):
        raise LabError(f"The seed {seed!r} is not a whole number.", "Give one, such as 1.")
    if gdb and report:
        raise LabError("A run has either a debugger or a report.", "Leave one of them out.")
    if source is not None or image is not None:
        from vexlab.labs import catalog

        attack = catalog.with_variation(attack)
    system = registry.system_of(attack)
    with _judging(attack, given, workspace) as (chosen, judge):
        try:
            program = _program(attack, chosen, source, image, debug=False)
        except CompileError as error:
            return Record(attack, chosen, seed, system.enabled(chosen)).verdict(0, error.cause)

        reporter = None
        if report:
            from vexlab.debug.report import Reporter

            reporter = Reporter(None if image else _listing(attack, chosen, source))
        with ExitStack() as debugging:
            onlooker: Onlooker | None = reporter
            if gdb:
                from vexlab.debug.gdb import DebuggedTrial

                with_symbols = _program(attack, chosen, source, image, debug=True)
                onlooker = debugging.enter_context(DebuggedTrial(with_symbols))
            verdict = judge(program, seed, onlooker)
    if report and reporter:
        from vexlab.debug.replay.pairing import counterpart

        reporter.compare_with(
            counterpart(attack, chosen, verdict),
            lambda other, recorder: system.judge(attack, program, other, seed, recorder),
        )
        write_user_file(Path(report), reporter.page(attack, verdict, verdict.against).encode())
    if waves:
        from vexlab.debug.waves import record

        def repeat(recorder: Onlooker) -> None:
            with _judging(attack, given, workspace, waves=True) as (_chosen, judge):
                judge(program, seed, recorder)

        record(Path(waves), verdict, repeat)
    return verdict


def boot(
    defenses: DefenseList | Defenses = NONE, system: str = DEFAULT_SYSTEM, seed: int = 1
) -> ProgramGuest:
    """Gives a new guest that is ready to run a program. Use it in a `with` statement."""
    if system not in registry.SYSTEMS:
        raise unknown_name("system", system, registry.RUNNING_PROGRAMS)
    return registry.SYSTEMS[system].guest(_parsed(defenses), seed)


def compile_program(file: File) -> bytes:
    """Compiles a C file for a guest, so that many runs can share it. An ELF file is checked."""
    prerequisites.require()
    return bytes_of(file)


def measure_cost(defenses: DefenseList | Defenses) -> dict[str, Any]:
    """Measures Linux with these defenses on and off, as `vexlab bench --defenses` does."""
    from vexlab.bench import list_cost, method

    return list_cost.run(_parsed(defenses), method.Plan())
