# shellcheck shell=bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# Bash completion for dpdk-pmu. Commands, options and events come from the program itself.

# Offer those lines of the input that start with $2, each after $1. Not compgen -W, which would
# expand them.
_dpdk_pmu_offer() {
	local word

	while IFS= read -r word; do
		[[ $word != "$2"* ]] || COMPREPLY+=("$1$word")
	done
}

_dpdk_pmu() {
	local program=$1 current=$2 previous=$3 command=${COMP_WORDS[1]} i

	COMPREPLY=()
	if ((COMP_CWORD == 1)); then
		_dpdk_pmu_offer "" "$current" < <("$program" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')
		return
	fi
	for ((i = 2; i < COMP_CWORD; i++)); do
		if [[ $command = record && ${COMP_WORDS[i]} = -- ]]; then
			((i + 1 < COMP_CWORD)) || mapfile -t COMPREPLY < <(compgen -c -- "$current")
			return
		fi
	done
	[[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}

	if [[ $previous = --vendor-events ]]; then
		return
	elif [[ $previous = --format ]]; then
		_dpdk_pmu_offer "" "$current" < <("$program" "$command" --format '?' 2>&1 |
			sed -n 's/.*--format takes \(.*\), not.*/\1/; T; s/, \| or /\n/gp')
	elif [[ $current = -* ]]; then
		_dpdk_pmu_offer "" "$current" < <("$program" "$command" --help 2>/dev/null |
			grep -oE -- '--[a-z][a-z-]+' | sort -u)
	elif [[ $previous =~ ^(-e|--events|--sample|--metric)$ || $command =~ ^(encode|list)$ ]]; then
		_dpdk_pmu_offer "${current%"${current##*,}"}" "${current##*,}" < <("$program" list |
			sed -n '2,/^$/s/^\([[:alnum:]@][[:alnum:]_.:/-]*\) .*/\1/p')
	fi
}

complete -o default -F _dpdk_pmu dpdk-pmu
