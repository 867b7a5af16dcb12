sample:
  name: vexlab's attacks on Zephyr's own objects
  description: Two user threads in two domains, and a system call that is vulnerable on purpose
tests:
  sample.vexlab.kernel_objects:
    # `vexlab attack zephyr-tamper --image` judges what Twister builds.
    build_only: true
    platform_allow:
      - litex_vexriscv
    tags:
      - userspace
      - security
