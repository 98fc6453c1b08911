/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* How far a change can be trusted. A run is one observation: its calls are not independent. */

#include <math.h>
#include <string.h>

#include "diff/diff.h"

/* A rise of less than this for each packet costs nothing, whatever share of the baseline it is. */
#define NEGLIGIBLE 1e-4
/* Rounding must not turn a change of exactly the limit into a regression. */
#define ROUNDING 1e-9
/* A percentile is the middle of a histogram's bin. */
#define HALF_BIN (1.0 / 64)

const char *const verdict_names[] = { "pass", "inconclusive", "regression" };

void
series_add(struct series *series, double value)
{
	double step = value - series->mean;

	series->second =
		series->count == 0 ? INFINITY : fmin(series->second, fmax(series->best, value));
	series->best = series->count == 0 ? value : fmin(series->best, value);
	series->mean += step / ++series->count;
	series->squares += step * (value - series->mean);
}

/* Whether the same work gives the same count, whatever else the machine does. */
static bool
metric_repeats(const char *metric)
{
	static const char *const names[] = { "instructions", "branches", "branch-instructions",
					     "page-faults",  "faults",	 "minor-faults" };
	size_t len = strcspn(metric, ":");

	for (size_t i = 0; i < RTE_DIM(names); i++)
		if (strlen(names[i]) == len && strncasecmp(metric, names[i], len) == 0)
			return true;
	return false;
}

/* Student's t for a two-sided 95% interval. Rounding the degrees down errs on the wide side. */
static double
student(double degrees)
{
	static const double table[] = { 12.706, 4.303, 3.182, 2.776, 2.571,
					2.447,	2.365, 2.306, 2.262, 2.228 };
	double whole = fmax(floor(degrees + 1e-9), 1);

	/* The expansion in 1/n is within 0.003 from there on. */
	return whole <= 10 ? table[(int)whole - 1] : 1.96 + 2.373 / whole + 3.1 / (whole * whole);
}

static double
variance(const struct series *series)
{
	return series->squares / (series->count - 1);
}

/* Welch's interval. A side of one run is taken to vary as the other does. */
static double
margin(const struct series *a, const struct series *b)
{
	const struct series *many = a->count > 1 ? a : b;
	double x, y;

	if (a->count == 1 || b->count == 1)
		return student(many->count - 1) * sqrt(variance(many) * (1 + 1.0 / many->count));
	x = variance(a) / a->count;
	y = variance(b) / b->count;
	if (x + y == 0)
		return 0;
	return student((x + y) * (x + y) / (x * x / (a->count - 1) + y * y / (b->count - 1))) *
	       sqrt(x + y);
}

/* Three standard deviations of a Poisson count, for each packet. */
static double
counting_noise(const struct series *series)
{
	return 3 * sqrt(series->mean / series->items);
}

/* Three standard errors of the difference, from timing only some of the calls. */
static double
sampling_noise(const struct series *a, const struct series *b)
{
	return 3 * sqrt(a->sampling / a->count / a->count + b->sampling / b->count / b->count);
}

/*
 * How far below its best run a side's own cost may lie: as far as its second best lies above. With
 * one run, as far as the other side's runs lie above their best on average.
 */
static double
unsure_share(const struct series *series, const struct series *other)
{
	if (series->count > 1)
		return 1 - series->best / series->second;
	return other->count > 1 ? 1 - other->best / other->mean : 1;
}

/* Noise only adds time, so one run that had none says more than any number that had. */
static struct estimate
compare_best(const struct series *a, const struct series *b)
{
	double least_a = a->best * (1 - fmax(unsure_share(a, b), HALF_BIN));
	double least_b = b->best * (1 - fmax(unsure_share(b, a), HALF_BIN));

	return (struct estimate){ { a->best, b->best },
				  least_b - a->best,
				  least_a > 0 ? (b->best / least_a - 1) * a->best : INFINITY };
}

struct estimate
estimate_change(const struct series sides[SIDES], const char *metric)
{
	const struct series *a = &sides[0], *b = &sides[1];
	double reach = 0;

	if (is_percentile(metric))
		return compare_best(a, b);
	/* One run a side says nothing of noise, so only a count that repeats can be judged. */
	if (a->count > 1 || b->count > 1)
		reach = margin(a, b);
	else if (a->mean != b->mean && (!metric_repeats(metric) || a->took_turns || b->took_turns))
		reach = INFINITY;
	/* Runs may agree by chance on a few events, such as the faults of starting up. */
	if (a->mean != b->mean && strcmp(metric, TIME_METRIC) != 0)
		reach = fmax(reach, counting_noise(a) + counting_noise(b));
	/* The spread between runs takes this in, but a few runs may agree by chance. */
	reach = fmax(reach, sampling_noise(a, b));
	return (struct estimate){ { a->mean, b->mean },
				  fmax(b->mean - reach, 0) - a->mean,
				  b->mean + reach - a->mean };
}

enum verdict
verdict_of(struct estimate estimate, double baseline, double limit)
{
	double allowed = fmax((limit + ROUNDING) * baseline, NEGLIGIBLE);

	return estimate.low > allowed	? VERDICT_REGRESSION :
	       estimate.high <= allowed ? VERDICT_PASS :
					  VERDICT_INCONCLUSIVE;
}
