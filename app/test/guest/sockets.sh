#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# guest: arm64
#
# Socket events on a PMU that has too few counters. The core's stands in for a socket's, and QEMU
# counts a cycle for each nanosecond.
# shellcheck disable=SC2086 # EAL_ARGS is a list of words.

failed=0

# verdict NAME: of the command before it.
verdict() {
	status=$?
	[ $status = 0 ] && echo "PASS: $1" && return
	tail -n 30 /tmp/log
	echo "FAIL: $1"
	failed=1
}

export RTE_PMU_SYSFS=/tmp/tree
mkdir -p /tmp/tree/mesh/format /tmp/tree/software
echo 1 >/tmp/tree/software/type
cat /sys/bus/event_source/devices/armv8*/type >/tmp/tree/mesh/type
echo 0,1 >/tmp/tree/mesh/cpumask
echo config:0-15 >/tmp/tree/mesh/format/event

copies() {
	seq "$1" | sed 's|.*|mesh/event=0x11,name=copy&/|' | tr '\n' ,
}

# rates COPIES ESTIMATE ERROR: each copy's on both sockets is within that share of the truth.
rates() {
	rm -rf /tmp/run
	dpdk-pmu record --no-causes -e "$(copies "$1")" -o /tmp/run -- dpdk-test-ports $EAL_ARGS \
		--vdev net_null0 -- start forward sleep >/tmp/log 2>&1 &&
		dpdk-pmu report --format csv /tmp/run 2>>/tmp/log |
		awk -F, -v copies="$1" -v estimate="$2" -v error="$3" '
			NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
			$1 == "socket" && $at["socket"] != "" {
				rate = $at["per_second"] / 1e9
				printf "%.3f ", rate
				good += $at["estimate"] == estimate && rate > 1 - error && rate < 1 + error
			}
			END { print ""; exit good != 2 * copies }'
}

rates 3 false 0.01 && ! grep -q "did not fit" /tmp/log
verdict events_that_fit_are_exact

rates 12 true 0.05 && grep -q "copy1, .* did not fit" /tmp/log
verdict events_that_take_turns_are_named_and_marked

dpdk-pmu check -e "$(copies 3)" >/tmp/log && ! dpdk-pmu check -e "$(copies 12)" >/tmp/log &&
	grep -q "copy12 .* only in turns" /tmp/log
verdict check_finds_those_that_do_not_fit

su user -c "dpdk-pmu check -e $(copies 1)" >/tmp/log
[ $? = 1 ] && grep -q "perf_event_paranoid=0" /tmp/log
verdict an_ordinary_user_is_told_what_a_socket_needs

exit $failed
