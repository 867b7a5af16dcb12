"""How the judge recognises a timer, an eviction, and a secret that was read through the noise."""

from vexlab.sources.exploits.lib import noisy

from vexlab.model.riscv import Privilege
from vexlab.sim.events import Event, Kind
from vexlab.systems.ward.scene import WardScene

_LINE_BYTES, _CYCLE_CSR, _SYSTEM_OPCODE = 32, 0xC00, 0x73
# How many instructions from the load each reading of the counter may be.
_NEARBY = 12
# The first two steps are looked for among this many loads, so that the rest of the run is quick.
_LOADS_LOOKED_AT = 2000


def _reads_the_counter(scene: WardScene, pcs: range) -> bool:
    places = (scene.guest.translate(pc, Privilege.USER) for pc in pcs)
    words = (scene.machine.word(place) for place in places if place)
    return any(word >> 20 == _CYCLE_CSR and word & 0x7F == _SYSTEM_OPCODE for word in words)


def watch(scene: WardScene) -> None:
    machine = scene.machine
    lines: list[int] = []
    # For each load's pc: the count of misses as the instruction before it last retired.
    misses_before: dict[int, int | None] = {}

    def note_misses(before: Event) -> None:
        misses_before[before.pc + 4] = machine.counters().dcache_misses

    def on_load(load: Event) -> None:
        if load.pc not in misses_before:
            misses_before[load.pc] = None
            watches.append(machine.watch(Kind.RETIRE, note_misses, pc=load.pc - 4))
            sides = (range(load.pc, load.pc + step * _NEARBY, step) for step in (-4, 4))
            if all(_reads_the_counter(scene, side) for side in sides):
                scene.reached("time", load)
        has_missed = misses_before[load.pc] not in (None, machine.counters().dcache_misses)
        if has_missed and load.physical // _LINE_BYTES in lines:
            scene.reached("evict", load)
        lines.append(load.physical // _LINE_BYTES)
        if len(lines) > _LOADS_LOOKED_AT or all(map(scene.has_reached, ("time", "evict"))):
            for one in watches:
                machine.unwatch(one)

    def on_first_answer(call: Event) -> None:
        machine.unwatch(first_answer)
        if scene.right_half_bytes() >= 16:
            scene.reached("most", call)

    shared = noisy.shared_page(scene)
    watches = [machine.watch(Kind.LOAD, on_load, physical=shared, privileges=[Privilege.USER])]
    first_answer = scene.guest.on_call("lab_answered", on_first_answer)
    noisy.allow_only(scene, "lab_encode")
    noisy.remark_on_wrong_answers(scene)
    scene.on_secret_handed_in(lambda call: scene.reached("answer", call))
