/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_CAUSE_H
#define PMU_CAUSE_H

/* Why an lcore was stalled. The board and traces hold these numbers, so new ones go at the end. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <jansson.h>

enum pmu_cause {
	PMU_CAUSE_UNKNOWN,
	PMU_CAUSE_PREEMPTED,
	PMU_CAUSE_THROTTLED,
	PMU_CAUSE_BLOCKED,
	PMU_CAUSE_STOPPED,
	PMU_CAUSE_PAGE_FAULTS,
	PMU_CAUSE_INTERRUPTS,
	PMU_CAUSE_KERNEL,
	PMU_CAUSE_CODE,
	PMU_CAUSE_HOST,
	PMU_CAUSES
};

#define PMU_CAUSE_BIT(cause) (1u << (cause))

/* Those for which the kernel takes the thread off its CPU. */
#define PMU_CAUSES_SWITCHED \
	(PMU_CAUSE_BIT(PMU_CAUSE_PREEMPTED) | PMU_CAUSE_BIT(PMU_CAUSE_THROTTLED) | \
	 PMU_CAUSE_BIT(PMU_CAUSE_BLOCKED) | PMU_CAUSE_BIT(PMU_CAUSE_STOPPED))

/* The culprit of the interrupts that take perf's samples, which are a cost of measuring. */
#define PMU_CULPRIT_SAMPLING "perf sampling"

extern const char *const pmu_cause_names[PMU_CAUSES];

/* Unknown for NULL, and for a name from a later release. */
enum pmu_cause pmu_cause_named(const char *name);

/* Between a set of causes and the array of their names. */
json_t *pmu_causes_to_json(uint32_t causes);
uint32_t pmu_causes_from_json(const json_t *names);

/* What the library alone can tell of a stall. All 0 says nothing. */
struct pmu_verdict {
	uint32_t faults; /* About how many, if they are the cause. */
	uint16_t ruled_out; /* A set of causes. */
	uint8_t cause;
};

/* Add it to an object, in the keys of a recording's `stall` line. 0, or -1 if memory ran out. */
int pmu_verdict_to_json(const struct pmu_verdict *verdict, json_t *object);

#define PMU_CAUSE_WORDS_SIZE 256

/*
 * A cause in words, such as "blocked in futex: acl_update < handle_burst", from an object with the
 * keys of a recording's `stall` line. The names in it are as they came. Returns `words`.
 */
char *pmu_cause_words(const json_t *stall, char words[PMU_CAUSE_WORDS_SIZE]);

/* An lcore's stalls by cause, from its start. */
struct pmu_cause_sums {
	uint64_t stalls[PMU_CAUSES];
	uint64_t ns[PMU_CAUSES];
	uint64_t latest_time_ns, latest_ns; /* When the latest began, and how long it was. */
	char latest[PMU_CAUSE_WORDS_SIZE]; /* Its cause in words. */
};

/* Add "stalls" and "latest_stall" to an object. 0, or -1 if memory ran out. */
int pmu_cause_sums_to_json(const struct pmu_cause_sums *sums, json_t *object);

/* False if the object has none. */
bool pmu_cause_sums_from_json(const json_t *object, struct pmu_cause_sums *sums);

#endif /* PMU_CAUSE_H */
