// SPDX-License-Identifier: GPL-2.0-only
/* The simulator's host port (<vexlab/host_port.h>) as /dev/host0 to /dev/host3, a channel each. */

#include <linux/fs.h>
#include <linux/io.h>
#include <linux/miscdevice.h>
#include <linux/mod_devicetable.h>
#include <linux/platform_device.h>
#include <linux/uaccess.h>
#include <vexlab/host_port.h>

#define CHUNK_WORDS 64

struct channel {
	struct miscdevice device;
	void __iomem *registers;
};

static void __iomem *registers_of(struct file *file)
{
	return container_of(file->private_data, struct channel, device)->registers;
}

static ssize_t host_read(struct file *file, char __user *buffer, size_t wanted, loff_t *position)
{
	void __iomem *port = registers_of(file);
	u32 chunk[CHUNK_WORDS];
	size_t total, size;

	if (wanted && !readl(port + HOST_AVAILABLE))
		writel(1, port + HOST_REQUEST);
	total = min_t(size_t, wanted, readl(port + HOST_AVAILABLE));

	for (size_t done = 0; done < total; done += size) {
		size = min(total - done, sizeof(chunk));
		readsl(port + HOST_WORD, chunk, size / 4);
		readsb(port + HOST_BYTE, &chunk[size / 4], size % 4);
		if (copy_to_user(buffer + done, chunk, size))
			return done ?: -EFAULT;
	}
	return total;
}

static ssize_t host_write(struct file *file, const char __user *buffer, size_t total,
			  loff_t *position)
{
	void __iomem *port = registers_of(file);
	u32 chunk[CHUNK_WORDS];
	size_t done, size;

	for (done = 0; done < total; done += size) {
		size = min(total - done, sizeof(chunk));
		if (copy_from_user(chunk, buffer + done, size))
			break;
		writesl(port + HOST_WORD, chunk, size / 4);
		writesb(port + HOST_BYTE, &chunk[size / 4], size % 4);
	}
	writel(1, port + HOST_FLUSH);
	return done || !total ? done : -EFAULT;
}

static const struct file_operations host_operations = {
	.open = stream_open,
	.read = host_read,
	.write = host_write,
};

static int host_probe(struct platform_device *port)
{
	static struct channel channels[HOST_CHANNELS];
	void __iomem *registers = devm_platform_ioremap_resource(port, 0);
	int error = PTR_ERR_OR_ZERO(registers);

	for (int i = 0; i < HOST_CHANNELS && !error; i++) {
		channels[i].registers = registers + i * HOST_CHANNEL_STRIDE;
		channels[i].device = (struct miscdevice){
			.minor = MISC_DYNAMIC_MINOR,
			.name = devm_kasprintf(&port->dev, GFP_KERNEL, "host%d", i),
			.fops = &host_operations,
		};
		error = misc_register(&channels[i].device);
	}
	return error;
}

static const struct of_device_id host_matches[] = { { .compatible = "vexlab,host-port" }, {} };

static struct platform_driver host_driver = {
	.probe = host_probe,
	.driver = { .name = "vexlab-host", .of_match_table = host_matches },
};
builtin_platform_driver(host_driver);
