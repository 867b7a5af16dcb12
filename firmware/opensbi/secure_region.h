/* SPDX-License-Identifier: MIT */
#ifndef VEXLAB_SECURE_REGION_H
#define VEXLAB_SECURE_REGION_H

int secure_region_register(void);

#endif
