/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include "arch/arch.h"

const struct pmu_arch pmu_arch = {
	.access_hint = "Run \"echo 1 | tee /sys/bus/event_source/devices/cpu*/rdpmc\" as root.",
};
