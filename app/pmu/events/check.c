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

#include "arch/arch.h"
#include "commands.h"
#include "events/check.h"
#include "text.h"
#include "trials.h"

#define DEFAULT_EVENTS "cycles,instructions,page-faults"
/* Descriptors that EAL and an application need for themselves. */
#define SPARE_FILES 64

struct findings {
	json_t *events;
	json_t *obstacles; /* Each stops an event from counting, or slows its reads. */
	json_t *advice;
	bool by_default; /* The user named no events. */
	bool no_pmu, traps;
	unsigned int nb_files;
	unsigned int nb_pages;
};

static bool
is_said(const json_t *messages, const char *message)
{
	const json_t *known;
	size_t i;

	json_array_foreach(messages, i, known)
		if (trial_same_reason(json_string_value(known), message))
			return true;
	return false;
}

/* Once, however many events it holds back. */
static void
add_once(json_t *messages, const char *message)
{
	if (!is_said(messages, message))
		json_array_append_new(messages, cli_json_string(message));
}

static void
add_trial(const struct rte_pmu_trial *trial, void *arg)
{
	struct findings *findings = arg;
	char message[2048];

	if (trial->status == -EINVAL && trial->set == NULL)
		cli_fail("%s", trial->note);
	if (trial->status == 0) {
		findings->nb_files += strcmp(trial->pmu, "dpdk") != 0;
		findings->nb_pages +=
			strcmp(trial->pmu, "dpdk") != 0 && trial->path != RTE_PMU_PATH_SYSCALL;
	}
	json_array_append_new(findings->events, trial_json(trial));
	if (trial->status == 0 && trial->path == RTE_PMU_PATH_DIRECT && trial->is_costly) {
		/* No obstacle, since only the host could mend it. */
		findings->traps = true;
		add_once(findings->advice,
			 "A hypervisor or firmware serves each read of a counter's register. "
			 "record then measures these events sparsely, as estimates. In a program, "
			 "call rte_pmu_region_set_sparse(), or set RTE_PMU_SPARSE.");
	} else if (trial->status == 0 && trial->path == RTE_PMU_PATH_SYSCALL &&
		   trial->note[0] != '\0') {
		snprintf(message, sizeof(message),
			 "Counts are true, but each read costs a system call. %s", trial->note);
		add_once(findings->obstacles, message);
	} else if (trial->status == -ENODEV && findings->by_default && findings->no_pmu) {
		/* Nobody asked for the event, nothing here would mend it, and record does without.
		 */
		add_once(findings->advice, trial->note);
	} else if (trial->status < 0) {
		add_once(findings->obstacles, trial->note);
	}
}

/* A hypervisor's filter, or a code that the core lacks, gives no error: only a count of 0. */
static void
check_counting(struct findings *findings, const char *events)
{
	json_t *said = cli_need(json_object()), *row;
	size_t i;

	json_array_foreach(findings->events, i, row) {
		const char *name = get_text(row, "name");
		char *text = trial_spelling(name, events);
		uint64_t count;
		bool ran = get_flag(row, "countable") && probe_count(text, &count);
		bool sure = probe_must_count(text);

		free(text);
		if (!ran)
			continue;
		json_object_set_new(row, "stays_at_zero", json_boolean(count == 0));
		/* Several sets may have it. */
		if (count != 0 || get_flag(said, name))
			continue;
		json_object_set_new(said, name, json_true());
		text = cli_format("%s: it opens, but stayed at 0 under a load %s", name,
				  sure ? "that is sure to cause it. Reports would show a false 0. "
					 "A hypervisor may be filtering it, as on cloud instances "
					 "smaller than a socket." :
					 "of arithmetic, branches and cache misses. That is right "
					 "for a rare event, but this PMU may not count it at all.");
		json_array_append_new(sure ? findings->obstacles : findings->advice,
				      cli_json_string(text));
		free(text);
	}
	json_decref(said);
}

static json_t *
check_sockets(struct findings *findings, const char *events)
{
	json_t *rows = sockets_try(events, true), *row;
	size_t i;

	json_array_foreach(rows, i, row) {
		char *obstacle = sockets_obstacle(row);

		if (obstacle != NULL)
			add_once(findings->obstacles, obstacle);
		free(obstacle);
	}
	return rows;
}

/* The value of kernel.NAME, or JSON's null. */
static json_t *
sysctl_json(const char *name)
{
	return machine_file("/proc/sys/kernel/%s", name);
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
		add_once(findings->obstacles, message);
	}
	free_kb = cpus * get_integer(limits, "perf_event_mlock_kb");
	if (geteuid() != 0 && get_integer(limits, "perf_event_paranoid") >= 0 &&
	    locked_kb > free_kb && memlock.rlim_cur / 1024 < (rlim_t)(locked_kb - free_kb)) {
		snprintf(message, sizeof(message),
			 "An lcore on each of %lld CPUs needs %lld KiB of locked memory, and "
			 "RLIMIT_MEMLOCK is %llu KiB. Run \"ulimit -l %lld\".",
			 cpus, locked_kb, (unsigned long long)memlock.rlim_cur / 1024, locked_kb);
		add_once(findings->obstacles, message);
	}
	return limits;
}

/* The kernel keeps the watchdog off nohz_full CPUs, which is where lcores belong. */
static void
check_watchdog(struct findings *findings, json_t *limits)
{
	json_t *mask = sysctl_json("watchdog_cpumask");
	char *message;

	/* A list of one CPU is still a list. */
	json_object_set_new(limits, "watchdog_cpumask",
			    json_is_integer(mask) ? json_sprintf("%lld", json_integer_value(mask)) :
						    json_incref(mask));
	if (get_integer(limits, "nmi_watchdog") != 0 && pmu_watchdog_takes_counter() &&
	    (json_is_null(mask) || get_text(limits, "watchdog_cpumask")[0] != '\0')) {
		message = cli_format("The NMI watchdog holds a counter on CPUs %s, and interrupts "
				     "them. If an lcore runs there, run "
				     "\"sysctl kernel.nmi_watchdog=0\".",
				     json_is_null(mask) ? "that are online" :
							  get_text(limits, "watchdog_cpumask"));
		add_once(findings->advice, message);
		free(message);
	}
	json_decref(mask);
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

/* A reason that is given further down, or for the row above, is not repeated. */
static void
print_abilities(const json_t *out)
{
	json_t *said = json_copy(json_object_get(out, "obstacles"));
	const json_t *row;
	size_t i;

	json_array_extend(said, json_object_get(out, "advice"));
	json_array_foreach(json_object_get(out, "abilities"), i, row) {
		const char *reason = get_text(row, "reason");

		printf("%s  %-42s%s\n", i == 0 ? "\nThis user can:\n" : "", get_text(row, "what"),
		       get_flag(row, "available") ? "yes" : "no");
		if (reason[0] == '\0' || is_said(said, reason))
			continue;
		add_once(said, reason);
		fputs("      ", stdout);
		text_put(stdout, reason);
		putchar('\n');
	}
	json_decref(said);
}

static const char *
summary(const struct findings *findings)
{
	if (json_array_size(findings->obstacles) > 0)
		return findings->by_default ?
			       "Not ready to count. Time can be measured all the same." :
			       "Not ready.";
	if (findings->traps)
		return "Ready, but each direct read is trapped, and costs as much as a system "
		       "call.";
	return findings->by_default && findings->no_pmu ? "Ready, without hardware counters." :
							  "Ready.";
}

static void
print_text(json_t *out)
{
	json_t *pmu = json_object_get(out, "pmu"),
	       *counters = json_object_get(out, "free_counters");
	const char *key;
	json_t *value;

	printf("%-22s", "core PMU");
	text_put(stdout, json_is_null(pmu) ? "none" : json_string_value(pmu));
	if (json_is_integer(counters))
		printf("\n%-22s%lld", "free counters", json_integer_value(counters));
	if (get_integer(out, "free_counters_for_loads") > 0 &&
	    get_integer(out, "free_counters_for_loads") < json_integer_value(counters))
		printf(", of which %lld can count events such as L1-dcache-loads",
		       get_integer(out, "free_counters_for_loads"));
	putchar('\n');
	json_object_foreach(json_object_get(out, "limits"), key, value) {
		if (json_is_integer(value))
			printf("%-22s%lld\n", key, json_integer_value(value));
		else if (json_is_string(value))
			printf("%-22s%s\n", key, json_string_value(value));
	}
	trial_print(json_object_get(out, "events"));
	sockets_print(json_object_get(out, "sockets"));
	print_abilities(out);
	print_messages("Obstacles:", json_object_get(out, "obstacles"));
	print_messages("Advice:", json_object_get(out, "advice"));
	printf("\n%s\n", get_text(out, "summary"));
}

/* Events is NULL if the user named none. */
static int
check_events(const char *events, bool json)
{
	struct findings findings = { json_array(), json_array(), json_array(), events == NULL };
	int counters = rte_pmu_counter_count_avail();
	int for_loads = counters > 0 ? probe_counters_for_loads() : 0;
	json_t *limits, *sockets, *out;
	bool ready;
	int error;

	findings.no_pmu = counters == -ENODEV;
	events = events != NULL ? events : DEFAULT_EVENTS;
	error = trials_run(events, add_trial, &findings);
	if (error == -EINVAL || (error < 0 && json_array_size(findings.events) == 0))
		cli_fail("%s", rte_pmu_last_error());
	check_counting(&findings, events);
	sockets = check_sockets(&findings, events);
	limits = check_limits(&findings);
	check_watchdog(&findings, limits);
	ready = json_array_size(findings.obstacles) == 0;
	out = cli_need(json_pack(
		"{sb ss so so so so so so so so}", "ready", ready, "summary", summary(&findings),
		"pmu", findings.no_pmu ? json_null() : machine_pmu(sched_getcpu()), "free_counters",
		counters >= 0 ? json_integer(counters) : json_null(), "free_counters_for_loads",
		for_loads > 0 ? json_integer(RTE_MIN(for_loads, counters)) : json_null(), "limits",
		limits, "events", findings.events, "abilities",
		findings.by_default ? probe_abilities() : json_null(), "obstacles",
		findings.obstacles, "advice", findings.advice));
	json_object_set_new(out, "sockets", sockets);
	if (json)
		cli_json_print(out);
	else
		print_text(out);
	json_decref(out);
	return ready ? EXIT_SUCCESS : EXIT_PROBLEM;
}

static void
move_to(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set) < 0)
		cli_fail("--cpu: CPU %d is offline, absent or outside this process's cpuset.", cpu);
}

static int
check(int argc, char **argv)
{
	static const struct option options[] = {
		{ "cpu", required_argument, NULL, 'c' },
		{ "events", required_argument, NULL, 'e' },
		CLI_VENDOR_EVENTS_OPTION,
		{ "format", required_argument, NULL, 'f' },
		{ "verify", no_argument, NULL, 'v' },
		{ NULL },
	};
	int json = 0, cpu = RTE_PMU_CPU_ANY, option, status;
	char *events = NULL;
	bool verify = false;
	cpu_set_t allowed;

	while ((option = cli_option(argc, argv, "e:", options)) != -1) {
		if (option == 'e')
			cli_append(&events, optarg);
		else if (option == 'c')
			cpu = (int)cli_integer("--cpu", optarg, CPU_SETSIZE - 1);
		else if (option == 'v')
			verify = true;
		else
			json = cli_is_json(optarg);
	}
	if (optind < argc)
		cli_usage("check takes its events after -e, in quotes if they have blanks.");
	if (verify && events != NULL)
		cli_usage("--verify chooses its own events, so it takes no -e.");
	sched_getaffinity(0, sizeof(allowed), &allowed);
	if (cpu != RTE_PMU_CPU_ANY)
		move_to(cpu);
	if (verify)
		return check_verify(cpu != RTE_PMU_CPU_ANY ? cpu : sched_getcpu(), &allowed, json);
	status = check_events(events, json);
	free(events);
	return status;
}

const struct command check_command = {
	.name = "check",
	.summary = "find out whether this machine is ready to count",
	.help = "Usage: dpdk-pmu check [-e EVENTS | --verify] [OPTIONS]\n\n"
		"Open and read events as an lcore would. Show the PMU, its free counters, the\n"
		"read path and its cost, and each obstacle with the command that mends it.\n"
		"With no events, also show what this user can do here. The exit status is 1 if\n"
		"there is an obstacle, such as a hardware event that opens but stays at 0.\n\n"
		"  -e, --events EVENTS  the events to try (default: " DEFAULT_EVENTS ")\n"
		"  --vendor-events DIR  Intel's perfmon or Linux's pmu-events\n"
		"  --verify             run known loads for a few seconds, and compare each count\n"
		"                       with its truth; the exit status is 1 if one is wrong\n"
		"  --cpu N              the CPU to use, which no lcore should be polling on\n"
		"  --format FORMAT      text (the default) or json\n",
	.run = check,
};
