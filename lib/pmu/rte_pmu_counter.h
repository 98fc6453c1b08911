/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef RTE_PMU_COUNTER_H
#define RTE_PMU_COUNTER_H

/**
 * @file
 * Counters outside the lcore groups: for any thread, process, CPU or socket, and with overflow.
 * Nothing here needs rte_eal_init() or rte_pmu_init(). Each read is a system call.
 *
 * These counters give way to the lcore groups, and share what is left of the PMU in turns.
 * Any thread may use one, except an EBB counter, which belongs to the thread that opened it.
 */

#include "rte_pmu_event.h"

#ifdef __cplusplus
extern "C" {
#endif

/** A counter. */
struct rte_pmu_counter;

/** What a counter counts for. */
enum rte_pmu_target {
	RTE_PMU_TARGET_SELF, /**< The calling thread. */
	RTE_PMU_TARGET_THREAD, /**< The thread with a given kernel id, in any process. */
	RTE_PMU_TARGET_PROCESS, /**< All of a process's threads, and what they start later. */
	RTE_PMU_TARGET_CPU, /**< Whatever runs on a CPU. For an uncore event, the CPU's socket. */
	RTE_PMU_TARGET_SOCKET, /**< A socket, for an uncore, energy or msr event. */
};

/** How a counter tells of its overflows. */
enum rte_pmu_notify {
	RTE_PMU_NOTIFY_NONE, /**< It only counts. */
	RTE_PMU_NOTIFY_SIGNAL, /**< By callback, from a signal to the thread that it counts. */
	RTE_PMU_NOTIFY_FD, /**< Through rte_pmu_counter_get_fd() and rte_pmu_counter_ack(). */
	RTE_PMU_NOTIFY_EBB, /**< By callback, from a POWER event-based branch. */
};

/**
 * Called on overflow. It interrupts the thread, so it may do only what a signal handler may.
 * That includes every function here but opening and closing.
 *
 * @param counter
 *   The counter.
 * @param overflows
 *   The periods that have passed since the last call: 1, unless the notice was late.
 * @param arg
 *   From the counter's configuration.
 */
typedef void (*rte_pmu_overflow_cb)(struct rte_pmu_counter *counter, uint64_t overflows, void *arg);

/** How to open a counter. All zeros is a plain counter for the calling thread. */
struct rte_pmu_counter_conf {
	enum rte_pmu_target target; /**< What it counts for. */
	int id; /**< The thread, process, CPU or socket. */
	enum rte_pmu_notify notify; /**< How it tells of overflows. */
	/**
	 * For RTE_PMU_NOTIFY_SIGNAL. The library's handler stays on it for good, and passes on to
	 * the earlier handler whatever is not an overflow.
	 */
	int signal;
	uint64_t period; /**< The events between overflows. */
	rte_pmu_overflow_cb callback; /**< For RTE_PMU_NOTIFY_SIGNAL and RTE_PMU_NOTIFY_EBB. */
	void *arg; /**< Passed to the callback. */
	uint64_t reserved[4]; /**< Must be zero. */
};

/** What a counter is doing. */
enum rte_pmu_counter_state {
	RTE_PMU_COUNTER_DISABLED, /**< Not enabled, or stopped at the end of a refresh. */
	RTE_PMU_COUNTER_RUNNING, /**< It has counted all the time. */
	RTE_PMU_COUNTER_MULTIPLEXED, /**< It takes turns on the PMU, or has had to. */
	RTE_PMU_COUNTER_PUSHED_OFF, /**< Of late it has had no turn, or next to none. */
	RTE_PMU_COUNTER_TARGET_GONE, /**< The thread or process has ended. */
};

/** A counter's figures since it was opened or reset. */
struct rte_pmu_count {
	uint64_t count; /**< The events that were seen. For a gauge, its level. */
	uint64_t enabled_ns; /**< While its target ran, summed over threads or instances. */
	uint64_t running_ns; /**< How much of that it spent on the PMU. */
	double value; /**< The count, scaled up to the time enabled, in the event's unit. */
	int is_estimate; /**< Non-zero if the value was scaled up. It is NaN if it never ran. */
	enum rte_pmu_counter_state state; /**< What it is doing. */
	uint64_t reserved[4]; /**< Set to zero. */
};

/**
 * Find how many of the core's general-purpose counters the calling thread can have now.
 *
 * @return
 *   The number, or the negative errno with which a hardware event fails to open.
 */
int rte_pmu_counter_count_avail(void);

/**
 * Open a counter. It starts disabled.
 *
 * @param event
 *   One event. An uncore PMU named without its number stands for all its instances.
 * @param conf
 *   How to open it, or NULL for all zeros.
 * @param counter
 *   Receives the counter.
 * @return
 *   0, -ESRCH if the target does not exist, -ENOTSUP if the event cannot interrupt or the
 *   machine has no EBB, -EAGAIN if a process starts threads without pause, or an
 *   error of rte_pmu_add_event().
 */
int rte_pmu_counter_open(const char *event, const struct rte_pmu_counter_conf *conf,
			 struct rte_pmu_counter **counter);

/**
 * Close a counter. Once this returns, its callback is not running and will not be called.
 *
 * @param counter
 *   From rte_pmu_counter_open(), or NULL.
 */
void rte_pmu_counter_close(struct rte_pmu_counter *counter);

/**
 * Describe a counter's event, with its scale and unit.
 *
 * @param counter
 *   An open counter.
 * @return
 *   The event, which lasts as long as the counter.
 */
const struct rte_pmu_event *rte_pmu_counter_get_event(const struct rte_pmu_counter *counter);

/**
 * Count, and go on past any number of overflows.
 *
 * @param counter
 *   An open counter.
 * @return
 *   0, or a negative errno. -EBUSY means that an EBB counter cannot have the PMU.
 */
int rte_pmu_counter_enable(struct rte_pmu_counter *counter);

/**
 * Stop counting. The count, and the part of a period that has been used, are kept.
 *
 * @param counter
 *   An open counter.
 * @return
 *   0, or a negative errno.
 */
int rte_pmu_counter_disable(struct rte_pmu_counter *counter);

/**
 * Read a counter. This has no effect on its overflows.
 *
 * @param counter
 *   An open counter.
 * @param count
 *   Receives the figures.
 * @return
 *   0, or a negative errno.
 */
int rte_pmu_counter_read(struct rte_pmu_counter *counter, struct rte_pmu_count *count);

/**
 * Set the count and the times to zero, and begin a whole period. The counter stays enabled or
 * disabled, and keeps what is left of a refresh.
 *
 * @param counter
 *   An open counter.
 * @return
 *   0, or a negative errno.
 */
int rte_pmu_counter_reset(struct rte_pmu_counter *counter);

/**
 * Count until so many more overflows have been told of, and then stop. With RTE_PMU_NOTIFY_FD
 * the count itself stops only at the next call on the counter.
 *
 * @param counter
 *   A counter that has a period.
 * @param overflows
 *   At least 1. It replaces what was left of an earlier refresh.
 * @return
 *   0, or a negative errno.
 */
int rte_pmu_counter_refresh(struct rte_pmu_counter *counter, unsigned int overflows);

/**
 * Change the period, and begin a whole one. The count carries on.
 *
 * @param counter
 *   A counter that has a period.
 * @param period
 *   At least 1.
 * @return
 *   0, or a negative errno.
 */
int rte_pmu_counter_set_period(struct rte_pmu_counter *counter, uint64_t period);

/**
 * Get the descriptor that becomes readable on overflow, for poll() or rte_epoll_ctl().
 * Do not read or close it.
 *
 * @param counter
 *   A counter with RTE_PMU_NOTIFY_FD.
 * @return
 *   The descriptor, or -EINVAL.
 */
int rte_pmu_counter_get_fd(const struct rte_pmu_counter *counter);

/**
 * Take the overflows that have not been told of. Call it each time the descriptor is readable.
 *
 * @param counter
 *   A counter with RTE_PMU_NOTIFY_FD.
 * @return
 *   How many there are, perhaps 0, or a negative errno.
 */
int64_t rte_pmu_counter_ack(struct rte_pmu_counter *counter);

#ifdef __cplusplus
}
#endif

#endif /* RTE_PMU_COUNTER_H */
