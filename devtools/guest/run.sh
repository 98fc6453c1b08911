#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# usage: run.sh [OPTION...] arm64|riscv64|ppc64le [FILE.c|FILE.sh] [-- ARGUMENT...]
#
# Cross-build the project, boot a QEMU guest with an emulated PMU, and run in it:
#   FILE.c    built against the shared library, with EAL arguments and then the ARGUMENTs
#   FILE.sh   as root in busybox's shell, with the ARGUMENTs
#   nothing   every test suite, or the suites that the ARGUMENTs name
# Its output and exit status come back. Other statuses: 77 when the guest cannot be fetched,
# 124 for a time-out, 125 when the guest died.
#
#   --command TEXT        run this shell text in place of a file
#   --cpu MODEL           QEMU's CPU; on arm64, neoverse-n1 (the default, 32-bit counters)
#                         or max (64-bit counters)
#   --user-access on|off  kernel.perf_user_access, where there is one (default on)
#   --kernel-args TEXT    more for the kernel's command line, such as nohz_full=1
#   --testpmd             add the stock dpdk-testpmd
#   --driver NAME         add a DPDK driver, such as net_ring; net_null and mempool_ring are there
#   --hugepages MB        reserve and mount hugepages
#   --numa                on arm64, give each of the two CPUs its own NUMA node
#   --copy PATH           put a file or folder into /work, the working folder
#   --compile FILE.c      build one more program, and put it on PATH under the file's name
#   --cflags FLAGS        more compiler and linker flags, such as "-g -lpapi"
#   --env NAME=VALUE      set a variable
#   --out FOLDER          bring what is left in the guest's /out back into FOLDER
#   --timeout SECONDS     for the boot and the run (default 120)
#
# In the guest, the project's programs and plugins are on PATH, and in their places under
# $DPDK_PMU_BUILD. $EAL_ARGS starts EAL with two lcores and no hugepages. $GUEST, $GUEST_USER_ACCESS
# (1 or 0) and $GUEST_QEMU (its major version) tell the configuration. "su user -c COMMAND" runs as
# an ordinary user. kernel.perf_event_paranoid is 2, and DPDK_PMU_GUEST=1 tells a test that it may
# change it.
set -euo pipefail
# shellcheck source=devtools/guest/arch.sh
. "$(dirname "$0")/arch.sh"
# shellcheck source=devtools/guest/initramfs.sh
. "$(dirname "$0")/initramfs.sh"

command='' access=1 hugepages_mb=0 out='' limit=120 testpmd=0 numa=0 kernel_args=''
drivers=(bus_pci bus_vdev mempool_ring net_null) copies=() sources=() cflags=() variables=()
options=$(getopt -n run.sh -o h -l help,command:,cpu:,user-access:,testpmd,numa,driver:,hugepages: \
	-l copy:,compile:,cflags:,env:,out:,timeout:,kernel-args: -- "$@") || exit 2
eval "set -- $options"
while [ "$1" != -- ]; do
	case $1 in
	-h | --help) usage && exit ;;
	--testpmd) testpmd=1 && shift && continue ;;
	--numa) numa=1 && shift && continue ;;
	--command) command=$2 ;;
	--cpu) GUEST_CPU=$2 ;;
	--user-access)
		[[ $2 =~ ^(on|off)$ ]] || die "--user-access takes on or off, not '$2'"
		[ "$2" = on ] || access=0
		;;
	--driver) drivers+=("$2") ;;
	--hugepages) hugepages_mb=$2 ;;
	--copy) copies+=("$2") ;;
	--compile) sources+=("$2") ;;
	--cflags) read -ra flags <<<"$2" && cflags+=("${flags[@]}") ;;
	--env)
		[[ $2 =~ ^[A-Za-z_][A-Za-z0-9_]*= ]] || die "--env takes NAME=VALUE, not '$2'"
		variables+=("$2")
		;;
	--out) out=$2 ;;
	--kernel-args) kernel_args=$2 ;;
	--timeout) limit=$2 ;;
	esac
	shift 2
done
[[ $limit$hugepages_mb =~ ^[0-9]+$ ]] || die "--timeout and --hugepages take whole numbers"
# Emulating pointer authentication makes a boot several times slower.
[ "${2:-} ${GUEST_CPU:-}" != "arm64 max" ] || GUEST_CPU=max,pauth=off
select_guest "${2:-}"
shift 2
file=''
if [ -z "$command" ] && [[ ${1:-} = *[./]* ]]; then
	file=$1
	shift
	[[ $file = *.c || $file = *.sh ]] || die "$file is neither FILE.c nor FILE.sh"
fi
for path in ${file:+"$file"} "${copies[@]}" "${sources[@]}"; do
	[ -r "$path" ] || die "cannot read $path"
done

# As words that any shell reads back unchanged.
quote() {
	local word

	for word; do
		printf "'%s' " "${word//\'/\'\\\'\'}"
	done
}

write_job() {
	echo "set -- $(quote "$@")"
	case $file in
	*.c)
		guest_compile "$file" "$root/usr/bin/program" "${cflags[@]}" >&2
		echo "exec program \$EAL_ARGS ${1+--} \"\$@\""
		;;
	*.sh) cat "$file" ;;
	*)
		if [ -n "$command" ]; then
			echo "$command"
		else
			"$top/devtools/guest/suites.py" "$guest_build" "$@"
		fi
		;;
	esac
}

write_settings() {
	local lcores=0@0,1@0

	[[ ${qemu[*]} = *"-smp 1"* ]] || lcores=0@0,1@1
	echo "hugepages_mb=$hugepages_mb"
	echo "export $(quote "DPDK_PMU_GUEST=1" "GUEST=$guest" "GUEST_USER_ACCESS=$access" \
		"GUEST_QEMU=$("${qemu[0]}" --version | grep -om1 '[0-9]\+' | sed -n 1p)" \
		"EAL_ARGS=${eal_args[*]} --lcores $lcores" "${variables[@]}")"
}

# Pass on the job's output as it comes, and keep the rest of the console in files.
split_console() {
	local line running=0

	while IFS= read -r line; do
		case $running$line in
		"0@@guest begin") running=1 ;;
		1*"@@guest status "*)
			running=0
			[[ $line = @@guest* ]] || printf '%s\n' "${line%@@guest status *}"
			echo "${line##* }" >"$work/status"
			break
			;;
		1*) printf '%s\n' "$line" ;;
		*) printf '%s\n' "$line" >&3 ;;
		esac
	done
	cat >&3
} 3>"$work/console"

"$top/devtools/guest/build.sh" "$guest" >/dev/null
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/root
add_base
add_project
add_drivers "${drivers[@]}"
((!testpmd)) || add_from_sysroot /usr/bin/dpdk-testpmd
[ ${#copies[@]} = 0 ] || cp -rL -t "$root/work" -- "${copies[@]}"
for path in "${sources[@]}"; do
	guest_compile "$path" "$root/usr/bin/$(basename "$path" .c)" "${cflags[@]}"
done
write_job "$@" >"$root/job"
write_settings >"$root/settings"
add_libraries
chmod -R a+rX,go-w "$root"
(cd "$root" && find . | cpio --quiet -o -H newc -R 0:0) >"$work/initramfs"

memory_mb=$((1024 + (hugepages_mb + 1023) / 1024 * 1024))
for ((node = 0; node < 2 * numa; node++)); do
	qemu+=(-object "memory-backend-ram,id=m$node,size=$((memory_mb / 2))M"
		-numa "node,cpus=$node,memdev=m$node")
done

# -icount makes instruction counts exact, and the guest's clock independent of the host's load.
status=0
timeout --foreground -k 5 "$limit" "${qemu[@]}" -m "$memory_mb"M \
	-nographic -nic none -monitor none -no-reboot -icount shift=0,sleep=off \
	-kernel "$sysroot"/boot/vmlinu[xz]-* -initrd "$work/initramfs" \
	-append "console=$console panic=-1 loglevel=1 cryptomgr.notests $kernel_args" \
	</dev/null 2>"$work/qemu" | split_console || status=$?

if ! grep -qa '^@@guest end' "$work/console"; then
	grep -hav '^@@guest' "$work/console" "$work/qemu" | tail -n 20 >&2 || true
	if [ $status = 124 ]; then
		echo "run.sh: the $guest guest did not finish in $limit seconds" >&2
		exit 124
	fi
	echo "run.sh: the $guest guest died" >&2
	exit 125
fi
if [ -n "$out" ]; then
	mkdir -p "$out"
	! grep -qa '^@@guest file ' "$work/console" || sed -n 's/^@@guest file //p' "$work/console" |
		base64 -d | tar -xzmC "$out" --no-same-owner --no-overwrite-dir
fi
exit "$(<"$work/status")"
