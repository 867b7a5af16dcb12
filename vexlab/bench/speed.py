"""The simulator's speed beside that of stock `litex_sim`, on the same program."""

import json
import subprocess
import sys
import time
from importlib import metadata
from pathlib import Path
from statistics import median
from typing import Any

from vexlab.base import progress
from vexlab.base.errors import LabError
from vexlab.base.paths import SOURCES
from vexlab.build import bare_programs, simulator, soc
from vexlab.build.cache import Job, Tool, artifact
from vexlab.sim.machine import Channel, Machine

PROGRAM = SOURCES / "soc/memory_loop.S"
TICK_SHIFT = 18
TICKS = 8
ROUNDS = 5
STOCK_SECONDS = 60

_TIMED_CYCLES = TICKS << TICK_SHIFT
_BUFFER_OFFSET = 0x10000
# The nearest stock SoC to ours: a core with an MMU and caches, and RAM that is a plain array.
_STOCK = (
    *("--cpu-type=vexriscv", "--cpu-variant=linux", "--integrated-main-ram-size=0x2000000"),
    *("--non-interactive", "--no-compile", "--output-dir=.", "--csr-json=csr.json"),
)


def _assemble(job: Job, ram: int, uart: int, timer: int = 0) -> Path:
    defines = {
        "TICK_SHIFT": TICK_SHIFT,
        "BUFFER": ram + _BUFFER_OFFSET,
        "UART": uart,
        "TIMER": timer,
    }
    options = [f"-D{name}={value}" for name, value in defines.items()]
    job.run(
        bare_programs.COMPILER,
        *bare_programs.TARGET,
        "-nostdlib",
        *options,
        PROGRAM,
        "-o",
        "loop.elf",
    )
    job.run(bare_programs.OBJCOPY, "-O", "binary", "loop.elf", job.out / "loop.bin")
    return job.out / "loop.bin"


def _our_program() -> bytes:
    ram, uart = soc.memory_map().ram.base, soc.memory_map().csr_bases["uart"]

    def build(job: Job) -> None:
        _assemble(job, ram, uart)

    folder = artifact("loop", "Assembling the loop", [PROGRAM, ram, uart], build, quiet=True)
    return (folder / "loop.bin").read_bytes()


def _stock_simulator() -> Path:
    def build(job: Job) -> None:
        rom = _assemble(job, ram=0, uart=0)
        generate = (sys.executable, "-m", "litex.tools.litex_sim", *_STOCK, f"--rom-init={rom}")
        # The first pass only tells the program where RAM and the devices are.
        job.run(*generate, cwd=job.out)
        places = json.loads((job.out / "csr.json").read_text())
        ram, devices = places["memories"]["main_ram"]["base"], places["csr_bases"]
        _assemble(job, ram, devices["uart"], devices["timer0"])
        job.run(*generate, "--jobs=2", cwd=job.out)
        job.run("bash", "build_sim.sh", cwd=job.out / "gateware")

    inputs = [PROGRAM, metadata.version("litex"), Tool("verilator"), Tool("g++")]
    return artifact("litex-sim", "Building stock litex_sim", inputs, build) / "gateware"


def _time_stock(folder: Path) -> float:
    pipe = subprocess.PIPE
    command = ["timeout", str(STOCK_SECONDS), "obj_dir/Vsim"]
    with subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe) as process:
        assert process.stdout
        ticks: list[float] = []
        while len(ticks) <= TICKS and (character := process.stdout.read(1)):
            # Its start-up messages have dots too.
            ticks = [*ticks, time.perf_counter()] if character == b"." else []
        process.terminate()
    if len(ticks) <= TICKS:
        raise LabError("litex_sim stopped early.", f"Delete {folder.parent} and try again.")
    return ticks[-1] - ticks[0]


def _time_ours(library: Path, program: bytes) -> float:
    with Machine(library) as machine:
        machine.write(machine.ram.base, program)
        machine.reset(machine.ram.base)
        machine.run(1 << TICK_SHIFT - 1)
        start = time.perf_counter()
        machine.run(_TIMED_CYCLES)
        seconds = time.perf_counter() - start
        if machine.receive(Channel.CONSOLE) != b"." * TICKS:
            raise LabError("The memory loop did not run on our core.", "Run `make test`.")
    return seconds


def run() -> dict[str, Any]:
    library, program, stock = simulator.library(), _our_program(), _stock_simulator()
    with progress.step("Timing both simulators"):
        # They take turns, so that a busy spell of this machine slows both.
        rounds = [(_time_ours(library, program), _time_stock(stock)) for _ in range(ROUNDS)]
    return {
        "vexlab_hz": median(_TIMED_CYCLES / ours for ours, _ in rounds),
        "litex_sim_hz": median(_TIMED_CYCLES / theirs for _, theirs in rounds),
        "ratio": median(theirs / ours for ours, theirs in rounds),
    }


def as_text(report: dict[str, Any]) -> str:
    return (
        f"The simulator runs at {report['vexlab_hz'] / 1e6:.2f} MHz and stock litex_sim at "
        f"{report['litex_sim_hz'] / 1e6:.2f} MHz: {report['ratio']:.2f} times as fast."
    )
