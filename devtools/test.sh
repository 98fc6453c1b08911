#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# usage: test.sh [--all | --native] [--verbose] [WORD...]
#
# Build, and run the quick tests, installing the Debian packages that are missing. The last line
# counts the cases. Each job's output is kept in build/test-logs.
#
#   --all      run every test, which takes a browser, Prometheus and QEMU too
#   --native   run every test but those in the QEMU guests
#   --verbose  print every job's output, not only that of failures
#   WORD       run the jobs, quick or not, with one of these in their name, such as "test_top"
#              or "riscv64"
set -euo pipefail
# shellcheck source=devtools/common.sh
. "$(dirname "$0")/common.sh"

for argument; do
	case $argument in
	-h | --help) usage && exit ;;
	--all | --native | --verbose) ;;
	-*) die "unknown option $argument; see --help" ;;
	esac
done

install_packages "${build_packages[@]}" "${test_packages[@]}"
if ! build_native; then
	printf 'FAIL: the build\n0 passed, 1 failed, 0 skipped\n'
	exit 1
fi
cd "$top"
# Debian's own Python is the one that has Debian's pytest.
DPDK_PMU_BUILD=$build exec /usr/bin/python3 devtools/run_tests.py "$@"
