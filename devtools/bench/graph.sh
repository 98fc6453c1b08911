#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# What the plugin adds to a graph node's call: the time here, and the instructions in the arm64 guest.
set -euo pipefail
# shellcheck source=devtools/common.sh
. "$(dirname "$0")/../common.sh"

run=$(mktemp -d)
trap 'rm -rf "$run"' EXIT
"$build/app/pmu/dpdk-pmu" record -o "$run" -- "$build/app/test/dpdk-test-graph-loads" \
	"${eal_args[@]}" --no-telemetry --vdev net_null0 -- turns 101 2>&1 |
	awk '$1 == "turns" { print $2 / $3, 32e3 / 3 / $2 }' | sort -n | awk 'NR == 51 {
	printf "A graph of three nodes keeps %.1f%% of its %.1f M objects/s\n", 100 * $1, $2 }'

# A nanosecond of the guest's is an instruction.
# shellcheck disable=SC2016 # The guest expands these.
"$top/devtools/guest/run.sh" arm64 --timeout 600 --command '
	dpdk-pmu record --no-causes -o /tmp/run -- dpdk-test-graph-loads $EAL_ARGS --no-telemetry \
		--vdev net_null0 -- turns 20 2>&1' | tr -d '\r' | awk '
	$1 == "turns" { added += $3 - $2; pairs++ }
	END {
		if (!pairs)
			exit 2
		printf "A call of a node: %.1f instructions\n  target 25: %s\n", added / pairs,
			(added / pairs <= 25 ? "met" : "MISSED")
		exit added / pairs > 25
	}'
