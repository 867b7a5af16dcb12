import faulthandler

from vexlab.build import simulator
from vexlab.sim.machine import Machine


def test_machines_can_be_closed_in_any_order():
    library = simulator.library()
    # The failure is a deadlock outside Python.
    faulthandler.dump_traceback_later(120, exit=True)
    for first_to_close in (0, 1) * 10:
        machines = [Machine(library), Machine(library)]
        machines.pop(first_to_close).__exit__()
        with machines[0] as machine:
            machine.write(machine.ram.base, (0x6F).to_bytes(4, "little"))
            machine.reset(machine.ram.base)
            machine.run(1000)
            assert machine.instructions > 100
    faulthandler.cancel_dump_traceback_later()
