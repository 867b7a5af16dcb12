"""Links the same code in other orders.

The caches are small and direct-mapped, so where code happens to lie changes a count of cycles by
more than most defenses do. Layout 0 is the usual order. In any other, a piece's place is drawn from
its name, so that the same number always gives the same layout.
"""

import re
import subprocess
from collections.abc import Iterable
from pathlib import Path

from vexlab.build.cache import Job, artifact
from vexlab.build.toolchain import CROSS
from vexlab.sim.guest import seeded_bytes
from vexlab.systems.linux import kernel_kit
from vexlab.systems.ward import recipes as ward

# The patterns of Linux's linker script that take the bulk of each object.
_KERNEL_SECTIONS = (".text .text.fixup", ".rodata", ".data", ".sdata*", ".sbss", ".bss")
# These follow that bulk, whose size is always the same. So they would stay put without a gap before
# each, and the first five hold much of a system call.
_MOVED_SECTIONS = (
    *(".noinstr.text", ".sched.text", ".entry.text", ".irqentry.text", ".softirqentry.text"),
    *(".rodata.*", ".data..ro_after_init", ".data..cacheline_aligned", ".data..read_mostly"),
)
_CACHE_BYTES = 4096
_NEEDS_NO_QUOTING = re.compile(r"[\w.]+", re.ASCII)


def _shuffled(names: Iterable[str], layout: int) -> list[str]:
    return sorted(set(names), key=lambda name: seeded_bytes(layout, f"place of {name}", 8))


def _gap(sections: str, layout: int) -> str:
    drawn = int.from_bytes(seeded_bytes(layout, f"gap before {sections}", 4))
    return f". += {4 * drawn % _CACHE_BYTES};\n"


def _before(script: str, sections: str, text: str) -> str:
    head, pattern, tail = script.partition(f"*({sections})")
    assert pattern, f"Linux's linker script no longer has *({sections})"
    return head + text + pattern + tail


def can_relink(kernel: Path) -> bool:
    """A course's bundle has the kernel's objects only if its lab has a task in the kernel."""
    return (kernel / kernel_kit.OBJECTS).is_dir()


def kernel_in(layout: int, kernel: Path) -> Path:
    """Links a kernel with its objects' code and data shuffled.

    Only the linker script changes. The objects are always read in one order, since that is also
    the order of their initcalls.
    """
    if layout == 0 or not can_relink(kernel):
        return kernel
    objects = kernel / kernel_kit.OBJECTS
    members = subprocess.check_output([f"{CROSS}ar", "t", objects / "rest.a"], text=True).split()
    files = [
        *(f"*rest.a:{name}" for name in members),
        *(f"*/own/{path.name}" for path in objects.glob("own/*.o")),
    ]
    script = (objects / kernel_kit.SCRIPT).read_text()
    for sections in _KERNEL_SECTIONS:
        one_by_one = "".join(f"{file}({sections})\n" for file in _shuffled(files, layout))
        script = _before(script, sections, one_by_one)
    for sections in _MOVED_SECTIONS:
        script = _before(script, sections, _gap(sections, layout))
    return kernel_kit.relink_by(objects, script)


def ward_kernel_in(layout: int) -> Path:
    objects = ward.objects()
    return ward.link(
        [objects[name] for name in (_shuffled(objects, layout) if layout else objects)]
    )


def function_order(layout: int, functions: Iterable[str]) -> str:
    """Gives the lines of a linker script that place these functions' sections, shuffled."""
    names = _shuffled(filter(_NEEDS_NO_QUOTING.fullmatch, functions), layout)
    return "".join(f"*(.text.{name} .text.*.{name})\n" for name in names)


def program_options(layout: int, functions: Iterable[str]) -> list[str]:
    """Gives the options that link a program with these functions shuffled.

    Each must have a section of its own, as -ffunction-sections gives it.
    """
    if layout == 0:
        return []
    patterns = function_order(layout, functions)
    script = f"SECTIONS {{ .text.shuffled : {{\n{patterns}}} }} INSERT BEFORE .text;\n"

    def build(job: Job) -> None:
        (job.out / "layout.ld").write_text(script)

    folder = artifact("layout", "Writing a linker script", [script], build, quiet=True)
    return [f"-Wl,-T,{folder / 'layout.ld'}"]
