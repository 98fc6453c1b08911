#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# usage: demo.sh
#
# Forward packets on two virtual ports and show each lcore's counters: hardware ones where there
# are some, software ones otherwise. Installs the Debian packages that are missing.
set -euo pipefail
# shellcheck source=devtools/common.sh
. "$(dirname "$0")/common.sh"
[ $# = 0 ] || { usage && exit; }

install_packages "${build_packages[@]}" babeltrace2
build_native

export RTE_PMU_EVENTS=cycles,instructions
if ! "$build/app/pmu/dpdk-pmu" check >/dev/null 2>&1; then
	echo "Hardware counters are not ready here (\"dpdk-pmu check\" says why): using software ones."
	RTE_PMU_EVENTS=task-clock,page-faults
fi

run=$build/demo
rm -rf "$run"
"$build/examples/dpdk-pmu-forward" "${eal_args[@]}" --no-telemetry --log-level=lib.eal:error \
	--lcores "(0-1)@($(sed -n 's/^Cpus_allowed_list:\s*//p' /proc/self/status))" \
	--vdev net_null0 --vdev net_null1 --trace=lib.pmu --trace-dir="$run" | sort |
	awk -v list="$RTE_PMU_EVENTS" 'BEGIN { split(list, names, ",") }
		$3 == "event" { rows++; printf "lcore %s %-14s %12s in %s packets, %.3f per packet\n",
			$2, names[$4 + 1], $5, $7, $5 / $7 }
		END { exit !rows }'

echo "The trace is in $run."
if records=$(babeltrace2 "$run" 2>/dev/null); then
	sed -n '1,10p' <<<"$records"
else
	echo "This babeltrace2 cannot print it: DPDK's traces need version 2.0."
fi
