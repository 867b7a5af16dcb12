/* SPDX-License-Identifier: MIT */
/* Adds to the linker's own script. At 0, gp is never used to shorten an address. */
SECTIONS { __global_pointer$ = ABSOLUTE(0); } INSERT AFTER .comment;
