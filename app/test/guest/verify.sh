#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# guest: arm64
# guest: arm64 --cpu max
# guest: arm64 --user-access off
# guest: riscv64
# guest: ppc64le
#
# check --verify passes for what QEMU counts, and says that the rest is not counted.

out=/tmp/verify.out
failed=0

# verdict NAME: of the command before it.
verdict() {
	status=$?
	[ $status = 0 ] && echo "PASS: $1" && return
	cat $out
	echo "FAIL: $1"
	failed=1
}

# The checks with this verdict, on one line.
those() {
	sed -n "/^EVENT/q; s/^\([a-z0-9-]*\)  .*  $1\$/\1/p" $out | sort | xargs
}

counted="cycles faults faults-beside-hardware faults-in-region instructions switches"
counted="$counted instructions-in-region instructions-across-sleeps instructions-across-wrap"
[ "$GUEST_USER_ACCESS" = 0 ] || counted="$counted registers"
[ "$GUEST" != arm64 ] || counted="$counted instructions-across-moves migrations"
[ "$GUEST" != riscv64 ] || counted="$counted tlb-misses tlb-hits"

dpdk-pmu check --verify --cpu 0 >$out 2>&1
verdict no_count_is_wrong
[ "$(those right)" = "$(echo "$counted" | xargs -n1 | sort | xargs)" ]
verdict what_qemu_counts_is_right_and_nothing_else_is
those "not counted" | grep -q "branch-misses branches cache-hits cache-misses .* topdown-sum"
verdict the_rest_is_not_counted

if [ "$GUEST" = ppc64le ]; then
	dpdk-pmu check -e cycles,branches >$out
	[ $? = 1 ] && grep -q "^branches .*stays at 0" $out && ! grep -q "^cycles .*stays at 0" $out
	verdict an_event_that_must_count_and_stays_at_0_is_an_obstacle
fi
[ "$GUEST" = arm64 ] && [ "$GUEST_USER_ACCESS" = 1 ] || exit $failed

su user -c "dpdk-pmu check --verify" >$out 2>&1 && those right | grep -q instructions-in-region &&
	those "not counted" | grep -q "migrations .*switches"
verdict an_ordinary_user_verifies_what_the_paranoid_level_allows

dpdk-pmu check -e cycles,r21 >$out && grep -q "r21: it opens, but stayed at 0" $out
verdict a_raw_code_that_stays_at_0_is_doubted

# The guest has no NMI, so files stand in for the settings.
kernel=/proc/sys/kernel
echo 1 >/tmp/on
echo irqchip.gicv3_pseudo_nmi=1 >/tmp/cmdline
if mount --bind /tmp/cmdline /proc/cmdline && mount --bind /tmp/on $kernel/nmi_watchdog &&
	touch /tmp/mask && mount --bind /tmp/mask $kernel/watchdog_cpumask; then
	echo 0 >/tmp/mask
	dpdk-pmu check >$out && grep -q "watchdog holds a counter on CPUs 0, " $out &&
		echo >/tmp/mask && dpdk-pmu check >$out && ! grep -q "NMI watchdog" $out
	verdict the_watchdog_is_blamed_only_on_the_cpus_of_its_mask
else
	echo "SKIP: the_watchdog_is_blamed_only_on_the_cpus_of_its_mask (no such setting)"
fi

exit $failed
