#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# guest: arm64
#
# A pipeline of three stages on one CPU, where a nanosecond is an instruction. Each stage's truth is
# what it takes when a program without the header or the plugin runs the stages by turns. The
# plugin is loaded by hand, since the observer that "record" starts has costs of its own.
# shellcheck disable=SC2086 # These are lists of words.

echo 0 >/sys/devices/system/cpu/cpu1/online
eal='--no-huge -m 64 --no-pci --no-shconf --no-telemetry --lcores (0-3)@0 --vdev net_null0'

# check NAME SLOW WORD...
check() {
	name=$1 slow=$2
	shift 2
	rm -rf /tmp/run
	dpdk-test-stages-plain $eal -- alone=1 "$@" 2>&1 | grep ^alone >/tmp/truth
	RTE_PMU_RECORD=/tmp/run LD_PRELOAD=$DPDK_PMU_BUILD/drivers/pmu/ethdev/libdpdk_pmu_ethdev.so \
		dpdk-test-stages $eal -- "$@" ms=100 >/tmp/log 2>&1
	if dpdk-pmu report --format json /tmp/run | tr -d '", ' | awk -F: -v slow="$slow" '
		NR == FNR { split($0, word, " "); truth[word[2]] = word[3]; next }
		$1 == "stages" { inside = 1 }
		$1 == "links" { inside = 0 }
		inside && $1 == "lcore" { lcore = $2 }
		inside && $1 == "ns_per_item" {
			printf "lcore %d: %.1f ns, and truly %.1f\n", lcore, $2, truth[lcore]
			near += $2 / truth[lcore] > 0.97 && $2 / truth[lcore] < 1.03
		}
		inside && $1 == "limits_rate" { named += ($2 == "true") == (lcore == slow) }
		# Stages that spin on one CPU all lack it, and none is saturated.
		$1 == "text" && $0 ~ "^text:LackofCPU.*Lcore" slow "hasthemostwork" { named = 3 }
		END { exit !(near == 3 && named == 3) }' /tmp/truth -; then
		echo "PASS: $name"
	else
		cat /tmp/log
		echo "FAIL: $name"
	fi
}

check a_slow_first_stage_is_named_and_each_cost_is_true 1 yield=1 work1=400 work2=100 work3=200
check a_slow_second_stage_is_named_and_each_cost_is_true 2 yield=1 work1=100 work2=400 work3=200
check a_slow_third_stage_is_named_and_each_cost_is_true 3 yield=1 work1=200 work2=100 work3=400
check spinning_on_a_full_ring_is_no_cost 2 ms=300 work1=100 work2=400 work3=200
check a_free_list_and_a_mailbox_spoil_nothing 2 yield=1 extras=1 work1=200 work2=400 work3=200
