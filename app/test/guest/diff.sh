#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# guest: arm64
#
# diff as a gate on the example pipeline. Longer packets make its hash stage alone dearer.

# QEMU counts the instructions of all its CPUs together.
echo 0 >/sys/devices/system/cpu/cpu1/online

# run NAME PACKET-SIZE
run() {
	RTE_PMU_EVENTS=instructions RTE_PMU_RECORD=/tmp/$1 dpdk-pmu-pipeline --no-huge -m 64 \
		--no-pci --no-shconf --no-telemetry -l 0 --vdev "net_null0,size=$2" -- 0.02 \
		>/tmp/log 2>&1 || { cat /tmp/log && exit 1; }
}

gate() {
	dpdk-pmu diff --strict --fail-above 5% "$@" >/tmp/result
}

run 0 108
passes=0
for i in $(seq 20); do
	run "$i" 108
	if gate /tmp/$((i - 1)) "/tmp/$i"; then passes=$((passes + 1)); else cat /tmp/result; fi
	grep '^  instructions' /tmp/result >>/tmp/changes
done
awk '{ print $4 }' /tmp/changes | sort -n | sed -n '1p;$p' | xargs echo "Identical builds differ by"
verdict=FAIL
[ $passes = 20 ] && verdict=PASS
echo "$verdict: twenty_comparisons_of_identical_builds_pass"

for name in a b c; do run $name 120; done
verdict=FAIL
gate /tmp/0 /tmp/a
[ $? = 1 ] && grep -A2 '^hash' /tmp/result | grep -Eq ' \+(9|10|11)\.[0-9]% .* regression$' &&
	grep -A2 '^receive' /tmp/result | grep -q ' pass$' && verdict=PASS
cat /tmp/result
echo "$verdict: one_run_a_side_flags_the_stage_with_a_tenth_more_instructions"

verdict=FAIL
gate /tmp/1 /tmp/2 /tmp/3 --vs /tmp/a /tmp/b /tmp/c
[ $? = 1 ] && gate /tmp/1 /tmp/2 /tmp/3 --vs /tmp/4 /tmp/5 /tmp/6 && verdict=PASS
echo "$verdict: three_runs_a_side_tell_the_dearer_build_from_the_same_one"
