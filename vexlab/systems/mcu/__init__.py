"""The motor service of firmware/mcu, on the core's `mcu` profile, which has no MMU."""
