#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# usage: build.sh arm64|riscv64|ppc64le
#
# Cross-build the project for a guest, in the cache, and print the build folder.
# Exits with 77 and the reason when the guest cannot be had.
set -euo pipefail
# shellcheck source=devtools/guest/arch.sh
. "$(dirname "$0")/arch.sh"
select_guest "${1:-}"

meson_list() {
	printf '[%s]' "$(printf "'%s', " "$@")"
}

install_packages "${build_packages[@]}" "${host_packages[@]}" || {
	echo "the $guest guest's compiler and emulator cannot be installed" >&2
	exit 77
}
"$top/devtools/guest/fetch.sh" "$guest"

mkdir -p "$guest_build/include"
exec 9>"$guest_build/lock"
flock 9
if [ ! -f "$guest_build/build.ninja" ]; then
	ln -sfn "$top/lib/pmu" "$guest_build/include/dpdk-pmu"
	cat >"$guest_build/cross.ini" <<-END
		[binaries]
		c = $(meson_list "${guest_cc[@]}")
		ar = '$triplet-ar'
		strip = '$triplet-strip'
		pkgconfig = 'pkg-config'
		pkg-config = 'pkg-config'

		[built-in options]
		c_link_args = $(meson_list "${guest_ldflags[@]}")

		[properties]
		sys_root = '$sysroot'
		pkg_config_libdir = $(meson_list "$sysroot"{"$libdir",/usr/share}/pkgconfig)

		[host_machine]
		system = 'linux'
		cpu_family = '$family'
		cpu = '$family'
		endian = 'little'
	END
	PKG_CONFIG_PATH='' quietly meson setup "$guest_build" "$top" -Dwerror=true \
		--cross-file "$guest_build/cross.ini"
fi
quietly ninja -C "$guest_build"
echo "$guest_build"
