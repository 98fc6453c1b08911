/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "store/store.h"

const char *
pmu_limits_set_size(struct pmu_limits *limits, const char *text)
{
	uint64_t size;

	if (!pmu_parse_size(text, &size) || size < PMU_MAX_SIZE_LEAST)
		return "a size of 128K or more, such as 500M or 2G";
	limits->max_size = size;
	return NULL;
}

const char *
pmu_limits_set_age(struct pmu_limits *limits, const char *text)
{
	const char *last = text + strlen(text);
	int64_t ns;

	while (last > text && strchr(PMU_BLANKS, *last) != NULL)
		last--;
	/* To take six months for six minutes would fold away all that was to be kept. */
	if (pmu_name_fold(*last) == 'm')
		return "min for minutes and d for days, since m could be months";
	if (!pmu_parse_duration(text, 0, &ns) || ns < (int64_t)PMU_NS_PER_S)
		return "a time of a second or more with its unit, such as 30d, 12h or 90min";
	limits->max_age_ns = ns;
	return NULL;
}
