# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""devtools/layers.py, on a small project that is laid out as this one is."""

import sys

import pytest
from shell import TOP, run, write_tree


def function(name, *calls):
    return "".join(f"void {call}(void);\n" for call in calls) + (
        f"void {name}(void) {{ {''.join(f'{call}();' for call in calls)} }}\n")


CLEAN = {
    "lib/pmu/base/atomic.h": "#define load __atomic_load_n\n",
    "lib/pmu/base/log.c": function("log_it", "rte_log", "getpid"),
    "lib/pmu/compat/eal.c": function("probe", "log_it", "rte_trace_metadata_dump"),
    "lib/pmu/region/region.c": function("region", "probe") + "/* Not __sync_synchronize. */\n",
    "lib/pmu/library.c": function("library", "region"),
    "drivers/pmu/host/host.c": function("rte_log", "library") + function("getpid"),
    "app/pmu/text.c": function("text", "library") + 'char *name = "__rte_trace_point";\n',
    "app/pmu/model/model.c": function("model", "text"),
    "app/pmu/read/input.c": function("input", "model"),
    "app/pmu/report/html/page.c": function("page", "input"),
    "app/pmu/report/report.c": function("report", "page"),
    "app/pmu/main.c": function("start", "report"),
}


def check(folder, planted, *files):
    tree = {**CLEAN, **planted}
    sources = [name.removeprefix("lib/pmu/") if name.startswith("lib/") else f"../../{name}"
               for name in tree if name.endswith(".c")]
    write_tree(folder, {**tree, "meson.build": "project('p', 'c')\nsubdir('lib/pmu')\n",
                        "lib/pmu/meson.build": f"static_library('p', {sources})\n"})
    run("meson", "setup", "build", cwd=folder)
    run("ninja", "-C", "build", cwd=folder)
    done = run(sys.executable, TOP / "devtools/layers.py", "--build=build", *files, cwd=folder,
               status=None)
    assert (done.returncode, done.stderr) == (1 if done.stdout else 0, "")
    return done.stdout.splitlines()


def test_a_project_that_keeps_to_its_layers_has_no_finding(tmp_path):
    assert check(tmp_path, {}) == []


def test_a_use_of_a_higher_layer_or_of_the_same_row_is_refused(tmp_path):
    assert check(tmp_path, {
        "lib/pmu/base/up.c": function("up", "region"),
        "lib/pmu/trace/beside.c": function("beside", "region"),
        "app/pmu/model/early.c": function("early", "input"),
        "app/pmu/top/last.c": function("last", "start"),
    }) == [
        "app/pmu/model/early.c: app/pmu/model may not use app/pmu/read: input, "
        "from app/pmu/read/input.c",
        "app/pmu/top/last.c: app/pmu/top may not use app/pmu/main.c: start, from app/pmu/main.c",
        "lib/pmu/base/up.c: lib/pmu/base may not use lib/pmu/region: region, "
        "from lib/pmu/region/region.c",
        "lib/pmu/trace/beside.c: lib/pmu/trace may not use lib/pmu/region: region, "
        "from lib/pmu/region/region.c"]


def test_each_cycle_within_a_folder_is_refused(tmp_path):
    first, second = check(tmp_path, {
        f"lib/pmu/event/{name}.c": function(name, call)
        for name, call in ["ab", "bc", "ca", "xy", "yx"]})
    assert first.startswith("a cycle: ")
    for name, call in ["ab", "bc", "ca"]:
        assert f"{name}.c ({call}) -> lib/pmu/event/{call}.c" in first
    assert "x.c (y)" in second and "y.c (x)" in second


def test_a_folder_that_the_table_lacks_is_refused(tmp_path):
    assert check(tmp_path, {"lib/pmu/new/new.h": ""}) == [
        "lib/pmu/new/new.h: lib/pmu/new is not in the table in devtools/layers.py"]


def test_builtin_atomics_and_dpdks_internals_are_refused_outside_their_homes(tmp_path):
    homes = {**dict.fromkeys(["__atomic_load_n", "__sync_synchronize", "rte_smp_mb", "rte_smp_wmb"],
                             "lib/pmu/base/atomic.h"),
             **dict.fromkeys(["__rte_trace_mem_get", "trace_mem", "rte_trace_metadata_dump"],
                             "lib/pmu/compat")}
    assert check(tmp_path, {"lib/pmu/base/x.h": "/*\n*/" + "\n".join(homes)}) == [
        f"lib/pmu/base/x.h:{line}: {name} belongs in {home}"
        for line, (name, home) in enumerate(homes.items(), 2)]


@pytest.mark.parametrize("path, count", [("lib/pmu/base/up.c", 1), ("lib", 1), ("app", 0)])
def test_naming_files_keeps_the_findings_that_concern_them(tmp_path, path, count):
    assert len(check(tmp_path, {"lib/pmu/base/up.c": function("up", "region")}, path)) == count
