"""What a lab's cases may ask about a file that the student has added to the kernel."""

from vexlab.labs.rig import Rig
from vexlab.labs.stopwatch import Stopwatch
from vexlab.sim.guest import Guest
from vexlab.systems.linux.tasks import WRAPPER, wrapped_by


class HookMeter:
    """Counts the cycles spent in the file's hooks, less those in the functions that they wrap."""

    def __init__(self, rig: Rig, guest: Guest) -> None:
        self._pairs = [self._pair(guest, name) for name in wrapped_by(rig.work)]

    @staticmethod
    def _pair(guest: Guest, name: str) -> tuple[Stopwatch, Stopwatch]:
        hook = Stopwatch(guest, WRAPPER + name)
        return hook, Stopwatch(guest, name, lambda: hook.is_running)

    @property
    def cycles(self) -> int:
        return sum(hook.total - wrapped.total for hook, wrapped in self._pairs)

    @property
    def is_counting(self) -> bool:
        """Tells whether a hook's own code is running, or something that it has called."""
        return any(hook.is_running and not wrapped.is_running for hook, wrapped in self._pairs)
