/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include "arch/arch.h"

const struct pmu_arch pmu_arch = {
	/* Firmware events are read by an SBI call, whatever index their page shows. */
	.indirect_config = UINT64_C(1) << 63,
	.access_hint = "Run \"sysctl kernel.perf_user_access=1\" (Linux 6.6 or later).",
	.watchdog_is_free = true,
};
