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
load=("$build/app/test/dpdk-test-graph-loads" "${eal_args[@]}" --no-telemetry --vdev net_null0
	-- alone 200000)
for pair in $(seq 9); do
	{ "${load[@]}" && "$build/app/pmu/dpdk-pmu" record -o "$run/$pair" -- "${load[@]}"; } 2>&1 |
		awk '$1 == "cpu_ns" { ns[runs++] = $2 } END { print ns[0] / ns[1], 200000 * 32e3 / ns[0] }'
done | sort -n | awk 'NR == 5 {
	printf "A graph of three nodes keeps %.1f%% of its %.1f M objects/s\n", 100 * $1, $2 }'

# A nanosecond of the guest's is an instruction. The short run has the making of the graph in it too.
# shellcheck disable=SC2016 # The guest expands these.
"$top/devtools/guest/run.sh" arm64 --timeout 600 --command '
	for prefix in "" "dpdk-pmu record --no-causes -o /tmp/run --"; do
		for rounds in 1 100000; do
			$prefix dpdk-test-graph-loads $EAL_ARGS --no-telemetry --vdev net_null0 \
				-- alone $rounds 2>&1 | grep ^cpu_ns
		done
	done' | tr -d '\r' | awk '
	$1 == "cpu_ns" { ns[runs++] = $2 }
	END {
		if (runs != 4)
			exit 2
		added = ((ns[3] - ns[2]) - (ns[1] - ns[0])) / (3 * 100000)
		printf "A node'\''s call: %.1f instructions\n  target 25: %s\n", added,
			(added <= 25 ? "met" : "MISSED")
		exit added > 25
	}'
