#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# guest: arm64 --compile app/test/guest/stacked.c --cflags -g --cflags -fomit-frame-pointer
# guest: riscv64 --compile app/test/guest/stacked.c --cflags -g
# guest: ppc64le --compile app/test/guest/stacked.c --cflags -g
#
# Unwinding known calls by each architecture's registers.
# shellcheck disable=SC2086 # EAL_ARGS is a list of words.

# has NAME LEAST PATTERN: the stacks that match have at least so many samples.
has() {
	count=$(grep -E "$3" /tmp/folded | awk '{ sum += $NF } END { print sum + 0 }')
	if [ "$count" -ge "$2" ]; then
		echo "PASS: $1"
	else
		echo "FAIL: $1 has $count samples"
		tail -n 40 /tmp/log /tmp/folded
	fi
}

# sample OPTIONS STEPS
sample() {
	rm -rf /tmp/run
	dpdk-pmu record -e tsc $1 -o /tmp/run -- stacked $EAL_ARGS --no-telemetry --vdev net_null0 -- \
		for=100 $2 >/tmp/log 2>&1
	dpdk-pmu export --format folded /tmp/run >/tmp/folded 2>>/tmp/log
}

sample --stacks "chain call"
has every_caller_is_found 70 ';main;forward;outer;middle;leaf;burn '
has the_kernels_frames_follow_the_programs 20 ';main;forward;calls_kernel;getppid;[a-z_].*_\[k\] '

[ "$GUEST" = arm64 ] || exit 0
sample "--sample cycles/1000003" chain
has a_hardware_event_has_stacks 70 ';main;forward;outer;middle;leaf;burn '
grep -E ' [0-9.]+ (ns|us) +burn \(stacked.c:' /tmp/log &&
	echo "PASS: cycles_give_a_cost_per_item" || echo "FAIL: cycles_give_a_cost_per_item"
