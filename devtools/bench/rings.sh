#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# What the ring header and its hooks add to a burst and to an empty poll: the time here, and the
# instructions in the arm64 guest beside those of ethdev's wrappers.
set -euo pipefail
# shellcheck source=devtools/common.sh
. "$(dirname "$0")/../common.sh"

read -ra flags < <(pkg-config --cflags --libs libdpdk)
cc -O3 -D_GNU_SOURCE -I"$top/lib/pmu" -o "$build/ring_turns" "$top/devtools/bench/ring_turns.c" \
	"${flags[@]}"
run=$(mktemp -d)
trap 'rm -rf "$run"' EXIT
RTE_PMU_RINGS='*' "$build/app/pmu/dpdk-pmu" record -o "$run" -- "$build/ring_turns" \
	"${eal_args[@]}" --no-telemetry -- 1 501 2>&1 | grep '^turns ' >"$run/turns"
column=1
for kind in "without the header" "with the header" "out of line" "under record"; do
	column=$((column + 1))
	cut -d' ' -f$column "$run/turns" | sort -n | awk -v kind="$kind" '{ ns[NR] = $1 } END {
		printf "A burst of 32 %s: %.2f ns, or %.0f M objects/s\n", kind, ns[251], 32e3 / ns[251] }'
done

# shellcheck disable=SC2016 # The guest expands these.
"$top/devtools/guest/run.sh" arm64 --timeout 600 --cflags "-I$top/lib/pmu" \
	--compile "$top/devtools/bench/ring_turns.c" --compile "$top/devtools/bench/ethdev_turns.c" \
	--env 'RTE_PMU_RINGS=*' --command '
	for source in ring ethdev; do
		for queues in 1 64; do
			dpdk-pmu record --no-causes -o /tmp/$source$queues -- ${source}_turns $EAL_ARGS \
				--no-telemetry --vdev net_null0 -- $queues 3 2>&1 |
				sed -n "s/^turns /$source $queues /p"
		done
	done' | tr -d '\r' | awk '
	function judge(name, header, call, plugin, most) {
		printf "%s: %.1f instructions\n", name, header + call + plugin
		printf "  %.1f for the header, %.1f for going out of line, %.1f in the plugin\n",
			header, call, plugin
		printf "  target %.1f, as for ethdev: %s\n", most,
			(header + call + plugin <= most ? "met" : "MISSED")
		missed += header + call + plugin > most
	}
	function empty(added) { return (added[64] - added[1]) / 63 }
	$1 == "ring" {
		header[$2] += ($4 - $3) / 3; call[$2] += ($5 - $4) / 3; plugin[$2] += ($6 - $5) / 3
	}
	$1 == "ethdev" { ethdev[$2] += ($4 - $3) / 3 }
	END {
		if (NR != 12)
			exit 2
		judge("A burst, dequeued and enqueued", header[1], call[1], plugin[1], ethdev[1])
		judge("An empty poll, among 63 for each burst", empty(header), empty(call),
			empty(plugin), empty(ethdev))
		exit missed > 0
	}'
