/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* What is done to an event, whatever kind of name it came from. */

#include <errno.h>
#include <string.h>

#include <rte_string_fns.h>

#include "base/error.h"
#include "event/event.h"

int
pmu_event_set_pmu(struct pmu_event *event, const struct pmu_desc *pmu)
{
	struct pmu_file file;
	const char *end;
	uint64_t type;
	int ret = pmu_sysfs_read(&file, pmu->name, "type");

	if (ret < 0)
		return ret == -ENOENT ? -EIO : ret;
	end = pmu_parse_number(file.text, &type);
	if (end == NULL || *end != '\0' || type > INT32_MAX)
		return pmu_file_damaged(&file, "a PMU's type number");
	event->pub.type = type;
	rte_strscpy(event->pmu, pmu->name, sizeof(event->pmu));
	if (pmu->core) {
		event->pub.flags |= RTE_PMU_EVENT_F_CORE;
		event->hybrid = pmu_sysfs_nb_cores() > 1;
		return 0;
	}
	ret = pmu_sysfs_read(&file, pmu->name, "cpumask");
	if (ret == 0)
		event->pub.flags |= RTE_PMU_EVENT_F_SYSTEM;
	return ret == -ENOENT ? 0 : ret;
}

const struct rte_pmu_event *
pmu_event_publish(struct pmu_event *event)
{
	event->pub.name = event->name;
	event->pub.pmu = event->pmu;
	event->pub.unit = event->unit;
	if (event->pub.description == NULL)
		event->pub.description = "";
	return &event->pub;
}

bool
pmu_event_same(const struct pmu_event *a, const struct pmu_event *b)
{
	/* A label is how a report will find the event, so each has an index of its own. */
	if ((a->labelled || b->labelled) && strcmp(a->name, b->name) != 0)
		return false;
	return a->pub.type == b->pub.type && a->pub.flags == b->pub.flags &&
	       a->pub.scale == b->pub.scale &&
	       memcmp(a->pub.config, b->pub.config, sizeof(a->pub.config)) == 0;
}
