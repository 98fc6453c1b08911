/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_ROTA_H
#define PMU_ROTA_H

/*
 * The sets' turns on one lcore. Each set has a pinned group of its own, and one at a time is
 * enabled. They are opened after the lcore's own group, which the kernel therefore puts first.
 * Only the lcore's thread uses these.
 */

#include "group/group.h"
#include "stats/turn.h"

struct pmu_lcore;
struct pmu_variants;

struct pmu_rota {
	unsigned int nb_sets; /* Those that it has tried to open. */
	const struct pmu_variants *const *pinned; /* The process's events, by index. */
	uint32_t open;
	uint32_t waiting; /* For their turn in this round. */
	struct pmu_turn turn; /* The present one. */
	struct pmu_group *group; /* Its group, or NULL if it is no set's turn. */
	bool is_spoilt; /* That has missed events. */
	uint64_t began, ends; /* By the tsc. */
	uint64_t change_ticks; /* What a change takes when nothing holds it up. */
	uint64_t random;
	struct pmu_seat {
		struct pmu_turn turn;
		struct pmu_group group; /* Its members have the indexes of their places. */
		enum rte_pmu_path paths[PMU_MAX_EVENTS]; /* As they were when it was opened. */
	} *seats;
};

/* Open the sets afresh, beside the events that the lcore has now, and begin a turn. */
void pmu_rota_open(struct pmu_lcore *lcore, const struct pmu_variants *const *pinned);

/* This must come before any change to the lcore's own group, which they would outrank. */
void pmu_rota_close(struct pmu_rota *rota, bool forked);

/* Give the next set its turn. It is safe in a signal handler. */
void pmu_rota_next(struct pmu_rota *rota);

/* As pmu_group_read(), for the present turn. After a failure the turn is over, and all fail. */
bool pmu_rota_read(struct pmu_rota *rota, uint32_t wanted, uint64_t *values,
		   struct __rte_pmu_slot *slots);

#endif /* PMU_ROTA_H */
