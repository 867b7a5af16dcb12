name: vexlab
append:
  EXTRA_CONF_FILE: vexlab.conf
  EXTRA_DTC_OVERLAY_FILE: ../../litex_vexriscv.overlay
