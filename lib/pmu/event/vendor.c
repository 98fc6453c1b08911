/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The names in vendors' manuals: from the event files that the user names, or else libpfm4. */

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include <rte_string_fns.h>

#include "base/error.h"
#include "event/vendor.h"

#define INTEL_PREC_DIST 0x0100
#define INTEL_REF_CYCLES 0x0300

/* One core's table. It is never freed, because resolved events point to its descriptions. */
struct kept {
	struct kept *next;
	char *key;
	struct pmu_table table;
};

/* What a name is looked up in. */
struct source {
	struct pmu_desc *core;
	struct pmu_cpu cpu;
	const char *folder; /* NULL if the user has named none. */
	const struct pmu_table *table; /* Empty without a folder, or if that lacks this CPU. */
};

static int
kept_read(struct kept *kept, const struct source *source, const char *core)
{
	struct pmu_folder_choice choice;
	int ret = pmu_folder_choose(source->folder, core, &source->cpu, &choice);

	if (ret == 0)
		ret = pmu_table_read(&kept->table, &choice, core, source->cpu.maker);
	globfree(&choice.files);
	return ret;
}

static int
source_open(struct source *source, struct pmu_desc *core)
{
	static const struct pmu_table none;
	static struct kept *all;
	const char *folder = secure_getenv(PMU_VENDOR_SETTING);
	const char *name = core != NULL ? core->name : "cpu";
	char key[PATH_MAX + PMU_NAME_MAX + PMU_CPU_ID_MAX];
	struct kept *kept = all;
	int ret;

	*source = (struct source){ .core = core, .table = &none };
	ret = pmu_cpu_identify(core, &source->cpu);
	if (ret < 0 || folder == NULL || *folder == '\0' || source->cpu.maker == PMU_MAKER_OTHER)
		return ret;
	source->folder = folder;
	snprintf(key, sizeof(key), "%d %s %s %s", source->cpu.maker, source->cpu.id, name, folder);
	while (kept != NULL && strcmp(kept->key, key) != 0)
		kept = kept->next;
	if (kept == NULL) {
		kept = calloc(1, sizeof(*kept));
		if (kept == NULL)
			return pmu_fail_nomem();
		kept->key = strdup(key);
		ret = kept->key != NULL ? kept_read(kept, source, name) : pmu_fail_nomem();
		if (ret < 0) {
			free(kept->key);
			free(kept);
			return ret;
		}
		kept->next = all;
		all = kept;
	}
	source->table = &kept->table;
	return 0;
}

/* Apply one of libpfm4's modifiers, such as "c=1". False for anything else. */
static bool
modify(const char *text, uint64_t config[4])
{
	static const struct {
		const char *prefix;
		struct pmu_field field;
	} modifiers[] = { { "c=", { 0, PMU_X86_CMASK } },
			  { "i=", { 0, PMU_X86_INV } },
			  { "e=", { 0, PMU_X86_EDGE } },
			  { "t=", { 0, PMU_X86_ANY } } };
	uint64_t value;

	for (size_t i = 0; i < RTE_DIM(modifiers); i++) {
		const char *at = pmu_name_after(text, modifiers[i].prefix);

		at = at != NULL ? pmu_parse_number(at, &value) : NULL;
		if (at != NULL && (*at == '\0' || *at == ':'))
			return pmu_field_pack(&modifiers[i].field, value, config);
	}
	return false;
}

/* The kernel would drop, without a word, the bits that none of its fields has. */
static int
check_fields(const char *name, struct pmu_desc *core, const struct pmu_table_entry *entry,
	     uint64_t config)
{
	static const char *const fields[] = {
		"event", "umask", "cmask", "edge", "inv", "any", "eq"
	};
	struct pmu_field field;
	struct pmu_file file;

	for (size_t i = 0; config != 0 && i < RTE_DIM(fields); i++) {
		int ret = pmu_sysfs_read(&file, core->name, "format/%s", fields[i]);

		if (ret < 0 && ret != -ENOENT)
			return ret;
		if (ret == 0 && pmu_field_parse(file.text, &field) && field.word == 0)
			config &= ~field.mask;
	}
	if (config != 0)
		return pmu_fail(-ENODEV, "%s: this kernel's %s has no field for its bits %#llx.",
				name, core->name, (unsigned long long)config);
	if (entry->extra != NULL && !pmu_sysfs_has(core, PMU_FORMAT, entry->extra))
		return pmu_fail(-ENODEV, "%s: it needs the field %s, which this kernel's %s lacks.",
				name, entry->extra, core->name);
	return 0;
}

static int
resolve_in_files(const char *name, const struct source *source, struct pmu_event *event)
{
	const struct pmu_table_entry *entry;
	char base[RTE_PMU_EVENT_MAX_LEN + 1], *colon;
	uint64_t config[4] = { 0 };
	const char *modifiers;

	rte_strscpy(base, name, sizeof(base));
	while ((entry = pmu_table_find(source->table, base)) == NULL) {
		colon = strrchr(base, ':');
		if (colon == NULL || source->cpu.maker == PMU_MAKER_ARM ||
		    !modify(colon + 1, config))
			return -ENOENT;
		*colon = '\0';
	}
	/* Its own PMU may have the name in sysfs. */
	if (entry->elsewhere)
		return -ENOENT;
	if (entry->refusal[0] != '\0')
		return pmu_fail(-ENODEV, "%s: %s", name, entry->refusal);
	modifiers = name + strlen(base);
	snprintf(event->name, sizeof(event->name), "%s%s", entry->name, modifiers);
	event->pub.description = entry->description;
	memcpy(event->pub.config, entry->config, sizeof(entry->config));
	for (const char *at = modifiers; (at = strchr(at, ':')) != NULL; at++)
		modify(at + 1, event->pub.config);
	return source->core != NULL ?
		       check_fields(name, source->core, entry, event->pub.config[0]) :
		       0;
}

/* On Intel, event 0 counts nothing unless the kernel takes its code for a fixed counter's. */
static bool
counts_nothing(const struct source *source, uint64_t config)
{
	uint64_t code = config & 0xffff;

	if (source->cpu.maker != PMU_MAKER_INTEL || (code & PMU_X86_EVENT) != 0 ||
	    code == INTEL_PREC_DIST || code == INTEL_REF_CYCLES)
		return false;
	return !pmu_is_slots_code(code) ||
	       (source->core != NULL && !pmu_sysfs_has(source->core, PMU_EVENTS, "slots"));
}

int
pmu_vendor_resolve(const char *name, struct pmu_desc *core, struct pmu_event *event)
{
	struct source source;
	int ret = source_open(&source, core);

	if (ret < 0)
		return pmu_fail(ret, "%s: %s", name, rte_pmu_last_error());
	ret = resolve_in_files(name, &source, event);
	if (ret == -ENOENT)
		ret = pmu_pfm_resolve(name, core, event);
	if (ret < 0)
		return ret;
	if (counts_nothing(&source, event->pub.config[0]))
		return pmu_fail(-ENODEV,
				"%s: its code, %#llx, is for a fixed counter that this kernel does "
				"not offer, and would count nothing.",
				name, (unsigned long long)event->pub.config[0]);
	if (core != NULL)
		return pmu_event_set_pmu(event, core);
	strcpy(event->pmu, "cpu");
	event->pub.type = PERF_TYPE_RAW;
	event->pub.flags |= RTE_PMU_EVENT_F_CORE;
	return 0;
}

struct others {
	const struct pmu_table *table;
	pmu_name_cb cb;
	void *arg;
};

static int
unless_in_files(const char *name, void *arg)
{
	const struct others *others = arg;

	return pmu_table_find(others->table, name) != NULL ? 0 : others->cb(name, others->arg);
}

int
pmu_vendor_names(struct pmu_desc *core, pmu_name_cb cb, void *arg)
{
	struct source source;
	int ret = source_open(&source, core);

	for (size_t i = 0; ret == 0 && i < source.table->count; i++)
		if (!source.table->entries[i].elsewhere)
			ret = cb(source.table->entries[i].name, arg);
	return ret != 0 ? ret :
			  pmu_pfm_names(core, unless_in_files,
					&(struct others){ source.table, cb, arg });
}

void
pmu_vendor_caveat(const char *name, struct pmu_desc *core, char *text, size_t size)
{
	const struct pmu_table_entry *entry;
	struct source source;
	const char *home;

	*text = '\0';
	if (source_open(&source, core) < 0)
		return;
	entry = pmu_table_find(source.table, name);
	home = source.cpu.maker == PMU_MAKER_INTEL ? "https://github.com/intel/perfmon" :
						     "Linux's tools/perf/pmu-events";
	if (entry != NULL)
		snprintf(text, size, " In the event files, %s", entry->refusal);
	else if (source.cpu.maker == PMU_MAKER_INTEL && pmu_name_after(name, "UNC_") != NULL)
		snprintf(text, size, " Intel's uncore names are not read.");
	else if (source.cpu.maker == PMU_MAKER_OTHER)
		snprintf(text, size, "%s", pmu_pfm_caveat(core));
	else if (source.folder == NULL)
		snprintf(text, size,
			 "%s For all of the vendor's names, get %s, and name its folder with "
			 "--vendor-events or " PMU_VENDOR_SETTING ".",
			 pmu_pfm_caveat(core), home);
	else if (source.table->count == 0)
		snprintf(text, size,
			 " %.200s has no event files for this CPU, %s. Get a newer copy of %s.",
			 source.folder, source.cpu.id, home);
}
