/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include "arch/arch.h"

#define CONFIG1_LONG 0x1
#define CONFIG1_RDPMC 0x2

const struct pmu_arch pmu_arch = {
	/* A 32-bit counter interrupts the lcore every 2^31 events, but many cores have no other. */
	.access_bits = { CONFIG1_RDPMC | CONFIG1_LONG, CONFIG1_RDPMC },
	.nb_access_bits = 2,
	/* Before Linux 5.17 rdpmc is ignored, and long alone takes a chain of two counters. */
	.access_format = "format/rdpmc",
	.access_hint = "Run \"sysctl kernel.perf_user_access=1\" (Linux 5.17 or later).",
	/* Without it the PMU's interrupt is no NMI, and the kernel does not use it for this. */
	.watchdog_option = "gicv3_pseudo_nmi",
};
