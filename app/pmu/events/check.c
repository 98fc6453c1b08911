/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Whether this machine is ready, found by real opens and reads. */

#include <errno.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include <rte_pmu_counter.h>

#include "commands.h"
#include "text.h"

#define DEFAULT_EVENTS "cycles,instructions,page-faults"
/* Descriptors that EAL and an application need for themselves. */
#define SPARE_FILES 64

struct findings {
	json_t *events;
	json_t *obstacles; /* Each stops an event from counting, or slows its reads. */
	json_t *advice;
	unsigned int nb_files;
	unsigned int nb_pages;
};

static const char *const paths[] = {
	[RTE_PMU_PATH_NONE] = "none",
	[RTE_PMU_PATH_DIRECT] = "direct",
	[RTE_PMU_PATH_PAGE] = "user page",
	[RTE_PMU_PATH_SYSCALL] = "read(2)",
};

static const char *
without_name(const char *message)
{
	const char *rest = strstr(message, ": ");

	return rest != NULL ? rest : message;
}

/* Once, however many events it holds back. */
static void
add_obstacle(struct findings *findings, const char *message)
{
	const json_t *known;
	size_t i;

	json_array_foreach(findings->obstacles, i, known)
		if (strcmp(without_name(json_string_value(known)), without_name(message)) == 0)
			return;
	json_array_append_new(findings->obstacles, cli_json_string(message));
}

static void
add_trial(const struct rte_pmu_trial *trial, void *arg)
{
	struct findings *findings = arg;
	json_t *row = json_pack("{so sb ss}", "name", cli_json_string(trial->name), "countable",
				trial->status == 0, "path", paths[trial->path]);
	char message[2048];

	if (trial->status == -EINVAL)
		cli_fail("%s", trial->note);
	if (trial->status == 0) {
		json_object_set_new(row, "pmu", cli_json_string(trial->pmu));
		json_object_set_new(row, "cost_ns", json_real(trial->cost_ns));
		findings->nb_files += strcmp(trial->pmu, "dpdk") != 0;
		findings->nb_pages +=
			strcmp(trial->pmu, "dpdk") != 0 && trial->path != RTE_PMU_PATH_SYSCALL;
	} else {
		json_object_set_new(row, "reason", cli_json_string(trial->note));
	}
	json_array_append_new(findings->events, row);
	snprintf(message, sizeof(message), "%s%s",
		 trial->status == 0 ? "Counts are true, but each read costs a system call. " : "",
		 trial->note);
	if (trial->note[0] != '\0')
		add_obstacle(findings, message);
}

/* The value of kernel.NAME, or JSON's null. */
static json_t *
sysctl_json(const char *name)
{
	char path[96];
	json_t *value;

	snprintf(path, sizeof(path), "/proc/sys/kernel/%s", name);
	value = json_load_file(path, JSON_DECODE_ANY, NULL);
	return value != NULL ? value : json_null();
}

/* What one thread can do says little about an lcore on every CPU. */
static json_t *
check_limits(struct findings *findings)
{
	long long cpus = sysconf(_SC_NPROCESSORS_ONLN), page_kb = getpagesize() / 1024;
	/* Regions take one more descriptor and page, to see preemptions. */
	long long files = cpus * (findings->nb_files + 1) + SPARE_FILES;
	long long locked_kb = cpus * (findings->nb_pages + 1) * page_kb, free_kb;
	json_t *limits = json_pack("{so so so so}", "perf_event_paranoid",
				   sysctl_json("perf_event_paranoid"), "perf_user_access",
				   sysctl_json("perf_user_access"), "nmi_watchdog",
				   sysctl_json("nmi_watchdog"), "perf_event_mlock_kb",
				   sysctl_json("perf_event_mlock_kb"));
	struct rlimit nofile, memlock;
	char message[256];

	getrlimit(RLIMIT_NOFILE, &nofile);
	getrlimit(RLIMIT_MEMLOCK, &memlock);
	json_object_set_new(limits, "open_files", json_integer((json_int_t)nofile.rlim_cur));
	json_object_set_new(limits, "locked_memory_kb",
			    memlock.rlim_cur == RLIM_INFINITY ?
				    json_string("unlimited") :
				    json_integer((json_int_t)(memlock.rlim_cur / 1024)));
	if (nofile.rlim_cur < (rlim_t)files) {
		snprintf(message, sizeof(message),
			 "An lcore on each of %lld CPUs needs about %lld descriptors, and "
			 "RLIMIT_NOFILE is %llu. Run \"ulimit -n %lld\".",
			 cpus, files, (unsigned long long)nofile.rlim_cur, files);
		add_obstacle(findings, message);
	}
	free_kb = cpus * get_integer(limits, "perf_event_mlock_kb");
	if (geteuid() != 0 && get_integer(limits, "perf_event_paranoid") >= 0 &&
	    locked_kb > free_kb && memlock.rlim_cur / 1024 < (rlim_t)(locked_kb - free_kb)) {
		snprintf(message, sizeof(message),
			 "An lcore on each of %lld CPUs needs %lld KiB of locked memory, and "
			 "RLIMIT_MEMLOCK is %llu KiB. Run \"ulimit -l %lld\".",
			 cpus, locked_kb, (unsigned long long)memlock.rlim_cur / 1024, locked_kb);
		add_obstacle(findings, message);
	}
	if (get_integer(limits, "nmi_watchdog") != 0)
		json_array_append_new(
			findings->advice,
			json_string("The NMI watchdog holds a counter, and interrupts "
				    "lcores. Run \"sysctl kernel.nmi_watchdog=0\"."));
	return limits;
}

static json_t *
core_pmu(int free_counters)
{
	struct rte_pmu_event *event = NULL;
	json_t *name = json_null();

	if (free_counters != -ENODEV &&
	    rte_pmu_event_resolve("cpu/config=0/", sched_getcpu(), &event) == 0)
		name = cli_json_string(event->pmu);
	rte_pmu_event_free(event);
	return name;
}

static void
print_messages(const char *title, const json_t *messages)
{
	const json_t *message;
	size_t i;

	json_array_foreach(messages, i, message) {
		if (i == 0)
			printf("\n%s\n", title);
		/* Not folded, so that a command in it can be copied. */
		fputs("  - ", stdout);
		text_put(stdout, json_string_value(message));
		putchar('\n');
	}
}

static void
print_text(json_t *out)
{
	json_t *pmu = json_object_get(out, "pmu"),
	       *counters = json_object_get(out, "free_counters");
	const char *key;
	json_t *value;
	size_t i;

	printf("%-22s", "core PMU");
	text_put(stdout, json_is_null(pmu) ? "none" : json_string_value(pmu));
	if (json_is_integer(counters))
		printf("\n%-22s%lld", "free counters", json_integer_value(counters));
	putchar('\n');
	json_object_foreach(json_object_get(out, "limits"), key, value) {
		if (json_is_integer(value))
			printf("%-22s%lld\n", key, json_integer_value(value));
		else if (json_is_string(value))
			printf("%-22s%s\n", key, json_string_value(value));
	}
	printf("\n%-44s%-12s%s\n", "EVENT", "READ PATH", "COST OF A READ");
	json_array_foreach(json_object_get(out, "events"), i, value) {
		text_put_padded(stdout, get_text(value, "name"), 43);
		if (get_flag(value, "countable"))
			printf(" %-12s%.0f ns\n", get_text(value, "path"),
			       get_number(value, "cost_ns"));
		else
			puts(" does not count");
	}
	print_messages("Obstacles:", json_object_get(out, "obstacles"));
	print_messages("Advice:", json_object_get(out, "advice"));
	printf("\n%s\n", get_flag(out, "ready") ? "Ready." : "Not ready.");
}

static int
check(int argc, char **argv)
{
	static const struct option options[] = {
		{ "events", required_argument, NULL, 'e' },
		CLI_VENDOR_EVENTS_OPTION,
		{ "format", required_argument, NULL, 'f' },
		{ NULL },
	};
	struct findings findings = { json_array(), json_array(), json_array(), 0, 0 };
	int json = 0, option, counters;
	char *events = NULL;
	json_t *limits, *out;
	bool ready;

	while ((option = cli_option(argc, argv, "e:", options)) != -1) {
		if (option == 'e')
			cli_append(&events, optarg);
		else
			json = cli_is_json(optarg);
	}
	if (optind < argc)
		cli_usage("check takes its events after -e, in quotes if they have blanks.");
	if (rte_pmu_event_try(events != NULL ? events : DEFAULT_EVENTS, add_trial, &findings) < 0 &&
	    json_array_size(findings.events) == 0)
		cli_fail("%s", rte_pmu_last_error());
	free(events);
	counters = rte_pmu_counter_count_avail();
	limits = check_limits(&findings);
	ready = json_array_size(findings.obstacles) == 0;
	out = json_pack("{sb so so so so so so}", "ready", ready, "pmu", core_pmu(counters),
			"free_counters", counters >= 0 ? json_integer(counters) : json_null(),
			"limits", limits, "events", findings.events, "obstacles",
			findings.obstacles, "advice", findings.advice);
	if (json)
		cli_json_print(cli_need(out));
	else
		print_text(cli_need(out));
	json_decref(out);
	return ready ? EXIT_SUCCESS : EXIT_PROBLEM;
}

const struct command check_command = {
	.name = "check",
	.summary = "find out whether this machine is ready to count",
	.help = "Usage: dpdk-pmu check [-e EVENTS] [--format text|json]\n\n"
		"Open and read events as an lcore would. Show the PMU, its free counters, the\n"
		"read path and its cost, and each obstacle with the command that mends it.\n"
		"The exit status is 1 if there is an obstacle.\n\n"
		"  -e, --events EVENTS  the events to try (default: " DEFAULT_EVENTS ")\n"
		"  --vendor-events DIR  Intel's perfmon or Linux's pmu-events\n"
		"  --format FORMAT      text (the default) or json\n",
	.run = check,
};
