/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef MODEL_OUTSIDE_H
#define MODEL_OUTSIDE_H

/*
 * What is known of a process that was seen from outside: each thread's time and counts, and the
 * whole process's packets. Nothing tells which lcore had which packet, so the costs are shared.
 */

#include "model/model.h"

struct outside_count {
	bool is_counted;
	double count, enabled_ns, running_ns;
	double charged; /* The part of the count for whose time the packets are known. */
};

struct outside_lcore {
	const struct lcore *lcore;
	/* These four are the latest. */
	uint64_t tid;
	char role[16], state[16];
	bool has_own_id;
	bool has_worked; /* It has had a loop to run, even if it was hung all that time. */
	double ran_ns, waited_ns;
	double worked_ns; /* The part of ran_ns in which it had a loop to run. */
	double charged_ns; /* The part of that for which the packets are known. */
	double busy_cycles, total_cycles; /* By the application's own account. */
	struct outside_count events[RUN_MAX_EVENTS];
};

/* Find it or add it. */
struct outside_lcore *outside_lcore(struct run *run, const struct lcore *lcore);

/* Whether it was seen from outside, and never had a loop to run. */
bool outside_is_idle(struct run *run, const struct lcore *lcore);

void outside_add_traffic(struct run *run, const struct process *process, uint64_t span_ns,
			 uint64_t received, uint64_t sent);

/*
 * The packets of an lcore's process, or 0. *share receives the part of the lcore's samples that
 * went on them. False if it was not seen from outside.
 */
bool outside_items(struct run *run, const struct lcore *lcore, double *items, double *share);

/* A generator's packets are those that it sends, though it may get a few answers. */
static inline bool
is_generator(double received, double sent)
{
	return received < sent / 100;
}

/* Over the time for which its packets are known, or NaN. */
double outside_packets_per_ns(struct run *run, const struct process *process);

/* Fill in what its entry in "lcores" has from outside. */
void outside_add_to_lcore(struct run *run, const struct lcore *lcore, json_t *entry);

/* Add "outside", and say what cannot be known. */
void outside_summarise(struct run *run, json_t *summary);

#endif /* MODEL_OUTSIDE_H */
