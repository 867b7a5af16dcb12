"""Turns a table or a page of prose into text, in the encodings that people's programs save."""

import math

import charset_normalizer

_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]


def decoded(saved: bytes) -> str:
    """Takes the first encoding that fits. The library's own choice can misread mixed scripts."""
    readings = charset_normalizer.from_bytes(
        saved, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    return str(min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding), default=""))
