"""A course's own twist on an attack, which the published solution does not know."""

from dataclasses import dataclass

_MASK = 0xFFFF_FFFF


@dataclass(frozen=True)
class Variation:
    """Makes the judge want this run's value rotated left, and then XORed."""

    rotate: int
    xor: int

    @classmethod
    def from_bytes(cls, random: bytes) -> "Variation":
        return cls(1 + random[0] % 31, int.from_bytes(random[1:5]) | 1)

    def apply(self, value: int) -> int:
        return (value << self.rotate | value >> 32 - self.rotate) & _MASK ^ self.xor

    def in_c(self, value: str) -> str:
        return f"({value} << {self.rotate} | {value} >> {32 - self.rotate}) ^ {self.xor:#x}u"

    def instructions(self, goal_has_value: bool) -> str:
        use = (
            "wherever the task speaks of this run's value, the judge wants this instead"
            if goal_has_value
            else "the goal counts only if your program has first stored this in a `volatile` word"
        )
        return (
            f"In this course, {use}. `v` is the 32-bit value that the briefing gives.\n\n"
            f"```c\n{self.in_c('v')}\n```\n"
        )
