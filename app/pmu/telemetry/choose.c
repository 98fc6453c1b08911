/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Which of the machine's DPDK processes a user means. */

#include <string.h>

#include "telemetry/find.h"

#define DEFAULT_PREFIX "rte"

struct wish {
	const char *prefix; /* NULL for any. */
	bool local; /* Only in our own runtime folder. */
	bool first; /* Only the first instance of the prefix. */
};

/* Whoever sets the runtime folder means the processes in it, and no others. */
static bool
is_confined(void)
{
	return getenv("RUNTIME_DIRECTORY") != NULL;
}

static bool
fits(const struct application *application, struct wish wish)
{
	return application->reach == REACH_OPEN &&
	       (wish.prefix == NULL || strcmp(application->prefix, wish.prefix) == 0) &&
	       (application->is_local || !(wish.local || is_confined())) &&
	       (!wish.first || application->instance == 0);
}

/* Returns how many fit, and gives the last. */
static unsigned int
count_fitting(const struct applications *found, struct wish wish, struct application *last)
{
	unsigned int count = 0;

	for (size_t i = 0; i < found->all.count; i++) {
		if (fits(found->all.at[i], wish)) {
			*last = *found->all.at[i];
			count++;
		}
	}
	return count;
}

static char *
list_fitting(const struct applications *found, struct wish wish)
{
	char *message = cli_format("choose one of these DPDK processes with -p PID or "
				   "--file-prefix");
	const char *mark = ":";

	for (size_t i = 0; i < found->all.count; i++) {
		char *name = application_name(found->all.at[i]);

		if (fits(found->all.at[i], wish)) {
			cli_extend(&message, "%s %s", mark, name);
			mark = ";";
		}
		free(name);
	}
	cli_extend(&message, ".");
	return message;
}

static void
add_obstacle(char **message, const struct application *application)
{
	char *name = application_name(application);

	cli_extend(message, "%s%s %s.", *message != NULL ? " " : "", name,
		   application_obstacle(application));
	free(name);
}

static void
add_prefixes(char **message, const struct applications *found)
{
	json_t *prefixes = cli_need(json_object()), *value;
	const char *prefix;
	char *list = NULL;

	for (size_t i = 0; i < found->all.count; i++)
		if (fits(found->all.at[i], (struct wish){ 0 }))
			json_object_set_new(prefixes, found->all.at[i]->prefix, json_true());
	json_object_foreach(prefixes, prefix, value)
		cli_append(&list, prefix);
	if (list != NULL)
		cli_extend(message, " --file-prefix can be: %s.", list);
	free(list);
	json_decref(prefixes);
}

static char *
explain_none(const struct applications *found, const char *prefix)
{
	char *message = cli_format(
		"no application answers in %s/dpdk/%s%s.", runtime_folder(), prefix ?: "",
		is_confined() ? ", and RUNTIME_DIRECTORY keeps the search to its "
				"folder" :
				", or elsewhere on this machine");

	if (prefix != NULL &&
	    strlen(runtime_folder()) + strlen(prefix) + strlen("/dpdk//dpdk_telemetry.v2") >= 108)
		cli_extend(&message, " That path is too long for a socket.");
	for (size_t i = 0; i < found->all.count && !is_confined(); i++)
		if (found->all.at[i]->reach != REACH_OPEN)
			add_obstacle(&message, found->all.at[i]);
	add_prefixes(&message, found);
	return message;
}

char *
application_choose(pid_t pid, const char *prefix, struct application *application)
{
	const struct wish wishes[] = {
		{ prefix ?: DEFAULT_PREFIX, .local = true, .first = true },
		{ prefix ?: DEFAULT_PREFIX, .local = true },
		{ prefix },
	};
	struct applications found = { 0 };
	unsigned int count = 0;
	char *message = NULL;

	if (pid != 0) {
		application_of(pid, application);
		if (application->reach != REACH_OPEN)
			add_obstacle(&message, application);
		return message;
	}
	applications_find(&found);
	for (size_t i = 0; count == 0 && i < RTE_DIM(wishes); i++) {
		count = count_fitting(&found, wishes[i], application);
		if (count > 1)
			message = list_fitting(&found, wishes[i]);
	}
	if (count == 0)
		message = explain_none(&found, prefix);
	LIST_CLEAR(found.all);
	return message;
}

void
application_hint(char **message)
{
	struct applications found = { 0 };

	applications_find(&found);
	add_prefixes(message, &found);
	LIST_CLEAR(found.all);
}
