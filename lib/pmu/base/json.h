/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_JSON_H
#define PMU_JSON_H

#include <stdbool.h>
#include <stdint.h>

#include <jansson.h>

bool pmu_is_utf8(const char *text);

/* A JSON string. Text that is not UTF-8, such as an old path, has its high bytes put as '?'. */
json_t *pmu_json_text(const char *text);

/* jansson takes null objects and values, and answers -1, so failures can be gathered with |. */

/* A count that is 0 is left out. */
int pmu_json_put(json_t *object, const char *key, uint64_t value);
int pmu_json_push(json_t *array, uint64_t value);

/* The value, or NULL with the value freed if anything failed. */
json_t *pmu_json_unless(int failed, json_t *value);

#endif /* PMU_JSON_H */
