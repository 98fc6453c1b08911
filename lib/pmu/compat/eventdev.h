/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_EVENTDEV_H
#define PMU_EVENTDEV_H

/* What the plugin must know of an event device, and only its driver is meant to. */

#include <stdbool.h>

#include <rte_eventdev.h>

/*
 * struct rte_eventdev, which has had this size in every release, while its functions have moved.
 * They are in a static array, which never goes.
 */
struct pmu_eventdev {
	_Alignas(RTE_CACHE_LINE_SIZE) const void *volatile data;
	const void *others[3];
	void *volatile functions[12];
	uint64_t reserved[3];
	void *more_reserved[3];
};

extern struct pmu_eventdev *rte_eventdevs;

/* Whether a function is one of the driver's own, whatever rte_event_fp_ops has. */
static inline bool
pmu_eventdev_has(const struct pmu_eventdev *device, const void *function)
{
	for (size_t i = 0; i < RTE_DIM(device->functions); i++)
		if (function != NULL && device->functions[i] == function)
			return true;
	return false;
}

/* Whether its table has its ports, which are early in its data, and not DPDK's stand-ins. */
static inline bool
pmu_eventdev_has_table(const struct pmu_eventdev *device,
		       const volatile struct rte_event_fp_ops *ops)
{
	uintptr_t data = (uintptr_t)device->data;

	return data != 0 && (uintptr_t)ops->data - data < 256;
}

#endif /* PMU_EVENTDEV_H */
