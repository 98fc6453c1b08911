/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include <rte_common.h>

#include "base/json.h"
#include "base/proc.h"
#include "base/tuning.h"

const char *
pmu_proc_field(const char *path, const char *key, char *value, size_t size)
{
	FILE *f = fopen(path, "re");
	size_t len = strlen(key), room = 0;
	char *line = NULL;

	*value = '\0';
	while (f != NULL && getline(&line, &room, f) > 0) {
		const char *at = line + len;

		if (strncmp(line, key, len) != 0 || at[strspn(at, " \t")] != ':')
			continue;
		at += strspn(at, " \t:");
		snprintf(value, size, "%.*s", (int)strcspn(at, "\n"), at);
		break;
	}
	free(line);
	if (f != NULL)
		fclose(f);
	return value;
}

static json_t *
cpu_name(void)
{
	static const char *const keys[] = { "model name", "cpu", "uarch", "CPU part" };
	char name[128] = "";

	for (size_t i = 0; i < RTE_DIM(keys) && name[0] == '\0'; i++)
		pmu_proc_field("/proc/cpuinfo", keys[i], name, sizeof(name));
	return pmu_json_text(name);
}

int
pmu_machine_put(json_t *line)
{
	struct utsname system = { 0 };

	uname(&system);
	return json_object_update_new(
		line, json_pack("{so so so so so}", "host", pmu_json_text(system.nodename), "arch",
				pmu_json_text(system.machine), "kernel",
				pmu_json_text(system.release), "cpu", cpu_name(), "tuning",
				pmu_tuning_json((pid_t)pmu_json_integer(line, "pid"))));
}
