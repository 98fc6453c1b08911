/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* A process with nothing of ours in it. Each look is one interval of what `record -p` would write.
 */

#include <unistd.h>

#include "read/input.h"
#include "read/lines.h"
#include "top/top.h"

struct outside {
	struct input input;
	struct attachment *attachment;
	struct line_reader reader;
	json_t *summary;
};

static void
take_lines(struct outside *outside, json_t *lines)
{
	const json_t *line;
	size_t i;

	json_array_foreach(lines, i, line)
		if (line_take(&outside->reader, line) < 0)
			cli_fail("%s", outside->reader.run->error);
	json_decref(lines);
}

static json_t *
look(struct input *input)
{
	struct outside *outside = container_of(input, struct outside, input);
	struct run *run = outside->reader.run;
	json_t *view = view_create();

	if (!outside->reader.ended) {
		bool has_ended = !attach_survey(outside->attachment);

		/* There are no totals from before we came, so the first view is a short interval.
		 */
		if (outside->summary == NULL)
			usleep(ATTACH_SURVEY_NS / 1000);
		take_lines(outside, attach_interval(outside->attachment, has_ended));
		input->has_interval = outside->summary != NULL;
		json_decref(outside->summary);
		outside->summary = summary_create(run, false);
		run_restart(run);
		run->start = run->end;
	}
	view_add(view, outside->summary, outside->reader.ended ? "ended" : RUNNING, false);
	return view;
}

static void
close_input(struct input *input)
{
	struct outside *outside = container_of(input, struct outside, input);

	attach_close(outside->attachment);
	run_free(outside->reader.run);
	json_decref(outside->summary);
	free(outside);
}

struct input *
outside_input(const struct application *application, const struct attach_settings *settings,
	      const struct filter *filter)
{
	struct outside *outside = cli_need(calloc(1, sizeof(*outside)));
	struct run *run = run_create(filter);
	struct header header;
	json_t *lines;

	attach_require(application, settings);
	outside->input = (struct input){ .look = look, .close = close_input };
	outside->attachment = attach_open(application, settings, &lines);
	header = recording_header(json_array_get(lines, 0));
	outside->reader =
		(struct line_reader){ run, run_process(run, application->prefix, &header) };
	outside->reader.path = outside->reader.process->header.program;
	json_array_remove(lines, 0);
	take_lines(outside, lines);
	return &outside->input;
}
