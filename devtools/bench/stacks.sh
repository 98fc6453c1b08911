#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# What call stacks at 1 kHz cost the forwarder, and the disk, beside perf's in the same run.
set -euo pipefail
# shellcheck source=devtools/common.sh
. "$(dirname "$0")/../common.sh"
install_packages linux-perf
status=0
event=cpu-clock
[ "$(id -u)" != 0 ] || event+=:uk

folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
mkfifo "$folder"/{commands,answers}
read -ra dpdk < <(pkg-config --cflags --libs libdpdk)
cc -O3 -g -Wall -I"$top/lib/pmu" "$top/devtools/bench/stacks.c" -o "$build/stacks" \
	-L"$build/lib/pmu" -Wl,-rpath,"$build/lib/pmu" -ldpdk_pmu "${dpdk[@]}"

# The forwarder's rows are printed before the report, whose JSON goes to a file.
"$build/app/pmu/dpdk-pmu" record -e tsc --sample "$event/1000000" -o "$folder/run" --format json -- \
	perf record --quiet --no-buildid-cache --call-graph dwarf -e "$event" -c 1000000 -D -1 \
	--control "fifo:$folder/commands,$folder/answers" -o "$folder/perf.data" -- \
	"$build/stacks" "${eal_args[@]}" --no-telemetry --log-level=lib.eal:error -l 1 \
	--vdev net_null0 -- "$event" "${TURNS:-201}" "$folder"/{commands,answers} \
	>"$folder/report.json" 2>"$folder/log" || status=1
grep '^  \|cannot measure' "$folder/log" || cat "$folder/log"

python3 - "$folder" <<'END' || status=1
import json, pathlib, subprocess, sys

folder = pathlib.Path(sys.argv[1])
report = json.loads((folder / "report.json").read_text())
samples = sum(row["samples"] for row in report["stacks"])
ours = sum(path.stat().st_size for path in (folder / "run").rglob("*") if path.is_file()) / samples
script = subprocess.check_output(["perf", "script", "-G", "-F", "tid", "-i", folder / "perf.data"])
theirs = (folder / "perf.data").stat().st_size / len(script.splitlines())
met = ours < theirs / 10
print(f"  {'bytes of the whole recording for each stack':56} {ours:8.0f}")
print(f"  {'bytes of perf.data for each':56} {theirs:8.0f}")
print(f"  {'% of the size of perf.data':56} {100 * ours / theirs:8.2f}   target 10  ",
      "met" if met else "MISSED")
sys.exit(not met)
END
exit $status
