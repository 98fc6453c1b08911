#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# What "dpdk-pmu record" costs the stock dpdk-testpmd, and how large its recording grows.
set -euo pipefail
# shellcheck source=devtools/common.sh
. "$(dirname "$0")/../common.sh"

install_packages dpdk-dev
read -ra flags < <(pkg-config --cflags --libs libdpdk)
cc -O3 -D_GNU_SOURCE -I"$top/lib/pmu" -o "$build/ethdev_turns" "$top/devtools/bench/ethdev_turns.c" \
	"${flags[@]}"
exec python3 "$top/devtools/bench/ethdev.py" "$build/app/pmu/dpdk-pmu" "$build/ethdev_turns"
