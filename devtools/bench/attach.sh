#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# The user instructions of testpmd's lcore, in the arm64 guest: alone, with a dormant plugin before
# and after a session, and observed from outside.
set -euo pipefail
# shellcheck source=devtools/common.sh
. "$(dirname "$0")/../common.sh"

# QEMU's count has the other CPU's instructions in it too, so everything runs on one.
# shellcheck disable=SC2016 # The guest expands these.
"$top/devtools/guest/run.sh" arm64 --testpmd --timeout 600 \
	--compile "$top/devtools/bench/user_instructions.c" --command '
	taskset -p 1 $$ >/dev/null
	await() { until grep -qs "$1" "$2"; do sleep 0.05; done; }
	for way in alone dormant after observed; do
		mkdir /tmp/$way && cd /tmp/$way && mkfifo input
		case $way in
		dormant | after)
			settings="RTE_PMU_DORMANT=1 LD_PRELOAD=$(find / -xdev -name libdpdk_pmu_ethdev.so | head -1)" ;;
		*) settings= ;;
		esac
		env $settings dpdk-testpmd --no-huge --no-pci --no-shconf --lcores "(0-1)@0" -m 128 \
			--vdev net_null0 -- -i --total-num-mbufs 2048 --no-flush-rx --no-mlockall \
			--disable-link-check <input >said 2>&1 &
		testpmd=$!
		exec 3>input
		await "testpmd>" said
		prompts=3
		if [ $way = after ]; then
			echo start >&3
			dpdk-pmu record -p $testpmd --duration 0.2 -o run 2>&1 | grep "^ *port0.rx0"
			echo stop >&3
			until [ $(grep -o "testpmd>" said | wc -l) -ge 3 ]; do sleep 0.05; done
			prompts=5
		fi
		user_instructions $(grep -l worker /proc/$testpmd/task/*/comm | cut -d/ -f5) >count &
		counter=$!
		await counting count
		if [ $way = observed ]; then
			dpdk-pmu record -p $testpmd --interval 100ms --format json -o run \
				>report 2>notes &
			record=$!
			await observing notes
		fi
		echo start >&3; sleep 1; echo stop >&3
		until [ $(grep -o "testpmd>" said | wc -l) -ge $prompts ]; do sleep 0.05; done
		kill $counter $record; wait $counter $record
		echo quit >&3; exec 3>&-; wait $testpmd
		grep instructions count; grep -A1 Accumulated said | grep RX-packets | tail -1
	done
	grep -m1 "\"received\"" report; grep -A2 "\"instructions\": {" report' | tr -d '\r,' | awk '
	$1 == "instructions" { count[runs++] = $2 }
	$1 == "RX-packets:" { packets = $2; burst[runs - 1] = 32 * count[runs - 1] / packets }
	$1 == "\"received\":" { received = $2 }
	$1 == "port0.rx0" { has_session = 1 }
	$1 == "\"total\":" { total = $2 }
	END {
		if (runs != 4 || !has_session || received != packets) {
			printf "%d of 4 runs ended, %d had a session, and record -p got %s of %s packets\n",
				runs, has_session, received, packets
			exit 2
		}
		for (i = 1; i < runs; i++)
			added = burst[i] - burst[0] > added ? burst[i] - burst[0] : added
		printf "A burst of testpmd takes %.2f user instructions alone, and %.2f observed from outside\n",
			burst[0], burst[3]
		printf "  record -p counted %.2f\n", 32 * total / received
		printf "  with a dormant plugin %.2f before a session, and %.2f after one\n", burst[1], burst[2]
		# To start and stop is shared among fewer bursts, which adds a fraction of one.
		printf "  target no more, to the nearest one: %s\n", (added < 0.5 ? "met" : "MISSED")
		exit added >= 0.5
	}'
