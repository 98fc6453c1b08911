#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# Usage: devtools/fuzz.sh [TARGET] [SECONDS]
#
# Run one libFuzzer target, or all of them, for SECONDS each (default 600).
# A target is app/test/fuzz/TARGET.c, with TARGET.dict and a folder TARGET.seeds if it has them.
# The corpus and any input that fails are kept in build-fuzz/TARGET.
set -euo pipefail
cd "$(dirname "$0")/.."

sources=app/test/fuzz
build='build-fuzz'
target=all
if [[ $# -gt 0 && ! $1 =~ ^[0-9]+$ ]]; then
	target=$1
	shift
fi
seconds=${1:-600}
mapfile -t targets < <(basename -s .c "$sources"/*.c)
if [[ $# -gt 1 || ! $seconds =~ ^[1-9][0-9]*$ ]] ||
	[[ $target != all && ! -f $sources/$target.c ]]; then
	echo "Usage: $0 [TARGET] [SECONDS], where TARGET is one of: all ${targets[*]}" >&2
	exit 2
fi
[[ $target == all ]] || targets=("$target")

again=
[[ -f $build/build.ninja ]] && again=--reconfigure
CC=clang meson setup ${again:+"$again"} "$build" --buildtype=debugoptimized -Doptimization=1 \
	-Db_sanitize=address,undefined -Db_lundef=false \
	-Dc_args='-fsanitize=fuzzer-no-link -fno-sanitize-recover=all' >/dev/null

for target in "${targets[@]}"; do
	work=$PWD/$build/$target
	ninja -C "$build" "$sources/$target"
	mkdir -p "$work/corpus"
	args=("$work/corpus")
	[[ -d $sources/$target.seeds ]] && args+=("$sources/$target.seeds")
	[[ -f $sources/$target.dict ]] && args+=("-dict=$sources/$target.dict")
	"$build/$sources/$target" -max_total_time="$seconds" -timeout=10 -len_control=10 \
		-print_final_stats=1 -artifact_prefix="$work/" "${args[@]}"
done
