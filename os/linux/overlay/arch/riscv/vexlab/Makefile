# SPDX-License-Identifier: GPL-2.0-only

subdir-ccflags-y += -g -Werror

obj-y += defenses.o host_port.o
obj-$(CONFIG_PTSTORE_SECURE_REGION) += ptstore/region.o ptstore/tables.o ptstore/status.o
obj-$(CONFIG_PTSTORE_TOKENS) += ptstore/tokens.o
obj-$(CONFIG_SEALPK) += $(addprefix sealpk/,alarms.o allocation.o faults.o key_table.o rights.o signals.o)
obj-$(CONFIG_SEALPK_SEALS) += sealpk/seals.o sealpk/seal_checks.o
obj-$(CONFIG_VEXLAB_LAB) += lab/device.o lab/peek_poke.o lab/challenge.o lab/window.o lab/exercise.o
