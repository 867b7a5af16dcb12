// SPDX-License-Identifier: GPL-2.0-only
/* Tokens from a task's birth to its death. design.md says what each function must do. */

#include <linux/hash.h>
#include <linux/sched.h>
#include <asm/pt_tokens.h>

#include "ptstore.h"

#define NR_TOKENS 256

/* These read and write one word of a variable that is marked __boot_table. */
#define get(word) ((typeof(word))lw_pt(&(word)))
#define set(word, value) sw_pt(&(word), (unsigned long)(value))

void __alarm __noreturn token_alarm(struct task_struct *task, pgd_t *root)
{
	panic("ptstore: the token of task %d does not allow the root table at %px", task->pid,
	      root);
}

/* task: life-cycle */
struct token {
	struct task_struct *owner;
	pgd_t *root, *new_root;
	struct token *next;
};

/* A token is found by its owner's address alone, so there is no pointer to it to bend. */
static struct {
	struct token tokens[NR_TOKENS], *buckets[256], *free;
	/* Each root that exists, by its frame. The region is too small for two to share a place. */
	pgd_t *roots[4096];
} secure __boot_table;

#define bucket_of(task) secure.buckets[hash_ptr(task, ilog2(ARRAY_SIZE(secure.buckets)))]
#define place_of(root) secure.roots[(unsigned long)(root) / PAGE_SIZE % ARRAY_SIZE(secure.roots)]
#define require(condition, task, root) (likely(condition) ? (void)0 : token_alarm(task, root))

/* Gives the word that points to the task's token, or else the null that ends its bucket. */
static struct token **link_to(struct task_struct *task)
{
	struct token **link = &bucket_of(task), *token;

	while ((token = get(*link)) && get(token->owner) != task)
		link = &token->next;
	return link;
}

#define token_of(task) get(*link_to(task))

static void put_on_free_list(struct token *token)
{
	set(token->owner, NULL);
	set(token->next, get(secure.free));
	set(secure.free, token);
}

static int issue(struct task_struct *owner, pgd_t *root)
{
	struct token *token = get(secure.free);

	if (!token)
		return -ENOMEM;
	set(secure.free, get(token->next));
	set(token->owner, owner);
	set(token->root, root);
	set(token->next, get(bucket_of(owner)));
	set(bucket_of(owner), token);
	return 0;
}

static pgd_t *take_new_root(struct token *token)
{
	pgd_t *root = get(token->new_root);

	set(token->new_root, NULL);
	return root;
}

void __init tokens_init(void)
{
	for (int i = 0; i < NR_TOKENS; i++)
		put_on_free_list(&secure.tokens[i]);
	issue(&init_task, NULL);
}

void token_root_created(pgd_t *root)
{
	guard(irqsave)();
	set(token_of(current)->new_root, root);
	set(place_of(root), root);
}

void token_root_destroyed(pgd_t *root)
{
	guard(irqsave)();
	if (get(token_of(current)->new_root) == root)
		take_new_root(token_of(current));
	set(place_of(root), NULL);
}

int token_fork(struct task_struct *child, bool shares_address_space)
{
	struct token *parent;
	pgd_t *root;

	guard(irqsave)();
	parent = token_of(current);
	root = shares_address_space ? get(parent->root) : take_new_root(parent);
	/* Without a root, a process would pass for a kernel thread. */
	require(root || shares_address_space, current, NULL);
	return issue(child, root);
}

void token_exec(void)
{
	guard(irqsave)();
	set(token_of(current)->root, take_new_root(token_of(current)));
}

void token_leave_address_space(void)
{
	set(token_of(current)->root, NULL);
}

void token_release(struct task_struct *task)
{
	struct token **link, *token;

	guard(irqsave)();
	link = link_to(task);
	token = get(*link);
	if (token) {
		set(*link, get(token->next));
		put_on_free_list(token);
	}
}

void token_check_switch(struct task_struct *task, struct mm_struct *prev, struct mm_struct *next)
{
	pgd_t *root = prev == next ? loaded_root() : next->pgd;

	guard(irqsave)();
	require(root && root == (get(token_of(task)->root) ?: get(place_of(root))), task, root);
}

void token_check_borrow(struct task_struct *task)
{
	require(!get(token_of(task)->root), task, loaded_root());
}

unsigned int tokens_in_use(void)
{
	unsigned int count = 0;

	for (int i = 0; i < NR_TOKENS; i++)
		count += !!get(secure.tokens[i].owner);
	return count;
}
/* end of task */
