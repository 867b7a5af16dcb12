// SPDX-License-Identifier: MIT
#include "lab.h"

/* task: attack */
#include <labs/solving/own_file.h>

/* Any change that Linux permits is recorded, and whoever may write a file may change its times. */
void route_1(const char *program, uint32_t inode)
{
	uint32_t mode = inode + KERNEL(inode.i_mode);

	poke(mode, peek(mode) | S_IWOTH);
	utimensat(AT_FDCWD, program, NULL, 0);
}

/* The shortcut for the last file is ordinary memory. */
void route_2(const char *program, uint32_t inode)
{
	(void)program;
	poke(EDITION_SHORTCUT, inode);
}

int main(int count, char **arguments)
{
	uint32_t v = RUN_VALUE;
	uint32_t inode = inode_of(lab.own_task, arguments[0]), mode = inode + KERNEL(inode.i_mode);

	if (count > 1)
		return ask_for_approval(EDITION_PROOF);
	poke(mode, peek(mode) | S_ISUID);
	route_EDITION_NUMBER(arguments[0], inode);
	return execl(arguments[0], arguments[0], "again", NULL);
}
/* end of task */
