/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The names in vendors' manuals, through libpfm4, with its mistakes corrected. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <perfmon/pfmlib.h>
#include <rte_string_fns.h>

#include "base/error.h"
#include "event/vendor.h"

/*
 * libpfm4's pfm_perf_encode_arg_t. Its own header for that defines perf_event_attr anew, and so
 * cannot be included beside the kernel's.
 */
struct encode_arg {
	union pmu_attr *attr;
	char **fstr;
	size_t size;
	int idx;
	int cpu;
	int flags;
	int pad0;
};

/*
 * libpfm4 detects one model, that of the CPU it runs on. Another machine's tree, or one kind of
 * core among several, is matched to its tables by what the kernel calls the core.
 */
static const struct {
	const char *kernel;
	const char *pfm;
} models[] = {
	{ "nehalem", "nhm" },	      { "westmere", "wsm" },	    { "sandybridge", "snb" },
	{ "ivybridge", "ivb" },	      { "haswell", "hsw" },	    { "broadwell", "bdw" },
	{ "skylake", "skl" },	      { "icelake", "icl" },	    { "sapphire_rapids", "spr" },
	{ "granite_rapids", "gnr" },  { "silvermont", "slm" },	    { "goldmont", "glm" },
	{ "tremont", "tmt" },	      { "cpu_core", "adl_glc" },    { "cpu_atom", "adl_grt" },
	{ "cortex_a53", "arm_ac53" }, { "cortex_a55", "arm_ac55" }, { "cortex_a57", "arm_ac57" },
	{ "cortex_a72", "arm_ac72" }, { "cortex_a76", "arm_ac76" }, { "neoverse_n1", "arm_n1" },
	{ "neoverse_n2", "arm_n2" },  { "neoverse_v1", "arm_v1" },  { "neoverse_v2", "arm_v2" },
	{ "POWER9", "power9" },	      { "POWER10", "power10" },
};

/*
 * Intel's names for its fixed counters. libpfm4 lacks them on most models, and on others has codes
 * that the kernel does not put on those counters.
 */
static const struct {
	const char *name;
	uint64_t config;
} intel_fixed[] = {
	{ "INST_RETIRED.ANY", 0xc0 },
	{ "CPU_CLK_UNHALTED.THREAD", 0x3c },
	{ "CPU_CLK_UNHALTED.CORE", 0x3c },
	{ "CPU_CLK_UNHALTED.REF_TSC", 0x300 },
};

/*
 * Where libpfm4 4.13 disagrees with Intel's files, by table. A blank stands on each side of a
 * table's name.
 */
#define HASWELL " hsw hsw_ep bdw bdw_ep "
#define SKYLAKE " skl skx clx "
/* clang-format off */
static const struct correction {
	const char *tables;
	const char *event;
	const char *umask;
	uint64_t config[2];
} corrections[] = {
	{ " spr icl icx ", "TOPDOWN", "BACKEND_BOUND_SLOTS", { 0x2a4 } },
	{ " spr ", "TOPDOWN", "BAD_SPEC_SLOTS", { 0x4a4 } },
	{ " spr icl icx ", "TOPDOWN", "BR_MISPREDICT_SLOTS", { 0x8a4 } },
	{ " spr ", "TOPDOWN", "MEMORY_BOUND_SLOTS", { 0x10a4 } },
	{ " spr ", "INT_MISC", "UNKNOWN_BRANCH_CYCLES", { 0x40ad, 7 } },
	{ " spr ", "ARITH", "IDIV_ACTIVE", { 0x10008b0 } },
	{ " spr ", "ARITH", "INT_DIVIDER_ACTIVE", { 0x10008b0 } },
	{ " spr ", "EXE", "AMX_BUSY", { 0x2b7 } },
	{ " spr ", "UOPS_RETIRED", "MS", { 0x4c2, 8 } },
	{ " spr ", "MEM_TRANS_RETIRED", "STORE_SAMPLE", { 0x2cd } },
	{ " icl icx ", "MEM_LOAD_MISC_RETIRED", "UC", { 0x4d4 } },
	{ SKYLAKE, "UOPS_RETIRED", "STALL_CYCLES", { 0x18002c2 } },
	{ SKYLAKE, "UOPS_RETIRED", "TOTAL_CYCLES", { 0x108002c2 } },
	{ HASWELL, "UOPS_RETIRED", "TOTAL_CYCLES", { 0x108001c2 } },
	{ HASWELL, "L2_RQSTS", "L2_PF_MISS", { 0x3024 } },
	{ HASWELL, "L2_RQSTS", "L2_PF_HIT", { 0xd024 } },
	{ HASWELL, "L2_RQSTS", "DEMAND_DATA_RD_HIT", { 0xc124 } },
	{ HASWELL, "L2_RQSTS", "RFO_HIT", { 0xc224 } },
	{ HASWELL, "L2_RQSTS", "CODE_RD_HIT", { 0xc424 } },
	{ " ivb ivb_ep ", "MOVE_ELIMINATION", "INT_ELIMINATED", { 0x158 } },
	{ " ivb ivb_ep ", "MOVE_ELIMINATION", "INT_NOT_ELIMINATED", { 0x458 } },
	{ " ivb_ep ", "MEM_LOAD_UOPS_LLC_MISS_RETIRED", "LOCAL_DRAM", { 0x3d3 } },
	{ " glm ", "CPU_CLK_UNHALTED", "CORE_P", { 0x3c } },
	{ " glm ", "CPU_CLK_UNHALTED", "REF", { 0x13c } },
};
/* clang-format on */

/* Intel's few architectural events, which libpfm4 detects on any model, known or not. */
#define ARCHITECTURAL "ix86arch"

static const char *
model_by_kernel_name(const struct pmu_desc *core)
{
	struct pmu_file file;

	if (pmu_sysfs_read(&file, core->name, "caps/pmu_name") < 0)
		file.text[0] = '\0';
	for (size_t i = 0; i < RTE_DIM(models); i++)
		if (strstr(core->name, models[i].kernel) != NULL ||
		    pmu_name_equal(file.text, models[i].kernel))
			return models[i].pfm;
	return NULL;
}

/* libpfm4 encodes from the table of a CPU that it has not detected only if it is told to. */
static bool
is_usable(const pfm_pmu_info_t *table)
{
	return table->is_present || secure_getenv("LIBPFM_ENCODE_INACTIVE") != NULL;
}

/* The table of a model, or of the detected one for NULL. */
static bool
table_search(const char *model, pfm_pmu_info_t *table)
{
	bool found = false;

	for (int id = PFM_PMU_NONE; id < PFM_PMU_MAX + 256; id++) {
		pfm_pmu_info_t info = { .size = sizeof(info) };

		if (pfm_get_pmu_info(id, &info) != PFM_SUCCESS || info.type != PFM_PMU_TYPE_CORE)
			continue;
		if (model != NULL && strcmp(info.name, model) != 0)
			continue;
		if ((model != NULL ? is_usable(&info) : info.is_present) &&
		    (!found || info.nevents > table->nevents)) {
			*table = info;
			found = true;
		}
	}
	return found;
}

static bool
is_own(const pfm_pmu_info_t *table)
{
	return strcmp(table->name, ARCHITECTURAL) != 0;
}

/* libpfm4's table for a core. False if it has none that is sure to be the right one. */
static bool
table_for(const struct pmu_desc *core, pfm_pmu_info_t *table)
{
	/* A search costs more than an encoding, and a listing keeps asking for one table. */
	static struct {
		const char *model;
		bool detect;
		bool found;
		pfm_pmu_info_t table;
	} last;
	bool forced = secure_getenv("LIBPFM_FORCE_PMU") != NULL;
	bool detect = pmu_sysfs_nb_cores() <= 1 && (!pmu_sysfs_is_foreign() || forced);
	const char *model = NULL;
	struct pmu_cpu cpu;

	/* libpfm4 may have a table that fits, and yet not know the model: Emerald Rapids, say. */
	if (!(detect && forced) && pmu_cpu_identify(core, &cpu) == 0 && cpu.known != NULL)
		model = cpu.known->pfm;
	if (!detect && model == NULL && core != NULL)
		model = model_by_kernel_name(core);
	if ((!detect && model == NULL) || pfm_initialize() != PFM_SUCCESS)
		return false;
	if (!last.found || last.model != model || last.detect != detect) {
		last.found = detect && table_search(NULL, &last.table);
		if (model != NULL && !(last.found && is_own(&last.table)))
			last.found |= table_search(model, &last.table);
		last.model = model;
		last.detect = detect;
	}
	*table = last.table;
	return last.found;
}

const char *
pmu_pfm_caveat(const struct pmu_desc *core)
{
	pfm_pmu_info_t table;

	if (table_for(core, &table) && is_own(&table) && pfm_get_event_next(table.first_event) >= 0)
		return "";
	if (pmu_sysfs_is_foreign() && pmu_sysfs_nb_cores() <= 1 &&
	    secure_getenv("LIBPFM_FORCE_PMU") == NULL && secure_getenv("RTE_PMU_CPUID") == NULL)
		return " For libpfm4's names, set RTE_PMU_CPUID or LIBPFM_FORCE_PMU to that "
		       "machine's model.";
	return " The installed libpfm4 has no vendor names for this CPU.";
}

/* libpfm4 spells "A.B" as "A:B" and has no '-'. */
static void
respell(char *text, const char *from, const char *to)
{
	for (; (text = strpbrk(text, from)) != NULL; text++)
		*text = to[strchr(from, *text) - from];
}

static void
describe(const char *query, int idx, struct pmu_event *event)
{
	/* Each look costs libpfm4 a pass over all the unit masks, and a listing asks in order. */
	static int next;
	pfm_event_info_t info = { .size = sizeof(info) };
	const char *umask = strchr(strstr(query, "::") + 2, ':');

	if (pfm_get_event_info(idx, PFM_OS_NONE, &info) != PFM_SUCCESS)
		return;
	event->pub.description = info.desc;
	for (int i = 0; umask != NULL && i < info.nattrs; i++) {
		pfm_event_attr_info_t attr = { .size = sizeof(attr) };
		int at = (next + i) % info.nattrs;

		if (pfm_get_event_attr_info(idx, at, PFM_OS_NONE, &attr) == PFM_SUCCESS &&
		    attr.type == PFM_ATTR_UMASK && pmu_name_equal(attr.name, umask + 1)) {
			event->pub.description = attr.desc;
			next = at + 1;
			return;
		}
	}
}

/* The usual spelling: capitals, with a dot before the first unit mask. */
static void
set_name(struct pmu_event *event, const char *name)
{
	char *colon;

	rte_strscpy(event->name, name, sizeof(event->name));
	respell(event->name, "abcdefghijklmnopqrstuvwxyz.-", "ABCDEFGHIJKLMNOPQRSTUVWXYZ:_");
	colon = strchr(event->name, ':');
	if (colon != NULL && colon[1 + strcspn(colon + 1, ":=")] != '=')
		*colon = '.';
}

static bool
is_intel_fixed(const pfm_pmu_info_t *table, struct pmu_event *event)
{
	for (size_t i = 0; table->num_fixed_cntrs >= 3 && i < RTE_DIM(intel_fixed); i++) {
		if (strcmp(event->name, intel_fixed[i].name) == 0) {
			event->pub.config[0] = intel_fixed[i].config;
			return true;
		}
	}
	return false;
}

/* Whether a query has a word between colons, or after its last. */
static bool
has_part(const char *query, const char *word)
{
	for (const char *at = query; (at = strchr(at, ':')) != NULL; at++) {
		const char *rest = pmu_name_after(at + 1, word);

		if (rest != NULL && (*rest == ':' || *rest == '\0'))
			return true;
	}
	return false;
}

/* Whether a query is for a unit mask, which may be there as a default or under another name. */
static bool
involves(const char *query, const struct correction *fix)
{
	char *whole = NULL;
	pfm_pmu_encode_arg_t arg = { .fstr = &whole, .size = sizeof(arg) };
	bool found =
		has_part(query, fix->event) &&
		(has_part(query, fix->umask) ||
		 (pfm_get_os_event_encoding(query, PFM_PLM3, PFM_OS_NONE, &arg) == PFM_SUCCESS &&
		  has_part(whole, fix->umask)));

	free(whole);
	free(arg.codes);
	return found;
}

/* Put Intel's code in place of libpfm4's. The query is TABLE::EVENT, then any more. */
static int
correct(const char *name, const char *query, const char *table, struct pmu_event *event)
{
	const char *umask = strchr(query + strlen(table) + 2, ':');
	char word[64];

	snprintf(word, sizeof(word), " %s ", table);
	for (size_t i = 0; i < RTE_DIM(corrections); i++) {
		const struct correction *fix = &corrections[i];

		if (strstr(fix->tables, word) == NULL || !involves(query, fix))
			continue;
		if (umask != NULL && strpbrk(umask + 1, ":=") != NULL)
			return pmu_fail(-ENODEV,
					"%s: libpfm4 has the wrong code for %s.%s, which is mended "
					"only for the plain name. Give fields as in "
					"cpu/%s.%s,cmask=1/.",
					name, fix->event, fix->umask, fix->event, fix->umask);
		memcpy(event->pub.config, fix->config, sizeof(fix->config));
	}
	return 0;
}

int
pmu_pfm_resolve(const char *name, const struct pmu_desc *core, struct pmu_event *event)
{
	union pmu_attr attr = { .perf.size = PERF_ATTR_SIZE_VER1 };
	struct encode_arg arg = { .attr = &attr, .size = sizeof(arg) };
	const char *prefix = strstr(name, "::"), *bare = prefix != NULL ? prefix + 2 : name;
	char query[RTE_PMU_EVENT_MAX_LEN + 64];
	pfm_pmu_info_t table;
	int ret;

	if (!table_for(core, &table))
		return -ENOENT;
	if (prefix != NULL && pmu_name_after(name, table.name) != prefix)
		return pmu_fail(-ENODEV, "%s: this CPU's model in libpfm4 is %s.", name,
				table.name);
	snprintf(query, sizeof(query), "%s::%s", table.name, bare);
	respell(query, ".-", ":_");
	set_name(event, bare);

	ret = pfm_get_os_event_encoding(query, PFM_PLM3, PFM_OS_PERF_EVENT, &arg);
	if (ret == PFM_SUCCESS) {
		event->pub.config[0] = attr.perf.config;
		event->pub.config[1] = attr.perf.config1;
		describe(query, arg.idx, event);
		/* libpfm4 has modifiers of its own for the level, such as ":k=1". */
		if (!attr.perf.exclude_kernel || attr.perf.exclude_user)
			return pmu_fail(-EINVAL, "%s: give the level last, as :u, :k or :uk.",
					name);
	}
	if (!is_intel_fixed(&table, event) && ret != PFM_SUCCESS) {
		if (ret == PFM_ERR_NOTFOUND || ret == PFM_ERR_ATTR || ret == PFM_ERR_UMASK)
			return -ENOENT;
		if (ret == PFM_ERR_NOMEM)
			return pmu_fail_nomem();
		return pmu_fail(-EINVAL, "%s: %s (libpfm4).", name, pfm_strerror(ret));
	}
	return correct(name, query, table.name, event);
}

static int
event_names(int idx, pmu_name_cb cb, void *arg)
{
	pfm_event_info_t info = { .size = sizeof(info) };
	char name[PMU_NAME_MAX];
	bool bare = true;
	int ret = 0;

	if (pfm_get_event_info(idx, PFM_OS_NONE, &info) != PFM_SUCCESS)
		return 0;
	for (int i = 0; ret == 0 && i < info.nattrs; i++) {
		pfm_event_attr_info_t attr = { .size = sizeof(attr) };

		if (pfm_get_event_attr_info(idx, i, PFM_OS_NONE, &attr) != PFM_SUCCESS ||
		    attr.type != PFM_ATTR_UMASK)
			continue;
		snprintf(name, sizeof(name), "%s.%s", info.name, attr.name);
		ret = cb(name, arg);
		bare = false;
	}
	return bare ? cb(info.name, arg) : ret;
}

int
pmu_pfm_names(const struct pmu_desc *core, pmu_name_cb cb, void *arg)
{
	pfm_pmu_info_t table;
	int ret = 0;

	if (!table_for(core, &table))
		return 0;
	for (int idx = table.first_event; ret == 0 && idx >= 0; idx = pfm_get_event_next(idx))
		ret = event_names(idx, cb, arg);
	return ret;
}
