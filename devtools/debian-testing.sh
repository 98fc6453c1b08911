#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# usage: debian-testing.sh COMMAND...
#
# Run a command among Debian testing's packages, which have a current DPDK and compiler. They are
# unpacked into the cache, once. The checkout and the build folder keep their paths.
# Exits with 77 and the reason when the packages cannot be had, or cannot be entered.
set -euo pipefail
# shellcheck source=devtools/debian.sh
. "$(dirname "$0")/debian.sh"
[[ ${1:--} != -* ]] || { usage && exit; }

packages=(base-files bash coreutils dash grep sed util-linux libc-bin gcc libc6-dev meson pkgconf
	"${library_packages[@]}" python3-pyelftools python3-pytest dpdk dpdk-dev strace)
# A change to the list makes a new root.
root=$cache/$testing_release-$(cksum <<<"${packages[*]}" | cut -d' ' -f1)

# shellcheck disable=SC2317 # fetch_once calls it.
unpack() {
	quietly "$@" install -y --download-only --no-install-recommends "${packages[@]}"
	mkdir tree
	printf '%s\0' archives/*.deb | xargs -0 -P "$(nproc)" -I{} dpkg-deb --extract {} tree
	rm -rf tree/usr/share/{doc,locale,man}
	# No package's scripts have run, and this is the one link of theirs that is needed.
	ln -s gcc tree/usr/bin/cc
}

skip() {
	echo "Debian $testing_release cannot be $1: $(grep -m1 '^E:' <<<"$2" || tail -n1 <<<"$2")" >&2
	exit 77
}

install_packages bubblewrap debian-archive-keyring
# In a condition, a subshell would go on after a command that fails.
set +e
reason=$(set -e && fetch_once "$root" deb "$testing_release" unpack 2>&1)
status=$?
set -e
((status == 0)) || skip fetched "$reason"

mkdir -p "$build"
enter=(bwrap --die-with-parent --ro-bind "$root/usr" /usr --ro-bind "$root/etc" /etc
	--dev-bind /dev /dev --bind /proc /proc --bind /sys /sys --perms 1777 --tmpfs /tmp
	--dir /var/run --dir /home/user --setenv HOME /home/user --setenv PATH /usr/bin:/usr/sbin)
for folder in bin lib lib64; do
	enter+=(--symlink "usr/$folder" "/$folder")
done
enter+=(--bind "$top" "$top" --bind "$build" "$build")
reason=$("${enter[@]}" true 2>&1) || skip entered "$reason"
exec "${enter[@]}" "$@"
