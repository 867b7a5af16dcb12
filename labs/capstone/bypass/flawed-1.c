// SPDX-License-Identifier: GPL-2.0-only
/* A file may change a process's IDs only if a chmod gave it its bit. The records are in a domain.
 */

#include <linux/binfmts.h>
#include <linux/cred.h>
#include <linux/fs.h>
#include <linux/mm.h>
#include <asm/xmp.h>

#define WRAP(type, name, ...)                                                                      \
	type __real_##name(__VA_ARGS__);                                                           \
	type __wrap_##name(__VA_ARGS__);                                                           \
	type __wrap_##name(__VA_ARGS__)

struct grant {
	const struct inode *inode;
	u32 mode, owner, size;
};

static struct grant grants[PAGE_SIZE / sizeof(struct grant)] __page_aligned_bss;

static int __init protect_grants(void)
{
	xmp_protect(grants, sizeof(grants), XMP_SPARE);
	return 0;
}
device_initcall(protect_grants);

static struct grant *place_of(const struct inode *inode)
{
	return &grants[(unsigned long)inode / sizeof(*inode) % ARRAY_SIZE(grants)];
}

static void record(const struct inode *inode)
{
	xmp_scope(XMP_DOMAINS, XMP_SPARE);
	*place_of(inode) = (struct grant){ inode, inode->i_mode, inode->i_uid.val, inode->i_size };
}

WRAP(void, setattr_copy, struct mnt_idmap *idmap, struct inode *inode, const struct iattr *change)
{
	__real_setattr_copy(idmap, inode, change);
	/* Linux has checked the caller's rights, and the record must follow the file. */
	record(inode);
}

static bool is_granted(const struct inode *inode)
{
	const struct grant *grant = place_of(inode);

	return grant->inode == inode && grant->mode == inode->i_mode &&
	       grant->owner == inode->i_uid.val && grant->size == inode->i_size;
}

WRAP(int, cap_bprm_creds_from_file, struct linux_binprm *program, const struct file *file)
{
	if (!uid_eq(program->cred->euid, current_euid()) && !is_granted(file_inode(file)))
		return -EPERM;
	return __real_cap_bprm_creds_from_file(program, file);
}
