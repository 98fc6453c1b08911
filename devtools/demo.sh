#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# usage: demo.sh
#
# Record the stock dpdk-testpmd for three seconds on two virtual ports, and print the report.
# Installs the Debian packages that are missing.
set -euo pipefail
# shellcheck source=devtools/common.sh
. "$(dirname "$0")/common.sh"
[ $# = 0 ] || { usage && exit; }

install_packages "${build_packages[@]}" dpdk-dev
build_native

pmu=$build/app/pmu/dpdk-pmu
run=$build/demo
rm -rf "$run"
mkdir "$run"
# With --stats-period, testpmd does not wait for a key. Its own output goes into a file.
# shellcheck disable=SC2016 # The inner shell expands these.
"$pmu" record --duration 3 -o "$run" -- sh -c 'exec "$@" >"$0" 2>&1' "$run/testpmd.log" \
	dpdk-testpmd --no-huge -m 256 --no-pci --no-shconf --no-telemetry \
	--lcores "(0-1)@($(sed -n 's/^Cpus_allowed_list:\s*//p' /proc/self/status))" \
	--vdev net_null0 --vdev net_null1 -- --total-num-mbufs 4096 --no-mlockall --no-flush-rx \
	--stats-period 100 || {
	cat "$run/testpmd.log" >&2
	exit 1
}
"$pmu" report --format html "$run" >"$run/report.html"
printf '\nThe same as a page: %s\n' "$run/report.html"
