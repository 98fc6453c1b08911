/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The note by which plugins find this copy of the library. See rte_pmu_plugin.h. */

#include <string.h>

#include <rte_common.h>

#include "pmu_functions.h"
#include "rte_pmu_counter.h"
#include "rte_pmu_event.h"
#include "rte_pmu_metric.h"
#include "rte_pmu_plugin.h"
#include "rte_pmu_record.h"
#include "rte_pmu_region.h"
#include "rte_pmu_socket.h"

#define FUNCTION(name) { #name, (rte_pmu_function_t)(name) },

__attribute__((visibility("hidden"), used)) rte_pmu_function_t pmu_lookup(const char *name);

rte_pmu_function_t
pmu_lookup(const char *name)
{
	static const struct {
		const char *name;
		rte_pmu_function_t function;
	} functions[] = { PMU_EACH_FUNCTION(FUNCTION) };

	for (size_t i = 0; i < RTE_DIM(functions); i++)
		if (strcmp(name, functions[i].name) == 0)
			return functions[i].function;
	return NULL;
}

/* clang-format off */
__asm__(".pushsection .note.dpdk-pmu, \"a\", %note\n"
	".balign 4\n"
	".long 2f - 1f, 4, " RTE_STR(RTE_PMU_NOTE_TYPE) "\n"
	"1: .asciz \"" RTE_PMU_NOTE_NAME "\"\n"
	"2: .balign 4\n"
	".long pmu_lookup - .\n"
	".popsection");
/* clang-format on */
