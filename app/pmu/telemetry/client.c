/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <poll.h>
#include <string.h>

#include <rte_string_fns.h>

#include "telemetry/client.h"
#include "telemetry/socket.h"

#define REPLY_MAX (64 << 10)
#define TIMEOUT_S 3

void
client_close(struct client *client)
{
	if (client->fd >= 0)
		close(client->fd);
	client->fd = -1;
	client->greeted = client->owed = false;
}

void
client_fail(struct client *client, const char *fmt, ...)
{
	va_list args;

	if (client->failed)
		return;
	va_start(args, fmt);
	vsnprintf(client->error, sizeof(client->error), fmt, args);
	va_end(args);
	client->failed = true;
}

static void
fail_in_silence(struct client *client)
{
	client->timed_out = true;
	if (application_is_stopped(&client->application))
		client_fail(client, "the application has not answered: it is stopped.");
	else
		client_fail(client, "the application has not answered for %u seconds.", TIMEOUT_S);
}

static bool
has_answer(const struct client *client, int timeout_ms)
{
	int ret;

	do
		ret = poll(&(struct pollfd){ client->fd, POLLIN }, 1, timeout_ms);
	while (ret < 0 && errno == EINTR);
	return ret != 0;
}

/* An answer that is late already is not waited for again. */
static json_t *
receive(struct client *client)
{
	static char text[REPLY_MAX];
	json_t *reply;
	ssize_t len;

	client->owed = !has_answer(client, client->owed ? 0 : TIMEOUT_S * 1000);
	if (client->owed) {
		fail_in_silence(client);
		return NULL;
	}
	len = recv(client->fd, text, sizeof(text), 0);
	if (len <= 0) {
		client_fail(client,
			    client->greeted ?
				    "the application has gone." :
				    "the application has too many telemetry clients, or has gone.");
		client_close(client);
		return NULL;
	}
	reply = json_loadb(text, len, 0, NULL);
	if (reply == NULL)
		client_fail(client, "the application's answer is not JSON.");
	return reply;
}

/* Only now may the connection be closed. */
static void
take_greeting(struct client *client, const json_t *greeting)
{
	pid_t wanted = client->application.pid;
	socklen_t size = sizeof(struct ucred);
	struct ucred peer = { 0 };

	getsockopt(client->fd, SOL_SOCKET, SO_PEERCRED, &peer, &size);
	client->greeted = true;
	client->pid = peer.pid > 0 ? peer.pid : (int64_t)answer_count(greeting, "pid");
	strlcpy(client->version, get_text(greeting, "version"), sizeof(client->version));
	if (wanted != 0 && peer.pid != wanted) {
		client_fail(client, "another process has taken the place of the application's "
				    "telemetry socket.");
		client_close(client);
	}
}

/* Take the greeting, or drop the answer to an earlier round's question. */
static void
catch_up(struct client *client)
{
	json_t *reply;

	if (client->greeted && !client->owed)
		return;
	reply = receive(client);
	if (reply != NULL && !client->greeted)
		take_greeting(client, reply);
	json_decref(reply);
}

void
client_connect(struct client *client)
{
	int file, fd;

	client->failed = client->timed_out = false;
	if (application_is_stopped(&client->application))
		fail_in_silence(client);
	if (client->failed || client->fd >= 0)
		return;
	fd = file = application_open(&client->application);
	if (file >= 0) {
		fd = socket_connect(file, SOCK_SEQPACKET, TIMEOUT_S);
		close(file);
	}
	client->fd = RTE_MAX(fd, -1);
	if (fd == -EAGAIN)
		fail_in_silence(client);
	else if (fd < 0)
		client_fail(client, "no application answers at %s: %s.", client->application.path,
			    strerror(-fd));
}

json_t *
client_ask(struct client *client, const char *fmt, ...)
{
	json_t *reply, *value;
	char question[128];
	va_list args;

	if (!client->failed)
		catch_up(client);
	if (client->failed)
		return NULL;
	va_start(args, fmt);
	vsnprintf(question, sizeof(question), fmt, args);
	va_end(args);
	if (send(client->fd, question, strlen(question), MSG_NOSIGNAL) < 0) {
		client_fail(client, "the application has gone.");
		client_close(client);
		return NULL;
	}
	reply = receive(client);
	value = json_incref(json_object_iter_value(json_object_iter(reply)));
	json_decref(reply);
	if (json_object_get(value, "error") != NULL)
		client_fail(client, "the application answers: %s.", get_text(value, "error"));
	return json_is_null(value) ? NULL : value;
}
