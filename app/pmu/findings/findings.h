/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef FINDINGS_H
#define FINDINGS_H

/* What is wrong with a run, what that costs, and what mends it. doc/findings.md has the rules. */

#include <jansson.h>

/* Add "findings" to a summary, and "headroom" and "tuning" to each of its lcores. */
void findings_add(json_t *summary);

#endif /* FINDINGS_H */
