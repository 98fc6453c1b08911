/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <glob.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "cli.h"
#include "top/client.h"

#define SOCKET_NAME "dpdk_telemetry.v2"
#define REPLY_MAX (64 << 10)
#define TIMEOUT_S 3

void
client_close(struct client *client)
{
	if (client->fd >= 0)
		close(client->fd);
	client->fd = -1;
}

/* Later questions get no answer, so the first cause stands. */
void
client_fail(struct client *client, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(client->error, sizeof(client->error), fmt, args);
	va_end(args);
	client_close(client);
}

/* As EAL chooses it. */
static const char *
runtime_folder(void)
{
	if (getenv("RUNTIME_DIRECTORY") != NULL)
		return getenv("RUNTIME_DIRECTORY");
	if (getuid() == 0)
		return "/var/run";
	return getenv("XDG_RUNTIME_DIR") != NULL ? getenv("XDG_RUNTIME_DIR") : "/tmp";
}

static void
fail_to_connect(struct client *client, const char *path, int errnum)
{
	char *pattern = cli_format("%s/dpdk/*/" SOCKET_NAME, runtime_folder()), *others = NULL;
	glob_t found = { 0 };

	glob(pattern, 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		if (strcmp(found.gl_pathv[i], path) != 0)
			cli_append(&others, basename(dirname(found.gl_pathv[i])));
	client_fail(client,
		    "no application answers at %s: %s. It must run as the same user, and without "
		    "--no-telemetry.%s%s%s",
		    path, strerror(errnum), others != NULL ? " --file-prefix can be: " : "",
		    others != NULL ? others : "", others != NULL ? "." : "");
	globfree(&found);
	free(others);
	free(pattern);
}

static json_t *
receive(struct client *client)
{
	static char text[REPLY_MAX];
	json_t *reply;
	ssize_t len;

	do
		len = recv(client->fd, text, sizeof(text), 0);
	while (len < 0 && errno == EINTR);
	reply = len > 0 ? json_loadb(text, len, 0, NULL) : NULL;
	client->timed_out = len < 0 && errno == EAGAIN;
	if (client->timed_out)
		client_fail(client, "the application has not answered for %u seconds.", TIMEOUT_S);
	else if (len <= 0)
		client_fail(client, "the application has gone, or has too many telemetry clients.");
	else if (reply == NULL)
		client_fail(client, "the application's answer is not JSON.");
	return reply;
}

static void
connect_to_application(struct client *client)
{
	char *path = cli_format("%s/dpdk/%s/" SOCKET_NAME, runtime_folder(), client->prefix);
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	const struct timeval timeout = { .tv_sec = TIMEOUT_S };

	snprintf(address.sun_path, sizeof(address.sun_path), "%s", path);
	client->fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	if (strlen(path) >= sizeof(address.sun_path)) {
		fail_to_connect(client, path, ENAMETOOLONG);
	} else if (client->fd < 0 ||
		   setsockopt(client->fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout)) < 0 ||
		   setsockopt(client->fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof(timeout)) < 0 ||
		   connect(client->fd, (struct sockaddr *)&address, sizeof(address)) < 0) {
		client->timed_out = errno == EAGAIN;
		fail_to_connect(client, path, errno);
	} else {
		json_decref(receive(client));
	}
	free(path);
}

void
client_connect(struct client *client)
{
	client->timed_out = false;
	if (client->fd < 0)
		connect_to_application(client);
}

json_t *
client_ask(struct client *client, const char *fmt, ...)
{
	json_t *reply, *value;
	char question[128];
	va_list args;

	if (client->fd < 0)
		return NULL;
	va_start(args, fmt);
	vsnprintf(question, sizeof(question), fmt, args);
	va_end(args);
	if (send(client->fd, question, strlen(question), MSG_NOSIGNAL) < 0) {
		client_fail(client, "the application has gone.");
		return NULL;
	}
	reply = receive(client);
	value = json_incref(json_object_iter_value(json_object_iter(reply)));
	json_decref(reply);
	if (json_object_get(value, "error") != NULL)
		client_fail(client, "the application answers: %s.", get_text(value, "error"));
	return json_is_null(value) ? NULL : value;
}
