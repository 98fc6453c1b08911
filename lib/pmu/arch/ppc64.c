/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include "arch/arch.h"

const struct pmu_arch pmu_arch = {
	.silent_access = true,
	.access_hint = "This kernel or hypervisor does not let user space read the PMCs.",
	.watchdog_is_free = true,
};
