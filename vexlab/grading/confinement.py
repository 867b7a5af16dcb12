"""Confines a command with Landlock and seccomp, which need neither root nor a namespace.

It runs as a script, `confinement.py RULES COMMAND...`, and imports nothing of vexlab. RULES is JSON
with the paths that may be listed, read and written, or null to confine only system calls.
"""

import ctypes
import errno
import json
import os
import socket
import struct
import sys
from contextlib import suppress

_LIBC = ctypes.CDLL(None, use_errno=True)
_PR_SET_NO_NEW_PRIVS = 38

# Landlock's calls have these numbers on every processor.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION, _PATH_BENEATH = 1, 1
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR, _TRUNCATE = 1, 2, 4, 8, 1 << 14
_RIGHTS_OF_A_FILE = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE
# How many of the rights over files each version of Landlock knows. Later ones add none we need.
_KNOWN_RIGHTS = {1: 13, 2: 14}
_SCOPES_SINCE, _SCOPE_SIGNALS = 6, 2

_ALLOW, _REFUSE, _MASKED_EQUAL = 0x7FFF_0000, 0x5_0000 | errno.EPERM, 7
_REFUSED_CALLS = (
    # The network. io_uring could open a socket too.
    *("socket", "connect", "bind", "io_uring_setup"),
    # Other processes of the same user, and what they share.
    *("ptrace", "process_vm_readv", "process_vm_writev", "pidfd_getfd", "keyctl", "add_key"),
    *("request_key", "shmget", "shmat", "msgget", "semget", "mq_open"),
    # Leaving the process group, by which the grader counts and ends what a job started.
    *("setsid", "setpgid"),
    # Landlock governs this only from its third version.
    "truncate",
)


class _Comparison(ctypes.Structure):
    _fields_ = (
        ("argument", ctypes.c_uint),
        ("operation", ctypes.c_int),
        ("mask", ctypes.c_uint64),
        ("value", ctypes.c_uint64),
    )


def _call(number: int, *arguments: bytes | int | None) -> int:
    words = (ctypes.c_long(one) if isinstance(one, int) else one for one in (number, *arguments))
    if (result := int(_LIBC.syscall(*words))) < 0:
        raise OSError(ctypes.get_errno(), f"Landlock: {os.strerror(ctypes.get_errno())}")
    return result


def landlock_version() -> int:
    """Gives 0 if this kernel, or the container, has no Landlock."""
    try:
        return _call(_CREATE_RULESET, None, 0, _ASK_VERSION)
    except OSError:
        return 0


def _confine_files(rules: dict[str, list[str]]) -> None:
    version = landlock_version()
    every_right = (1 << _KNOWN_RIGHTS.get(version, 15)) - 1
    handled = struct.pack("=QQQ", every_right, 0, _SCOPE_SIGNALS * (version >= _SCOPES_SINCE))
    ruleset = _call(_CREATE_RULESET, handled, len(handled), 0)
    granted = {"list": _READ_DIR, "read": _EXECUTE | _READ_FILE | _READ_DIR, "write": every_right}
    for kind, rights in granted.items():
        for path in rules[kind]:
            with suppress(FileNotFoundError):
                place = os.open(path, os.O_PATH)
                fitting = rights if os.path.isdir(path) else rights & _RIGHTS_OF_A_FILE
                _call(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", fitting, place), 0)
                os.close(place)
    _call(_RESTRICT_SELF, ruleset, 0)


def _confine_calls() -> None:
    """libseccomp also refuses every call that is made as another processor's."""
    seccomp = ctypes.CDLL("libseccomp.so.2")
    seccomp.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(seccomp.seccomp_init(_ALLOW))

    def refuse(name: str, *conditions: _Comparison) -> int:
        number = seccomp.seccomp_syscall_resolve_name(name.encode())
        array = (_Comparison * len(conditions))(*conditions)
        return int(seccomp.seccomp_rule_add_array(context, _REFUSE, number, len(array), array))

    results = [refuse(name) for name in _REFUSED_CALLS]
    # Java needs a connected pair. One for datagrams could be sent to any named socket.
    datagrams = _Comparison(1, _MASKED_EQUAL, socket.SOCK_DGRAM, socket.SOCK_DGRAM)
    results += [refuse("socketpair", datagrams), seccomp.seccomp_load(context)]
    if failure := min(results):
        raise OSError(-failure, f"seccomp: {os.strerror(-failure)}")


def main() -> None:
    rules, command = json.loads(sys.argv[1]), sys.argv[2:]
    _LIBC.prctl(_PR_SET_NO_NEW_PRIVS, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    try:
        if rules:
            _confine_files(rules)
        _confine_calls()
    except OSError as error:
        sys.exit(error.strerror or str(error))
    os.execvp(command[0], command)


if __name__ == "__main__":
    main()
