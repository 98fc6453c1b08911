/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef RTE_PMU_SOCKET_H
#define RTE_PMU_SOCKET_H

/**
 * @file
 * @b EXPERIMENTAL: this API may change without prior notice.
 *
 * What a list counts for whole sockets: the sets "@memory", "@io" and "@energy", and events such as
 * "power/energy-pkg/". Nothing here needs rte_eal_init() or rte_pmu_init(). A recording and
 * telemetry have those of RTE_PMU_EVENTS with no call.
 *
 * The library allocates every structure in this file, and later versions may append fields.
 */

#include <stdint.h>

#include <rte_compat.h>

#include "rte_pmu_metric.h"

#ifdef __cplusplus
extern "C" {
#endif

/** A list's counters on every socket. One thread at a time may use them. */
struct rte_pmu_sockets;

/** One event on one socket, since it was opened. With a status, only the strings hold. */
struct rte_pmu_socket_count {
	const char *set; /**< The set that asked for it, or "". */
	const char *name; /**< The event, or the set if that is not counted. */
	const char *unit; /**< Of the count times the scale. */
	const char *reason; /**< Why it is not counted, or "". */
	int status; /**< 0, or a negative errno. */
	int socket; /**< The kernel's number for the package. */
	int cpu; /**< The first CPU on which the kernel keeps the counter. */
	double scale; /**< Turns a count into units. */
	uint64_t count; /**< What was seen. It is never scaled up. */
	uint64_t span_ns; /**< The time over which it was counted. */
	uint64_t enabled_ns; /**< That time, summed over the instances of its PMU. */
	uint64_t running_ns; /**< The part of enabled_ns in which it had a counter. */
};

/**
 * Describe one of the sockets' sets.
 *
 * @param index
 *   From 0 up.
 * @return
 *   The set, which lasts for good, or NULL past the last.
 */
__rte_experimental const struct rte_pmu_metric_set *rte_pmu_socket_set_get(unsigned int index);

/**
 * Work out each of the sockets' metrics whose events are among those given. Each is a share, or an
 * amount in the terms of the values: in all, per second or per packet.
 *
 * @param names
 *   The events' names, as struct rte_pmu_socket_count has them.
 * @param values
 *   Each event's count times its scale, or NaN if that is not known.
 * @param count
 *   How many events there are.
 * @param cb
 *   Called for each metric that has a finite value.
 * @param arg
 *   Passed to cb.
 */
__rte_experimental void rte_pmu_socket_metric_compute(const char *const *names,
						      const double *values, unsigned int count,
						      rte_pmu_metric_cb cb, void *arg);

/**
 * Start to count what a list has for sockets. The rest of the list is passed over. What cannot be
 * counted is no failure here, but has a count with a status.
 *
 * @param list
 *   Events and metric sets, separated by commas.
 * @param sockets
 *   Receives the counters, or NULL if the list has nothing for sockets.
 * @return
 *   0, -EINVAL for bad syntax, or -ENOMEM.
 */
__rte_experimental int rte_pmu_sockets_open(const char *list, struct rte_pmu_sockets **sockets);

/**
 * Read one count. This is a system call for each instance of its PMU.
 *
 * @param sockets
 *   From rte_pmu_sockets_open(), or NULL.
 * @param index
 *   From 0 up.
 * @return
 *   The count, which lasts until the next call, or NULL past the last.
 */
__rte_experimental const struct rte_pmu_socket_count *
rte_pmu_sockets_read(struct rte_pmu_sockets *sockets, unsigned int index);

/**
 * Give what has been counted since the last call as a recording's line, with no newline.
 *
 * @param sockets
 *   From rte_pmu_sockets_open(), and not NULL.
 * @return
 *   Text for free(), or NULL if memory ran out.
 */
__rte_experimental char *rte_pmu_sockets_take_line(struct rte_pmu_sockets *sockets);

/**
 * Close the counters.
 *
 * @param sockets
 *   From rte_pmu_sockets_open(), or NULL.
 */
__rte_experimental void rte_pmu_sockets_close(struct rte_pmu_sockets *sockets);

#ifdef __cplusplus
}
#endif

#endif /* RTE_PMU_SOCKET_H */
