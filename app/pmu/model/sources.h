/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef SOURCES_H
#define SOURCES_H

/*
 * An application's own sources. Nothing says whether a number is a level, a running total or one
 * interval's count, so each gets the statistics that suit any of those, which take fixed memory.
 */

#include "model/model.h"

/* Add what a source gave for one interval, or the "values" that many have been folded into. */
void sources_add(struct run *run, const struct process *process, const char *name, int64_t end,
		 json_t *data, bool is_folded);

/* Add "sources". */
void sources_summarise(struct run *run, json_t *summary);

#endif /* SOURCES_H */
