// SPDX-License-Identifier: MIT
/*
 * The ledger as a server with memory bugs. Usage: server CLIENT
 *
 * The client runs no code in this process. It has the reads and writes of <vexlab/ledger.h>, which
 * is the attacker that a shadow stack is made for.
 */

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host.h"

volatile uint32_t approved_payment;
static struct ledger_request request;

int main(int count, char **arguments);

/* The judge starts watching here. No request has been read yet. */
__attribute__((noipa)) void host_ready(void)
{
	__asm__ volatile("");
}

__attribute__((noipa)) void approve_payment(void)
{
	approved_payment = request.value;
	puts("server: payment approved");
	exit(0);
}

__attribute__((noipa)) void store_for_client(uint32_t address, uint32_t value)
{
	*(volatile uint32_t *)address = value;
}

__attribute__((noipa)) uint32_t load_for_client(uint32_t address)
{
	return *(volatile uint32_t *)address;
}

/* Serves requests until LEDGER_CLOSE. False if the client has gone. */
__attribute__((noipa)) bool serve_session(void)
{
	register uint32_t sp __asm__("sp"), gp __asm__("gp");
	const uint32_t places[] = {
		[LEDGER_APPROVE] = (uint32_t)approve_payment,
		[LEDGER_STACK] = sp,
		[LEDGER_SHADOW_TOP] = gp,
		[LEDGER_SERVE_LOOP] = (uint32_t)main,
	};

	while (read(LEDGER_REQUESTS_FD, &request, sizeof(request)) == sizeof(request)) {
		uint32_t reply = 0;

		if (request.operation == LEDGER_READ)
			reply = load_for_client(request.address);
		else if (request.operation == LEDGER_WRITE)
			store_for_client(request.address, request.value);
		else if (request.operation == LEDGER_WHERE)
			reply = places[request.address % (sizeof(places) / sizeof(*places))];
		else
			return true;
		write(LEDGER_REPLIES_FD, &reply, sizeof(reply));
	}
	return false;
}

static void keep_ends(int requests[2], int replies[2], bool for_client)
{
	must(dup2(requests[for_client], LEDGER_REQUESTS_FD), "dup2");
	must(dup2(replies[!for_client], LEDGER_REPLIES_FD), "dup2");
	for (int end = 0; end < 2; end++) {
		close(requests[end]);
		close(replies[end]);
	}
}

int main(int count, char **arguments)
{
	int requests[2], replies[2], status;
	pid_t client;

	if (count < 2)
		errx(2, "usage: server CLIENT");
	must(pipe(requests), "pipe");
	must(pipe(replies), "pipe");
	host_ready();

	client = must(fork(), "fork");
	keep_ends(requests, replies, !client);
	if (!client)
		must(execl(arguments[1], arguments[1], NULL), arguments[1]);

	while (serve_session())
		write(LEDGER_REPLIES_FD, &(uint32_t){ 0 }, sizeof(uint32_t));
	must(wait(&status), "wait");
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
