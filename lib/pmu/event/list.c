/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Every event that has a name, for listing and for suggestions. */

#include <errno.h>
#include <fnmatch.h>
#include <string.h>

#include <rte_string_fns.h>

#include "base/error.h"
#include "event/event.h"

enum source {
	GENERIC,
	SYSFS,
	VENDOR,
	TRACEPOINT
};

struct walk {
	pmu_name_cb visit;
	bool aliases; /* Other spellings too, and names without their PMU. */
	enum source source;
	struct pmu_desc *core;
	const char *pmu;
	void *arg;
};

static int
walk_sysfs(struct walk *walk, struct pmu_desc *pmu)
{
	char name[2 * PMU_NAME_MAX + 2];
	const struct pmu_dir *dir;
	int ret = pmu_sysfs_list(pmu, PMU_EVENTS, &dir);

	walk->source = SYSFS;
	for (int i = 0; ret == 0 && i < dir->count; i++) {
		const char *alias = dir->entries[i]->d_name;

		snprintf(name, sizeof(name), "%.*s/%s/", (int)pmu_name_stem(pmu->name), pmu->name,
			 alias);
		if (!pmu->core && !walk->aliases)
			ret = walk->visit(name, walk);
		else if (pmu_generic_resolve(alias, NULL, &(struct pmu_event){ 0 }) == -ENOENT)
			ret = walk->visit(alias, walk);
	}
	return ret;
}

static int
walk_core(struct walk *walk, struct pmu_desc *core)
{
	int ret;

	walk->core = core;
	walk->pmu = core != NULL ? core->name : "cpu";
	walk->source = GENERIC;
	ret = pmu_generic_names(walk->aliases, walk->visit, walk);
	if (ret == 0 && core != NULL)
		ret = walk_sysfs(walk, core);
	walk->source = VENDOR;
	return ret != 0 ? ret : pmu_vendor_names(core, walk->visit, walk);
}

static int
walk_others(struct walk *walk, bool tracepoints)
{
	struct pmu_desc *pmus;
	int count = pmu_sysfs_pmus(&pmus), ret = RTE_MIN(count, 0);

	for (int i = 0; ret == 0 && i < count; i++) {
		size_t stem = pmu_name_stem(pmus[i].name);

		/* The first numbered instance stands for them all. */
		if (pmus[i].core || (i > 0 && pmu_name_stem(pmus[i - 1].name) == stem &&
				     strncmp(pmus[i - 1].name, pmus[i].name, stem) == 0))
			continue;
		walk->pmu = pmus[i].name;
		ret = walk_sysfs(walk, &pmus[i]);
	}
	walk->source = TRACEPOINT;
	walk->pmu = "tracepoint";
	return ret != 0 || !tracepoints ? ret : pmu_tracefs_names(walk->visit, walk);
}

static int
offer(const char *name, void *arg)
{
	pmu_nearest_offer(((struct walk *)arg)->arg, name);
	return 0;
}

int
pmu_event_unknown(const struct pmu_spec *spec, struct pmu_desc *core)
{
	struct pmu_nearest nearest = { .wanted = spec->name };
	struct walk walk = { .visit = offer, .aliases = true, .arg = &nearest };
	bool hybrid = core != NULL && pmu_sysfs_nb_cores() > 1;
	bool vendor_like = strchr(spec->name, '.') != NULL || spec->name[0] < 'a';

	walk_core(&walk, core);
	walk_others(&walk, strchr(spec->name, ':') != NULL);
	pmu_sysfs_expire();
	return pmu_fail(-ENODEV, "%s: %s has no such event.%s%s%s", spec->text,
			hybrid ? core->name : "this machine", pmu_nearest_text(&nearest),
			nearest.count == 0 || vendor_like ? pmu_vendor_caveat(core) : "",
			nearest.count == 0 ?
				" If perf knows the name, \"perf list --details\" gives "
				"its terms, which can be used here." :
				"");
}

struct listing {
	char pattern[PMU_NAME_MAX];
	rte_pmu_event_list_cb cb;
	void *arg;
	bool later_core;
	/* The answer that stands for all events of one source and core. */
	enum source probed;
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
probe(struct listing *listing, enum source source, const struct pmu_event *event)
{
	struct pmu_event proxy = *event;

	if (source != VENDOR && source != TRACEPOINT)
		return pmu_event_probe(event);
	if (listing->probed != source) {
		strcpy(proxy.name, source == VENDOR ? "vendor events" : "tracepoints");
		if (source == TRACEPOINT) {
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
	struct walk *walk = arg;
	struct listing *listing = walk->arg;
	struct pmu_event event = { .pub.scale = 1 };
	struct pmu_spec spec;
	int status;

	/* A generic name's PMU is known only once it is resolved, which is cheap. */
	if (walk->source != GENERIC && !matches(listing->pattern, name, walk->pmu))
		return 0;
	status = pmu_parse_event(name, &spec);
	if (status == 0)
		status = pmu_event_resolve_spec(&spec, walk->core, &event);
	if (walk->source == GENERIC &&
	    (!(matches(listing->pattern, name, event.pmu) ||
	       matches(listing->pattern, pmu_generic_synonym(name), event.pmu)) ||
	     (listing->later_core && !(event.pub.flags & RTE_PMU_EVENT_F_CORE))))
		return 0;
	/* Some of libpfm4's unit masks work only beside others, and sysfs shadows some names. */
	if (walk->source == VENDOR &&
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
	struct walk walk = { .visit = list_one, .arg = &listing };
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
			ret = walk_core(&walk, &pmus[i]);
			listing.later_core = true;
			listing.probed = GENERIC;
		}
	}
	if (ret == 0 && !listing.later_core)
		ret = walk_core(&walk, NULL);
	if (ret == 0)
		ret = walk_others(&walk, true);
	pmu_sysfs_unlock();
	return ret;
}
