/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_JSON_H
#define PMU_JSON_H

#include <stdbool.h>

#include <jansson.h>

bool pmu_is_utf8(const char *text);

/* A JSON string. Text that is not UTF-8, such as an old path, has its high bytes put as '?'. */
json_t *pmu_json_text(const char *text);

#endif /* PMU_JSON_H */
