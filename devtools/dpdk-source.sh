#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# usage: dpdk-source.sh [DEBIAN_RELEASE]
#
# Fetch Debian's dpdk source package into the cache, once, and print its folder. The release is
# this machine's unless another is named. apt gets a sources list and a state folder of its own,
# so the machine's stay as they are.
set -euo pipefail
# shellcheck source=devtools/common.sh
. "$(dirname "$0")/common.sh"
[[ ${1:-} != -* ]] || { usage && exit; }

own=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
release=${1:-$own}
# shellcheck disable=SC2016 # apt expands it.
mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $own" \
	'Component: main' | sed -n 1p)
[ -n "$mirror" ] || die "apt has no source for Debian $own"
source=$cache/dpdk-$release
mkdir -p "$cache"
exec 9>"$source.lock"
flock 9
if [ ! -d "$source" ]; then
	work=$(mktemp -d "$source.XXXXXX")
	trap 'rm -rf "$work"' EXIT
	cd "$work"
	mkdir -p lists/partial parts
	echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]" \
		"$mirror $release main" >sources.list
	apt=(apt-get -qq -o Acquire::Retries=3 -o "APT::Sandbox::User=$(id -un)"
		-o "Dir::Etc::SourceList=$work/sources.list" -o "Dir::Etc::SourceParts=$work/parts"
		-o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work")
	quietly "${apt[@]}" update --error-on=any
	quietly "${apt[@]}" source --download-only dpdk
	quietly dpkg-source -x dpdk_*.dsc tree
	mv tree "$source"
fi
echo "$source"
