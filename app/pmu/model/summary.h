/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef SUMMARY_H
#define SUMMARY_H

/*
 * A run's figures, worked out once, as the document that `report --format json` prints.
 * The text, CSV and HTML reports, diff and top are all drawn from it. doc/report.md has its keys.
 */

#include "model/model.h"

#define SUMMARY_VERSION 1

/*
 * With detail, it also has what only charts need:
 * - "histogram" in each figure and counter: [[least value, greatest value, count], ...];
 * - "timeline": {"start_ns", "slot_ns", "slots"} at the top;
 * - "timeline": {"busy_share": [...], "longest_ns": [...]} in each lcore, null where not measured;
 * - "timeline": [change per second, ...] in each counter, null where it has no record.
 */
json_t *summary_create(struct run *run, bool detail);

/* One row's entry, as in "regions". elapsed is in ticks. */
json_t *summary_row(const struct run *run, const struct row *row, uint64_t elapsed, bool detail);

/* One call's entry, as in "slow_calls". */
json_t *summary_call(struct run *run, const struct call *call);

/* A count, which past 2^63 becomes a real, and a real, which is null unless it is finite. */
json_t *summary_count(uint64_t value);
json_t *summary_real(double value);

/* "p50", "p99", "p999", "max" and, with detail, "histogram". */
void summary_add_spread(json_t *out, const struct spread *spread, bool detail);

/* "pid", where it is known, and "lcore". */
json_t *summary_place(const struct lcore *lcore);

#endif /* SUMMARY_H */
