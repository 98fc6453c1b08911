#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# usage: bench.sh [SECTION...]
#
# Measure the project against its speed targets: every devtools/bench/SECTION.sh, or those named.
# Exits with 1 if a target is missed or a section cannot run.
set -euo pipefail
# shellcheck source=devtools/common.sh
. "$(dirname "$0")/common.sh"
[[ ! ${1:-} =~ ^(-h|--help)$ ]] || { usage && exit; }

mapfile -t sections < <(basename -s .sh "$top"/devtools/bench/*.sh)
[ $# -gt 0 ] || set -- "${sections[@]}"
for section; do
	[[ " ${sections[*]} " = *" $section "* ]] ||
		die "there is no section '$section'; there are: ${sections[*]}"
done

build_native
cd "$top"
failed=()
for section; do
	echo "== $section"
	DPDK_PMU_BUILD=$build "devtools/bench/$section.sh" || failed+=("$section")
	echo
done
if [ ${#failed[@]} -gt 0 ]; then
	echo "bench.sh: a target was missed, or not measured, in: ${failed[*]}" >&2
	exit 1
fi
