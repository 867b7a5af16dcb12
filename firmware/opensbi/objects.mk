# SPDX-License-Identifier: MIT
# The build passes VEXLAB_INCLUDE and the firmware's addresses (vexlab/systems/linux/firmware.py).

PLATFORM_RISCV_XLEN = 32
PLATFORM_RISCV_ABI = ilp32
PLATFORM_RISCV_ISA = rv32ima_zicsr_zifencei

platform-cflags-y = -I$(VEXLAB_INCLUDE)
platform-objs-y += platform.o secure_region.o

FW_JUMP = y
