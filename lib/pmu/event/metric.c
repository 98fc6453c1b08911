/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The table of metric sets, and what uses it. */

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "event/event.h"
#include "event/metric.h"

#define MAX_FORMULAS 5

struct formula {
	const char *name;
	bool is_share;
	/* Events' names, integers, W, + - * / and brackets, all parted by blanks. */
	const char *text;
};

struct row {
	struct rte_pmu_metric_set set;
	const char *model; /* NULL for every CPU. */
	struct formula formulas[MAX_FORMULAS];
};

/* clang-format off */
#define TOPDOWN(events) { "@topdown", "Where the pipeline's slots go (top-down, level 1)", events }
#define SHARES(frontend, backend, bad_speculation, retiring) \
	{ "frontend_bound", true, frontend }, { "backend_bound", true, backend }, \
	{ "bad_speculation", true, bad_speculation }, { "retiring", true, retiring }

#define SKL_FRONTEND "topdown-fetch-bubbles / topdown-total-slots"
#define SKL_RETIRING "topdown-slots-retired / topdown-total-slots"
#define SKL_BAD "( topdown-slots-issued - topdown-slots-retired + topdown-recovery-bubbles ) " \
	"/ topdown-total-slots"

#define ZEN_SLOTS " / ( 6 * ls_not_halted_cyc )"

/* W is the core's width in slots. Early N2 cores count one stalled slot too many each cycle. */
#define ARM_SLOTS " / ( W * cycles )"
#define ARM_MISSES " * br_mis_pred / cycles"
#define ARM_USED(excess) " * ( 1 - ( stall_slot - " excess " )" ARM_SLOTS " )"
#define ARM(model, excess, frontend, backend, bad) { \
	TOPDOWN("cycles,stall_slot,stall_slot_frontend,stall_slot_backend,op_spec,op_retired," \
		"br_mis_pred"), model, { SHARES( \
		"( stall_slot_frontend - " excess " )" ARM_SLOTS " - " frontend ARM_MISSES, \
		"stall_slot_backend" ARM_SLOTS " - " backend ARM_MISSES, \
		"( 1 - op_retired / op_spec )" ARM_USED(excess) " + " bad ARM_MISSES, \
		"op_retired / op_spec" ARM_USED(excess)) } }

static const struct row rows[] = {
	{ { "@basic", "Instructions per cycle", "cycles,instructions" }, NULL, {
		{ "ipc", false, "instructions / cycles" } } },
	{ { "@cache", "Cache misses", "instructions,cache-references,cache-misses" }, NULL, {
		{ "cache_miss_ratio", true, "cache-misses / cache-references" },
		{ "cache_mpki", false, "1000 * cache-misses / instructions" } } },
	{ { "@branch", "Mispredicted branches", "instructions,branches,branch-misses" }, NULL, {
		{ "branch_miss_ratio", true, "branch-misses / branches" },
		{ "branch_mpki", false, "1000 * branch-misses / instructions" } } },
	{ { "@tlb", "TLB misses", "instructions,dTLB-load-misses,iTLB-load-misses" }, NULL, {
		{ "dtlb_mpki", false, "1000 * dTLB-load-misses / instructions" },
		{ "itlb_mpki", false, "1000 * iTLB-load-misses / instructions" } } },
	{ { "@os", "Page faults and context switches", "page-faults,context-switches" }, NULL, {
		{ "faults_per_million", false, "1000000 * page-faults" },
		{ "switches_per_million", false, "1000000 * context-switches" } } },
	{ TOPDOWN("slots,topdown-retiring,topdown-bad-spec,topdown-fe-bound,topdown-be-bound"),
		"intel-icelake", { SHARES("topdown-fe-bound / slots", "topdown-be-bound / slots",
			"topdown-bad-spec / slots", "topdown-retiring / slots") } },
	{ TOPDOWN("topdown-total-slots,topdown-slots-issued,topdown-slots-retired,"
		"topdown-fetch-bubbles,topdown-recovery-bubbles"),
		"intel-skylake", { SHARES(SKL_FRONTEND,
			"1 - " SKL_FRONTEND " - " SKL_RETIRING " - " SKL_BAD, SKL_BAD, SKL_RETIRING) } },
	{ TOPDOWN("cpu/event=0x76,name=ls_not_halted_cyc/,cpu/event=0xc1,name=ex_ret_ops/,"
		"cpu/event=0xaa,umask=0x07,name=de_src_op_disp.all/,"
		"cpu/event=0x1a0,umask=0x01,name=no_ops_from_frontend/,"
		"cpu/event=0x1a0,umask=0x1e,name=backend_stalls/"),
		"amd-zen4", { SHARES("no_ops_from_frontend" ZEN_SLOTS, "backend_stalls" ZEN_SLOTS,
			"( de_src_op_disp.all - ex_ret_ops )" ZEN_SLOTS, "ex_ret_ops" ZEN_SLOTS),
		/* The rest of the slots. A sixth event would not fit beside the NMI watchdog. */
		{ "smt_contention", true,
			"1 - ( no_ops_from_frontend + backend_stalls + de_src_op_disp.all )" ZEN_SLOTS } } },
	ARM("arm", "0", "0", "0", "0"),
	ARM("neoverse-v1", "0", "4", "0", "4"),
	ARM("neoverse-n2", "0", "1", "3", "4"),
	ARM("neoverse-n2-early", "cycles", "1", "3", "4"),
	/* Last, for a CPU that no row above is for. */
	{ TOPDOWN(""), NULL, { { NULL, false, NULL } } },
};
/* clang-format on */

/* A model is "NAME", or "NAME/W" on Arm. */
static bool
row_applies(const struct row *row, const char *model)
{
	size_t len = strcspn(model, "/");

	return row->model == NULL ||
	       (strncmp(row->model, model, len) == 0 && row->model[len] == '\0');
}

const struct rte_pmu_metric_set *
rte_pmu_metric_set_get(unsigned int index)
{
	const char *previous = "";
	char model[64];

	rte_pmu_metric_get_model(model, sizeof(model));
	for (size_t i = 0; i < RTE_DIM(rows); i++) {
		if (!row_applies(&rows[i], model) || strcmp(rows[i].set.name, previous) == 0)
			continue;
		if (index-- == 0)
			return &rows[i].set;
		previous = rows[i].set.name;
	}
	return NULL;
}

struct walk {
	pmu_item_cb cb;
	pmu_failure_cb failed;
	void *arg;
	const char *set;
};

static int visit(const char *item, void *arg);

static int
expand(const char *item, const struct walk *outer)
{
	const char *suffix = item + strcspn(item, ":");
	char name[PMU_NAME_MAX], list[2 * RTE_PMU_EVENT_MAX_LEN];
	struct pmu_nearest nearest = { .wanted = name };
	const struct rte_pmu_metric_set *set;
	struct walk walk = *outer;

	snprintf(name, sizeof(name), "%.*s", (int)(suffix - item), item);
	for (unsigned int i = 0; (set = rte_pmu_metric_set_get(i)) != NULL; i++) {
		if (pmu_name_equal(set->name, name))
			break;
		pmu_nearest_offer(&nearest, set->name);
	}
	if (set == NULL)
		return pmu_fail(-ENODEV, "%s: there is no such metric set.%s", item,
				nearest.count > 0 ? pmu_nearest_text(&nearest) :
						    " \"dpdk-pmu list @\" shows them.");
	if (set->events[0] == '\0')
		return pmu_fail(-ENODEV,
				"%s: this CPU lacks the events for it. Intel Skylake and later, "
				"AMD Zen 4, and Arm cores that report their slots have them.",
				item);
	walk.set = set->name;
	snprintf(list, sizeof(list), "{%s}%s", set->events, suffix);
	return pmu_parse_list(list, visit, &walk);
}

static int
visit(const char *item, void *arg)
{
	const struct walk *walk = arg;
	int ret = item[0] == '@' ? expand(item, walk) : walk->cb(item, walk->arg);

	if (ret < 0 && walk->set != NULL)
		pmu_error_set("%s needs %s", walk->set, rte_pmu_last_error());
	return ret < 0 && walk->failed != NULL ? walk->failed(item, ret, walk->arg) : ret;
}

int
pmu_event_each(const char *list, pmu_item_cb cb, pmu_failure_cb failed, void *arg)
{
	struct walk walk = { cb, failed, arg, NULL };

	return pmu_parse_list(list, visit, &walk);
}

struct reader {
	const char *at;
	const char *suffix; /* The modifier that all of the formula's events must have. */
	const char *const *names;
	const double *values;
	unsigned int count;
	double width;
};

static bool
accept(struct reader *reader, char symbol)
{
	if (reader->at[0] != symbol || (reader->at[1] != ' ' && reader->at[1] != '\0'))
		return false;
	reader->at += reader->at[1] == ' ' ? 2 : 1;
	return true;
}

static double read_sum(struct reader *reader);

static double
read_operand(struct reader *reader)
{
	const char *word = reader->at;
	size_t len = strcspn(word, " ");
	double value;

	if (accept(reader, '(')) {
		value = read_sum(reader);
		accept(reader, ')');
		return value;
	}
	if (accept(reader, 'W'))
		return reader->width;
	reader->at += len + (word[len] == ' ');
	if (word[0] >= '0' && word[0] <= '9')
		return (double)strtol(word, NULL, 10);
	for (unsigned int i = 0; i < reader->count; i++)
		if (strncmp(reader->names[i], word, len) == 0 &&
		    strcmp(reader->names[i] + len, reader->suffix) == 0)
			return reader->values[i];
	return NAN;
}

static double
read_product(struct reader *reader)
{
	double value = read_operand(reader);

	for (;;) {
		if (accept(reader, '*'))
			value *= read_operand(reader);
		else if (accept(reader, '/'))
			value /= read_operand(reader);
		else
			return value;
	}
}

static double
read_sum(struct reader *reader)
{
	double value = read_product(reader);

	for (;;) {
		if (accept(reader, '+'))
			value += read_product(reader);
		else if (accept(reader, '-'))
			value -= read_product(reader);
		else
			return value;
	}
}

void
rte_pmu_metric_compute(const char *model, const char *const *names, const double *values,
		       unsigned int count, rte_pmu_metric_cb cb, void *arg)
{
	static const char *const suffixes[] = { "", ":uk", ":k" };
	struct reader reader = { .names = names, .values = values, .count = count };
	const char *width = strchr(model, '/');

	reader.width = width != NULL ? (double)strtol(width + 1, NULL, 10) : NAN;
	for (size_t i = 0; i < RTE_DIM(rows) * MAX_FORMULAS; i++) {
		const struct row *row = &rows[i / MAX_FORMULAS];
		const struct formula *formula = &row->formulas[i % MAX_FORMULAS];
		struct rte_pmu_metric metric = { row->set.name, formula->name, formula->text, NAN,
						 formula->is_share };

		if (formula->name == NULL || !row_applies(row, model))
			continue;
		for (size_t j = 0; j < RTE_DIM(suffixes) && !isfinite(metric.value); j++) {
			reader.at = formula->text;
			reader.suffix = suffixes[j];
			metric.value = read_sum(&reader);
		}
		if (isfinite(metric.value))
			cb(&metric, arg);
	}
}
