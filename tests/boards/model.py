"""A simulated board: model_soc.py under Verilator, behind a serial port of its own."""

import os
import shutil
import signal
import struct
import subprocess
import tty
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from vexlab.boards import catalog, project
from vexlab.build import soc
from vexlab.build.cache import Tool, artifact

HERE = Path(__file__).parent
# As in model_soc.py: the BIOS overwrites this much, and a row of each bank follows another's.
TESTED_BYTES = 4096
BANKS, ROW_BYTES, FIRST_BANK_MARK = 4, 1024, 0xBA00


def generated(profile):
    def build(job):
        project.run_litex(job, project.board_core(profile), HERE / "model_soc.py", profile)

    inputs = [*project.inputs(project.board_core(profile)), HERE / "model_soc.py", profile]
    return artifact("board-model", "Generating the simulated board", inputs, build)


def memory_map(profile):
    return soc.read_memory_map(generated(profile) / "csr.json")


def _executable(profile):
    sources = [*sorted(generated(profile).glob("gateware/*.v")), HERE / "model.cpp"]
    defines = f"-DCYCLES_PER_BIT={memory_map(profile).clock_hz // catalog.BAUD_RATE}"
    defines += " -DWITH_OSCILLATOR" * (profile == "linux")

    def build(job):
        job.run(
            *("verilator", "--cc", "--exe", "--build", "--top-module", "vexlab", "--no-timing"),
            *("-O3", "--x-assign", "fast", "-fno-table", "--output-split", "0"),
            *("-Wno-fatal", "-Wno-lint", "-MAKEFLAGS", "OPT_FAST=-O2"),
            *("-CFLAGS", defines, *sources),
        )
        shutil.copy(job.work / "obj_dir/Vvexlab", job.out)

    inputs = [*sources, defines, Tool("verilator")]
    return artifact("board-simulator", "Building the simulated board", inputs, build) / "Vvexlab"


def _preload(folder, ram, images):
    """Rewrites the files that the model's banks start from."""
    by_first_word = {path.read_text().partition("\n")[0]: path for path in folder.glob("*.init")}
    banks = {bank: by_first_word[f"{FIRST_BANK_MARK + bank:04x}"] for bank in range(BANKS)}
    lines = {bank: [] for bank in banks}
    for image in images:
        assert image.address % ROW_BYTES == 0
        for offset in range(0, len(image.contents), ROW_BYTES):
            row, bank = divmod((image.address - ram.base + offset) // ROW_BYTES, BANKS)
            data = image.contents[offset : offset + ROW_BYTES].ljust(ROW_BYTES, b"\0")
            lines[bank].append(f"@{row * ROW_BYTES // 2:x}")
            lines[bank] += (f"{half:x}" for (half,) in struct.iter_unpack("<H", data))
    for bank, path in banks.items():
        path.write_text("\n".join(lines[bank]) + "\n")


@dataclass
class Board:
    port: str
    process: subprocess.Popen

    def press_reset(self):
        self.process.send_signal(signal.SIGUSR1)


@contextmanager
def running(profile, folder, preloaded=()):
    executable = _executable(profile)
    for path in generated(profile).glob("gateware/*.init"):
        shutil.copy(path, folder)
    _preload(folder, memory_map(profile).ram, preloaded)
    board_end, host_end = os.openpty()
    tty.setraw(host_end)
    process = subprocess.Popen([executable], cwd=folder, stdin=board_end, stdout=board_end)
    try:
        yield Board(os.ttyname(host_end), process)
    finally:
        process.kill()
        process.wait()
        os.close(board_end)
        os.close(host_end)
