/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <stdarg.h>

#include "cli.h"
#include "observe/part.h"
#include "stats/board.h"

void
scene_say(struct scene *scene, json_t *line)
{
	const struct observer_target *target = &scene->target;

	if (target->sink != NULL ? !target->sink(target->arg, line) :
				   pmu_board_put_line(target->board, line) < 0)
		scene->lines_dropped++;
	json_decref(line);
}

void
scene_note(struct scene *scene, const char *id, const char *format, ...)
{
	char text[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	scene_say(scene, cli_need(json_pack("{ss ss so}", "type", "note", "id", id, "text",
					    cli_json_string(text))));
}
