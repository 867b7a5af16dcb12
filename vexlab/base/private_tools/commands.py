"""The scripts that put the private tools on the PATH. Each tells its tool where its data is."""

import os
import re
from pathlib import Path

from vexlab.base.private_tools import COMMANDS, PYTHON
from vexlab.base.private_tools.relocation import LIBRARIES, loader

JAVA = "usr/lib/jvm/default-java"

_AS_THEY_ARE = re.compile(
    r"riscv64-[\w-]+|ar|as|ld|nm|objcopy|objdump|ranlib|readelf|strip|bc|bwrap|bzip2"
    r"|clang-format|dtc|m4|make|openFPGALoader|patch|qemu-system-riscv32|xz|yosys"
)
_LOCALES = 'export LOCPATH="$root/usr/lib/locale"'
_M4 = 'export M4="$root/usr/bin/m4"'
_PERL_FOLDERS = (f"{LIBRARIES}/perl-base", f"{LIBRARIES}/perl/5.36", "usr/share/perl/5.36")
# A library is loaded by a program that has chosen its loader and its C library already.
_LINKING = (
    'case " $* " in *" -shared "* | " -v ") ;; *) set -- "$@" -Xlinker -I"$root/{loader}" '
    f'-Xlinker --disable-new-dtags -Xlinker -rpath="$root/{LIBRARIES}" ;; esac'
)
_SYSROOT = '--sysroot="$root"'

# For each command: its program, a line to run first, and options to put before the caller's.
_SPECIAL = {
    "cc": ("usr/bin/gcc", _LINKING, _SYSROOT),
    "gcc": ("usr/bin/gcc", _LINKING, _SYSROOT),
    "c++": ("usr/bin/g++", _LINKING, _SYSROOT),
    "g++": ("usr/bin/g++", _LINKING, _SYSROOT),
    "bison": ("usr/bin/bison", f'{_M4} BISON_PKGDATADIR="$root/usr/share/bison"', ""),
    "flex": ("usr/bin/flex", _M4, ""),
    "spatch": ("usr/bin/spatch", 'export COCCINELLE_HOME="$root/usr/lib/coccinelle"', ""),
    "verilator": ("usr/bin/verilator_bin", 'export VERILATOR_ROOT="$root/usr/share/verilator"', ""),
    "java": (f"{JAVA}/bin/java", _LOCALES, ""),
    "mvn": ("usr/share/maven/bin/mvn", f'export JAVA_HOME="$root/{JAVA}"', ""),
    "python3": (PYTHON, "", ""),
    "perl": (
        "usr/bin/perl",
        f'{_LOCALES} PERL5LIB="{":".join(f"$root/{folder}" for folder in _PERL_FOLDERS)}"',
        "",
    ),
    "gdb-multiarch": (
        "usr/bin/gdb-multiarch",
        f'{_LOCALES} PYTHONHOME="$root/usr" GCONV_PATH="$root/{LIBRARIES}/gconv"',
        "",
    ),
    "git": (
        "usr/bin/git",
        'export GIT_EXEC_PATH="$root/usr/lib/git-core"'
        ' GIT_TEMPLATE_DIR="$root/usr/share/git-core/templates"',
        "",
    ),
    "chromium": ("usr/lib/chromium/chromium", 'export FONTCONFIG_FILE="$root/fonts.conf"', ""),
}
_FONTS = '<fontconfig><dir prefix="relative">usr/share/fonts</dir></fontconfig>\n'


def programs(root: Path) -> dict[str, str]:
    """Gives the program behind each command that the folder can offer."""
    plain = filter(_AS_THEY_ARE.fullmatch, os.listdir(root / "usr/bin"))
    known = {name: f"usr/bin/{name}" for name in plain} | {n: s[0] for n, s in _SPECIAL.items()}
    return {name: program for name, program in known.items() if (root / program).exists()}


def write(root: Path) -> None:
    (root / COMMANDS).mkdir(exist_ok=True)
    (root / "fonts.conf").write_text(_FONTS)
    for name, program in programs(root).items():
        _program, first, options = _SPECIAL.get(name, ("", "", ""))
        lines = [
            *("#!/bin/sh", f"root=${{0%/{COMMANDS}/*}}"),
            first.replace("{loader}", str(loader(root).relative_to(root))),
            f'exec "$root/{program}" {options} "$@"',
        ]
        draft = root / COMMANDS / f".{name}"
        draft.write_text("".join(f"{line}\n" for line in lines if line))
        draft.chmod(0o755)
        # The build cache knows a tool by its time, and must notice a new release of it.
        released = int((root / program).stat().st_mtime)
        os.utime(draft, (released, released))
        draft.replace(root / COMMANDS / name)
