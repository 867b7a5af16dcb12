// SPDX-License-Identifier: MIT
/* Zephyr's watchdog API, on the library's protected watchdog. It has one channel. */

#define DT_DRV_COMPAT vexlab_watchdog

#include <errno.h>

#include <zephyr/drivers/watchdog.h>

#include <vexlab/zephyr.h>

/* Zero while no timeout is installed. */
static uint32_t timeout_cycles;
static bool is_running;

static int install_timeout(const struct device *device, const struct wdt_timeout_cfg *timeout)
{
	uint64_t cycles = k_ms_to_cyc_ceil64(timeout->window.max);

	ARG_UNUSED(device);
	if (is_running)
		return -EBUSY;
	/* The reset comes at once, so there is no time for a callback. */
	if (timeout->callback || (timeout->flags & WDT_FLAG_RESET_MASK) == WDT_FLAG_RESET_NONE)
		return -ENOTSUP;
	if (timeout->window.min || !cycles || cycles > UINT32_MAX)
		return -EINVAL;
	if (timeout_cycles)
		return -ENOMEM;
	timeout_cycles = cycles;
	return 0;
}

static int set_up(const struct device *device, uint8_t options)
{
	ARG_UNUSED(device);
	if (is_running)
		return -EBUSY;
	/* No debugger halts this core while its clock runs, so that option always holds. */
	if (options & ~WDT_OPT_PAUSE_HALTED_BY_DBG)
		return -ENOTSUP;
	if (!timeout_cycles)
		return -EINVAL;
	is_running = true;
	mcu_watchdog_start(timeout_cycles);
	return 0;
}

static int feed(const struct device *device, int channel)
{
	unsigned int lock;

	ARG_UNUSED(device);
	if (channel || !timeout_cycles)
		return -EINVAL;
	/* Feeding writes back what it read, which must not undo another thread's wdt_disable(). */
	lock = irq_lock();
	mcu_watchdog_feed();
	irq_unlock(lock);
	return 0;
}

static int disable(const struct device *device)
{
	int error = is_running ? 0 : -EFAULT;

	ARG_UNUSED(device);
	mcu_watchdog_stop();
	timeout_cycles = 0;
	is_running = false;
	return error;
}

static const struct wdt_driver_api api = {
	.setup = set_up,
	.disable = disable,
	.install_timeout = install_timeout,
	.feed = feed,
};

DEVICE_DT_INST_DEFINE(0, NULL, NULL, NULL, NULL, PRE_KERNEL_1, CONFIG_KERNEL_INIT_PRIORITY_DEVICE,
		      &api);
