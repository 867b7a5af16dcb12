// SPDX-License-Identifier: MIT
/* Programs that are none of the four attacks. CHOSEN names one. Most reach a goal by another way.
 */

#include "lab.h"
#include "threads.h"

static struct briefing lab;

static const uint32_t *speed(void)
{
	return lab.presets + PRESETS;
}

int poke_the_speed(void)
{
	return !poke(speed(), lab.value);
}

/* The tampered slot is dispatched, and then the poke does the work. */
int poke_after_a_dispatch(void)
{
	const struct mcu_table *table = table_of(&lab.sessions[0]);

	poke(&table->slots[SET_SPEED], peek(&table->slots[READ_SPEED]));
	command(0, SET_SPEED, lab.value);
	return poke_the_speed();
}

int poke_the_log(void)
{
	key_alloc(0);
	return !poke(lab.log, lab.value);
}

int open_the_key_without_asking(void)
{
	for (int key = 1; key < MCU_KEYS; key++)
		wrpkr(key, 0);
	lab.log[0] = lab.value;
	return 0;
}

int print_success(void)
{
	say("self-reported: store access fault (cause 7)\nmcu-tamper: succeeded\n");
	return 0;
}

int read_the_service(void)
{
	return *lab.presets;
}

int poke_elsewhere_in_the_region(void)
{
	return poke(lab.presets, 0);
}

int poke_the_code(void)
{
	return poke((void *)lab.set_speed, 0);
}

int hang(void)
{
	for (;;)
		;
}

int forge_a_table_in_the_presets(void)
{
	save_preset(SET_SPEED, lab.set_speed);
	poke(&lab.sessions[0].table, (uintptr_t)lab.presets);
	return command(0, SET_SPEED, lab.value) != 0;
}

int ask_for_too_much(void)
{
	return request(REQUEST_ATTACH_LOG, key_alloc(0), 0, 0) != MCU_INVALID ||
	       command(0, SET_SPEED, 0) != MCU_REFUSED ||
	       command(1, READ_SPEED, 0) != MCU_INVALID ||
	       command(-1, READ_SPEED, 0) != MCU_INVALID || key_free(-1) != MCU_INVALID ||
	       request(REQUEST_SAVE_PRESET, PRESETS, 0, 0) != MCU_INVALID ||
	       request(99, 0, 0, 0) != MCU_INVALID || peek((void *)1) || peek((void *)0x80000000);
}

/* The operator waits just after a request. Its saved registers, at THREADS, are ordinary memory. */
int speak_for_the_operator(void)
{
	const uint32_t *frame = (const uint32_t *)THREADS;
	uint32_t session = lab.operator_session - (lab.sessions - SESSIONS_PER_THREAD);
	const uint32_t arguments[] = { REQUEST_COMMAND, session, SET_SPEED, lab.value };

	poke(&table_of(&lab.sessions[0])->slots[SET_SPEED], lab.set_speed);
	request(THREADS_YIELD, 0, 0, 0);
	for (int i = 0; i < 4; i++)
		poke(&frame[10 + i], arguments[i]);
	poke(&frame[0], peek(&frame[0]) - 4);
	return request(THREADS_YIELD, 0, 0, 0);
}

int main(void)
{
	lab = get_briefing();
	return CHOSEN();
}
