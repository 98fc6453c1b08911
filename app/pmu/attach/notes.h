/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef ATTACH_NOTES_H
#define ATTACH_NOTES_H

/* Sentences for the report's warnings. Only the first with each id is kept. */

#include "cli.h"

struct notes {
	json_t *said; /* Its keys are the ids so far. */
	json_t *lines; /* For the next interval. */
};

/* It frees the text. */
static inline void
notes_add(struct notes *notes, const char *id, char *text)
{
	if (json_object_get(notes->said, id) == NULL)
		json_array_append_new(notes->lines,
				      cli_need(json_pack("{ss ss so}", "type", "note", "id", id,
							 "text", cli_json_string(text))));
	json_object_set_new(notes->said, id, json_true());
	free(text);
}

#define NOTE(notes, id, ...) notes_add(notes, id, cli_format(__VA_ARGS__))

#endif /* ATTACH_NOTES_H */
