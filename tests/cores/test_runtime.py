"""The runtime in firmware/bare, as a C program uses it."""

import pytest

from vexlab.build import bare_programs as recipe
from vexlab.model.riscv import Cause
from vexlab.sim import bare
from vexlab.sim.elf import Executable

CALL_IN_USER_MODE = """
static int add(int a, int b) { return a + b; }

int main(void)
{
    struct bare_call call = { (uint32_t)add, MODE_USER, 0, { 30, 12, 0 } };
    struct bare_trap trap;

    __asm__ volatile("csrw pmpaddr0, %0; csrwi pmpcfg0, 0x1f" : : "r"(-1));
    bare_call(&call, &trap);
    return trap.cause == 8 && trap.pc == (uint32_t)bare_return ? trap.result : 1;
}
"""


@pytest.mark.parametrize(
    ("source", "status"),
    [
        pytest.param("int main(void) { return 0; }", 0, id="success"),
        pytest.param("int main(void) { bare_exit(7); }", 7, id="exit"),
        pytest.param("int main(void) { __builtin_trap(); }", 128 + Cause.BREAKPOINT, id="trap"),
        pytest.param(CALL_IN_USER_MODE, 42, id="call"),
    ],
)
def test_exit_status(bare_machine, tmp_path, source, status):
    path = tmp_path / "program.c"
    path.write_text(f'#include "bare.h"\n{source}\n')
    program = Executable(recipe.program(path), bare.MAX_FILE_BYTES)
    assert bare.run(bare_machine, program, 10_000) == status
