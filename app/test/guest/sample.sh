#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# guest: arm64 --kernel-args nohz_full=1
#
# Sampling a nohz_full worker: beside a group that fills the PMU, and at a modest rate.
# shellcheck disable=SC2086 # The arguments are lists of words.

forward="dpdk-pmu-forward $EAL_ARGS --no-telemetry --vdev net_null0 --vdev net_null1 -- 60000"
full=cycles,instructions,r11,r23,r24,r3c,r21

# verdict NAME: of the command before it.
verdict() {
	if [ $? = 0 ]; then echo "PASS: $1"; else echo "FAIL: $1" && tail -n 20 /tmp/log; fi
}

worker_ticks() {
	awk '/arch_timer/ { print $3 }' /proc/interrupts
}

dpdk-pmu record -e $full --sample cycles/1000003 -o /tmp/refused -- $forward >/tmp/log 2>&1
[ $? = 2 ] && grep 'no counter is free for sampling' /tmp/log && [ ! -e /tmp/refused ]
verdict record_refuses_a_sample_event_that_its_events_leave_no_counter

before=$(worker_ticks)
RTE_PMU_EVENTS=$full RTE_PMU_RECORD=/tmp/plain $forward >/tmp/log 2>&1
plain=$(($(worker_ticks) - before))
before=$(worker_ticks)
RTE_PMU_EVENTS=$full RTE_PMU_SAMPLE=cycles/1000003 RTE_PMU_RECORD=/tmp/full $forward >/tmp/log 2>&1
crowded=$(($(worker_ticks) - before))
dpdk-pmu report /tmp/full >/tmp/log 2>&1
grep -E '1 (was|were) not sampled. cycles: no counter is free' /tmp/log
verdict the_report_names_a_worker_whose_group_crowds_the_sampler_out

echo "$crowded timer interrupts, and $plain with no sampling"
[ $crowded -le $((plain + 20)) ]
verdict a_sampler_with_no_counter_does_not_interrupt_the_worker

# The kernel allows 40 samples between ticks at HZ=250, and this is half as many.
echo 10000 >/proc/sys/kernel/perf_event_max_sample_rate
dpdk-pmu record -e tsc --sample cpu-clock/200000 -o /tmp/tickless -- $forward >/tmp/log 2>&1
tr -s '\n ' ' ' </tmp/log | grep -o 'Sampling on lcore 1 [^.]* [1-9][0-9]* us[^.]*. On a nohz_full' &&
	! grep -q 'longer period' /tmp/log
verdict throttling_under_nohz_full_is_named_with_the_time_lost

# sum LCORE PATTERN: of the numbers that follow it in the lcore's lines of samples.
sum() {
	grep -h "\"samples\",\"lcore\":$1," /tmp/tickless/*.jsonl | grep -oE "$2:[0-9]+" |
		awk -F: '{ sum += $2 } END { print sum + 0 }'
}

# periods KEY: the worker's first time of that name in the report, in periods of the sampler.
periods() {
	dpdk-pmu report --format json /tmp/tickless | awk -v key="\"$1\":" '
		$1 == "\"lcore\":" { is_worker = $2 + 0 == 1 }
		is_worker && $1 == key && !seen++ { print int($2 / 200000) }'
}

# The worker's time on its CPU is the truth. QEMU runs its CPUs in turns, and the other's turn is a
# stall in an interrupt or with no cause, in which the timer is late.
taken=$(sum 1 '"[0-9a-f]{5,}"') lost=$(($(sum 1 '"throttled_ns"') / 200000))
most=$(($(periods elapsed_ns) - $(periods off_cpu_ns)))
least=$((most - $(periods unknown) - $(periods interrupts)))
echo "$taken samples and time for $lost more, against $least to $most"
[ $((taken + lost)) -gt $((least * 95 / 100)) ] && [ $((taken + lost)) -lt $((most * 105 / 100)) ]
verdict the_time_lost_accounts_for_the_missing_samples
