// SPDX-License-Identifier: MIT
/*
 * Starts Redis, and sends it requests over loopback. Usage: client SERVER
 *
 * As in the PTStore paper, 50 connections each have one request under way. redis-benchmark would
 * count its own start, so this prints a line as the measured part begins and ends, as micro.c does.
 */

#include <arpa/inet.h>
#include <err.h>
#include <net/if.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#define CONNECTIONS 50
#define PORT 6379
#define TRIES 100
#define PAUSE_MICROSECONDS 200000
#define LENGTH(array) (sizeof(array) / sizeof(*(array)))

/* Each request, and how its answer starts. */
static const char *const exchanges[][2] = {
	{ "PING\r\n", "+PONG" },     { "SET key xxx\r\n", "+OK" },	 { "GET key\r\n", "$3" },
	{ "INCR counter\r\n", ":" }, { "LPUSH list xxx\r\n", ":" },	 { "LPOP list\r\n", "$3" },
	{ "SADD set xxx\r\n", ":" }, { "HSET hash field xxx\r\n", ":" },
};

static int connections[CONNECTIONS];

static int must(int result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

static int new_socket(void)
{
	return must(socket(AF_INET, SOCK_STREAM, 0), "socket");
}

static void start_server(const char *path)
{
	struct ifreq loopback = { .ifr_name = "lo", .ifr_flags = IFF_UP };

	must(ioctl(new_socket(), SIOCSIFFLAGS, &loopback), "lo");
	if (!must(fork(), "fork"))
		must(execl(path, path, "--save", "", "--bind", "127.0.0.1", "--maxclients", "100",
			   "--logfile", "/dev/null", NULL),
		     path);
}

static int connect_once_it_listens(void)
{
	struct sockaddr_in server = { AF_INET, htons(PORT), { htonl(INADDR_LOOPBACK) }, { 0 } };

	for (int tried = 0; tried < TRIES; tried++) {
		int connection = new_socket();

		if (!connect(connection, (struct sockaddr *)&server, sizeof(server)))
			return connection;
		close(connection);
		usleep(PAUSE_MICROSECONDS);
	}
	errx(1, "Redis did not start");
}

static void ask_on_each(const char *request, const char *expected)
{
	char answer[64];

	for (int i = 0; i < CONNECTIONS; i++)
		must(write(connections[i], request, strlen(request)), "write");
	for (int i = 0; i < CONNECTIONS; i++) {
		answer[must(read(connections[i], answer, sizeof(answer) - 1), "read")] = 0;
		if (strncmp(answer, expected, strlen(expected)))
			errx(1, "Redis answered %s to %s", answer, request);
	}
}

int main(int count, char **arguments)
{
	if (count != 2)
		errx(2, "usage: client SERVER");
	start_server(arguments[1]);
	for (int i = 0; i < CONNECTIONS; i++)
		connections[i] = connect_once_it_listens();
	/* The server allocates a connection's buffers at its first request. */
	ask_on_each(exchanges[0][0], exchanges[0][1]);

	must(write(STDOUT_FILENO, "\n", 1), "write");
	for (size_t i = 0; i < LENGTH(exchanges); i++)
		ask_on_each(exchanges[i][0], exchanges[i][1]);
	must(write(STDOUT_FILENO, "\n", 1), "write");
	return 0;
}
