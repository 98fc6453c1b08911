/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <inttypes.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include <rte_string_fns.h>

#include "base/error.h"
#include "base/text.h"
#include "base/proc.h"
#include "event/cpu.h"

#define MIDR_PART 0xff0ffff0
#define PATTERN_MAX 256
#define PATTERN_MAX_REPEATS 4
#define HEX "[0-9A-F]"

/* The first row that fits counts. A CPU that is not here still gets its names from event files. */
/* clang-format off */
static const struct pmu_known_cpu known_cpus[] = {
	{ "GenuineIntel-6-55-[0-4]", "skylakex", "skx", NULL, 0 },
	{ "GenuineIntel-6-55", "cascadelakex", "clx", NULL, 0 },
	{ "GenuineIntel-6-6[AC]", "icelakex", "icx", NULL, 0 },
	{ "GenuineIntel-6-8F", "sapphirerapids", "spr", NULL, 0 },
	{ "GenuineIntel-6-CF", "emeraldrapids", "spr", NULL, 0 },
	{ "GenuineIntel-6-A[DE]", "graniterapids", "gnr", NULL, 0 },
	{ "GenuineIntel-6-AF", "sierraforest", "srf", NULL, 0 },
	{ "AuthenticAMD-23-[12]?" HEX, "amdzen1", NULL, NULL, 0 },
	{ "AuthenticAMD-23-" HEX "+", "amdzen2", "amd64_fam17h_zen2", NULL, 0 },
	{ "AuthenticAMD-25-[2-5]?" HEX, "amdzen3", "amd64_fam19h_zen3", NULL, 0 },
	{ "AuthenticAMD-25-" HEX "+", "amdzen4", "amd64_fam19h_zen4", "amd-zen4", 0 },
	{ "AuthenticAMD-26-[12467]?" HEX, "amdzen5", "amd64_fam1ah_zen5", "amd-zen5", 0 },
	{ "0x410fd0c0", "neoverse-n1", "arm_n1", NULL, 0 },
	{ "0x410fd400", "neoverse-v1", "arm_v1", "neoverse-v1", 8 },
	{ "0x410fd490", "neoverse-n2-v2", "arm_n2", "neoverse-n2", 5 },
	{ "0x410fd4f0", "neoverse-n2-v2", "arm_v2", "neoverse-n2", 8 },
	/* Microsoft's Cobalt 100 is an N2 of revision r0p0. */
	{ "0x6d0fd490", "neoverse-n2-v2", "arm_n2", "neoverse-n2-early", 5 },
	{ "0x410fd8e0", "neoverse-n3", NULL, "neoverse-v3", 5 },
	{ "0x410fd840", "neoverse-v3", NULL, "neoverse-v3", 10 },
	{ "0xc00fac30", "ampereone", NULL, "ampereone", 0 },
	{ "0xc00fac40", "ampereonex", NULL, "ampereone", 0 },
};
/* clang-format on */

static bool
midr_of(const char *text, uint64_t *midr)
{
	const char *end = pmu_name_after(text, "0x") != NULL ? pmu_parse_number(text, midr) : NULL;

	return end != NULL && *end == '\0';
}

int
pmu_cpu_matches(const char *pattern, const char *id)
{
	char whole[PATTERN_MAX + 32];
	uint64_t wanted, midr;
	regex_t regex;
	int repeats = 0, ret;

	if (midr_of(pattern, &wanted))
		return midr_of(id, &midr) && ((midr ^ wanted) & MIDR_PART) == 0;
	for (const char *c = pattern; (c = strpbrk(c, "+*")) != NULL; c++)
		repeats++;
	/*
	 * Nested or counted repeats and back references could take any amount of time and memory.
	 */
	if (strlen(pattern) > PATTERN_MAX || repeats > PATTERN_MAX_REPEATS ||
	    strpbrk(pattern, "{\\") != NULL)
		return -EINVAL;
	/* Compiling is slow, and most patterns differ from the id before their first symbol. */
	if (strncasecmp(pattern, id, strcspn(pattern, "-([.|")) != 0)
		return 0;
	snprintf(whole, sizeof(whole), "^(%s)(-[[:xdigit:]]+)?$", pattern);
	ret = regcomp(&regex, whole, REG_EXTENDED | REG_ICASE | REG_NOSUB);
	if (ret != 0)
		return ret == REG_ESPACE ? -ENOMEM : -EINVAL;
	ret = regexec(&regex, id, 0, NULL, 0) == 0;
	regfree(&regex);
	return ret;
}

const struct pmu_known_cpu *
pmu_cpu_of_files(const char *name)
{
	for (size_t i = 0; i < RTE_DIM(known_cpus); i++) {
		const char *rest = pmu_name_after(name, known_cpus[i].files);

		if (rest != NULL && (*rest == '\0' || *rest == '_'))
			return &known_cpus[i];
	}
	return NULL;
}

/* Leaves the id alone on other architectures. */
static void
read_x86_id(char id[PMU_CPU_ID_MAX])
{
	static const char *const keys[] = { "cpu family", "model", "stepping" };
	char vendor[16], text[16];
	uint64_t numbers[3];

	if (pmu_proc_field("/proc/cpuinfo", "vendor_id", vendor, sizeof(vendor))[0] == '\0')
		return;
	for (size_t i = 0; i < RTE_DIM(keys); i++)
		if (pmu_parse_number(pmu_proc_field("/proc/cpuinfo", keys[i], text, sizeof(text)),
				     &numbers[i]) == NULL)
			return;
	snprintf(id, PMU_CPU_ID_MAX, "%s-%u-%X-%X", vendor, (unsigned int)numbers[0],
		 (unsigned int)numbers[1], (unsigned int)numbers[2]);
}

static const char *
own_id(const struct pmu_desc *core)
{
	/* A listing asks for each event, and opening /proc/cpuinfo may interrupt every CPU. */
	static char id[PMU_CPU_ID_MAX];
	static int id_of = -1;
	cpu_set_t cpus;
	uint64_t midr;
	int first = 0;

	if (core != NULL && pmu_sysfs_nb_cores() > 1 &&
	    pmu_sysfs_cpus(core->name, "cpus", &cpus) == 0)
		while (first < CPU_SETSIZE && !CPU_ISSET(first, &cpus))
			first++;
	if (first == id_of)
		return id;
	id[0] = '\0';
	errno = 0;
	if (pmu_sysfs_cpu_number(first, "regs/identification/midr_el1", &midr) == 0)
		snprintf(id, sizeof(id), "0x%08" PRIx64, midr);
	else
		read_x86_id(id);
	/* Only Arm and x86 have an id. Ask again if it was for want of memory or descriptors. */
	id_of = id[0] != '\0' || errno == ENOENT ? first : -1;
	return id;
}

static enum pmu_maker
maker_by_id(const char *id)
{
	uint64_t midr;

	if (midr_of(id, &midr))
		return PMU_MAKER_ARM;
	if (pmu_name_after(id, "GenuineIntel-") != NULL)
		return PMU_MAKER_INTEL;
	return pmu_name_after(id, "AuthenticAMD-") != NULL ? PMU_MAKER_AMD : PMU_MAKER_OTHER;
}

/* Another machine's tree has no id, but tells the maker and sometimes the core. */
static void
guess_from_tree(const struct pmu_desc *core, struct pmu_cpu *cpu)
{
	static const char *const arm_names[][2] = { { "neoverse_v1", "0x410fd400" },
						    { "neoverse_n2", "0x410fd490" },
						    { "neoverse_v2", "0x410fd4f0" },
						    { "neoverse_n3", "0x410fd8e0" },
						    { "neoverse_v3", "0x410fd840" } };
	struct pmu_file file;

	if (strncmp(core->name, "armv", 4) == 0)
		cpu->maker = PMU_MAKER_ARM;
	else if (pmu_sysfs_read(&file, core->name, "format/offcore_rsp") == 0)
		cpu->maker = PMU_MAKER_INTEL;
	else if (pmu_sysfs_read(&file, core->name, "format/event") == 0 &&
		 strcmp(file.text, "config:0-7,32-35") == 0)
		cpu->maker = PMU_MAKER_AMD;
	for (size_t i = 0; i < RTE_DIM(arm_names); i++)
		for (size_t j = 0; j < RTE_DIM(known_cpus); j++)
			if (strstr(core->name, arm_names[i][0]) != NULL &&
			    strcmp(known_cpus[j].id, arm_names[i][1]) == 0)
				cpu->known = &known_cpus[j];
}

static int
find_known(struct pmu_cpu *cpu, bool by_user)
{
	/* Matching is slow, and a listing asks for each event. */
	static struct pmu_cpu last;
	int ret = 1;

	if (strcmp(last.id, cpu->id) == 0) {
		*cpu = last;
		return 0;
	}
	cpu->maker = maker_by_id(cpu->id);
	if (by_user && cpu->maker != PMU_MAKER_ARM)
		ret = pmu_cpu_matches("[[:alpha:]]+-[0-9]+-(0|[1-9A-F]" HEX "?)", cpu->id);
	if (ret == 0)
		return pmu_fail(-EINVAL,
				"RTE_PMU_CPUID=%s is no id of a CPU. Write it as "
				"GenuineIntel-6-8F-8 (family, then model and stepping in hex) or, "
				"for Arm, as 0x410fd4f0.",
				cpu->id);
	for (size_t i = 0; ret >= 0 && cpu->known == NULL && i < RTE_DIM(known_cpus); i++)
		if ((ret = pmu_cpu_matches(known_cpus[i].id, cpu->id)) > 0)
			cpu->known = &known_cpus[i];
	if (ret < 0)
		return pmu_fail_nomem();
	last = *cpu;
	return 0;
}

int
pmu_cpu_identify(const struct pmu_desc *core, struct pmu_cpu *cpu)
{
	const char *setting = secure_getenv("RTE_PMU_CPUID");
	bool by_user = setting != NULL && *setting != '\0';

	*cpu = (struct pmu_cpu){ 0 };
	if (by_user)
		rte_strscpy(cpu->id, setting, sizeof(cpu->id));
	else if (!pmu_sysfs_is_foreign())
		rte_strscpy(cpu->id, own_id(core), sizeof(cpu->id));
	else if (core != NULL)
		guess_from_tree(core, cpu);
	return cpu->id[0] != '\0' ? find_known(cpu, by_user) : 0;
}
