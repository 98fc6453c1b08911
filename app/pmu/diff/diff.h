/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef DIFF_H
#define DIFF_H

#include "model/summary.h"

#define TIME_METRIC "time"
#define SIDES 2

/* side.c */

/*
 * A RUN or a saved report, cut down to what is compared. Exits if it is bad.
 * {"path", "cpu", "start_ns", "warnings", "warning_ids", "regions": {NAME: {"items", "calls",
 * "device", "sums", "covered", "variances"}}}, where "sums" has each cost over all lcores,
 * "covered" the items of the lcores that have it, and "variances" that of each sum which is an
 * estimate, or null if it has no bound.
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
	double items; /* Of all its runs. */
	double sampling; /* The sum of the variances that sampling gives its runs. */
};

/* The bounds are of the second mean less the first, and infinite if nothing is known. */
struct estimate {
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

/* table.c */
void diff_text(const json_t *result);

#endif /* DIFF_H */
