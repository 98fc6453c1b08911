/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <ctype.h>
#include <string.h>

#include "attach/numbers.h"

struct numbering {
	struct client *client;
	const struct thread *thread;
	bool is_taken[RTE_MAX_LCORE];
};

static bool
is_free(const struct numbering *numbering, int64_t id)
{
	return id >= 0 && id < RTE_MAX_LCORE && !numbering->is_taken[id];
}

/* Since DPDK 23.03 telemetry has each lcore's CPUs, though not its thread. -1 unless one fits. */
static int
by_cpus(const struct numbering *numbering)
{
	json_t *ids = client_ask(numbering->client, "/eal/lcore/list"), *id, *cpu;
	bool is_main = numbering->thread->role == THREAD_MAIN;
	bool is_pmd = numbering->thread->role == THREAD_PMD;
	unsigned int count = 0;
	cpu_set_t own, listed;
	int found = -1;
	size_t i, j;

	CPU_ZERO(&own);
	sched_getaffinity(numbering->thread->task.tid, sizeof(own), &own);
	json_array_foreach(ids, i, id) {
		json_t *info = NULL;
		bool is_registered;

		if (is_free(numbering, json_integer_value(id)))
			info = client_ask(numbering->client, "/eal/lcore/info,%lld",
					  json_integer_value(id));
		is_registered = strcmp(get_text(info, "role"), "NON_EAL") == 0;
		CPU_ZERO(&listed);
		json_array_foreach(json_object_get(info, "cpuset"), j, cpu)
			CPU_SET(json_integer_value(cpu), &listed);
		if (info != NULL && CPU_EQUAL(&own, &listed) &&
		    (is_registered ? !is_main : !is_pmd)) {
			found = (int)json_integer_value(id);
			count++;
		}
		json_decref(info);
	}
	json_decref(ids);
	return count == 1 ? found : -1;
}

/* EAL's own arguments, or else the program's, which as a rule begin with those. */
static json_t *
arguments_of(const struct numbering *numbering)
{
	json_t *arguments = client_ask(numbering->client, "/eal/params");
	char *path = cli_format("/proc/%d/cmdline", numbering->thread->task.pid), *word = NULL;
	FILE *f = arguments == NULL ? fopen(path, "re") : NULL;
	size_t room = 0;

	arguments = arguments ?: cli_need(json_array());
	while (f != NULL && getdelim(&word, &room, '\0', f) > 0 && strcmp(word, "--") != 0)
		json_array_append_new(arguments, cli_json_string(word));
	if (f != NULL)
		fclose(f);
	free(word);
	free(path);
	return arguments;
}

/* As in "-l 1", "-l1", "--lcores 1" or "--lcores=1". NULL if it was not given. */
static const char *
option_value(const json_t *arguments, const char *option)
{
	const json_t *argument;
	size_t i;

	json_array_foreach(arguments, i, argument) {
		const char *word = json_string_value(argument) ?: "";

		if (strncmp(word, option, strlen(option)) != 0)
			continue;
		word += strlen(option);
		if (*word == '\0')
			return json_string_value(json_array_get(arguments, i + 1));
		if (option[1] != '-' || *word == '=')
			return word + (*word == '=');
	}
	return NULL;
}

/* In a list such as "4,(1-2)@(0,3),7@5", where CPUs follow each @. */
static int
lowest_in_list(const struct numbering *numbering, const char *list)
{
	int lowest = RTE_MAX_LCORE, depth = 0;
	bool is_cpu = false;

	while (*list != '\0') {
		uint64_t first, last;
		char *end;

		if (!isdigit((unsigned char)*list)) {
			depth += (*list == '(') - (*list == ')');
			is_cpu = *list == '@' || (is_cpu && (*list != ',' || depth > 0));
			list++;
			continue;
		}
		first = strtoull(list, &end, 10);
		last = *end == '-' ? strtoull(end + 1, &end, 10) : first;
		list = end;
		for (uint64_t id = RTE_MIN(first, last);
		     !is_cpu && id <= RTE_MAX(first, last) && id < (uint64_t)lowest; id++)
			lowest = is_free(numbering, (int64_t)id) ? (int)id : lowest;
	}
	return lowest;
}

static int
lowest_in_mask(const struct numbering *numbering, const char *mask)
{
	size_t length = strlen(mask);

	for (unsigned int id = 0;
	     id / 4 < length && isxdigit((unsigned char)mask[length - 1 - id / 4]); id++)
		if (strtoul((char[]){ mask[length - 1 - id / 4], '\0' }, NULL, 16) >> id % 4 & 1 &&
		    is_free(numbering, id))
			return (int)id;
	return -1;
}

/* The main lcore is the first that EAL was given, unless it was told otherwise. */
static int
main_by_arguments(const struct numbering *numbering)
{
	json_t *arguments = arguments_of(numbering);
	const char *list = option_value(arguments, "--main-lcore")	     ?:
				   option_value(arguments, "--master-lcore") ?:
				   option_value(arguments, "--lcores")	     ?:
				   option_value(arguments, "-l");
	const char *mask = option_value(arguments, "-c");
	int id = list != NULL ? lowest_in_list(numbering, list) :
		 mask != NULL ? lowest_in_mask(numbering, mask) :
				-1;

	json_decref(arguments);
	return id;
}

unsigned int
number_thread(struct client *client, const struct threads *threads, const struct thread *thread,
	      const bool is_taken[RTE_MAX_LCORE], bool *is_own)
{
	struct numbering numbering = { client, thread };
	int id = thread->named_id;

	memcpy(numbering.is_taken, is_taken, sizeof(numbering.is_taken));
	for (size_t i = 0; i < threads->all.count; i++)
		if (threads->all.at[i] != thread &&
		    is_free(&numbering, threads->all.at[i]->named_id))
			numbering.is_taken[threads->all.at[i]->named_id] = true;
	if (id < 0)
		id = by_cpus(&numbering);
	if (id < 0 && thread->role == THREAD_MAIN)
		id = main_by_arguments(&numbering);
	*is_own = is_free(&numbering, id);
	/* As EAL does for a thread that registers. */
	if (!*is_own)
		for (id = 0; id < RTE_MAX_LCORE && numbering.is_taken[id]; id++)
			continue;
	return id;
}
