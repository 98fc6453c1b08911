#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# How often "dpdk-pmu diff --metric p50" is right on a shared CPU. GATE_RUNS may name a folder in
# which to keep the runs, and GATE_COMPARISONS another number than 20.
set -euo pipefail
# shellcheck source=devtools/common.sh
. "$(dirname "$0")/../common.sh"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
runs=${GATE_RUNS:-$work/runs}
comparisons=${GATE_COMPARISONS:-20}
cpu=$(awk -F '[-,\t]' '/^Cpus_allowed_list/ { print $2 }' /proc/self/status)
# The driver's part of a call stays the same, so a fifth more time takes a little more hashing.
declare -A hashes=([old]=24 [same]=24 [dearer]=29)
RANDOM=1

# shellcheck disable=SC2046 # The flags are words.
cc -O2 -o "$work/gate" "$top/devtools/bench/gate.c" $(pkg-config --cflags --libs libdpdk)

# run FOLDER HASHES: one in three shares its CPU with a busy loop.
run() {
	local rival=

	if ((RANDOM % 3 == 0)); then
		taskset -c "$cpu" timeout 10 sh -c 'while :; do :; done' &
		rival=$!
	fi
	quietly env LD_PRELOAD="$build/drivers/pmu/ethdev/libdpdk_pmu_ethdev.so" RTE_PMU_RECORD="$1" \
		RTE_PMU_INTERVAL=25ms "$work/gate" "${eal_args[@]}" --no-telemetry --lcores "0@$cpu" \
		--vdev net_null0 -- "$2" 200
	[ -z "$rival" ] || { kill "$rival" && wait "$rival"; } || true
}

# count METRIC SIDE VERDICT: in how many comparisons with the old build.
count() {
	for folder in "$runs"/*; do
		"$build/app/pmu/dpdk-pmu" diff --metric "$1" --fail-above 10% "$folder"/old? \
			--vs "$folder/$2"? 2>/dev/null || true
	done | grep -c "^$3: " || true
}

for ((comparison = 0; comparison < comparisons; comparison++)); do
	for turn in 1 2 3 4 5; do
		for side in old same dearer; do
			run "$runs/$comparison/$side$turn" "${hashes[$side]}"
		done
	done
done

printf '%-28s %5s %13s %11s\n' "Of $comparisons comparisons" pass inconclusive regression
for metric in p50 time; do
	for side in same dearer; do
		printf '%-28s %5d %13d %11d\n' "--metric $metric, $side" "$(count $metric $side pass)" \
			"$(count $metric $side inconclusive)" "$(count $metric $side regression)"
	done
done
verdict=met
(($(count p50 same regression) * 20 <= comparisons)) || verdict=MISSED
(($(count p50 dearer regression) * 20 >= comparisons * 16)) || verdict=MISSED
echo "target for p50: a regression in at most 1 of 20 if the same, and at least 16 if dearer: $verdict"
[ $verdict = met ]
