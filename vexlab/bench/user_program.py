"""A user's own program as a benchmark: `vexlab bench --program`."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from vexlab.base.errors import LabError
from vexlab.base.user_files import read_user_file
from vexlab.bench import layouts
from vexlab.bench.measure import Cost, Sample, whole_run
from vexlab.build import programs
from vexlab.sim.elf import Executable
from vexlab.sim.guest import PROGRAM_PATH, Ending, Result
from vexlab.systems.linux.system import LINUX

MAX_CYCLES = 100_000_000
MAX_INPUT_BYTES = 8 << 20
_QUOTED_BYTES = 500


class UserProgram:
    """Calling it runs the program, and counts from its first instruction to the end of its exit."""

    def __init__(
        self,
        path: Path,
        arguments: Sequence[str] = (),
        stdin: Path | None = None,
        max_cycles: int = MAX_CYCLES,
    ) -> None:
        self.path, self._arguments, self._max_cycles = path, arguments, max_cycles
        self._input = read_user_file(stdin, MAX_INPUT_BYTES, "Use less input.") if stdin else b""
        # Every side but the one with a shadow stack runs the same file.
        self._built, self._functions = cache(self._build), cache(self._list_functions)

    def _compile(self, form: str | None, options: Sequence[str]) -> Executable:
        contents = programs.user_program(self.path, options=options, compiler=LINUX.compiler(form))
        return Executable(self.path, programs.MAX_PROGRAM_BYTES, contents)

    def _list_functions(self, form: str | None) -> list[str]:
        return [name for name, _extent in self._compile(form, ["-g"]).symbols.functions()]

    def _build(self, form: str | None, layout: int) -> Executable:
        if programs.is_c_source(self.path):
            # The compiler has given its warnings once, when the functions were listed.
            options = ["-w", *layouts.program_options(layout, self._functions(form))]
            return self._compile(form, options)
        if form:
            raise LabError(
                "A shadow stack is added when a program is compiled.",
                f"Give the C file of {self.path}, or leave the shadow stack out of --defenses.",
            )
        return Executable(self.path, programs.MAX_PROGRAM_BYTES)

    def __call__(self, sample: Sample) -> Cost:
        program = self._built(sample.system.defenses.shadow_stack, sample.layout)
        command = [PROGRAM_PATH, *self._arguments]
        run = whole_run(sample, program, command, self._input, self._max_cycles)
        if run.result.status != 0:
            raise self._failure(sample, run.result, run.ending_in_words)
        return run.cost

    def _failure(self, sample: Sample, result: Result, ending: str) -> LabError:
        defenses = sample.system.defenses.as_given
        if result.ending is Ending.LIMIT:
            return LabError(
                f"{self.path} had not ended after {self._max_cycles:,} cycles, with defenses: "
                f"{defenses}.",
                "Give it less work, since it is run many times, or raise --max-cycles.",
            )
        said = result.stderr[-_QUOTED_BYTES:].decode(errors="replace").strip()
        return LabError(
            f"{self.path} failed with defenses: {defenses}, in layout {sample.layout}: {ending}."
            + (f" Its standard error ends:\n{said}" if said else ""),
            "Only a program that exits with status 0 is measured. Try it with `vexlab run`.",
        )
