/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef SYMBOLS_H
#define SYMBOLS_H

#include "model/model.h"

/*
 * Each sampled lcore's functions, hottest first, as an array of {pid, lcore, function, module,
 * samples, share}. Warns of modules that cannot be found, or are not those that ran.
 */
json_t *symbols_functions(struct run *run);

/* Sort an array by the "samples" of its objects, most first. */
void symbols_sort(json_t *functions);

#endif /* SYMBOLS_H */
