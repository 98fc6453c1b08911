#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# The instructions that the ethdev plugin adds to a burst and to an empty poll, in the arm64 guest.
# observer.sh has what the causes of stalls add to them.
set -euo pipefail
# shellcheck source=devtools/common.sh
. "$(dirname "$0")/../common.sh"

# A nanosecond of the guest's is an instruction, and a tick is 16. testpmd's own account of its ticks
# has the control threads' instructions in it too, since the guest's CPUs take turns.
# shellcheck disable=SC2016 # The guest expands these.
"$top/devtools/guest/run.sh" arm64 --testpmd --timeout 600 --cflags "-I$top/lib/pmu" \
	--compile "$top/devtools/bench/ethdev_turns.c" --command '
	for queues in 1 64; do
		dpdk-pmu record --no-causes -o /tmp/$queues -- ethdev_turns $EAL_ARGS --no-telemetry \
			--vdev net_null0 -- $queues 3 2>&1 | sed -n "s/^turns /$queues /p"
	done
	for prefix in "" "dpdk-pmu record --no-causes -o /tmp/io --"; do
		{ sleep 3; echo; } | $prefix dpdk-testpmd $EAL_ARGS -m 128 --no-telemetry \
			--vdev net_null0 -- --total-num-mbufs 2048 --no-flush-rx --no-mlockall \
			--disable-link-check --record-core-cycles 2>&1 | grep "CPU cycles/packet"
	done' | tr -d '\r' | awk '
	function judge(name, value, most) {
		printf "%s: %.1f instructions\n  target %d: %s\n", name, value, most,
			(value <= most ? "met" : "MISSED")
		missed += value > most
	}
	$1 == 1 || $1 == 64 { added[$1] += $3 - $2; pairs[$1]++ }
	/CPU cycles/ {
		sub(/.* cycles=/, ""); gsub(/[^0-9]+/, " ")
		burst[runs++] = 32 * $1 / $2 * 16
	}
	END {
		if (!pairs[1] || !pairs[64] || runs != 2)
			exit 2
		judge("A burst of a saturated testpmd", burst[1] - burst[0], 70)
		judge("A burst, by turns", added[1] / pairs[1], 70)
		judge("An empty poll, among 63 for each burst",
			(added[64] / pairs[64] - added[1] / pairs[1]) / 63, 25)
		exit missed > 0
	}'
