#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# What the ring header and its hooks add to a burst and to an empty poll: the time here, and the
# instructions in the arm64 guest beside those of ethdev's wrappers.
set -euo pipefail
# shellcheck source=devtools/common.sh
. "$(dirname "$0")/../common.sh"

includes=("-I$top/drivers/pmu/ring/include" "-I$top/lib/pmu")
read -ra flags < <(pkg-config --cflags --libs libdpdk)
cc -O3 -D_GNU_SOURCE "${includes[@]}" -o "$build/ring_turns" "$top/devtools/bench/ring_turns.c" \
	"${flags[@]}"
run=$(mktemp -d)
trap 'rm -rf "$run"' EXIT
RTE_PMU_RINGS='*' "$build/app/pmu/dpdk-pmu" record -o "$run" -- "$build/ring_turns" \
	"${eal_args[@]}" --no-telemetry -- 1 501 2>&1 | grep '^turns ' >"$run/turns"
column=2
for kind in "without the header" "with the header" "under record"; do
	cut -d' ' -f$((column++)) "$run/turns" | sort -n | awk -v kind="$kind" '{ ns[NR] = $1 } END {
		printf "A burst of 32 %s: %.2f ns, or %.0f M objects/s\n", kind, ns[251], 32e3 / ns[251] }'
done

# shellcheck disable=SC2016 # The guest expands these.
"$top/devtools/guest/run.sh" arm64 --timeout 600 --cflags "${includes[*]}" \
	--compile "$top/devtools/bench/ring_turns.c" --compile "$top/devtools/bench/ethdev_turns.c" \
	--env 'RTE_PMU_RINGS=*' --command '
	for source in ring ethdev; do
		for queues in 1 64; do
			dpdk-pmu record -o /tmp/$source$queues -- ${source}_turns $EAL_ARGS \
				--no-telemetry --vdev net_null0 -- $queues 3 2>&1 |
				sed -n "s/^turns /$source $queues /p"
		done
	done' | tr -d '\r' | awk '
	function judge(name, header, hooks, most) {
		printf "%s: %.1f instructions for the header, and %.1f more for the hooks\n", name,
			header, hooks
		printf "  target %.1f in all, as for ethdev: %s\n", most,
			(header + hooks <= most ? "met" : "MISSED")
		missed += header + hooks > most
	}
	$1 == "ring" { header[$2] += ($4 - $3) / 3; hooks[$2] += ($5 - $4) / 3; rounds++ }
	$1 == "ethdev" { ethdev[$2] += ($4 - $3) / 3; rounds++ }
	END {
		if (rounds != 12)
			exit 2
		judge("A burst, dequeued and enqueued", header[1], hooks[1], ethdev[1])
		judge("An empty poll, among 63 for each burst", (header[64] - header[1]) / 63,
			(hooks[64] - hooks[1]) / 63, (ethdev[64] - ethdev[1]) / 63)
		exit missed > 0
	}'
