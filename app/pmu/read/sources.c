/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <string.h>

#include "model/sources.h"
#include "read/sources.h"

/* The plugins' sources. Each may also have "notes", which are sentences for the user. */
static const struct source_reader {
	const char *name;
	const char *note_id;
	void (*take)(struct line_reader *reader,
		     const json_t *data); /* NULL if it has only notes. */
} readers[] = {
	{ "ethdev", "ethdev-note", ethdev_take },
	{ "host", "host-note" },
};

void
source_take(struct line_reader *reader, const char *name, json_t *data)
{
	const json_t *note;
	size_t i;

	for (const struct source_reader *own = readers; own < readers + RTE_DIM(readers); own++) {
		if (strcmp(own->name, name) != 0)
			continue;
		json_array_foreach(json_object_get(data, "notes"), i, note)
			if (json_is_string(note))
				RUN_WARN(reader->run, own->note_id, "{detail}",
					 json_string_value(note), .lasting = true);
		/* Without the notes that the plugin's has, it is an application's. */
		if (own->take == NULL && !json_is_array(json_object_get(data, "notes")))
			break;
		if (reader->wanted && own->take != NULL)
			own->take(reader, data);
		return;
	}
	if (reader->wanted)
		sources_add(reader->run, reader->process, name, reader->end, data);
}
