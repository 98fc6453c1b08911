#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# The speed and memory of "dpdk-pmu report" on large traces. It needs 3 GB of memory and of disk.
set -euo pipefail
# shellcheck source=devtools/common.sh
. "$(dirname "$0")/../common.sh"
install_packages babeltrace2 time
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cpu=$(awk -F '[-,\t]' '/^Cpus_allowed_list/ { print $2 }' /proc/self/status)
status=0

# write PROGRAM MIB STEP...: a real trace, in a buffer that is large enough not to wrap.
write() {
	rm -rf "$work/trace"
	RTE_PMU_EVENTS=tsc quietly "$build/app/test/$1" "${eal_args[@]}" --no-telemetry \
		--lcores "(0-1)@$cpu" --trace=lib.pmu --trace-bufsz="$2M" --trace-dir="$work/trace" \
		-- "${@:3}"
}

# measure COMMAND...: the least CPU seconds of three runs, which other load changes little, and
# the resident KiB of that run.
measure() {
	for _ in 1 2 3; do
		command time -o "$work/time" -f '%U %S %M' "$@" >"$work/output" || return
		awk '{ print $1 + $2, $3 }' "$work/time"
	done | sort -n | sed -n 1p
}

# report KEY COUNT: a fast report counts only if it has seen every record.
report() {
	measure "$build/app/pmu/dpdk-pmu" report --format json "$work/trace"
	grep -q "\"$1\": $2," "$work/output" || die "the report does not have $2 $1"
}

# judge LABEL EXPRESSION TARGET
judge() {
	awk -v label="$1" -v target="$3" "BEGIN { value = $2; met = value $3"'
		printf "%-58s %6.1f   target %s: %s\n", label, value, target, met ? "met" : "MISSED"
		exit !met }' || status=1
}

# compare WHAT KEY
compare() {
	ours=$(report "$2" 10000000)
	if [[ $(babeltrace2 --version) != "Babeltrace 2.0."* ]]; then
		echo "10 million $1: not compared, since only babeltrace 2.0 reads DPDK's traces"
		status=1
		return
	fi
	theirs=$(measure babeltrace2 "$work/trace" -c sink.utils.counter --params=step=+0)
	echo "10 million $1: report ${ours% *} s, babeltrace2 ${theirs% *} s"
	judge "  times as fast" "${theirs% *} / ${ours% *}" ">= 5"
}

write dpdk-test-regions 320 region=work calls=10000000 cleanup
compare "calls of a region" calls
write dpdk-test-trace 240 flood=10000000
compare "reads" samples

# On two lcores, since DPDK cannot make a buffer of 2 GiB.
write dpdk-test-trace 1200 flood=50000000 worker flood=50000000 end
large=$(report samples 100000000)
echo "100 million reads: report ${large% *} s"
judge "  times as long as for 10 million" "${large% *} / ${ours% *}" "<= 12"
judge "  resident MiB" "${large#* } / 1024" "< 100"
exit $status
