/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef ENTRIES_H
#define ENTRIES_H

/* The pieces of which a summary is made. */

#include "model/model.h"

/* One row's entry, as in "regions". elapsed is in ticks. */
json_t *summary_row(const struct run *run, const struct row *row, uint64_t elapsed, bool detail);

/* One call's entry, as in "slow_calls", but for its cause and its drops. */
json_t *summary_call(struct run *run, const struct call *call);

/* A count, which past 2^63 becomes a real, and a real, which is null unless it is finite. */
json_t *summary_count(uint64_t value);
json_t *summary_real(double value);

/* Whether a plugin's calls are shorter than the error in timing one, and so have no percentiles. */
bool summary_is_too_short(const struct lcore *lcore, const struct pmu_figure *time);

/* "p50", "p99", "p999", "max" and, with detail, "histogram". */
void summary_add_percentiles(json_t *out, const struct pmu_figure *figure, bool detail);

/* Fill the entry's "metrics" and "shares" from so many events' values, in their units. */
void summary_add_metrics(const struct header *header, const char *const *names,
			 const double *values, unsigned int count, json_t *out);

/* "pid", where it is known, and "lcore". */
json_t *summary_place(const struct lcore *lcore);

/* NULL if it is not known, which json_pack() leaves out for "o*". */
json_t *summary_pid(int64_t pid);

#endif /* ENTRIES_H */
