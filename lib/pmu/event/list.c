/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The list of events, with whether each can be counted now. */

#include <errno.h>
#include <fnmatch.h>
#include <string.h>

#include <rte_string_fns.h>

#include "base/error.h"
#include "event/walk.h"

struct listing {
	char pattern[PMU_NAME_MAX];
	rte_pmu_event_list_cb cb;
	void *arg;
	bool later_core;
	/* The answer that stands for all events of one source and core. */
	enum pmu_source probed;
	int status;
	char reason[PMU_ERROR_MAX];
};

static void
fold(char *to, const char *from, size_t size)
{
	for (; size > 1 && *from != '\0'; size--, from++)
		*to++ = pmu_name_fold((char)(*from == ':' ? '.' : *from));
	*to = '\0';
}

static bool
matches(const char *pattern, const char *name, const char *pmu)
{
	char text[2 * PMU_NAME_MAX];

	fold(text, name, sizeof(text));
	return strstr(text, pattern) != NULL || fnmatch(pattern, text, 0) == 0 ||
	       pmu_is_instance(pmu, pattern);
}

/*
 * Opening thousands of events would take too long, and closing a tracepoint waits for RCU.
 * The kernel takes any raw code, and asks the same of a tracepoint as of a context switch.
 */
static int
probe(struct listing *listing, enum pmu_source source, const struct pmu_event *event)
{
	struct pmu_event proxy = *event;

	if (source != PMU_SOURCE_VENDOR && source != PMU_SOURCE_TRACEPOINT)
		return pmu_event_probe(event);
	if (listing->probed != source) {
		strcpy(proxy.name, source == PMU_SOURCE_VENDOR ? "vendor events" : "tracepoints");
		if (source == PMU_SOURCE_TRACEPOINT) {
			proxy.pub.type = PERF_TYPE_SOFTWARE;
			proxy.pub.config[0] = PERF_COUNT_SW_CONTEXT_SWITCHES;
		}
		listing->probed = source;
		listing->status = pmu_event_probe(&proxy);
		rte_strscpy(listing->reason, rte_pmu_last_error(), sizeof(listing->reason));
	}
	if (listing->status < 0)
		pmu_error_copy(listing->reason);
	return listing->status;
}

static int
list_one(const char *name, void *arg)
{
	struct pmu_walk *walk = arg;
	struct listing *listing = walk->arg;
	struct pmu_event event = { .pub.scale = 1 };
	struct pmu_spec spec;
	int status;

	/* A generic name's PMU is known only once it is resolved, which is cheap. */
	if (walk->source != PMU_SOURCE_GENERIC && !matches(listing->pattern, name, walk->pmu))
		return 0;
	status = pmu_parse_event(name, &spec);
	if (status == 0)
		status = pmu_event_resolve_spec(&spec, walk->core, &event);
	if (walk->source == PMU_SOURCE_GENERIC &&
	    (!(matches(listing->pattern, name, event.pmu) ||
	       matches(listing->pattern, pmu_generic_synonym(name), event.pmu)) ||
	     (listing->later_core && !(event.pub.flags & RTE_PMU_EVENT_F_CORE))))
		return 0;
	/* Some of libpfm4's unit masks work only beside others, and sysfs shadows some names. */
	if (walk->source == PMU_SOURCE_VENDOR &&
	    (status < 0 || strcasecmp(event.name, name) != 0 || event.pub.description == NULL))
		return 0;
	if (status == 0)
		status = probe(listing, walk->source, &event);
	else if (event.pmu[0] == '\0')
		rte_strscpy(event.pmu, walk->pmu, sizeof(event.pmu));
	rte_strscpy(event.name, name, sizeof(event.name));
	return listing->cb(pmu_event_publish(&event), status, listing->arg);
}

int
rte_pmu_event_list(const char *pattern, rte_pmu_event_list_cb cb, void *arg)
{
	struct listing listing = { .cb = cb, .arg = arg };
	struct pmu_walk walk = { .visit = list_one, .arg = &listing };
	struct pmu_desc *pmus;
	int count, ret;

	if (cb == NULL)
		return pmu_fail(-EINVAL, "rte_pmu_event_list() needs a callback.");
	fold(listing.pattern, pattern != NULL ? pattern : "", sizeof(listing.pattern));
	pmu_sysfs_lock();
	count = pmu_sysfs_pmus(&pmus);
	ret = RTE_MIN(count, 0);
	for (int i = 0; ret == 0 && i < count; i++) {
		if (pmus[i].core) {
			ret = pmu_walk_core(&walk, &pmus[i]);
			listing.later_core = true;
			listing.probed = PMU_SOURCE_GENERIC;
		}
	}
	if (ret == 0 && !listing.later_core)
		ret = pmu_walk_core(&walk, NULL);
	if (ret == 0)
		ret = pmu_walk_others(&walk, true);
	pmu_sysfs_unlock();
	return ret;
}
