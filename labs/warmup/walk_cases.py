"""The worksheet's answers, read from the machine."""

import tomllib

from vexlab.base.errors import Mismatch
from vexlab.debug import walk
from vexlab.labs.rig import Rig, answer
from vexlab.sim import paging

CODE, DATA = 0xC001_2344, 0xC180_0000


def _walk(rig: Rig, virtual: int) -> walk.Walk:
    with rig.guest() as guest:
        return walk.walk(guest.machine, paging.loaded_root(guest.machine), virtual)


def _check(rig: Rig, name: str, right: int | str | None) -> None:
    try:
        given = tomllib.loads(rig.work.read_text()).get(name)
    except tomllib.TOMLDecodeError as error:
        raise Mismatch(f"the file cannot be read: {error}") from error
    if isinstance(right, str):
        is_right = set(str(given).upper()) - set("- ,") == set(right) - {"-"}
    else:
        is_right = str(given).strip().lower() in (str(right), f"{right or 0:#x}")
    if not is_right:
        raise Mismatch(f"You wrote {given!r} for {name}, which is wrong.")


@answer
def root_index(rig: Rig) -> None:
    """the index into the root table"""
    _check(rig, "root_index", _walk(rig, CODE).levels[0].index)


@answer
def leaf_index(rig: Rig) -> None:
    """the index into the leaf table"""
    _check(rig, "leaf_index", _walk(rig, CODE).levels[1].index)


@answer
def physical(rig: Rig) -> None:
    """the physical address"""
    _check(rig, "physical", _walk(rig, CODE).physical)


@answer
def code_bits(rig: Rig) -> None:
    """the bits of the entry that maps kernel code"""
    _check(rig, "code_bits", _walk(rig, CODE).levels[-1].bits)


@answer
def data_bits(rig: Rig) -> None:
    """the bits of the entry that maps ordinary memory"""
    _check(rig, "data_bits", _walk(rig, DATA).levels[-1].bits)


@answer
def pmp_entry(rig: Rig) -> None:
    """the PMP entry that holds the tables"""
    _check(rig, "pmp_entry", int(_walk(rig, CODE).levels[-1].region.split()[1]))
