/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <stdlib.h>
#include <string.h>

#include "document.h"

/* The keys that only some entries of a kind have, such as the pid that a trace does not know. */
static const char *const optional_keys[] = {
	"arch",	 "caveats",  "cpu",	 "dpdk",    "estimate",	       "histogram",
	"host",	 "lcore",    "pid",	 "port",    "program",	       "secondary",
	"span",	 "timeline", "trace",	 "verdict", "ipackets",	       "outside",
	"input", "parents",  "coverage", "sets",    "metric_coverage", NULL,
};

json_t *
doc_at(const json_t *object, const char *key)
{
	json_t *value = json_object_get(object, key);

	if (value != NULL || object == NULL)
		return value;
	for (const char *const *optional = optional_keys; *optional != NULL; optional++)
		if (strcmp(*optional, key) == 0)
			return NULL;
	fprintf(stderr, "dpdk-pmu: a bug: a document was asked for \"%s\", which it lacks.\n", key);
	abort();
}
