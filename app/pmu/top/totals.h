/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef TOTALS_H
#define TOTALS_H

/* Everything that an application's library and ports have counted so far, from its telemetry. */

#include "model/ports.h"
#include "telemetry/stock.h"

struct total_row {
	unsigned int lcore;
	uint64_t elapsed;
	bool stale;
	struct pmu_row stats;
};

struct total_lcore {
	unsigned int id;
	struct pmu_lcore_figures figures; /* An old library gives none, and then its CPU is -1. */
	bool has_stalls;
	struct pmu_cause_sums stalls;
};

struct total_region {
	unsigned int id;
	char *name;
	bool has_spans;
	LIST(struct total_row) rows;
};

struct totals {
	int64_t began, ended; /* The asking, by the monotonic clock. */
	int64_t time; /* By the wall clock. */
	int64_t pid;
	bool has_library; /* Or else it has only ports. */
	double tsc_hz;
	char *model;
	uint64_t mistakes[PMU_MISTAKES], foreign_calls;
	LIST(struct total_lcore) lcores;
	struct event
		events[PMU_ROW_COLUMNS]; /* By column. Time's, and unused ones, have no name. */
	TABLE(struct total_region) regions;
	json_t *sources; /* The plugin's data by name, or NULL. */
	json_t *sockets; /* The counts of a "sockets" line. */
	struct stock_ports stock; /* Those whose drops the plugin does not read. */
};

/* totals.c: after client_connect(). NULL on failure, with the cause in client->error. */
struct totals *totals_ask(struct client *client, bool asks_stock);
void totals_free(struct totals *totals);

/* NULL if there is no such region, or there are no totals. */
const struct total_region *totals_region(const struct totals *totals, unsigned int id);

/* telemetry.c: the summary of what has come since earlier totals, or else since the start. */
json_t *totals_summarise(const struct totals *now, const struct totals *before, const char *name,
			 const struct filter *filter, bool detail);

/* sources.c: add what the plugin's sources and the sockets have gained. There may be no earlier
 * totals. */
void sources_add_gain(struct run *run, struct process *process, const struct totals *now,
		      const struct totals *before);

/* old_row.c: fill a row for its lcore from a library that has no /pmu/row, as 1.0's has not. */
void old_row_ask(struct client *client, const struct totals *totals, unsigned int region,
		 struct total_row *row);

#endif /* TOTALS_H */
