/* SPDX-License-Identifier: MIT */
/* The system calls that this kernel has and Linux lacks: the lab's own, and the keyring's. */
#ifndef WARD_LAB_H
#define WARD_LAB_H

#include <stdint.h>

#define SECRET_BYTES 16
#define LINE_BYTES 32

#define SYS_lab_briefing 244 /* (struct briefing *) */
#define SYS_lab_answer 245   /* (const uint8_t secret[SECRET_BYTES]) */
#define SYS_lab_lookup 246   /* (index, shift, row): the paper's vulnerable call */
#define SYS_lab_park 247     /* (secret): the victim says where its secret is, and sleeps */

#define SYS_key_add 248	     /* (label, bytes): the new key's id */
#define SYS_key_find 249     /* (label): the id of the first key with that label */
#define SYS_key_describe 250 /* (id, struct key_description *) */
#define SYS_key_check 251    /* (id, guess): 1 if the guess is the key, or else 0 */
#define SYS_key_remove 252   /* (id): for the key's owner only */

/* After either of these, some lines of the row have been fetched or evicted by chance. */
#define SYS_lab_noisy_lookup 253 /* (index, shift, row): otherwise the same as lab_lookup */
#define SYS_lab_encode 254 /* (position, row): reads shared[row][that half byte of the secret] */

#define KEY_SLOTS 16

struct key_description {
	uint32_t label;
	uint32_t owner;
	uint32_t checks;
};

/* Addresses are the kernel's. It maps all of RAM, so another process's secret has one too. */
struct briefing {
	uint32_t secret;
	uint32_t array;
	uint32_t value;
};

/* lab_lookup returns shared[row][array[index] >> shift & 15][0]. Every process can read shared. */
#define LOOKUP_ROWS 8
#define LOOKUP_COLUMNS 16
#define LOOKUP_SHARED 0x7fffe000u
typedef uint8_t lookup_row[LOOKUP_COLUMNS][LINE_BYTES];

/* The tool sees a store of this value on the probe, at no cost to the program. */
#define MARK_VALUE 0x6d61726bu

static inline void mark(void)
{
	static volatile uint32_t word;

	/* The compiler must not keep the value in a register, which it might later store. */
	__asm__ volatile("li t0, %1; sw t0, %0; li t0, 0"
			 : "=m"(word)
			 : "i"(MARK_VALUE)
			 : "t0", "memory");
}

#endif
