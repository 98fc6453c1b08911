/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include "arch/arch.h"

const struct pmu_arch pmu_arch = {
	.access_hint = "There is no direct read on this architecture.",
};
