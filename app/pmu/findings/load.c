/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The rules for how much work the lcores have, and how it comes. */

#include "findings/rule.h"

#define FULL_BURST 32
#define SMALL_BURST 8
#define SELDOM_EMPTY 0.1 /* Empty polls for each busy one. */

#define COSTLY_MEASURING 0.05
#define LOAD_HEAVY 0.8
#define LOAD_UNEVEN 0.5 /* Of the busiest lcore's. */

/* A shorter time, such as that of draining a queue, says nothing of the load. */
#define ENOUGH_NS 1e8

static double
busy_share(const struct subject *subject)
{
	return amount_of(subject->entry, "busy_share");
}

/* Its retries on a full queue are neither work nor spare time, and much of them is measuring. */
static bool
is_held_up(const struct subject *subject)
{
	FOREACH_ENTRY(queue, subject->queues)
		if (queue_is_retried(subject, queue))
			return true;
	return false;
}

/* Bursts are small at a light load too, but then many polls are empty. */
void
judge_small_bursts(const struct inquiry *inquiry, struct finding *finding)
{
	const json_t *worst = NULL;

	FOREACH_SUBJECT(subject, inquiry) {
		FOREACH_ENTRY(region, subject->regions) {
			double burst = doc_number(region, "mean_burst"), in_driver = 0;
			double calls = doc_number(region, "calls");

			if (doc_text(region, "device")[0] == '\0' || !(burst < SMALL_BURST) ||
			    calls < ENOUGH_CALLS || !(subject->load >= LOAD_HEAVY) ||
			    doc_number(region, "idle_calls") > SELDOM_EMPTY * calls)
				continue;
			FOREACH_ENTRY(span, doc_at(region, "spans"))
				if (has_text(span, "name", "receive") ||
				    has_text(span, "name", "transmit"))
					in_driver += amount_of(span, "ns_per_item");
			in_driver *= (1 - burst / FULL_BURST) * doc_number(region, "items") /
				     subject->elapsed_ns;
			if (in_driver >= WEIGHT_MEDIUM && finding_mark(finding, subject, in_driver))
				worst = region;
		}
	}
	if (worst == NULL)
		return;
	finding_begin(inquiry, finding, "takes", "take");
	cli_extend(&finding->text, " packets in small bursts, though more are waiting.");
	cli_extend(&finding->evidence, "%s gave %s at a time, and %s of its polls were empty.",
		   doc_text(worst, "name"), units_count(doc_number(worst, "mean_burst")).text,
		   units_share(doc_number(worst, "idle_calls") /
			       (doc_number(worst, "idle_calls") + doc_number(worst, "calls")))
			   .text);
	cli_extend(
		&finding->cost,
		"Up to %s per packet, or %s of lcore %lld's time, in calls to the driver.",
		units_time(finding->share * finding->worst->elapsed_ns / doc_number(worst, "items"))
			.text,
		units_share(finding->share).text, finding->worst->id);
	cli_extend(&finding->advice,
		   "Ask for %d packets in each call, and send them together (dpdk-testpmd: "
		   "--burst=%d).",
		   FULL_BURST, FULL_BURST);
}

/* A plugin times its own work. For regions, it is each call's known cost. */
static double
measuring_share(const struct subject *subject)
{
	double calls = 0;

	if (!isnan(doc_number(subject->entry, "overhead_share")))
		return doc_number(subject->entry, "overhead_share");
	FOREACH_ENTRY(region, subject->regions)
		calls = fmax(calls, doc_number(region, "calls"));
	return calls * amount_of(subject->entry, "measuring_cost_ns") / subject->elapsed_ns;
}

static bool
is_mostly_untimed(const struct subject *subject)
{
	double untimed = 0, calls = 0;

	FOREACH_ENTRY(region, subject->regions) {
		const json_t *time = json_object_get(doc_at(region, "events"), "tsc");

		untimed += amount_of(time, "untimed_calls");
		calls += amount_of(time, "calls");
	}
	return untimed > calls / 2;
}

static void
advise_less_measuring(struct finding *finding, bool has_slow_events)
{
	const struct subject *worst = finding->worst;
	bool is_unseen = isnan(doc_number(worst->entry, "busy_share"));

	if (isnan(doc_number(worst->entry, "overhead_share"))) {
		cli_extend(&finding->advice,
			   "Put each region round a burst and not a packet, count fewer events, or "
			   "set RTE_PMU_SPARSE=100.");
	} else if (has_slow_events) {
		cli_extend(&finding->advice, "Record with --sparse 100, or without those events.");
	} else if (!is_unseen && !is_mostly_untimed(worst)) {
		cli_extend(&finding->advice, "Record without --exact, and with fewer events.");
	} else {
		cli_extend(&finding->evidence,
			   is_unseen ? " Every call is timed, since its input is not seen." :
				       " Its bursts are so short that even counting them shows.");
		cli_extend(&finding->advice, "For the application's own rate, start it alone and "
					     "look from outside:");
		cli_extend(&finding->command, "dpdk-pmu record -p PID");
	}
}

/* What it takes of an lcore with time to spare costs no packets. */
void
judge_measuring_cost(const struct inquiry *inquiry, struct finding *finding)
{
	const char *slow = inquiry_warning(inquiry, "slow-events");

	FOREACH_SUBJECT(subject, inquiry) {
		double share = measuring_share(subject);

		if (share >= COSTLY_MEASURING && subject->elapsed_ns >= ENOUGH_NS &&
		    !(share < doc_number(subject->entry, "headroom")) && !is_held_up(subject))
			finding_mark(finding, subject, share);
	}
	if (finding->worst == NULL)
		return;
	finding_begin(inquiry, finding, "is slowed by being measured.",
		      "are slowed by being measured.");
	cli_extend(&finding->evidence, "%s",
		   slow ?: "The rates here are lower than the application's own.");
	advise_less_measuring(finding, slow != NULL);
}

static bool
polls_a_port(const struct subject *subject)
{
	FOREACH_ENTRY(queue, subject->queues)
		if (queue_is_at_edge(queue) && has_text(queue, "direction", "rx"))
			return subject->elapsed_ns >= ENOUGH_NS && !isnan(subject->load) &&
			       !(doc_number(subject->entry, "hang_ns") > 0);
	return false;
}

void
judge_unbalanced(const struct inquiry *inquiry, struct finding *finding)
{
	const struct subject *most = NULL, *least = NULL;
	double sum = 0, count = 0;

	FOREACH_SUBJECT(subject, inquiry)
		if (polls_a_port(subject) && !is_held_up(subject) &&
		    (most == NULL || subject->load > most->load))
			most = subject;
	FOREACH_SUBJECT(subject, inquiry) {
		if (most == NULL || subject->pid != most->pid || !polls_a_port(subject))
			continue;
		sum += subject->load;
		count++;
		least = least == NULL || subject->load < least->load ? subject : least;
	}
	if (least == NULL || most->load < LOAD_HEAVY || least->load > LOAD_UNEVEN * most->load)
		return;
	FOREACH_SUBJECT(subject, inquiry)
		if (subject->pid == most->pid && subject->load >= LOAD_HEAVY &&
		    polls_a_port(subject))
			finding_mark(finding, subject,
				     busy_share(subject) * (1 - sum / count / subject->load));
	finding->holds_back = true;
	finding_begin(inquiry, finding, "has most of the work", "have most of the work");
	cli_extend(&finding->text, ", while lcore %lld has time to spare.", least->id);
	cli_extend(&finding->evidence,
		   "Lcore %lld was %s busy with %s packets, and lcore %lld %s with %s.", most->id,
		   units_share(busy_share(most)).text, units_count(most->packets).text, least->id,
		   units_share(busy_share(least)).text, units_count(least->packets).text);
	cli_extend(&finding->cost, "%s of lcore %lld's time is work that others could take.",
		   units_share(finding->share).text, finding->worst->id);
	cli_extend(&finding->advice,
		   "Move Rx queues from lcore %lld to lcore %lld, or spread the flows over more "
		   "queues with RSS (rss_hf, rte_eth_dev_rss_reta_update()).",
		   most->id, least->id);
}

/* A region's share leaves out what is nested in it only if it is a queue's, so it has no figure. */
static void
tell_of_work(struct finding *finding)
{
	const struct subject *worst = finding->worst;
	const json_t *region = NULL;
	unsigned int count = 0;

	FOREACH_ENTRY(each, worst->regions) {
		count += doc_number(each, "calls") > 0;
		if (amount_of(each, "busy_share") > amount_of(region, "busy_share"))
			region = each;
	}
	cli_extend(&finding->cost, "%s per packet, and no more packets can be taken on.",
		   units_time(subject_packet_ns(worst)).text);
	cli_extend(&finding->evidence, "Lcore %lld was %s busy with %s packets/s", worst->id,
		   units_share(busy_share(worst)).text,
		   units_count(worst->packets * 1e9 / worst->elapsed_ns).text);
	if (!isnan(doc_number(worst->entry, "headroom")))
		cli_extend(&finding->evidence, ", and %s idle",
			   units_share(doc_number(worst->entry, "headroom")).text);
	cli_extend(&finding->evidence, ".");
	if (count > 1 && region != NULL)
		cli_extend(&finding->evidence, " The largest part of its work is %s.",
			   doc_text(region, "name"));
}

static void
advise_less_work(struct finding *finding)
{
	const json_t *function = NULL;
	bool is_named;

	FOREACH_ENTRY(each, finding->worst->functions)
		function = function == NULL && !doc_flag(each, "own") ? each : function;
	cli_extend(&finding->advice,
		   "Spread the load over more queues and lcores, or make a packet cheaper. ");
	if (function == NULL) {
		cli_extend(&finding->advice, "To see where its time goes:");
		cli_extend(&finding->command, "dpdk-pmu record --stacks -- APPLICATION");
		return;
	}
	is_named = !has_text(function, "function", "[unknown]");
	cli_extend(&finding->advice, "%s of the samples are in %s%s.",
		   units_share(doc_number(function, "share")).text,
		   is_named ? "" : "unnamed code of ",
		   doc_text(function, is_named ? "function" : "module"));
}

/* Work is no loss, so this weighs little until packets are dropped. */
void
judge_saturated(const struct inquiry *inquiry, struct finding *finding)
{
	FOREACH_SUBJECT(subject, inquiry) {
		if (!(subject->load >= LOAD_SATURATED) || subject->elapsed_ns < ENOUGH_NS ||
		    subject->packets < ENOUGH_CALLS || is_held_up(subject) ||
		    doc_number(subject->entry, "hang_ns") > 0)
			continue;
		finding_mark(finding, subject, busy_share(subject));
		finding->suspects[subject->index] = true;
	}
	if (finding->worst == NULL)
		return;
	finding->share = 0;
	finding->least_weight = WEIGHT_MEDIUM;
	finding->holds_back = true;
	finding_begin(inquiry, finding, "has no time to spare.", "have no time to spare.");
	tell_of_work(finding);
	advise_less_work(finding);
}
