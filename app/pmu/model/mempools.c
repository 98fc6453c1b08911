/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <string.h>

#include "model/entries.h"
#include "model/mempools.h"

/* Drivers allocate by the burst, so a pool fails them before it is empty. */
#define BURST 32

struct mempools {
	TABLE(struct mempool) all;
};

static void
clear(void *state)
{
	struct mempools *pools = state;

	for (size_t i = 0; i < pools->all.count; i++)
		text_free(pools->all.at[i]->name);
	TABLE_CLEAR(pools->all);
}

static int
by_pool(const void *a, const void *b)
{
	const struct mempool *x = a, *y = b;

	return COMPARE((uintptr_t)x->process, (uintptr_t)y->process) ?: strcmp(x->name, y->name);
}

void
mempools_add(struct run *run, const struct mempool *part)
{
	struct mempools *pools = run_section(run, sizeof(*pools), clear);
	struct mempool *pool = TABLE_GET(pools->all, part, by_pool);

	if (pool->name == part->name)
		pool->name = cli_format("%s", part->name);
	if (part->least_free < pool->least_free) {
		pool->least_free = part->least_free;
		pool->size = part->size;
	}
	/* A pool that is smaller than a burst is not for packets, and may be meant to be used up.
	 */
	if (part->size < BURST || part->least_free >= BURST || part->least_free > part->size / 8)
		return;
	pool->exhausted++;
	RUN_WARN(run, "mempool-exhausted",
		 "The {mempool|mempools} {names} ran out. A port that takes its mbufs from "
		 "{it|one} drops packets meanwhile.",
		 .name = pool->name);
}

void
mempools_summarise(struct run *run, json_t *summary)
{
	const struct mempools *pools = run_section(run, sizeof(*pools), clear);
	json_t *entries = cli_need(json_array());

	for (size_t i = 0; i < pools->all.count; i++) {
		const struct mempool *pool = pools->all.at[i];

		json_array_append_new(
			entries,
			json_pack("{so* ss so so so so}", "pid",
				  summary_pid(pool->process->header.pid), "name", pool->name,
				  "size", summary_count(pool->size), "least_free",
				  summary_count(pool->least_free), "exhausted_intervals",
				  summary_count(pool->exhausted), "node",
				  pool->node > 0 ? summary_count(pool->node - 1) : json_null()));
	}
	json_object_set_new(summary, "mempools", entries);
}
