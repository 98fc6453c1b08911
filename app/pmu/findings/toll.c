/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include "findings/toll.h"
#include "stats/cause.h"

/*
 * What matters, if no packet was missed and no stall was long. Noise is too short to fill a queue,
 * so it must take more of the time than stalls must.
 */
#define STALL_SHARE 0.001
#define NOISE_SHARE 0.01

#define ENOUGH_SEEN 3 /* Stalls, for others to be taken for the same. */

static double
stall_ns(const struct subject *subject, const char *cause)
{
	return amount_of(doc_at(subject->entry, "stall_ns"), cause);
}

/* The user has asked for the samples, and no change to the machine would spare their interrupts. */
static bool
is_noise_of(const json_t *noise, const char *cause)
{
	return has_text(noise, "cause", cause) && !has_text(noise, "culprit", PMU_CULPRIT_SAMPLING);
}

/* The plugin's, and that of the application's own regions. */
static double
measuring_ns(const struct subject *subject)
{
	double ns = amount_of(subject->entry, "overhead_share") * subject->elapsed_ns;

	FOREACH_ENTRY(region, subject->regions)
		if (has_text(region, "device", ""))
			ns += doc_number(region, "calls") *
			      amount_of(subject->entry, "measuring_cost_ns");
	return ns;
}

static double
noise_ns(const struct subject *subject, const char *cause)
{
	double ns = 0;

	FOREACH_ENTRY(noise, subject->noise)
		ns += is_noise_of(noise, cause) ? amount_of(noise, "total_ns") : 0;
	/* Some of the short system calls may be the product's own, which read the counters. */
	if (strcmp(cause, "kernel") == 0)
		ns -= measuring_ns(subject);
	return fmax(ns, 0);
}

static bool
is_stall_of(const json_t *call, const char *cause)
{
	return has_text(call, "cause", cause) && !doc_flag(call, "ongoing");
}

static bool
has_lcore(const json_t *group, const struct subject *subject)
{
	FOREACH_ENTRY(id, doc_at(group, "lcores"))
		if (json_integer_value(id) == subject->id)
			return true;
	return false;
}

static bool
has_culprit(const json_t *tally)
{
	return !has_text(tally, "culprit", "");
}

static void
toll_add(struct toll *toll, const json_t *tally)
{
	toll->count += amount_of(tally, "count");
	toll->total_ns += amount_of(tally, "total_ns");
	toll->longest_ns = fmax(toll->longest_ns, amount_of(tally, "longest_ns"));
	/* Stalls with no culprit, as from before an observer started, are likeliest to be more of
	 * the same. */
	if (toll->top == NULL ||
	    (COMPARE(has_culprit(tally), has_culprit(toll->top)) ?:
		     COMPARE(amount_of(tally, "total_ns"), amount_of(toll->top, "total_ns"))) > 0)
		toll->top = tally;
}

static struct toll
toll_of_stalls(const struct inquiry *inquiry, const struct subject *subject, const char *cause)
{
	struct toll toll = { 0 };

	FOREACH_ENTRY(group, doc_at(inquiry->summary, "stall_groups"))
		if (has_text(group, "cause", cause) && has_lcore(group, subject))
			toll_add(&toll, group);
	return toll;
}

/*
 * The observer sees the code of a short stall only if it happens to look then. So where some are
 * seen, those of about their length and no known cause are taken to be the rest of them.
 */
static bool
unknown_is_code(const struct inquiry *inquiry, const struct subject *subject)
{
	struct toll code, unknown;
	double ratio;

	if (stall_ns(subject, "code") == 0 || stall_ns(subject, "unknown") == 0)
		return false;
	code = toll_of_stalls(inquiry, subject, "code");
	unknown = toll_of_stalls(inquiry, subject, "unknown");
	ratio = (code.total_ns / code.count) / (unknown.total_ns / unknown.count);
	return code.count >= ENOUGH_SEEN && ratio > 0.5 && ratio < 2;
}

/*
 * The library alone takes a quota for preemption, as it does before an observer has started too. A
 * quota that is too small for the lcores tells which it was, unless a rival has been seen.
 */
static bool
preempted_is_throttled(const struct inquiry *inquiry, const struct subject *subject)
{
	double quota = get_number(json_object_get(subject->process, "tuning"), "quota_percent");
	double lost = stall_ns(subject, "preempted"), named = 0;

	if (!(quota < 100 * (double)inquiry->subjects.count) ||
	    lost < NOISE_SHARE * subject->elapsed_ns ||
	    (stall_ns(subject, "throttled") == 0 && json_array_size(subject->noise) > 0))
		return false;
	FOREACH_ENTRY(group, doc_at(inquiry->summary, "stall_groups"))
		if (has_text(group, "cause", "preempted") &&
		    doc_text(group, "culprit")[0] != '\0' && has_lcore(group, subject))
			named += amount_of(group, "total_ns");
	return named < lost / 2;
}

/* Stalls that were not seen closely enough, and the cause that they may be put down to. */
static const struct stand_in {
	const char *recorded, *cause;
	bool (*holds)(const struct inquiry *inquiry, const struct subject *subject);
} stand_ins[] = {
	{ "unknown", "code", unknown_is_code },
	{ "preempted", "throttled", preempted_is_throttled },
};

/* The other recorded cause whose stalls on this lcore count for the cause, or "". */
static const char *
also_counted(const struct inquiry *inquiry, const struct subject *subject, const char *cause)
{
	for (const struct stand_in *each = stand_ins; each < stand_ins + RTE_DIM(stand_ins); each++)
		if (strcmp(each->cause, cause) == 0 && each->holds(inquiry, subject))
			return each->recorded;
	return "";
}

/* Whether an lcore's stalls of a recorded cause are put down to this one. */
static bool
counts_for(const struct inquiry *inquiry, const struct subject *subject, const char *recorded,
	   const char *cause)
{
	for (const struct stand_in *each = stand_ins; each < stand_ins + RTE_DIM(stand_ins); each++)
		if (strcmp(each->recorded, recorded) == 0 && each->holds(inquiry, subject))
			return strcmp(each->cause, cause) == 0;
	return strcmp(recorded, cause) == 0;
}

/* Mark the lcores to which the cause matters, and count what they missed. False if none. */
static bool
mark_lcores(const struct inquiry *inquiry, struct finding *finding, const char *cause)
{
	FOREACH_ENTRY(drops, doc_at(inquiry->summary, "drops")) {
		FOREACH_ENTRY(call, doc_at(drops, "slow_calls")) {
			const struct subject *subject = inquiry_subject(inquiry, call);

			if (subject == NULL || !(doc_number(call, "missed") > 0) ||
			    doc_flag(call, "ongoing") ||
			    !counts_for(inquiry, subject, doc_text(call, "cause"), cause))
				continue;
			finding->dropped += doc_number(call, "missed") * inquiry->missed_scale;
			finding->lcores[subject->index] = true;
		}
	}
	FOREACH_SUBJECT(subject, inquiry) {
		double stalled = (stall_ns(subject, cause) +
				  stall_ns(subject, also_counted(inquiry, subject, cause))) /
				 subject->elapsed_ns;
		double share = stalled + noise_ns(subject, cause) / subject->elapsed_ns;
		bool matters;

		if (!counts_for(inquiry, subject, cause, cause))
			continue;
		/* Any machine has a few short stalls that nothing explains. */
		matters = share >= NOISE_SHARE ||
			  (stalled >= STALL_SHARE && strcmp(cause, "unknown") != 0);
		FOREACH_ENTRY(call, subject->slow_calls)
			matters |= is_stall_of(call, cause) && !doc_flag(call, "slept") &&
				   doc_number(call, "duration_ns") >= LONG_STALL_NS;
		if (matters || finding->lcores[subject->index])
			finding_mark(finding, subject, share);
	}
	return finding->worst != NULL;
}

static void
tell_toll(struct finding *finding, const struct toll *toll, const char *what)
{
	if (toll->count == 1)
		cli_extend(&finding->evidence, "One %s of %s", what,
			   units_time(toll->total_ns).text);
	else
		cli_extend(&finding->evidence, "%s %ss of up to %s, %s in all",
			   units_count(toll->count).text, what, units_time(toll->longest_ns).text,
			   units_time(toll->total_ns).text);
}

bool
find_toll(const struct inquiry *inquiry, struct finding *finding, const char *cause,
	  struct toll *toll)
{
	struct toll stalls, noise = { 0 };
	const char *other;

	if (!mark_lcores(inquiry, finding, cause))
		return false;
	other = also_counted(inquiry, finding->worst, cause);
	stalls = toll_of_stalls(inquiry, finding->worst, cause);
	FOREACH_ENTRY(entry, finding->worst->noise)
		if (is_noise_of(entry, cause))
			toll_add(&noise, entry);
	*toll = noise.total_ns > stalls.total_ns ? noise : stalls;
	if (toll->count > 0)
		tell_toll(finding, toll, toll->top == noise.top ? "short break" : "stall");
	else if (toll->top != NULL)
		cli_extend(&finding->evidence, "%s in short breaks",
			   units_time(toll->total_ns).text);
	/* A sleep after an empty poll is in no sum. */
	FOREACH_ENTRY(call, finding->worst->slow_calls) {
		if (toll->top != NULL || !is_stall_of(call, cause))
			continue;
		toll->top = call;
		cli_extend(&finding->evidence, "Up to %s at a time",
			   units_time(doc_number(call, "duration_ns")).text);
	}
	toll->culprit = get_text(toll->top, "culprit");
	if (toll->top != NULL)
		cli_extend(&finding->evidence, "%s %s.",
			   amount_of(toll->top, "total_ns") < toll->total_ns && toll->count > 0 ?
				   ". The costliest:" :
				   ":",
			   get_text(toll->top, "text"));
	else
		cli_extend(&finding->evidence, "%s of stalls.",
			   units_time(finding->share * finding->worst->elapsed_ns).text);
	if (other[0] != '\0')
		cli_extend(&finding->evidence,
			   " The cost includes %s of stalls that are listed as %s, and fit this "
			   "cause.",
			   units_time(stall_ns(finding->worst, other)).text, other);
	return true;
}
