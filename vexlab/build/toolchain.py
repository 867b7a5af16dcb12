"""The cross compiler."""

from vexlab.build.cache import Tool

CROSS = "riscv64-linux-gnu-"
GCC = Tool(f"{CROSS}gcc")
# Only the bare-metal compiler ships a 32-bit libgcc.
BARE_GCC = Tool("riscv64-unknown-elf-gcc")

ARCH_FLAGS = ("-march=rv32ima_zicsr_zifencei", "-mabi=ilp32")
