/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_STATS_LCORE_H
#define PMU_STATS_LCORE_H

/* What is known of an lcore as a whole, beside its rows. Times are ticks of tsc. */

#include <stdbool.h>

#include <jansson.h>

#include "stats/format.h"

enum pmu_lcore_state {
	PMU_STATE_UNKNOWN, /* No plugin follows it. */
	PMU_STATE_RUNNING,
	PMU_STATE_ASLEEP, /* After an empty poll. */
	PMU_STATE_HUNG, /* It has not polled for a long time, and should have. */
	PMU_STATE_STOPPED, /* It has no more to poll, or has been told to stop. */
	PMU_STATES
};

extern const char *const pmu_state_names[PMU_STATES];

/*
 * How a plugin has divided an lcore's time. What is left of `elapsed` after these, and after the
 * totals of the plugin's rows, was spent in empty polls. It holds only uint64_t.
 */
struct pmu_lcore_sums {
	uint64_t elapsed; /* While it was not stopped. */
	uint64_t off_cpu;
	uint64_t asleep; /* The part of off_cpu that it chose, after an empty poll. */
	uint64_t unexplained; /* On its CPU, but in no cost: hangs, long stalls, waits for Tx. */
	uint64_t own; /* What measuring took. */
	uint64_t received; /* Packets. */
	uint64_t unseen; /* Packets that it sent, and was not seen to receive. */
};

struct pmu_lcore_figures {
	uint64_t elapsed; /* Up to its latest call. */
	uint64_t pair_cost;
	uint64_t mistakes[PMU_MISTAKES];
	bool watched;
	int cpu; /* That it was last seen on, or -1. */
	char thread[16]; /* Its thread's name, which may be empty or not be UTF-8. */

	/* The rest is 0 while the state is unknown. */
	enum pmu_lcore_state state;
	struct pmu_lcore_sums sums;
	struct pmu_hang {
		uint64_t since; /* The tsc of its last poll. */
		uint64_t ticks; /* So far. 0 unless it is hung. */
		uint64_t off_cpu; /* The part of those off its CPU. */
		unsigned int region; /* Of that poll. */
		bool idle; /* That poll was empty. */
	} hang;
};

/* Leave what has come since an earlier copy. No sum goes below 0. */
void pmu_lcore_sums_subtract(struct pmu_lcore_sums *sums, const struct pmu_lcore_sums *earlier);
void pmu_lcore_sums_add(struct pmu_lcore_sums *to, const struct pmu_lcore_sums *from);

/* Add the keys that doc/recording.md gives for an lcore. 0, or -1 if memory ran out. */
int pmu_lcore_to_json(const struct pmu_lcore_figures *figures, json_t *object);

/* 0, or -EBADMSG for a value of the wrong kind. */
int pmu_lcore_from_json(const json_t *object, struct pmu_lcore_figures *figures);

#endif /* PMU_STATS_LCORE_H */
