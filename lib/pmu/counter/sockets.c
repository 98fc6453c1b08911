/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* A list's counters on every socket, and their line in a recording. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/error.h"
#include "counter/counter.h"
#include "counter/sockets.h"
#include "event/socket.h"

/* A counter, or why there is none. */
struct entry {
	struct rte_pmu_counter *counter;
	struct rte_pmu_socket_count now;
	struct rte_pmu_socket_count taken; /* At the last line. */
	uint64_t start_ns;
	char *name, *reason; /* Of one that has no counter. */
};

struct rte_pmu_sockets {
	unsigned int count;
	struct entry *entries;
};

/* A set or a plain event, on its way to being opened. */
struct request {
	struct rte_pmu_sockets *sockets;
	const char *set;
	int socket;
};

static int
append(struct rte_pmu_sockets *sockets, const struct entry *entry)
{
	struct entry *entries = reallocarray(sockets->entries, sockets->count + 1, sizeof(*entry));

	if (entries == NULL)
		return pmu_fail_nomem();
	entries[sockets->count++] = *entry;
	sockets->entries = entries;
	return 0;
}

static void
entry_clear(struct entry *entry)
{
	rte_pmu_counter_close(entry->counter);
	free(entry->name);
	free(entry->reason);
}

static void
cut_back(struct rte_pmu_sockets *sockets, unsigned int count)
{
	while (sockets->count > count)
		entry_clear(&sockets->entries[--sockets->count]);
}

/* With the last error as its reason, which is kept once however many sockets have it. */
static int
add_failure(const struct request *request, const char *name, int error)
{
	struct entry entry = { .name = strdup(name), .reason = strdup(rte_pmu_last_error()) };
	int ret = entry.name != NULL && entry.reason != NULL ? 0 : pmu_fail_nomem();
	bool is_new = ret == 0;

	for (unsigned int i = 0; is_new && i < request->sockets->count; i++)
		is_new = strcmp(request->sockets->entries[i].now.reason, entry.reason) != 0;
	entry.now =
		(struct rte_pmu_socket_count){ request->set, entry.name, "", entry.reason, error };
	if (is_new)
		ret = append(request->sockets, &entry);
	if (!is_new || ret < 0)
		entry_clear(&entry);
	return ret;
}

static bool
has_count(const struct request *request, const char *name)
{
	for (unsigned int i = 0; i < request->sockets->count; i++) {
		const struct rte_pmu_socket_count *count = &request->sockets->entries[i].now;

		if (count->status == 0 && count->socket == request->socket &&
		    strcmp(count->name, name) == 0)
			return true;
	}
	return false;
}

static int
open_event(const char *item, void *arg)
{
	const struct request *request = arg;
	const struct rte_pmu_counter_conf conf = { RTE_PMU_TARGET_SOCKET, request->socket };
	const struct rte_pmu_event *event;
	struct entry entry = { 0 };
	int ret = rte_pmu_counter_open(item, &conf, &entry.counter);

	if (ret < 0)
		return ret;
	event = &entry.counter->event.pub;
	entry.now = (struct rte_pmu_socket_count){ request->set,
						   event->name,
						   event->unit,
						   "",
						   .socket = request->socket,
						   .cpu = entry.counter->parts[0].cpu,
						   .scale = event->scale };
	if (has_count(request, event->name)) {
		entry_clear(&entry);
		return 0;
	}
	ret = rte_pmu_counter_enable(entry.counter);
	entry.start_ns = pmu_now_ns(CLOCK_MONOTONIC);
	if (ret == 0)
		ret = append(request->sockets, &entry);
	if (ret < 0)
		entry_clear(&entry);
	return ret;
}

static int
resolve_first(const char *item, void *arg)
{
	struct pmu_event *event = arg;

	return event->name[0] == '\0' ? pmu_event_resolve(item, RTE_PMU_CPU_ANY, event) : 0;
}

static int
fail_request(const struct request *request, const char *name, int error)
{
	if (request->set[0] != '\0')
		pmu_error_set("%s needs %s", request->set, rte_pmu_last_error());
	return add_failure(request, name, error);
}

/* A socket has all of the events or none, as half a set would only hold counters. */
static int
open_everywhere(struct request *request, const char *name, const char *events)
{
	struct pmu_event first = { 0 };
	int ret = pmu_parse_list(events, resolve_first, &first), next = 0;

	if (ret < 0)
		return fail_request(request, name, ret);
	request->socket = -1;
	while (ret == 0 && (next = pmu_target_next_socket(&first, request->socket)) >= 0) {
		unsigned int before = request->sockets->count;

		request->socket = next;
		ret = pmu_parse_list(events, open_event, request);
		if (ret < 0) {
			cut_back(request->sockets, before);
			ret = fail_request(request, name, ret);
		}
	}
	if (ret < 0 || (next == -ENOENT && request->socket >= 0))
		return ret;
	if (next == -ENOENT)
		next = pmu_fail(-ENODEV, "%s: sysfs does not tell which socket each CPU is on.",
				name);
	return fail_request(request, name, next);
}

static int
open_item(const char *item, void *sockets)
{
	const struct pmu_socket_row *row;
	bool is_all = pmu_item_is_set(item, "@all");
	int ret = 0;

	if (pmu_item_scope(item) != PMU_SCOPE_LCORE)
		return open_everywhere(&(struct request){ sockets, "" }, item, item);
	if (!is_all && !pmu_item_is_socket_set(item))
		return 0;
	for (unsigned int i = 0; ret == 0 && (row = pmu_socket_row(i)) != NULL; i++) {
		struct request request = { sockets, row->set.name };

		if (row->needs == NULL && (is_all || pmu_item_is_set(item, request.set)))
			ret = open_everywhere(&request, request.set, row->set.events);
		else if (pmu_item_is_set(item, request.set))
			ret = add_failure(&request, request.set,
					  pmu_fail(-ENODEV,
						   "%s: this machine lacks the counters for it. It "
						   "needs %s. A "
						   "virtual machine seldom has those.",
						   request.set, row->needs));
	}
	return ret;
}

int
rte_pmu_sockets_open(const char *list, struct rte_pmu_sockets **result)
{
	struct rte_pmu_sockets *sockets;
	int ret;

	if (result == NULL)
		return pmu_fail(-EINVAL, "rte_pmu_sockets_open() needs a place for the counters.");
	*result = NULL;
	sockets = calloc(1, sizeof(*sockets));
	ret = sockets != NULL ? pmu_parse_list(list, open_item, sockets) : pmu_fail_nomem();
	if (ret < 0 || sockets->count == 0)
		rte_pmu_sockets_close(sockets);
	else
		*result = sockets;
	return ret;
}

void
rte_pmu_sockets_close(struct rte_pmu_sockets *sockets)
{
	if (sockets == NULL)
		return;
	cut_back(sockets, 0);
	free(sockets->entries);
	free(sockets);
}

const struct rte_pmu_socket_count *
rte_pmu_sockets_read(struct rte_pmu_sockets *sockets, unsigned int index)
{
	struct rte_pmu_count count;
	struct entry *entry;

	if (sockets == NULL || index >= sockets->count)
		return NULL;
	entry = &sockets->entries[index];
	if (entry->now.status < 0)
		return &entry->now;
	entry->now.status = rte_pmu_counter_read(entry->counter, &count);
	if (entry->now.status < 0) {
		entry->now.reason = "A socket's counter can no longer be read. The application may "
				    "have closed its descriptor.";
		return &entry->now;
	}
	entry->now.count = count.count;
	entry->now.span_ns = pmu_now_ns(CLOCK_MONOTONIC) - entry->start_ns;
	entry->now.enabled_ns = count.enabled_ns;
	entry->now.running_ns = count.running_ns;
	return &entry->now;
}

static json_t *
count_json(const struct rte_pmu_socket_count *now, const struct rte_pmu_socket_count *before)
{
	json_t *out;
	int failed;

	if (now->status < 0)
		return json_pack("{so}", "error", pmu_json_text(now->reason));
	out = json_pack("{si si ss so so sf}", "socket", now->socket, "cpu", now->cpu, "set",
			now->set, "name", pmu_json_text(now->name), "unit",
			pmu_json_text(now->unit), "scale", now->scale);
	failed = pmu_json_put(out, "count", now->count - before->count);
	failed |= pmu_json_put(out, "span_ns", now->span_ns - before->span_ns);
	failed |= pmu_json_put(out, "enabled_ns", now->enabled_ns - before->enabled_ns);
	failed |= pmu_json_put(out, "running_ns", now->running_ns - before->running_ns);
	return pmu_json_unless(failed, out);
}

static json_t *
line_of(json_t *counts, int failed)
{
	return json_pack("{ss so}", "type", "sockets", "counts", pmu_json_unless(failed, counts));
}

char *
rte_pmu_sockets_take_line(struct rte_pmu_sockets *sockets)
{
	json_t *counts = json_array(), *line;
	int failed = 0;
	char *text;

	for (unsigned int i = 0; i < sockets->count; i++) {
		struct entry *entry = &sockets->entries[i];

		failed |= json_array_append_new(
			counts, count_json(rte_pmu_sockets_read(sockets, i), &entry->taken));
		entry->taken = entry->now;
	}
	line = line_of(counts, failed);
	text = json_dumps(line, JSON_COMPACT);
	json_decref(line);
	return text;
}

json_t *
pmu_sockets_totals(struct rte_pmu_sockets *sockets, unsigned int first, size_t size,
		   unsigned int *next)
{
	static const struct rte_pmu_socket_count zero;
	const struct rte_pmu_socket_count *count;
	json_t *counts = json_array();
	unsigned int index = first;
	int failed = 0;

	for (size_t used = 0; used < size && (count = rte_pmu_sockets_read(sockets, index)) != NULL;
	     index++) {
		json_t *one = count_json(count, &zero);

		used += json_dumpb(one, NULL, 0, JSON_COMPACT | JSON_ENSURE_ASCII);
		failed |= json_array_append_new(counts, one);
	}
	*next = sockets != NULL && index < sockets->count ? index : 0;
	return line_of(counts, failed);
}
