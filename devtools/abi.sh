#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# usage: abi.sh [--update] [BUILD]
#
# Compare the libraries' binary interface with the baseline in devtools/abi, and fail on anything
# but a new symbol, a change to an experimental one, or a field appended to a structure that the
# library allocates. --update writes the baseline instead. BUILD is a finished build with debug
# information; without it, one is made in build/abi.
set -euo pipefail
# shellcheck source=devtools/common.sh
. "$(dirname "$0")/common.sh"
[[ ! ${1:-} =~ ^(-h|--help)$ ]] || { usage && exit; }
update=0
[ "${1:-}" != --update ] || { update=1 && shift; }
[[ $# -le 1 && ${1:-} != -* ]] || die "unknown arguments; see --help"

libraries=(lib/pmu/libdpdk_pmu drivers/pmu/graph/libdpdk_pmu_graph)
built=${1:-$build/abi}
install_packages "${build_packages[@]}" abigail-tools
if [ $# = 0 ]; then
	[ -f "$built/build.ninja" ] || quietly meson setup "$built" "$top" --buildtype=debug \
		-Dtests=disabled -Dexamples=disabled
	quietly meson compile -C "$built" dpdk_pmu_graph:shared_library
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# Types from any other file are private, and may change.
cp "$top"/{lib/pmu,drivers/pmu/graph}/rte_pmu*.h "$work"
status=0
for library in "${libraries[@]}"; do
	baseline=$top/devtools/abi/${library##*/}.xml
	abidw --headers-dir "$work" --drop-private-types --drop-undefined-syms \
		--exported-interfaces-only --no-architecture --no-corpus-path --no-comp-dir-path \
		--no-elf-needed --no-show-locs --short-locs --no-parameter-names \
		--suppressions "$top/devtools/abi/ignore.ini" --type-id-style hash \
		--out-file "$work/now.xml" "$built/$library.so"
	grep -q '<function-decl' "$work/now.xml" ||
		die "$built/$library.so has no debug information"
	if ((update)); then
		cp "$work/now.xml" "$baseline"
	else
		"$top/devtools/abi/trim.py" "$baseline" "$work/now.xml"
		abidiff --no-added-syms --no-default-suppression \
			--suppressions "$top/devtools/abi/experimental.ini" "$baseline" "$work/now.xml" ||
			status=1
	fi
done
((status == 0)) || echo "abi.sh: the interface has changed. See doc/install.md." >&2
exit $status
