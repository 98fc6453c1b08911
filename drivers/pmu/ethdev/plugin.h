/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef ETHDEV_PLUGIN_H
#define ETHDEV_PLUGIN_H

#include <stdbool.h>

#include <jansson.h>
#include <rte_log.h>
#include <rte_pmu_record.h>
#include <rte_pmu_region.h>

extern int ethdev_logtype;

#define ETHDEV_LOG(level, fmt, ...) \
	rte_log(RTE_LOG_##level, ethdev_logtype, "PMU: " fmt "\n", ##__VA_ARGS__)

/* The library is reached through pointers, since the application may have its own copy. */
#define PMU_FUNCTIONS(X) \
	X(init) \
	X(last_error) \
	X(record_add_source) \
	X(record_stop) \
	X(region_lap) \
	X(region_register) \
	X(region_register_span) \
	X(region_split)

#define PMU_POINTER(name) __typeof__(rte_pmu_##name) *name;

struct pmu_functions {
	PMU_FUNCTIONS(PMU_POINTER)
};

/* bind.c or wrap.c. NULL, having said why, if there is no library. */
const struct pmu_functions *pmu_functions_find(void);

/* plugin.c */
extern struct pmu_functions ethdev_pmu __attribute__((visibility("hidden")));

/* Log a fault once, and put it into the recording. */
void ethdev_note(const char *fmt, ...) __rte_format_printf(1, 2);

/* ports.c */

/* Whether a port's packets are counted at another, which the application sees. For any thread. */
bool ethdev_port_is_inner(uint16_t port);

/* The rest need the plugin's lock. */

/* Attach to the queues of every port that is running, and take note of those that have stopped. */
void ethdev_ports_follow(void);
void ethdev_ports_poll(void); /* The same, when no call has been seen. */
void ethdev_ports_sample(void);
void ethdev_port_gone(uint16_t port);

/* Each port's drops since the last call. */
json_t *ethdev_ports_json(void);

/* spans.c */

/* Count the calling lcore's open packets, and start afresh: changing a port is no packet's cost. */
void ethdev_span_break(void);

/* For EAL to call when a thread gives up its lcore id. */
void ethdev_lcore_leaves(unsigned int id, void *arg);

/* queues.c */

/* Attach to a queue, if that has not been done, and forget when it was last polled. */
void ethdev_queue_attach(uint16_t port, bool is_tx, uint16_t queue);

/* Have each of a port's queues ask ethdev_port_is_inner() at its next callback. */
void ethdev_port_recheck(uint16_t port);

/* Each queue's figures on each lcore since the last call. It needs no lock. */
json_t *ethdev_queues_json(void);

#endif /* ETHDEV_PLUGIN_H */
