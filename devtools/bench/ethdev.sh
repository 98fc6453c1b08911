#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# What "dpdk-pmu record" costs the stock dpdk-testpmd, and how large its recording grows.
set -euo pipefail
# shellcheck source=devtools/common.sh
. "$(dirname "$0")/../common.sh"

install_packages dpdk-dev
exec python3 "$top/devtools/bench/ethdev.py" "$build/app/pmu/dpdk-pmu"
