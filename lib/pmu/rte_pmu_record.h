/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef RTE_PMU_RECORD_H
#define RTE_PMU_RECORD_H

/**
 * @file
 * The recording: a JSON Lines file with each interval's figures, slow calls and samples.
 * A control thread writes it. It is finished by rte_pmu_record_stop(), by the last
 * rte_pmu_fini() or at exit, and after a crash is whole up to the last interval.
 */

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include <rte_compat.h>

#include "rte_pmu_event.h"

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Start a recording in a new file. RTE_PMU_RECORD does the same. RTE_PMU_MAX_SIZE and
 * RTE_PMU_MAX_AGE set limits for the folder.
 *
 * @param dir
 *   The folder, which is made if need be.
 * @param interval_ms
 *   From 10 ms to an hour, or 0 for RTE_PMU_INTERVAL, or else one second.
 * @return
 *   0, -ENODEV when the library is not in use, -EALREADY, -EINVAL, or the file system's error.
 */
int rte_pmu_record_start(const char *dir, unsigned int interval_ms);

/**
 * Write the last interval and close the recording.
 *
 * @return
 *   0, -ENOENT if there is no recording, or if some of it was lost, the file system's
 *   error, -ENOMEM, or -EBADMSG for a source whose text was not JSON.
 */
int rte_pmu_record_stop(void);

/**
 * Sample each lcore's instruction address into the recording. RTE_PMU_SAMPLE does the same.
 * A thread that registers itself as an lcore is sampled from its first read or region.
 *
 * @param event
 *   One event. "cpu-clock", whose period is in nanoseconds, needs no PMU.
 * @param period
 *   The events between samples.
 * @return
 *   0, -EALREADY, -ENOTSUP if the event cannot interrupt, or an error of rte_pmu_add_event().
 */
int rte_pmu_sample_start(const char *event, uint64_t period);

/**
 * Find out whether a value of RTE_PMU_SAMPLE would work, on the calling thread.
 * This needs neither rte_eal_init() nor rte_pmu_init().
 *
 * @param text
 *   EVENT/PERIOD, such as "cycles/1000003".
 * @return
 *   0, -ENOSPC if the events that the thread is counting leave it no counter, or an error of
 *   rte_pmu_sample_start().
 */
int rte_pmu_sample_try(const char *text);

struct perf_event_attr;

/** What a recording says of one thread's samples. */
struct rte_pmu_sample_plan {
	char event[RTE_PMU_EVENT_MAX_LEN + 1]; /**< The event's usual spelling. */
	bool is_tickless; /**< The thread may run on a nohz_full CPU. */
};

/**
 * @warning
 * @b EXPERIMENTAL: this API may change without prior notice.
 *
 * Find out how a thread of any process would be sampled, for a caller that opens the event itself.
 * This needs neither rte_eal_init() nor rte_pmu_init().
 *
 * @param text
 *   EVENT/PERIOD, such as "cycles/1000003".
 * @param tid
 *   The thread. The event is that of its kind of core, and is precise if it can be.
 * @param attr
 *   Receives the attribute for perf_event_open(2), which is disabled.
 * @param attr_size
 *   sizeof(*attr).
 * @param plan
 *   Receives the rest.
 * @return
 *   0, or an error of rte_pmu_sample_start().
 */
__rte_experimental int rte_pmu_sample_plan(const char *text, pid_t tid,
					   struct perf_event_attr *attr, size_t attr_size,
					   struct rte_pmu_sample_plan *plan);

/** Stop sampling. The samples so far still reach the recording. */
void rte_pmu_sample_stop(void);

/**
 * Supplies part of each interval of a recording. It runs on a control thread, or on the thread
 * that ends the recording, and must not call the library.
 *
 * @param arg
 *   The caller's.
 * @return
 *   One JSON value in memory from malloc(), which the library frees, or NULL for none.
 */
typedef char *(*rte_pmu_record_source_cb)(void *arg);

/**
 * Add a source of figures to this process's recordings, for good. There can be 32, of which the
 * plugin takes no more than 8.
 *
 * @param name
 *   What its lines are called in the recording. The string must last.
 * @param cb
 *   Called once for each interval.
 * @param arg
 *   Passed to cb.
 * @return
 *   0, -EINVAL or -ENOSPC.
 */
int rte_pmu_record_add_source(const char *name, rte_pmu_record_source_cb cb, void *arg);

#ifdef __cplusplus
}
#endif

#endif /* RTE_PMU_RECORD_H */
