/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Which formulas this CPU needs. Stored runs hold the names, so a name keeps its meaning. */

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <rte_common.h>

#include "event/cpu.h"
#include "event/event.h"
#include "rte_pmu_metric.h"

#define MIDR_N2_FIRST 0x410fd490
#define MIDR_N2_LAST_EARLY 0x410fd492

/* The first row whose event the PMU has, under the kernel's name for the core if one is given. */
/* clang-format off */
static const struct {
	const char *event;
	const char *core;
	const char *model;
} intel_models[] = {
	{ "slots", "icelake", "intel-icelake" },
	{ "slots", "sapphire_rapids", "intel-sapphire" },
	{ "slots", "granite_rapids", "intel-sapphire" },
	{ "topdown-be-bound", "tremont", "intel-atom/4" },
	{ "topdown-be-bound", "gracemont", "intel-gracemont/5" },
	{ "topdown-be-bound", "crestmont", "intel-atom/6" },
	{ "topdown-be-bound", NULL, "intel" },
	/* KVM hides slots and the topdown events from its guests. */
	{ "instructions", "icelake", "intel-icelake-guest" },
	{ "instructions", "sapphire_rapids", "intel-sapphire-guest" },
	{ "instructions", "granite_rapids", "intel-sapphire-guest" },
};
/* clang-format on */

static const char *
intel_model(struct pmu_desc *core)
{
	struct pmu_file file;

	/* With SMT on, the kernel has this event count both threads of the core. */
	if (pmu_sysfs_has(core, PMU_EVENTS, "topdown-recovery-bubbles") &&
	    pmu_sysfs_read(&file, core->name, "events/topdown-total-slots") == 0)
		return strstr(file.text, "any=1") != NULL ? "intel-skylake" : "intel-skylake-nosmt";
	if (pmu_sysfs_read(&file, core->name, "caps/pmu_name") < 0)
		file.text[0] = '\0';
	for (size_t i = 0; i < RTE_DIM(intel_models); i++)
		if (pmu_sysfs_has(core, PMU_EVENTS, intel_models[i].event) &&
		    (intel_models[i].core == NULL ||
		     pmu_name_equal(file.text, intel_models[i].core)))
			return intel_models[i].model;
	return "";
}

static const char *
amd_model(struct pmu_desc *core, const struct pmu_cpu *cpu)
{
	/* A tree alone tells Zen 4 from earlier cores, though not from later ones. */
	if (cpu->id[0] == '\0')
		return pmu_sysfs_has(core, PMU_EVENTS, "ref-cycles") ? "amd-zen4" : "";
	return cpu->known != NULL && cpu->known->model != NULL ? cpu->known->model : "";
}

static void
arm_model(struct pmu_desc *core, const struct pmu_cpu *cpu, char *model, size_t size)
{
	const char *name = cpu->known != NULL ? cpu->known->model : NULL;
	uint64_t midr = strtoull(cpu->id, NULL, 16), width = 0;

	if (midr >= MIDR_N2_FIRST && midr <= MIDR_N2_LAST_EARLY)
		name = "neoverse-n2-early";
	/* KVM reports no width and hides stall_slot, which a known core counts all the same. */
	if (!pmu_sysfs_has(core, PMU_EVENTS, "stall_slot") ||
	    pmu_sysfs_number(core->name, "caps/slots", &width) < 0 || width == 0)
		width = cpu->known != NULL ? cpu->known->width : 0;
	/* Where kinds of core differ in width, no one formula would be right. */
	if (width == 0 || pmu_sysfs_nb_cores() > 1 || !pmu_sysfs_has(core, PMU_EVENTS, "op_spec"))
		snprintf(model, size, "arm");
	else
		snprintf(model, size, "%s/%" PRIu64, name != NULL ? name : "arm", width);
}

void
rte_pmu_metric_get_model(char *model, size_t size)
{
	struct pmu_desc *core;
	struct pmu_cpu cpu;

	snprintf(model, size, "%s", "");
	pmu_sysfs_lock();
	if (pmu_sysfs_core(RTE_PMU_CPU_ANY, &core) == 0 && core != NULL &&
	    pmu_cpu_identify(core, &cpu) == 0) {
		if (cpu.maker == PMU_MAKER_ARM)
			arm_model(core, &cpu, model, size);
		else
			snprintf(model, size, "%s",
				 cpu.maker == PMU_MAKER_AMD ? amd_model(core, &cpu) :
							      intel_model(core));
	}
	pmu_sysfs_unlock();
}
