/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef MODEL_SAMPLES_H
#define MODEL_SAMPLES_H

/* Each lcore's samples, as a tree of calls whose size does not depend on the length of the run. */

#include "model/model.h"
#include "symbols/recorded.h"

/* What names the run's places. It is made on first use. */
struct symbols *run_symbols(struct run *run);

/*
 * Add samples that took so long, or NaN if the event does not tell time. A stack that is not
 * `unwound` is one address, from a sampler that takes no stacks.
 */
void samples_add(struct run *run, struct lcore *lcore, const struct stack *stack, bool unwound,
		 uint64_t samples, double ns);

/*
 * Add "functions" and "function_totals", hottest first, and "stacks", to a summary that has its
 * "lcores". Warns of code that has no names, and of figures that cannot be had.
 */
void samples_summarise(struct run *run, json_t *summary);

/* functions.c, for samples.c */

/* An lcore's samples by function, or all lcores'. A zeroed one is empty. */
struct functions {
	TABLE(struct function) all;
	double samples;
	double items;
};

/* Append an lcore's functions to a list, and add them to the totals. The entry is in "lcores". */
void functions_put_lcore(struct run *run, const struct lcore *lcore, const json_t *entry,
			 struct functions *totals, json_t *list);

/* Append the totals, and clear them. */
void functions_put_totals(struct functions *totals, json_t *list);

#endif /* MODEL_SAMPLES_H */
