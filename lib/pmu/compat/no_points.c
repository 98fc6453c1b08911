/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* In place of points.c, for a copy of the library that must not register trace points. */

#include "compat/point_handles.h"

rte_trace_point_t __pmu_point_region;
rte_trace_point_t __pmu_point_stall;

const bool pmu_is_private_copy = true;
