#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# guest: arm64
#
# The hook with a hardware event and the guest's newer DPDK, whose clean-up must be noticed too.
# shellcheck disable=SC2086 # EAL_ARGS is a list of words.

export RTE_PMU_EVENTS=page-faults,instructions

steps() {
	rm -rf /tmp/trace
	dpdk-test-trace $EAL_ARGS --trace=lib.pmu.read --trace-dir=/tmp/trace -- "$@" >/tmp/results
}

verdict=FAIL
steps read=1 read=1 cleanup read=1 group results thread read=1 end &&
	[ "$(grep -cE '^read(_group)? 0$' /tmp/results)" = 2 ] &&
	[ "$(grep -c ' -19$' /tmp/results)" = 4 ] && verdict=PASS
echo "$verdict: after_eal_cleanup_open_events_are_read_and_other_calls_fail_cleanly"

# Three visits leave a start of 32 bytes and 100 records of 24 each, after a header of 56.
verdict=FAIL
steps visitor flood=100 end &&
	[ -n "$(find /tmp/trace -name 'channel*' -size $((56 + 3 * (32 + 100 * 24)))c)" ] &&
	verdict=PASS
echo "$verdict: a_thread_that_leaves_and_registers_again_keeps_its_records"

# With every library's records on. "run.sh --out FOLDER" brings this trace back, which is how those
# in app/test/data were made. A row of the report has calls, idle calls and items from column 7.
verdict=FAIL
dpdk-test-known $EAL_ARGS --trace='.*' --trace-dir="/out/$GUEST" -- 10 &&
	dpdk-pmu report --format csv /out >/tmp/report 2>/tmp/warnings && [ ! -s /tmp/warnings ] &&
	grep -q '^region,,all,parse,page-faults,,20,0,640,[^,]*,[^,]*,40,' /tmp/report &&
	grep -q '^region,,all,forward,instructions,,20,2,640,' /tmp/report && verdict=PASS
echo "$verdict: a_known_workload_gives_its_figures_among_other_libraries_records"
