/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef VERIFY_BENCH_H
#define VERIFY_BENCH_H

/* What the checks share: one check at a time is opened, measured and judged. */

#include <stdbool.h>
#include <stdint.h>

#include <rte_pmu_metric.h>
#include <rte_pmu_region.h>

#include "load.h"
#include "verify.h"

/* Runs of each load. Interrupts and neighbours disturb some of them. */
#define BENCH_TRIES 5
/* Rounds of LOAD_LOOP that dwarf the cost of a read, but mostly fit between two timer ticks. */
#define BENCH_ROUNDS 40000

struct bench {
	struct load load;
	int cpu, other_cpu; /* The other is -1 if there is none. */
	verify_cb cb;
	void *arg;

	struct verify_result result;
	struct verify_reading readings[64];
	char note[1024]; /* Why the check cannot be made. Once it is set, the check is over. */
	int index; /* Of the event that is judged. */
	bool in_use;
};

/* Start a check, with the library in use and the events open. These give false once it is over. */
bool bench_open(struct bench *bench, const char *name, const char *events, const char *event);
bool bench_give_up(struct bench *bench, const char *reason);
bool bench_call(struct bench *bench, int ret); /* What a call to the library gave. */
bool bench_prepare(struct bench *bench, enum load_kind kind);
bool bench_move(struct bench *bench, int cpu);

/* What one call of a region counts for a load. Gives NULL, or figures in a snapshot to free. */
const struct rte_pmu_region_stats *bench_region(struct bench *bench, enum load_kind kind,
						unsigned long rounds,
						struct rte_pmu_snapshot **snapshot);

/*
 * As a report does it: the metrics of a region's totals over so many runs of a load, by the
 * library's formulas. The totals are kept, under the load's name.
 */
struct bench_load {
	const char *name;
	enum load_kind kind;
	unsigned long rounds;
};

void bench_metrics(struct bench *bench, const struct bench_load *load, unsigned int runs,
		   rte_pmu_metric_cb cb, void *arg);

/* Keep a number for the report. */
void bench_keep(struct bench *bench, double value, const char *fmt, ...)
	__attribute__((format(printf, 3, 4)));

/* Stop using the library, and report. It may be called again, under another result.name. */
void bench_close(struct bench *bench);
void bench_judge(struct bench *bench, double seen, double expected, double low, double high);

/* Of two values, the one further from what is expected. The first may be NaN. */
double bench_worse(double first, double second, double expected);

/* counts.c, reads.c, topdown.c and metrics.c. The first has checks of several topics. */
void verify_counts(struct bench *bench, enum verify_topic topic);
void verify_switches(struct bench *bench);
void verify_registers(struct bench *bench);
void verify_wrap(struct bench *bench);
void verify_topdown(struct bench *bench);
void verify_level2(struct bench *bench);
void verify_frequency(struct bench *bench);

/* sockets.c */
void verify_sockets(struct bench *bench);

#endif /* VERIFY_BENCH_H */
