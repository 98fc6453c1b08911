/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PIPELINE_H
#define PIPELINE_H

/* Which lcores feed which, and which of them limits the rate. doc/pipelines.md has the rules. */

#include "model/model.h"

/* An lcore, as its entries in the summary tell of it. */
struct stage {
	const struct lcore *lcore;
	const json_t *summary; /* Its entry in "lcores". */
	json_t *entry; /* In "stages". */
	json_t *queues, *regions; /* Arrays of its entries in those. */
	double received, sent, refused;
	bool is_linked;
	bool is_refused; /* By a queue that nothing is seen to empty, so it may wait there for good.
			  */

	/* limit.c */
	double useful; /* The share of its time spent on what it did not drop for want of room. */
	double load; /* The same, of the time for which it had its CPU. */
	bool drops, limits;
};

struct pipeline {
	struct run *run;
	TABLE(struct stage) stages;
	json_t *links;
	bool has_hidden_ring; /* One moves, in a program whose calls of it are not seen. */
	const char *backed_up; /* A link that was often full, or NULL. */
	const char *backed_up_unseen; /* One of those whose consumer is not seen. */
	const char *full_output; /* A queue that leaves the pipeline and refused much. */
};

/* Add "pipeline", after "lcores", "regions", "queues" and "rings". */
void pipeline_summarise(struct run *run, json_t *summary);

/* limit.c. Fill in each stage's "load" and "limits_rate", and add "limit" and "text" to out. */
void pipeline_find_limit(struct pipeline *pipeline, json_t *out);

#endif /* PIPELINE_H */
