/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The table of rules, and how their findings are weighed against each other. */

#include "findings/findings.h"
#include "findings/rule.h"
#include "model/entries.h"

#define MAX_FINDINGS 5

/* To drop one packet in a thousand weighs as much as to lose a tenth of an lcore. */
#define DROP_WEIGHT 100

/* Under this load, lost time comes out of empty polls, and so is no cost of a packet's. */
#define LOAD_PER_PACKET 0.5

/* Lost time explains a symptom if, given it back, the lcore could take this much of its load. */
#define EXPLAINED_PART 0.75

#define IDS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define TAKE_THE_LCORE \
	"hung-lcore", "cpu-quota", "shared-cpu", "interrupts-on-lcore", "page-faults", \
		"blocking-call", "system-calls", "slow-function", "stopped-process", "host-pauses"

/* A cause comes before its symptoms, which also settles ties. */
static const struct rule {
	const char *id;
	rule_judge *judge;
	const char *const *explained_by; /* It is only a symptom of any of these that holds back. */
	const char *covers; /* The id of a warning that says no more. */
	bool follows_all; /* Whatever else holds its lcores back comes before it. */
} rules[] = {
	{ "hung-lcore", judge_hung_lcore, .covers = "hung-lcore" },
	{ "cpu-quota", judge_cpu_quota },
	{ "shared-cpu", judge_shared_cpu },
	{ "interrupts-on-lcore", judge_interrupts },
	{ "page-faults", judge_page_faults },
	{ "blocking-call", judge_blocking_call },
	{ "system-calls", judge_system_calls },
	{ "slow-function", judge_slow_function },
	{ "stopped-process", judge_stopped },
	{ "host-pauses", judge_host_pauses },
	{ "remote-numa", judge_remote_numa },
	{ "ddio-misses", judge_ddio_misses },
	{ "slow-clock", judge_slow_clock },
	{ "smt-sibling", judge_smt_sibling },
	{ "low-frequency", judge_low_frequency },
	{ "memory-bound", judge_memory_bound },
	{ "mispredicting", judge_mispredicting },
	{ "front-end-bound", judge_frontend_bound },
	{ "tlb-misses", judge_tlb_misses },
	{ "small-bursts", judge_small_bursts },
	{ "tx-full", judge_tx_full },
	{ "ring-full", judge_ring_full, IDS(TAKE_THE_LCORE, "tx-full") },
	{ "unexplained-stalls", judge_unexplained_stalls },
	{ "measuring-cost", judge_measuring_cost, .covers = "slow-events" },
	{ "unbalanced-lcores", judge_unbalanced },
	{ "mbufs-exhausted", judge_mbufs_exhausted, IDS("hung-lcore", "ring-full"),
	  "mempool-exhausted" },
	{ "port-errors", judge_port_errors },
	{ "saturated", judge_saturated, IDS("ring-full", "unbalanced-lcores"),
	  .follows_all = true },
	{ "rx-missed", judge_rx_missed,
	  IDS(TAKE_THE_LCORE, "tx-full", "ring-full", "unbalanced-lcores", "mbufs-exhausted",
	      "saturated"),
	  "rx-queue-nearly-full" },
};

struct verdict {
	const struct rule *rule;
	struct finding finding;
	double weight;
	json_t *covers;
	char *symptoms; /* The texts of those that it stands for, each after a blank. Or NULL. */
	bool is_shown;
};

static double
dropped_share(const struct inquiry *inquiry, const struct finding *finding)
{
	return finding->dropped / fmax(inquiry->offered, fmax(finding->dropped, 1));
}

/* Any drop at all is worth a look. */
static double
weight_of(const struct inquiry *inquiry, const struct finding *finding)
{
	double drops = DROP_WEIGHT * dropped_share(inquiry, finding);

	return fmax(fmax(finding->share, finding->least_weight),
		    finding->dropped > 0 ? fmax(drops, WEIGHT_MEDIUM) : 0);
}

static bool
is_among(const char *id, const char *const *ids)
{
	while (ids != NULL && *ids != NULL && strcmp(*ids, id) != 0)
		ids++;
	return ids != NULL && *ids != NULL;
}

/* To lose a tenth of an lcore does not explain why it is ten times too slow. */
static bool
could_cause(const struct inquiry *inquiry, const struct finding *cause,
	    const struct finding *symptom)
{
	double least = fmax(WEIGHT_HIGH, 1 - (1 - symptom->shortfall) / EXPLAINED_PART);

	FOREACH_SUBJECT(subject, inquiry)
		if (cause->text != NULL && cause->lcores[subject->index] &&
		    symptom->suspects[subject->index] &&
		    (cause->holds_back || cause->shares[subject->index] >= least))
			return true;
	return false;
}

/* The costliest cause takes a symptom's place, with its drops and a word on it. */
static void
trace_back(const struct inquiry *inquiry, struct verdict *all, struct verdict *symptom)
{
	struct verdict *cause = NULL;

	for (struct verdict *other = all; other < symptom; other++) {
		if (!could_cause(inquiry, &other->finding, &symptom->finding))
			continue;
		if (symptom->rule->follows_all)
			other->weight = fmax(other->weight, symptom->weight);
		if (is_among(other->rule->id, symptom->rule->explained_by) &&
		    (cause == NULL || other->finding.share > cause->finding.share))
			cause = other;
	}
	if (cause == NULL)
		return;
	symptom->is_shown = false;
	cause->finding.dropped += symptom->finding.dropped;
	cause->weight =
		fmax(fmax(cause->weight, symptom->weight), weight_of(inquiry, &cause->finding));
	cli_extend(&cause->symptoms, " %s%s", symptom->finding.text, symptom->symptoms ?: "");
	json_array_extend(cause->covers, symptom->covers);
}

static void
add_cost(const struct inquiry *inquiry, struct finding *finding)
{
	const struct subject *worst = finding->worst;
	double dropped = 100 * dropped_share(inquiry, finding);

	if (finding->cost == NULL && worst != NULL && finding->share > 0) {
		cli_extend(&finding->cost, "%s of lcore %lld's time",
			   finding->share < 0.001 ? "Under 0.1%" : units_share(finding->share).text,
			   worst->id);
		if (worst->load >= LOAD_PER_PACKET && worst->packets > 0)
			cli_extend(&finding->cost, ", or %s per packet",
				   units_time(finding->share * worst->elapsed_ns / worst->packets)
					   .text);
		cli_extend(&finding->cost, ".");
	}
	if (finding->dropped > 0)
		cli_extend(&finding->cost, "%s%s packet%s dropped (%s%%).",
			   finding->cost != NULL ? " " : "",
			   units_count(round(finding->dropped)).text,
			   finding->dropped < 1.5 ? "" : "s",
			   dropped < 0.001 ? "under 0.001" : units_count(dropped).text);
	if (finding->cost == NULL)
		cli_extend(&finding->cost, "No packet was seen to be dropped for it.");
}

static json_t *
verdict_json(const struct inquiry *inquiry, struct verdict *verdict)
{
	struct finding *finding = &verdict->finding;
	json_t *lcores = json_array();

	FOREACH_SUBJECT(subject, inquiry)
		if (finding->lcores[subject->index])
			json_array_append_new(lcores, json_integer(subject->id));
	add_cost(inquiry, finding);
	if (verdict->symptoms != NULL)
		cli_extend(&finding->evidence, " As a result:%s", verdict->symptoms);
	if (finding->command != NULL)
		cli_extend(&finding->advice, "\n%s", finding->command);
	return cli_need(json_pack(
		"{ss ss so so so so so so so sO}", "id", verdict->rule->id, "severity",
		verdict->weight >= WEIGHT_HIGH	 ? "high" :
		verdict->weight >= WEIGHT_MEDIUM ? "medium" :
						   "low",
		"text", cli_json_string(finding->text), "cost", cli_json_string(finding->cost),
		"evidence", cli_json_string(finding->evidence), "advice",
		cli_json_string(finding->advice), "command",
		finding->command != NULL ? cli_json_string(finding->command) : json_null(),
		"weight", summary_real(verdict->weight), "lcores", lcores, "covers",
		verdict->covers));
}

static void
verdict_reach(const struct inquiry *inquiry, const struct rule *rule, struct verdict *verdict)
{
	size_t count = inquiry->subjects.count + 1;

	*verdict = (struct verdict){ rule, .covers = cli_need(json_array()) };
	verdict->finding.lcores = cli_need(calloc(count, sizeof(bool)));
	verdict->finding.suspects = cli_need(calloc(count, sizeof(bool)));
	verdict->finding.shares = cli_need(calloc(count, sizeof(double)));
	rule->judge(inquiry, &verdict->finding);
	verdict->is_shown = verdict->finding.text != NULL;
	verdict->weight = weight_of(inquiry, &verdict->finding);
	if (rule->covers != NULL)
		json_array_append_new(verdict->covers, json_string(rule->covers));
}

static void
verdict_free(struct verdict *verdict)
{
	struct finding *finding = &verdict->finding;
	void *parts[] = { finding->text,     finding->evidence, finding->advice,
			  finding->command,  finding->cost,	finding->lcores,
			  finding->suspects, finding->shares,	verdict->symptoms };

	for (size_t i = 0; i < RTE_DIM(parts); i++)
		free(parts[i]);
	json_decref(verdict->covers);
}

static int
by_weight(const void *a, const void *b)
{
	const struct verdict *x = a, *y = b;

	return COMPARE(y->weight, x->weight) ?: COMPARE(x->rule, y->rule);
}

void
findings_add(json_t *summary)
{
	json_t *findings = cli_need(json_array());
	struct verdict all[RTE_DIM(rules)];
	struct inquiry inquiry;

	inquiry_open(&inquiry, summary);
	for (size_t i = 0; i < RTE_DIM(rules); i++)
		verdict_reach(&inquiry, &rules[i], &all[i]);
	/* From the last, so that a symptom has its own symptoms' drops to pass on. */
	for (size_t i = RTE_DIM(rules); i-- > 0;)
		if (all[i].is_shown)
			trace_back(&inquiry, all, &all[i]);
	qsort(all, RTE_DIM(all), sizeof(*all), by_weight);
	for (size_t i = 0; i < RTE_DIM(all); i++) {
		if (all[i].is_shown && json_array_size(findings) < MAX_FINDINGS)
			json_array_append_new(findings, verdict_json(&inquiry, &all[i]));
		verdict_free(&all[i]);
	}
	inquiry_close(&inquiry);
	json_object_set_new(summary, "findings", findings);
}
