#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# What "dpdk-pmu record" costs a loop on vhost, events or crypto, and Open vSwitch. And whether
# its cost for a packet is the switch's own.
set -euo pipefail
# shellcheck source=devtools/common.sh
. "$(dirname "$0")/../common.sh"

install_packages dpdk-dev openvswitch-switch-dpdk
read -ra flags < <(pkg-config --cflags --libs libdpdk)
cc -O3 -D_GNU_SOURCE -I"$top/lib/pmu" -o "$build/source_turns" \
	"$top/devtools/bench/source_turns.c" "${flags[@]}"
cd "$top"
exec python3 -B -m devtools.bench.sources "$build/app/pmu/dpdk-pmu" "$build/source_turns"
