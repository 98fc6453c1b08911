/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * In ovs-vswitchd, the names that its users know its ports by. DPDK is not told of them, so they
 * are read from the switch's own database, by the protocol of RFC 7047. This source has no queues.
 */

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/clock.h"
#include "queue.h"

#define ASK_EVERY_NS (PMU_NS_PER_S / 2)
#define ASK_AGAIN_NS (PMU_NS_PER_S / 20) /* For a port that has no name yet. */
#define TIMEOUT_US 200000

static struct sockaddr_un database = { .sun_family = AF_UNIX };

/*
 * Each name, under "port N", "device NAME", "path SOCKET" or "file NAME". One stays when its port
 * is deleted, for the port's last interval.
 */
static json_t *names;

/* It guards those. The recording's thread and telemetry's take it, and may wait for the database.
 */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* As ovs-vswitchd finds it. False if it is not on this machine. */
static bool
find_database(void)
{
	const char *folder = getenv("OVS_RUNDIR"), *path = "db.sock";
	FILE *arguments = fopen("/proc/self/cmdline", "re");
	bool is_given = false;
	char *word = NULL;
	size_t size;
	int length;

	while (!is_given && arguments != NULL && getdelim(&word, &size, '\0', arguments) > 0)
		is_given = strncmp(word, "unix:", 5) == 0 || strncmp(word, "tcp:", 4) == 0 ||
			   strncmp(word, "ssl:", 4) == 0;
	if (is_given)
		path = strchr(word, ':') + 1;
	if (folder == NULL || folder[0] == '\0')
		folder = "/var/run/openvswitch";
	length = snprintf(database.sun_path, sizeof(database.sun_path), "%s%s%s",
			  path[0] == '/' ? "" : folder, path[0] == '/' ? "" : "/", path);
	if (is_given && word[0] != 'u')
		length = 0;
	free(word);
	if (arguments != NULL)
		fclose(arguments);
	return length > 0 && (size_t)length < sizeof(database.sun_path);
}

static size_t
receive(void *buffer, size_t size, void *fd)
{
	return (size_t)recv(*(int *)fd, buffer, size, 0);
}

/* The reply has a list of rows for each type of interface. NULL if there is none in time. */
static json_t *
ask(void)
{
#define SELECT(type) \
	",{\"op\":\"select\",\"table\":\"Interface\",\"where\":[[\"type\",\"==\",\"" type "\"]]," \
	"\"columns\":[\"name\",\"type\",\"options\",\"status\",\"admin_state\"]}"
	static const char request[] =
		"{\"id\":0,\"method\":\"transact\",\"params\":[\"Open_vSwitch\"" SELECT("dpdk")
			SELECT("dpdkvhostuser") SELECT("dpdkvhostuserclient") "]}";
	const struct timeval timeout = { .tv_usec = TIMEOUT_US };
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	json_t *reply = NULL;

	if (fd < 0)
		return NULL;
	if (setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof(timeout)) == 0 &&
	    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout)) == 0 &&
	    connect(fd, (const struct sockaddr *)&database, sizeof(database)) == 0 &&
	    send(fd, request, strlen(request), MSG_NOSIGNAL) > 0)
		reply = json_load_callback(receive, &fd, JSON_DISABLE_EOF_CHECK, NULL);
	close(fd);
	return reply;
}

/* A column that is a map is written as ["map", [[key, value]...]]. */
static const char *
value_in(const json_t *row, const char *column, const char *key)
{
	const json_t *pair;
	size_t i;

	json_array_foreach(json_array_get(json_object_get(row, column), 1), i, pair)
		if (strcmp(json_string_value(json_array_get(pair, 0)) ?: "", key) == 0)
			return json_string_value(json_array_get(pair, 1));
	return NULL;
}

static void
keep(const char *kind, const char *value, const char *ends, json_t *name)
{
	char *key;

	if (value == NULL || !json_is_string(name) ||
	    asprintf(&key, "%s %.*s", kind, (int)strcspn(value, ends), value) < 0)
		return;
	json_object_set(names, key, name);
	free(key);
}

static void
learn(const json_t *row)
{
	const char *type = json_string_value(json_object_get(row, "type")) ?: "";
	json_t *name = json_object_get(row, "name");

	if (strcmp(type, "dpdk") == 0) {
		keep("port", value_in(row, "status", "port_no"), "", name);
		keep("device", value_in(row, "options", "dpdk-devargs"), ",", name);
	} else if (strcmp(type, "dpdkvhostuserclient") == 0) {
		keep("path", value_in(row, "options", "vhost-server-path"), "", name);
	} else {
		keep("file", json_string_value(name), "", name);
	}
	if (strcmp(json_string_value(json_object_get(row, "admin_state")) ?: "", "down") == 0)
		host_note("Open vSwitch does not poll a port that has been set down, as one was. A "
			  "PMD that then has nothing to poll looks hung.");
}

static void
refresh(uint64_t most_age_ns)
{
	static uint64_t asked_at;
	static bool has_answered;
	json_t *reply, *result, *row;
	size_t i, j;

	if (pmu_now_ns(CLOCK_MONOTONIC) - asked_at < most_age_ns)
		return;
	reply = ask();
	asked_at = pmu_now_ns(CLOCK_MONOTONIC);
	json_array_foreach(json_object_get(reply, "result"), i, result)
		json_array_foreach(json_object_get(result, "rows"), j, row)
			learn(row);
	has_answered |= reply != NULL;
	if (!has_answered)
		host_note("Ports may lack their names in Open vSwitch: its database did not answer "
			  "at %s.",
			  database.sun_path);
	json_decref(reply);
}

static __rte_format_printf(1, 2) const char *name_under(const char *fmt, ...)
{
	char key[sizeof("path ") + sizeof(database.sun_path)];
	va_list args;

	va_start(args, fmt);
	vsnprintf(key, sizeof(key), fmt, args);
	va_end(args);
	return json_string_value(json_object_get(names, key));
}

static const char *
name_of(const struct host_queue *queue)
{
	const struct host_queue_id *id = &queue->id;
	const char *name = NULL;

	if (strcmp(id->source, "vhost") == 0)
		return name_under("path %s", id->device) ?:
			       name_under("file %s", basename(id->device));
	if (id->port == HOST_NO_PORT)
		return NULL;
	/* The id of a port that has stopped may be another's by now. */
	if (rte_atomic_load_explicit(&queue->engine.is_running, rte_memory_order_relaxed))
		name = name_under("port %d", id->port);
	return name ?: name_under("device %s", id->device);
}

static json_t *
alias_of(const struct host_queue *queue)
{
	json_t *alias;

	pthread_mutex_lock(&lock);
	refresh(name_of(queue) != NULL ? ASK_EVERY_NS : ASK_AGAIN_NS);
	alias = json_string(name_of(queue));
	pthread_mutex_unlock(&lock);
	return alias;
}

/* A port that has been set down has no calls, and so nothing asks for its name. */
static json_t *
interval(void)
{
	pthread_mutex_lock(&lock);
	refresh(ASK_EVERY_NS);
	pthread_mutex_unlock(&lock);
	return NULL;
}

static bool
start(bool sees_calls __rte_unused)
{
	if (strncmp(program_invocation_short_name, "ovs-vswitchd", 12) != 0 || !find_database())
		return false;
	names = json_object();
	host_alias_of = alias_of;
	return true;
}

HOST_SOURCE(ovs, .start = start, .interval = interval)
