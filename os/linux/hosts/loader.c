// SPDX-License-Identifier: MIT
/*
 * Loads a static program beside this one and starts it, as a stand-in for a third-party library.
 * The host is linked high, and uses neither gp nor the heap, so the two C libraries never meet.
 */

#define _GNU_SOURCE
#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "host.h"

#define PAGE_BYTES 4096
#define MAX_SEGMENTS 16

static void read_at(int file, void *buffer, size_t size, off_t offset)
{
	if (pread(file, buffer, size, offset) != (ssize_t)size)
		errx(125, "the plug-in is cut short");
}

static void load_segment(int file, const Elf32_Phdr *segment)
{
	uintptr_t skew = segment->p_vaddr % PAGE_BYTES, start = segment->p_vaddr - skew;
	uintptr_t file_end = segment->p_vaddr + segment->p_filesz;
	int writable = segment->p_flags & PF_W, flags = MAP_PRIVATE | MAP_FIXED_NOREPLACE;
	int protection = PROT_READ | (writable ? PROT_WRITE : PROT_EXEC);

	must((long)mmap((void *)start, skew + segment->p_memsz, protection, flags | MAP_ANONYMOUS,
			-1, 0),
	     "the plug-in's addresses");
	if (!segment->p_filesz)
		return;
	must((long)mmap((void *)start, file_end - start, protection, MAP_PRIVATE | MAP_FIXED, file,
			segment->p_offset - skew),
	     "the plug-in's contents");
	if (writable)
		memset((void *)file_end, 0, -file_end % PAGE_BYTES);
}

_Noreturn void run_plugin(const char *path, const char *argument)
{
	static Elf32_Phdr segments[MAX_SEGMENTS];
	int file = must(open(path, O_RDONLY), path);
	Elf32_Ehdr header;

	read_at(file, &header, sizeof(header), 0);
	if (header.e_type != ET_EXEC || header.e_phnum > MAX_SEGMENTS)
		errx(125, "a plug-in must be a static program that is not position-independent");
	read_at(file, segments, header.e_phnum * sizeof(*segments), header.e_phoff);
	for (int i = 0; i < header.e_phnum; i++) {
		if (segments[i].p_type == PT_LOAD && segments[i].p_memsz)
			load_segment(file, &segments[i]);
	}
	close(file);

	/* What the kernel leaves on a new program's stack. */
	struct {
		_Alignas(16) int count;
		const char *arguments[3], *environment[1];
		Elf32_auxv_t auxiliary[6];
	} start = { 2,
		    { path, argument },
		    { NULL },
		    { { AT_PHDR, { (uintptr_t)segments } },
		      { AT_PHNUM, { header.e_phnum } },
		      { AT_PHENT, { sizeof(*segments) } },
		      { AT_PAGESZ, { PAGE_BYTES } },
		      { AT_RANDOM, { getauxval(AT_RANDOM) } } } };

	__asm__ volatile("mv sp, %0\n jr %1" ::"r"(&start), "r"(header.e_entry) : "memory");
	__builtin_unreachable();
}
