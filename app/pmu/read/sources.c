/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <string.h>

#include "model/sources.h"
#include "read/sources.h"

/*
 * The plugin's sources that have more than "queues", or whose queues are at an edge. An application
 * may have a source of the same name, so the plugin marks its lines.
 */
static const struct source_reader {
	const char *name;
	void (*take)(struct line_reader *reader, const json_t *data);
	bool is_edge;
} readers[] = {
	{ "ring", ring_take },
	{ "vhost", .is_edge = true },
};

static void
take_notes(struct line_reader *reader, const char *id, const json_t *notes)
{
	const json_t *note;
	size_t i;

	json_array_foreach(notes, i, note)
		if (json_is_string(note))
			RUN_WARN(reader->run, id, "{detail}", json_string_value(note),
				 .lasting = true);
}

static void
take_plugins(struct line_reader *reader, const char *name, const json_t *data)
{
	struct source_reader own = { name };

	for (size_t i = 0; i < RTE_DIM(readers); i++)
		if (strcmp(readers[i].name, name) == 0)
			own = readers[i];
	queues_take(reader, name, json_object_get(data, "queues"), own.is_edge);
	if (own.take != NULL)
		own.take(reader, data);
}

void
source_take(struct line_reader *reader, const char *name, json_t *data)
{
	const json_t *notes = json_object_get(data, "notes");

	/* These two were written before there was a mark. */
	if (strcmp(name, "ethdev") == 0) {
		take_notes(reader, "ethdev-note", notes);
		if (reader->wanted)
			ethdev_take(reader, data);
	} else if (strcmp(name, "host") == 0 && json_is_array(notes)) {
		take_notes(reader, "host-note", notes);
	} else if (reader->wanted && json_is_true(json_object_get(data, "plugin"))) {
		take_plugins(reader, name, data);
	} else if (reader->wanted) {
		sources_add(reader->run, reader->process, name, reader->end, data, false);
	}
}
