/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <stdlib.h>
#include <string.h>

#include "base/dormant.h"
#include "base/text.h"

bool
pmu_is_dormant(void)
{
	const char *value = secure_getenv(PMU_DORMANT_SETTING);
	const char *folder = secure_getenv("RTE_PMU_RECORD");
	bool is_on = false;

	return value != NULL && pmu_parse_switch(value, &is_on) && is_on &&
	       (folder == NULL || folder[strspn(folder, PMU_BLANKS)] == '\0');
}
