/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/folders.h"
#include "base/text.h"
#include "commands.h"
#include "read/input.h"
#include "record/record.h"
#include "report/formats.h"
#include "store/names.h"
#include "store/store.h"

/* Makes the folders above it too. Returns its absolute path, as the application may move. */
static char *
make_folder(const char *given)
{
	char *path = cli_format("%s/", given), *absolute;
	int ret = pmu_make_folders(given);

	if (ret < 0)
		cli_fail("cannot make %s: %s.", given, strerror(-ret));
	absolute = access(path, W_OK | X_OK) == 0 ? realpath(path, NULL) : NULL;
	if (absolute == NULL)
		cli_fail("cannot record into %s: %s.", given, strerror(errno));
	free(path);
	return absolute;
}

/* Their names. How many there are would not show a new one, as a limit makes older ones go. */
static json_t *
list_recordings(const char *folder)
{
	struct run *run = run_create(NULL);
	json_t *paths = input_recordings(run, folder), *names = cli_need(json_object()), *path;
	struct pmu_segment_name segment;
	size_t i;

	json_array_foreach(paths, i, path) {
		const char *name = strrchr(json_string_value(path), '/') + 1;

		json_object_set_new_nocheck(
			names, pmu_segment_name_parse(name, &segment) ? segment.recording : name,
			json_true());
	}
	json_decref(paths);
	run_free(run);
	return names;
}

/* A program may have an older copy of the library linked in, which the settings mean nothing to. */
static void
note_unlimited(json_t *now, const json_t *earlier)
{
	const char *name;
	json_t *value;

	if (getenv("RTE_PMU_MAX_SIZE") == NULL && getenv("RTE_PMU_MAX_AGE") == NULL)
		return;
	json_object_foreach(now, name, value)
		if (json_object_get(earlier, name) == NULL && strncmp(name, "pmu-2", 5) == 0 &&
		    strstr(name, ".jsonl") != NULL)
			cli_note(
				"%s was written with no limit. If the program has an older copy of "
				"the library, link it again.",
				name);
}

/* It frees the earlier names. */
static bool
has_new_recording(const char *folder, json_t *earlier)
{
	json_t *now = list_recordings(folder);
	size_t count = json_object_size(earlier);
	bool is_new;

	note_unlimited(now, earlier);
	is_new = json_object_update(earlier, now) < 0 || json_object_size(earlier) > count;
	json_decref(now);
	json_decref(earlier);
	return is_new;
}

static void
explain_no_packets(const json_t *summary)
{
	json_t *region;
	double items = 0;
	size_t i;

	json_array_foreach(doc_at(summary, "regions"), i, region)
		items += doc_number(region, "items");
	if (items == 0)
		cli_note("no packets were measured: %s",
			 i > 0 ? "every poll was empty." :
			 json_array_size(doc_at(summary, "ports")) > 0 ?
				 "ports were started, but no lcore polled them. With dpdk-testpmd, "
				 "forwarding must be started, and it ends at once if its input is "
				 "closed (give it --stats-period)." :
				 "the application started no port and used no other queue that "
				 "the plugin can see, such as a vhost, crypto or event device's.");
}

static void
explain_no_recording(const char *program, bool has_reason, int status)
{
	if (has_reason) {
		cli_note("nothing was measured.");
		return;
	}
	cli_note("nothing was measured: no process of %s got through rte_eal_init() with the "
		 "plugin.",
		 program);
	if (status == 0)
		fputs("It may not use DPDK, may have cleared its environment (as sudo does), or "
		      "may\n"
		      "start a program that has DPDK linked statically and hides its symbols.\n",
		      stderr);
}

static int
print_report(const char *folder, const char *format, bool has_reason)
{
	json_t *summary =
		report_run(folder, cli_choice("--format", format, report_formats), NULL, NULL);

	if (summary == NULL)
		return EXIT_USAGE;
	if (!has_reason)
		explain_no_packets(summary);
	json_decref(summary);
	return EXIT_SUCCESS;
}

struct settings {
	char *events;
	const char *sample;
	bool stacks;
	const char *folder;
	const char *format;
	unsigned int sparse;
	int64_t duration;
	struct observer_settings observer;
	/* An application that we run takes these from its environment instead. */
	uint64_t interval_ns;
	struct pmu_limits limits;
	/* For -p. */
	pid_t pid;
	bool is_outside, skips_ports;
	const char *plugins_option; /* One that was given, and that only the plugin can follow. */
};

static int64_t
duration_of(const char *option, const char *value, int64_t least)
{
	int64_t ns;

	if (!pmu_parse_duration(value, NS_PER_SECOND, &ns) || ns < least)
		cli_usage("%s takes a time such as 5, 2.5s or 500ms, not \"%s\".", option, value);
	return ns;
}

static uint64_t
set_interval(const char *value)
{
	int64_t ms = duration_of("--interval", value, 0) / 1000000;
	char text[32];

	if (ms < PMU_INTERVAL_MIN_MS || ms > PMU_INTERVAL_MAX_MS)
		cli_usage("--interval must be from 10ms to an hour.");
	snprintf(text, sizeof(text), "%lldms", (long long)ms);
	setenv("RTE_PMU_INTERVAL", text, 1);
	return ms * 1000000;
}

static uint64_t
set_stall(const char *value)
{
	int64_t ns;

	if (!pmu_parse_stall(value, &ns))
		cli_usage("--stall takes " PMU_STALL_RANGE ", not \"%s\".", value);
	setenv("RTE_PMU_STALL", value, 1);
	return ns;
}

static uint64_t
look_of(const char *value)
{
	int64_t ns;

	if (!pmu_parse_duration(value, 0, &ns) || ns < OBSERVER_MIN_LOOK_NS ||
	    ns > OBSERVER_MAX_LOOK_NS)
		cli_usage("--look takes a time from 20us to 10ms, not \"%s\".", value);
	return ns;
}

static void
set_limit(struct pmu_limits *limits, const char *option, const char *setting, const char *value,
	  const char *(*set)(struct pmu_limits *limits, const char *text))
{
	const char *wanted = set(limits, value);

	if (wanted != NULL)
		cli_usage("%s takes %s, not \"%s\".", option, wanted, value);
	setenv(setting, value, 1);
}

static void
parse_options(int argc, char **argv, struct settings *settings)
{
	static const struct option options[] = {
		{ "events", required_argument, NULL, 'e' },
		CLI_VENDOR_EVENTS_OPTION,
		{ "sample", required_argument, NULL, 's' },
		{ "stacks", no_argument, NULL, 'k' },
		{ "sparse", required_argument, NULL, 'n' },
		{ "exact", no_argument, NULL, 'x' },
		{ "stall", required_argument, NULL, 'T' },
		{ "look", required_argument, NULL, 'l' },
		{ "no-causes", no_argument, NULL, 'C' },
		{ "duration", required_argument, NULL, 'd' },
		{ "interval", required_argument, NULL, 'i' },
		{ "max-size", required_argument, NULL, 'M' },
		{ "max-age", required_argument, NULL, 'A' },
		{ "pid", required_argument, NULL, 'p' },
		{ "outside", no_argument, NULL, 'O' },
		{ "no-port-stats", no_argument, NULL, 'N' },
		{ "output", required_argument, NULL, 'o' },
		{ "read-stats", no_argument, NULL, 'R' },
		{ "format", required_argument, NULL, 'f' },
		{ NULL },
	};
	int option;

	while ((option = cli_option(argc, argv, "+e:o:p:", options)) != -1) {
		for (const struct option *known = options; known->name != NULL; known++)
			if (known->val == option &&
			    (option == 'n' || option == 'x' || option == 'R'))
				settings->plugins_option = known->name;
		if (option == 'e')
			cli_append(&settings->events, optarg);
		else if (option == 's')
			settings->sample = optarg;
		else if (option == 'k')
			settings->stacks = true;
		else if (option == 'n')
			settings->sparse =
				RTE_MAX(cli_integer("--sparse", optarg, 1 << 30), UINT64_C(1));
		else if (option == 'x')
			setenv("RTE_PMU_EXACT", "1", 1);
		else if (option == 'T')
			settings->observer.stall_ns = set_stall(optarg);
		else if (option == 'l')
			settings->observer.look_ns = look_of(optarg);
		else if (option == 'C')
			settings->observer.causes = false;
		else if (option == 'd')
			settings->duration = duration_of("--duration", optarg, 1);
		else if (option == 'i')
			settings->interval_ns = set_interval(optarg);
		else if (option == 'M')
			set_limit(&settings->limits, "--max-size", "RTE_PMU_MAX_SIZE", optarg,
				  pmu_limits_set_size);
		else if (option == 'A')
			set_limit(&settings->limits, "--max-age", "RTE_PMU_MAX_AGE", optarg,
				  pmu_limits_set_age);
		else if (option == 'R')
			setenv("RTE_PMU_READ_STATS", "1", 1);
		else if (option == 'p')
			settings->pid = cli_pid(optarg);
		else if (option == 'N')
			settings->is_outside = settings->skips_ports = true;
		else if (option == 'O')
			settings->is_outside = true;
		else if (option == 'o')
			settings->folder = optarg;
		else
			settings->format = optarg;
	}
	cli_choice("--format", settings->format, report_formats);
	if (optind == argc && settings->pid == 0)
		cli_usage("record needs an application to run, after \"--\", or -p PID.");
	if (optind < argc && settings->pid != 0)
		cli_usage("record takes -p PID or an application to run, not both.");
	if (settings->is_outside && settings->pid == 0)
		cli_usage("--%s is only for -p.",
			  settings->skips_ports ? "no-port-stats" : "outside");
	if (settings->is_outside && settings->plugins_option != NULL)
		cli_usage("--%s needs the plugin, which is not used from outside.",
			  settings->plugins_option);
	if (settings->folder != NULL && settings->folder[0] == '\0')
		cli_usage("-o needs a folder.");
}

/* A new string. *earlier receives the names of the recordings that it has. */
static char *
open_folder(const char *given, json_t **earlier)
{
	char default_folder[64], *folder;
	time_t now = time(NULL);

	strftime(default_folder, sizeof(default_folder), "dpdk-pmu-%Y%m%d-%H%M%S", localtime(&now));
	folder = make_folder(given ?: default_folder);
	*earlier = list_recordings(folder);
	if (json_object_size(*earlier) > 0)
		cli_note("%s has recordings already. "
			 "They are kept, and the report will cover them too.",
			 folder);
	return folder;
}

/* Choose what the plugin is to count and sample, and put that into the environment. */
static void
set_up_measuring(struct settings *settings)
{
	settings->observer.slow_events = setup_events(settings->events, settings->sparse);
	if (settings->sample != NULL)
		setup_sampling(settings->sample);
}

/* -p: through the process's dormant plugin if it has one that can answer, and else from outside. */
static int
record_running(struct settings *settings)
{
	struct running_request request = { .limits = settings->limits,
					   .duration_ns = settings->duration,
					   .is_folder_new = settings->folder == NULL };
	int plugin, status;
	json_t *earlier;
	bool is_whole;
	char *folder;

	application_of(settings->pid, &request.application);
	plugin = settings->is_outside ? -1 : dormant_find(&request.application);
	if (plugin >= 0 && application_is_stopped(&request.application))
		cli_fail("%s is stopped, so its plugin cannot be switched on. --outside observes "
			 "the process without it.",
			 application_name(&request.application));
	if (plugin >= 0)
		set_up_measuring(settings);
	request.settings = (struct attach_settings){ settings->events, settings->skips_ports,
						     settings->interval_ns, settings->observer };
	if (plugin < 0)
		attach_require(&request.application, &request.settings);
	if (plugin < 0 && settings->plugins_option != NULL)
		cli_usage(
			"--%s needs the plugin, which this process does not have as a dormant one.",
			settings->plugins_option);
	folder = open_folder(settings->folder, &earlier);
	is_whole = plugin >= 0 ? session_record(&request, plugin, folder) :
				 running_record(&request, folder);
	cli_note("the run is in %s.", folder);
	status = print_report(folder, settings->format, true);
	json_decref(earlier);
	free(folder);
	return is_whole ? status : EXIT_USAGE;
}

static int
record(int argc, char **argv)
{
	struct settings settings = { .format = "text",
				     .interval_ns = NS_PER_SECOND,
				     .observer = { .causes = true,
						   .look_ns = OBSERVER_LOOK_NS,
						   .stall_ns = PMU_STALL_DEFAULT_NS } };
	struct observers *observers;
	const char *inherited = getenv("RTE_PMU_EVENTS");
	int status, reported = EXIT_USAGE;
	bool has_reason;
	json_t *earlier;
	char *folder;

	parse_options(argc, argv, &settings);
	argv += optind;
	if (settings.events == NULL && inherited != NULL && inherited[0] != '\0')
		settings.events = cli_format("%s", inherited);
	if (settings.stacks && settings.sample == NULL)
		settings.sample = observer_default_sample();
	settings.observer.sample = settings.sample;
	if (settings.pid != 0) {
		status = record_running(&settings);
		free(settings.events);
		return status;
	}
	set_up_measuring(&settings);
	free(settings.events);
	setup_plugin(argv[0]);
	folder = open_folder(settings.folder, &earlier);
	setenv("RTE_PMU_RECORD", folder, 1);

	observers = observers_start(&settings.observer);
	reasons_listen();
	status = launch(argv, folder, settings.duration,
			strcmp(settings.format, "text") != 0 && !isatty(STDOUT_FILENO));
	observers_finish(observers);
	has_reason = reasons_finish();
	if (has_new_recording(folder, earlier)) {
		cli_note("the run is in %s.", folder);
		reported = print_report(folder, settings.format, has_reason);
	} else {
		explain_no_recording(argv[0], has_reason, status);
		if (settings.folder == NULL)
			rmdir(folder);
	}
	free(folder);
	return status != 0 ? status : reasons_have_loss() ? EXIT_USAGE : reported;
}

const struct command record_command = {
	.name = "record",
	.summary = "run a DPDK application as it is, and report its cost per packet",
	.help = "Usage: dpdk-pmu record [OPTIONS] -- APPLICATION [ARGUMENTS]\n"
		"       dpdk-pmu record [OPTIONS] -p PID\n\n"
		"Run an application with the ethdev plugin, and print the report when it ends.\n"
		"Its arguments and terminal are its own, and a failing status is passed on.\n"
		"With -p, observe one that is running, until Ctrl-C. It runs on. If it has a\n"
		"dormant plugin, that is switched on meanwhile.\n\n"
		"  -p, --pid PID          any DPDK process, of any release or container\n"
		"  -e, --events EVENTS    what to count (default: the best cheap events here);\n"
		"                         @all gives every metric, with sets taking turns\n"
		"  --vendor-events DIR    Intel's perfmon or Linux's pmu-events\n"
		"  --sample EVENT/PERIOD  sample the lcores' call stacks, such as cycles/1000003\n"
		"  --stacks               the same, 1,000 times a second, with no need of a PMU\n"
		"  --sparse N             read events that cost a system call or a trap in one "
		"call of N\n"
		"  --exact                time every call, not a sample; it costs more\n"
		"  --stall TIME           how long a stall is, from 10us (default: 100us)\n"
		"  --look TIME            how often the observer looks for stalls (default: "
		"1.5ms)\n"
		"  --no-causes            do not observe the lcores for the causes of stalls\n"
		"  --duration TIME        end the application this long after its first queue "
		"starts,\n"
		"                         or with -p, observe for this long\n"
		"  --interval TIME        how often figures are written (default: 1s)\n"
		"  --max-size SIZE        the most that the folder may hold, such as 500M\n"
		"  --max-age TIME         keep only a summary of what is older, such as 30d\n"
		"  --read-stats           read drops from any driver, also in a static program\n"
		"  --outside              with -p, leave a dormant plugin off\n"
		"  --no-port-stats        with -p, do not ask telemetry for packets and drops\n"
		"  -o, --output DIR       where the run goes (default: dpdk-pmu-DATE-TIME)\n"
		"  --format FORMAT        of the report: text (the default), json, csv or html\n\n"
		"When json, csv or html goes to a file or pipe, "
		"the application prints to stderr.\n",
	.run = record,
};
