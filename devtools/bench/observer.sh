#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# What finding the causes of stalls costs: the observer, a healthy lcore, and one in a storm.
set -euo pipefail
# shellcheck source=devtools/common.sh
. "$(dirname "$0")/../common.sh"
status=0

install_packages dpdk-dev
python3 -B "$top/devtools/bench/observer.py" "$build" || status=1

# The guest's clock and QEMU's counts both have the other CPU's instructions in them, the observer's
# among those. So everything runs on one CPU, where a perf event of our own counts the lcore's alone.
# There each look preempts the lcore, which is then not a healthy one. An observer on another CPU
# only reads a healthy lcore's heartbeat, so to the lcore that is the same as one that is stopped.
# shellcheck disable=SC2016 # The guest expands these.
"$top/devtools/guest/run.sh" arm64 --testpmd --timeout 600 \
	--compile "$top/devtools/bench/user_instructions.c" --command '
	taskset -p 1 $$ >/dev/null
	for way in without stopped sharing; do
		mkdir /tmp/$way && cd /tmp/$way && mkfifo input
		option=$([ $way != without ] || echo --no-causes)
		dpdk-pmu record -o run $option -- dpdk-testpmd --no-huge --no-pci --no-shconf \
			--no-telemetry --lcores "(0-1)@0" -m 128 --vdev net_null0 -- -i \
			--total-num-mbufs 2048 --no-flush-rx --no-mlockall --disable-link-check \
			<input >said 2>&1 &
		record=$!
		exec 3>input
		prompts() { until [ $(grep -o "testpmd>" said | wc -l) -ge $1 ]; do sleep 0.05; done; }
		prompts 1
		user_instructions $(grep -ls "^[a-z]*-worker" /proc/[0-9]*/task/*/comm |
			cut -d/ -f5) >count &
		counter=$!
		until grep -qs counting count; do sleep 0.05; done
		[ $way != stopped ] || kill -STOP $record
		echo start >&3; sleep 1; echo stop >&3
		prompts 3
		kill -CONT $record
		kill $counter; wait $counter
		echo quit >&3; exec 3>&-; wait $record
		grep instructions count; grep -A1 Accumulated said | grep RX-packets
	done' | tr -d '\r' | awk '
	$1 == "instructions" { count[runs++] = $2 }
	$1 == "RX-packets:" { burst[runs - 1] = 32 * count[runs - 1] / $2 }
	END {
		if (runs != 3)
			exit 2
		added = burst[1] - burst[0]
		printf "Causes add to a burst of a saturated testpmd, in the arm64 guest: "
		printf "%.1f user instructions to %.0f\n", added, burst[0]
		printf "  and %.1f where the observer shares its CPU\n", burst[2] - burst[0]
		printf "  target 10: %s\n", (added <= 10 ? "met" : "MISSED")
		exit added > 10
	}' || status=1
exit $status
