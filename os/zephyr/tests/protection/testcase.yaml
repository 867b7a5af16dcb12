common:
  # Twister cannot start vexlab's simulator. tests/zephyr builds and runs these.
  build_only: true
  platform_allow:
    - litex_vexriscv
tests:
  vexlab.protection: {}
  vexlab.protection.no_guard:
    extra_configs:
      - CONFIG_HW_STACK_PROTECTION=n
      - CONFIG_TEST_HW_STACK_PROTECTION=n
