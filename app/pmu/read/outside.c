/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <rte_string_fns.h>

#include "model/outside.h"
#include "read/outside.h"

static void
add(struct line_reader *reader, const json_t *from, const char *key, double *sum)
{
	*sum += (double)line_number(reader, from, key);
}

static void
take_count(struct line_reader *reader, const json_t *from, struct outside_lcore *seen)
{
	unsigned int column = reader->columns[PMU_COLUMN_OF(
		line_below(reader, from, "index", RTE_MAX_NUM_GROUP_EVENTS))];
	struct outside_count *count = &seen->events[column];

	reader->bad |= column == PMU_COLUMN_TIME;
	count->is_counted = true;
	add(reader, from, "count", &count->count);
	add(reader, from, "enabled_ns", &count->enabled_ns);
	add(reader, from, "running_ns", &count->running_ns);
	add(reader, from, "charged", &count->charged);
}

int
outside_take_thread(struct line_reader *reader, const json_t *line, struct lcore *lcore)
{
	struct outside_lcore sum;
	const json_t *count;
	size_t i;

	if (!reader->wanted)
		return 0;
	sum = *outside_lcore(reader->run, lcore);
	sum.tid = line_number(reader, line, "tid");
	sum.has_own_id = get_flag(line, "own_id");
	rte_strlcpy(sum.role, line_text(reader, line, "role"), sizeof(sum.role));
	rte_strlcpy(sum.state, line_text(reader, line, "state"), sizeof(sum.state));
	sum.has_worked |= line_number(reader, line, "at_work") > 0;
	add(reader, line, "ran_ns", &sum.ran_ns);
	add(reader, line, "waited_ns", &sum.waited_ns);
	add(reader, line, "worked_ns", &sum.worked_ns);
	add(reader, line, "charged_ns", &sum.charged_ns);
	add(reader, line, "busy_cycles", &sum.busy_cycles);
	add(reader, line, "total_cycles", &sum.total_cycles);
	json_array_foreach(json_object_get(line, "events"), i, count)
		take_count(reader, count, &sum);
	if (!reader->bad)
		*outside_lcore(reader->run, lcore) = sum;
	return 0;
}

int
outside_take_traffic(struct line_reader *reader, const json_t *line,
		     struct lcore *lcore __rte_unused)
{
	uint64_t span_ns = line_number(reader, line, "span_ns");
	uint64_t received = line_number(reader, line, "received");
	uint64_t sent = line_number(reader, line, "sent");

	if (reader->wanted && !reader->bad)
		outside_add_traffic(reader->run, reader->process, span_ns, received, sent);
	return 0;
}
