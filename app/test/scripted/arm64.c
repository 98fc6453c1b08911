/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The library's own rules for arm64, under another name. */

#define pmu_arch kernel_arm64_arch
#include "arch/arm64.c"
