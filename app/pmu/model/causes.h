/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef CAUSES_H
#define CAUSES_H

/* What stalls and noise add up to by cause, and how a cause goes into the summary. */

#include "model/model.h"
#include "stats/board.h"

/*
 * The run's one copy of a culprit and a stack, for a stall so long. Either may be NULL. It is NULL
 * if both are, and also, with a warning, once there are too many. It lasts until run_restart().
 */
const struct blame *causes_blame(struct run *run, const char *culprit, const json_t *frames,
				 double ns);

/* Count a finished stall, once. */
void causes_count(struct run *run, const struct call *stall, bool is_observed);

/* The library has had so many stalls, and lists only some. An observer may tell of the rest. */
void causes_expect(struct run *run, const struct lcore *lcore, uint64_t count, uint64_t listed);

/* So many interruptions of one kind. */
struct tally {
	uint64_t count;
	double total_ns, longest_ns;
};

/* Add noise or, with are_stalls, stalls that an observer has only added up. */
void causes_add_noise(struct run *run, const struct lcore *lcore, enum pmu_cause cause,
		      const char *culprit, struct tally tally, bool are_stalls);

/* So many that are alike. The time is that of the longest, or 0. */
void causes_add_stalls(struct run *run, const struct lcore *lcore, const struct why *why,
		       struct tally tally, bool is_observed, int64_t time);

/* Add what an lcore's telemetry has gained since `before`, which may be NULL. */
void causes_add_sums(struct run *run, const struct lcore *lcore, const struct pmu_cause_sums *now,
		     const struct pmu_cause_sums *before);

/* A new object: "cause", "culprit", "stack", "frames", "text" and the like, or nulls. */
json_t *causes_describe(const struct why *why);

/* A call's entry with those, and with "all_lcores". */
json_t *causes_call(struct run *run, const struct call *call);

/* Add "stall_ns" and "latest_stall" to an lcore's entry. */
void causes_add_to_lcore(struct run *run, const struct lcore *lcore, json_t *entry);

/* Add "stall_threshold_ns", "stall_groups" and "noise". */
void causes_summarise(struct run *run, json_t *summary);

#endif /* CAUSES_H */
