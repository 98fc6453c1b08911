/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef ATTACH_H
#define ATTACH_H

/*
 * Observing a DPDK process that is already running, with nothing of ours in it. What is found comes
 * as the lines of a recording, which `record -p` stores and `top -p` reads at once.
 */

#include "observe/observer.h"
#include "telemetry/find.h"

/* How often attach_survey() should be called. */
#define ATTACH_SURVEY_NS 200000000

struct attach_settings {
	const char *events; /* NULL for the best that there are. */
	bool skips_ports; /* Telemetry is not asked for their statistics. */
	uint64_t interval_ns; /* Only for the first line: the caller ends each. */
	struct observer_settings observer;
};

struct attachment;

/* Exit with the reason, if it cannot be observed in this way. */
void attach_require(const struct application *application, const struct attach_settings *settings);

/*
 * Begin to observe, after attach_require(). The settings' text must outlast it.
 * *lines receives a new array: a recording's first line, and its names.
 */
struct attachment *attach_open(const struct application *application,
			       const struct attach_settings *settings, json_t **lines);

/* Look for lcores that have come or gone. False once the process has ended. */
bool attach_survey(struct attachment *attachment);

/* A new array of lines: all since the last call, as one interval. After the last, only close. */
json_t *attach_interval(struct attachment *attachment, bool is_last);

void attach_close(struct attachment *attachment);

#endif /* ATTACH_H */
