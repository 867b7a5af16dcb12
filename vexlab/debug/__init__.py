"""Ways to see the machine: a page-table walk, GDB, waveforms and a report."""
