/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include "model/entries.h"
#include "model/outside.h"

struct traffic {
	const struct process *process;
	uint64_t received, sent;
	double span_ns;
};

struct outside {
	TABLE(struct outside_lcore) lcores;
	TABLE(struct traffic) traffic;
};

static void
clear(void *state)
{
	struct outside *outside = state;

	TABLE_CLEAR(outside->lcores);
	TABLE_CLEAR(outside->traffic);
}

static struct outside *
outside_of(struct run *run)
{
	return run_section(run, sizeof(struct outside), clear);
}

/* Both kinds of element begin with a pointer to their owner. */
static int
by_owner(const void *a, const void *b)
{
	return COMPARE((uintptr_t)*(const void *const *)a, (uintptr_t)*(const void *const *)b);
}

struct outside_lcore *
outside_lcore(struct run *run, const struct lcore *lcore)
{
	struct outside_lcore wanted = { lcore };

	return TABLE_GET(outside_of(run)->lcores, &wanted, by_owner);
}

static const struct outside_lcore *
find_lcore(struct run *run, const struct lcore *lcore)
{
	return lcore->process->header.is_outside ?
		       TABLE_FIND(outside_of(run)->lcores, &lcore, by_owner) :
		       NULL;
}

bool
outside_is_idle(struct run *run, const struct lcore *lcore)
{
	const struct outside_lcore *seen = find_lcore(run, lcore);

	return seen != NULL && !seen->has_worked;
}

static struct traffic *
traffic_of(struct run *run, const struct process *process)
{
	struct traffic wanted = { process };

	return TABLE_GET(outside_of(run)->traffic, &wanted, by_owner);
}

void
outside_add_traffic(struct run *run, const struct process *process, uint64_t span_ns,
		    uint64_t received, uint64_t sent)
{
	struct traffic *traffic = traffic_of(run, process);

	traffic->span_ns += (double)span_ns;
	traffic->received += received;
	traffic->sent += sent;
}

static bool
counts_sent(const struct traffic *traffic)
{
	return is_generator((double)traffic->received, (double)traffic->sent);
}

static double
packets_of(const struct traffic *traffic)
{
	return (double)(counts_sent(traffic) ? traffic->sent : traffic->received);
}

double
outside_packets_per_ns(struct run *run, const struct process *process)
{
	return packets_of(traffic_of(run, process)) / traffic_of(run, process)->span_ns;
}

bool
outside_items(struct run *run, const struct lcore *lcore, double *items, double *share)
{
	const struct outside_lcore *seen = find_lcore(run, lcore);

	if (seen == NULL)
		return false;
	*items = seen->charged_ns > 0 ? packets_of(traffic_of(run, lcore->process)) : 0;
	*share = seen->charged_ns / seen->worked_ns;
	return true;
}

/* With no packets, the metrics that hold are those that stay the same when all counts double. */
static void
keep_ratios(const struct process *process, const char *const *names, double *values,
	    unsigned int count, json_t *metrics)
{
	json_t *doubled = cli_need(json_pack("{s{} s[]}", "metrics", "shares")), *value;
	const char *name;

	for (unsigned int i = 0; i < count; i++)
		values[i] *= 2;
	summary_add_metrics(&process->header, names, values, count, doubled);
	json_object_foreach(doc_at(doubled, "metrics"), name, value)
		if (json_number_value(value) != get_number(metrics, name) ||
		    json_number_value(value) == 0)
			json_object_del(metrics, name);
	json_decref(doubled);
}

/* Add "events", "metrics" and "shares". A count that had the PMU only in turns is scaled up. */
static void
add_events(struct run *run, const struct process *process, const struct outside_count *counts,
	   double packets, json_t *out)
{
	json_t *events = cli_need(json_object());
	const char *names[RUN_MAX_EVENTS];
	double values[RUN_MAX_EVENTS];
	unsigned int count = 0;

	json_object_update_new(out,
			       json_pack("{so s{} s[]}", "events", events, "metrics", "shares"));
	for (size_t i = 0; i < run->events.count; i++) {
		const struct outside_count *own = &counts[i];
		const struct event *event = run->events.at[i];
		bool is_estimate = own->running_ns < own->enabled_ns;
		double factor = is_estimate ? own->enabled_ns / own->running_ns : 1;

		if (!own->is_counted)
			continue;
		json_object_set_new(events, event->name,
				    json_pack("{so so sb ss sf}", "total",
					      summary_real(round(own->count * factor)), "per_item",
					      summary_real(own->charged * factor / packets),
					      "estimate", is_estimate, "unit", event->unit, "scale",
					      event->scale));
		names[count] = event->name;
		values[count++] = (isnan(packets) ? own->count : own->charged / packets) * factor *
				  event->scale;
	}
	summary_add_metrics(&process->header, names, values, count, out);
	if (isnan(packets))
		keep_ratios(process, names, values, count, doc_at(out, "metrics"));
}

void
outside_add_to_lcore(struct run *run, const struct lcore *lcore, json_t *entry)
{
	const struct outside_lcore *seen = find_lcore(run, lcore);
	double elapsed, packets;
	json_t *own;

	if (seen == NULL)
		return;
	elapsed = fmax(ticks_to_ns(lcore, (double)lcore_elapsed(lcore)), seen->ran_ns);
	packets = packets_of(traffic_of(run, lcore->process)) ?: NAN;
	own = cli_need(
		json_pack("{so so so sb so so so so}", "tid", summary_count(seen->tid), "role",
			  cli_json_string(seen->role), "state", cli_json_string(seen->state),
			  "own_id", seen->has_own_id, "cpu_ns", summary_real(seen->ran_ns),
			  "cpu_share", summary_real(seen->ran_ns / elapsed), "waiting_share",
			  summary_real(fmin(seen->waited_ns, elapsed - seen->ran_ns) / elapsed),
			  "ns_per_item",
			  summary_real(seen->charged_ns > 0 ? seen->charged_ns / packets : NAN)));
	add_events(run, lcore->process, seen->events, seen->charged_ns > 0 ? packets : NAN, own);
	json_object_update_new(
		entry, cli_need(json_pack("{so sb so so so}", "outside", own, "measured",
					  seen->has_worked, "busy_share",
					  summary_real(fmin(seen->busy_cycles, seen->total_cycles) /
						       seen->total_cycles),
					  "elapsed_ns", summary_real(elapsed), "off_cpu_ns",
					  summary_real(elapsed - seen->ran_ns))));
	if (!seen->has_own_id)
		RUN_WARN(run, "outside-numbers",
			 "{Lcores} may have {another number|other numbers} in the application, "
			 "which "
			 "cannot be read from outside. Go by {its thread's name|their threads' "
			 "names}.",
			 .lcore = &lcore->id);
}

static void
warn_of_limits(struct run *run, const struct traffic *traffic, unsigned int nb_working)
{
	RUN_WARN(run, "outside",
		 "This was seen from outside. A cost per packet has all the CPU time of the lcores "
		 "at "
		 "work, with their spinning on empty queues, so it is the true cost only at full "
		 "load. "
		 "Which lcore had which packet is not known. Stalls in the application's own code "
		 "are "
		 "not seen, and a sleep that an lcore chose counts as one. To see all that, start "
		 "it "
		 "with \"dpdk-pmu record\".");
	if (nb_working == 0 && run->filter.lcores == NULL)
		RUN_WARN(run, "outside-no-work",
			 "No lcore was at work: the workers wait for EAL to launch them, and no "
			 "other "
			 "thread polls.");
	else if (traffic->span_ns > 0 && packets_of(traffic) == 0)
		RUN_WARN(run, "outside-no-packets",
			 "No port counted a packet, so there is no cost per packet. Telemetry does "
			 "not "
			 "count those of rings, crypto devices or the vhost library.");
}

static json_t *
process_json(struct run *run, const struct process *process)
{
	const struct traffic *traffic = traffic_of(run, process);
	struct outside_count counts[RUN_MAX_EVENTS] = { 0 };
	double packets = packets_of(traffic) ?: NAN, ns = 0, busy_ns = 0;
	bool is_known = traffic->span_ns > 0;
	unsigned int nb_working = 0;
	json_t *out;

	for (size_t l = 0; l < process->lcores.count; l++) {
		const struct outside_lcore *seen = find_lcore(run, process->lcores.at[l]);

		if (seen == NULL || !seen->has_worked)
			continue;
		nb_working++;
		ns += seen->charged_ns;
		busy_ns += seen->charged_ns * fmin(seen->busy_cycles, seen->total_cycles) /
			   seen->total_cycles;
		for (size_t i = 0; i < run->events.count; i++) {
			counts[i].is_counted |= seen->events[i].is_counted;
			counts[i].count += seen->events[i].count;
			counts[i].enabled_ns += seen->events[i].enabled_ns;
			counts[i].running_ns += seen->events[i].running_ns;
			counts[i].charged += seen->events[i].charged;
		}
	}
	warn_of_limits(run, traffic, nb_working);
	out = cli_need(json_pack(
		"{so* si so so ss? so so so}", "pid", summary_pid(process->header.pid), "lcores",
		nb_working, "received", is_known ? summary_count(traffic->received) : json_null(),
		"sent", is_known ? summary_count(traffic->sent) : json_null(), "items_are",
		!is_known	     ? NULL :
		counts_sent(traffic) ? "sent" :
				       "received",
		"items_per_second", summary_real(packets_of(traffic) * 1e9 / traffic->span_ns),
		"ns_per_item", summary_real(ns > 0 ? ns / packets : NAN), "busy_ns_per_item",
		summary_real(ns > 0 ? busy_ns / packets : NAN)));
	add_events(run, process, counts, ns > 0 ? packets : NAN, out);
	return out;
}

void
outside_summarise(struct run *run, json_t *summary)
{
	json_t *list = cli_need(json_array());

	for (size_t p = 0; p < run->processes.count; p++)
		if (run->processes.at[p]->header.is_outside)
			json_array_append_new(list, process_json(run, run->processes.at[p]));
	json_object_set_new(summary, "outside", list);
}
