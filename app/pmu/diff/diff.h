/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef DIFF_H
#define DIFF_H

#include <string.h>

#include "report/units.h"

#define TIME_METRIC "time"
#define SIDES 2

static const char *const side_names[SIDES] = { "baseline", "candidate" };

/* Of a busy call's time, as a summary names it. */
static inline bool
is_percentile(const char *metric)
{
	return strcmp(metric, "p50") == 0 || strcmp(metric, "p99") == 0;
}

/* side.c */

/*
 * A RUN or a saved report, cut down to what is compared. Exits if it is bad.
 * {"path", "cpu", "programs", "start_ns", "warnings", "warning_ids", "spans", "functions",
 * "regions": {NAME: {"items", "calls", "device", "sums", "covered", "variances", "percentiles"}}},
 * where "sums" has each cost over all lcores, "covered" the items of the lcores that have it, and
 * "variances" that of each sum which is an estimate, or null if it has no bound. "percentiles" has
 * "p50", "p99", "quiet_p50" and "quiet_p99", each in nanoseconds times the lcores' items and
 * added up, or null if an lcore lacks it. "spans" and "functions" have by a key of their own each
 * one's "name", "ns_per_item", and for a span its "region". "totals" has by a region's name its
 * "metrics", "shares" and "parents" over all lcores, as a summary does. A region's "turns" has as
 * its keys the events that took turns.
 */
json_t *side_load(const char *path, const struct filter *filter);

/* verdict.c */

enum verdict {
	VERDICT_PASS,
	VERDICT_INCONCLUSIVE,
	VERDICT_REGRESSION
};

extern const char *const verdict_names[];

/* One cost in each run of a side. */
struct series {
	unsigned int count;
	double mean, squares;
	double best, second; /* The two lowest. The second is infinite if there is one run. */
	double items; /* Of all its runs. */
	double sampling; /* The sum of the variances that sampling gives its runs. */
	bool took_turns; /* In some run, and so it does not repeat. */
};

/* The bounds are of the second value less the first, and infinite if nothing is known. */
struct estimate {
	double values[SIDES];
	double low, high;
};

void series_add(struct series *series, double value);

struct estimate estimate_change(const struct series sides[SIDES], const char *metric);

/* The limit is a fraction of the baseline. */
enum verdict verdict_of(struct estimate estimate, double baseline, double limit);

/* compare.c */

struct question {
	json_t *runs[SIDES]; /* Arrays of what side_load() gives. */
	const struct filter *filter;
	const char *metric; /* NULL for the default. */
	double limit; /* As a fraction. */
	bool gate;
};

/* The document that --format json prints. Exits if the sides cannot be compared. */
json_t *compare(const struct question *question, enum verdict *verdict);

/* changes.c: a list of the "spans" or the "functions" that changed most. */
json_t *changes_of(const struct question *question, const char *kind);

/* metrics.c: those that every run has for a region, each part after its parent. */
json_t *metrics_of(const struct question *question, const char *region);

/* sockets.c: a run's "sockets" for side_load(), and the same as compared events, by name. */
json_t *sockets_of(const json_t *summary);
json_t *compare_sockets(const struct question *question, struct warnings *warnings);

/* words.c. A string that is returned, or is a label, is for the caller to free. */

#define SOCKETS_HEADING "Whole sockets, with all else that runs there"
#define PART_KINDS 2

extern const struct part_kind {
	const char *key, *heading;
} part_kinds[PART_KINDS];

/* A line of a table. A span's or function's has no range and no verdict. */
struct cells {
	char *label;
	struct short_text baseline, candidate, change;
	char range[96];
	const char *verdict;
};

struct cells cells_of_event(const char *name, const json_t *event);
struct cells cells_of_metric(const char *name, const json_t *metric);
struct cells cells_of_part(const json_t *part);
char *words_of_region(const json_t *region);
char *words_of_side(const json_t *result, const char *side);

/* It is given the metric's name as that is to be shown. */
char *words_of_verdict(const json_t *result, const char *shown);

/* table.c and markdown.c */
void diff_text(const json_t *result);
void diff_markdown(const json_t *result);

#endif /* DIFF_H */
