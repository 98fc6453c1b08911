/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <string.h>

#include "model/entries.h"
#include "model/rings.h"

struct rings {
	TABLE(struct ring) all;
};

static void
clear(void *state)
{
	struct rings *rings = state;

	for (size_t i = 0; i < rings->all.count; i++)
		text_free(rings->all.at[i]->name);
	TABLE_CLEAR(rings->all);
}

static int
by_ring(const void *a, const void *b)
{
	const struct ring *x = a, *y = b;

	return COMPARE((uintptr_t)x->process, (uintptr_t)y->process) ?: strcmp(x->name, y->name);
}

void
rings_add(struct run *run, const struct ring *part)
{
	struct rings *rings = run_section(run, sizeof(*rings), clear);
	struct ring wanted = { part->process, part->name };
	struct ring *ring = TABLE_GET(rings->all, &wanted, by_ring);

	if (ring->name == part->name)
		ring->name = cli_format("%s", part->name);
	ring->size = RTE_MAX(ring->size, part->size);
	ring->high_water = RTE_MAX(ring->high_water, part->high_water);
	ring->items += part->items;
	ring->watched_ns += part->watched_ns;
	ring->looks += part->looks;
	/* By time, since a long list is looked at less often. */
	if (part->looks > 0)
		ring->depths += part->depths / part->looks * part->watched_ns;
}

/* An lcore that is seen to take from a ring reads its depth after a stall, which a look may miss.
 */
static void
add_lcores_depths(struct run *run, struct rings *rings, const json_t *queues)
{
	const json_t *queue;
	size_t i;

	json_array_foreach(queues, i, queue) {
		if (strcmp(doc_text(queue, "source"), "ring") != 0 ||
		    !(doc_number(queue, "depth") > 0))
			continue;
		for (size_t p = 0; p < run->processes.count; p++) {
			struct ring wanted = { run->processes.at[p], doc_text(queue, "device") };
			struct ring *ring = TABLE_FIND(rings->all, &wanted, by_ring);

			if (ring != NULL && ring->process->header.pid == doc_integer(queue, "pid"))
				ring->high_water = RTE_MAX(ring->high_water,
							   (uint64_t)doc_integer(queue, "depth"));
		}
	}
}

void
rings_summarise(struct run *run, json_t *summary)
{
	struct rings *rings = run_section(run, sizeof(*rings), clear);
	json_t *entries = cli_need(json_array());

	add_lcores_depths(run, rings, doc_at(summary, "queues"));
	for (size_t i = 0; i < rings->all.count; i++) {
		const struct ring *ring = rings->all.at[i];
		double ns = fmax(ring->watched_ns, 1);

		json_array_append_new(
			entries, json_pack("{so* ss so so so so so so}", "pid",
					   summary_pid(ring->process->header.pid), "name",
					   ring->name, "size", summary_count(ring->size), "items",
					   summary_count((uint64_t)fmin(ring->items, 0x1p63)),
					   "items_per_second", summary_real(ring->items * 1e9 / ns),
					   "mean_depth", summary_real(ring->depths / ns),
					   "high_water", summary_count(ring->high_water), "looks",
					   summary_count((uint64_t)fmin(ring->looks, 0x1p63))));
	}
	json_object_set_new(summary, "rings", entries);
}
