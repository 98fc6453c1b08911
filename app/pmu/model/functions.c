/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Samples by function, and what each function costs an item. */

#include <inttypes.h>
#include <string.h>

#include "model/entries.h"
#include "model/outside.h"
#include "model/samples.h"

/* Up to this share of its polling time, an lcore's empty polls are charged to its items. */
#define IDLE_IGNORED 0.05

/* How far the samples may exceed an lcore's time at work, since both are estimates. */
#define WORK_SLACK 1.15

/* With more than this for each ns of its time on the CPU, an lcore's samples are of other work. */
#define MOST_SAMPLED 1.5

/* A total may pass over this share of its samples, on lcores where they have no cost per item. */
#define UNCHARGED_IGNORED 0.05

/* From so many samples on each lcore that has any, it is no chance that the others have none. */
#define SURE_SAMPLES 5

/* A function at a place. */
struct site {
	const struct place *place;
	const struct frame *frame;
	const struct frame *outer; /* That it is inlined in, or else itself. */
};

struct line {
	const char *file;
	uint64_t number; /* With no file, the address. */
	uint64_t samples;
	struct site site;
};

struct function {
	const char *name, *module;
	uint64_t samples;
	double ns; /* NaN if it cannot be charged to items. */
	double items; /* Of the lcores that it was sampled on. */
	const struct process *shares_items; /* Its lcores have the same items, which count once. */
	bool runs_idle; /* It may run when there is nothing to do. */
	unsigned int nb_lcores;
	uint64_t uncharged; /* Of a total's samples, those that are not in its ns. */
	size_t arrival;
	TABLE(struct line) lines;
};

static int
by_name(const void *a, const void *b)
{
	const struct function *x = a, *y = b;

	return strcmp(x->name, y->name) ?: strcmp(x->module, y->module);
}

static int
by_line(const void *a, const void *b)
{
	const struct line *x = a, *y = b;

	return COMPARE(x->number, y->number) ?: strcmp(x->file, y->file);
}

static int
by_samples(const void *a, const void *b)
{
	const struct function *x = *(void *const *)a, *y = *(void *const *)b;

	if (x->samples != y->samples)
		return COMPARE(y->samples, x->samples);
	return strcmp(x->name, y->name) ?: COMPARE(x->arrival, y->arrival);
}

static bool
starts_with(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0;
}

/* Such as rte_rdtsc() and rte_memcpy(), which say little without their caller. */
static bool
is_from_a_header(const struct frame *frame)
{
	const char *file = frame->file ?: "";

	return starts_with(file, "/usr/include/") || starts_with(file, "/usr/lib/") ||
	       (starts_with(basename(file), "rte_") && strstr(basename(file), ".h") != NULL);
}

/* The innermost function, but those of DPDK's and the system's headers count as their caller. */
static struct site
site_of(const struct place *place)
{
	const struct frame *frames;
	unsigned int count = place_frames(place, &frames), i = 0;

	while (i + 1 < count &&
	       (frames[i].function == NULL ||
		(is_from_a_header(&frames[i]) && !(frames[i].own && !frames[i + 1].own))))
		i++;
	return (struct site){ place, &frames[i], &frames[count - 1] };
}

static struct function *
function_of(struct functions *functions, const struct place *place, const struct frame *frame)
{
	bool is_kernel = build_is_kernel(place->build);
	struct function wanted = { frame->function   ?:
					   is_kernel ? SYMBOLS_KERNEL :
						       SYMBOLS_UNKNOWN,
				   is_kernel && frame->function == NULL ?
					   "" :
					   basename(place->build->path),
				   .arrival = functions->all.count };

	return TABLE_GET(functions->all, &wanted, by_name);
}

static struct function *
add_samples(struct functions *functions, struct site site, uint64_t samples)
{
	struct function *function = function_of(functions, site.place, site.frame);
	struct line wanted = { site.frame->file ?: "", site.frame->line ?: site.place->address,
			       .site = site };
	struct line *line = TABLE_GET(function->lines, &wanted, by_line);

	line->samples += samples;
	function->samples += samples;
	functions->samples += (double)samples;
	return function;
}

static bool
has_a_word_of(const char *name, const char *const *words)
{
	for (; name != NULL && *words != NULL; words++)
		if (strstr(name, *words) != NULL)
			return true;
	return false;
}

/* A stack that polls passes through a wrapper of ours. One that waits reads a clock or sleeps. */
static bool
may_be_idle(const struct sampled *sampled)
{
	static const char *const sends[] = { "_tx", "tx_", "transmit", "enqueue", NULL };
	static const char *const waits[] = { "clock_gettime", "gettimeofday", "rte_delay_", "sleep",
					     "rte_power_",    "sched_yield",  "epoll_",	    NULL };
	bool is_own = false;

	for (; sampled != NULL && sampled->place != NULL; sampled = sampled->caller) {
		const struct frame *frames;
		unsigned int count = place_frames(sampled->place, &frames);

		for (unsigned int i = 0; i < count; i++) {
			if (has_a_word_of(frames[i].function, waits))
				return true;
			if ((is_own || frames[i].own) && has_a_word_of(frames[i].function, sends))
				return false;
			is_own |= frames[i].own;
		}
	}
	return is_own;
}

static void
mark_idle(struct functions *functions, const struct sampled *sampled)
{
	for (; sampled != NULL && sampled->place != NULL; sampled = sampled->caller) {
		const struct frame *frames;
		unsigned int count = place_frames(sampled->place, &frames);

		for (unsigned int i = 0; i < count; i++)
			function_of(functions, sampled->place, &frames[i])->runs_idle = true;
	}
}

/*
 * A sample does not tell an empty poll from a full one. So the functions that polling and waiting
 * are seen to run get no figure, and the rest get one only if they fit into the time at work.
 * Returns whether they do.
 */
static bool
set_idle_apart(struct functions *functions, const struct lcore *lcore, double work_ns)
{
	double ns = 0, samples = 0, unmeasured_ns = -ticks_to_ns(lcore, lcore_elapsed(lcore));
	bool fits;

	for (size_t i = 0; i < lcore->sampled.count; i++) {
		const struct sampled *sampled = lcore->sampled.at[i];

		unmeasured_ns += sampled->ns;
		if (sampled->samples > 0 && may_be_idle(sampled))
			mark_idle(functions, sampled);
	}
	for (size_t i = 0; i < functions->all.count; i++) {
		struct function *function = functions->all.at[i];

		function->runs_idle |=
			strcmp(function->module, SYMBOLS_KERNEL) == 0 || function->name[0] == '[' ||
			function->ns > work_ns * (WORK_SLACK + 3 / sqrt((double)function->samples));
		ns += function->runs_idle ? 0 : function->ns;
		samples += function->runs_idle ? 0 : (double)function->samples;
	}
	/* Samples begin before the first poll does. */
	fits = lcore->has_stacks &&
	       ns <= work_ns * (WORK_SLACK + 3 / sqrt(samples + 1)) + fmax(unmeasured_ns, 0);
	for (size_t i = 0; i < functions->all.count; i++)
		if (!fits || functions->all.at[i]->runs_idle)
			functions->all.at[i]->ns = NAN;
	return fits;
}

/* The packets that it took in, or else the items of its busiest region. 0 if that is not known. */
static double
items_of(const struct run *run, const struct lcore *lcore)
{
	double items = 0;

	/* An observer's samples reach the recording up to an interval late. */
	if (lcore->has_stacks && (run->filter.from != NULL || run->filter.to != NULL) &&
	    ticks_to_ns(lcore, lcore_elapsed(lcore)) < 10.0 * lcore->process->header.interval)
		return 0;
	if (lcore->sums.received > 0)
		return (double)lcore->sums.received;
	for (size_t i = 0; run->filter.regions == NULL && i < lcore->rows.count; i++)
		items = fmax(items, (double)lcore->rows.at[i]->stats.sums.items);
	return items;
}

/* Such as a main lcore that starts the application, drains its queues once, and cleans up. */
static bool
is_mostly_unmeasured(const struct functions *functions, const json_t *entry)
{
	double on_cpu_ns =
		get_number(entry, "elapsed_ns") - fmax(get_number(entry, "off_cpu_ns"), 0);
	double ns = 0;

	for (size_t i = 0; i < functions->all.count; i++)
		ns += functions->all.at[i]->ns;
	return ns > MOST_SAMPLED * on_cpu_ns;
}

static void
charge_to_items(struct run *run, struct functions *functions, const struct lcore *lcore,
		const json_t *entry)
{
	double work = doc_number(entry, "busy_share");
	double idle = lcore_is_followed(lcore) ? get_number(doc_at(entry, "time_shares"), "idle") :
		      lcore->polled	       ? 1 - work :
						 0;

	if (lcore->process->lacks_samples)
		return;
	if (outside_items(run, lcore, &functions->items, &work)) {
		for (size_t i = 0; i < functions->all.count; i++)
			functions->all.at[i]->ns *= work;
		return;
	}
	functions->items = is_mostly_unmeasured(functions, entry) ? 0 : items_of(run, lcore);
	if (functions->items == 0 || isnan(functions->all.at[0]->ns) ||
	    idle <= IDLE_IGNORED * (idle + work))
		return;
	if (set_idle_apart(functions, lcore, work * doc_number(entry, "elapsed_ns")))
		RUN_WARN(
			run, "functions-idle",
			"{Lcores} had time to spare, and a sample does not tell an empty poll from "
			"a full one. So the functions that poll or wait have no cost per item, and "
			"any other that runs in empty polls costs less than is shown.",
			.lcore = &lcore->id);
	else if (lcore->has_stacks)
		RUN_WARN(run, "functions-idle",
			 "The functions of {lcores} have no cost per item: too much of their time "
			 "may be in empty polls. Measure under full load.",
			 .lcore = &lcore->id);
}

static json_t *
text_or_null(const char *text)
{
	return text != NULL ? cli_json_string(text) : json_null();
}

static json_t *
function_json(const struct functions *functions, const struct function *function)
{
	const struct line *hottest = function->lines.at[0];
	const struct site *site;
	char offset[20];

	for (size_t i = 1; i < function->lines.count; i++)
		if (function->lines.at[i]->samples > hottest->samples)
			hottest = function->lines.at[i];
	site = &hottest->site;
	snprintf(offset, sizeof(offset), "0x%" PRIx64, site->place->address);
	return cli_need(json_pack(
		"{so so so sf so so so so sb ss?}", "function", cli_json_string(function->name),
		"module", cli_json_string(function->module), "samples",
		summary_count(function->samples), "share",
		(double)function->samples / RTE_MAX(functions->samples, 1.0), "ns_per_item",
		summary_real(function->ns / function->items), "file",
		text_or_null(site->frame->file), "line",
		site->frame->line != 0 ? json_integer(site->frame->line) : json_null(),
		"inlined_in",
		text_or_null(site->outer != site->frame ? site->outer->function : NULL), "own",
		site->frame->own, "offset", function->module[0] != '\0' ? offset : NULL));
}

static void
add_to_totals(struct functions *totals, const struct function *function)
{
	struct function *total = NULL;

	for (size_t i = 0; i < function->lines.count; i++)
		total = add_samples(totals, function->lines.at[i]->site,
				    function->lines.at[i]->samples);
	if (total == NULL)
		return;
	total->nb_lcores++;
	if (function->items == 0 || isnan(function->ns)) {
		total->uncharged += function->samples;
		return;
	}
	total->ns += function->ns;
	if (function->shares_items == NULL || function->shares_items != total->shares_items)
		total->items += function->items;
	total->shares_items = function->shares_items;
}

/* Append them to a list, and clear them. The totals have no lcore. */
static void
put_functions(struct functions *functions, const struct lcore *lcore, struct functions *totals,
	      json_t *list)
{
	if (functions->all.count > 0)
		qsort(functions->all.at, functions->all.count, sizeof(void *), by_samples);
	for (size_t i = 0; i < functions->all.count; i++) {
		struct function *function = functions->all.at[i];

		if (function->samples > 0) {
			json_t *entry = lcore != NULL ?
						summary_place(lcore) :
						json_pack("{si}", "lcores", function->nb_lcores);

			if (lcore != NULL) {
				function->items = functions->items;
				function->shares_items =
					lcore->process->header.is_outside ? lcore->process : NULL;
				add_to_totals(totals, function);
			}
			json_object_update_new(entry, function_json(functions, function));
			json_array_append_new(list, cli_need(entry));
		}
		TABLE_CLEAR(function->lines);
	}
	TABLE_CLEAR(functions->all);
}

void
functions_put_lcore(struct run *run, const struct lcore *lcore, const json_t *entry,
		    struct functions *totals, json_t *list)
{
	struct functions functions = { 0 };

	for (size_t i = 0; i < lcore->sampled.count; i++) {
		const struct sampled *sampled = lcore->sampled.at[i];

		if (sampled->samples > 0)
			add_samples(&functions, site_of(sampled->place), sampled->samples)->ns +=
				sampled->ns;
	}
	if (entry != NULL && functions.all.count > 0)
		charge_to_items(run, &functions, lcore, entry);
	totals->items += functions.items;
	put_functions(&functions, lcore, totals, list);
}

/*
 * A total is over the items of the lcores that ran the function, which suits a pipeline too. But
 * for a rare function it is not known which those are.
 */
static bool
has_true_total(const struct functions *totals, const struct function *total)
{
	return (double)total->uncharged <= UNCHARGED_IGNORED * (double)total->samples &&
	       (total->shares_items != NULL || total->items >= totals->items ||
		total->samples >= (uint64_t)SURE_SAMPLES * total->nb_lcores);
}

void
functions_put_totals(struct functions *totals, json_t *list)
{
	for (size_t i = 0; i < totals->all.count; i++)
		if (!has_true_total(totals, totals->all.at[i]))
			totals->all.at[i]->ns = NAN;
	put_functions(totals, NULL, NULL, list);
}
