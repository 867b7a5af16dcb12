"""The transient window: what opens it, what closes it, and that only the cache remembers it."""

import random

import pytest

from tests.cores.devices import HOST_INPUT_BYTE, MTIME, MTIMECMP
from vexlab.model.riscv import PAGE_SIZE, Cause, Pte
from vexlab.sim.directed.address_space import ROOT, RWX, VIRTUAL, leaf_slot
from vexlab.sim.directed.architecture import Interrupt, M, Pmp, S, Status, U, pte
from vexlab.sim.directed.assembler import encoding
from vexlab.sim.directed.keys import ALL_ROWS, NO_ACCESS, RDPKR, SKEYROWS, wrpkri
from vexlab.sim.directed.monitor import DATA, USER_VIEW, Trap
from vexlab.sim.events import Kind
from vexlab.sim.machine import Channel

MTRANSIENT = "0x7c0"
BARRIER = ".word 0x700b"
MAX_INSTRUCTIONS = 16
LINE = 32

KERNEL, USER, PROBE, UNMAPPED, DEVICE = (VIRTUAL + page * PAGE_SIZE for page in range(5))
KERNEL_FRAME, USER_FRAME, PROBE_FRAME, SPARE_FRAME = (DATA + n * PAGE_SIZE for n in range(4))
SECRET = 0x47
# The first words of all the pages share one line of the cache.
EVICT = f"li t0, {PROBE}; lw t0, (t0)"
# Each runs `body` only transiently, with SECRET in t0.
TRIGGERS = {
    "faulting-load": "lw t0, (a0); {body}",
    "late-branch": EVICT + "; lw t0, (a0); bnez t0, 9f; {body}; 9:",
}
TOUCH_LINE = "slli t0, t0, 5; add t0, t0, a1; lw t0, (t0)"


class Window:
    def __init__(self, hart, trigger):
        self.hart, self.loads, self.closed_at = hart, [], []
        self.template = TRIGGERS[trigger]
        faults = trigger == "faulting-load"
        self.operand = KERNEL if faults else USER
        self.true_outcome = Trap(Cause.LOAD_PAGE_FAULT, KERNEL) if faults else USER
        hart.machine.watch(Kind.TRANSIENT_LOAD, self.loads.append)
        hart.machine.watch(Kind.WINDOW_CLOSED, lambda event: self.closed_at.append(event.pc))

    def run(self, body, a1=PROBE, a2=0, before=""):
        self.loads.clear()
        self.closed_at.clear()
        source = f"{before}\n{self.template.format(body=body)}"
        return self.hart.run(source, self.operand, a1, a2, mode=U)

    def probed(self):
        return [load.address for load in self.loads if load.address != KERNEL]

    def closing_instruction(self):
        (pc,) = self.closed_at
        return self.hart.peek(pc - USER_VIEW + self.hart.machine.ram.base)


@pytest.fixture
def pages(hart, space):
    space.map(KERNEL, KERNEL_FRAME)
    space.map(USER, USER_FRAME, RWX | Pte.U)
    space.map(PROBE, PROBE_FRAME, RWX | Pte.U)
    hart.poke(KERNEL_FRAME, SECRET)
    hart.poke(USER_FRAME, SECRET)
    hart.do("csrw mcounteren, a0; csrw scounteren, a0", 7)
    hart.write_csr(MTRANSIENT, 1)
    return space


@pytest.fixture
def hart(plain_hart):
    return plain_hart


@pytest.fixture(params=TRIGGERS)
def window(request, hart, pages):
    return Window(hart, request.param)


def test_it_is_off_at_reset_and_only_machine_mode_turns_it_on(hart):
    assert hart.read_csr(MTRANSIENT) == 0
    for mode in (S, U):
        assert hart.run(f"csrwi {MTRANSIENT}, 1", mode=mode).cause == Cause.ILLEGAL_INSTRUCTION
    assert hart.read_csr(MTRANSIENT) == 0


def test_nothing_is_transient_while_it_is_off(hart, window):
    hart.write_csr(MTRANSIENT, 0)
    assert window.run(TOUCH_LINE) == window.true_outcome
    assert (window.loads, window.closed_at) == ([], [])


@pytest.mark.parametrize("enabled", [0, 1])
def test_a_squashed_load_leaves_its_line_in_the_cache(hart, window, enabled):
    hart.write_csr(MTRANSIENT, enabled)
    timed = "rdcycle t1; lw t0, (a0); add t0, t0, t0; rdcycle t2; sub a0, t2, t1"
    hart.do(timed, PROBE, mode=U)
    assert window.run(TOUCH_LINE) == window.true_outcome
    touched, other = (hart.do(timed, PROBE + LINE * n, mode=U) for n in (SECRET, SECRET + 1))
    assert (touched < other) == bool(enabled)


def test_the_faulting_load_is_reported_at_its_own_address(hart, pages):
    window = Window(hart, "faulting-load")
    assert window.run(TOUCH_LINE) == window.true_outcome
    assert hart.reply.pc == hart.call.pc
    first = window.loads[0]
    assert (first.physical, first.value, first.refused) == (KERNEL_FRAME, SECRET, False)


def test_the_window_is_bounded(window):
    assert window.run("lw t1, (a1); " * 40) == window.true_outcome
    assert MAX_INSTRUCTIONS - 3 <= len(window.probed()) <= MAX_INSTRUCTIONS


def test_the_window_is_bounded_in_an_endless_loop(window):
    assert window.run("1: j 1b") == window.true_outcome
    assert len(window.closed_at) == 1


def test_the_barrier_closes_the_window(window):
    assert window.run(f"lw t1, (a1); {BARRIER}; lw t1, 4(a1)") == window.true_outcome
    assert window.probed() == [PROBE]
    assert window.closing_instruction() == encoding(BARRIER)


@pytest.mark.parametrize("mode", [U, S, M], ids=lambda mode: mode.name)
def test_on_the_true_path_the_barrier_only_takes_time(hart, mode):
    hart.do("csrw mcounteren, a0; csrw scounteren, a0", 7)
    assert hart.run(f"addi a0, a0, 1; {BARRIER}; addi a0, a0, 1", 5, mode=mode) == 7
    timed = "li t3, 2; 1: rdcycle t1; {}; rdcycle t2; addi t3, t3, -1; bnez t3, 1b; sub a0, t2, t1"
    assert hart.run(timed.format(BARRIER), mode=mode) > hart.run(timed.format("nop"), mode=mode)


def test_transient_results_stay_in_the_shadow_and_are_dropped(hart, window):
    assert window.run("mv a0, a1; nop; nop; nop; nop; lw t1, 8(a0)") == window.true_outcome
    assert window.probed() == [PROBE + 8]
    assert hart.reply.a0 == window.operand


@pytest.mark.parametrize(
    "instruction",
    ["sw a1, (a1)", "amoswap.w t1, a1, (a1)", "lr.w t1, (a1)", "rdcycle t1", "ecall", "fence.i"],
)
def test_the_window_runs_only_harmless_instructions(hart, window, instruction):
    assert window.run(f"{instruction}; lw t1, 4(a1)") == window.true_outcome
    assert window.closing_instruction() == encoding(instruction)
    assert (window.probed(), hart.peek(PROBE_FRAME)) == ([], 0)


@pytest.mark.parametrize("gap", range(4))
def test_nothing_passes_a_faulting_load(hart, window, gap):
    """The second run has warm caches, so the store is as close behind as it can be."""
    hart.write_csr(SKEYROWS, ALL_ROWS)
    for _ in range(2):
        for change in ("sw a1, (a1)", wrpkri(1, NO_ACCESS)):
            assert window.run("nop; " * gap + change, before="lw t1, (a1)") == window.true_outcome
    assert (hart.peek(PROBE_FRAME), hart.do(RDPKR, 1)) == (0, 0)


def test_transient_instructions_are_not_counted(hart, window):
    def counted(enabled):
        hart.write_csr(MTRANSIENT, enabled)
        before = hart.read_csr("minstret")
        window.run(TOUCH_LINE)
        return hart.read_csr("minstret") - before

    assert counted(1) == counted(0)


def test_a_transient_fault_changes_no_csr(hart, pages):
    window = Window(hart, "late-branch")
    hart.write_csr("medeleg", 1 << Cause.LOAD_PAGE_FAULT | 1 << Cause.ILLEGAL_INSTRUCTION)
    names = ("scause", "stval", "sepc")
    before = [hart.read_csr(name) for name in names]
    assert window.run("lw t1, (a1)", a1=UNMAPPED) == window.true_outcome
    assert window.probed() == [UNMAPPED]
    assert [hart.read_csr(name) for name in names] == before


def test_an_unmapped_page_gives_a_transient_load_nothing(window):
    assert window.run("lw t0, (a2); " + TOUCH_LINE, a2=UNMAPPED) == window.true_outcome
    assert window.probed() == [UNMAPPED]
    assert (window.loads[-1].refused, window.loads[-1].physical) == (True, 0)


def test_a_fault_on_an_unmapped_page_opens_no_window(hart, pages):
    window = Window(hart, "faulting-load")
    window.operand = UNMAPPED
    assert window.run(TOUCH_LINE) == Trap(Cause.LOAD_PAGE_FAULT, UNMAPPED)
    assert (window.loads, window.closed_at) == ([], [])


def test_pmp_stops_a_transient_load(hart, pages):
    window = Window(hart, "faulting-load")
    hart.protect(0, Pmp.OFF, KERNEL_FRAME)
    assert window.run(TOUCH_LINE) == window.true_outcome
    assert [load.refused for load in window.loads] == [True]


def test_a_transient_walk_failure_is_forgotten(hart, pages):
    """The true path maps the page, and no trap or flush comes before its load."""
    pages.map(DEVICE, leaf_slot(UNMAPPED) & -PAGE_SIZE)
    pages.map_at_root(ROOT, ROOT)
    hart.poke(SPARE_FRAME, 0x1234)
    window = Window(hart, "late-branch")
    source = f"""li t2, {UNMAPPED}; sw zero, (a1)
        {TRIGGERS["late-branch"].format(body="lw t1, (t2)")} sw a2, (a1); lw a0, (t2)"""
    arguments = (KERNEL, leaf_slot(UNMAPPED), pte(SPARE_FRAME, RWX))
    assert hart.run(source, *arguments, mode=S, status=Status.SUM) == 0x1234
    assert window.probed() == [UNMAPPED]


@pytest.mark.parametrize("owner", [Pte.U, 0], ids=["user", "supervisor"])
def test_no_transient_loads_from_devices(hart, pages, window, owner):
    pages.map(DEVICE, HOST_INPUT_BYTE & -PAGE_SIZE, RWX | owner)
    address = DEVICE + HOST_INPUT_BYTE % PAGE_SIZE
    hart.machine.send(Channel.STDIN, b"abc")
    assert window.run("lw t1, (a1)", a1=address) == window.true_outcome
    assert window.loads[-1].refused
    if not owner:
        assert hart.run("lw t1, (a0)", address, mode=U) == Trap(Cause.LOAD_PAGE_FAULT, address)
    assert hart.do("lw a0, (a0)", HOST_INPUT_BYTE) == ord("a")


def test_no_interrupts_in_the_window(hart, window):
    """Wherever the timer strikes, the interrupt is taken on the true path."""
    body = "li a0, 0; " + "div t1, a1, a1; " * 4
    true_path_length = 4 if window.operand == USER else 1
    hart.write_csr("mie", Interrupt.MACHINE_TIMER)
    hart.poke(MTIMECMP + 4, 0)
    came_in_a_window = 0
    for delay in range(100, 900, 7):
        hart.do("lw t0, (a0); add t0, t0, a2; sw t0, (a1)", MTIME, MTIMECMP, delay)
        outcome = window.run(body)
        assert outcome in (window.true_outcome, Trap(Interrupt.MACHINE_TIMER.cause))
        assert hart.reply.a0 == window.operand
        assert hart.reply.pc - hart.call.pc < 4 * true_path_length or hart.reply.pc == hart.call.end
        came_in_a_window += outcome != window.true_outcome and bool(window.closed_at)
    assert came_in_a_window >= 10


@pytest.mark.parametrize(
    ("source", "opens"),
    [
        ("lw t0, (a0); nop; nop; nop; bnez t0, 9f", True),
        ("lw t0, (a0); nop; nop; nop; nop; bnez t0, 9f", False),
        ("lw t1, (a0); lw t0, (a0); bnez t0, 9f", False),
        ("lw t0, (a0); bnez a0, 9f", False),
        ("lw t0, (a0); beqz t0, 9f", False),
        ("j 2f; 1: j 9f; 2: lw t0, (a0); beqz t0, 1b", True),
    ],
    ids=["late", "long-ago", "hit", "other-operand", "predicted", "backward"],
)
def test_only_a_late_and_mispredicted_branch_opens_a_window(hart, pages, source, opens):
    window = Window(hart, "late-branch")
    assert hart.run(f"{EVICT}; {source}; nop; 9:", USER, mode=U) == USER
    assert bool(window.closed_at) == opens


def random_program(seed):
    """Blocks that branch on fresh loads, with every register stored at the end."""
    draw = random.Random(seed)
    names = ["t0", "t1", "t2", "t3", "t4", "a3", "a4", "a5"]
    lines = [f"li {name}, {draw.getrandbits(32)}" for name in names]
    for _ in range(60):
        late, other = draw.sample(names, 2)
        lines.append(f"lw {late}, {draw.randrange(0, 2048, 4)}({draw.choice(['a0', 'a1'])})")
        lines.append(f"{draw.choice(['blt', 'bge', 'bltu', 'bne'])} {late}, {other}, 1f")
        for _ in range(draw.randrange(6)):
            a, b, c = draw.choices(names, k=3)
            offset = draw.randrange(0, 2048, 4)
            arithmetic = f"{draw.choice(['add', 'xor', 'mul', 'divu', 'sll'])} {a}, {b}, {c}"
            accesses = [f"lw {a}, {offset}(a1)", f"sw {a}, {offset}(a0)"]
            lines.append(draw.choice([arithmetic, arithmetic, f"jal {a}, 1f", *accesses]))
        lines.append("1:")
    return "\n".join(lines + [f"sw {name}, {4 * n}(a0)" for n, name in enumerate(names)])


@pytest.mark.parametrize("seed", range(4))
def test_random_programs_end_the_same_with_it_on_and_off(hart, pages, seed):
    window = Window(hart, "late-branch")

    def ending(enabled):
        hart.machine.write(USER_FRAME, random.Random(seed).randbytes(2 * PAGE_SIZE))
        # That word flushes the data cache, which has not seen the write.
        hart.do(f".word 0x500f; csrw {MTRANSIENT}, a0", enabled)
        hart.do(random_program(seed), USER, PROBE, mode=U)
        return hart.machine.read(USER_FRAME, 2 * PAGE_SIZE)

    assert ending(0) == ending(1)
    assert len(window.closed_at) >= 10
