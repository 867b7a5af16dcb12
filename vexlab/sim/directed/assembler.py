"""A few lines of assembly as machine code, by the GNU assembler."""

import subprocess
import tempfile
from functools import cache

from elftools.elf.elffile import ELFFile

from vexlab.build import bare_programs


@cache
def assemble(source: str) -> bytes:
    """Assembles without linking, so only branches and jumps may name labels."""
    with tempfile.NamedTemporaryFile() as output:
        command = ["riscv64-unknown-elf-as", *bare_programs.TARGET, "-o", output.name]
        subprocess.run(command, input=f"{source}\n", text=True, check=True)
        text = ELFFile.load_from_path(output.name).get_section_by_name(".text")
        assert text is not None
        return bytes(text.data())


def encoding(instruction: str) -> int:
    return int.from_bytes(assemble(instruction)[:4], "little")
