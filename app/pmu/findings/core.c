/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The rules for why a packet is expensive, which go by the regions' metrics. */

#include "findings/rule.h"

#define LOAD_TO_GUESS 0.5
#define ENOUGH_IN_TURNS 100 /* Timed calls. Among fewer, one with cold caches could decide. */
#define SHARE_MOST 1.05 /* Above this, the events are wrong, and a warning says so. */

/* The least shares of a region's time. Those of level 2 are Intel's thresholds. */
#define MEMORY_BOUND 0.2
#define BACKEND_BOUND 0.4
#define MISPREDICTS 0.1
#define BAD_SPECULATION 0.15
#define FRONTEND_BOUND 0.25
#define WALKS 0.05
#define SLOWED 0.05

/* What a miss is taken to cost. These are low, since a core overlaps its misses. */
#define LAST_LEVEL_MISS_NS 30
#define L2_MISS_NS 10
#define L1_MISS_NS 3
#define BRANCH_MISS_NS 5
#define WALK_NS 10

enum basis {
	MEASURED,
	AT_MOST, /* It is the share of level 1 that the fault is a part of. */
	GUESSED, /* From a count of misses. */
};

/* What a fault takes of one region's time. The part is 0 if that is too little, or not known. */
struct loss {
	double part;
	enum basis basis;
	double misses, miss_ns; /* Of a guess: for each packet, and for each miss. */
	const json_t *region;
};

typedef struct loss loss_gauge(const struct subject *subject, const json_t *region);

/* The set in whose turns a metric was counted, or NULL. */
static const json_t *
set_with(const json_t *region, const char *metric)
{
	FOREACH_ENTRY(set, doc_at(region, "sets"))
		FOREACH_ENTRY(name, doc_at(set, "metrics"))
			if (strcmp(json_string_value(name), metric) == 0)
				return set;
	return NULL;
}

static double
metric_of(const json_t *region, const char *name)
{
	if (get_number(set_with(region, name), "timed_calls") < ENOUGH_IN_TURNS)
		return NAN;
	return get_number(doc_at(region, "metrics"), name);
}

static bool
has_metric(const json_t *region, const char *name)
{
	return !isnan(metric_of(region, name));
}

static struct loss
loss_of(double part, double least, enum basis basis)
{
	return (struct loss){ part >= least && part <= SHARE_MOST ? fmin(part, 1) : 0, basis };
}

/* For each packet, from a rate for each 1,000 instructions and the instructions that it is of. */
static double
misses_of(const json_t *region, const char *mpki)
{
	const json_t *set = set_with(region, mpki);
	const char *name;
	json_t *figure;

	json_object_foreach(set != NULL ? doc_at(set, "per_item") : doc_at(region, "events"), name,
			    figure)
		if (strcmp(name, "instructions") == 0 || strcmp(name, "instructions:uk") == 0)
			return metric_of(region, mpki) / 1000 *
			       (set != NULL ? json_number_value(figure) :
					      doc_number(figure, "per_item"));
	return NAN;
}

/* Caches go cold at a light load, where that costs no packets. */
static struct loss
guess(const struct subject *subject, const json_t *region, double misses, double miss_ns,
      double least)
{
	double part = misses * miss_ns / doc_number(region, "ns_per_item");

	if (!(part >= least && subject->load >= LOAD_TO_GUESS))
		return (struct loss){ 0 };
	return (struct loss){ fmin(part, 1), GUESSED, misses, miss_ns };
}

/* Queues divide an lcore's time among them. Other regions may overlap, so they are not added. */
static struct loss
find_worst(const struct inquiry *inquiry, struct finding *finding, loss_gauge *gauge)
{
	struct loss worst = { 0 };

	FOREACH_SUBJECT(subject, inquiry) {
		double in_queues = 0, most = 0;
		struct loss own = { 0 };

		FOREACH_ENTRY(region, subject->regions) {
			struct loss loss = gauge(subject, region);
			double share = loss.part * amount_of(region, "busy_share");

			if (doc_number(region, "calls") < ENOUGH_CALLS ||
			    !(doc_number(region, "ns_per_item") > 0))
				continue;
			in_queues += doc_text(region, "device")[0] != '\0' ? share : 0;
			if (share > most) {
				most = share;
				own = loss;
				own.region = region;
			}
		}
		most = fmax(most, in_queues);
		if (most >= WEIGHT_MEDIUM && finding_mark(finding, subject, most))
			worst = own;
	}
	return worst;
}

/* Begin the evidence with those of the metrics that the region has, and give the cost. */
static void
tell(struct finding *finding, struct loss loss, const char *const *metrics)
{
	static const char *const hedges[] = { "", "Up to ", "Perhaps " };
	const json_t *region = loss.region, *shares = doc_at(region, "shares");
	double ns = doc_number(region, "ns_per_item");
	const char *between = " has";

	cli_extend(&finding->evidence, "%s", doc_text(region, "name"));
	for (; *metrics != NULL; metrics++) {
		bool is_share = false;

		if (!has_metric(region, *metrics))
			continue;
		FOREACH_ENTRY(name, shares)
			is_share |= strcmp(json_string_value(name), *metrics) == 0;
		cli_extend(
			&finding->evidence, "%s %s=%s", between, *metrics,
			(is_share ? units_share : units_count)(metric_of(region, *metrics)).text);
		between = ",";
	}
	cli_extend(&finding->evidence, ".");
	if (loss.basis == GUESSED)
		cli_extend(&finding->evidence,
			   " Misses per packet: %s, each taken to cost %.0f ns.",
			   units_count(loss.misses).text, loss.miss_ns);
	cli_extend(&finding->cost, "%s%s of the %s per packet in %s, and %s of lcore %lld's time.",
		   hedges[loss.basis], units_time(loss.part * ns).text, units_time(ns).text,
		   doc_text(region, "name"), units_share(finding->share).text, finding->worst->id);
	if (loss.basis != MEASURED)
		finding->share = fmin(finding->share, WEIGHT_UNMEASURED);
}

#define TELL(finding, loss, ...) tell(finding, loss, (const char *const[]){ __VA_ARGS__, NULL })

/* The set of level 2 that would settle it, and the next best for a run that has only level 1. */
static void
advise_sets(struct finding *finding, struct loss loss, const char *split, const char *misses)
{
	if (loss.basis != MEASURED)
		cli_extend(
			&finding->advice,
			"To be sure, record with -e %s, or on a CPU that lacks it -e @topdown,%s. ",
			split, misses);
}

/* The generic event counts the last level on Intel, L2 on AMD, and L1 elsewhere. */
static double
cache_miss_ns(const json_t *process)
{
	if (strncmp(get_text(process, "model"), "intel", strlen("intel")) == 0 ||
	    strstr(get_text(process, "cpu"), "Intel") != NULL)
		return LAST_LEVEL_MISS_NS;
	return has_text(process, "arch", "x86_64") ? L2_MISS_NS : L1_MISS_NS;
}

/* Misses are no loss beyond the slots that the back end is seen to have held up. */
static struct loss
gauge_memory(const struct subject *subject, const json_t *region)
{
	double backend = metric_of(region, "backend_bound");
	struct loss loss = loss_of(backend, BACKEND_BOUND, AT_MOST);

	if (has_metric(region, "memory_bound"))
		return loss_of(metric_of(region, "memory_bound"), MEMORY_BOUND, MEASURED);
	if (loss.part > 0 || backend < MEMORY_BOUND)
		return loss;
	loss = guess(subject, region, misses_of(region, "cache_mpki"),
		     cache_miss_ns(subject->process), MEMORY_BOUND);
	loss.part = fmin(loss.part, backend);
	return loss;
}

void
judge_memory_bound(const struct inquiry *inquiry, struct finding *finding)
{
	struct loss loss = find_worst(inquiry, finding, gauge_memory);

	if (loss.region == NULL)
		return;
	finding_begin(inquiry, finding, loss.basis == MEASURED ? "waits" : "may be waiting",
		      loss.basis == MEASURED ? "wait" : "may be waiting");
	cli_extend(&finding->text, " for memory in %s.", doc_text(loss.region, "name"));
	TELL(finding, loss, "backend_bound", "memory_bound", "cache_mpki", "dtlb_mpki");
	advise_sets(finding, loss, "@backend", "@cache");
	cli_extend(
		&finding->advice,
		"Call rte_prefetch0() on headers and table entries a few packets ahead, and look "
		"up a whole burst at once (rte_hash_lookup_bulk(), rte_lpm_lookup_bulk()). Give "
		"mempools a cache for each lcore, and keep what each lcore writes on cache lines "
		"of its own (__rte_cache_aligned).");
}

static struct loss
gauge_mispredicts(const struct subject *subject, const json_t *region)
{
	struct loss loss = guess(subject, region, misses_of(region, "branch_mpki"), BRANCH_MISS_NS,
				 MISPREDICTS);

	if (has_metric(region, "branch_mispredicts"))
		return loss_of(metric_of(region, "branch_mispredicts"), MISPREDICTS, MEASURED);
	if (!has_metric(region, "bad_speculation"))
		return loss;
	/* With hardly a miss, the slots went to machine clears. */
	if (metric_of(region, "branch_mpki") < 1)
		return (struct loss){ 0 };
	return loss_of(metric_of(region, "bad_speculation"), BAD_SPECULATION, AT_MOST);
}

void
judge_mispredicting(const struct inquiry *inquiry, struct finding *finding)
{
	struct loss loss = find_worst(inquiry, finding, gauge_mispredicts);

	if (loss.region == NULL)
		return;
	if (has_metric(loss.region, "branch_mispredicts") || has_metric(loss.region, "branch_mpki"))
		finding_begin(inquiry, finding, "mispredicts", "mispredict");
	else
		finding_begin(inquiry, finding, "may be mispredicting", "may be mispredicting");
	cli_extend(&finding->text, " branches in %s.", doc_text(loss.region, "name"));
	TELL(finding, loss, "bad_speculation", "branch_mispredicts", "branch_miss_ratio",
	     "branch_mpki");
	advise_sets(finding, loss, "@speculation", "@branch");
	cli_extend(
		&finding->advice,
		"Sort each burst by kind of packet and run one loop for each, as rte_graph does. "
		"Replace branches on a packet's contents with tables or masks, and let the NIC "
		"classify (the mbuf's packet_type, rte_flow marks).");
}

static struct loss
gauge_frontend(const struct subject *subject __rte_unused, const json_t *region)
{
	return loss_of(metric_of(region, "frontend_bound"), FRONTEND_BOUND, MEASURED);
}

void
judge_frontend_bound(const struct inquiry *inquiry, struct finding *finding)
{
	struct loss loss = find_worst(inquiry, finding, gauge_frontend);
	const json_t *region = loss.region;
	double far, narrow;

	if (region == NULL)
		return;
	far = fmax(metric_of(region, "fetch_latency"), metric_of(region, "fetch_memory"));
	narrow = fmax(metric_of(region, "fetch_bandwidth"), metric_of(region, "fetch_core"));
	finding_begin(inquiry, finding, "waits", "wait");
	cli_extend(&finding->text, " for instructions in %s.", doc_text(region, "name"));
	TELL(finding, loss, "frontend_bound", "fetch_latency", "fetch_bandwidth", "fetch_memory",
	     "fetch_core", "itlb_mpki", "branch_mpki");
	cli_extend(
		&finding->advice,
		narrow > far ?
			"Take fewer jumps for each packet: inline small functions, handle two or "
			"four packets in each round of a loop, and mark rare cases unlikely()." :
			"Run each stage over a whole burst, so that its code stays in the cache. "
			"Move rare cases out of line (unlikely(), __rte_cold), link DPDK "
			"statically, and build with LTO or a profile.");
	if (isnan(far))
		cli_extend(&finding->advice, " Where the CPU has it, -e @frontend tells misses in "
					     "fetching code from slow decoding.");
}

/* Those with a caveat are refills of a first-level TLB, which cost far less than a walk. */
static struct loss
gauge_walks(const struct subject *subject, const json_t *region)
{
	double misses =
		fmax(misses_of(region, "dtlb_mpki"), 0) + fmax(misses_of(region, "itlb_mpki"), 0);
	const json_t *caveats = doc_at(region, "caveats");

	if (json_object_get(caveats, "dtlb_mpki") != NULL ||
	    json_object_get(caveats, "itlb_mpki") != NULL)
		return (struct loss){ 0 };
	return guess(subject, region, misses, WALK_NS, WALKS);
}

void
judge_tlb_misses(const struct inquiry *inquiry, struct finding *finding)
{
	struct loss loss = find_worst(inquiry, finding, gauge_walks);

	if (loss.region == NULL)
		return;
	finding_begin(inquiry, finding, "misses", "miss");
	cli_extend(&finding->text, " the TLB in %s.", doc_text(loss.region, "name"));
	TELL(finding, loss, "dtlb_mpki", "itlb_mpki");
	cli_extend(
		&finding->advice,
		metric_of(loss.region, "itlb_mpki") > fmax(metric_of(loss.region, "dtlb_mpki"), 0) ?
			"The code is spread over too many pages. Link DPDK statically, and keep "
			"the hot functions together with LTO or a profile." :
			"Take tables and buffers from hugepages (rte_malloc(), and no --no-huge), "
			"and use pages of 1 GB for large ones (default_hugepagesz=1G on the "
			"kernel's command line).");
}

/* A limit that the set-up shows is the finding slow-clock. */
static struct loss
gauge_frequency(const struct subject *subject, const json_t *region)
{
	double ratio = metric_of(region, "frequency_ratio");

	if (!(ratio > 0) || get_number(subject->tuning, "clock_percent") < SLOW_CLOCK_PERCENT)
		return (struct loss){ 0 };
	return loss_of(1 - ratio, SLOWED, MEASURED);
}

void
judge_low_frequency(const struct inquiry *inquiry, struct finding *finding)
{
	struct loss loss = find_worst(inquiry, finding, gauge_frequency);
	const char *governor;
	char *cpus;

	if (loss.region == NULL)
		return;
	finding_begin(inquiry, finding, "runs below its CPU's nominal frequency.",
		      "run below their CPUs' nominal frequency.");
	TELL(finding, loss, "frequency_ratio");
	governor = get_text(finding->worst->tuning, "governor");
	if (governor[0] != '\0')
		cli_extend(&finding->evidence, " The governor is %s.", governor);
	cli_extend(
		&finding->advice,
		"Look for heat or a power limit with turbostat, and choose the firmware's profile "
		"for performance. Wide vectors slow some cores: try EAL's "
		"--force-max-simd-bitwidth=256.");
	cpus = inquiry_cpus(inquiry, finding->worst, false);
	if (governor[0] != '\0' && strcmp(governor, "performance") != 0) {
		cli_extend(&finding->advice,
			   " But first, unless rte_power is meant to slow them, let "
			   "the lcores' CPUs run at full speed:");
		cli_extend(&finding->command, "cpupower -c %s frequency-set -g performance", cpus);
	}
	free(cpus);
}
