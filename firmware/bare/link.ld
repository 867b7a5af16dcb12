/* SPDX-License-Identifier: MIT */
/* The recipe defines ram_base from the SoC's memory map. */

ENTRY(_start)

SECTIONS
{
	. = ram_base;
	.text : { *(.text.start) *(.text .text.*) *(.rodata .rodata.* .srodata .srodata.*) }

	/* Data has pages of its own, since an emulator slows down when code shares them. */
	.data ALIGN(4096) : { *(.data .data.* .sdata .sdata.*) }
	.bss ALIGN(4) : {
		bss_start = .;
		*(.bss .bss.* .sbss .sbss.* COMMON)
		. = ALIGN(4);
		bss_end = .;
		. = ALIGN(16) + 16K;
		stack_top = .;
	}

	/* Not cleared at start-up: the host may have filled it. */
	.noinit (NOLOAD) : { *(.noinit) }
}
