/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_TALLY_H
#define PMU_TALLY_H

/* A region's figures off the lcores. Column 0 is time, and column 1 + i is event i. */

#include "region/block.h"

/* The two structures of sums hold only uint64_t, so that they can be added as arrays. */
struct pmu_region_sums {
	uint64_t calls;
	uint64_t idle_calls;
	uint64_t items;
	uint64_t unread_calls;
	uint64_t preempted_calls;
	uint64_t stalls;
};

struct pmu_event_sums {
	uint64_t calls; /* Busy calls in which it was read. */
	uint64_t skipped; /* Busy calls in which it was left out on purpose. */
	uint64_t items; /* Of both kinds of call. */
	uint64_t total;
	uint64_t inner;
	uint64_t inner_unknown;
	uint64_t idle_calls;
	uint64_t idle_skipped;
	uint64_t idle_total;
	uint64_t spans[PMU_SPANS];
};

struct pmu_event_tally {
	struct pmu_event_sums sums;
	uint64_t max;
	uint64_t overhead;
	struct pmu_hist hist;
};

struct pmu_tally {
	struct pmu_region_sums sums;
	struct pmu_hist bursts;
	unsigned int nb_slow;
	struct pmu_slow_call **slow; /* Slowest first, each with PMU_COLUMNS values. */
	unsigned int width;
	struct pmu_event_tally *events;
};

/* From a bank that nothing is writing to. NULL if there is no memory. */
struct pmu_tally *pmu_tally_from_bank(const struct pmu_block *block, const struct pmu_bank *bank);

void pmu_tally_free(struct pmu_tally *tally);

/* Make room, in a new tally if *to is NULL, so that the next pmu_tally_add() cannot fail. */
int pmu_tally_reserve(struct pmu_tally **to, const struct pmu_tally *from);

/* All but the slow calls. */
void pmu_tally_add(struct pmu_tally *to, const struct pmu_tally *from);

/* Items that belong to no call, in a new tally if *to is NULL. */
int pmu_tally_add_items(struct pmu_tally **to, uint64_t items);

/* Keep only what pmu_tally_subtract() needs of a copy. */
void pmu_tally_shrink(struct pmu_tally *tally);

/* Take away an earlier, shrunk copy of a bank that the lcore had already been told to leave. */
void pmu_tally_subtract(struct pmu_tally *tally, const struct pmu_tally *earlier);

/* Move the slow calls over, and keep the worst. */
void pmu_tally_move_slow(struct pmu_tally *to, struct pmu_tally *from);

/* Work out an event's public figures, all but its name, unit and scale. */
void pmu_tally_figure(const struct pmu_event_tally *event, struct rte_pmu_figure *figure);

#endif /* PMU_TALLY_H */
