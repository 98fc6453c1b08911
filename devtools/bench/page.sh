#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# The HTML page for a week of 64 lcores: its size, and its time in Chromium beside the demo's page.
set -euo pipefail
# shellcheck source=devtools/common.sh
. "$(dirname "$0")/../common.sh"
install_packages chromium chromium-driver chromium-sandbox python3-selenium
cd "$top"
quietly devtools/demo.sh
/usr/bin/python3 -B -m devtools.bench.page "$build/app/pmu/dpdk-pmu" "$build/demo/report.html"
