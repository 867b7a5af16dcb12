// SPDX-License-Identifier: MIT
/* The judge fills this in, and loads the attack. */

#include "boot.h"

const struct boot_parameters service_boot = { .defenses = DEFENSE_PTSTORE | DEFENSE_SEALPK };
