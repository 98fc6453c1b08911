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

#include "top/client.h"
#include "top/top.h"

#define SOCKET_NAME "dpdk_telemetry.v2"
#define TELEMETRY_VERSION 1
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
static void __rte_format_printf(2, 3) fail(struct client *client, const char *fmt, ...)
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
	fail(client,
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
		fail(client, "the application has not answered for %u seconds.", TIMEOUT_S);
	else if (len <= 0)
		fail(client, "the application has gone, or has too many telemetry clients.");
	else if (reply == NULL)
		fail(client, "the application's answer is not JSON.");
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

/* NULL if the application has no such thing, or on a failure, which closes the connection. */
static json_t *__rte_format_printf(2, 3) ask(struct client *client, const char *fmt, ...)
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
		fail(client, "the application has gone.");
		return NULL;
	}
	reply = receive(client);
	value = json_incref(json_object_iter_value(json_object_iter(reply)));
	json_decref(reply);
	if (json_object_get(value, "error") != NULL)
		fail(client, "the application answers: %s.", get_text(value, "error"));
	return json_is_null(value) ? NULL : value;
}

static json_t *
ask_bins(struct client *client, const char *row, const char *figure)
{
	json_t *bins = cli_need(json_array());
	json_int_t from, next = 0;

	do {
		json_t *page = ask(client, "/pmu/histogram,%s,%s,%lld", row, figure, from = next);

		json_array_extend(bins, json_object_get(page, "bins"));
		next = get_integer(page, "next");
		json_decref(page);
	} while (next > from && next < SPREAD_BUCKETS);
	return bins;
}

static void
ask_region(struct client *client, unsigned int id, json_t *rows)
{
	json_t *region = ask(client, "/pmu/figures,%u", id), *lcore, *figure;
	const char *index;
	size_t i;

	json_array_foreach(json_object_get(region, "lcores"), i, lcore) {
		char *key = cli_format("%u,%lld", id, json_integer_value(lcore));
		json_t *row = ask(client, "/pmu/figures,%s", key);

		json_object_foreach(json_object_get(row, "events"), index, figure)
			if (get_number(figure, "calls") > 0)
				json_object_set_new(figure, "bins", ask_bins(client, key, index));
		json_object_set(row, "lcore", lcore);
		json_object_set_new(rows, key, row);
		free(key);
	}
	json_decref(region);
}

static json_t *
ask_ports(struct client *client)
{
	json_t *list = ask(client, "/ethdev/list"), *ports = cli_need(json_object()), *port;
	size_t i;

	json_array_foreach(list, i, port) {
		char key[24];

		snprintf(key, sizeof(key), "%lld", json_integer_value(port));
		json_object_set_new(ports, key, ask(client, "/ethdev/stats,%s", key));
	}
	json_decref(list);
	return ports;
}

static json_t *
ask_info(struct client *client)
{
	json_t *info = ask(client, "/pmu/info");

	if (client->fd >= 0 && !(get_number(info, "tsc_hz") > 0))
		fail(client, "the application does not use dpdk-pmu's library. Start it with "
			     "\"dpdk-pmu record\", or load the ethdev plugin.");
	else if (get_number(info, "version") > TELEMETRY_VERSION)
		fail(client, "the application's library needs a newer dpdk-pmu.");
	return info;
}

json_t *
client_totals(struct client *client)
{
	json_t *totals =
		cli_need(json_pack("{sI sI s{}}", "began", (json_int_t)clock_ns(CLOCK_MONOTONIC),
				   "time", (json_int_t)clock_ns(CLOCK_REALTIME), "rows"));
	json_t *info;

	client->timed_out = false;
	if (client->fd < 0)
		connect_to_application(client);
	json_object_set_new(totals, "info", info = ask_info(client));
	for (unsigned int id = 0; id < RTE_PMU_REGION_MAX && id < get_number(info, "regions"); id++)
		ask_region(client, id, json_object_get(totals, "rows"));
	json_object_set_new(totals, "ended", json_integer(clock_ns(CLOCK_MONOTONIC)));
	/* After the figures, so that it has every event that they have. */
	json_object_set_new(totals, "events", ask(client, "/pmu/events"));
	json_object_set_new(totals, "ports", ask_ports(client));
	if (client->fd >= 0)
		return totals;
	json_decref(totals);
	return NULL;
}
