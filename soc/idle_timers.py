"""Lets the simulator skip the idle time of the mcu profile, whose timers are LiteX's own."""

from typing import Any

from migen import If, Module, Mux, Signal
from migen.fhdl.tools import list_targets

# A skip comes a cycle after the deadline is read, and must leave a count that still runs out.
MARGIN_CYCLES = 4
NEVER = 2**32 - 1


def skip_along(timer: Any, watchdog: Any, skip: Signal) -> Signal:
    """Takes `skip` off each count in that cycle, and gives the cycles that may be skipped.

    Those are zero if neither device will act. Later statements win, so these override LiteX's.
    """
    # LiteX keeps the count in a local variable, which the timer's first statement assigns.
    (count,) = list_targets(timer._fragment.sync["sys"][0])
    remaining = watchdog._remaining.status
    timer.sync += timer.uptime_cycles.eq(timer.uptime_cycles + 1 + skip)

    def cycles_left(device: Module, counter: Signal, runs: Any, acts: Any) -> Signal:
        device.sync += If(runs & (skip != 0) & (counter > skip), counter.eq(counter - skip - 1))
        left = Signal(32)
        soon = Mux(counter > MARGIN_CYCLES, counter - MARGIN_CYCLES, 1)
        device.comb += left.eq(Mux(runs & acts, soon, NEVER))
        return left

    has_count = (count != 0) | (timer._reload.storage != 0)
    until_tick = cycles_left(timer, count, timer._en.storage, has_count)
    until_bite = cycles_left(watchdog, remaining, watchdog.enable, remaining != 0)
    first, idle = Mux(until_tick < until_bite, until_tick, until_bite), Signal(32)
    timer.comb += idle.eq(Mux(first == NEVER, 0, first))
    return idle
