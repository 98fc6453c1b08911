/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The list of sources. */

#include <string.h>

#include "parts.h"

struct host_source *host_sources;

/* They stay in the order of the link, and so do their lines in an interval. */
void
host_source_register(struct host_source *source)
{
	struct host_source **end = &host_sources;

	while (*end != NULL)
		end = &(*end)->next;
	*end = source;
}

struct host_source *
host_source_named(const char *name)
{
	struct host_source *source = host_sources;

	while (strcmp(source->name, name) != 0)
		source = source->next;
	return source;
}
