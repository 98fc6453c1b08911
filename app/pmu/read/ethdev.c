/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The ethdev plugin's source: each port's drops, and each lcore's use of each queue. */

#include <assert.h>
#include <string.h>

#include "model/ports.h"
#include "read/sources.h"

static_assert(DROP_CALLS == INTERVAL_SLOW, "Drops come with their interval's slowest calls.");

static void
take_port(struct line_reader *reader, const json_t *from)
{
	struct drops drops = { .process = reader->process,
			       .start = reader->start,
			       .end = reader->end,
			       .port = line_below(reader, from, "port", UINT16_MAX),
			       .nb_calls = reader->nb_slow };
	const char *name = line_text(reader, from, "name");

	for (unsigned int kind = 0; kind < DROP_KINDS; kind++)
		drops.counts[kind] = line_number(reader, from, drop_kinds[kind]);
	memcpy(drops.calls, reader->slow, sizeof(drops.calls));
	if (!reader->bad)
		ports_add_drops(reader->run, name, &drops);
}

static void
take_queue(struct line_reader *reader, const json_t *from)
{
	const struct header *header = &reader->process->header;
	const char *direction = line_text(reader, from, "direction");
	struct queue queue = { .pid = header->pid, .is_tx = strcmp(direction, "tx") == 0 };

	reader->bad |= !queue.is_tx && strcmp(direction, "rx") != 0;
	queue.port = line_below(reader, from, "port", UINT16_MAX);
	queue.number = line_below(reader, from, "queue", UINT16_MAX);
	queue.lcore = line_below(reader, from, "lcore", UINT32_MAX);
	queue.packets = line_number(reader, from, "packets");
	queue.calls = line_number(reader, from, "calls");
	queue.max_gap_ns = (double)line_number(reader, from, "max_gap") * 1e9 / header->tsc_hz;
	if (!reader->bad && filter_has_lcore(&reader->run->filter, queue.lcore))
		ports_add_queue(reader->run, &queue);
}

void
ethdev_take(struct line_reader *reader, const json_t *data)
{
	const json_t *item;
	size_t i;

	json_array_foreach(json_object_get(data, "ports"), i, item)
		take_port(reader, item);
	json_array_foreach(json_object_get(data, "queues"), i, item)
		take_queue(reader, item);
}
