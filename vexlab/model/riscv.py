"""Names from the RISC-V privileged specification."""

from enum import IntEnum, IntFlag

PAGE_SIZE = 4096
MEGAPAGE_SIZE = 4 << 20
SATP_SV32 = 1 << 31


class Privilege(IntEnum):
    USER = 0
    SUPERVISOR = 1
    MACHINE = 3


class Cause(IntEnum):
    MISALIGNED_FETCH = 0
    FETCH_ACCESS_FAULT = 1
    ILLEGAL_INSTRUCTION = 2
    BREAKPOINT = 3
    MISALIGNED_LOAD = 4
    LOAD_ACCESS_FAULT = 5
    MISALIGNED_STORE = 6
    STORE_ACCESS_FAULT = 7
    USER_ECALL = 8
    SUPERVISOR_ECALL = 9
    MACHINE_ECALL = 11
    FETCH_PAGE_FAULT = 12
    LOAD_PAGE_FAULT = 13
    STORE_PAGE_FAULT = 15
    SOFTWARE_CHECK = 18

    def __str__(self) -> str:
        return self.name.lower().replace("_", " ")


ACCESS_FAULTS = (Cause.FETCH_ACCESS_FAULT, Cause.LOAD_ACCESS_FAULT, Cause.STORE_ACCESS_FAULT)


class Csr(IntEnum):
    SSTATUS = 0x100
    STVEC = 0x105
    SSCRATCH = 0x140
    SEPC = 0x141
    SATP = 0x180
    MIE = 0x304
    PMPCFG0 = 0x3A0
    PMPADDR0 = 0x3B0


class Register(IntEnum):
    RA = 1
    SP = 2
    GP = 3
    TP = 4
    T2 = 7
    A0 = 10
    A1 = 11
    A7 = 17


class Pte(IntFlag):
    V = 1 << 0
    R = 1 << 1
    W = 1 << 2
    X = 1 << 3
    U = 1 << 4
    G = 1 << 5
    A = 1 << 6
    D = 1 << 7


def page_of(address: int) -> int:
    return address & -PAGE_SIZE
