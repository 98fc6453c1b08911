# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""The graft in real trees of DPDK: the source packages of this machine's Debian, and of testing."""

import os
import re
import shutil

import pytest
from shell import EAL, TOP, needs_perf, run, write_tree

GRAFT = TOP / "devtools/graft.sh"
MAP = TOP / "lib/pmu/version.map"
SUITES = re.findall(r"'(\w+)': ", re.split(r"^test_suites = {|^}", (
    TOP / "app/test/meson.build").read_text(), flags=re.M)[1])
# DPDK's build takes the first python3, and Debian's is the one that has pyelftools.
ENV = {"PATH": "/usr/bin:" + os.environ["PATH"]}


@pytest.fixture(scope="module", params=["own", "testing"])
def dpdk(work, request):
    """The build folder of a tree that was grafted twice."""
    fetched = run(TOP / "devtools/dpdk-source.sh", request.param, status=None)
    if fetched.returncode != 0:
        pytest.skip("Debian's dpdk source cannot be fetched: " + fetched.stderr.partition("\n")[0])
    source = work / "dpdk source"
    run("cp", "-a", fetched.stdout.strip(), source)
    run(GRAFT, source)
    run(GRAFT, source)
    source = source.rename(work / f"dpdk-{request.param}")
    # Since 23.11 a library that is not needed is left out by naming those that are.
    choosy = "'enable_libs'" in (source / "meson_options.txt").read_text()
    # In developer mode DPDK checks that the experimental symbols are exported as such.
    run("meson", "setup", "build", "-Denable_apps=test", "-Denable_drivers=net/null,mempool/ring",
        "-Denable_libs=pmu" if choosy else "-Ddisable_libs=*", "-Dplatform=generic",
        "-Doptimization=0", "-Ddebug=false", "-Ddeveloper_mode=enabled", cwd=source, env=ENV)
    built = run("ninja", "-C", "build", cwd=source, env=ENV).stdout
    assert re.findall(r".*pmu.*: warning: .*", built) == []
    yield source / "build"
    shutil.rmtree(source)


@pytest.mark.parametrize("suite", SUITES)
def test_suite_passes_in_dpdks_own_dpdk_test(dpdk, suite):
    needs_perf()
    done = run(dpdk / "app/test/dpdk-test", *EAL, env={"DPDK_TEST": suite}, status=None,
               timeout=400)
    if done.returncode == 77 and suite != "pmu_autotest":
        pytest.skip(", ".join(set(re.findall("skipped: (.*)", done.stdout))))
    assert done.returncode == 0 and "Test OK" in done.stdout, done.stdout + done.stderr


def test_grafted_library_exports_the_version_map(dpdk):
    library = dpdk / "lib/librte_pmu.so"
    run("/usr/bin/python3", TOP / "buildtools/check_exports.py", library, MAP,
        *TOP.glob("lib/pmu/rte_*.h"))
    exported = run("nm", "--dynamic", "--defined-only", library).stdout
    assert set(re.findall(r"(\w+)@@EXPERIMENTAL", exported)) == set(
        re.findall(r"(\w+);", MAP.read_text().partition("EXPERIMENTAL {")[2].partition("}")[0]))


UNKNOWN_TREE = {"VERSION": "25.11.0\n", "ABI_VERSION": "26.0\n", "lib/meson.build": "",
                "lib/eal/meson.build": "", "lib/pmu/pmu.c": "", "app/test/meson.build": ""}


@pytest.mark.parametrize("files, message", [
    ({"README": ""}, "is not a DPDK source tree"),
    ({**UNKNOWN_TREE, "VERSION": "21.08.0\n"}, "22.11 is the oldest"),
    ({**UNKNOWN_TREE, "lib/meson.build": "  'eal',\n"}, "does not know"),
])
def test_graft_leaves_a_tree_that_it_refuses_alone(tmp_path, files, message):
    write_tree(tmp_path, files)
    assert message in run(GRAFT, tmp_path, status=2).stderr
    assert {str(path.relative_to(tmp_path)): path.read_text()
            for path in tmp_path.rglob("*") if path.is_file()} == files
