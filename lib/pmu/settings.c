/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Settings, for programs that set nothing up. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "group/lcore.h"
#include "library.h"

const char *
pmu_setting(const char *name)
{
	const char *value = secure_getenv(name);

	return value != NULL && value[strspn(value, " \t\r\n")] != '\0' ? value : NULL;
}

/* "REGEX\|e=LIST", where EAL takes the list for one more alternative that matches nothing. */
static bool
add_from_pattern(char *pattern)
{
	bool found = false;
	char *part;

	while ((part = strsep(&pattern, "|")) != NULL) {
		size_t len = strlen(part);

		if (strncmp(part, "e=", 2) != 0)
			continue;
		if (pattern != NULL && part[len - 1] == '\\')
			part[len - 1] = '\0';
		pmu_events_add_setting("--trace", part + 2);
		found = true;
	}
	return found;
}

/* EAL has no public call for its arguments. */
static bool
add_from_command_line(void)
{
	FILE *f = fopen("/proc/self/cmdline", "re");
	bool found = false, follows = false;
	char *arg = NULL;
	size_t room = 0;

	if (f == NULL)
		return false;
	while (getdelim(&arg, &room, '\0', f) > 0) {
		bool joined = strncmp(arg, "--trace=", 8) == 0,
		     is_option = strcmp(arg, "--trace") == 0;

		if (joined || follows)
			found |= add_from_pattern(joined ? arg + 8 : arg);
		follows = is_option;
	}
	free(arg);
	fclose(f);
	return found;
}

bool
pmu_settings_apply(void)
{
	const char *list = pmu_setting("RTE_PMU_EVENTS");
	bool wanted = list != NULL || add_from_command_line();

	if (list != NULL)
		pmu_events_add_setting("RTE_PMU_EVENTS", list);
	for (const struct pmu_stage *const *stage = pmu_stages; *stage != NULL; stage++)
		wanted |= (*stage)->configure != NULL && (*stage)->configure();
	return wanted;
}
