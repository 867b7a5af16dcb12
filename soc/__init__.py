"""The LiteX SoC around the vexlab core."""
