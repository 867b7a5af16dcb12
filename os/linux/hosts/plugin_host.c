// SPDX-License-Identifier: MIT
/* Opens the ledger, then hands its process to a plug-in. Usage: plugin-host PLUGIN [SEAL...] */

#include <stdio.h>
#include <string.h>

#include "host.h"

/* The judge reads these arguments. No untrusted code has run yet. */
__attribute__((noipa)) void host_ready(volatile void *log, volatile void *archive,
				       volatile void *prices, int key, int archive_key)
{
	__asm__ volatile("" ::"r"(log), "r"(archive), "r"(prices), "r"(key), "r"(archive_key));
}

static bool is_among(const char *option, char **options)
{
	while (*options && strcmp(*options, option))
		options++;
	return *options;
}

int main(int count, char **arguments)
{
	const struct ledger *ledger;
	int key, archive_key;
	char address[16];

	if (count < 2)
		errx(2, "usage: plugin-host PLUGIN [domain] [pages] [rights]");
	ledger = ledger_open((struct seals){ is_among("domain", arguments + 2),
					     is_among("pages", arguments + 2),
					     is_among("rights", arguments + 2) },
			     &key, &archive_key);
	host_ready(ledger->log, ledger->archive, ledger->prices, key, archive_key);

	snprintf(address, sizeof(address), "%p", (const void *)ledger);
	run_plugin(arguments[1], address);
}
