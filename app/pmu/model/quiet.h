/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef QUIET_H
#define QUIET_H

/*
 * The percentiles of a row's time in its quietest intervals. What else the machine does can only
 * add time, so those are the nearest to the code's own cost.
 */

#include "model/model.h"

/* Take note of one interval's part of a row. */
void quiet_add(struct row *row, const struct pmu_row *part);

/* Add "quiet_p50" and "quiet_p99" to the entry of the row's time, if the row has intervals. */
void quiet_summarise(const struct row *row, json_t *time);

#endif /* QUIET_H */
