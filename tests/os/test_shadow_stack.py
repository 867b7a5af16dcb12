"""The shadow stack, in each of its forms."""

import re
import subprocess

import pytest

from tests.os.cases import PROGRAMS, assert_passes, cases_of
from vexlab.build import libc, programs
from vexlab.build.toolchain import CROSS
from vexlab.systems.linux import shadow_stack

SOURCE = PROGRAMS / "shadow_stack.c"
HIJACKED = 42
NOT_IN_FORM = {
    "key": (),
    "plain": ("it_cannot_be_written", "its_key_is_sealed", "signals_land_anywhere"),
    "mprotect": ("its_key_is_sealed", "signals_land_anywhere", "each_thread_has_its_own"),
}


@pytest.mark.parametrize(
    ("form", "case"),
    [
        (form, case.values[0])
        for form, without in NOT_IN_FORM.items()
        for case in cases_of(SOURCE.name, without=without)
    ],
)
def test_case(boot_guest, form, case):
    program = programs.own_program([SOURCE], compiler=shadow_stack.compiler(form)).read_bytes()
    assert_passes(boot_guest("none"), program, case)


def test_the_smash_works_with_no_shadow_stack(boot_guest, program):
    result = boot_guest("none").run_program(program(SOURCE.name), ["a_smashed_stack_is_ignored"])
    assert result.status == HIJACKED


def test_every_function_that_saves_its_return_address_is_covered():
    """In the program and in its C library."""
    elf = programs.own_program([SOURCE], ["-g"], shadow_stack.compiler("key"))
    listing = subprocess.check_output([f"{CROSS}objdump", "-d", elf], text=True)
    functions = dict(re.findall(r"<(\S+)>:\n(.*?)\n\n", listing, re.DOTALL))

    saving = {name for name, code in functions.items() if re.search(r"sw\tra,\d+\(sp\)", code)}
    pushing = {name for name, code in functions.items() if "sw\tra,-4(gp)" in code}
    assert {"main", "vfprintf", "__libc_start_main"} & saving and len(saving) > 50
    # The set-up runs before there is a shadow stack, and libgcc comes compiled.
    libgcc = subprocess.check_output([f"{CROSS}nm", libc.sysroot() / "lib/libgcc.a"], text=True)
    assert saving - pushing <= {"shadow_stack_set_up", *re.findall(r" T (\S+)", libgcc)}
    for name in pushing:
        assert not re.search(r"lw\tra,\d+\(sp\)\n(.*\t(lw|addi?)\t.*\n)*.*\tret", functions[name])


def test_run_takes_a_form(cli):
    result = cli("run", SOURCE, "--shadow-stack", "key", "--", "its_key_is_sealed")
    assert (result.returncode, result.out) == (0, "passed\n")
