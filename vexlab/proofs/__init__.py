"""Proves the rules in cores/proofs of a generated core, with Yosys, for all inputs."""
