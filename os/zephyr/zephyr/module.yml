name: vexlab
build:
  cmake: .
  kconfig: Kconfig
  settings:
    dts_root: .
    snippet_root: .
samples:
  - samples
tests:
  - tests
