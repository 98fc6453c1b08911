#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# What finding the causes of stalls costs: the observer, a healthy lcore, and one in a storm.
set -euo pipefail
# shellcheck source=devtools/common.sh
. "$(dirname "$0")/../common.sh"
status=0

install_packages dpdk-dev
python3 -B "$top/devtools/bench/observer.py" "$build" || status=1

# A nanosecond of the guest's is an instruction, and a tick is 16. Its CPUs take turns, so testpmd's
# own account of its ticks has the observer's instructions in it too, and this is an upper bound.
# shellcheck disable=SC2016 # The guest expands these.
"$top/devtools/guest/run.sh" arm64 --testpmd --timeout 600 --command '
	for option in --no-causes ""; do
		{ sleep 3; echo; } | dpdk-pmu record -o /tmp/run$option $option -- dpdk-testpmd \
			$EAL_ARGS -m 128 --no-telemetry --vdev net_null0 -- --total-num-mbufs 2048 \
			--no-flush-rx --no-mlockall --disable-link-check --record-core-cycles 2>&1 |
			grep "CPU cycles/packet"
	done' | tr -d '\r' | awk '
	/CPU cycles/ {
		sub(/.* cycles=/, ""); gsub(/[^0-9]+/, " ")
		burst[runs++] = 32 * $1 / $2 * 16
	}
	END {
		if (runs != 2)
			exit 2
		added = burst[1] - burst[0]
		printf "Causes add to a burst of a saturated testpmd, in the arm64 guest: "
		printf "%.1f instructions to %.0f\n", added, burst[0]
		printf "  target 10: %s\n", (added <= 10 ? "met" : "MISSED")
		exit added > 10
	}' || status=1
exit $status
