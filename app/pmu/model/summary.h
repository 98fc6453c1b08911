/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef SUMMARY_H
#define SUMMARY_H

/*
 * A run's figures, worked out once, as the document that `report --format json` prints.
 * The text, CSV and HTML reports, diff and top are all drawn from it. doc/report.md has its keys.
 * Read it with doc_at() and its kin, which do not let a misspelt key pass.
 */

#include "model/drops.h"
#include "model/entries.h"

#define SUMMARY_VERSION 1

/*
 * With detail, it also has what only charts need:
 * - "histogram" in each figure and counter: [[least value, greatest value, count], ...];
 * - "timeline": {"start_ns", "window_ns", "windows"} at the top, with the lists of tracks.h;
 * - "timeline": [change per second, ...] in each counter, null where it has no record.
 */
json_t *summary_create(struct run *run, bool detail);

#endif /* SUMMARY_H */
