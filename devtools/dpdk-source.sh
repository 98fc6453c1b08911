#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# usage: dpdk-source.sh [own | testing | DEBIAN_RELEASE]
#
# Fetch Debian's dpdk source package into the cache, once, and print its folder. The release is
# this machine's own unless another is named.
set -euo pipefail
# shellcheck source=devtools/debian.sh
. "$(dirname "$0")/debian.sh"
[[ ${1:-} != -* ]] || { usage && exit; }

# shellcheck disable=SC2317 # fetch_once calls it.
unpack() {
	quietly "$@" source --download-only dpdk
	quietly dpkg-source -x dpdk_*.dsc tree
}

case ${1:-own} in
own) release=$own_release ;;
testing) release=$testing_release ;;
*) release=$1 ;;
esac
fetch_once "$cache/dpdk-$release" deb-src "$release" unpack
echo "$cache/dpdk-$release"
