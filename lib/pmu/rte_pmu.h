/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef RTE_PMU_H
#define RTE_PMU_H

/**
 * @file
 * Per-lcore performance counters.
 *
 * Events are added once for the process. Each lcore counts them for its own thread in one
 * pinned perf group, which opens at its first read. A read takes the counter's register where
 * the kernel allows that, and read(2) otherwise.
 *
 * Functions return a negative errno on failure, and leave the cause and its cure for
 * rte_pmu_last_error().
 */

#include <stdint.h>
#include <stdio.h>

#include <rte_compat.h>

#if defined(__x86_64__) && defined(__LP64__)
#include "rte_pmu_pmc_x86_64.h"
#elif defined(__aarch64__)
#include "rte_pmu_pmc_arm64.h"
#elif defined(__riscv) && __riscv_xlen == 64
#include "rte_pmu_pmc_riscv64.h"
#elif defined(__powerpc64__)
#include "rte_pmu_pmc_ppc64.h"
#else
#include "rte_pmu_pmc_generic.h"
#endif

#ifdef __cplusplus
extern "C" {
#endif

/** The most events that a process can add. */
#define RTE_MAX_NUM_GROUP_EVENTS 16

/*
 * DPDK 25.07 and later export rte_pmu_init, rte_pmu_fini and rte_pmu_add_event from a library
 * of their own. The assembler labels below let both be in one process.
 */

/**
 * Start using the library. Calls are counted: each needs its own rte_pmu_fini().
 * It succeeds on a machine with no hardware PMU too.
 *
 * @return
 *   0, or -ENODEV before rte_eal_init() and after rte_eal_cleanup().
 */
int rte_pmu_init(void) __asm__("rte_pmu_lib_init");

/**
 * Undo one rte_pmu_init(). The last one closes every lcore's group and forgets the events.
 * No lcore may be inside a call to the library at that time. Later reads fail.
 */
void rte_pmu_fini(void) __asm__("rte_pmu_lib_fini");

/**
 * Add an event to every lcore's group. Lcores may be reading: each takes it in at a later read.
 *
 * @param name
 *   An event in perf's syntax, such as "cycles" or "cpu/event=0x2e,umask=0x41/".
 * @return
 *   The event's index, which is the same when the same event is added again, or:
 *   - -ENODEV before rte_pmu_init(), or for an event that this machine lacks;
 *   - -EINVAL for bad syntax, or an event that cannot be counted for one thread;
 *   - -ENOSPC when the group is full or does not fit the PMU;
 *   - -EACCES when the kernel forbids it;
 *   - -EMFILE or -ENOMEM when a resource has run out.
 */
int rte_pmu_add_event(const char *name) __asm__("rte_pmu_lib_add_event");

/**
 * Add every event of a list, in order. If one fails, those before it stay added.
 *
 * @param list
 *   Events and metric sets, separated by commas, such as "@basic,page-faults". A set of sets, such
 *   as "@all", takes no indexes, and is added as by rte_pmu_add_turns().
 * @return
 *   How many events the process now has, or an error of rte_pmu_add_event().
 */
int rte_pmu_add_events(const char *list);

/**
 * @warning
 * @b EXPERIMENTAL: this API may change without prior notice.
 *
 * Add sets that take turns on the counters that the pinned events leave. They have no indexes, and
 * only regions count them. An lcore then makes two system calls about every 10 ms.
 * A set that does not fit is logged, and the rest go on.
 *
 * @param list
 *   Each metric set, and each group of events in braces, is a set. Any other event is pinned, as by
 *   rte_pmu_add_events().
 * @return
 *   How many pinned events the process now has, or an error of rte_pmu_add_event().
 */
__rte_experimental int rte_pmu_add_turns(const char *list);

/**
 * Open the calling lcore's group now, so that its first read does not have to.
 * This also retries events that failed to open on this lcore, which a read never does.
 *
 * @return
 *   0 when every event counts on this lcore, or the error of the first that does not.
 */
int rte_pmu_lcore_enable(void);

/**
 * Read events 0 to n - 1 on the calling lcore, with at most one system call.
 *
 * @param values
 *   Room for n counts. None of them may be used after a failure.
 * @param n
 *   How many events to read.
 * @return
 *   0, or an error of rte_pmu_try_read().
 */
int rte_pmu_read_group(uint64_t *values, unsigned int n);

/**
 * Explain the calling thread's latest failure.
 *
 * @return
 *   Its cause and cure, or "" if nothing has failed. The text lasts until the thread's next
 *   call to the library.
 */
const char *rte_pmu_last_error(void);

/**
 * Print the events, how each lcore reads them, and the regions' figures.
 *
 * @param f
 *   Where to print.
 * @return
 *   0, -ENODEV when the library is not in use, or -EINVAL for a null stream.
 */
int rte_pmu_dump(FILE *f);

/**
 * @internal
 * A copy of an event's perf user page, which holds for as long as the page's sequence number
 * stays the same. An event with no register has a slot that never holds. Part of the ABI.
 */
struct __rte_pmu_slot {
	const volatile uint32_t *lock; /**< The page's sequence number. */
	uint64_t tag; /**< High half: the number when copied. Low half: 64 - the width. */
	uintptr_t pmc; /**< The register's handle. */
	uint64_t offset; /**< The count less the register. */
} __attribute__((aligned(32)));

/** @internal The calling thread's RTE_MAX_NUM_GROUP_EVENTS slots. Never null. */
extern __thread const struct __rte_pmu_slot *__rte_pmu_slots
	__attribute__((tls_model("initial-exec")));

/** @internal The result of __rte_pmu_read_slow(), which fits two registers. */
struct __rte_pmu_result {
	uint64_t value; /**< The count, or 0 on failure. */
	int error; /**< 0 or a negative errno. */
};

/** @internal Every read that a slot cannot serve. */
struct __rte_pmu_result __rte_pmu_read_slow(unsigned int index);

/** @internal Whether the slot holds, and so whether its register may be touched. */
static inline __attribute__((always_inline)) int
__rte_pmu_slot_holds(const struct __rte_pmu_slot *slot, uint64_t tag)
{
	return __builtin_expect(*slot->lock == (uint32_t)(tag >> 32), 1);
}

/**
 * @internal
 * The count, which is true if the slot still holds afterwards. The kernel writes the page on
 * this thread's own CPU, so the order of volatile accesses is all the ordering needed.
 */
static inline __attribute__((always_inline)) uint64_t
__rte_pmu_slot_count(const struct __rte_pmu_slot *slot, uint64_t tag)
{
	uint64_t offset = slot->offset, raw;
	uintptr_t pmc = slot->pmc;
	uint32_t shift = (uint32_t)tag;

	/* Or the offset may load after the last check, from a slot that a signal has renewed. */
	__asm__ volatile("" : : "r"(offset), "r"(pmc));
	raw = __rte_pmu_pmc_read(pmc);
	return offset + (uint64_t)((int64_t)(raw << shift) >> shift);
}

/** @internal Read through a slot. Zero if it did not hold throughout, and the count is no good. */
static inline __attribute__((always_inline)) int
__rte_pmu_slot_read(const struct __rte_pmu_slot *slot, uint64_t *count)
{
	struct __rte_pmu_slot first;

	/* One register for the address lets the fields load in pairs. */
	__asm__("" : "+r"(slot));
	first.lock = slot->lock;
	first.tag = slot->tag;
	if (!__rte_pmu_slot_holds(&first, first.tag))
		return 0;
	/* A signal handler may renew the slot, so the rest must not be older than the tag. */
	__asm__ volatile("" : "+m"(*(struct __rte_pmu_slot *)(uintptr_t)slot));
	*count = __rte_pmu_slot_count(slot, first.tag);
	return __rte_pmu_slot_holds(&first, first.tag);
}

/**
 * Read one event on the calling lcore. Counts start when the lcore opens the event.
 *
 * @param index
 *   From rte_pmu_add_event().
 * @param value
 *   Receives the count. Left alone on failure.
 * @return
 *   0, or:
 *   - -ENODEV when the library is not in use;
 *   - -EINVAL for a bad index, or a thread that is no lcore;
 *   - -EBUSY when the group is, or has just been, off the PMU, so that events were missed;
 *   - the error with which the event failed to open on this lcore.
 */
static inline __attribute__((always_inline)) int
rte_pmu_try_read(unsigned int index, uint64_t *value)
{
	struct __rte_pmu_result slow;
	uint64_t count;

	if (__builtin_expect(index < RTE_MAX_NUM_GROUP_EVENTS, 1) &&
	    __rte_pmu_slot_read(&__rte_pmu_slots[index], &count)) {
		*value = count;
		return 0;
	}
	slow = __rte_pmu_read_slow(index);
	if (slow.error < 0)
		return slow.error;
	*value = slow.value;
	return 0;
}

/**
 * Read one event on the calling lcore. The CPU may take the reading before earlier instructions
 * are done: round a short stretch of code, use rte_pmu_read_ordered().
 *
 * @param index
 *   From rte_pmu_add_event().
 * @return
 *   The count, or 0 on failure. rte_pmu_try_read() tells the two apart.
 */
static inline __attribute__((always_inline)) uint64_t
rte_pmu_read(unsigned int index)
{
	uint64_t value = 0;

	rte_pmu_try_read(index, &value);
	return value;
}

/**
 * @warning
 * @b EXPERIMENTAL: this API may change without prior notice.
 *
 * As rte_pmu_try_read(), between two fences. The count then has all that came before it in the
 * program, such as a load that is still waiting for memory, and nothing that comes after.
 *
 * @param index
 *   From rte_pmu_add_event().
 * @param value
 *   Receives the count. Left alone on failure.
 * @return
 *   As for rte_pmu_try_read().
 */
__rte_experimental static inline __attribute__((always_inline)) int
rte_pmu_try_read_ordered(unsigned int index, uint64_t *value)
{
	int ret;

	__rte_pmu_fence_before();
	ret = rte_pmu_try_read(index, value);
	__rte_pmu_fence_after();
	return ret;
}

/**
 * @warning
 * @b EXPERIMENTAL: this API may change without prior notice.
 *
 * As rte_pmu_read(), between the fences of rte_pmu_try_read_ordered().
 *
 * @param index
 *   From rte_pmu_add_event().
 * @return
 *   The count, or 0 on failure.
 */
__rte_experimental static inline __attribute__((always_inline)) uint64_t
rte_pmu_read_ordered(unsigned int index)
{
	uint64_t value;

	__rte_pmu_fence_before();
	value = rte_pmu_read(index);
	__rte_pmu_fence_after();
	return value;
}

#ifdef __cplusplus
}
#endif

#endif /* RTE_PMU_H */
