/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Which stage of a pipeline limits its rate. */

#include <string.h>

#include "model/entries.h"
#include "model/pipeline.h"

#define SATURATED 0.9
#define SHORT_OF_CPU 0.2 /* The share of its time for which it waited for its CPU. */
#define MANY_DROPS 0.01
#define MAX_NAMED 8

#define FOREACH_STAGE(stage, pipeline) \
	for (size_t i_##stage = 0; i_##stage < (pipeline)->stages.count; i_##stage++) \
		for (struct stage *stage = (pipeline)->stages.at[i_##stage]; \
		     stage != NULL && stage->entry != NULL; stage = NULL)

static double
share_of(const struct stage *stage, const char *part)
{
	return fmax(get_number(doc_at(stage->summary, "time_shares"), part), 0);
}

static void
weigh(struct stage *stage)
{
	double dropped = fmin(stage->refused, fmax(stage->received - stage->sent, 0));
	double lost = stage->received > 0 ? dropped / stage->received : 0;
	/* Each retry on a full queue is timed, so most of that wait is among measuring's time. */
	double own = stage->refused > MANY_DROPS * stage->sent ? 0 : share_of(stage, "own");

	stage->drops = lost >= MANY_DROPS;
	stage->useful = doc_number(stage->summary, "busy_share") * (1 - lost);
	stage->load = stage->useful / (1 - share_of(stage, "off_cpu") - own);
	if (stage->load > 1)
		stage->load = 1;
}

static bool
is_hung(const struct stage *stage)
{
	return stage->lcore->hang != NULL && !stage->is_refused;
}

static bool
is_short_of_cpu(const struct stage *stage)
{
	return share_of(stage, "off_cpu") >= SHORT_OF_CPU && stage->useful > 0;
}

static bool
is_saturated(const struct stage *stage)
{
	return stage->load >= SATURATED;
}

static bool
is_saturated_alone(const struct stage *stage)
{
	return is_saturated(stage) && !is_short_of_cpu(stage) && !stage->drops;
}

static bool
is_seen(const struct stage *stage)
{
	return !isnan(stage->useful);
}

static bool
is_unseen(const struct stage *stage)
{
	return !is_seen(stage);
}

static bool
is_unmeasured(const struct stage *stage)
{
	return !doc_flag(stage->summary, "measured");
}

static bool
is_limit(const struct stage *stage)
{
	return stage->limits;
}

static unsigned int
count(struct pipeline *pipeline, bool (*test)(const struct stage *stage))
{
	unsigned int found = 0;

	FOREACH_STAGE(stage, pipeline)
		found += test(stage);
	return found;
}

static struct stage *
busiest(struct pipeline *pipeline, bool (*test)(const struct stage *stage))
{
	struct stage *best = NULL;

	FOREACH_STAGE(stage, pipeline)
		if (test(stage) && (best == NULL || stage->useful > best->useful))
			best = stage;
	return best;
}

/* A new string, such as "cores 1, 2", to go after an L of either case. */
static char *
names_of(struct pipeline *pipeline, bool (*test)(const struct stage *stage))
{
	unsigned int all = count(pipeline, test), named = 0;
	char *names = cli_format("core%s", all > 1 ? "s" : "");

	FOREACH_STAGE(stage, pipeline) {
		if (!test(stage) || named++ >= MAX_NAMED)
			continue;
		cli_extend(&names, "%s %u", named > 1 ? "," : "", stage->lcore->id);
		if (pipeline->run->processes.count > 1)
			cli_extend(&names, " of pid %lld", doc_integer(stage->summary, "pid"));
	}
	if (all > MAX_NAMED)
		cli_extend(&names, " and %u more", all - MAX_NAMED);
	return names;
}

static char *
blame(struct pipeline *pipeline)
{
	const struct stage *worst = busiest(pipeline, is_limit);
	bool many = count(pipeline, is_limit) > 1;
	char *names = names_of(pipeline, is_limit);
	char *text = cli_format("L%s limit%s the rate: ", names, many ? "" : "s");

	if (is_hung(worst))
		cli_extend(&text, "%s hung.", many ? "they are" : "it is");
	else if (is_short_of_cpu(worst))
		cli_extend(&text, "%s no time to spare, and waited for a CPU %.0f%% of the time.",
			   many ? "they have" : "it has", 100 * share_of(worst, "off_cpu"));
	else
		cli_extend(&text, "%s %.0f%% of the time.", many ? "they work up to" : "it works",
			   100 * worst->load);
	free(names);
	return text;
}

/* The rate is then a ring's worth for each turn on a CPU, which cheaper work would not change. */
static char *
blame_cpus(struct pipeline *pipeline)
{
	char *names = names_of(pipeline, is_limit), *text;
	double most = 0;

	FOREACH_STAGE(stage, pipeline)
		most = fmax(most, stage->limits ? share_of(stage, "off_cpu") : 0);
	text = cli_format("Lack of CPU limits the rate: l%s waited for one %s%.0f%% of the time. "
			  "Lcore %u has the most work.",
			  names, count(pipeline, is_limit) > 1 ? "up to " : "", 100 * most,
			  busiest(pipeline, is_seen)->lcore->id);
	free(names);
	return text;
}

static bool
mark_all(struct pipeline *pipeline, bool (*test)(const struct stage *stage))
{
	FOREACH_STAGE(stage, pipeline)
		stage->limits = test(stage);
	return count(pipeline, is_limit) > 0;
}

/* Workers that share their inputs are one step of the pipeline. */
static bool
mark_busiest(struct pipeline *pipeline, bool (*test)(const struct stage *stage))
{
	const struct stage *best = busiest(pipeline, test);

	FOREACH_STAGE(stage, pipeline)
		stage->limits =
			best != NULL && test(stage) &&
			json_equal(doc_at(stage->entry, "inputs"), doc_at(best->entry, "inputs"));
	return best != NULL;
}

/* A wait for an lcore that is not seen looks like work. */
static bool
may_wait_unseen(struct pipeline *pipeline)
{
	if (count(pipeline, is_unmeasured) == 0 &&
	    !(pipeline->has_hidden_ring && count(pipeline, is_unseen) > 0))
		return false;
	FOREACH_STAGE(stage, pipeline)
		if (stage->useful > 0)
			RUN_WARN(pipeline->run, "cost-may-be-waiting",
				 "The cost of {lcores} may be too high. If {it waits|they wait} in "
				 "a "
				 "loop for an lcore that is not seen, as on a full ring or in "
				 "rte_distributor_process(), that is counted as work.",
				 .lcore = &stage->lcore->id);
	return true;
}

static const char *
judge(struct pipeline *pipeline, char **text)
{
	bool is_in_doubt = may_wait_unseen(pipeline);
	const struct stage *best = busiest(pipeline, is_seen);
	char *unseen;

	if (mark_all(pipeline, is_hung) ||
	    (!is_in_doubt &&
	     (mark_all(pipeline, is_saturated_alone) || mark_busiest(pipeline, is_saturated))))
		return "stage";
	if (pipeline->full_output != NULL) {
		*text = cli_format("No stage limits the rate: %s does, which is often full.",
				   pipeline->full_output);
		return "output";
	}
	if (pipeline->backed_up_unseen != NULL) {
		*text = cli_format("Whatever takes from %s limits the rate, and it is not seen.",
				   pipeline->backed_up_unseen);
		return "unknown";
	}
	/* Lcores that poll on one CPU waste their turns, so none of them need be saturated. */
	if (!is_in_doubt && pipeline->backed_up != NULL && mark_all(pipeline, is_short_of_cpu)) {
		*text = blame_cpus(pipeline);
		return "cpu";
	}
	if (count(pipeline, is_unseen) > 0) {
		unseen = names_of(pipeline, is_unseen);
		*text = cli_format(
			"Which stage limits the rate is not known, since the load of l%s "
			"is not.",
			unseen);
		free(unseen);
		return "unknown";
	}
	*text = cli_format("No stage limits the rate. The busiest, lcore %u, works %.0f%% of the "
			   "time.",
			   best->lcore->id, 100 * doc_number(best->summary, "busy_share"));
	if (pipeline->backed_up != NULL)
		cli_extend(text,
			   " %s was full at times, so the load comes in peaks or a stage "
			   "stalls or sleeps.",
			   pipeline->backed_up);
	return "none";
}

void
pipeline_find_limit(struct pipeline *pipeline, json_t *out)
{
	const struct filter *filter = &pipeline->run->filter;
	const char *limit = "unknown";
	char *text = NULL;

	FOREACH_STAGE(stage, pipeline)
		weigh(stage);
	if (filter->lcores != NULL || filter->regions != NULL)
		text = cli_format("Which stage limits the rate is not known under --lcore or "
				  "--region.");
	else
		limit = judge(pipeline, &text);
	text = text ?: blame(pipeline);
	FOREACH_STAGE(stage, pipeline)
		json_object_update_new(stage->entry,
				       json_pack("{so sb}", "load", summary_real(stage->load),
						 "limits_rate", stage->limits));
	json_object_update_new(out,
			       json_pack("{ss so}", "limit", limit, "text", cli_json_string(text)));
	free(text);
}
