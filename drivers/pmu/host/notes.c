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
static json_t *notes; /* Each is a key, with these flags. */
enum {
	DUE = 1, /* It has yet to be recorded. */
	CURRENT = 2, /* It is of this session. */
	FOR_GOOD = 4,
};

static __rte_format_printf(2, 0) void add(int flags, const char *fmt, va_list args)
{
	char text[512];
	json_t *known;

	vsnprintf(text, sizeof(text), fmt, args);
	pthread_mutex_lock(&lock);
	if (notes == NULL)
		notes = json_object();
	known = json_object_get(notes, text);
	if (known == NULL)
		json_object_set_new(notes, text, json_integer(flags | CURRENT | DUE));
	else if (!(json_integer_value(known) & CURRENT))
		json_integer_set(known, flags | CURRENT | DUE);
	pthread_mutex_unlock(&lock);
	if (known == NULL)
		rte_log(RTE_LOG_WARNING, host_logtype, "PMU: %s\n", text);
}

void
host_note(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	add(0, fmt, args);
	va_end(args);
}

void
host_note_for_good(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	add(FOR_GOOD, fmt, args);
	va_end(args);
}

void
host_notes_restart(void)
{
	const char *text;
	json_t *flags;

	pthread_mutex_lock(&lock);
	json_object_foreach(notes, text, flags)
		json_integer_set(
			flags, json_integer_value(flags) & FOR_GOOD ? FOR_GOOD | CURRENT | DUE : 0);
	pthread_mutex_unlock(&lock);
}

json_t *
host_notes_json(void)
{
	json_t *list = json_array(), *flags;
	const char *text;

	pthread_mutex_lock(&lock);
	json_object_foreach(notes, text, flags) {
		if (json_integer_value(flags) & DUE)
			json_array_append_new(list, json_string(text));
		json_integer_set(flags, json_integer_value(flags) & ~DUE);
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
