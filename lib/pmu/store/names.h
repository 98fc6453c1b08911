/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_STORE_NAMES_H
#define PMU_STORE_NAMES_H

/*
 * The names of the files that a folder with a limit has:
 *
 *   RECORDING.NUMBER.jsonl                 a segment that is open, or is yet to be packed
 *   RECORDING.NUMBER.FIRST-LAST.jsonl.gz   a closed one, and the seconds that its times lie in
 *   pmu-summary.jsonl.gz                   what is left of those that have been folded
 *
 * RECORDING is pmu-TIME-PID-N, as it is in the name of a recording with no limit.
 */

#include <stdbool.h>
#include <stdint.h>

#include <jansson.h>

#define PMU_SUMMARY_NAME "pmu-summary.jsonl.gz"
#define PMU_NAME_MAX 128

struct pmu_segment_name {
	char recording[56];
	uint64_t number;
	bool is_packed;
	int64_t first, last; /* Only if it is packed. */
};

void pmu_segment_name_format(const struct pmu_segment_name *segment, char name[PMU_NAME_MAX]);

/* False unless it is exactly what that would write. */
bool pmu_segment_name_parse(const char *name, struct pmu_segment_name *segment);

/* By recording, then by number, and then with a packed one first. */
int pmu_segment_name_compare(const struct pmu_segment_name *a, const struct pmu_segment_name *b);

/* Whether a summary's index says that its figures are in there, so that they must not count again.
 */
bool pmu_segment_is_folded(const struct pmu_segment_name *segment, const json_t *index);

static inline bool
pmu_segment_is_same(struct pmu_segment_name a, const struct pmu_segment_name *b)
{
	a.is_packed = b->is_packed;
	return pmu_segment_name_compare(&a, b) == 0;
}

#endif /* PMU_STORE_NAMES_H */
