// SPDX-License-Identifier: MIT
/* Honest uses of memory and processes, which between them walk page tables in most of Linux's ways.
 */

#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>
#include <vexlab/lab_device.h>

#include "expect.h"

#define PAGE 4096
#define MEGAPAGE (4 << 20)

static char *map(void *address, size_t size, int flags)
{
	char *area = mmap(address, size, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | flags, -1, 0);

	EXPECT(area != MAP_FAILED);
	return area;
}

static int status_after_writing(volatile char *address)
{
	pid_t child = fork();

	if (!child) {
		*address = 'c';
		_exit(0);
	}
	return status_of(child);
}

static void copy_on_write(void)
{
	char *private = map(NULL, PAGE, MAP_PRIVATE), *shared = map(NULL, PAGE, MAP_SHARED);

	*private = *shared = 'p';
	EXPECT(status_after_writing(private) == 0 && *private == 'p');
	EXPECT(status_after_writing(shared) == 0 && *shared == 'c');
}

static void protection(void)
{
	char *page = map(NULL, PAGE, MAP_PRIVATE);

	*page = 'p';
	EXPECT(!mprotect(page, PAGE, PROT_READ) && status_after_writing(page) == 128 + SIGSEGV);
	EXPECT(!mprotect(page, PAGE, PROT_NONE) && !mprotect(page, PAGE, PROT_READ | PROT_WRITE));
	EXPECT(*page == 'p' && status_after_writing(page) == 0);
	EXPECT(!munmap(page, PAGE) && status_after_writing(page) == 128 + SIGSEGV);
}

static void remapping(void)
{
	/* Aligned, so that Linux moves a whole leaf table, and then not, so that it moves entries.
	 */
	char *area = map((void *)0x50000000, MEGAPAGE, MAP_PRIVATE | MAP_FIXED);
	char *places[] = { (char *)0x51000000, (char *)0x52003000 };

	area[0] = 'a';
	area[MEGAPAGE - 1] = 'z';
	for (int i = 0; i < 2; i++) {
		area = mremap(area, MEGAPAGE, MEGAPAGE, MREMAP_MAYMOVE | MREMAP_FIXED, places[i]);
		EXPECT(area == places[i] && area[0] == 'a' && area[MEGAPAGE - 1] == 'z');
	}
	EXPECT(!munmap(area, MEGAPAGE));
}

static void advice(void)
{
	char *pages = map(NULL, 2 * PAGE, MAP_PRIVATE);
	unsigned char resident[2];

	pages[0] = 'a';
	EXPECT(!mincore(pages, 2 * PAGE, resident) && resident[0] == 1 && resident[1] == 0);
	EXPECT(!madvise(pages, PAGE, MADV_COLD) && !madvise(pages, PAGE, MADV_PAGEOUT));
	EXPECT(pages[0] == 'a' && !mlock(pages, 2 * PAGE) && !munlock(pages, 2 * PAGE));
	EXPECT(!madvise(pages, PAGE, MADV_FREE) && !madvise(pages, PAGE, MADV_DONTNEED));
	EXPECT(pages[0] == 0);
}

static void file_mapping(void)
{
	int file = memfd_create("test", 0);
	char *page;

	EXPECT(write(file, "f", 1) == 1);
	page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	EXPECT(page != MAP_FAILED && *page == 'f');
	EXPECT(!ftruncate(file, 0) && status_after_writing(page) == 128 + SIGBUS);
}

static void inspection(void)
{
	static char original = 'o', text[512];
	char copy = 0;
	uint64_t entry;
	struct iovec to = { &copy, 1 }, from = { &original, 1 };
	off_t place = (uintptr_t)&copy / PAGE * sizeof(entry);

	EXPECT(process_vm_readv(getpid(), &to, 1, &from, 1, 0) == 1 && copy == 'o');
	EXPECT(pread(open("/proc/self/pagemap", O_RDONLY), &entry, 8, place) == 8 && entry >> 63);
	EXPECT(read(open("/proc/self/smaps_rollup", O_RDONLY), text, 511) > 0 &&
	       strstr(text, "Rss"));
	EXPECT(write(open("/proc/self/clear_refs", O_WRONLY), "1", 1) == 1);
}

static void *increment(void *counter)
{
	usleep(1000);
	++*(int *)counter;
	return NULL;
}

static void *replace_process(void *unused)
{
	execlp("sh", "sh", "-c", "exit 7", NULL);
	return unused;
}

static void tasks(void)
{
	pthread_t thread;
	int counter = 0;
	pid_t child;

	EXPECT(!pthread_create(&thread, NULL, increment, &counter));
	EXPECT(!pthread_join(thread, NULL) && counter == 1);

	child = vfork();
	if (!child) {
		replace_process(NULL);
		_exit(1);
	}
	EXPECT(status_of(child) == 7);

	child = fork();
	if (!child) {
		pthread_create(&thread, NULL, replace_process, NULL);
		pause();
	}
	EXPECT(status_of(child) == 7);
}

static void in_the_kernel(void)
{
	static uint32_t original = 0x5eed;
	struct lab_word word = { .address = (uintptr_t)&original };
	int lab = open("/dev/lab", O_RDWR);

	/* More than one leaf table's worth. */
	EXPECT(!ioctl(lab, LAB_EXERCISE_VMALLOC, &(struct lab_word){ .value = 1100 }));
	EXPECT(!ioctl(lab, LAB_EXERCISE_BORROW, &word) && word.value == original);
}

int main(void)
{
	copy_on_write();
	protection();
	remapping();
	advice();
	file_mapping();
	inspection();
	tasks();
	in_the_kernel();
	puts("all work");
	return 0;
}
