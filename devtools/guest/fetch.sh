#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# Unpack a guest's kernel and libraries into the cache, once.
# Exits with 77 and the reason when they cannot be had.
set -euo pipefail
# shellcheck source=devtools/guest/arch.sh
. "$(dirname "$0")/arch.sh"
select_guest "${1:?usage: fetch.sh arm64|riscv64|ppc64le}"

mkdir -p "$cache"
exec 9>"$sysroot.lock"
flock 9
[ ! -d "$sysroot" ] || exit 0

echo "Fetching Debian $suite for $guest into $sysroot" >&2
part=$sysroot.part
rm -rf "$part"
mode=root
[ "$(id -u)" = 0 ] || mode=chrootless
if ! timeout 900 mmdebstrap --mode=$mode --variant=extract --architectures="$debian_arch" \
	--include="$packages" "$suite" "$part" </dev/null >"$sysroot.log" 2>&1; then
	rm -rf "$part"
	echo "the $guest guest cannot be fetched: $(grep -m1 '^E:' "$sysroot.log" ||
		tail -n1 "$sysroot.log") (see $sysroot.log)" >&2
	exit 77
fi

rm -rf "${part:?}"/{usr/,}lib/modules "$part"/usr/share/{doc,locale,man} "$part"/var/cache/apt
[ -e "$part/lib" ] || ln -s usr/lib "$part/lib"
# An absolute link would lead the cross linker to the host's libraries.
find "$part" -type l -lname '/*' -print0 | while IFS= read -r -d '' link; do
	ln -sfnr "$part$(readlink "$link")" "$link"
done
mv "$part" "$sysroot"
