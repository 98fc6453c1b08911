#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# usage: lint.sh [--format] [FILE...]
#
# Check the C, its layers, the shell, the Python and the page's scripts and styles, of the whole
# checkout or of the FILEs, installing the Debian packages that are missing. Any finding is an
# error. --format only formats the C, in place.
set -euo pipefail
# shellcheck source=devtools/common.sh
. "$(dirname "$0")/common.sh"
[[ ! ${1:-} =~ ^(-h|--help)$ ]] || { usage && exit; }
format=0
[ "${1:-}" != --format ] || { format=1 && shift; }

install_packages "${build_packages[@]}" "${lint_packages[@]}" python3-pytest git
if [ $# -gt 0 ]; then
	files=$(realpath -e --relative-to="$top" -- "$@")
else
	files=$(git -C "$top" ls-files --cached --others --exclude-standard)
fi
cd "$top"
failed=()

# check PATTERN COMMAND...: run it on the files whose names match.
check() {
	local chosen

	mapfile -t chosen < <(grep -E "$1" <<<"$files")
	[ ${#chosen[@]} = 0 ] || "${@:2}" "${chosen[@]}" || failed+=("$2")
}

# The analyzer's search is cut to a tenth, for the sake of CI's time.
# shellcheck disable=SC2317,SC2329 # check calls it.
tidy() {
	printf '%s\0' "$@" | xargs -0 -n 2 -P "$(nproc)" clang-tidy -p "$build" --quiet \
		--extra-arg=-Wno-error --extra-arg=-I"$top"/{lib,app}/pmu \
		--extra-arg={-Xclang,-analyzer-config,-Xclang,max-nodes=20000} 2>&1 |
		sed '/^[0-9]* warnings\? .*generated\.$/d; /^\[[0-9/]*\] Processing file /d'
}

# The page's scripts share one scope, so their names and types can only be checked together.
# shellcheck disable=SC2317,SC2329 # check calls it.
types() {
	tsc --project app/pmu/report/html
}

if ((format)); then
	check '\.[ch]$' "$clang_format" -i
	exit ${#failed[@]}
fi
build_native
check '\.[ch]$' "$clang_format" --dry-run --Werror
check '\.sh$|^\.ci/run$|/init$' shellcheck --external-sources
# A Node.js that is not Debian's does not look where Debian's modules are.
export NODE_PATH=/usr/share/nodejs
check '\.js$' eslint --format unix
check '^app/.*\.js$' types
check '\.css$' node devtools/check_css.js
check '\.py$' flake8
check '\.py$' mypy --cache-dir "$build/mypy" --no-error-summary
check '^(lib|drivers|app)/pmu/.*\.[chS]$' devtools/layers.py --build "$build"
# This one file parses only for POWER. Elsewhere the cross build's warnings cover it.
[ "$(uname -m)" = ppc64le ] || files=$(grep -v '/ebb_ppc64\.c$' <<<"$files" || true)
check '\.c$' tidy

if [ ${#failed[@]} -gt 0 ]; then
	echo "lint.sh: findings from ${failed[*]}" >&2
	exit 1
fi
echo "lint.sh: no findings"
