# shellcheck shell=bash disable=SC2154
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# Fill a guest's root folder, $root. For run.sh, after select_guest.

# add_from_sysroot PATH...: each at the same place, with links followed.
add_from_sysroot() {
	(cd "$sysroot" && cp -L --parents -t "$root" "${@#/}")
}

# The project's programs and libraries keep their places under /build, and are linked from /usr.
add_project() {
	local file

	while IFS= read -r -d '' file; do
		(cd "$guest_build" && cp -P --parents -t "$root/build" "$file")
		ln -sf "/build/$file" "$root/usr/bin/"
		[[ $file != *.so* ]] || ln -sf "/build/$file" "$root/usr/lib/"
	done < <(find "$guest_build" \( -name '*.p' -o -name 'meson-*' -o -name include \) -prune \
		-o ! -type d -executable -printf '%P\0')
}

# add_drivers NAME...: EAL loads whatever is in its driver folder.
add_drivers() {
	local name driver soname

	for name; do
		driver=$(cd "$sysroot" && compgen -G ".$libdir/dpdk/pmds-*/librte_$name.so.*.*") ||
			die "the $guest guest has no DPDK driver '$name'"
		mkdir -p "$root/${driver%/*}"
		# One file under both names, or a driver that is also linked in would start twice.
		soname=$(basename "${driver%.*}")
		cp -L "$sysroot/$driver" "$root$libdir/$soname"
		ln -sf "$libdir/$soname" "$root/$driver"
	done
}

# Whatever the files so far need, and then what those need, until nothing is new.
add_libraries() {
	local name folder loader added=1

	loader=$(LC_ALL=C readelf -l "$guest_build/app/test/dpdk-test" |
		sed -n 's/.*interpreter: \(.*\)]/\1/p')
	add_from_sysroot "$loader"
	while ((added)); do
		added=0
		# glibc loads libgcc_s by name to end a thread.
		for name in libgcc_s.so.1 $(find "$root" -type f -exec readelf -d {} + 2>/dev/null |
			sed -n 's/.*(NEEDED).*\[\(.*\)]/\1/p' | sort -u); do
			[ ! -e "$root$libdir/$name" ] || continue
			for folder in "${guest_libdirs[@]}"; do
				[ -e "$folder/$name" ] || continue
				cp -L "$folder/$name" "$root$libdir/"
				added=1
				break
			done
		done
	done
}

add_base() {
	mkdir -p "$root"/{bin,build,dev,etc,out,proc,sys,tmp,var/run,work,usr/bin} "$root$libdir"
	cp "$(find "$sysroot"/{usr/,}bin -name busybox 2>/dev/null | head -n1)" "$root/bin/"
	cp "$top/devtools/guest/init" "$root/init"
	printf '%s\n' root:x:0:0::/work:/bin/sh user:x:1000:1000::/tmp:/bin/sh >"$root/etc/passwd"
	printf '%s\n' root:x:0: user:x:1000: >"$root/etc/group"
}
