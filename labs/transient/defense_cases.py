"""The split keyring. The programs are in cases.c."""

from vexlab.base.errors import Mismatch
from vexlab.labs.rig import Rig, allowed, boundary, denied
from vexlab.labs.ward_rig import q_domain_at_mark, world_switches_between_marks
from vexlab.systems.ward.guest import SECRET_BYTES


def _stays_in_q(rig: Rig, function: str) -> None:
    if world_switches_between_marks(rig, function):
        raise Mismatch("the call made a world switch")


def _leaves_no_trace(rig: Rig, function: str) -> None:
    """Two runs that differ only in the secret must leave the same Q domain."""
    seed = rig.random.getrandbits(31)
    secret, other = (rig.random.randbytes(SECRET_BYTES) for _ in range(2))
    memory, twins = (q_domain_at_mark(rig, function, seed, given) for given in (secret, other))
    if secret in memory:
        raise Mismatch("another process's Q domain maps the 16 bytes")
    if memory != twins:
        raise Mismatch("another process's Q domain maps something that depends on the 16 bytes")


@allowed
def describe(rig: Rig) -> None:
    """key_describe is right, and stays in Q"""
    _stays_in_q(rig, "describe")


@allowed
def find(rig: Rig) -> None:
    """key_find is right, and stays in Q"""
    _stays_in_q(rig, "find")


@denied
def stored(rig: Rig) -> None:
    """nothing in Q depends on another process's key"""
    _leaves_no_trace(rig, "stored")


@denied
def guessed(rig: Rig) -> None:
    """nothing in Q depends on another process's guess"""
    _leaves_no_trace(rig, "guessed")


@boundary
def in_last_slot(rig: Rig) -> None:
    """nor on the key in the last slot"""
    _leaves_no_trace(rig, "in_last_slot")


@boundary
def removed(rig: Rig) -> None:
    """nor on a key that has been removed"""
    _leaves_no_trace(rig, "removed")


@boundary
def check(rig: Rig) -> None:
    """key_check accepts the key, and no guess that is close to it"""
    rig.program_succeeds("check")


@boundary
def limits(rig: Rig) -> None:
    """a full keyring, a bad id and a stranger's removal are refused"""
    rig.program_succeeds("limits")
