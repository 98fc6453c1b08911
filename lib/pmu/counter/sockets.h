/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_SOCKETS_H
#define PMU_SOCKETS_H

#include "base/json.h"
#include "rte_pmu_socket.h"

/*
 * sockets.c: a "sockets" line of totals, from one count on, of no more than about so many bytes.
 * *next receives the first count that is left for another, or 0. NULL if memory ran out.
 */
json_t *pmu_sockets_totals(struct rte_pmu_sockets *sockets, unsigned int first, size_t size,
			   unsigned int *next);

/* sockets_setting.c: those of RTE_PMU_EVENTS, for any thread. */

/* Append what they have counted since the last call, if there are any. Gives 0, or -1 if lost. */
int pmu_own_sockets_take(json_t *lines);

/* As pmu_sockets_totals(), as text for free(). */
char *pmu_own_sockets_totals(unsigned int first, size_t size, unsigned int *next);

#endif /* PMU_SOCKETS_H */
