# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

import re

import pytest
from shell import EAL, TOP, needs_perf, run

GRAFT = TOP / "devtools/graft.sh"
SUITES = re.findall(r"'(\w+)': ", re.split(r"^test_suites = {|^}", (
    TOP / "app/test/meson.build").read_text(), flags=re.M)[1])


@pytest.fixture(scope="module")
def dpdk(work):
    """The build folder of Debian's DPDK source, grafted twice."""
    fetched = run(TOP / "devtools/dpdk-source.sh", status=None)
    if fetched.returncode != 0:
        pytest.skip("Debian's dpdk source cannot be fetched: " + " ".join(fetched.stderr.split()))
    source = work / "dpdk source"
    run("cp", "-a", fetched.stdout.strip(), source)
    run(GRAFT, source)
    run(GRAFT, source)
    source = source.rename(work / "dpdk")
    # Since 23.11 a library that is not needed is left out by naming those that are.
    choosy = "'enable_libs'" in (source / "meson_options.txt").read_text()
    run("meson", "setup", "build", "-Denable_apps=test", "-Denable_drivers=net/null,mempool/ring",
        "-Denable_libs=pmu" if choosy else "-Ddisable_libs=*", "-Dplatform=generic",
        "-Doptimization=0", "-Ddebug=false", cwd=source)
    built = run("ninja", "-C", "build", cwd=source, timeout=1400).stdout
    assert re.findall(r".*pmu.*: warning: .*", built) == []
    return source / "build"


@pytest.mark.parametrize("suite", SUITES)
def test_suite_passes_in_dpdks_own_dpdk_test(dpdk, suite):
    needs_perf()
    done = run(dpdk / "app/test/dpdk-test", *EAL, env={"DPDK_TEST": suite}, status=None,
               timeout=200)
    if done.returncode == 77 and suite != "pmu_autotest":
        pytest.skip(", ".join(set(re.findall("skipped: (.*)", done.stdout))))
    assert done.returncode == 0 and "Test OK" in done.stdout, done.stdout + done.stderr


def test_grafted_library_exports_the_version_map(dpdk):
    run("/usr/bin/python3", TOP / "buildtools/check_exports.py", dpdk / "lib/librte_pmu.so",
        TOP / "lib/pmu/version.map", *TOP.glob("lib/pmu/rte_*.h"))


# Only what graft.sh looks at in a tree that has DPDK's own library, with EAL calling it.
NEW_TREE = {
    "VERSION": "25.11.0\n",
    "ABI_VERSION": "26.0\n",
    "buildtools/gen-version-map.py": "",
    "lib/meson.build": "libraries = [\n  'pmu',\n  'eal', # a remark\n  'ring',\n]\n",
    "lib/pmu/pmu.c": "",
    "lib/eal/meson.build": "if dpdk_conf.has('RTE_LIB_PMU')\n  deps += ['pmu']\nendif\n",
    "lib/eal/hook.c": "#ifdef RTE_LIB_PMU\nRTE_EXPORT_SYMBOL(__rte_pmu_trace_read)\n#endif\n",
    "app/test/meson.build": "source_file_deps = {\n    'test_pmu.c': ['pmu'],\n}\n",
    "app/test/test_pmu.c": "",
    "app/test/test_trace_perf.c": "#ifdef RTE_LIB_PMU\n#endif\n",
}


def write_tree(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def read_tree(folder):
    return {str(path.relative_to(folder)): path.read_text()
            for path in folder.rglob("*") if path.is_file()}


def test_graft_replaces_dpdks_own_library_and_comes_after_eal(tmp_path):
    write_tree(tmp_path, NEW_TREE)
    run(GRAFT, tmp_path)
    tree = read_tree(tmp_path)
    assert re.findall(r"'(\w+)'", tree["lib/meson.build"]) == ["eal", "pmu", "ring"]
    assert "lib/pmu/pmu.c" not in tree
    assert [name for name, text in tree.items() if "RTE_LIB_PMU" in text] == []
    assert "__rte_pmu" not in tree["lib/eal/hook.c"]
    assert "\nRTE_EXPORT_SYMBOL(rte_pmu_lib_init)\n" in tree["lib/pmu/exports.c"]
    assert tree["app/test/meson.build"].count("\n    'test_pmu.c': ['pmu'],\n") == 1
    run(GRAFT, tmp_path)
    assert read_tree(tmp_path) == tree


@pytest.mark.parametrize("files, message", [
    ({"README": ""}, "is not a DPDK source tree"),
    ({**NEW_TREE, "VERSION": "21.08.0\n"}, "22.11 is the oldest"),
    ({**NEW_TREE, "app/test/meson.build": ""}, "does not know"),
])
def test_graft_leaves_a_tree_that_it_refuses_alone(tmp_path, files, message):
    write_tree(tmp_path, files)
    assert message in run(GRAFT, tmp_path, status=2).stderr
    assert read_tree(tmp_path) == files
