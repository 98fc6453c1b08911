#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# Long recordings, against version 1.0.0, which is built from this repository's history.
set -euo pipefail
# shellcheck source=devtools/common.sh
. "$(dirname "$0")/../common.sh"
install_packages dpdk-dev git time
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

git -C "$top" archive --prefix=first/ 0dedd5f3c8440596e8d286912f0b31300ce187e6 | tar x -C "$work" ||
	die "this checkout lacks the history that has version 1.0.0"
quietly meson setup "$work/first/build" "$work/first" -Dtests=disabled -Dexamples=disabled
quietly ninja -C "$work/first/build"
RUNTIME_DIRECTORY=$work "$top/devtools/bench/storage.py" "$build" "$work/first/build" "$work"
