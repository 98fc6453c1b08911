/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_STORE_TOTALS_H
#define PMU_STORE_TOTALS_H

/* Any number of intervals' lines, added up into those of one by the rules of kinds.c. */

#include <stdio.h>

#include "store/kinds.h"

/* A zeroed one is empty. */
struct pmu_totals {
	json_t *lines; /* By pmu_fold_key(). Their lists are objects, by that too. */
	struct pmu_row *rows; /* A line of figures has the number of its own under "row". */
	size_t nb_rows;
	size_t nb_stacks, most_stacks;
	json_t *left_out; /* Its keys are the types of line of which something could not be kept. */
	bool failed; /* Memory ran out. */
};

/* The kind may be NULL. Single calls and stalls are passed over. */
void pmu_totals_add(struct pmu_totals *totals, const json_t *line,
		    const struct pmu_line_kind *kind);

/* An observer's stall. One that has not ended is kept as it is, until this is told of its end. */
void pmu_totals_note_stall(struct pmu_totals *totals, const json_t *line);

/* A line of "stalls". Past the limit of different stacks, it loses its own. */
void pmu_totals_add_stalls(struct pmu_totals *totals, json_t *line);

/* As many lines as totals->lines has members. Nothing can be added after this. */
void pmu_totals_write(struct pmu_totals *totals, FILE *f);
void pmu_totals_clear(struct pmu_totals *totals);

#endif /* PMU_STORE_TOTALS_H */
