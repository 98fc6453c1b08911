/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef TOP_H
#define TOP_H

/*
 * An input fills the model and hands its summaries to a view, which is what every format draws:
 * the summary's "lcores", "regions", "region_totals", "ports" and "warnings", and "processes",
 * each with its "state" and the times that its figures cover. doc/top.md has the keys.
 */

#include <stdio.h>

#include "attach/attach.h"
#include "model/summary.h"

#define RUNNING "running"

struct input {
	/*
	 * A new view. The first has the totals so far, and each later one what has happened since,
	 * or the same again if there is no news. Only the first call exits on a failure.
	 */
	json_t *(*look)(struct input *input);
	void (*close)(struct input *input);
	bool has_interval; /* No running process in the last view still shows its first totals. */
	bool paced; /* The application sets the intervals, so an early look costs nothing. */
};

struct telemetry_wish {
	pid_t pid; /* These two are as for application_choose(). */
	const char *prefix;
	const struct filter *filter;
	bool detail;
};

/*
 * telemetry.c, outside.c and follow.c. With detail, figures have their histograms. The first gives
 * NULL, and the application, if that can only be seen from outside.
 */
struct input *telemetry_input(const struct telemetry_wish *wish, struct application *application);
struct input *outside_input(const struct application *application,
			    const struct attach_settings *settings, const struct filter *filter);
struct input *follow_input(const char *path, const struct filter *filter, bool detail);

/* view.c */
json_t *view_create(void);

/* Add the summary of one process. With joins, it is the other recording of the one added last. */
void view_add(json_t *view, const json_t *summary, const char *state, bool joins);
bool view_is_running(const json_t *view);

/* sockets.c: add a summary's, for its process, unless the view has them from another. */
void view_add_sockets(json_t *view, const json_t *summary, const json_t *process, bool joins);

/* panel.c, prometheus.c and screen.c */
void top_panel(FILE *f, const json_t *view, unsigned int columns);
void top_prometheus(const json_t *view);
void top_screen(struct input *input, int64_t interval_ns);

#endif /* TOP_H */
