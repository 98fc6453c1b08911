/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "commands.h"
#include "text.h"
#include "top/top.h"

#define INTERVAL_LEAST_NS (PMU_INTERVAL_MIN_MS * INT64_C(1000000))
#define INTERVAL_MOST_NS (PMU_INTERVAL_MAX_MS * INT64_C(1000000))
#define GLANCE_NS (NS_PER_SECOND / 20)

enum format {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_PROMETHEUS
};

struct request {
	const char *prefix, *run;
	pid_t pid;
	enum format format;
	int64_t interval_ns; /* 0 if it was not given. */
	bool once;
	/* For a process that is seen from outside. */
	char *events;
	bool stacks, skips_ports;
	struct filter filter;
};

static void
pause_for(int64_t ns)
{
	nanosleep(&(struct timespec){ ns / NS_PER_SECOND, ns % NS_PER_SECOND }, NULL);
}

static void
print_view(const struct request *request, const json_t *view)
{
	if (request->format == FORMAT_PROMETHEUS) {
		top_prometheus(view);
	} else if (request->format == FORMAT_TEXT) {
		top_panel(stdout, view, TEXT_COLUMNS);
		fputs(request->once ? "" : "\n", stdout);
	} else if (request->once) {
		cli_json_print(view);
	} else {
		json_dumpf(view, stdout, JSON_COMPACT | CLI_JSON_FLAGS);
		putchar('\n');
	}
}

/* With no screen: each interval in turn, until nothing is running. */
static void
print_views(const struct request *request, struct input *input)
{
	int64_t wait = request->interval_ns > 0 ? request->interval_ns :
		       input->paced		? GLANCE_NS :
						  NS_PER_SECOND;
	json_t *view = input->look(input), *printed = NULL;

	if (json_array_size(doc_at(view, "processes")) == 0)
		cli_fail("%s has no recording (*.jsonl). "
			 "top cannot follow a DPDK trace: use report.",
			 request->run);
	for (;;) {
		bool last = !view_is_running(view) || request->format == FORMAT_PROMETHEUS;

		if (last || (input->has_interval && !json_equal(view, printed))) {
			print_view(request, view);
			if (last || request->once || fflush(stdout) != 0)
				break;
			json_decref(printed);
			printed = json_incref(view);
		}
		pause_for(wait);
		json_decref(view);
		view = input->look(input);
	}
	json_decref(printed);
	json_decref(view);
}

static void
parse(int argc, char **argv, struct request *request)
{
	static const struct option options[] = {
		{ "file-prefix", required_argument, NULL, 'P' },
		{ "pid", required_argument, NULL, 'p' },
		{ "interval", required_argument, NULL, 'i' },
		{ "format", required_argument, NULL, 'f' },
		{ "once", no_argument, NULL, '1' },
		{ "events", required_argument, NULL, 'e' },
		{ "stacks", no_argument, NULL, 'k' },
		{ "no-port-stats", no_argument, NULL, 'N' },
		{ "lcore", required_argument, NULL, 'L' },
		{ "region", required_argument, NULL, 'R' },
		{ NULL },
	};
	static const char *const formats[] = { "text", "json", "prometheus", NULL };
	int option;

	while ((option = cli_option(argc, argv, "e:p:", options)) != -1) {
		if (option == 'P')
			request->prefix = optarg;
		else if (option == 'p')
			request->pid = cli_pid(optarg);
		else if (option == 'f')
			request->format = cli_choice("--format", optarg, formats);
		else if (option == 'e')
			cli_append(&request->events, optarg);
		else if (option == 'k')
			request->stacks = true;
		else if (option == 'N')
			request->skips_ports = true;
		else if (option == '1')
			request->once = true;
		else if (!filter_option(&request->filter, option, optarg) &&
			 (!pmu_parse_duration(optarg, NS_PER_SECOND, &request->interval_ns) ||
			  request->interval_ns < INTERVAL_LEAST_NS ||
			  request->interval_ns > INTERVAL_MOST_NS))
			cli_usage("--interval takes a time from 10ms to 1h, not \"%s\".", optarg);
	}
	if (argc - optind + (request->prefix != NULL) + (request->pid != 0) > 1)
		cli_usage("top takes one RUN, or --file-prefix, or -p.");
	request->run = argv[optind];
}

static struct input *
open_input(const struct request *request)
{
	const struct attach_settings settings = {
		.events = request->events,
		.skips_ports = request->skips_ports,
		.interval_ns = request->interval_ns ?: NS_PER_SECOND,
		.observer = { .causes = true,
			      .look_ns = OBSERVER_LOOK_NS,
			      .stall_ns = PMU_STALL_DEFAULT_NS,
			      .sample = request->stacks ? observer_default_sample() : NULL },
	};
	bool detail = request->format == FORMAT_PROMETHEUS;
	struct application application;
	struct input *input;

	if (request->run != NULL)
		input = follow_input(request->run, &request->filter, detail);
	else
		input = telemetry_input(&(struct telemetry_wish){ request->pid, request->prefix,
								  &request->filter, detail },
					&application);
	if (input != NULL && (request->events != NULL || request->stacks || request->skips_ports))
		cli_usage("-e, --stacks and --no-port-stats are only for a process that is seen "
			  "from outside, having no dpdk-pmu in it.");
	return input ?: outside_input(&application, &settings, &request->filter);
}

static int
top(int argc, char **argv)
{
	static struct request request;
	struct input *input;

	parse(argc, argv, &request);
	input = open_input(&request);
	if (request.format == FORMAT_TEXT && !request.once && isatty(STDIN_FILENO) &&
	    isatty(STDOUT_FILENO))
		top_screen(input, request.interval_ns > 0 ? request.interval_ns : NS_PER_SECOND);
	else
		print_views(&request, input);
	input->close(input);
	return EXIT_SUCCESS;
}

const struct command top_command = {
	.name = "top",
	.summary = "watch a running application's lcores and regions",
	.help = "Usage: dpdk-pmu top [OPTIONS] [-p PID | --file-prefix PREFIX | RUN]\n\n"
		"Show packet rate, drops, busy share, cost per packet, p99 and metrics, live.\n"
		"They come from the application's telemetry, or from the recordings being\n"
		"written in the folder RUN, which is the way to see a secondary process.\n\n"
		"  -p, --pid PID     the application, of any prefix, user or container\n"
		"  --file-prefix P   the application's, as given to EAL (default: rte, or else\n"
		"                    the machine's one DPDK process)\n"
		"  --interval TIME   between updates (default 1s), at least a recording's own\n"
		"  --format FORMAT   text (the default), json, or prometheus for totals, once\n"
		"  --once            print one interval and exit\n" FILTER_PLACE_HELP "\n"
		"A process with no dpdk-pmu in it is observed from outside, as by record -p:\n"
		"  -e, --events EVENTS  what to count\n"
		"  --stacks             sample it, and show the hottest functions\n"
		"  --no-port-stats      do not ask its telemetry for packets and drops\n",
	.run = top,
};
