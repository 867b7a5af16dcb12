"""Zephyr on the microcontroller, built from the user's own tree."""
