/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* A view of totals in Prometheus's text format. All the series of a name must stand together. */

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/lcores.h"
#include "text.h"
#include "top/top.h"

/* The same on every machine, whatever its clock, so that a fleet's histograms can be added. */
static const double bounds[] = { 1e-7, 2e-7, 5e-7, 1e-6, 2e-6, 5e-6, 1e-5, 2e-5,
				 5e-5, 1e-4, 2e-4, 5e-4, 1e-3, 1e-2, 0.1,  1 };

struct family {
	const char *name, *type, *list;
	void (*put)(const struct family *family, const json_t *entry);
	const char *key;
	const char *help;
};

static const json_t *processes, *queues;

/* The format has no escape for most control characters, so they are spelt out as on a terminal. */
static void
put_label(const char *name, const char *value)
{
	char *visible = cli_need(text_visible(value));

	printf("%s=\"", name);
	for (const char *c = visible; *c != '\0'; c++)
		printf("%s%c", *c == '\\' || *c == '"' ? "\\" : "", *c);
	putchar('"');
	free(visible);
}

/* A series' name and the labels that say whose it is. The caller closes the brace. */
static void
open_series(const struct family *family, const char *suffix, const json_t *entry)
{
	static const char *const numbers[] = { "pid", "lcore", "port" };
	const json_t *process = NULL;
	size_t i;

	printf("dpdk_pmu_%s%s{", family->name, suffix);
	json_array_foreach(processes, i, process)
		if (i + 1 == json_array_size(processes) ||
		    doc_number(process, "pid") == doc_number(entry, "pid"))
			break;
	put_label("app", doc_text(process, "program"));
	for (i = 0; i < RTE_DIM(numbers); i++)
		if (!isnan(doc_number(entry, numbers[i])))
			printf(",%s=\"%.0f\"", numbers[i], doc_number(entry, numbers[i]));
	if (strcmp(family->list, "regions") == 0)
		put_label(",region", doc_text(entry, "name"));
	if (strcmp(family->list, "mempools") == 0)
		put_label(",mempool", doc_text(entry, "name"));
	if (strcmp(family->list, "queues") == 0) {
		put_label(",direction", doc_text(entry, "direction"));
		printf(",queue=\"%.0f\"", doc_number(entry, "queue"));
		if (isnan(doc_number(entry, "port")))
			put_label(",region", doc_text(entry, "region"));
	}
	/* Only where an id has been reused, so that the first device's series keep their names. */
	if (get_number(entry, "generation") > 0)
		printf(",generation=\"%.0f\"", get_number(entry, "generation"));
}

/* A figure that is not known has no series. label may be NULL. */
static void
put_series(const struct family *family, const char *suffix, const json_t *entry, const char *label,
	   const char *text, double value)
{
	if (!isfinite(value))
		return;
	open_series(family, suffix, entry);
	if (label != NULL) {
		putchar(',');
		put_label(label, text);
	}
	printf(value == floor(value) ? "} %.0f\n" : "} %.15g\n", value);
}

static void
put_count(const struct family *family, const json_t *entry)
{
	put_series(family, "", entry, NULL, NULL, doc_number(entry, family->key));
}

static void
put_seconds(const struct family *family, const json_t *entry)
{
	put_series(family, "", entry, NULL, NULL, doc_number(entry, family->key) / 1e9);
}

static void
put_running(const struct family *family, const json_t *process)
{
	put_series(family, "", process, NULL, NULL,
		   strcmp(doc_text(process, "state"), RUNNING) == 0);
}

/* To the millisecond: a count that rounding set back would be taken for one that started again. */
static double
rounded_seconds(const json_t *lcore, double share)
{
	return round(share * doc_number(lcore, "elapsed_ns") / 1e6) / 1e3;
}

static void
put_busy(const struct family *family, const json_t *lcore)
{
	put_series(family, "", lcore, NULL, NULL,
		   rounded_seconds(lcore, doc_number(lcore, "busy_share")));
}

/* Names are in series of their own, since a change of label would start a counter again. */
static void
put_lcore_names(const struct family *family, const json_t *lcore)
{
	if (isnan(doc_number(lcore, "cpu")))
		return;
	open_series(family, "", lcore);
	if (doc_text(lcore, "state")[0] != '\0')
		printf(",cpu=\"%.0f\"", doc_number(lcore, "cpu"));
	put_label(",thread", doc_text(lcore, "thread"));
	puts("} 1");
}

static void
put_port_names(const struct family *family, const json_t *port)
{
	open_series(family, "", port);
	put_label(",device", doc_text(port, "name"));
	put_label(",driver", doc_text(port, "driver"));
	puts("} 1");
}

static void
put_state(const struct family *family, const json_t *lcore)
{
	const char *state = doc_text(lcore, "state");

	for (unsigned int i = PMU_STATE_UNKNOWN + 1; state[0] != '\0' && i < PMU_STATES; i++)
		put_series(family, "", lcore, "state", pmu_state_names[i],
			   strcmp(state, pmu_state_names[i]) == 0);
}

/* Not work and idle time, which rest on estimates and could fall. */
static void
put_other_time(const struct family *family, const json_t *lcore)
{
	for (unsigned int part = PART_ASLEEP; part < TIME_PARTS; part++)
		put_series(family, "", lcore, "part", time_parts[part],
			   rounded_seconds(lcore, get_number(doc_at(lcore, "time_shares"),
							     time_parts[part])));
}

static void
put_stalls(const struct family *family, const json_t *lcore)
{
	const char *cause;
	json_t *ns;

	json_object_foreach(doc_at(lcore, "stall_ns"), cause, ns)
		put_series(family, "", lcore, "cause", cause, json_number_value(ns) / 1e9);
}

static void
put_untimed(const struct family *family, const json_t *region)
{
	double calls =
		doc_number(json_object_get(doc_at(region, "events"), "tsc"), "untimed_calls");

	put_series(family, "", region, NULL, NULL, calls > 0 ? calls : NAN);
}

/* A plugin's estimates are made bit by bit and added up, so those never fall. */
static bool
is_scaled_up(const json_t *figure)
{
	return doc_number(figure, "skipped_calls") > 0 ||
	       (doc_flag(figure, "estimate") && doc_number(figure, "untimed_calls") == 0);
}

static void
put_some_events(const struct family *family, const json_t *region, bool estimates)
{
	const char *name;
	json_t *figure;

	json_object_foreach(doc_at(region, "events"), name, figure)
		if (strcmp(name, "tsc") != 0 && is_scaled_up(figure) == estimates)
			put_series(family, "", region, "event", name,
				   doc_number(figure, "total") * doc_number(figure, "scale"));
}

static void
put_events(const struct family *family, const json_t *region)
{
	put_some_events(family, region, false);
}

/* An estimate can fall, and rate() would take a counter that fell for one that started again. */
static void
put_estimates(const struct family *family, const json_t *region)
{
	put_some_events(family, region, true);
}

static void
put_metrics(const struct family *family, const json_t *region)
{
	const char *name;
	json_t *value;

	json_object_foreach(doc_at(region, "metrics"), name, value) {
		const char *parent = get_text(doc_at(region, "parents"), name);

		open_series(family, "", region);
		put_label(",metric", name);
		if (parent[0] != '\0')
			put_label(",parent", parent);
		printf("} %.15g\n", json_number_value(value));
	}
}

static void
put_coverage(const struct family *family, const json_t *region)
{
	const json_t *set;
	size_t i;

	json_array_foreach(doc_at(region, "sets"), i, set)
		put_series(family, "", region, "set", doc_text(set, "name"),
			   doc_number(set, "coverage"));
}

/* A bin that lies across a bound counts as above it, so a quantile is never too good. */
static void
put_histogram(const struct family *family, const json_t *region)
{
	const json_t *time = json_object_get(doc_at(region, "events"), "tsc");
	const json_t *bins = doc_at(time, "histogram"), *bin;
	double hz = doc_number(region, "tsc_hz"), count = 0;
	size_t at = 0;

	for (size_t i = 0; i <= RTE_DIM(bounds); i++) {
		double bound = i < RTE_DIM(bounds) ? bounds[i] : INFINITY;
		char text[24] = "+Inf";

		for (; (bin = json_array_get(bins, at)) != NULL &&
		       json_number_value(json_array_get(bin, 1)) / hz <= bound;
		     at++)
			count += json_number_value(json_array_get(bin, 2));
		if (isfinite(bound))
			snprintf(text, sizeof(text), "%g", bound);
		put_series(family, "_bucket", region, "le", text, count);
	}
	put_series(family, "_sum", region, NULL, NULL, doc_number(time, "total") / hz);
	put_series(family, "_count", region, NULL, NULL, count);
}

/* Not the unsent packets, which fall if they are sent after all. */
static void
put_drops(const struct family *family, const json_t *port)
{
	for (unsigned int kind = 0; kind < DROP_UNSENT; kind++)
		put_series(family, "", port, "kind", drop_kinds[kind],
			   doc_number(port, drop_kinds[kind]));
}

/* Where the plugin counts a port's queues, its own statistics may not have been read. */
static void
put_packets(const struct family *family, const json_t *port)
{
	static const char *const directions[][2] = { { "rx", "ipackets" }, { "tx", "opackets" } };

	for (size_t d = 0; d < RTE_DIM(directions); d++) {
		const json_t *queue;
		double sum = NAN;
		size_t i;

		json_array_foreach(queues, i, queue)
			if (doc_number(queue, "port") == doc_number(port, "port") &&
			    doc_integer(queue, "pid") == doc_integer(port, "pid") &&
			    get_integer(queue, "generation") == get_integer(port, "generation") &&
			    strcmp(doc_text(queue, "direction"), directions[d][0]) == 0)
				sum = fmax(sum, 0) + doc_number(queue, "packets");
		put_series(family, "", port, "direction", directions[d][0],
			   isnan(sum) ? get_number(port, directions[d][1]) : sum);
	}
}

/* Not shares, which a query makes from the hits and misses, nor the sums over sockets. */
static void
put_socket_figure(const struct family *family, const json_t *entry)
{
	double value = doc_number(entry, family->key);

	if (!isfinite(value) || json_is_null(doc_at(entry, "socket")) ||
	    doc_flag(entry, "estimate") != (strcmp(family->type, "gauge") == 0))
		return;
	open_series(family, "", entry);
	printf(",socket=\"%lld\"", doc_integer(entry, "socket"));
	put_label(",event", doc_text(entry, "name"));
	printf("} %.15g\n", value);
}

/* Only serve's processes have these. */
static void
put_process_names(const struct family *family, const json_t *process)
{
	if (json_object_get(process, "figures") == NULL)
		return;
	open_series(family, "", process);
	put_label(",program", get_text(process, "command"));
	put_label(",figures", get_text(process, "figures"));
	puts("} 1");
}

static const struct family families[] = {
	{ "running", "gauge", "processes", put_running, NULL, "Whether the process is running." },
	{ "process_info", "gauge", "processes", put_process_names, NULL,
	  "The process's program, and where its figures come from." },
	{ "figures_timestamp_seconds", "gauge", "processes", put_seconds, "end_ns",
	  "When the figures were taken." },
	{ "lcore_measured_seconds_total", "counter", "lcores", put_seconds, "elapsed_ns",
	  "Time for which the lcore has been measured." },
	{ "lcore_busy_seconds_total", "counter", "lcores", put_busy, NULL,
	  "Time in calls that had packets, with nested regions counted once." },
	{ "lcore_other_seconds_total", "counter", "lcores", put_other_time, NULL,
	  "Time that was neither work nor empty polls." },
	{ "lcore_stall_seconds_total", "counter", "lcores", put_stalls, NULL,
	  "Time in stalls, by their cause." },
	{ "lcore_state", "gauge", "lcores", put_state, NULL,
	  "Whether the lcore is in this state." },
	{ "lcore_hang_seconds", "gauge", "lcores", put_seconds, "hang_ns",
	  "For how long the lcore has been hung, or 0." },
	{ "lcore_info", "gauge", "lcores", put_lcore_names, NULL, "The lcore's CPU and thread." },
	{ "region_packets_total", "counter", "regions", put_count, "items", "Packets handled." },
	{ "region_idle_calls_total", "counter", "regions", put_count, "idle_calls",
	  "Calls that had no packets." },
	{ "region_untimed_calls_total", "counter", "regions", put_untimed, NULL,
	  "Calls with packets whose costs are estimated from the others." },
	{ "region_preempted_calls_total", "counter", "regions", put_count, "preempted_calls",
	  "Calls in which the lcore lost its CPU." },
	{ "region_events_total", "counter", "regions", put_events, NULL,
	  "Each event's count in calls that had packets." },
	{ "region_events_estimate", "gauge", "regions", put_estimates, NULL,
	  "The count, scaled up, of each event that is read in only some calls." },
	{ "region_metric", "gauge", "regions", put_metrics, NULL,
	  "Each metric, such as ipc or memory_bound, over all the calls so far." },
	{ "region_set_coverage_ratio", "gauge", "regions", put_coverage, NULL,
	  "The share of the packets that each set saw in its turns." },
	{ "region_call_seconds", "histogram", "regions", put_histogram, NULL,
	  "Length of the calls that had packets." },
	{ "port_packets_total", "counter", "ports", put_packets, NULL,
	  "Packets that the port gave or accepted." },
	{ "port_drops_total", "counter", "ports", put_drops, NULL,
	  "Packets that the port dropped." },
	{ "port_unsent_packets", "gauge", "ports", put_count, "tx_unsent",
	  "The most packets that can have been dropped because the port refused them." },
	{ "port_info", "gauge", "ports", put_port_names, NULL, "The port's device and driver." },
	{ "queue_packets_total", "counter", "queues", put_count, "packets",
	  "Packets that the queue gave or accepted." },
	{ "queue_refused_total", "counter", "queues", put_count, "refused",
	  "Offers of a packet that the Tx queue did not take, retries included." },
	{ "queue_max_depth", "gauge", "queues", put_count, "depth",
	  "The most descriptors that the Rx queue was seen to hold." },
	{ "queue_size", "gauge", "queues", put_count, "size", "The Rx queue's descriptors." },
	{ "mempool_least_free", "gauge", "mempools", put_count, "least_free",
	  "The fewest objects that were seen free." },
	{ "mempool_size", "gauge", "mempools", put_count, "size", "The mempool's objects." },
	{ "socket_events_total", "counter", "sockets", put_socket_figure, "total",
	  "Each figure of a whole socket, from one of the processes that count it." },
	{ "socket_events_estimate", "gauge", "sockets", put_socket_figure, "total",
	  "The same, scaled up, for one that had to take turns on the socket's counters." },
};

void
top_prometheus(const json_t *view)
{
	const json_t *entry;
	size_t i;

	processes = doc_at(view, "processes");
	queues = doc_at(view, "queues");
	for (const struct family *family = families; family < families + RTE_DIM(families);
	     family++) {
		printf("# HELP dpdk_pmu_%s %s\n# TYPE dpdk_pmu_%s %s\n", family->name, family->help,
		       family->name, family->type);
		json_array_foreach(doc_at(view, family->list), i, entry)
			family->put(family, entry);
	}
	cli_note_warnings(view);
}
