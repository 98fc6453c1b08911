/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef RTE_PMU_EVENT_H
#define RTE_PMU_EVENT_H

/**
 * @file
 * Resolve, list and try events. Nothing here needs rte_eal_init() or rte_pmu_init().
 *
 * The library allocates every structure in this file, and later versions may append fields.
 */

#include "rte_pmu.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The longest event string, in bytes. */
#define RTE_PMU_EVENT_MAX_LEN 1024

/** Stands for a CPU number where the caller has no particular CPU in mind. */
#define RTE_PMU_CPU_ANY (-1)

#define RTE_PMU_EVENT_F_USER 0x1u /**< Counts in user space. */
#define RTE_PMU_EVENT_F_KERNEL 0x2u /**< Counts in the kernel. */
#define RTE_PMU_EVENT_F_CORE 0x4u /**< Takes one of the core's hardware counters. */
#define RTE_PMU_EVENT_F_SYSTEM 0x8u /**< Counts for a socket or a device, never for a thread. */
#define RTE_PMU_EVENT_F_GAUGE 0x10u /**< A level, such as a temperature, and not a count. */
#define RTE_PMU_EVENT_F_TSC 0x20u /**< DPDK's cycle counter. The kernel plays no part. */

/** An event, as the kernel would be given it. */
struct rte_pmu_event {
	const char *name; /**< Its name= label, or else its usual spelling. */
	const char *pmu; /**< The PMU that counts it. */
	const char *unit; /**< Of the count times the scale. "" for a plain count. */
	const char *description; /**< "" where there is none. */
	double scale; /**< Turns a count into units. */
	uint64_t config[4]; /**< perf_event_attr's config, config1, config2 and config3. */
	uint32_t type; /**< perf_event_attr's type. */
	uint32_t flags; /**< RTE_PMU_EVENT_F_*. */
};

/**
 * Work out an event's encoding. Nothing is opened.
 *
 * @param name
 *   One event in perf's syntax.
 * @param cpu
 *   The CPU that will count it, which matters where cores differ, or RTE_PMU_CPU_ANY.
 * @param event
 *   Receives the event, to be given to rte_pmu_event_free().
 * @return
 *   0, -EINVAL for bad syntax, -ENODEV for an unknown event, -EACCES when its description
 *   may not be read, -EIO when that is damaged, or -ENOMEM.
 */
int rte_pmu_event_resolve(const char *name, int cpu, struct rte_pmu_event **event);

/**
 * Free an event.
 *
 * @param event
 *   From rte_pmu_event_resolve(), or NULL.
 */
void rte_pmu_event_free(struct rte_pmu_event *event);

/**
 * Called for each event of rte_pmu_event_list(). Of the library, it may call only what needs no
 * rte_pmu_init().
 *
 * @param event
 *   Lasts for the call. Its name is one that rte_pmu_event_resolve() takes.
 * @param status
 *   0 if this user can open it now. Otherwise a negative errno, with the reason in
 *   rte_pmu_last_error().
 * @param arg
 *   The caller's.
 * @return
 *   0 to go on. Anything else ends the listing and becomes its result.
 */
typedef int (*rte_pmu_event_list_cb)(const struct rte_pmu_event *event, int status, void *arg);

/**
 * List the events that have a name on this machine.
 *
 * @param pattern
 *   Part of a name, a PMU's name or a shell pattern, in any case. NULL matches all.
 * @param cb
 *   Called for each event that matches.
 * @param arg
 *   Passed to cb.
 * @return
 *   0, the callback's result, or a negative errno.
 */
int rte_pmu_event_list(const char *pattern, rte_pmu_event_list_cb cb, void *arg);

/** How an event's count is read, from the cheapest way to the dearest. */
enum rte_pmu_path {
	RTE_PMU_PATH_NONE, /**< It cannot be counted. */
	RTE_PMU_PATH_DIRECT, /**< From a register. */
	RTE_PMU_PATH_PAGE, /**< From the page that the kernel shares. */
	RTE_PMU_PATH_SYSCALL, /**< Through read(2). */
};

/** What came of trying one event. */
struct rte_pmu_trial {
	const char *name; /**< The event. */
	const char *pmu; /**< Its PMU, or "" when the name did not resolve. */
	const char *note; /**< Why it failed, or how to make it cheaper to read, or "". */
	int status; /**< 0, or what rte_pmu_add_event() would give. */
	enum rte_pmu_path path; /**< How it was read. */
	double cost_ns; /**< The measured time of one read. */
	uint32_t flags; /**< The event's RTE_PMU_EVENT_F_*. */
	int is_costly; /**< Non-zero if a read is a system call, or a trap to a hypervisor. */
	const char *item; /**< As the list or its metric set has it, with any terms and label. */
	/** The set that it takes turns in, or NULL. A set that fails has one trial, with its name.
	 */
	const char *set;
};

/**
 * Called for each event of rte_pmu_event_try(), in the list's order, while all that fit are
 * counting.
 *
 * @param trial
 *   Lasts for the call.
 * @param arg
 *   The caller's.
 */
typedef void (*rte_pmu_trial_cb)(const struct rte_pmu_trial *trial, void *arg);

/**
 * Open a list of events on the calling thread just as an lcore would, read them and close them.
 * Where cores differ, the thread is kept to one kind until this returns. Where the NMI watchdog
 * spares some CPUs, as it does nohz_full ones, the thread moves to an idle one of those for that
 * time, unless it is an lcore or was given a single CPU.
 *
 * @param list
 *   Events and metric sets, separated by commas. What is only for sockets is passed over.
 * @param cb
 *   Called for each event, whether it counts or not. May be NULL.
 * @param arg
 *   Passed to cb.
 * @return
 *   0 if every event counts, or the first error.
 */
int rte_pmu_event_try(const char *list, rte_pmu_trial_cb cb, void *arg);

/**
 * @warning
 * @b EXPERIMENTAL: this API may change without prior notice.
 *
 * As rte_pmu_event_try(), for a list for rte_pmu_add_turns(). Each set is tried beside the pinned
 * events, and its own are given to cb while they count.
 *
 * @param list
 *   As for rte_pmu_add_turns().
 * @param cb
 *   Called for each event, and for each set that fails. May be NULL.
 * @param arg
 *   Passed to cb.
 * @return
 *   0 or the first error. It is none that a set does not fit, or that one of a set of sets fails.
 */
__rte_experimental int rte_pmu_event_try_turns(const char *list, rte_pmu_trial_cb cb, void *arg);

#ifdef __cplusplus
}
#endif

#endif /* RTE_PMU_EVENT_H */
