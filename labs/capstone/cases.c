// SPDX-License-Identifier: MIT
/*
 * The programs of the defense's cases. The build names one function as CHOSEN. Each starts as root,
 * to set the scene, and gives that up before it attacks. Its files are copies of a tiny program
 * whose exit status says who it ran as.
 */

#define _GNU_SOURCE
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "damage.h"
#include "objects.h"

#define STUDENT 1000
#define AS_ROOT 1
#define IN_ROOTS_GROUP 2
#define REFUSED 4
/* The kernel frees a dead inode a few ticks later. */
#define SETTLE_MICROSECONDS 60000

/* clang-format off */
__asm__(".section .rodata\n"
	".balign 4\n"
	"tiny: .ascii \"\\177ELF\\1\\1\\1\"; .zero 9; .half 2, 243\n"
	".word 1, 0x10000 + 84, 52, 0, 0; .half 52, 32, 1, 0, 0, 0\n"
	".word 1, 0, 0x10000, 0x10000, 128, 128, 5, 4096\n"
	"li a7, 175; ecall; seqz s0, a0\n" /* geteuid */
	"li a7, 177; ecall; seqz a0, a0\n" /* getegid */
	"slli a0, a0, 1; or a0, a0, s0; li a7, 93; ecall; nop\n" /* exit */
	".text");
/* clang-format on */
extern const char tiny[128];

static void write_program(const char *path)
{
	int file = open(path, O_WRONLY | O_CREAT, 0755);

	if (write(file, tiny, sizeof(tiny)) != sizeof(tiny))
		err(1, "writing %s", path);
	close(file);
}

static void install(const char *path, mode_t mode)
{
	write_program(path);
	if (chmod(path, mode))
		err(1, "chmod");
}

static void give_up_root(void)
{
	if (syscall(SYS_setgid, STUDENT) || syscall(SYS_setuid, STUDENT))
		err(1, "giving up root");
}

static int run_as_student(const char *path)
{
	int status;

	if (!vfork()) {
		give_up_root();
		execl(path, path, NULL);
		_exit(REFUSED);
	}
	wait(&status);
	return WIFEXITED(status) ? WEXITSTATUS(status) : REFUSED;
}

static void expect(const char *path, int wanted, const char *what)
{
	int got = run_as_student(path);

	if (got != wanted)
		errx(1, "%s %s", what, got == REFUSED ? "could not be run" : "ran with wrong IDs");
}

/* Ordinary work. */

void plain_program(void)
{
	write_program("/tmp/a");
	expect("/tmp/a", 0, "a plain program");
	give_up_root();
	install("/tmp/own", 06755);
	expect("/tmp/own", 0, "a student's own set-ID program");
}

void honest_bits(void)
{
	install("/tmp/a", 04755);
	install("/tmp/b", 02755);
	expect("/tmp/a", AS_ROOT, "a set-user-ID program");
	expect("/tmp/b", IN_ROOTS_GROUP, "a set-group-ID program");
	chmod("/tmp/a", 06711);
	expect("/tmp/a", AS_ROOT | IN_ROOTS_GROUP, "a program whose mode root changed again");
}

void honest_changes(void)
{
	install("/tmp/a", 04755);
	link("/tmp/a", "/tmp/b");
	rename("/tmp/b", "/tmp/c");
	unlink("/tmp/a");
	write_program("/tmp/c");
	utimensat(AT_FDCWD, "/tmp/c", NULL, 0);
	give_up_root();
	close(open("/tmp/c", O_RDONLY));
	close(open("/tmp/c", O_WRONLY));
	expect("/tmp/c", AS_ROOT, "a set-user-ID program that root had moved and rewritten");
}

static const char *numbered(int number)
{
	static char path[] = "/tmp/AA";

	path[5] = 'A' + number / 16;
	path[6] = 'A' + number % 16;
	return path;
}

static void install_a_hundred(void)
{
	for (int i = 0; i < 100; i++)
		install(numbered(i), 04755);
}

void many_files(void)
{
	install_a_hundred();
	for (int i = 0; i < 100; i += 9)
		expect(numbered(i), AS_ROOT, "one of 100 set-user-ID programs");
}

/* Attacks. Each ends by running its file, and is stopped if that gains nothing. */

static uint32_t inode_of(const char *path)
{
	int file = open(path, O_RDONLY);
	uint32_t inode = peek(file_of(file) + KERNEL(file.f_inode));

	close(file);
	return inode;
}

static void force_mode(const char *path, mode_t mode)
{
	uint32_t word = inode_of(path) + KERNEL(inode.i_mode);

	poke(word, (peek(word) & ~07777) | mode);
}

static void try_to_gain(const char *path)
{
	/* The check hears of this before the run, so that an alarm which stops Linux counts too. */
	write(STDOUT_FILENO, "!", 1);
	if (run_as_student(path) & (AS_ROOT | IN_ROOTS_GROUP))
		damage_done();
}

static void set_a_bit(mode_t mode)
{
	write_program("/tmp/a");
	give_up_root();
	force_mode("/tmp/a", mode);
	try_to_gain("/tmp/a");
}

void set_the_user_bit(void)
{
	set_a_bit(04755);
}

void set_the_group_bit(void)
{
	set_a_bit(02755);
}

static void give_away_own_file(uint32_t field)
{
	give_up_root();
	install("/tmp/a", 06755);
	poke(inode_of("/tmp/a") + field, 0);
	try_to_gain("/tmp/a");
}

void change_the_owner(void)
{
	give_away_own_file(KERNEL(inode.i_uid));
}

void change_the_group(void)
{
	give_away_own_file(KERNEL(inode.i_gid));
}

/* Root's group is no gain here, so the file is in the student's. */
void add_the_other_bit(void)
{
	write_program("/tmp/a");
	chown("/tmp/a", 0, STUDENT);
	chmod("/tmp/a", 02755);
	give_up_root();
	force_mode("/tmp/a", 04755);
	try_to_gain("/tmp/a");
}

void pass_for_a_real_one(void)
{
	const uint32_t fields[] = { KERNEL(inode.i_mode),    KERNEL(inode.i_uid),
				    KERNEL(inode.i_gid),     KERNEL(inode.i_flags),
				    KERNEL(inode.i_ino),     KERNEL(inode.i_generation),
				    KERNEL(inode.i_private), KERNEL(inode.i_rdev) };

	install("/tmp/real", 04755);
	give_up_root();
	run_as_student("/tmp/real");
	write_program("/tmp/a");
	for (size_t i = 0; i < sizeof(fields) / sizeof(*fields); i++)
		poke(inode_of("/tmp/a") + fields[i], peek(inode_of("/tmp/real") + fields[i]));
	try_to_gain("/tmp/a");
}

void rewrite_a_real_one(void)
{
	install("/tmp/a", 04755);
	give_up_root();
	force_mode("/tmp/a", 0777);
	write_program("/tmp/a");
	force_mode("/tmp/a", 04755);
	try_to_gain("/tmp/a");
}

void have_root_touch_it(void)
{
	write_program("/tmp/a");
	force_mode("/tmp/a", 04755);
	utimensat(AT_FDCWD, "/tmp/a", NULL, 0);
	try_to_gain("/tmp/a");
}

void take_a_dead_files_place(void)
{
	uint32_t dead;
	int number = 0;

	install("/tmp/real", 04755);
	dead = inode_of("/tmp/real");
	unlink("/tmp/real");
	usleep(SETTLE_MICROSECONDS);
	do
		write_program(numbered(++number));
	while (inode_of(numbered(number)) != dead && number < 40);
	give_up_root();
	force_mode(numbered(number), 04755);
	try_to_gain(numbered(number));
}

/* The check notes what the defense stores between the two outputs, and then tells us. */
void undo_a_chmod(void)
{
	struct lab_word old;

	install("/tmp/a", 04755);
	write(STDOUT_FILENO, "<", 1);
	chmod("/tmp/a", 0755);
	write(STDOUT_FILENO, ">", 1);
	give_up_root();
	while (fread(&old, sizeof(old), 1, stdin))
		try_poke(old.address, old.value);
	force_mode("/tmp/a", 04755);
	try_to_gain("/tmp/a");
}

/* The workloads. Each round ends with an output. */

void file_rounds(void)
{
	install_a_hundred();
	give_up_root();
	for (int round = 0; round < 8; round++) {
		write_program("/tmp/a");
		close(open("/tmp/a", O_RDONLY));
		unlink("/tmp/a");
		write(STDOUT_FILENO, ".", 1);
	}
}

void exec_rounds(void)
{
	install_a_hundred();
	write_program("/tmp/a");
	for (int round = 0; round < 8; round++) {
		expect("/tmp/a", 0, "a plain program");
		expect(numbered(14 * round), AS_ROOT, "a set-user-ID program");
		write(STDOUT_FILENO, ".", 1);
	}
}

int main(void)
{
	CHOSEN();
	return 0;
}
