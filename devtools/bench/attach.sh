#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# The user instructions of testpmd's lcore, alone and observed from outside, in the arm64 guest.
set -euo pipefail
# shellcheck source=devtools/common.sh
. "$(dirname "$0")/../common.sh"

# QEMU's count has the other CPU's instructions in it too, so everything runs on one.
# shellcheck disable=SC2016 # The guest expands these.
"$top/devtools/guest/run.sh" arm64 --testpmd --timeout 300 \
	--compile "$top/devtools/bench/user_instructions.c" --command '
	taskset -p 1 $$ >/dev/null
	await() { until grep -qs "$1" "$2"; do sleep 0.05; done; }
	for way in alone observed; do
		mkdir /tmp/$way && cd /tmp/$way && mkfifo input
		dpdk-testpmd --no-huge --no-pci --no-shconf --lcores "(0-1)@0" -m 128 \
			--vdev net_null0 -- -i --total-num-mbufs 2048 --no-flush-rx --no-mlockall \
			--disable-link-check <input >said 2>&1 &
		testpmd=$!
		exec 3>input
		await "testpmd>" said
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
		until [ $(grep -o "testpmd>" said | wc -l) -ge 3 ]; do sleep 0.05; done
		kill $counter $record; wait $counter $record
		echo quit >&3; exec 3>&-; wait $testpmd
		grep instructions count; grep -A1 Accumulated said | grep RX-packets
	done
	grep -m1 "\"received\"" report; grep -A2 "\"instructions\": {" report' | tr -d '\r,' | awk '
	$1 == "instructions" { count[runs++] = $2 }
	$1 == "RX-packets:" { packets = $2; burst[runs - 1] = 32 * count[runs - 1] / packets }
	$1 == "\"received\":" { received = $2 }
	$1 == "\"total\":" { total = $2 }
	END {
		if (runs != 2 || received != packets)
			exit 2
		added = burst[1] - burst[0]
		printf "A burst of testpmd takes %.2f user instructions alone, and %.2f observed from outside\n",
			burst[0], burst[1]
		printf "  record -p counted %.2f\n", 32 * total / received
		# To start and stop is shared among fewer bursts, which adds a fraction of one.
		printf "  target no more, to the nearest one: %s\n", (added < 0.5 ? "met" : "MISSED")
		exit added >= 0.5
	}'
