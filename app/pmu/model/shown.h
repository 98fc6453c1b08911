/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef MODEL_SHOWN_H
#define MODEL_SHOWN_H

/* A row's figures as the outputs have them: one for each name, however many sets counted it. */

#include "model/model.h"

struct shown {
	unsigned int count;
	struct shown_figure {
		const struct event *event;
		const struct pmu_figure *figure;
		bool took_turns; /* Its figure is then the sum below, over all its sets. */
		struct pmu_figure sum;
	} at[RUN_MAX_EVENTS];
};

/* Time comes first. An event that was never read has no figure, which is not the same as 0. */
void shown_collect(struct shown *shown, const struct run *run, const struct pmu_row *row);
void shown_clear(struct shown *shown);

#endif /* MODEL_SHOWN_H */
