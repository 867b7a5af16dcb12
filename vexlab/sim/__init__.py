"""The simulated machine, its events, ELF files and page tables, and what all guests share."""
