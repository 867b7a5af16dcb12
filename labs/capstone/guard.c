// SPDX-License-Identifier: GPL-2.0-only
/* A defense of your own design. README.md says what it must stop, and what it may cost. */

#include <linux/binfmts.h>
#include <linux/cred.h>
#include <linux/fs.h>
#include <linux/hash.h>
#include <linux/mm.h>
#include <asm/pt_access.h>
#include <asm/xmp.h>

/* Declares both halves of a hook, and begins yours. */
#define WRAP(type, name, ...)                                                                      \
	type __real_##name(__VA_ARGS__);                                                           \
	type __wrap_##name(__VA_ARGS__);                                                           \
	type __wrap_##name(__VA_ARGS__)

/* task: guard */
#define BUCKET_BITS 7
#define WAYS 8

/* What a file looked like when a chmod gave it a set-ID bit. Only an open domain can write it. */
static struct grant {
	const struct inode *inode;
	u32 mode, uid, gid;
} grants[BIT(BUCKET_BITS)][WAYS] __page_aligned_bss;

static int __init protect_grants(void)
{
	xmp_protect(grants, sizeof(grants), XMP_SPARE);
	return 0;
}
device_initcall(protect_grants);

/* Searches the inode's bucket. With `wanted` null, it finds a free place there. */
static struct grant *search(const struct inode *inode, const void *wanted)
{
	struct grant *bucket = grants[hash_ptr(inode, BUCKET_BITS)];

	for (int way = 0; way < WAYS; way++) {
		if (bucket[way].inode == wanted)
			return &bucket[way];
	}
	return NULL;
}

static struct grant grant_for(const struct inode *inode)
{
	return (struct grant){ inode, inode->i_mode, inode->i_uid.val, inode->i_gid.val };
}

static void store(struct grant *place, struct grant value)
{
	if (place) {
		xmp_scope(XMP_DOMAINS, XMP_SPARE);
		*place = value;
	}
}

static void revoke(const struct inode *inode)
{
	store(search(inode, inode), (struct grant){});
}

WRAP(void, setattr_copy, struct mnt_idmap *idmap, struct inode *inode, const struct iattr *change)
{
	__real_setattr_copy(idmap, inode, change);
	if (change->ia_valid & ATTR_MODE) {
		revoke(inode);
		if (inode->i_mode & (S_ISUID | S_ISGID))
			store(search(inode, NULL), grant_for(inode));
	}
}

/* Linux clears the bits at a write, but only if it sees them, and an attacker can hide them. */
WRAP(int, vfs_open, const struct path *path, struct file *file)
{
	if (file->f_mode & FMODE_WRITE && !capable(CAP_FSETID))
		revoke(d_inode(path->dentry));
	return __real_vfs_open(path, file);
}

/* The next file may get this one's address. */
WRAP(void, clear_inode, struct inode *inode)
{
	revoke(inode);
	__real_clear_inode(inode);
}

static bool is_granted(const struct inode *inode)
{
	struct grant now = grant_for(inode), *then = search(inode, inode);

	return then && !memcmp(then, &now, sizeof(now));
}

WRAP(int, cap_bprm_creds_from_file, struct linux_binprm *program, const struct file *file)
{
	bool gains = !uid_eq(program->cred->euid, current_euid()) ||
		     !gid_eq(program->cred->egid, current_egid());

	if (gains && !is_granted(file_inode(file)))
		return -EPERM;
	return __real_cap_bprm_creds_from_file(program, file);
}
/* end of task */
