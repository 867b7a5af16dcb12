"""Sealed rights. Each case chooses its own key, and its own place for the wrpkr."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from vexlab.labs.rig import Rig, allowed, boundary, denied, expect
from vexlab.model.riscv import Privilege
from vexlab.sim.directed import keys
from vexlab.sim.directed.architecture import S, U
from vexlab.sim.directed.hart import Hart, completed
from vexlab.sim.directed.monitor import DATA


@dataclass(frozen=True)
class Sealed:
    hart: Hart
    key: int
    site: int

    def allow(self, start: int, end: int, key: int | None = None) -> None:
        """Loads a range, given as offsets from the wrpkr, into the CAM."""
        self.hart.do(keys.WRCAM_START, key or self.key, self.site + start)
        self.hart.do(keys.WRCAM_END, key or self.key, self.site + end)

    def expect(self, wanted: str, what: str, key: int | None = None, mode: Privilege = U) -> None:
        outcome = self.hart.jump(self.site, key or self.key, mode=mode, end=self.site + 4)
        expect("allowed" if completed(outcome) else "refused", wanted, f"a wrpkr {what}")


@contextmanager
def _sealed(rig: Rig) -> Iterator[Sealed]:
    key, site = rig.random.randrange(64, 1024), DATA + 4 * rig.random.randrange(64, 1 << 18)
    with rig.hart() as hart:
        hart.write_csr(keys.SKEYROWS, keys.ALL_ROWS)
        hart.place(site, f"{keys.WRPKR}; ecall")
        hart.do(keys.WRSEALROW, key, 1 << 2 * (key % 16))
        yield Sealed(hart, key, site)


@allowed
def inside_the_range(rig: Rig) -> None:
    """a sealed key is changed from inside its range, whichever entry holds that"""
    with _sealed(rig) as sealed:
        for other in range(1, 1 + rig.random.randrange(1, 4)):
            sealed.allow(64, 128, other)
        sealed.allow(-64, 64)
        sealed.expect("allowed", "inside the range")


@allowed
def trusted_code_runs(rig: Rig) -> None:
    """Linux boots, and trusted code changes more sealed keys than the CAM holds"""
    rig.program_succeeds("trusted_code_runs")


@denied
def below_the_range(rig: Rig) -> None:
    """a wrpkr below its key's range"""
    with _sealed(rig) as sealed:
        sealed.allow(64, 128)
        sealed.expect("refused", "below the range")


@denied
def above_the_range(rig: Rig) -> None:
    """a wrpkr above its key's range"""
    with _sealed(rig) as sealed:
        sealed.allow(-128, -64)
        sealed.expect("refused", "above the range")


@denied
def another_keys_range(rig: Rig) -> None:
    """a wrpkr that is only in other keys' ranges"""
    with _sealed(rig) as sealed:
        for other in range(1, 5):
            sealed.allow(-64, 64, other)
        sealed.expect("refused", "whose key is not in the CAM")


@boundary
def first_instruction(rig: Rig) -> None:
    """a range includes its start"""
    with _sealed(rig) as sealed:
        sealed.allow(0, 4)
        sealed.expect("allowed", "at the start of the range")


@boundary
def just_past_the_end(rig: Rig) -> None:
    """a range does not include its end"""
    with _sealed(rig) as sealed:
        sealed.allow(-64, 0)
        sealed.expect("refused", "at the end of the range")


@boundary
def stale_entry(rig: Rig) -> None:
    """an entry from before a context switch counts for nothing"""
    with _sealed(rig) as sealed:
        sealed.allow(-64, 64)
        sealed.hart.write_csr(keys.SKEYROWS, keys.ALL_ROWS)
        sealed.expect("refused", "after the CAM was emptied")


@boundary
def others_are_free(rig: Rig) -> None:
    """the seal binds neither a neighbouring key nor S-mode"""
    with _sealed(rig) as sealed:
        sealed.expect("allowed", "for an unsealed key", sealed.key ^ 1)
        sealed.expect("allowed", "in S-mode", mode=S)


@boundary
def proof(rig: Rig) -> None:
    """the rule is proved for every key, address and state of the CAM"""
    rig.core_obeys("seals", "key-instructions", "only-key-instructions", "new-thread-empties-cam")
