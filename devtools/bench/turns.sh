#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# What taking turns adds to a saturated testpmd's instructions in the arm64 guest, and its stalls.
set -euo pipefail
# shellcheck source=devtools/common.sh
. "$(dirname "$0")/../common.sh"

# testpmd's own account of its ticks has the kernel's instructions in it, and the control threads'.
# shellcheck disable=SC2016 # The guest expands these.
"$top/devtools/guest/run.sh" arm64 --testpmd --timeout 900 --command '
	set_of() { echo "{instructions,inst_retired/name=$1/,inst_retired/name=$2/,inst_retired/name=$3/}"; }
	for events in "$(set_of a b c)" "$(set_of a b c),$(set_of d e f),$(set_of g h i),$(set_of j k l)"; do
		rm -rf /tmp/io
		{ sleep 3; echo; } | dpdk-pmu record --no-causes -e "$events" -o /tmp/io -- dpdk-testpmd \
			$EAL_ARGS -m 128 --no-telemetry --vdev net_null0 -- --total-num-mbufs 2048 \
			--no-flush-rx --no-mlockall --disable-link-check --record-core-cycles 2>&1 |
			grep "CPU cycles/packet"
		dpdk-pmu report --format json /tmp/io | grep -E "\"(cause|duration_ns)\""
	done' | tr -d '\r' | awk '
	/CPU cycles/ {
		sub(/.* cycles=/, ""); gsub(/[^0-9]+/, " ")
		burst[++runs] = 32 * $1 / $2 * 16
	}
	/duration_ns/ { ns = $2 + 0; stalls[runs] += ns >= 100000; if (ns > longest[runs]) longest[runs] = ns }
	END {
		if (runs != 2)
			exit 2
		added = 100 * (burst[2] / burst[1] - 1)
		printf "A burst of testpmd: %.1f instructions with one set pinned, %.1f with four in turns: %+.2f%%\n",
			burst[1], burst[2], added
		printf "  target 1%%: %s\n", (added < 1 ? "met" : "MISSED")
		printf "Stalls: %d pinned (longest call %.0f us), %d in turns (%.0f us)\n", stalls[1],
			longest[1] / 1000, stalls[2], longest[2] / 1000
		printf "  target no more: %s\n", (stalls[2] <= stalls[1] ? "met" : "MISSED")
		exit added >= 1 || stalls[2] > stalls[1]
	}'
