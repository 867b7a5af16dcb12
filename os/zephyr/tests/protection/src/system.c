// SPDX-License-Identifier: MIT
/* What a stock application has, and keeps: its stack guard, tracing, clock and watchdog. */

#include <zephyr/drivers/watchdog.h>

#include <vexlab/pt.h>

#include "rig.h"

ZTEST_SUITE(system, NULL, NULL, reset_the_rig, NULL, NULL);

#ifdef CONFIG_PMP_STACK_GUARD
K_THREAD_STACK_DEFINE(small_stack, 1024);

static void recurse(void *depth, void *unused, void *also_unused)
{
	volatile uintptr_t next = (uintptr_t)depth + 1;

	if (next)
		recurse((void *)next, unused, also_unused);
	next = 0;
}

ZTEST(system, test_the_stack_guard_catches_a_supervisor)
{
	k_thread_create(&threads[0], small_stack, 1024, recurse, NULL, NULL, NULL, 1, 0, K_FOREVER);
	zassert_equal(finish(0), OVERFLOW);
}
#endif

#ifdef CONFIG_TRACING_USER
static int switches;

void sys_trace_thread_switched_in_user(void)
{
	switches++;
}

ZTEST(system, test_the_application_has_the_tracing_hook)
{
	switches = 0;
	zassert_equal(run(load, 0), LOAD_FAULT);
	zassert_true(switches > 0 || !IS_ENABLED(CONFIG_TRACING_THREAD));
}
#endif

ZTEST(system, test_a_second_is_fifty_million_cycles)
{
	uint32_t start = k_cycle_get_32();

	k_sleep(K_SECONDS(1));
	zassert_within(k_cycle_get_32() - start, 50000000, 1000000);
}

ZTEST(system, test_the_watchdog_is_an_ordinary_driver)
{
	const struct device *watchdog = DEVICE_DT_GET(DT_ALIAS(watchdog0));
	struct wdt_timeout_cfg timeout = { .window = { 1, 100 }, .flags = WDT_FLAG_RESET_SOC };

	zassert_true(device_is_ready(watchdog));
	zassert_equal(wdt_disable(watchdog), -EFAULT);
	zassert_equal(wdt_install_timeout(watchdog, &timeout), -EINVAL);
	timeout.window.min = 0;
	zassert_equal(wdt_install_timeout(watchdog, &timeout), 0);
	zassert_equal(wdt_install_timeout(watchdog, &timeout), -ENOMEM);
	zassert_ok(wdt_setup(watchdog, WDT_OPT_PAUSE_HALTED_BY_DBG));
	zassert_equal(wdt_setup(watchdog, 0), -EBUSY);
	for (int feed = 0; feed < 5; feed++) {
		k_sleep(K_MSEC(60));
		zassert_true(lw_pt(WATCHDOG_REMAINING) <= k_ms_to_cyc_ceil32(50));
		zassert_ok(wdt_feed(watchdog, 0));
	}
	zassert_equal(wdt_feed(watchdog, 1), -EINVAL);
	zassert_ok(wdt_disable(watchdog));
	k_sleep(K_MSEC(200));
}
