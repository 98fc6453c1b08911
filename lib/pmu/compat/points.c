/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <rte_trace_point_register.h>

#include "compat/points.h"

RTE_TRACE_POINT_REGISTER(rte_pmu_point_read, lib.pmu.read)
RTE_TRACE_POINT_REGISTER(pmu_point_error, lib.pmu.error)
RTE_TRACE_POINT_REGISTER(pmu_point_start, lib.pmu.start)
RTE_TRACE_POINT_REGISTER(pmu_point_full, lib.pmu.full)
RTE_TRACE_POINT_REGISTER(pmu_point_event, lib.pmu.event)
RTE_TRACE_POINT_REGISTER(pmu_point_region, lib.pmu.region)
RTE_TRACE_POINT_REGISTER(pmu_point_cost, lib.pmu.cost)
RTE_TRACE_POINT_REGISTER(pmu_point_name_region, lib.pmu.name.region)
RTE_TRACE_POINT_REGISTER(pmu_point_name_model, lib.pmu.name.model)
RTE_TRACE_POINT_REGISTER(pmu_point_stall, lib.pmu.stall)

const bool pmu_is_private_copy = false;
