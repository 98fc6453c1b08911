# shellcheck shell=bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# What differs between the guests, and where their files are cached.

# shellcheck source=devtools/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../common.sh"

# shellcheck disable=SC2034 # The callers read this.
guests=(arm64 riscv64 ppc64le)

# shellcheck disable=SC2034,SC2054 # The callers read these; the commas are QEMU's.
select_guest() {
	guest=$1
	packages=busybox-static,libdpdk-dev,dpdk-dev,libnuma-dev,libpfm4-dev,libjansson-dev
	packages+=,libdw-dev,libelf-dev,libncurses-dev,libtraceevent-dev,libtracefs-dev
	case $guest in
	arm64)
		debian_arch=arm64 suite=trixie triplet=aarch64-linux-gnu family=aarch64
		packages+=,linux-image-arm64,libpapi-dev
		host_packages=(qemu-system-arm gcc-aarch64-linux-gnu libc6-dev-arm64-cross)
		qemu=(qemu-system-aarch64 -M virt -cpu "${GUEST_CPU:-neoverse-n1}" -smp 2)
		console=ttyAMA0
		;;
	riscv64)
		debian_arch=riscv64 suite=trixie triplet=riscv64-linux-gnu family=riscv64
		packages+=,linux-image-riscv64
		host_packages=(qemu-system-misc opensbi gcc-riscv64-linux-gnu libc6-dev-riscv64-cross)
		# A second CPU hangs this machine when instructions are counted.
		qemu=(qemu-system-riscv64 -M virt -cpu "${GUEST_CPU:-rv64,sscofpmf=true}" -smp 1)
		console=ttyS0
		;;
	ppc64le)
		debian_arch=ppc64el suite=bookworm triplet=powerpc64le-linux-gnu family=ppc64
		packages+=,linux-image-powerpc64le
		host_packages=(qemu-system-ppc gcc-powerpc64le-linux-gnu libc6-dev-ppc64el-cross)
		qemu=(qemu-system-ppc64 -M pseries,x-vof=on -cpu "${GUEST_CPU:-power9}" -vga none -smp 1)
		console=hvc0
		;;
	*)
		echo "unknown guest '$guest': choose arm64, riscv64 or ppc64le" >&2
		exit 2
		;;
	esac
	packages+=,libiberty-dev
	host_packages+=(qemu-system-data mmdebstrap debian-archive-keyring cpio)
	# A change to the package list makes a new root.
	sysroot=$cache/$guest-$(cksum <<<"$suite $packages" | cut -d' ' -f1)
	guest_build=$sysroot-build-$(cksum <<<"$top" | cut -d' ' -f1)
	libdir=/usr/lib/$triplet
	# The cross compiler brings a C library of its own, whose version is not the guest's.
	guest_cc=("$triplet-gcc" "--sysroot=$sysroot" "-B$sysroot$libdir"
		"-isystem$sysroot/usr/include/$triplet" "-isystem$sysroot/usr/include")
	guest_libdirs=("$sysroot$libdir" "$sysroot/lib/$triplet" "/usr/$triplet/lib")
	guest_ldflags=("-L$sysroot$libdir" "${guest_libdirs[@]/#/-Wl,-rpath-link,}")
}

guest_pkg_config() {
	PKG_CONFIG_PATH='' PKG_CONFIG_SYSROOT_DIR=$sysroot \
		PKG_CONFIG_LIBDIR=$sysroot$libdir/pkgconfig:$sysroot/usr/share/pkgconfig pkg-config "$@"
}

# guest_compile SOURCE PROGRAM [FLAG...]: against the shared library that build.sh has built.
guest_compile() {
	local dpdk

	read -ra dpdk < <(guest_pkg_config --cflags --libs libdpdk)
	"${guest_cc[@]}" -O3 -Wall -pthread -DALLOW_EXPERIMENTAL_API \
		-I"$top/lib/pmu" -I"$guest_build/include" "$1" -o "$2" \
		"${guest_ldflags[@]}" -L"$guest_build/lib/pmu" -ldpdk_pmu "${@:3}" "${dpdk[@]}" -lm
}
