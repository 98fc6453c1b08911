/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <inttypes.h>
#include <signal.h>
#include <sys/syscall.h>

#include <rte_common.h>

#include "observe/names.h"
#include "system_calls.h"

#define MAX_NAMES 16384

const char culprit_debugger[] = "debugger", culprit_freezer[] = "freezer";

const char *
name_keep(json_t *names, const char *name)
{
	if (name[0] != '\0' && json_object_iter_at(names, name) == NULL &&
	    json_object_size(names) < MAX_NAMES)
		json_object_set_new_nocheck(names, name, json_null());
	return json_object_iter_key(json_object_iter_at(names, name));
}

const char *
name_of_call(json_t *names, int64_t number)
{
#define CALL(name) [SYS_##name] = #name,
	static const char *const calls[] = { EACH_SYSTEM_CALL(CALL) };
	char newer[32];

	if (number < 0)
		return NULL;
	if ((uint64_t)number < RTE_DIM(calls) && calls[number] != NULL)
		return calls[number];
	snprintf(newer, sizeof(newer), "system call %" PRId64, number);
	return name_keep(names, newer);
}

const char *
name_of_stop(int64_t signal)
{
	static const char *const stops[NSIG] = { [SIGSTOP] = "SIGSTOP",
						 [SIGTSTP] = "SIGTSTP",
						 [SIGTTIN] = "SIGTTIN",
						 [SIGTTOU] = "SIGTTOU" };

	return (uint64_t)signal < RTE_DIM(stops) ? stops[signal] : NULL;
}
