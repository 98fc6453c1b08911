/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The plugin's source of rings and mempools. */

#include "model/rings.h"
#include "read/sources.h"

void
mempools_take(struct line_reader *reader, const json_t *data)
{
	const json_t *from;
	size_t i;

	json_array_foreach(json_object_get(data, "mempools"), i, from) {
		const char *name = line_text(reader, from, "name");
		struct mempool pool = { .size = line_number(reader, from, "size"),
					.node = line_node(reader, from),
					.least_free = line_number(reader, from, "least_free") };

		if (!reader->bad)
			rings_add_mempool(reader->run, reader->process, name, &pool);
	}
}

static void
take_ring(struct line_reader *reader, const json_t *from)
{
	const char *name = line_text(reader, from, "name");
	struct ring ring = { .size = line_number(reader, from, "size"),
			     .high_water = line_number(reader, from, "high_water"),
			     .items = (double)line_number(reader, from, "items"),
			     .watched_ns = (double)line_number(reader, from, "watched_us") * 1e3,
			     .looks = (double)line_number(reader, from, "looks"),
			     .depths = (double)line_number(reader, from, "depths") };

	if (!reader->bad)
		rings_add(reader->run, reader->process, name, &ring);
}

void
ring_take(struct line_reader *reader, const json_t *data)
{
	const json_t *item;
	size_t i;

	reader->process->sees_ring_calls |= json_is_true(json_object_get(data, "sees_calls"));
	json_array_foreach(json_object_get(data, "rings"), i, item)
		take_ring(reader, item);
	json_array_foreach(json_object_get(data, "launched"), i, item) {
		uint64_t id = line_whole(reader, item);
		struct lcore *lcore = reader->bad || id >= UINT32_MAX ?
					      NULL :
					      run_lcore(reader->run, reader->process, id);

		reader->bad |= lcore == NULL;
		if (lcore != NULL)
			lcore->launched = true;
	}
	mempools_take(reader, data);
}
