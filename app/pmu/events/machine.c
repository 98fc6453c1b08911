/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The facts about this machine that bear on its counters. */

#include <glob.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <rte_pmu_metric.h>
#include <rte_version.h>

#include "events/check.h"

#define CPUS "/sys/devices/system/cpu/"

json_t *
machine_file(const char *fmt, ...)
{
	char path[PATH_MAX], line[1024], *end;
	json_t *value = json_null();
	va_list args;
	FILE *f;

	va_start(args, fmt);
	vsnprintf(path, sizeof(path), fmt, args);
	va_end(args);
	f = fopen(path, "re");
	if (f == NULL)
		return value;
	if (fgets(line, sizeof(line), f) != NULL) {
		long long number = strtoll(line, &end, 10);

		line[strcspn(line, "\n")] = '\0';
		value = end != line && *end == '\0' ? json_integer(number) : cli_json_string(line);
	}
	fclose(f);
	return value;
}

json_t *
machine_pmu(int cpu)
{
	struct rte_pmu_event *event = NULL;
	json_t *name = json_null();

	if (rte_pmu_event_resolve("cpu/config=0/", cpu, &event) == 0)
		name = cli_json_string(event->pmu);
	rte_pmu_event_free(event);
	return name;
}

/* The whole of the CPU's paragraph, since each architecture has fields of its own. */
static json_t *
cpu_info(int cpu)
{
	FILE *f = fopen("/proc/cpuinfo", "re");
	json_t *info = json_object();
	char *line = NULL, key[64];
	bool ours = false;
	size_t size;
	int at;

	while (f != NULL && getline(&line, &size, f) > 0) {
		line[strcspn(line, "\n")] = '\0';
		at = 0;
		if (sscanf(line, "%63[^\t:] : %n", key, &at) != 1 || at == 0)
			ours = false;
		else if (strcmp(key, "processor") == 0)
			ours = strtol(line + at, NULL, 10) == cpu;
		else if (ours)
			json_object_set_new(info, key, cli_json_string(line + at));
	}
	free(line);
	if (f != NULL)
		fclose(f);
	return info;
}

/* Each file that the pattern finds, by its path. */
static void
add_files(json_t *settings, char *pattern)
{
	glob_t found = { 0 };

	glob(pattern, GLOB_BRACE, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		json_object_set_new(settings, found.gl_pathv[i],
				    machine_file("%s", found.gl_pathv[i]));
	globfree(&found);
	free(pattern);
}

static json_t *
environment(void)
{
	json_t *variables = json_object();

	for (char **entry = environ; *entry != NULL; entry++) {
		size_t len = strcspn(*entry, "=");

		if ((strncmp(*entry, "RTE_PMU_", 8) == 0 || strncmp(*entry, "LIBPFM_", 7) == 0) &&
		    (*entry)[len] == '=')
			json_object_setn_new(variables, *entry, len,
					     cli_json_string(*entry + len + 1));
	}
	return variables;
}

json_t *
machine_describe(int cpu)
{
	json_t *settings = json_object(), *pmu = machine_pmu(cpu);
	struct utsname kernel;
	char model[64];

	uname(&kernel);
	rte_pmu_metric_get_model(model, sizeof(model));
	add_files(settings, cli_format("/proc/sys/kernel/{perf_*,nmi_watchdog,watchdog_cpumask}"));
	add_files(settings, cli_format("/sys/kernel/mm/transparent_hugepage/enabled"));
	add_files(settings, cli_format(CPUS "{online,isolated,nohz_full,smt/active}"));
	add_files(settings,
		  cli_format(CPUS "cpu%d/{topology/thread_siblings_list,cache/index*/size,"
				  "regs/identification/midr_el1}",
			     cpu));
	if (json_is_string(pmu))
		add_files(settings,
			  cli_format("/sys/bus/event_source/devices/%s/{type,cpus,rdpmc,caps/*}",
				     json_string_value(pmu)));
	return json_pack("{ss ss si so s{so so so} so ss sb so so}", "version", PMU_VERSION, "dpdk",
			 rte_version(), "cpu", cpu, "cpuinfo", cpu_info(cpu), "kernel", "release",
			 cli_json_string(kernel.release), "version",
			 cli_json_string(kernel.version), "machine",
			 cli_json_string(kernel.machine), "pmu", pmu, "model", model, "root",
			 geteuid() == 0, "settings", settings, "environment", environment());
}
