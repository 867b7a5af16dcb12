# A workspace with Zephyr alone: the sample needs none of its other modules.
manifest:
  version: "0.13"
  projects:
    - name: zephyr
      url: https://github.com/zephyrproject-rtos/zephyr
      revision: v3.7.1
      clone-depth: 1
      west-commands: scripts/west-commands.yml
