"""How a tool follows a trial. Nothing that it does changes the verdict."""

from vexlab.guest import Guest


class Onlooker:
    def on_restored(self, guest: Guest) -> None:
        """Before the run's first cycle."""

    def on_focus(self, root: int, virtual: int) -> None:
        """The attack is about this address, and has not begun. A later call replaces an earlier."""

    def on_decided(self, virtual: int) -> None:
        """At the goal or the first stopping event, which concerned this address."""

    def on_finished(self) -> None:
        """After the run's last cycle."""
