/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_EVENT_SOCKET_H
#define PMU_EVENT_SOCKET_H

/* Which items of a list are for whole sockets, and what their sets stand for on this machine. */

#include "event/event.h"
#include "rte_pmu_metric.h"

/* socket_sets.c: two tables, each of which ends with a row that has no name. */

/*
 * The rows of a set stand together, and a machine counts the first whose events it has. The last
 * has no events, and says what the others need.
 */
struct pmu_socket_row {
	struct rte_pmu_metric_set set;
	const char *cpus; /* As struct pmu_known_cpu's files, each between blanks. NULL for any. */
	const char *needs;
};

/* A name means one thing on every CPU, so the first formula that has its events gives a metric. */
struct pmu_socket_formula {
	const char *set, *name;
	bool is_share;
	const char *text; /* As in struct pmu_formula. */
	const char *caveat;
};

extern const struct pmu_socket_row pmu_socket_rows[];
extern const struct pmu_socket_formula pmu_socket_formulas[];

/* Whether an item names a set, with or without a modifier. */
bool pmu_item_is_set(const char *item, const char *set);

/* Whether an item names one of the sockets' sets. */
bool pmu_item_is_socket_set(const char *item);

/* Their names, for one that may be a misspelling. */
void pmu_socket_sets_offer(struct pmu_nearest *nearest);

/* socket.c */

/* This machine's row of a set, or NULL past the last set. */
const struct pmu_socket_row *pmu_socket_row(unsigned int index);

/* Fail with -EINVAL if a list has a socket's set, where only an lcore's events can be taken. */
int pmu_list_refuse_socket_sets(const char *list);

/* Whether a socket's count is the sum of its CPUs'. A thread can count such an event too. */
bool pmu_event_is_per_cpu(const struct pmu_event *event);

enum pmu_scope {
	PMU_SCOPE_LCORE,
	PMU_SCOPE_SOCKET, /* It need not be an event that this machine has. */
	PMU_SCOPE_BOTH,
};

/* What an event of a list is counted for. The thread's last error is kept. */
enum pmu_scope pmu_item_scope(const char *item);

#endif /* PMU_EVENT_SOCKET_H */
