/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The ethdev plugin's source: each port's drops, and each lcore's use of each queue. */

#include <assert.h>
#include <string.h>

#include "model/drops.h"
#include "read/sources.h"

static_assert(DROP_CALLS == INTERVAL_SLOW, "Drops come with their interval's slowest calls.");

struct interval {
	struct line_reader *reader;
	TABLE(struct drops) ports;
};

static int
by_port(const void *a, const void *b)
{
	return COMPARE((uintptr_t)((const struct drops *)a)->port,
		       (uintptr_t)((const struct drops *)b)->port);
}

static struct drops *
drops_of(struct interval *interval, struct port *port)
{
	const struct line_reader *reader = interval->reader;
	struct drops wanted = { port, reader->unread_since ?: reader->start, reader->end,
				.folded = reader->is_folded, .nb_calls = reader->nb_slow };

	memcpy(wanted.calls, reader->slow, sizeof(wanted.calls));
	return TABLE_GET(interval->ports, &wanted, by_port);
}

static void
take_looked_at(struct port *port, const json_t *names)
{
	const json_t *name;
	size_t i;

	json_array_foreach(names, i, name) {
		const char *text = json_string_value(name);
		unsigned int kind = 0;

		while (text != NULL && kind < DROP_BASIC_KINDS &&
		       strcmp(drop_kinds[kind], text) != 0)
			kind++;
		if (text != NULL && kind < DROP_BASIC_KINDS)
			port->looked_at[kind] = true;
		else if (text != NULL)
			port_add_xstat(port, text, 0);
	}
}

static void
take_port(struct interval *interval, const json_t *from)
{
	struct line_reader *reader = interval->reader;
	struct port wanted = { .process = reader->process,
			       .id = line_below(reader, from, "port", UINT16_MAX),
			       .serial = line_number(reader, from, "device"),
			       .node = line_node(reader, from),
			       .name = line_text(reader, from, "name"),
			       .driver = json_string_value(json_object_get(from, "driver")) };
	struct drops *drops;
	const char *name;
	json_t *value;

	if (reader->bad)
		return;
	drops = drops_of(interval, ports_add(reader->run, &wanted));
	if (reader->is_folded)
		drops->folded = RTE_MAX(line_number(reader, from, "drop_intervals"), drops->folded);
	drops->port->has_packets |= json_object_get(from, "ipackets") != NULL;
	drops->port->received += line_number(reader, from, "ipackets");
	drops->port->sent += line_number(reader, from, "opackets");
	take_looked_at(drops->port, json_object_get(from, "looked_at"));
	for (unsigned int kind = 0; kind < DROP_BASIC_KINDS; kind++) {
		uint64_t count = line_number(reader, from, drop_kinds[kind]);

		drops->counts[kind] += reader->bad ? 0 : count;
		/* Version 1.0.0, which has no serial numbers, always read all four. */
		drops->port->looked_at[kind] |= count > 0 || wanted.serial == 0;
	}
	json_object_foreach(json_object_get(from, "xstats"), name, value) {
		uint64_t count = line_whole(reader, value);

		if (reader->bad)
			return;
		port_add_xstat(drops->port, name, count);
		drops->counts[DROP_XSTATS] += count;
	}
}

static void
take_queue(struct interval *interval, const json_t *from)
{
	struct line_reader *reader = interval->reader;
	unsigned int id = line_below(reader, from, "port", UINT16_MAX);
	struct queue queue;

	if (!queue_read(reader, "ethdev", from, &queue))
		return;
	queue.id = id;
	queue.port = ports_find(reader->run, reader->process, id, queue.device);
	/* A port that comes and goes within an interval may not be listed. */
	if (queue.port == NULL && queue.device != NULL)
		queue.port =
			ports_add(reader->run, &(struct port){ reader->process, id,
							       UINT64_MAX - reader->nb_unlisted++,
							       .name = queue.device });
	queue_add(reader, &queue, true);
	if (!queue.is_exact || !queue.is_tx || queue.port == NULL)
		return;
	queue.port->looked_at[DROP_UNSENT] = true;
	drops_of(interval, queue.port)->refused += queue.refused;
}

void
ethdev_take(struct line_reader *reader, const json_t *data)
{
	struct interval interval = { reader };
	const json_t *item;
	size_t i;

	json_array_foreach(json_object_get(data, "ports"), i, item)
		take_port(&interval, item);
	json_array_foreach(json_object_get(data, "queues"), i, item)
		take_queue(&interval, item);
	/* Earlier releases kept them here. */
	mempools_take(reader, data);
	/* This is the interval's last source with queues, so the others' traffic is in. */
	drops_add(reader->run, interval.ports.at, interval.ports.count,
		  reader->traffic.process != NULL && !reader->bad ? &reader->traffic : NULL);
	reader->traffic = (struct traffic){ NULL };
	reader->owes_ports = false;
	TABLE_CLEAR(interval.ports);
}
