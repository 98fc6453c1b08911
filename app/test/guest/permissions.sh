#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# guest: arm64
# guest: arm64 --user-access off
#
# Each obstacle that an ordinary user meets is named, and the command in the message mends it.

out=/tmp/permissions.out
failed=0

report() {
	if [ "$1" = 0 ]; then
		echo "PASS: $2"
	else
		cat $out
		echo "FAIL: $2"
		failed=1
	fi
}

# gives STATUS TEXT COMMAND
gives() {
	su user -c "$3" >$out 2>&1
	[ $? = "$1" ] && grep -q -- "$2" $out
}

# Run the quoted commands of the last message, as its reader would.
apply_cure() {
	grep -oE '"(sysctl|mount|chmod) [^"]*"' $out | tr -d '"' | sed 's/^sysctl/sysctl -w/' |
		sh -e >/dev/null
}

# is_cured NAME EVENTS TEXT
is_cured() {
	gives 1 "$3" "dpdk-pmu check -e $2" && apply_cure && gives 0 Ready "dpdk-pmu check -e $2"
	report $? "$1"
}

paranoid() {
	echo "$1" >/proc/sys/kernel/perf_event_paranoid
}

if [ "$GUEST_USER_ACCESS" = 0 ]; then
	is_cured user_access_is_named instructions "perf_user_access=1"
	grep -q "^instructions  *direct" $out
	report $? reads_are_direct_once_user_access_is_on
	exit $failed
fi

gives 0 "^core PMU  *armv8" "dpdk-pmu check" && grep -q "^free counters  *[4-6]$" $out
report $? check_finds_the_pmu_and_its_free_counters

for level in 3 4; do
	paranoid $level
	gives 0 Ready "dpdk-pmu check -e tsc" &&
		gives 0 "^instructions .* no" "dpdk-pmu list instructions"
	report $? only_tsc_counts_at_paranoid_$level
	is_cured paranoid_${level}_is_named instructions,faults "perf_event_paranoid is $level"
done
for event in instructions:k context-switches; do
	paranoid 2
	is_cured "paranoid_2_is_named_for_$event" $event "perf_event_paranoid is 2"
done

gives 1 "RLIMIT_NOFILE is 6" "ulimit -n 6; dpdk-pmu check -e cycles,instructions,faults,cs"
report $? descriptor_limit_is_named

echo 0 >/proc/sys/kernel/perf_event_mlock_kb
gives 1 "RLIMIT_MEMLOCK is 0" "ulimit -l 0; dpdk-pmu check -e instructions" &&
	grep -q "^instructions  *read(2)" $out
report $? locked_memory_limit_is_named_and_reads_go_on
echo 516 >/proc/sys/kernel/perf_event_mlock_kb

# The guest has no NMI, so files stand in for the settings.
watchdog=/proc/sys/kernel/nmi_watchdog
if echo 1 >/tmp/on && mount --bind /tmp/on $watchdog; then
	gives 0 "^Ready" "dpdk-pmu check" && ! grep -q "NMI watchdog" $out
	report $? a_watchdog_that_holds_no_counter_is_not_named
	echo irqchip.gicv3_pseudo_nmi=1 >/tmp/cmdline && mount --bind /tmp/cmdline /proc/cmdline &&
		gives 0 "kernel.nmi_watchdog=0" "dpdk-pmu check"
	report $? nmi_watchdog_is_named
	umount $watchdog /proc/cmdline
else
	echo "SKIP: nmi_watchdog_is_named (this kernel has no such setting)"
fi

point=sched:sched_switch
gives 1 "tracefs is not mounted" "dpdk-pmu check -e $point" && apply_cure
report $? unmounted_tracefs_is_named
is_cured unreadable_tracefs_is_named $point "may not read /sys/kernel/tracing"
id=$(printf %#x "$(cat /sys/kernel/tracing/events/sched/sched_switch/id)")
gives 0 "^config  *$id$" "dpdk-pmu encode SCHED:sched-switch"
report $? tracepoint_has_the_kernels_id_in_any_spelling
gives 2 "Did you mean $point" "dpdk-pmu encode sched:sched_swich"
report $? misspelt_tracepoint_gets_the_nearest
gives 0 "^$point  *tracepoint  *yes" "dpdk-pmu list $point"
report $? tracepoint_is_listed_as_countable
paranoid 2
gives 0 "^$point  *tracepoint  *no" "dpdk-pmu list $point"
report $? tracepoint_is_listed_as_not_countable_at_paranoid_2
gives 0 Ready "dpdk-pmu check -e syscalls:sys_enter_read:u"
report $? system_call_tracepoint_opens_in_user_mode_at_paranoid_2
is_cured paranoid_2_is_named_for_a_tracepoint $point "perf_event_paranoid is 2"

exit $failed
