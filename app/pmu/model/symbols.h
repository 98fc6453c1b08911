/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef SYMBOLS_H
#define SYMBOLS_H

#include "model/model.h"

/*
 * Add "functions" and "function_totals", hottest first. Warns of modules that cannot be found, or
 * are not those that ran.
 */
void symbols_summarise(struct run *run, json_t *summary);

#endif /* SYMBOLS_H */
