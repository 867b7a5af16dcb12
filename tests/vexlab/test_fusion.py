"""The rearranged clock cycle does what Verilator's own does, or is not used."""

import subprocess

import pytest

from vexlab.build import core, fusion, simulator, soc
from vexlab.model.defenses import Defenses
from vexlab.systems.linux.guest import LinuxGuest
from vexlab.systems.linux.system import LINUX


def fused(folder, *design):
    command = ["verilator", *simulator._VERILATOR_OPTIONS, simulator.HARNESS / "probe.vlt", *design]
    ran = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    return fusion.fused(folder / "obj_dir", ran.stderr)


@pytest.mark.parametrize("profile", ["linux", "mcu"])
def test_our_own_designs_are_fused(tmp_path, profile):
    cycle = fused(tmp_path, core.reference(profile), soc.verilog(profile))
    assert "decode_to_execute_IS_CSR = vlSelf->" in cycle.wires


@pytest.mark.parametrize(
    ("logic", "is_fused"),
    [
        ("always @(*) extra = bus_ram & bus_host;", True),
        ("always @(*) if (bus_ram) extra = bus_host;", False),
        ("always @(posedge bus_ram) extra <= bus_lanes[0];", False),
        ("always @(*) extra = bus_write & bus_ram;", False),
    ],
    ids=["simple", "latch", "second clock", "loop"],
)
def test_only_a_simple_design_is_fused(tmp_path, logic, is_fused):
    output = "assign bus_write = "
    edited = soc.verilog().read_text().replace(output, f"reg extra; {logic} {output} extra ^ ")
    (tmp_path / "soc.v").write_text(edited)
    assert (fused(tmp_path, core.reference(), "soc.v") is not None) == is_fused


def test_both_cycles_boot_linux_and_run_a_program_alike():
    """The simulator for waveforms is never fused."""

    def ending(waves):
        with LinuxGuest(LINUX.booted(Defenses.parse("secure-region"), waves)) as guest:
            result, machine = guest.run("echo $((1000 / 7)) | cat; sleep 1"), guest.machine
            assert (result.stdout, result.status) == (b"142\n", 0)
            memory = machine.read(machine.ram.base, machine.ram.size)
            return machine.cycles, machine.time, bytes(machine.counters()), hash(memory)

    assert ending(waves=False) == ending(waves=True)
