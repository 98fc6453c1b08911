/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * A setting is kept as the list of CPUs that have each of its values, which is short however many
 * CPUs there are. All of them are covered, since a thread may register as an lcore on any.
 */

#include <fcntl.h>
#include <glob.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <rte_common.h>

#include "base/json.h"
#include "base/text.h"
#include "base/tuning.h"

#define CPUS "/sys/devices/system/cpu"
#define VALUE_SIZE 24

struct text {
	char at[4096];
};

/* Empty if it cannot be read. */
static __rte_format_printf(2, 3) char *read_text(struct text *text, const char *format, ...)
{
	ssize_t length;
	va_list args;
	int fd;

	va_start(args, format);
	vsnprintf(text->at, sizeof(text->at), format, args);
	va_end(args);
	fd = open(text->at, O_RDONLY | O_CLOEXEC);
	length = fd >= 0 ? read(fd, text->at, sizeof(text->at) - 1) : 0;
	if (fd >= 0)
		close(fd);
	length = RTE_MAX(length, (ssize_t)0);
	text->at[length - (length > 0 && text->at[length - 1] == '\n')] = '\0';
	return text->at;
}

#define READ_NUMBER(text, ...) strtoll(read_text(text, __VA_ARGS__), NULL, 10)

bool
pmu_cpus_from_list(const char *list, cpu_set_t *cpus)
{
	uint64_t first, last;

	CPU_ZERO(cpus);
	while (*list != '\0' && (list = pmu_parse_range(list, &first, &last)) != NULL)
		for (; first <= last && first < CPU_SETSIZE; first++)
			CPU_SET(first, cpus);
	return list != NULL;
}

json_t *
pmu_cpus_to_list(const cpu_set_t *cpus)
{
	char list[sizeof("1023,") * CPU_SETSIZE] = "", *end = list;

	for (unsigned int first = 0, last; first < CPU_SETSIZE; first = last + 1) {
		for (last = first; CPU_ISSET(last, cpus) && CPU_ISSET(last + 1, cpus);)
			last++;
		if (CPU_ISSET(first, cpus))
			end += sprintf(end, "%s%u", end > list ? "," : "", first);
		if (last > first)
			end += sprintf(end, "-%u", last);
	}
	return json_string(list);
}

/* Add a CPU to the list of those that have this value of a setting. */
static int
note(json_t *tuning, const char *setting, const char *value, unsigned int cpu)
{
	int failed = 0;
	cpu_set_t cpus;
	json_t *lists;

	if (value[0] == '\0' || !pmu_is_utf8(value))
		return 0;
	if (json_object_get(tuning, setting) == NULL)
		failed = json_object_set_new(tuning, setting, json_object());
	lists = json_object_get(tuning, setting);
	pmu_cpus_from_list(json_string_value(json_object_get(lists, value)) ?: "", &cpus);
	CPU_SET(cpu, &cpus);
	return failed | json_object_set_new(lists, value, pmu_cpus_to_list(&cpus));
}

static int
note_number(json_t *tuning, const char *setting, long long number, unsigned int cpu)
{
	char value[VALUE_SIZE];

	snprintf(value, sizeof(value), "%lld", number);
	return note(tuning, setting, value, cpu);
}

/* "powersave" keeps a CPU at its slowest, unless the driver has a governor of that name itself. */
static int
note_clock(json_t *tuning, unsigned int cpu)
{
	struct text text;
	long long most = READ_NUMBER(&text, CPUS "/cpu%u/cpufreq/cpuinfo_max_freq", cpu), limit;
	bool is_slowest;
	int failed;

	if (most <= 0)
		return 0;
	failed = note(tuning, "governor",
		      read_text(&text, CPUS "/cpu%u/cpufreq/scaling_governor", cpu), cpu);
	is_slowest = strcmp(text.at, "powersave") == 0;
	read_text(&text, CPUS "/cpu%u/cpufreq/scaling_driver", cpu);
	is_slowest &= strcmp(text.at, "intel_pstate") != 0 && strstr(text.at, "epp") == NULL;
	limit = READ_NUMBER(&text, CPUS "/cpu%u/cpufreq/scaling_%s_freq", cpu,
			    is_slowest ? "min" : "max");
	return failed |
	       (limit > 0 ? note_number(tuning, "clock_percent", 100 * limit / most, cpu) : 0);
}

static int
note_core(json_t *tuning, unsigned int cpu)
{
	struct text text;

	read_text(&text, CPUS "/cpu%u/topology/thread_siblings_list", cpu);
	return strpbrk(text.at, ",-") != NULL ?
		       note_number(tuning, "core", strtol(text.at, NULL, 10), cpu) :
		       0;
}

static int
note_irqs(json_t *tuning, const cpu_set_t *online)
{
	unsigned int counts[CPU_SETSIZE] = { 0 };
	glob_t files = { 0 };
	struct text text;
	cpu_set_t cpus;
	int failed = 0;

	glob("/proc/irq/*/smp_affinity_list", GLOB_NOSORT, NULL, &files);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		pmu_cpus_from_list(read_text(&text, "%s", files.gl_pathv[i]), &cpus);
		for (unsigned int cpu = 0; cpu < CPU_SETSIZE; cpu++)
			counts[cpu] += CPU_ISSET(cpu, &cpus) != 0;
	}
	for (unsigned int cpu = 0; files.gl_pathc > 0 && cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, online))
			failed |= note_number(tuning, "irqs", counts[cpu], cpu);
	globfree(&files);
	return failed;
}

static json_t *
nodes_json(void)
{
	json_t *nodes = json_object();
	char name[VALUE_SIZE];
	struct text text;
	cpu_set_t online;
	int failed = 0;

	pmu_cpus_from_list(read_text(&text, "/sys/devices/system/node/online"), &online);
	for (unsigned int node = 0; node < CPU_SETSIZE; node++) {
		if (!CPU_ISSET(node, &online))
			continue;
		snprintf(name, sizeof(name), "%u", node);
		read_text(&text, "/sys/devices/system/node/node%u/cpulist", node);
		failed |= json_object_set_new(nodes, name, pmu_json_text(text.at));
	}
	return pmu_json_unless(failed, nodes);
}

bool
pmu_lists_cpu_controller(const char *list)
{
	for (const char *at = list; (at = strstr(at, "cpu")) != NULL; at++)
		if ((at == list || at[-1] == ',') && (at[3] == ',' || at[3] == '\0'))
			return true;
	return false;
}

char *
pmu_cpu_cgroup(char *text, bool *is_v1)
{
	char *found = strchr(text, '\0');

	*is_v1 = false;
	for (char *line; !*is_v1 && (line = strsep(&text, "\n")) != NULL;) {
		const char *controllers;

		strsep(&line, ":");
		controllers = strsep(&line, ":");
		if (line == NULL)
			continue;
		*is_v1 = pmu_lists_cpu_controller(controllers);
		if (*is_v1 || controllers[0] == '\0')
			found = line;
	}
	return found;
}

/* As a percentage of one CPU, or 0 if it has none. */
static long long
quota_of(const char *cgroup, bool is_v1)
{
	struct text text;
	long long quota, period;
	char *rest;

	if (is_v1) {
		quota = READ_NUMBER(&text, "/sys/fs/cgroup/cpu%s/cpu.cfs_quota_us", cgroup);
		period = READ_NUMBER(&text, "/sys/fs/cgroup/cpu%s/cpu.cfs_period_us", cgroup);
	} else {
		quota = strtoll(read_text(&text, "/sys/fs/cgroup%s/cpu.max", cgroup), &rest, 10);
		period = strtoll(rest, NULL, 10);
	}
	return quota > 0 && period > 0 ? RTE_MAX(100 * quota / period, 1LL) : 0;
}

/* The least of those of its cgroup and of the ones above it. */
static int
note_quota(json_t *tuning, pid_t pid)
{
	struct text text;
	long long least = 0;
	bool is_v1;
	char *cgroup = pmu_cpu_cgroup(read_text(&text, "/proc/%d/cgroup", (int)pid), &is_v1);
	int failed = cgroup[0] == '/' ? pmu_json_put(tuning, "cgroup_version", is_v1 ? 1 : 2) : 0;

	for (char *end = cgroup[0] == '/' ? strchr(cgroup, '\0') : NULL; end != NULL;
	     end = strrchr(cgroup, '/')) {
		long long quota;

		*end = '\0';
		quota = quota_of(cgroup, is_v1);
		if (quota == 0 || (least > 0 && quota >= least))
			continue;
		least = quota;
		failed |= json_object_set_new(tuning, "quota_cgroup",
					      pmu_json_text(end > cgroup ? cgroup : "/"));
	}
	return failed | pmu_json_put(tuning, "quota_percent", least);
}

json_t *
pmu_tuning_json(pid_t pid)
{
	static const char *const lists[] = { "isolated", "nohz_full", "online" };
	json_t *tuning = json_object();
	struct text text;
	cpu_set_t cpus;
	int failed = 0;

	for (size_t i = 0; i < RTE_DIM(lists); i++) {
		pmu_cpus_from_list(read_text(&text, CPUS "/%s", lists[i]), &cpus);
		if (CPU_COUNT(&cpus) > 0)
			failed |= json_object_set_new(tuning, lists[i], pmu_cpus_to_list(&cpus));
	}
	/* The last of those was the CPUs that are online. */
	for (unsigned int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &cpus))
			failed |= note_core(tuning, cpu) | note_clock(tuning, cpu);
	failed |= json_object_set_new(tuning, "node", nodes_json());
	return pmu_json_unless(failed | note_irqs(tuning, &cpus) | note_quota(tuning, pid), tuning);
}
