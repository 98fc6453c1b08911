#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# The cost of a region, in instructions and in memory, in the arm64 guest.
set -euo pipefail
# shellcheck source=devtools/common.sh
. "$(dirname "$0")/../common.sh"

# malloc() reports the freed blocks in its thread cache as in use.
"$top/devtools/guest/run.sh" arm64 --cflags -lpapi --compile "$top/devtools/bench/regions.c" \
	--env GLIBC_TUNABLES=glibc.malloc.tcache_count=0 \
	--command "regions \$EAL_ARGS --log-level=lib.eal:error"
