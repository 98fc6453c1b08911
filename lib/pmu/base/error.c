/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "rte_pmu.h"

RTE_LOG_REGISTER(pmu_logtype, lib.pmu, NOTICE);

static const char no_memory[] = "out of memory";

/*
 * The text is on the heap because this library's thread-local data must fit the little static
 * room that the loader keeps for plugins.
 */
static __thread char *buffer;
static __thread const char *deferred;
static __thread unsigned int deferred_arg;
static pthread_key_t buffer_key;

static void
buffer_free(void *text)
{
	free(text);
	buffer = NULL;
}

RTE_INIT(error_init)
{
	pthread_key_create(&buffer_key, buffer_free);
}

void
pmu_error_copy(const char *text)
{
	size_t len;

	if (buffer == NULL && text != NULL) {
		buffer = malloc(PMU_ERROR_MAX);
		pthread_setspecific(buffer_key, buffer);
	}
	if (buffer == NULL || text == NULL) {
		deferred = no_memory;
		return;
	}
	len = strnlen(text, PMU_ERROR_MAX - 1);
	memmove(buffer, text, len);
	buffer[len] = '\0';
	deferred = NULL;
}

void
pmu_error_set(const char *fmt, ...)
{
	char text[PMU_ERROR_MAX];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	/* Messages quote users' input and end up on terminals. */
	for (char *c = text; *c != '\0'; c++)
		if ((unsigned char)*c < ' ' || *c == 0x7f)
			*c = '?';
	pmu_error_copy(text);
}

void
pmu_error_defer(const char *fmt, unsigned int arg)
{
	deferred = fmt;
	deferred_arg = arg;
}

const char *
rte_pmu_last_error(void)
{
	if (deferred != NULL && deferred != no_memory) {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
		pmu_error_set(deferred, deferred_arg);
#pragma GCC diagnostic pop
	}
	if (deferred != NULL)
		return no_memory;
	return buffer != NULL ? buffer : "";
}
