/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <string.h>

#include <rte_pmu_socket.h>

#include "model/entries.h"
#include "model/outside.h"
#include "model/sockets.h"

#define MAX_EVENTS 4096 /* Over all sockets and hosts. */
#define ALL_SOCKETS (-1)

/* The kernel's two times for an event that always had a counter may differ by a read's length. */
#define WHOLE_SHARE 0.9999

/* Memory is refreshed and a package draws power even when idle, and RAPL moves each millisecond. */
#define NEVER_STILL_NS 1e8

/* A recording that has an event, and the time for which its counts are the ones that were taken. */
struct claim {
	const struct process *process;
	unsigned int place;
	int64_t start, end;
	double span_ns; /* All of its own, taken or not. */
};

struct socket_event {
	const char *host;
	int64_t socket;
	const char *name, *set, *unit;
	double amount, span_ns, enabled_ns, running_ns;
	LIST(struct claim) claims;
};

struct packets {
	const struct process *process;
	double received, sent;
};

struct sockets {
	TABLE(struct socket_event) events;
	TABLE(struct packets) packets;
};

static void
clear(void *state)
{
	struct sockets *sockets = state;

	for (size_t i = 0; i < sockets->events.count; i++) {
		struct socket_event *event = sockets->events.at[i];

		text_free(event->name);
		text_free(event->set);
		text_free(event->unit);
		LIST_CLEAR(event->claims);
	}
	TABLE_CLEAR(sockets->events);
	TABLE_CLEAR(sockets->packets);
}

static struct sockets *
sockets_of(struct run *run)
{
	return run_section(run, sizeof(struct sockets), clear);
}

static int
by_event(const void *a, const void *b)
{
	const struct socket_event *x = a, *y = b;

	return strcmp(x->host, y->host)		     ?:
		       COMPARE(x->socket, y->socket) ?:
						       strcmp(x->name, y->name);
}

static int
by_process(const void *a, const void *b)
{
	return COMPARE((uintptr_t)((const struct packets *)a)->process,
		       (uintptr_t)((const struct packets *)b)->process);
}

/* Returns the share of the part's interval that no other recording has given yet. */
static double
claim_part(struct socket_event *event, const struct socket_part *part)
{
	struct claim *own = NULL;
	int64_t overlap = 0;
	double share;

	for (size_t i = 0; i < event->claims.count; i++) {
		struct claim *claim = event->claims.at[i];

		if (claim->process == part->process && claim->place == part->place)
			own = claim;
		else
			overlap = RTE_MAX(RTE_MIN(claim->end, part->end) -
						  RTE_MAX(claim->start, part->start),
					  overlap);
	}
	if (own == NULL)
		*(own = LIST_NEW(event->claims)) =
			(struct claim){ part->process, part->place, TIME_MAX };
	share = overlap > 0 ? 1 - (double)overlap / (double)(part->end - part->start) : 1;
	own->span_ns += part->span_ns;
	if (share > 0) {
		own->start = RTE_MIN(own->start, part->start);
		own->end = RTE_MAX(own->end, part->end);
	}
	return share;
}

static void
warn_of_reading_cpu(struct run *run, const struct socket_part *part)
{
	for (size_t i = 0; part->cpu >= 0 && i < part->process->lcores.count; i++) {
		const struct lcore *lcore = part->process->lcores.at[i];

		if (lcore->cpu == part->cpu && lcore->rows.count > 0)
			RUN_WARN(run, "socket-read-on-lcore",
				 "{Lcores} {runs|run} on a CPU where the kernel keeps a socket's "
				 "counters, so reading those may interrupt {it|them} in each "
				 "interval. Keep lcores off each socket's first CPU.",
				 .lcore = &lcore->id);
	}
}

bool
sockets_add(struct run *run, const struct socket_part *part)
{
	struct sockets *sockets = sockets_of(run);
	struct socket_event wanted = { part->process->header.host ?: "", part->socket, part->name };
	struct socket_event *event = TABLE_FIND(sockets->events, &wanted, by_event);
	double share;

	if (event == NULL && sockets->events.count == MAX_EVENTS)
		return false;
	if (event == NULL) {
		wanted.name = cli_format("%s", part->name);
		wanted.set = cli_format("%s", part->set);
		wanted.unit = cli_format("%s", part->unit);
		event = TABLE_GET(sockets->events, &wanted, by_event);
	}
	share = claim_part(event, part);
	event->amount += share * part->amount;
	event->span_ns += share * part->span_ns;
	event->enabled_ns += share * part->enabled_ns;
	event->running_ns += share * part->running_ns;
	warn_of_reading_cpu(run, part);
	return true;
}

void
sockets_add_packets(struct run *run, const struct process *process, bool is_sent, uint64_t count)
{
	struct packets wanted = { process };
	struct packets *packets = TABLE_GET(sockets_of(run)->packets, &wanted, by_process);

	*(is_sent ? &packets->sent : &packets->received) += (double)count;
}

/* Those that entered it, or for a generator those that left it. NaN if none is known to have. */
static double
edge_packets(struct run *run, const struct claim *claim)
{
	struct packets wanted = { claim->process };
	const struct packets *packets = TABLE_FIND(sockets_of(run)->packets, &wanted, by_process);

	if (claim->process->header.is_outside)
		return outside_packets_per_ns(run, claim->process) * claim->span_ns;
	if (packets == NULL)
		return NAN;
	return is_generator(packets->received, packets->sent) ? packets->sent : packets->received;
}

/* A packet passes through several regions, so it is the one with the most that has them all. */
static double
region_packets(struct run *run, const struct claim *claim)
{
	double most = 0;

	if (run->filter.lcores != NULL || run->filter.regions != NULL)
		return NAN;
	for (size_t r = 0; r < run->regions.count; r++) {
		double items = 0;

		for (size_t l = 0; l < claim->process->lcores.count; l++) {
			const struct row *row =
				lcore_row(claim->process->lcores.at[l], run->regions.at[r]);

			items += row != NULL ? (double)row->stats.sums.items : 0;
		}
		most = fmax(most, items);
	}
	return most;
}

/* Of all the processes that counted the event, or NaN. */
static double
packets_of(struct run *run, const struct socket_event *event,
	   double (*count)(struct run *run, const struct claim *claim))
{
	double sum = 0;

	for (size_t i = 0; i < event->claims.count; i++) {
		bool is_first = true;

		/* A process may have two recordings. */
		for (size_t j = 0; j < i && event->claims.at[i]->process->nb_recordings > 1; j++)
			is_first &= event->claims.at[j]->process != event->claims.at[i]->process;
		sum += is_first ? fmax(count(run, event->claims.at[i]), 0) : 0;
	}
	return sum > 0 ? sum : NAN;
}

/* What an event or a metric comes to. The first three are in the order of their keys. */
enum term {
	TOTAL,
	PER_SECOND,
	PER_ITEM,
	TERMS
};

static const char *const term_keys[TERMS] = { "total", "per_second", "per_item" };

/* The events of one socket, or the sums over a host's sockets. */
struct sheet {
	struct run *run;
	json_t *list; /* The summary's. */
	const char *host;
	int64_t socket;
	unsigned int count;
	const char *names[MAX_EVENTS];
	const struct socket_event *events[MAX_EVENTS]; /* The first socket's. */
	double values[TERMS][MAX_EVENTS];
	double shares[MAX_EVENTS]; /* Of the time, that each was counted for. */
	double rates[MAX_EVENTS]; /* Packets a second. */
	unsigned int nb_sockets[MAX_EVENTS];

	enum term term; /* Of the metrics that are being worked out. */
	json_t *metrics; /* Their entries so far, by name. */
};

static bool
is_dead(const struct socket_event *event)
{
	return event->amount == 0 && event->running_ns > 0 && event->span_ns >= NEVER_STILL_NS &&
	       (strcmp(event->set, "@memory") == 0 || strcmp(event->set, "@energy") == 0);
}

static void
sheet_add(struct sheet *sheet, const struct socket_event *event)
{
	double share = event->running_ns / event->enabled_ns, seconds = event->span_ns / 1e9;
	double packets = packets_of(sheet->run, event, edge_packets), total;
	const char *label = event->set[0] != '\0' ? event->set : event->name;
	unsigned int at = 0;

	packets = isnan(packets) ? packets_of(sheet->run, event, region_packets) : packets;
	share = share >= WHOLE_SHARE || event->enabled_ns == 0 ? 1 : share;
	total = share > 0 && !is_dead(event) ? event->amount / share : NAN;
	if (share < 1)
		RUN_WARN(sheet->run, "socket-events-in-turns",
			 "{names} did not fit the sockets' counters, beside {its|their} own other "
			 "events or another program's, and took turns. What is marked as an "
			 "estimate "
			 "is scaled up from its turns, and what had none is not known.",
			 .name = label);
	if (is_dead(event))
		RUN_WARN(sheet->run, "socket-event-stayed-zero",
			 "The sockets' {names} stayed at 0, which cannot be true, so {its|their} "
			 "metrics are left out. A CPU or hypervisor can offer an event and never "
			 "count it.",
			 .name = event->name);
	while (at < sheet->count && strcmp(sheet->names[at], event->name) != 0)
		at++;
	if (at == sheet->count) {
		sheet->names[sheet->count++] = event->name;
		sheet->events[at] = event;
		sheet->shares[at] = 1;
		sheet->rates[at] = packets / seconds;
	}
	sheet->values[TOTAL][at] += total;
	sheet->values[PER_SECOND][at] += total / seconds;
	sheet->values[PER_ITEM][at] += total / packets;
	sheet->shares[at] = fmin(sheet->shares[at], share);
	sheet->nb_sockets[at]++;
}

static json_t *
add_entry(const struct sheet *sheet, const char *set, const char *name, const char *unit,
	  double share, double rate)
{
	json_t *entry = cli_need(
		json_pack("{ss? so ss? ss ss sn sn sn sn so sb so}", "host",
			  sheet->host[0] != '\0' ? sheet->host : NULL, "socket",
			  sheet->socket != ALL_SOCKETS ? json_integer(sheet->socket) : json_null(),
			  "set", set, "name", name, "unit", unit, "total", "per_second", "per_item",
			  "share", "items_per_second", summary_real(rate), "estimate", share < 1,
			  "coverage", summary_real(share)));

	json_array_append_new(sheet->list, entry);
	return entry;
}

/* A metric is as sure as the least sure of the events in its formula. */
static json_t *
add_metric_entry(const struct sheet *sheet, const struct rte_pmu_metric *metric)
{
	const char *last = strrchr(metric->name, '_') ?: "";
	double share = 1, rate = NAN;

	for (unsigned int i = 0; i < sheet->count; i++) {
		if (strcmp(sheet->events[i]->set, metric->set) != 0 ||
		    strstr(metric->formula, sheet->names[i]) == NULL)
			continue;
		share = fmin(share, sheet->shares[i]);
		rate = sheet->rates[i];
	}
	if (metric->caveat[0] != '\0')
		RUN_WARN(sheet->run, "metric-caveat", "{detail}", metric->caveat);
	return add_entry(sheet, metric->set, metric->name,
			 strcmp(last, "_bytes") == 0  ? "bytes" :
			 strcmp(last, "_joules") == 0 ? "Joules" :
							"",
			 share, rate);
}

static void
take_metric(const struct rte_pmu_metric *metric, void *arg)
{
	struct sheet *sheet = arg;

	if (sheet->term == TOTAL)
		json_object_set(sheet->metrics, metric->name, add_metric_entry(sheet, metric));
	if (sheet->term == TOTAL || !metric->is_share)
		json_object_set_new(json_object_get(sheet->metrics, metric->name),
				    metric->is_share ? "share" : term_keys[sheet->term],
				    json_real(metric->value));
}

/* A sum over sockets needs so many of them. */
static void
sheet_put(struct sheet *sheet, unsigned int nb_sockets)
{
	for (unsigned int i = 0; i < sheet->count; i++)
		for (enum term term = 0; sheet->nb_sockets[i] < nb_sockets && term < TERMS; term++)
			sheet->values[term][i] = NAN;
	sheet->metrics = cli_need(json_object());
	for (sheet->term = 0; sheet->term < TERMS; sheet->term++)
		rte_pmu_socket_metric_compute(sheet->names, sheet->values[sheet->term],
					      sheet->count, take_metric, sheet);
	json_decref(sheet->metrics);
	for (unsigned int i = 0; i < sheet->count; i++) {
		const struct socket_event *event = sheet->events[i];
		json_t *entry;

		if (event->set[0] != '\0')
			continue;
		entry = add_entry(sheet, NULL, event->name, event->unit, sheet->shares[i],
				  sheet->rates[i]);
		for (enum term term = 0; term < TERMS; term++)
			json_object_set_new(entry, term_keys[term],
					    summary_real(sheet->values[term][i]));
	}
}

/* One socket of a host, or all. Returns the least number of its sockets above that, or -1. */
static int64_t
put_socket(struct run *run, json_t *list, const char *host, int64_t socket, unsigned int nb_sockets)
{
	const struct sockets *sockets = sockets_of(run);
	struct sheet *sheet = cli_need(calloc(1, sizeof(*sheet)));
	int64_t next = -1;

	sheet->run = run;
	sheet->list = list;
	sheet->host = host;
	sheet->socket = socket;
	for (size_t i = 0; i < sockets->events.count; i++) {
		const struct socket_event *event = sockets->events.at[i];

		if (strcmp(event->host, host) != 0)
			continue;
		if (socket == ALL_SOCKETS || event->socket == socket)
			sheet_add(sheet, event);
		if (event->socket > socket && (next < 0 || event->socket < next))
			next = event->socket;
	}
	sheet_put(sheet, nb_sockets);
	free(sheet);
	return next;
}

void
sockets_summarise(struct run *run, json_t *summary)
{
	const struct sockets *sockets = sockets_of(run);
	json_t *list = cli_need(json_array()), *hosts = cli_need(json_object());

	for (size_t i = 0; i < sockets->events.count; i++) {
		const char *host = sockets->events.at[i]->host;
		unsigned int nb_sockets = 0;

		if (json_object_get(hosts, host) != NULL)
			continue;
		json_object_set_new_nocheck(hosts, host, json_true());
		for (int64_t socket = 0; socket >= 0;) {
			size_t before = json_array_size(list);

			socket = put_socket(run, list, host, socket, 1);
			nb_sockets += json_array_size(list) > before;
		}
		if (nb_sockets > 1)
			put_socket(run, list, host, ALL_SOCKETS, nb_sockets);
	}
	json_decref(hosts);
	json_object_set_new(summary, "sockets", list);
}
