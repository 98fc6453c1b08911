/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Decide what kind of name an event has, and at which privilege levels it counts. */

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <rte_string_fns.h>

#include "base/error.h"
#include "event/event.h"

static struct pmu_desc *
pmu_named(const char *name)
{
	struct pmu_desc *pmus;
	int count = pmu_sysfs_pmus(&pmus);

	for (int i = 0; i < count; i++)
		if (pmu_name_equal(pmus[i].name, name))
			return &pmus[i];
	return NULL;
}

/* perf lets "uncore_" be left out. "cpu" stands for the core PMU, whatever that is called. */
static int
find_pmu(const struct pmu_spec *spec, struct pmu_desc *core, struct pmu_desc **pmu)
{
	struct pmu_nearest nearest = { .wanted = spec->name };
	struct pmu_desc *pmus;
	int count = pmu_sysfs_pmus(&pmus);

	*pmu = pmu_name_equal(spec->name, "cpu") ? core : NULL;
	for (int i = 0; *pmu == NULL && i < count; i++) {
		const char *short_name = pmu_name_after(pmus[i].name, "uncore_");

		if (pmu_is_instance(pmus[i].name, spec->name) ||
		    (short_name != NULL && pmu_is_instance(short_name, spec->name)))
			*pmu = &pmus[i];
	}
	if (*pmu != NULL || count < 0)
		return RTE_MIN(count, 0);
	pmu_sysfs_expire();
	if (core == NULL && pmu_name_after(spec->name, "cpu") != NULL) {
		pmu_event_no_pmu(spec->text);
		return -ENODEV;
	}
	for (int i = 0; i < count; i++)
		pmu_nearest_offer(&nearest, pmus[i].name);
	return pmu_fail(-ENODEV, "%s: there is no PMU \"%s\" under %s.%s", spec->text, spec->name,
			pmu_sysfs_root(), pmu_nearest_text(&nearest));
}

/* The spelling of PMU/TERMS/ with no blanks, label or modifiers. */
static void
name_by_terms(const struct pmu_spec *spec, struct pmu_event *event)
{
	size_t size = RTE_PMU_EVENT_MAX_LEN + 1, len;

	len = snprintf(event->name, size, "%s/", spec->name);
	for (unsigned int i = 0; i < spec->nb_terms && len < size; i++) {
		const struct pmu_term *term = &spec->terms[i];

		len += snprintf(event->name + len, size - len, "%s%s%s%c", term->name,
				term->value != NULL ? "=" : "",
				term->value != NULL ? term->value : "",
				i + 1 < spec->nb_terms ? ',' : '/');
	}
}

static void
name_by_alias(const char *pmu, struct pmu_event *event)
{
	int len = (int)(event->all_instances ? pmu_name_stem(pmu) : strlen(pmu));
	char alias[RTE_PMU_EVENT_MAX_LEN + 1];

	rte_strscpy(alias, event->name, sizeof(alias));
	snprintf(event->name, sizeof(event->name), "%.*s/%s/", len, pmu, alias);
}

/* Whether a generic event has this one's name, but another encoding. */
static bool
is_shadowed(const struct pmu_event *event, struct pmu_desc *core)
{
	struct pmu_event generic = { .pub.scale = 1 };

	return pmu_generic_resolve(event->name, core, &generic) == 0 &&
	       !(pmu_event_same(&generic, event) && strcmp(generic.name, event->name) == 0);
}

static int
resolve_terms(const struct pmu_spec *spec, struct pmu_desc *core, struct pmu_event *event)
{
	bool one_word = spec->nb_terms == 1 && spec->terms[0].value == NULL;
	struct pmu_desc *pmu;
	int ret = find_pmu(spec, core, &pmu);

	if (ret < 0)
		return ret;
	if (pmu->core && pmu != core && !pmu_is_instance(core->name, spec->name))
		return pmu_fail(-ENODEV,
				"%s: this CPU is counted by %s, not by %s. Leave the PMU out, or "
				"write cpu/.../, to use each CPU's own.",
				spec->text, core->name, pmu->name);
	pmu = pmu->core ? core : pmu;
	event->all_instances = !pmu->core && pmu_name_stem(pmu->name) < strlen(pmu->name) &&
			       pmu_name_stem(spec->name) == strlen(spec->name);

	ret = pmu_terms_resolve(spec, pmu, event);
	/* As in cpu_core/cycles/. */
	if (ret == -ENODEV && one_word && pmu->core) {
		struct pmu_event generic = { .pub.scale = 1 };

		if (pmu_generic_resolve(spec->terms[0].name, pmu, &generic) == 0 &&
		    (generic.pub.flags & RTE_PMU_EVENT_F_CORE)) {
			*event = generic;
			ret = 0;
		}
	}
	if (!one_word || event->name[0] == '\0')
		name_by_terms(spec, event);
	else if (!pmu->core || (event->hybrid && pmu_name_equal(spec->name, pmu->name)))
		name_by_alias(pmu->name, event);
	else if (ret == 0 && is_shadowed(event, core))
		name_by_alias("cpu", event);
	return ret;
}

static int
resolve_alias(const struct pmu_spec *spec, struct pmu_desc *pmu, struct pmu_event *event)
{
	struct pmu_spec terms = { .text = spec->text, .nb_terms = 1 };

	terms.terms[0] = (struct pmu_term){ .name = spec->name, .position = 1 };
	return pmu_terms_resolve(&terms, pmu, event);
}

/* A name from the events of some PMU other than the core's. */
static int
resolve_elsewhere(const struct pmu_spec *spec, struct pmu_event *event)
{
	struct pmu_desc *pmus, *owner = NULL;
	int count = pmu_sysfs_pmus(&pmus), ret;
	char stem[PMU_NAME_MAX];
	const char *alias;

	for (int i = 0; i < count; i++) {
		if (pmus[i].core || (owner != NULL && pmu_is_instance(pmus[i].name, stem)))
			continue;
		ret = pmu_sysfs_find(&pmus[i], PMU_EVENTS, spec->name, &alias);
		if (ret < 0)
			return ret;
		if (alias != NULL && owner != NULL)
			return pmu_fail(-EINVAL,
					"%s: more than one PMU has it. Write %s/%s/ or %s/%s/.",
					spec->text, owner->name, alias, pmus[i].name, alias);
		if (alias != NULL) {
			owner = &pmus[i];
			snprintf(stem, sizeof(stem), "%.*s", (int)pmu_name_stem(owner->name),
				 owner->name);
		}
	}
	if (owner == NULL)
		return count < 0 ? count : -ENOENT;
	event->all_instances = strcmp(stem, owner->name) != 0;
	ret = resolve_alias(spec, owner, event);
	name_by_alias(owner->name, event);
	return ret;
}

static int
resolve_raw(uint64_t code, struct pmu_desc *core, struct pmu_event *event)
{
	int ret = 0;

	if (core != NULL && pmu_sysfs_nb_cores() > 1) {
		ret = pmu_event_set_pmu(event, core);
	} else {
		rte_strscpy(event->pmu, core != NULL ? core->name : "cpu", sizeof(event->pmu));
		event->pub.type = PERF_TYPE_RAW;
		event->pub.flags = RTE_PMU_EVENT_F_CORE;
	}
	event->pub.config[0] = code;
	snprintf(event->name, sizeof(event->name), "r%" PRIx64, code);
	return ret;
}

static int
no_tracefs(const struct pmu_spec *spec, struct pmu_desc *core, int err)
{
	char reason[PMU_ERROR_MAX];

	rte_strscpy(reason, rte_pmu_last_error(), sizeof(reason));
	/* Tracepoints are mostly written in small letters, and vendors' names in capitals. */
	if (spec->name[0] < 'A' || spec->name[0] > 'Z')
		return pmu_fail(err, "%s: cannot look for this tracepoint: %s", spec->text, reason);
	err = pmu_event_unknown(spec, core);
	return pmu_fail(err, "%s If it is a tracepoint: %s", rte_pmu_last_error(), reason);
}

static int
resolve_with_colon(struct pmu_spec *spec, struct pmu_desc *core, struct pmu_event *event)
{
	char *colon = strchr(spec->name, ':');
	int ret;

	*colon = '\0';
	ret = pmu_generic_resolve(spec->name, core, &(struct pmu_event){ 0 });
	*colon = ':';
	if (ret == 0)
		return pmu_syntax_error(spec->text, colon + 2 - spec->name,
					"expected the modifier u or k");
	ret = pmu_vendor_resolve(spec->name, core, event);
	if (ret != -ENOENT || strchr(colon + 1, ':') != NULL)
		return ret;

	ret = pmu_tracefs_id(spec->name, &event->pub.config[0]);
	if (ret < 0)
		return ret == -ENOENT ? ret : no_tracefs(spec, core, ret);
	rte_strscpy(event->name, spec->name, sizeof(event->name));
	strcpy(event->pmu, "tracepoint");
	event->pub.type = PERF_TYPE_TRACEPOINT;
	return 0;
}

static int
resolve_name(struct pmu_spec *spec, struct pmu_desc *core, struct pmu_event *event)
{
	const char *alias = NULL;
	uint64_t code;
	int ret;

	if (strchr(spec->name, ':') != NULL)
		return resolve_with_colon(spec, core, event);
	ret = pmu_generic_resolve(spec->name, core, event);
	if (ret != -ENOENT)
		return ret;
	if (core != NULL && (ret = pmu_sysfs_find(core, PMU_EVENTS, spec->name, &alias)) < 0)
		return ret;
	if (alias != NULL)
		return resolve_alias(spec, core, event);
	if (pmu_raw_code(spec->name, &code))
		return resolve_raw(code, core, event);
	ret = pmu_vendor_resolve(spec->name, core, event);
	if (ret == -ENOENT)
		ret = resolve_elsewhere(spec, event);
	if (ret == -ENOENT && (pmu_name_equal(spec->name, "cpu") || pmu_named(spec->name) != NULL))
		return pmu_fail(-EINVAL, "%s: this is a PMU. Name an event of it, as in %s/EVENT/.",
				spec->text, spec->name);
	return ret;
}

/* Such an event opens with the kernel excluded, and then counts nothing. */
static bool
occurs_in_kernel(const struct pmu_event *event)
{
	uint64_t config = event->pub.config[0];

	/* A system call's tracepoints are raised with the caller's registers. */
	if (event->pub.type == PERF_TYPE_TRACEPOINT)
		return pmu_name_after(event->name, "syscalls:") == NULL;
	return event->pub.type == PERF_TYPE_SOFTWARE &&
	       (config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
		config == PERF_COUNT_SW_CPU_MIGRATIONS || config == PMU_SW_CGROUP_SWITCHES);
}

static int
set_levels(const struct pmu_spec *spec, struct pmu_event *event)
{
	static const char *const suffixes[] = { "", "u", "k", "uk" };
	bool filters =
		(event->pub.flags & RTE_PMU_EVENT_F_CORE) || event->pub.type == PERF_TYPE_SOFTWARE;
	uint32_t usual = filters && !occurs_in_kernel(event) ? RTE_PMU_EVENT_F_USER : PMU_LEVELS;
	uint32_t levels = spec->levels != 0 ? spec->levels : usual;
	size_t len = strlen(event->name);

	if (occurs_in_kernel(event)) {
		if (levels == RTE_PMU_EVENT_F_USER)
			return pmu_fail(-EINVAL,
					"%s: this occurs in the kernel, so with :u it would always "
					"count 0. Leave the modifier out.",
					spec->text);
		levels = usual;
	} else if (event->pub.type == PERF_TYPE_TRACEPOINT) {
		levels = levels == RTE_PMU_EVENT_F_USER ? levels : usual;
	} else if (!filters && levels != usual) {
		return pmu_fail(
			-EINVAL,
			"%s: %s cannot tell user space from the kernel. Leave the modifier out.",
			spec->text, event->pmu);
	}
	event->pub.flags |= levels;
	if (levels != usual)
		snprintf(event->name + len, sizeof(event->name) - len, "%s%s",
			 event->name[len - 1] == '/' ? "" : ":", suffixes[levels]);
	return 0;
}

/* By encoding and not by name, since a raw code needs the same care. */
static int
set_role(struct pmu_desc *core, struct pmu_event *event)
{
	uint64_t code = event->pub.config[0] & 0xffff;
	const char *slots;
	int ret;

	if (core == NULL || !(event->pub.flags & RTE_PMU_EVENT_F_CORE) ||
	    event->pub.type != PERF_TYPE_RAW || !pmu_is_slots_code(code))
		return 0;
	ret = pmu_sysfs_find(core, PMU_EVENTS, "slots", &slots);
	if (slots != NULL)
		event->role = code == PMU_INTEL_SLOTS ? PMU_ROLE_SLOTS : PMU_ROLE_TOPDOWN;
	return ret;
}

int
pmu_event_resolve_spec(struct pmu_spec *spec, struct pmu_desc *core, struct pmu_event *event)
{
	int ret;

	*event = (struct pmu_event){ .pub.scale = 1 };
	ret = spec->nb_terms > 0 ? resolve_terms(spec, core, event) :
				   resolve_name(spec, core, event);
	if (ret == -ENOENT)
		ret = pmu_event_unknown(spec, core);
	if (ret == 0)
		ret = set_levels(spec, event);
	if (ret == 0)
		ret = set_role(core, event);
	if (ret == 0 && spec->label != NULL) {
		rte_strscpy(event->name, spec->label, sizeof(event->name));
		event->labelled = true;
	}
	return ret;
}

/* Try each kind of core. If none has the event, the main one's refusal says the most. */
static int
resolve_on_any_core(struct pmu_spec *spec, struct pmu_desc *main_core, struct pmu_event *event)
{
	struct pmu_desc *pmus, *named = spec->nb_terms > 0 ? pmu_named(spec->name) : NULL;
	int count = pmu_sysfs_pmus(&pmus), ret;
	char reason[PMU_ERROR_MAX];

	if (named != NULL && named->core)
		return pmu_event_resolve_spec(spec, named, event);
	ret = pmu_event_resolve_spec(spec, main_core, event);
	if (ret != -ENODEV)
		return ret;
	rte_strscpy(reason, rte_pmu_last_error(), sizeof(reason));
	for (int i = 0; ret == -ENODEV && i < count; i++)
		if (pmus[i].core && &pmus[i] != main_core)
			ret = pmu_event_resolve_spec(spec, &pmus[i], event);
	if (ret == -ENODEV)
		pmu_error_copy(reason);
	return ret;
}

int
pmu_event_resolve(const char *item, int cpu, struct pmu_event *event)
{
	struct pmu_desc *core;
	struct pmu_spec spec;
	int ret = pmu_parse_event(item, &spec);

	if (ret < 0)
		return ret;
	pmu_sysfs_lock();
	ret = pmu_sysfs_core(cpu, &core);
	if (ret == 0 && cpu == RTE_PMU_CPU_ANY)
		ret = resolve_on_any_core(&spec, core, event);
	else if (ret == 0)
		ret = pmu_event_resolve_spec(&spec, core, event);
	pmu_sysfs_unlock();
	return ret;
}

static int
keep_single(const char *item, void *arg)
{
	char *kept = arg;

	if (kept[0] != '\0' || item[0] == '@')
		return pmu_fail(-EINVAL,
				"%s: one event is wanted here, not a list or a metric set.", item);
	rte_strscpy(kept, item, RTE_PMU_EVENT_MAX_LEN + 1);
	return 0;
}

int
pmu_event_single(const char *text, char *item)
{
	if (text != NULL && strnlen(text, RTE_PMU_EVENT_MAX_LEN + 1) > RTE_PMU_EVENT_MAX_LEN)
		return pmu_fail(-EINVAL, "%.40s...: an event may be at most %u bytes long.", text,
				RTE_PMU_EVENT_MAX_LEN);
	item[0] = '\0';
	return pmu_parse_list(text, keep_single, item);
}

int
rte_pmu_event_resolve(const char *name, int cpu, struct rte_pmu_event **event)
{
	char item[RTE_PMU_EVENT_MAX_LEN + 1];
	struct pmu_event *resolved;
	int ret;

	if (event == NULL || cpu < RTE_PMU_CPU_ANY)
		return pmu_fail(-EINVAL, "rte_pmu_event_resolve() needs a CPU and a result.");
	*event = NULL;
	ret = pmu_event_single(name, item);
	if (ret < 0)
		return ret;
	resolved = calloc(1, sizeof(*resolved));
	if (resolved == NULL)
		return pmu_fail_nomem();
	ret = pmu_event_resolve(item, cpu, resolved);
	if (ret < 0) {
		free(resolved);
		return ret;
	}
	pmu_event_publish(resolved);
	*event = &resolved->pub;
	return 0;
}

void
rte_pmu_event_free(struct rte_pmu_event *event)
{
	free(event);
}
