/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Which top-down formulas this CPU needs. */

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "event/event.h"
#include "rte_pmu_metric.h"

#define MIDR_MODEL 0xff0ffff0
#define MIDR_V1 0x410fd400
#define MIDR_N2 0x410fd490
#define MIDR_N2_LAST_EARLY 0x410fd492
#define MIDR_V2 0x410fd4f0
#define V1_SLOTS 8

static bool
has(struct pmu_desc *core, enum pmu_subdir subdir, const char *name)
{
	const char *found;

	return pmu_sysfs_find(core, subdir, name, &found) == 0 && found != NULL;
}

static bool
is_zen4(struct pmu_desc *core)
{
	char text[32];
	long model;

	/* In sysfs, AMD is known by its split event field, and Zen 4 by having ref-cycles. */
	if (pmu_sysfs_is_foreign()) {
		struct pmu_file file;

		return pmu_sysfs_read(&file, core->name, "format/event") == 0 &&
		       strcmp(file.text, "config:0-7,32-35") == 0 &&
		       has(core, PMU_EVENTS, "ref-cycles");
	}
	if (strcmp(pmu_proc_field("/proc/cpuinfo", "vendor_id", text, sizeof(text)),
		   "AuthenticAMD") != 0 ||
	    strcmp(pmu_proc_field("/proc/cpuinfo", "cpu family", text, sizeof(text)), "25") != 0)
		return false;
	model = strtol(pmu_proc_field("/proc/cpuinfo", "model", text, sizeof(text)), NULL, 10);
	return (model >= 0x10 && model <= 0x1f) || (model >= 0x60 && model <= 0xaf);
}

static void
arm_model(const struct pmu_desc *core, char *model, size_t size)
{
	uint64_t midr = 0, slots = 0;
	const char *name = "arm";

	/* Under ACPI the PMU's name says nothing of the core. */
	if (!pmu_sysfs_is_foreign())
		pmu_sysfs_cpu_number(0, "regs/identification/midr_el1", &midr);
	if ((midr & MIDR_MODEL) == MIDR_V1 || strstr(core->name, "neoverse_v1") != NULL)
		name = "neoverse-v1";
	else if (midr >= MIDR_N2 && midr <= MIDR_N2_LAST_EARLY)
		name = "neoverse-n2-early";
	else if ((midr & MIDR_MODEL) == MIDR_N2 || (midr & MIDR_MODEL) == MIDR_V2 ||
		 strstr(core->name, "neoverse_n2") != NULL ||
		 strstr(core->name, "neoverse_v2") != NULL)
		name = "neoverse-n2";
	if (pmu_sysfs_number(core->name, "caps/slots", &slots) < 0 || slots == 0)
		slots = strcmp(name, "neoverse-v1") == 0 ? V1_SLOTS : 0;
	if (slots != 0)
		snprintf(model, size, "%s/%" PRIu64, name, slots);
}

void
rte_pmu_metric_get_model(char *model, size_t size)
{
	struct pmu_desc *core;

	snprintf(model, size, "%s", "");
	pmu_sysfs_lock();
	if (pmu_sysfs_core(RTE_PMU_CPU_ANY, &core) == 0 && core != NULL) {
		if (has(core, PMU_EVENTS, "slots"))
			snprintf(model, size, "intel-icelake");
		else if (has(core, PMU_EVENTS, "topdown-total-slots"))
			snprintf(model, size, "intel-skylake");
		else if (is_zen4(core))
			snprintf(model, size, "amd-zen4");
		/* Where kinds of core differ in width, no one formula would be right. */
		else if (has(core, PMU_EVENTS, "stall_slot") && pmu_sysfs_nb_cores() == 1)
			arm_model(core, model, size);
	}
	pmu_sysfs_unlock();
}
