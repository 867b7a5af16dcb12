"""The things that vexlab speaks of: validated manifests, verdicts, and RISC-V's names."""
