# shellcheck shell=bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# What the scripts share: the checkout, the cache, Debian packages and the native build.

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${DPDK_PMU_BUILD:-$top/build}

library_packages=(libmicrohttpd-dev
	libdpdk-dev libnuma-dev libpfm4-dev libjansson-dev libdw-dev libelf-dev
	libiberty-dev zlib1g-dev libtraceevent-dev libtracefs-dev
	libncurses-dev)
build_packages=(build-essential meson ninja-build pkgconf "${library_packages[@]}" python3-pyelftools)
# shellcheck disable=SC2034 # The callers read these.
{
	cache=${DPDK_PMU_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/dpdk-pmu}
	test_packages=(python3-pytest babeltrace2 dpdk dpdk-dev strace tmux git libsystemd-dev dwz)
	# For the tests that have pytest's mark "heavy", which only "test.sh --all" runs.
	heavy_packages=(cmark-gfm
		chromium chromium-driver chromium-sandbox python3-selenium prometheus
		prometheus-node-exporter abigail-tools clang debhelper doxygen linux-perf
		openvswitch-switch-dpdk)
	# Versions format differently, and this one is in both Debian 12 and 13.
	clang_format=clang-format-19
	lint_packages=("$clang_format" clang-tidy shellcheck flake8 mypy libpapi-dev eslint
		node-typescript node-css-tree)
	eal_args=(--no-huge -m 64 --no-pci --no-shconf)
}

# Print the calling script's header comment.
usage() {
	sed -n '5,/^[^#]/s/^# \?//p' "$0"
}

die() {
	echo "$(basename "$0"): $*" >&2
	exit 2
}

# install_packages PACKAGE...: those that are missing, through sudo when not root.
install_packages() {
	local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq
		-o DPkg::Lock::Timeout=600 -o Acquire::Retries=3 -o Dpkg::Use-Pty=0)

	for package; do
		[[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) = installed* ]] ||
			missing+=("$package")
	done
	[ ${#missing[@]} -gt 0 ] || return 0
	[ "$(id -u)" = 0 ] || apt=(sudo "${apt[@]}")
	echo "Installing ${missing[*]}" >&2
	"${apt[@]}" update </dev/null >&2 || true # One dead source must not hide the others.
	"${apt[@]}" install -y --no-install-recommends "${missing[@]}" </dev/null >/dev/null
}

# quietly COMMAND...: show its output only if it fails.
quietly() {
	local output

	output=$("$@" 2>&1) || {
		echo "$output" >&2
		return 1
	}
}

build_native() {
	install_packages "${build_packages[@]}" || return
	[ -f "$build/build.ninja" ] || quietly meson setup "$build" "$top" -Dwerror=true || return
	quietly ninja -C "$build"
}
