# SPDX-License-Identifier: MIT

description: |
  LiteX's watchdog behind a secure PMP entry, so that no ordinary store can
  stop it or feed it. It counts the CPU's cycles, and resets the SoC.
  The driver takes its address from the SoC's own memory map.

compatible: "vexlab,watchdog"

include: base.yaml

properties:
  reg:
    required: true
