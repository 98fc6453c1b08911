/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_ROW_JSON_H
#define PMU_ROW_JSON_H

/* The one form in which a row leaves a process, in recordings and telemetry: doc/recording.md. */

#include <jansson.h>

#include "stats/row.h"

/* Add a row's keys to an object. 0, or -1 if memory ran out. */
int pmu_row_to_json(const struct pmu_row *row, json_t *object);

/*
 * Fill an empty row from an object's keys, with at most PMU_ROW_COLUMNS columns. 0, -ENOMEM, or
 * -EBADMSG for a value of the wrong kind. The row is the caller's to clear in every case.
 */
int pmu_row_from_json(const json_t *object, struct pmu_row *row);

#endif /* PMU_ROW_JSON_H */
