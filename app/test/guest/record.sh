#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# guest: --testpmd --driver crypto_null --hugepages 128 arm64
#
# dpdk-pmu record with hardware counters: the stock testpmd, a known cost, and two processes.
# shellcheck disable=SC2086 # EAL_ARGS is a list of words.

# verdict NAME: of the command before it.
verdict() {
	if [ $? = 0 ]; then echo "PASS: $1"; else echo "FAIL: $1" && tail -n 20 /tmp/log; fi
}

# figure RUN REGION COLUMN: from the row for instructions.
figure() {
	dpdk-pmu report --format csv "$1" | tr -d '\r' | awk -F, -v region="$2" -v column="$3" '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
		$at["name"] == region && $at["event"] == "instructions" { print $at[column]; exit }'
}

# between LOW HIGH VALUE
between() {
	echo "$3 should be from $1 to $2"
	awk -v low="$1" -v high="$2" -v value="$3" 'BEGIN { exit !(value + 0 >= low && value + 0 <= high) }'
}

# The guest's clock is its instructions, so testpmd is stopped by its own progress, not by a time.
for mode in io csum; do
	{
		until grep -qs '"rx"' /tmp/$mode/*.jsonl; do sleep 0.02; done
		echo
	} | dpdk-pmu record --interval 20ms -o /tmp/$mode -- dpdk-testpmd $EAL_ARGS -m 128 \
		--no-telemetry --vdev net_null0 -- --total-num-mbufs 2048 --no-flush-rx \
		--no-mlockall --disable-link-check --forward-mode $mode >/tmp/log 2>&1
done
grep 'measuring cycles,instructions' /tmp/log && between 50 300 "$(figure /tmp/io port0.rx0 per_item)"
verdict the_stock_testpmd_gives_instructions_per_packet

dpdk-pmu diff --fail-above 20% /tmp/io /tmp/csum
[ $? = 1 ]
verdict diff_shows_that_csum_costs_more_than_io

# spans PROGRAM LOAD ROUNDS [OPTION]: the instructions of each span, or of all of a region, against
# the load's own count of them.
spans() {
	rm -rf /tmp/load
	dpdk-pmu record $4 -o /tmp/load -- dpdk-test-$1 $EAL_ARGS --vdev net_null0 \
		--vdev crypto_null0 -- "$2" "$3" >/tmp/log 2>&1 &&
		dpdk-pmu report --format json /tmp/load | tr -d '", ' | awk -F: '
			NR == FNR { if (split($0, word, " ") == 4 && word[1] == "truth") {
				truth[word[2] " " word[3]] = word[4]; regions[word[2]]; left++ }; next }
			$1 == "name" { if ($2 in regions) { region = $2; span = "all" } else span = $2 }
			$1 == "instructions" && $2 == "{" { is_next = 1; next }
			(span == "all" ? is_next && $1 == "per_item" : $1 == "instructions") &&
			$2 + 0 > 0 && (region " " span) in truth {
				error = $2 / truth[region " " span] - 1
				printf "%s %s %+.1f%%; ", region, span, 100 * error
				left -= error > -0.03 && error < 0.03
				seen++
				delete truth[region " " span]
			}
			$1 == "per_item" { is_next = 0 }
			END { print ""; exit left != 0 || seen == 0 }' /tmp/log -
	verdict "each_cost_of_the_${1}_is_within_3_percent_when_$2${4:+_with_every_call_timed}"
}

spans loads saturated 20000
spans loads saturated 2000 --exact
spans loads light 80
spans loads between 20000
spans loads buffered 10000
spans loads periodic 20480
spans crypto-loads through 10000
spans crypto-loads light 200
spans crypto-loads later 5000
spans crypto-loads alone 10000
spans graph-loads saturated 10000
spans graph-loads saturated 1000 --exact
spans graph-loads light 2000
spans graph-loads alone 10000

shared='-l 0 -m 32 --no-pci --no-telemetry --vdev net_null0'
dpdk-pmu record -o /tmp/both -- sh -c "
	dpdk-test-ports $shared -- handle start generate wait >/tmp/primary &
	until grep -qs waiting /tmp/primary; do sleep 0.02; done
	dpdk-test-ports $shared --proc-type secondary -- forward
	kill \$!; wait" >/tmp/log 2>&1 &&
	between 3200 3200 "$(figure /tmp/both port0.tx0 items)" &&
	between 3200 3200 "$(figure /tmp/both port0.rx0 items)" &&
	[ "$(dpdk-pmu report --format json /tmp/both | grep -c '"program"')" = 2 ]
verdict a_primary_and_a_secondary_appear_in_one_report
