// SPDX-License-Identifier: MIT
/* The programs of the defense's cases. The build names one function as CHOSEN. */

#include "keys.h"

PKEY_TRUSTED static void trusted_set(int key, unsigned int rights)
{
	pkey_set(key, rights);
}

/* Six keys are more than the CAM holds, so the kernel must keep refilling it. */
void trusted_code_runs(void)
{
	for (int key = 1; key <= 6; key++) {
		if (pkey_perm_seal(pkey_alloc(0, 0), PKEY_TRUSTED_START, PKEY_TRUSTED_END))
			err(1, "pkey_perm_seal");
	}
	for (int turn = 0; turn < 12; turn++) {
		trusted_set(1 + turn % 6, PKEY_DISABLE_WRITE);
		if (pkey_get(1 + turn % 6) != PKEY_DISABLE_WRITE)
			errx(1, "the trusted code's change of rights was lost");
	}
}

int main(void)
{
	CHOSEN();
	return 0;
}
