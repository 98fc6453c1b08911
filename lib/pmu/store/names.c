/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "store/names.h"

void
pmu_segment_name_format(const struct pmu_segment_name *segment, char name[PMU_NAME_MAX])
{
	if (segment->is_packed)
		snprintf(name, PMU_NAME_MAX, "%s.%06" PRIu64 ".%" PRId64 "-%" PRId64 ".jsonl.gz",
			 segment->recording, segment->number, segment->first, segment->last);
	else
		snprintf(name, PMU_NAME_MAX, "%s.%06" PRIu64 ".jsonl", segment->recording,
			 segment->number);
}

bool
pmu_segment_name_parse(const char *name, struct pmu_segment_name *segment)
{
	const int64_t most = INT64_MAX / 2 / (int64_t)PMU_NS_PER_S;
	char again[PMU_NAME_MAX], *end;
	int len = 0;

	*segment = (struct pmu_segment_name){ 0 };
	if (sscanf(name, "pmu-%*8[0-9]T%*6[0-9]Z-%*10[0-9]-%*10[0-9]%n", &len) < 0 || len == 0 ||
	    name[len] != '.')
		return false;
	memcpy(segment->recording, name, len);
	segment->number = strtoull(name + len + 1, &end, 10);
	segment->is_packed = end[0] == '.' && end[1] != 'j';
	if (segment->is_packed) {
		segment->first = strtoll(end + 1, &end, 10);
		segment->last = *end == '-' ? strtoll(end + 1, NULL, 10) : -1;
	}
	pmu_segment_name_format(segment, again);
	return strcmp(name, again) == 0 && segment->number < INT64_MAX && segment->first >= 0 &&
	       segment->first <= segment->last && segment->last < most;
}

int
pmu_segment_name_compare(const struct pmu_segment_name *a, const struct pmu_segment_name *b)
{
	return strcmp(a->recording, b->recording)			 ?:
		       (a->number > b->number) - (a->number < b->number) ?:
		       b->is_packed - a->is_packed;
}

bool
pmu_segment_is_folded(const struct pmu_segment_name *segment, const json_t *index)
{
	const json_t *last = json_object_get(json_object_get(index, "folded"), segment->recording);

	return json_is_integer(last) && (json_int_t)segment->number <= json_integer_value(last);
}
