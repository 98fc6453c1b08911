/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Sentences for the report, each logged and recorded once. */

#include <pthread.h>
#include <stdarg.h>

#include <rte_log.h>

#include "parts.h"

/* The plugin is named for its first source. */
RTE_LOG_REGISTER(host_logtype, pmu.ethdev, NOTICE);

/* Nothing but the allocator is called under it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static json_t *notes; /* Each is a key, with true once it has been recorded. */

void
host_note(const char *fmt, ...)
{
	char text[512];
	va_list args;
	bool is_new;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	pthread_mutex_lock(&lock);
	if (notes == NULL)
		notes = json_object();
	is_new = json_object_get(notes, text) == NULL;
	if (is_new)
		json_object_set_new(notes, text, json_false());
	pthread_mutex_unlock(&lock);
	if (is_new)
		rte_log(RTE_LOG_WARNING, host_logtype, "PMU: %s\n", text);
}

json_t *
host_notes_json(void)
{
	json_t *list = json_array(), *recorded;
	const char *text;

	pthread_mutex_lock(&lock);
	json_object_foreach(notes, text, recorded) {
		if (json_is_false(recorded))
			json_array_append_new(list, json_string(text));
		json_object_set_new(notes, text, json_true());
	}
	pthread_mutex_unlock(&lock);
	if (json_array_size(list) > 0)
		return json_pack("{so}", "notes", list);
	json_decref(list);
	return NULL;
}

void
host_notes_forked(void)
{
	lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	notes = NULL;
}
