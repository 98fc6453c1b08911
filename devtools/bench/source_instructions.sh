#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# The instructions that vhost and event add to a call, beside ethdev's, in the arm64 guest.
set -euo pipefail
# shellcheck source=devtools/common.sh
. "$(dirname "$0")/../common.sh"

# A nanosecond of the guest's is an instruction. Every source's round is padded to the same length.
# shellcheck disable=SC2016 # The guest expands these.
"$top/devtools/guest/run.sh" arm64 --timeout 900 --driver net_virtio --driver event_sw \
	--driver crypto_null \
	--cflags "-D_GNU_SOURCE -I$top/lib/pmu -I$top/app/test" \
	--compile "$top/devtools/bench/source_turns.c" --command '
	for source in ethdev vhost event crypto; do
		for inputs in 1 8; do
			dpdk-pmu record --no-causes -o /tmp/$source$inputs -- source_turns $EAL_ARGS \
				--legacy-mem --no-telemetry -- $source $inputs 2 $((3600 + 400 * inputs)) 12 \
				>/tmp/log 2>&1 || grep failed /tmp/log
			sed -n "s/^turns /$source $inputs /p" /tmp/log
		done
	done' | tr -d '\r' | awk '
	function mean(source, inputs) { return added[source, inputs] / pairs[source, inputs] }
	function judge(source, name, value, most) {
		printf "%s, %s: %.1f instructions\n", source, name, value
		if (source == "ethdev")
			return
		printf "  target %.1f: %s\n", most, (value < most + 0.5 ? "met" : "MISSED")
		missed += value >= most + 0.5
	}
	NF == 4 && ($2 == 1 || $2 == 8) { added[$1, $2] += $4 - $3; pairs[$1, $2]++; next }
	{ print }
	END {
		split("ethdev vhost event crypto", sources)
		for (i = 1; i <= 4; i++) {
			source = sources[i]
			if (!pairs[source, 1] || !pairs[source, 8])
				exit 2
			burst[source] = mean(source, 1)
			empty[source] = (mean(source, 8) - burst[source]) / 7
			judge(source, "a burst", burst[source], burst["ethdev"])
			judge(source, "an empty poll, among 7 for each burst", empty[source],
				empty["ethdev"])
		}
		exit missed > 0
	}'
