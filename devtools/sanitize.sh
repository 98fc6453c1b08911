#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# usage: sanitize.sh [asan | tsan]... [SUITE]...
#
# Run the native suites under the sanitizers, and print a PASS:, FAIL: or SKIP: line for each.
#
#   asan   every suite under ASan and UBSan, with 20 s of stress, then lib's line coverage
#   tsan   the concurrent suites under TSan
#
# With a SUITE, such as pmu_lap_autotest, run only the suites that are named.

# shellcheck disable=SC2317 # check() calls the functions that it is given.
set -euo pipefail
# shellcheck source=devtools/common.sh
. "$(dirname "$0")/common.sh"
[[ ! ${1:-} =~ ^(-h|--help)$ ]] || { usage && exit; }

least_coverage=90
concurrent=(collect_autotest pmu_lifecycle_autotest pmu_sample_autotest pmu_snapshot_autotest
	pmu_stress_autotest)
# The library's settings, vendor tables, store and trace are tested from outside the process.
outside=(agreement encode list_check recording sample_setting storage trace_hook vendor_events)
# One limits the size of files, coverage's too. The other would count the sanitizer's page faults.
unspoilt='not a_full_disk_leaves_whole_lines and not the_trace_point_has_every_call'
# These would preload the sanitized plugin into a program that is not.
unspoilt+=' and not record_gives_the_application_the_folders_whole_path and not real_run'
unspoilt+=' and not a_bad_limit_is_named and not a_full_disk_is_named'
status=0
# The test of whether EAL is up prints the trace metadata, which the sanitizers would scan each time.
export ASAN_OPTIONS=check_printf=0
# Frames that ASan keeps off the stack take page faults, which the tests count.
ASAN_OPTIONS+=:detect_stack_use_after_return=0
export TSAN_OPTIONS="check_printf=0 die_after_fork=0 suppressions=$top/devtools/tsan.supp"

# check NAME COMMAND...
check() {
	local name=$1 output

	shift
	if ! output=$("$@" 2>&1); then
		tail -n 60 <<<"$output" | sed 's/^/  /'
		# Last, to be seen: a case that fails also leaks, and that report is long.
		grep -E -m 6 -B 2 '^FAIL: |ERROR: |WARNING: Thread|runtime error' <<<"$output" |
			sed 's/^/  /' || true
		echo "FAIL: $name"
		status=1
		return 1
	elif grep -Eq '^Ok: +0 *$' <<<"$output"; then
		echo "every case is skipped on this machine"
		echo "SKIP: $name"
	else
		echo "PASS: $name"
	fi
}

# configure FOLDER SANITIZERS FLAGS [OPTION...]: meson builds what each test needs.
configure() {
	[ -f "$1/build.ninja" ] ||
		meson setup "$1" "$top" -Dbuildtype=plain -Doptimization=1 -Db_sanitize="$2" \
			-Dc_args="-g1 $3" "${@:4}"
}

# all_suites FOLDER
all_suites() {
	meson test -C "$1" --no-rebuild --list
}

# suites FOLDER LABEL SUITE...
suites() {
	local suite

	for suite in "${@:3}"; do
		# meson passes a name that it does not know.
		grep -Fqx -- "$suite" <<<"$(all_suites "$1")" || die "there is no suite $suite"
		check "$suite under $2" meson test -C "$1" --print-errorlogs -t 3 "$suite" || true
	done
}

from_outside() {
	local files=("${outside[@]/#/$top/app/test/cli/test_}")

	# These programs may end with the library in use, and LSan cannot see into its mappings.
	ninja -C "$1" app/pmu/dpdk-pmu app/test/dpdk-test-{trace,regions,store} \
		examples/dpdk-pmu-{forward,pipeline} &&
		ASAN_OPTIONS+=:detect_leaks=0 DPDK_PMU_BUILD=$1 \
			/usr/bin/python3 -m pytest -q -p no:cacheprovider "${files[@]/%/.py}" \
			-m 'not heavy' -k "$unspoilt"
}

asan() {
	local dir=$build-asan all

	check "set up ASan" configure "$dir" address,undefined \
		'-fno-sanitize-recover=all -fprofile-update=atomic' -Db_coverage=true || return 0
	if [ ${#chosen[@]} -gt 0 ]; then
		suites "$dir" ASan "${chosen[@]}"
		return
	fi
	find "$dir" -name '*.gcda' -delete
	mapfile -t all < <(all_suites "$dir")
	DPDK_PMU_STRESS_SECONDS=${DPDK_PMU_STRESS_SECONDS:-20} suites "$dir" ASan "${all[@]}"
	check "the library from outside under ASan" from_outside "$dir" || true
	check "line coverage of lib is at least $least_coverage%" gcovr --root "$top" \
		--filter "$top/lib/" --fail-under-line "$least_coverage" --txt "$dir/coverage.txt" \
		"$dir/lib" || true
	grep TOTAL "$dir/coverage.txt"
}

tsan() {
	local dir=$build-tsan

	check "set up TSan" configure "$dir" thread '' || return 0
	DPDK_PMU_STRESS_SECONDS=10 suites "$dir" TSan "${chosen[@]:-${concurrent[@]}}"
}

parts=()
chosen=()
for word; do
	case $word in
	asan | tsan) parts+=("$word") ;;
	*) chosen+=("$word") ;;
	esac
done
[ ${#parts[@]} -gt 0 ] || parts=(asan tsan)
install_packages "${build_packages[@]}" "${test_packages[@]}" gcovr
for part in "${parts[@]}"; do
	"$part"
done
exit $status
