/* SPDX-License-Identifier: MIT */
/* The SBI extension through which a kernel manages the secure region. See docs/firmware.md. */
#ifndef VEXLAB_SBI_H
#define VEXLAB_SBI_H

/* "VXL", in the range that the SBI specification leaves for experiments. */
#define SBI_EXT_SECURE_REGION 0x0856584c

#define SBI_SECURE_REGION_INIT 0 /* (base, end, access) */
#define SBI_SECURE_REGION_GET 1	 /* (field) */
#define SBI_SECURE_REGION_SET 2	 /* (end, access) */

/* Fields. */
#define SECURE_REGION_BASE 0
#define SECURE_REGION_END 1
#define SECURE_REGION_ACCESS 2

/* What ordinary loads and stores may do. These are PMP's R and W bits. */
#define SECURE_REGION_READ 1
#define SECURE_REGION_WRITE 2

#endif
