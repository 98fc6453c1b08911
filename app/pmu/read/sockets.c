/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* What whole sockets counted in an interval. */

#include "model/sockets.h"
#include "read/sources.h"

static void
take_count(struct line_reader *reader, const json_t *from)
{
	double scale = get_number(from, "scale");
	const struct socket_part part = {
		.process = reader->process,
		.place = reader->place,
		.start = reader->start,
		.end = reader->end,
		.socket = line_below(reader, from, "socket", INT32_MAX),
		.cpu = (int)line_below(reader, from, "cpu", INT32_MAX),
		.set = line_text(reader, from, "set"),
		.name = line_text(reader, from, "name"),
		.unit = line_text(reader, from, "unit"),
		/* A summary's sums may be too large for integers. */
		.amount = json_number_value(json_object_get(from, "count")) * scale,
		.span_ns = (double)line_number(reader, from, "span_ns"),
		.enabled_ns = json_number_value(json_object_get(from, "enabled_ns")),
		.running_ns = json_number_value(json_object_get(from, "running_ns")),
	};

	reader->bad |= !scale_is_sane(scale) || part.amount < 0 || part.running_ns < 0 ||
		       part.enabled_ns < 0;
	reader->bad |= !reader->bad && !sockets_add(reader->run, &part);
}

int
sockets_take(struct line_reader *reader, const json_t *line, struct lcore *lcore __rte_unused)
{
	const json_t *count;
	size_t i;

	json_array_foreach(reader->wanted ? json_object_get(line, "counts") : NULL, i, count) {
		if (json_object_get(count, "error") != NULL)
			RUN_WARN(reader->run, "socket-not-counted",
				 "The run goes on without some of the sockets' figures. {detail}",
				 line_text(reader, count, "error"));
		else
			take_count(reader, count);
	}
	return 0;
}
