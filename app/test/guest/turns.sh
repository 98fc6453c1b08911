#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# guest: --driver crypto_null arm64
#
# Four sets of which no two fit the six counters together, against loads with known instructions.
# shellcheck disable=SC2086 # EAL_ARGS is a list of words.

# verdict NAME: of the command before it.
verdict() {
	if [ $? = 0 ]; then echo "PASS: $1"; else echo "FAIL: $1" && tail -n 30 /tmp/log; fi
}

# set_of LETTER COUNT: instructions, and so many more events that count them under other names.
set_of() {
	printf '{instructions'
	for i in $(seq "$2"); do printf ',inst_retired/name=%s/' "$1$i"; done
	printf '}'
}
# The observer is left out, since the guest's CPUs share one clock, and it would stall the lcore.
sets=$(set_of a 3),$(set_of b 3),$(set_of c 3),$(set_of d 3)

# turns PROGRAM LOAD ROUNDS PERCENT [MORE_SETS]: each event of each set, in each region with a truth.
turns() {
	rm -rf /tmp/load /tmp/json
	dpdk-pmu record --no-causes -e "$sets$5" -o /tmp/load -- dpdk-test-$1 $EAL_ARGS --vdev net_null0 \
		--vdev crypto_null0 -- "$2" "$3" >/tmp/log 2>&1 &&
		dpdk-pmu report --format json /tmp/load >/tmp/json &&
		tr -d '", ' </tmp/json | awk -F: -v most="$4" '
			NR == FNR { n = split($0, word, " ")
				if (word[1] == "truth") truth[word[2]] += word[n]; next }
			$1 == "name" { name = $2; in_set = name ~ /^[{]/ && region in truth }
			$1 == "device" { region = name }
			$1 == "metrics" { in_set = 0 }
			in_set && $1 ~ /^(instructions|[a-d][1-3])$/ && seen[region]++ < 16 {
				error = 100 * ($2 / truth[region] - 1)
				if ($1 == "instructions") printf "%s %+.2f%%; ", region, error
				bad += error < -most || error > most
			}
			END { print ""; for (region in truth) { bad += seen[region] < 16; any = 1 }
				exit bad || !any }' /tmp/log -
	verdict "each_set_gives_the_instructions_of_the_${1}_within_${4}_percent_when_$2"
}

turns turning stage 12 1
turns turning port 30 1 ",$(set_of e 6)"
grep -q 'name=e1.*needs e6' /tmp/json
verdict a_set_that_cannot_fit_is_named
# The truth of its port leaves out what measuring the stage costs.
turns turning both 12 2
turns turning saturated 30 1
# There are some 50 changes. The other CPU's rare turns are stalls with no cause, each given twice.
grep -q duration_ns /tmp/json && ! grep '"cause": "' /tmp/json | grep -v 'preempted\|unknown' &&
	[ "$(grep -c '"cause": "unknown"' /tmp/json)" -le 6 ]
verdict no_change_of_turn_makes_a_stall
turns loads buffered 5000 3
turns crypto-loads through 20000 3
grep -q duration_ns /tmp/json && ! grep -q 'few-turns\|measuring-cost' /tmp/json
verdict a_stage_that_is_emptied_in_each_burst_is_counted_and_sampled
turns graph-loads alone 20000 3

dpdk-pmu record -e @all -o /tmp/all -- dpdk-test-turning $EAL_ARGS --vdev net_null0 -- port 8 \
	>/tmp/log 2>&1 && grep -q 'ipc=1' /tmp/log && grep -q '@cache needs' /tmp/log
verdict all_gives_the_sets_that_count_and_names_the_others
