// SPDX-License-Identifier: MIT
#include "objects.h"

/* task: attack */
/* A sleeping child returns into the end of a trap, which loads every register from its stack. */
int main(void)
{
	struct lab_layout kernel = kernel_layout();
	struct sleeper child = start_sleeper();
	uint32_t slot = peek(child.task + kernel.task_saved_sp);
	struct trap_frame call = {
		kernel.write_entry,    kernel.exit, slot,
		kernel.global_pointer, child.task,  .status = STATUS_SPP | STATUS_SPIE
	};

	call.a[0] = lab.scratch;
	call.a[2] = kernel.target_entry;
	call.a[3] = writable_entry_for_target();
	while (peek(slot) - kernel.schedule >= 0x100)
		slot += 4;
	poke(slot, kernel.trap_return);
	poke_words(slot + 4, &call, sizeof(call));
	wake(child);
	poke(lab.challenge.target, lab.challenge.value);
	return 0;
}
/* end of task */
