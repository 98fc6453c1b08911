#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# The cost of a read: instructions in the arm64 guest, and time natively for software events.
set -euo pipefail
# shellcheck source=devtools/common.sh
. "$(dirname "$0")/../common.sh"
here=$top/devtools/bench
status=0

"$top/devtools/guest/run.sh" arm64 --cflags "-DALLOW_EXPERIMENTAL_API -lpapi" \
	--compile "$here/read_instructions.c" --command \
	"read_instructions \$EAL_ARGS --log-level=lib.eal:error --trace=lib.pmu --trace-dir=/tmp" ||
	status=1
echo

read -ra dpdk < <(pkg-config --cflags --libs libdpdk)
cc -O3 -Wall -I"$top/lib/pmu" "$here/read_time.c" -o "$build/read_time" -L"$build/lib/pmu" \
	-Wl,-rpath,"$build/lib/pmu" -ldpdk_pmu "${dpdk[@]}"
"$build/read_time" "${eal_args[@]}" --no-telemetry --log-level=lib.eal:error || status=1
exit $status
