"""An attack-and-defense teaching lab on a RISC-V SoC."""
