"""Reads ram.toml for the SoC's generators."""

import tomllib
from pathlib import Path

_DESCRIBED = tomllib.loads(Path(__file__).with_name("ram.toml").read_text())

RAM_BASE: int = _DESCRIBED["base"]
RAM_BYTES: dict[str, int] = _DESCRIBED["bytes"]
