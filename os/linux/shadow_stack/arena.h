/* SPDX-License-Identifier: MIT */
/* The shadow stacks' arena has one slot for each thread. Only pages that are touched cost memory.
 */
#ifndef SHADOW_STACK_ARENA_H
#define SHADOW_STACK_ARENA_H

#define SLOTS 64
#define SLOT_SHIFT 21
#define SLOT_BYTES (1 << SLOT_SHIFT)

#endif
