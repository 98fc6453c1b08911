#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# What sampling at 1 kHz costs the forwarder: here, and in instructions in the arm64 guest.
set -euo pipefail
# shellcheck source=devtools/common.sh
. "$(dirname "$0")/../common.sh"
source=$top/devtools/bench/sampling.c
options=(--no-telemetry --log-level=lib.eal:error --vdev net_null0)
status=0

folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
read -ra dpdk < <(pkg-config --cflags --libs libdpdk)
cc -O3 -Wall -I"$top/lib/pmu" "$source" -o "$build/sampling" -L"$build/lib/pmu" \
	-Wl,-rpath,"$build/lib/pmu" -ldpdk_pmu "${dpdk[@]}"
echo "On this machine"
"$build/sampling" "${eal_args[@]}" "${options[@]}" -- "$folder" 301 || status=1

echo "In the arm64 guest, where a nanosecond is an instruction"
"$top/devtools/guest/run.sh" arm64 --compile "$source" \
	--command "sampling \$EAL_ARGS ${options[*]} -- /tmp/recording 9" || status=1
exit $status
