/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The one form in which every source of the plugin's gives each lcore's use of each queue. */

#include <string.h>

#include "model/sockets.h"
#include "read/sources.h"

bool
queue_read(struct line_reader *reader, const char *source, const json_t *from, struct queue *queue)
{
	const struct header *header = &reader->process->header;
	const char *direction = line_text(reader, from, "direction");
	struct region *region = NULL;

	*queue = (struct queue){
		.pid = header->pid,
		.source = source,
		.device = json_string_value(json_object_get(from, "device")),
		.alias = json_string_value(json_object_get(from, "alias")),
		.is_tx = strcmp(direction, "tx") == 0,
		.has_in_flight = json_object_get(from, "in_flight") != NULL,
	};
	reader->bad |= !queue->is_tx && strcmp(direction, "rx") != 0;
	queue->number = line_below(reader, from, "queue", UINT16_MAX);
	queue->lcore = line_below(reader, from, "lcore", UINT32_MAX);
	queue->packets = line_number(reader, from, "packets");
	queue->calls = line_number(reader, from, "calls");
	queue->refused = line_number(reader, from, "refused");
	queue->depth = line_number(reader, from, "depth");
	queue->size = line_number(reader, from, "size");
	queue->in_flight = line_number(reader, from, "in_flight");
	queue->max_gap_ns = (double)line_number(reader, from, "max_gap") * 1e9 / header->tsc_hz;
	queue->is_exact =
		queue->is_tx ? json_object_get(from, "refused") != NULL : queue->device != NULL;
	if (json_object_get(from, "region") != NULL)
		queue->region = region = line_region(reader, from, "region")->region;
	/* An alias may be learnt only in a later interval. */
	if (!reader->bad && region != NULL &&
	    (queue->alias != NULL || (region->device == NULL && queue->device != NULL))) {
		free(region->device);
		region->device = cli_format("%s", queue->alias ?: queue->device);
	}
	return !reader->bad;
}

/* The balance of packets is the whole process's, whichever lcores are shown. */
void
queue_add(struct line_reader *reader, const struct queue *queue, bool is_edge)
{
	if (queue->is_exact && is_edge) {
		reader->traffic.process = reader->process;
		*(queue->is_tx ? &reader->traffic.sent : &reader->traffic.received) +=
			queue->packets;
		sockets_add_packets(reader->run, reader->process, queue->is_tx, queue->packets);
	}
	if (queue->is_exact && queue->is_tx) {
		struct lcore *lcore = run_lcore(reader->run, reader->process, queue->lcore);

		reader->bad |= lcore == NULL;
		if (lcore != NULL)
			lcore->sent += queue->packets;
	}
	if (filter_has_lcore(&reader->run->filter, queue->lcore))
		ports_add_queue(reader->run, queue);
}

void
queues_take(struct line_reader *reader, const char *source, const json_t *list, bool is_edge)
{
	const json_t *item;
	struct queue queue;
	size_t i;

	json_array_foreach(list, i, item)
		if (queue_read(reader, source, item, &queue) && queue.region != NULL)
			queue_add(reader, &queue, is_edge);
}
