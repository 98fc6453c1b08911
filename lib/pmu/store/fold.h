/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_STORE_FOLD_H
#define PMU_STORE_FOLD_H

/*
 * Many intervals become a few. Each day's worst are kept, with only what happened in them: their
 * slowest calls, stalls and drops. Every other figure goes into one interval that covers them all,
 * and so do the sums of all the stalls. A reader adds them up much as it would any intervals, and
 * so can another fold.
 */

#include "store/totals.h"

#define PMU_DAY_NS (86400 * INT64_C(1000000000))

/* At level 0 a day keeps 8 of each kind. Each level halves that, and then doubles the day. */
#define PMU_FOLD_LEVELS 16

struct pmu_fold;

struct pmu_fold *pmu_fold_create(unsigned int level, const json_t *header);
void pmu_fold_free(struct pmu_fold *fold);

/* Any line but a header, or NULL for a damaged one. */
void pmu_fold_add(struct pmu_fold *fold, json_t *line);

/* Pass on the stalls that wait for their other half, to a new fold of what comes next. */
void pmu_fold_hand_over(struct pmu_fold *from, struct pmu_fold *to);

/* The time that it covers. */
int64_t pmu_fold_start(const struct pmu_fold *fold);
int64_t pmu_fold_end(const struct pmu_fold *fold);

/* Write its intervals, once. 0 or -ENOMEM. */
int pmu_fold_write(struct pmu_fold *fold, FILE *f);

#endif /* PMU_STORE_FOLD_H */
