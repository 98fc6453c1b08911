#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# guest: arm64
#
# The example forwarder with hardware events, on two lcores that do the same work.
# shellcheck disable=SC2086 # EAL_ARGS is a list of words.

RTE_PMU_EVENTS=instructions,cycles dpdk-pmu-forward $EAL_ARGS --vdev net_null0 --vdev net_null1 \
	--trace=lib.pmu.read --trace-dir=/tmp/trace -- 2000 >/tmp/counts || exit
cat /tmp/counts

verdict=FAIL
awk '$4 == "0:" { each[n++] = $5 / $7 }
	END { exit !(n == 2 && each[0] > 10 && each[0] < 1000 &&
		each[0] / each[1] > 0.9 && each[0] / each[1] < 1.1) }' /tmp/counts && verdict=PASS
echo "$verdict: lcores_that_forward_alike_count_alike"

# A record is 24 bytes, and each burst leaves one for each event.
verdict=FAIL
[ "$(find /tmp/trace -name 'channel*' -size +$((2000 * 2 * 24))c | wc -l)" = 2 ] &&
	grep -qa instructions /tmp/trace/*/channel* && verdict=PASS
echo "$verdict: the_forwarder_leaves_its_counts_and_their_names_in_the_trace"
