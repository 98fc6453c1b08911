#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""Check that the library, the plugins and the command keep to their layers.

A file uses another if its object needs a symbol that the other's defines. So build first.
"""

import argparse
import ctypes
import graphlib
import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

# A folder may use itself and the rows above it, but not the others of its own row. Its subfolders
# are part of it. Each of ROOTS stands only for the files that are directly in it.
LAYERS = [
    ["lib/pmu/base"],
    ["lib/pmu/compat", "lib/pmu/arch", "lib/pmu/stats"],
    ["lib/pmu/event", "lib/pmu/store"],
    ["lib/pmu/group", "lib/pmu/sample"],
    ["lib/pmu/counter", "lib/pmu/trace", "lib/pmu/region"],
    ["lib/pmu/live", "lib/pmu/record"],
    ["lib/pmu"],
    ["drivers/pmu/host"],
    [f"drivers/pmu/{name}"
     for name in ("ethdev", "vhost", "crypto", "event", "graph", "ring", "ovs")],
    ["app/pmu"],
    ["app/pmu/observe/tap.c"],
    ["app/pmu/symbols"],
    ["app/pmu/observe", "app/pmu/verify"],
    ["app/pmu/model"],
    ["app/pmu/read", "app/pmu/telemetry"],
    ["app/pmu/attach", "app/pmu/findings"],
    ["app/pmu/report"],
    [f"app/pmu/{name}" for name in ("diff", "events", "export", "record", "top")],
    ["app/pmu/serve"],
    ["app/pmu/main.c"],
]
ROOTS = ["lib/pmu", "drivers/pmu", "app/pmu"]
ROW = {place: row for row, places in enumerate(LAYERS) for place in places}

# Names that only one file or folder may have in its code.
CONFINED = {
    "lib/pmu/base/atomic.h": r"__atomic_\w+|__sync_\w+|rte_smp_\w*mb",
    "lib/pmu/compat": r"__rte_trace_\w+|(?:per_lcore_)?trace_mem|rte_trace_metadata_dump",
}


@dataclass
class Object:
    source: str
    target: Path
    defines: set[str] = field(default_factory=set)
    needs: set[str] = field(default_factory=set)


@dataclass
class Finding:
    files: list[str]
    text: str


# For each file, the files that it uses, and through which symbols.
Uses = dict[str, dict[str, set[str]]]


def root_of(path: str) -> str | None:
    return next((root for root in ROOTS if Path(path).is_relative_to(root)), None)


def place_of(file: str) -> str:
    """The name that a file has, or would have, in LAYERS."""
    parts = Path(file).parts
    return file if file in ROW else "/".join(parts[:min(3, len(parts) - 1)])


def read_objects(top: Path, build: Path) -> list[Object]:
    objects = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        path = (build / entry["file"]).resolve()
        # A generated source counts as a file of the folder that generates it.
        source = os.path.relpath(path, build if path.is_relative_to(build) else top)
        source = re.sub(r"[^/]+\.p/", "", source)
        if root_of(source) and root_of(entry["output"]):
            objects[entry["output"]] = Object(source, Path(entry["output"]).parent)
    listed = subprocess.run(["nm", "--extern-only", "--portability", "--print-file-name", *objects],
                            cwd=build, stdout=subprocess.PIPE, text=True)
    if listed.returncode != 0:
        sys.exit(f'layers.py: run "ninja -C {build}" first')
    for output, symbol, kind in re.findall(r"^(.*): (\S+) (\w)", listed.stdout, re.MULTILINE):
        (objects[output].needs if kind in "Uvw" else objects[output].defines).add(symbol)
    return list(objects.values())


def find_uses(objects: list[Object]) -> Uses:
    libc = ctypes.CDLL("libc.so.6")
    definers = defaultdict(list)
    for obj in objects:
        for symbol in obj.defines:
            # A plugin stands in for some of DPDK's and libc's functions. Their callers do not know.
            if not re.match(r"_*(rte|per_lcore)_(?!.*pmu)", symbol) and not hasattr(libc, symbol):
                definers[symbol].append(obj)
    uses: Uses = defaultdict(lambda: defaultdict(set))
    for obj in objects:
        for symbol in obj.needs:
            # Where several files define a name, the linker finds the nearest.
            found = definers[symbol]
            found = [other for other in found
                     if root_of(other.source) == root_of(obj.source)] or found
            for other in [other for other in found if other.target == obj.target] or found:
                if other.source != obj.source:
                    uses[obj.source][other.source].add(symbol)
    return uses


def check_order(uses: Uses) -> Iterator[Finding]:
    for file, used in sorted(uses.items()):
        for other, symbols in sorted(used.items()):
            here, there = place_of(file), place_of(other)
            if here != there and here in ROW and there in ROW and ROW[there] >= ROW[here]:
                yield Finding([file], f"{file}: {here} may not use {there}: "
                              f"{', '.join(sorted(symbols))}, from {other}")


def check_cycles(uses: Uses) -> Iterator[Finding]:
    """Each cycle that is found loses one edge, so that the search goes on to the others."""
    graph = {file: sorted(used) for file, used in sorted(uses.items())}
    while True:
        try:
            graphlib.TopologicalSorter(graph).prepare()
            return
        except graphlib.CycleError as error:
            cycle = error.args[1][::-1]
        steps = [f"{file} ({min(uses[file][other])})" for file, other in zip(cycle, cycle[1:])]
        yield Finding(cycle, f"a cycle: {' -> '.join(steps)} -> {cycle[0]}")
        graph[cycle[-2]].remove(cycle[-1])


def check_source(top: Path, file: str) -> Iterator[Finding]:
    if place_of(file) not in ROW:
        yield Finding([file], f"{file}: {place_of(file)} is not in the table in devtools/layers.py")
    code = re.sub(r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'""",
                  lambda text: " " + "\n" * text[0].count("\n"), (top / file).read_text(),
                  flags=re.DOTALL)
    for home, pattern in CONFINED.items():
        if not Path(file).is_relative_to(home):
            for name in re.finditer(rf"\b(?:{pattern})\b", code):
                line = code.count("\n", 0, name.start()) + 1
                yield Finding([file], f"{file}:{line}: {name[0]} belongs in {home}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=os.environ.get(
        "DPDK_PMU_BUILD", Path(__file__).parents[1] / "build"))
    parser.add_argument("files", nargs="*", type=Path,
                        help="report only what concerns these files or folders")
    args = parser.parse_args()
    build = args.build.resolve()
    info = build / "meson-info/meson-info.json"
    if not info.is_file():
        parser.error(f"{build} is not a build folder")
    top = Path(json.loads(info.read_text())["directories"]["source"]).resolve()
    uses = find_uses(read_objects(top, build))
    findings = [*check_order(uses), *check_cycles(uses)]
    for path in sorted(path for root in ROOTS for path in top.glob(f"{root}/**/*.[chS]")):
        findings += check_source(top, str(path.relative_to(top)))
    wanted = [path.resolve() for path in args.files or [top]]
    findings = [finding for finding in findings if any(
        (top / file).is_relative_to(path) for file in finding.files for path in wanted)]
    for finding in findings:
        print(finding.text)
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())
