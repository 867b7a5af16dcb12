/* SPDX-License-Identifier: MIT */
/* What /dev/host0 to /dev/host3 do for root, besides reading and writing. */
#ifndef VEXLAB_HOST_DEVICE_H
#define VEXLAB_HOST_DEVICE_H

#include <linux/ioctl.h>
#include <linux/types.h>

struct host_delivery {
	__u32 descriptor;
	__u32 size;
};

/* Moves bytes that wait on the channel into an empty file. */
#define HOST_FILL_FILE _IOW('H', 0, struct host_delivery)

#endif
