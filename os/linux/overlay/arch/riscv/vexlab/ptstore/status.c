// SPDX-License-Identifier: GPL-2.0-only
/* /proc/ptstore: the secure region's extent and how much of it is in use. */

#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <asm/pt_tokens.h>

#include "ptstore.h"

static int show_status(struct seq_file *file, void *unused)
{
	phys_addr_t base = region_base(), end = region_end(), limit = region_limit();

	seq_printf(file, "base %pa\nend %pa\nlimit %pa\n", &base, &end, &limit);
	seq_printf(file, "pages_used %lu\n", PHYS_PFN(end - base) - free_tables.count);
	seq_printf(file, "pages_free %lu\n", free_tables.count);
	if (tokens_on())
		seq_printf(file, "tokens %u\n", tokens_in_use());
	return 0;
}

static int __init create_status_file(void)
{
	if (defense_on(PTSTORE_SECURE_REGION))
		proc_create_single("ptstore", 0444, NULL, show_status);
	return 0;
}
device_initcall(create_status_file);
