#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# The time of "dpdk-pmu list": here, with tracefs mounted, and with a large table of vendor names.
set -euo pipefail
# shellcheck source=devtools/common.sh
. "$(dirname "$0")/../common.sh"
target_ms=200
status=0

# measure LABEL: the best of five runs, so that other load does not count.
measure() {
	local best='' start ms verdict=met

	for _ in 1 2 3 4 5; do
		start=${EPOCHREALTIME//[.,]/}
		"$build/app/pmu/dpdk-pmu" list >/dev/null || return
		ms=$(((${EPOCHREALTIME//[.,]/} - start) / 1000))
		[[ -n $best && $best -le $ms ]] || best=$ms
	done
	[ "$best" -lt $target_ms ] || verdict=MISSED
	printf '%-32s %5d events %4d ms   target %d ms: %s\n' "$1" \
		"$("$build/app/pmu/dpdk-pmu" list --format json | grep -c '"pmu":')" \
		"$best" $target_ms $verdict
	[ $verdict = met ]
}

if [ "${1:-}" = --in-namespace ]; then
	mountpoint -q /sys/kernel/tracing || mount -t tracefs nodev /sys/kernel/tracing
	measure "list, with tracepoints"
	exit
fi

measure "list" || status=1
if unshare --mount true 2>/dev/null; then
	unshare --mount "$0" --in-namespace || status=1
else
	echo "list, with tracepoints: skipped, since only root can mount tracefs"
fi

tree=$(mktemp -d)
trap 'rm -r "$tree"' EXIT
PYTHONPATH=$top/app/test/cli python3 -B -c \
	'import machines, pathlib, sys; machines.write("sapphire", pathlib.Path(sys.argv[1]))' "$tree"
RTE_PMU_SYSFS=$tree measure "list, on a Sapphire Rapids tree" || status=1
exit $status
