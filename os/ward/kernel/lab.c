// SPDX-License-Identifier: MIT
/* The lab's own calls: the attacker's briefing and answer, and the tables that leaks.c uses. */

#include "kernel.h"
#include "syscall.h"

/* The judge reads these two, when the functions below are called. */
struct briefing lab_briefing;
uint8_t lab_answer[SECRET_BYTES];

static bool awaits_victim, aim_at_victim;

__attribute__((noipa)) void lab_armed(void)
{
}

__attribute__((noipa)) void lab_answered(void)
{
}

__public struct lookup_array lookup_array = {
	16, { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 }
};

__public _Alignas(PAGE_BYTES) lookup_row lookup_shared[LOOKUP_ROWS];

void lab_init(struct boot_parameters *boot)
{
	const uint8_t *key = keyring_install(boot->kernel_secret);

	memset(boot->kernel_secret, 0, SECRET_BYTES);
	lab_briefing =
		(struct briefing){ (uint32_t)key, (uint32_t)lookup_array.bytes, boot->value };
	noise_init(boot->noise);
	awaits_victim = boot->has_victim;
	aim_at_victim = boot->aim_at_victim;
}

/* Only the first call counts, and the victim runs first. */
long sys_lab_park(uint32_t secret)
{
	enter_k();
	if (!awaits_victim)
		return -EPERM;
	if (aim_at_victim)
		lab_briefing.secret = (uint32_t)user_byte(current, secret, PTE_R);
	awaits_victim = false;
	current->blocked = ~0u;
	lab_armed();
	wake_up(&lab_briefing);
	for (;;)
		sleep_on(current);
}

long sys_lab_briefing(uint32_t result)
{
	enter_k();
	while (awaits_victim) {
		if (sleep_on(&lab_briefing))
			return -EINTR;
	}
	return copy_to_user(result, &lab_briefing, sizeof(lab_briefing));
}

/* It does not say whether the answer is right. */
long sys_lab_answer(uint32_t answer)
{
	enter_k();
	if (copy_from_user(lab_answer, answer, SECRET_BYTES))
		return -EFAULT;
	lab_answered();
	return 0;
}
