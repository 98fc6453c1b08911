#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# usage: graft.sh DPDK_SOURCE
#
# Put lib/pmu and its suites into a source tree of DPDK 22.11 or later, which then builds them as
# librte_pmu and as part of dpdk-test. DPDK's own lib/pmu and its test, in 25.07 and later, are
# removed. Running it again brings the tree up to date with this checkout.
set -euo pipefail
# shellcheck source=devtools/common.sh
. "$(dirname "$0")/common.sh"
[[ ! ${1:-} =~ ^(-h|--help)$ ]] || { usage && exit; }
[ $# = 1 ] || die "name one DPDK source tree; see --help"
for file in VERSION ABI_VERSION lib/eal/meson.build app/test/meson.build; do
	[ -f "$1/$file" ] || die "$1 is not a DPDK source tree: it has no $file"
done
cd "$1"
IFS=. read -r year month _ <VERSION
((10#$year * 100 + 10#$month >= 2211)) || die "this is DPDK $year.$month; 22.11 is the oldest"

# The lines that the edits hang on. All are looked for before anything changes.
eal_line="^ *'eal',"
tests_line='^\(test_deps = .*enabled_libs\|source_file_deps = {\)$'
if ! grep -q "$eal_line" lib/meson.build || ! grep -q "$tests_line" app/test/meson.build; then
	die "the meson files of DPDK $year.$month have a layout that this script does not know"
fi

graft_library() {
	rm -rf lib/pmu
	cp -R "$top/lib/pmu" lib/pmu
	sed '/^pmu_inc = /,$d' "$top/lib/pmu/meson.build" |
		cat - "$top/devtools/graft/lib.meson" >lib/pmu/meson.build
	sed -i -e "/^libraries = \[/,/^]/{/^ *'pmu',/d}" \
		-e "0,/$eal_line.*/s//&\n        'pmu',/" lib/meson.build
}

# Exports take DPDK's own version, and an experimental one must say which release added it.
# Since 25.07 DPDK makes the map from marks in the sources.
graft_exports() {
	local symbol='^\t\(\w*\);.*' experimental="RTE_EXPORT_EXPERIMENTAL_SYMBOL(\1, $year.$month)"

	if [ ! -f buildtools/gen-version-map.py ]; then
		sed -i -e "s/\bDPDK_PMU_1\b/DPDK_$(cut -d. -f1 ABI_VERSION)/" \
			-e "/^EXPERIMENTAL {/,/^}/s/global:/&\n\n\t# added in $year.$month/" \
			lib/pmu/version.map
		return
	fi
	{
		head -n3 lib/pmu/rte_pmu.h
		printf '\n#include <eal_export.h>\n#include <rte_pmu.h>\n\n'
		sed -n -e "/^EXPERIMENTAL {/,/^}/s/$symbol/$experimental/p" \
			-e "s/$symbol/RTE_EXPORT_SYMBOL(\1)/p" lib/pmu/version.map
	} >lib/pmu/exports.c
	echo "sources += files('exports.c')" >>lib/pmu/meson.build
}

graft_suites() {
	local suites entry

	# Those that dpdk-test has on every architecture use only the public headers.
	mapfile -t suites < <(sed -n "/^test_suites = {/,/^}/s/.*: '\(.*\)',$/\1/p" \
		"$top/app/test/meson.build")
	suites+=(test_pmu_common.c)
	rm -f app/test/test_pmu*.[ch]
	(cd "$top/app/test" && cp "${suites[@]}" test_pmu*.h "$OLDPWD/app/test")
	# The known loads, which pmu_autotest shares with "dpdk-pmu check --verify".
	rm -rf app/test/verify
	mkdir app/test/verify
	cp "$top"/app/pmu/verify/*.[ch] app/test/verify
	mapfile -t -O ${#suites[@]} suites < <(cd app/test && printf '%s\n' verify/*.c)
	# DPDK's comparing macros do not bracket their arguments, and so misread "a ? b : c".
	sed -n 's/^#define \(TEST_ASSERT_\w*\).*/#undef \1\n&/p' "$top/app/test/test.h" |
		sed -i '/^#include "test.h"$/r /dev/stdin' app/test/test_pmu_common.h
	sed -i "/'\(test_pmu\|verify\/\)\w*\.c'/d" app/test/meson.build
	if grep -q '^source_file_deps = {$' app/test/meson.build; then
		entry=$(printf "\\\\n    '%s': ['pmu']," "${suites[@]}")
	else
		entry="\\ntest_sources += dpdk_conf.has('RTE_LIB_PMU') ?"
		entry+=" files($(printf "'%s', " "${suites[@]}")) : []"
	fi
	sed -i "s#$tests_line#&$entry#" app/test/meson.build
}

graft_library
graft_exports
graft_suites
echo "DPDK $year.$month in $PWD now has lib/pmu. Build it as usual, then run" \
	"\"dpdk-test pmu_autotest\"." >&2
