# shellcheck shell=bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# Fetching from any release of Debian, through the mirror and the settings of this machine's apt.

# shellcheck source=devtools/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

own_release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
# shellcheck disable=SC2034 # The callers read this.
testing_release=forky

# fetch_once FOLDER deb|deb-src RELEASE FUNCTION: unless FOLDER is there, call FUNCTION in an empty
# folder, where it makes "tree", and keep that as FOLDER. Its arguments are an apt-get that has a
# sources list and a state of its own, so the machine's stay as they are.
# The body is a subshell, which ends the lock and removes the work however it ends.
fetch_once() (
	mkdir -p "$cache"
	exec 9>"$1.lock"
	flock 9
	[ ! -d "$1" ] || exit 0
	# shellcheck disable=SC2016 # apt expands it.
	mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' \
		"Release: $own_release" 'Component: main' | sed -n 1p)
	[ -n "$mirror" ] || die "apt has no source for Debian $own_release"
	work=$(mktemp -d "$1.XXXXXX")
	trap 'rm -rf "$work"' EXIT
	cd "$work" || exit
	mkdir -p lists/partial archives/partial parts
	touch status
	echo "$2 [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $3 main" \
		>sources.list
	apt=(apt-get -qq -o Acquire::Retries=3 -o "APT::Sandbox::User=$(id -un)"
		-o "Dir::Etc::SourceList=$work/sources.list" -o "Dir::Etc::SourceParts=$work/parts"
		-o "Dir::State=$work" -o "Dir::State::status=$work/status" -o "Dir::Cache=$work"
		-o Debug::NoLocking=true)
	quietly "${apt[@]}" update --error-on=any
	"$4" "${apt[@]}"
	mv tree "$1"
)
