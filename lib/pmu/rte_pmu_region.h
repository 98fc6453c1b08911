/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef RTE_PMU_REGION_H
#define RTE_PMU_REGION_H

/**
 * @file
 * Regions: what a stretch of code costs for each packet, on each lcore.
 *
 * A region measures time (tsc) and every added event. A call that handles no items is idle, and
 * is kept apart. The measuring calls return nothing: mistakes are counted, and shown by
 * rte_pmu_dump(), telemetry and the recording.
 *
 * They are safe in a signal handler, on an lcore that has called rte_pmu_lcore_enable() or measured
 * anything since the last event was added, and while the trace point lib.pmu.region is off. A call
 * from a handler that has interrupted another measuring call is ignored, and counted as a mistake.
 *
 * The library allocates every structure in this file, and later versions may append fields.
 */

#include <rte_compat.h>

#include "rte_pmu.h"

#ifdef __cplusplus
extern "C" {
#endif

#define RTE_PMU_REGION_MAX 1024 /**< The most regions that a process can have. */
#define RTE_PMU_REGION_MAX_DEPTH 32 /**< The most that an lcore can have open at once. */
#define RTE_PMU_REGION_NAME_MAX 127 /**< The longest name, in bytes. */
#define RTE_PMU_REGION_MAX_SPANS 7 /**< The most kinds of span that a region can have. */
#define RTE_PMU_REGION_MAX_SPLITS 15 /**< The most splits from one lap to the next. */
#define RTE_PMU_LAP_MAX 16 /**< The most handles for laps, with that of rte_pmu_region_lap(). */

/** @internal Call it with no PLT stub, which would be measured, nor a lookup at the first call. */
#if __has_attribute(noplt)
#define __RTE_PMU_HOT_CALL __attribute__((noplt))
#else
#define __RTE_PMU_HOT_CALL
#endif

/** Stands for every region in rte_pmu_region_set_sparse(). */
#define RTE_PMU_REGION_ALL (-1)

/** The span of rte_pmu_region_lap() in which nothing was done. */
#define RTE_PMU_SPAN_IDLE 0

/**
 * Name a region. It lasts until the last rte_pmu_fini().
 *
 * @param name
 *   UTF-8 text.
 * @return
 *   The region's id, which is the same when the same name is given again, or -ENODEV when the
 *   library is not in use, -EINVAL for a bad name, -ENOSPC or -ENOMEM.
 */
int rte_pmu_region_register(const char *name);

/**
 * Start a call of a region on the calling lcore. Regions may nest.
 *
 * @param id
 *   From rte_pmu_region_register().
 */
void rte_pmu_region_begin(int id) __RTE_PMU_HOT_CALL;

/**
 * End the call.
 *
 * @param id
 *   As given to rte_pmu_region_begin().
 * @param items
 *   The packets that the call handled. 0 makes it an idle call.
 */
void rte_pmu_region_end(int id, unsigned int items) __RTE_PMU_HOT_CALL;

/**
 * Name a kind of span in a region, for rte_pmu_region_lap().
 *
 * @param id
 *   From rte_pmu_region_register().
 * @param name
 *   What such a span holds.
 * @return
 *   The span's number, from 1, or an error of rte_pmu_region_register().
 */
int rte_pmu_region_register_span(int id, const char *name);

/**
 * Charge everything since the calling lcore's previous lap or split to a region, and end a call.
 * This serves code that sees only the points between stretches of work, and learns what a
 * stretch was when it ends. Laps take no part in nesting. All callers of this function on an lcore
 * share one previous lap: a library or plugin should use rte_pmu_lap_register().
 *
 * @param id
 *   The region, or a negative number to charge nothing and only start the next span.
 * @param span
 *   From rte_pmu_region_register_span(), which makes a busy call even with no items,
 *   or RTE_PMU_SPAN_IDLE.
 * @param items
 *   The packets to count with it.
 * @return
 *   The time of this lap, as rte_get_tsc_cycles() gives it.
 */
uint64_t rte_pmu_region_lap(int id, unsigned int span, unsigned int items) __RTE_PMU_HOT_CALL;

/**
 * As rte_pmu_region_lap(), but the call goes on, and takes in the next span too if that is busy
 * and of the same region. It is much cheaper, since the figures are added up at the next lap.
 * A split past RTE_PMU_REGION_MAX_SPLITS is a lap.
 *
 * If the thread leaves or the recording ends before that lap, the items are counted, but not
 * the call or its cost.
 *
 * @param id
 *   As for rte_pmu_region_lap().
 * @param span
 *   As for rte_pmu_region_lap().
 * @param items
 *   The packets to add to the call's.
 * @return
 *   The time of this split.
 */
uint64_t rte_pmu_region_split(int id, unsigned int span, unsigned int items) __RTE_PMU_HOT_CALL;

/**
 * @warning
 * @b EXPERIMENTAL: this API may change without prior notice.
 *
 * Get a handle for laps. Each handle has its own previous lap and splits on each lcore, so its laps
 * neither disturb those of another nor are disturbed by them. It lasts until the last
 * rte_pmu_fini(). Charge a region through one handle only. Any thread may call this.
 *
 * @param name
 *   UTF-8 text that says whose laps these are.
 * @return
 *   The handle, from 1, which is the same when the same name is given again, or an error of
 *   rte_pmu_region_register(). Handle 0 is always there, and is that of rte_pmu_region_lap().
 */
__rte_experimental int rte_pmu_lap_register(const char *name);

/**
 * @warning
 * @b EXPERIMENTAL: this API may change without prior notice.
 *
 * As rte_pmu_region_lap(), from the calling lcore's previous lap or split with this handle.
 *
 * @param lap
 *   From rte_pmu_lap_register().
 * @param id
 *   As for rte_pmu_region_lap().
 * @param span
 *   As for rte_pmu_region_lap().
 * @param items
 *   The packets to count with it.
 * @return
 *   The time of this lap.
 */
__rte_experimental uint64_t rte_pmu_lap_end(int lap, int id, unsigned int span,
					    unsigned int items) __RTE_PMU_HOT_CALL;

/**
 * @warning
 * @b EXPERIMENTAL: this API may change without prior notice.
 *
 * As rte_pmu_region_split(), with a handle.
 *
 * @param lap
 *   From rte_pmu_lap_register().
 * @param id
 *   As for rte_pmu_region_lap().
 * @param span
 *   As for rte_pmu_region_lap().
 * @param items
 *   The packets to add to the call's.
 * @return
 *   The time of this split.
 */
__rte_experimental uint64_t rte_pmu_lap_split(int lap, int id, unsigned int span,
					      unsigned int items) __RTE_PMU_HOT_CALL;

/**
 * Measure the events that cost a system call, or a trap to a hypervisor, on only one call in n,
 * chosen at random. Their figures become estimates. Time and the other events stay exact.
 *
 * @param id
 *   A region, or RTE_PMU_REGION_ALL for laps and for regions with no setting of their own.
 * @param n
 *   From 1, for every call, to 2^30.
 * @return
 *   0, -ENODEV or -EINVAL.
 */
int rte_pmu_region_set_sparse(int id, unsigned int n);

/**
 * @warning
 * @b EXPERIMENTAL: this API may change without prior notice.
 *
 * Choose whether regions and laps take their readings between fences, as they do unless
 * RTE_PMU_ORDERED is 0. Without the fences they cost less, but the CPU may still be working on the
 * end of a call when it is read, and that work is then charged to whatever comes next.
 *
 * @param ordered
 *   Non-zero for fences, on every lcore from its next call.
 * @return
 *   0, or -ENODEV.
 */
__rte_experimental int rte_pmu_region_set_ordered(int ordered);

/** One event's figures for the busy calls of a region. Counts are not scaled. */
struct rte_pmu_figure {
	const char *name; /**< The event's, or "tsc" for time. */
	const char *unit; /**< As in struct rte_pmu_event. */
	double scale; /**< As in struct rte_pmu_event. */
	uint64_t calls; /**< Those in which it was read. With none, the figures are 0 or NaN. */
	uint64_t total; /**< Nested regions included. */
	uint64_t max; /**< The most in one call. */
	uint64_t idle_total; /**< In idle calls. */
	uint64_t overhead; /**< What measuring adds to each call. It has not been taken off. */
	double per_item; /**< The total for each item, or NaN. */
	double self; /**< The total less that of nested regions, or NaN if that is not known. */
	int is_estimate; /**< Non-zero if it was measured sparsely, and the totals scaled up. */
	int event; /**< The event's index, or -1 for time. It is not its place in `figures`. */
	/** NULL, or the set that it takes turns in. Its totals are then of those, and `event` is
	 * -1. */
	const char *set;
	double coverage; /**< The share of the region's items that it saw, or NaN if there are none.
			  */
};

/** One region on one lcore, since the last reset. */
struct rte_pmu_region_stats {
	const char *name; /**< The region's. */
	int id; /**< The region's. */
	unsigned int lcore; /**< The lcore's id. */
	uint64_t calls; /**< Busy calls. */
	uint64_t idle_calls; /**< Calls with no items. */
	uint64_t items; /**< Handled by all calls. */
	uint64_t unread_calls; /**< Busy calls in which some event could not be read. */
	uint64_t preempted_calls; /**< Calls, idle ones too, during which the lcore lost its CPU. */
	uint64_t elapsed; /**< Ticks of tsc up to the lcore's latest call of any region. */
	uint64_t mistakes; /**< The lcore's calls that could not be measured. */
	int is_stale; /**< Non-zero if the lcore stopped in mid-update, so that these are older. */
	unsigned int nb_figures; /**< 1 for time, and 1 for each event other than tsc. */
	const struct rte_pmu_figure *const *figures; /**< Time first, then the events in order. */
	unsigned int nb_set_figures; /**< 1 for each event of each set that takes turns. */
	const struct rte_pmu_figure *const *set_figures; /**< Set by set. */
};

/** Every region's figures at one time. */
struct rte_pmu_snapshot;

/**
 * Take a snapshot, from any thread. No lcore is stopped or locked, and each region's figures
 * cover the same whole calls.
 *
 * @param snapshot
 *   Receives it, to be given to rte_pmu_snapshot_free().
 * @return
 *   How many regions and lcores it has figures for, or -ENODEV, -EINVAL or -ENOMEM.
 */
int rte_pmu_snapshot_take(struct rte_pmu_snapshot **snapshot);

/**
 * Get figures from a snapshot. They are in order of region, then of lcore.
 *
 * @param snapshot
 *   From rte_pmu_snapshot_take().
 * @param index
 *   From 0.
 * @return
 *   Figures that last as long as the snapshot, or NULL past the last.
 */
const struct rte_pmu_region_stats *rte_pmu_snapshot_get(const struct rte_pmu_snapshot *snapshot,
							unsigned int index);

/**
 * Free a snapshot.
 *
 * @param snapshot
 *   From rte_pmu_snapshot_take(), or NULL.
 */
void rte_pmu_snapshot_free(struct rte_pmu_snapshot *snapshot);

/**
 * Get a percentile of an event's count per busy call. It is within 1.6% of the true one up to
 * 2^36, and is the maximum above that.
 *
 * @param figure
 *   From a snapshot.
 * @param percent
 *   From 0 to 100.
 * @return
 *   The least count that so many of the calls do not exceed.
 */
uint64_t rte_pmu_figure_percentile(const struct rte_pmu_figure *figure, double percent);

/**
 * Get the number of calls with a given burst size.
 *
 * @param stats
 *   From a snapshot.
 * @param items
 *   From 1 to 256, or 257 for all larger sizes.
 * @return
 *   How many calls handled just so many items.
 */
uint64_t rte_pmu_region_bursts(const struct rte_pmu_region_stats *stats, unsigned int items);

/**
 * Start the live figures afresh, from any thread. A recording is not affected.
 *
 * @return
 *   0, or -ENODEV.
 */
int rte_pmu_region_reset(void);

#ifdef __cplusplus
}
#endif

#endif /* RTE_PMU_REGION_H */
