/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <string.h>

#include <rte_string_fns.h>

#include "base/error.h"
#include "event/cpu.h"
#include "event/socket.h"
#include "rte_pmu_socket.h"

static bool
is_for_this_cpu(const struct pmu_socket_row *row)
{
	char word[PMU_NAME_MAX] = "";
	struct pmu_desc *core;
	struct pmu_cpu cpu;

	if (row->cpus == NULL)
		return true;
	pmu_sysfs_lock();
	if (pmu_sysfs_core(RTE_PMU_CPU_ANY, &core) == 0 && pmu_cpu_identify(core, &cpu) == 0 &&
	    cpu.known != NULL)
		snprintf(word, sizeof(word), " %s ", cpu.known->files);
	pmu_sysfs_unlock();
	return word[0] != '\0' && strstr(row->cpus, word) != NULL;
}

/* Any other failure, such as a damaged file, is for whoever opens the event to tell of. */
static int
check_exists(const char *item, void *arg __rte_unused)
{
	struct pmu_event event;

	return pmu_event_resolve(item, RTE_PMU_CPU_ANY, &event) == -ENODEV ? -ENODEV : 0;
}

const struct pmu_socket_row *
pmu_socket_row(unsigned int index)
{
	const struct pmu_socket_row *row = pmu_socket_rows;

	for (; row->set.name != NULL && index > 0; row++)
		index -= row->needs != NULL;
	if (row->set.name == NULL)
		return NULL;
	while (row->needs == NULL &&
	       (!is_for_this_cpu(row) || pmu_parse_list(row->set.events, check_exists, NULL) < 0))
		row++;
	return row;
}

const struct rte_pmu_metric_set *
rte_pmu_socket_set_get(unsigned int index)
{
	const struct pmu_socket_row *row = pmu_socket_row(index);

	return row != NULL ? &row->set : NULL;
}

static int
refuse_set(const char *item, void *arg __rte_unused)
{
	if (!pmu_item_is_socket_set(item))
		return 0;
	return pmu_fail(-EINVAL,
			"%s: it counts for whole sockets, not for an lcore. Name it in "
			"RTE_PMU_EVENTS, or open it with rte_pmu_sockets_open().",
			item);
}

int
pmu_list_refuse_socket_sets(const char *list)
{
	return pmu_parse_list(list, refuse_set, NULL);
}

bool
pmu_event_is_per_cpu(const struct pmu_event *event)
{
	return strcmp(event->pmu, "msr") == 0 &&
	       !(event->pub.flags & (RTE_PMU_EVENT_F_SYSTEM | RTE_PMU_EVENT_F_GAUGE));
}

/* So that one list serves both a server and a virtual machine, which has none of these. */
static bool
names_socket_pmu(const char *item)
{
	static const char *const starts[] = { "uncore_", "imc",	    "cha",    "iio",
					      "power",	 "amd_umc", "amd_df", "arm_cmn" };
	struct pmu_spec spec;

	if (pmu_parse_event(item, &spec) < 0 || spec.nb_terms == 0)
		return false;
	for (size_t i = 0; i < RTE_DIM(starts); i++)
		if (pmu_name_after(spec.name, starts[i]) != NULL)
			return true;
	return false;
}

enum pmu_scope
pmu_item_scope(const char *item)
{
	enum pmu_scope scope = PMU_SCOPE_LCORE;
	char error[PMU_ERROR_MAX];
	struct pmu_event event;
	int ret;

	if (item[0] == '@')
		return PMU_SCOPE_LCORE;
	rte_strscpy(error, rte_pmu_last_error(), sizeof(error));
	ret = pmu_event_resolve(item, RTE_PMU_CPU_ANY, &event);
	if (ret == 0 && pmu_event_is_per_cpu(&event))
		scope = PMU_SCOPE_BOTH;
	else if (ret == 0 ? (event.pub.flags & (RTE_PMU_EVENT_F_SYSTEM | RTE_PMU_EVENT_F_GAUGE)) ==
				    RTE_PMU_EVENT_F_SYSTEM :
			    ret != -EINVAL && names_socket_pmu(item))
		scope = PMU_SCOPE_SOCKET;
	pmu_error_copy(error);
	return scope;
}
