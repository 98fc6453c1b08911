# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

import shutil
import sys

import pytest
from shell import TOP, edit, run

HEADER = """
struct rte_pmu_thing { int (*rte_pmu_field)(void); };
typedef void (*rte_pmu_cb)(void);
/* rte_pmu_comment(); */
int rte_pmu_init(void) __asm__("rte_pmu_lib_init");
extern __thread const struct rte_pmu_thing *__rte_pmu_state __attribute__((weak));
static inline int rte_pmu_inline(void) { if (__rte_pmu_state) { return 1; } return 0; }
"""
FILES = {
    "lib.h": HEADER,
    "lib.c": "int rte_pmu_lib_init(void) { return 0; }\n__thread void *__rte_pmu_state;\n",
    "lib.map": "V1 { global: __rte_pmu_state; rte_pmu_lib_init; local: *; };\n",
}


@pytest.mark.parametrize("file, old, new, message", [
    ("lib.h", "", "", ""),
    ("lib.map", "__rte_pmu_state;", "", "__rte_pmu_state is missing from the version map"),
    ("lib.c", "lib_init", "other", "rte_pmu_lib_init is missing from the library's exports"),
    ("lib.h", "extern", "static", "__rte_pmu_state is missing from the public headers"),
    ("lib.h", "/* rte_pmu_comment(); */", "int rte_pmu_new(void);", "rte_pmu_new is missing"),
] + [("lib.c", "__thread", f"int {name}; __thread", f"{name} is DPDK's own") for name in [
    "rte_pmu", "rte_pmu_init", "rte_pmu_fini", "rte_pmu_add_event", "__rte_pmu_enable_group"]])
def test_export_check_names_each_disagreement(tmp_path, file, old, new, message):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    edit(tmp_path / file, old, new)
    run("gcc", "-shared", "-fPIC", "-Wl,--version-script=lib.map", "lib.c", cwd=tmp_path)
    done = run(sys.executable, TOP / "buildtools/check_exports.py", "a.out", "lib.map", "lib.h",
               cwd=tmp_path, status=1 if message else 0)
    assert message in done.stderr


def test_build_checks_the_exports(release_build):
    assert "__rte_pmu_slots\n" in (release_build / "buildtools/dpdk_pmu.exports").read_text()


def test_interface_matches_the_baseline(release_build):
    run(TOP / "devtools/abi.sh", release_build)


def test_baseline_has_no_absolute_path():
    for baseline in TOP.glob("devtools/abi/*.xml"):
        assert "='/" not in baseline.read_text()


# Each still compiles, and each would break a program that is already built.
BREAKS = [
    ("rte_pmu.h", "\tuintptr_t pmc;", "\tuint32_t pmc;", "__rte_pmu_slots"),
    ("rte_pmu.h", "\tint error;", "\tlong error;", "__rte_pmu_result"),
    ("rte_pmu_counter.h", "\tRTE_PMU_NOTIFY_FD,", "\tRTE_PMU_NOTIFY_FD = 9,", "RTE_PMU_NOTIFY_FD"),
    ("rte_pmu_region.h", "struct rte_pmu_figure {", "struct rte_pmu_figure { long first;",
     "struct rte_pmu_figure"),
    ("version.map", "\t__rte_pmu_point_read;", "", "__rte_pmu_point_read"),
]


def test_abi_check_names_each_break_and_no_private_change(work, repository):
    broken = shutil.copytree(repository, work / "broken")
    for file, old, new, _ in BREAKS:
        edit(broken / "lib/pmu" / file, old, new)
    edit(broken / "lib/pmu/counter/counter.h", "struct rte_pmu_counter {",
         "struct rte_pmu_counter { long unseen;")
    done = run(broken / "devtools/abi.sh", status=1, env={"DPDK_PMU_BUILD": f"{broken}/build"})
    assert [name for *_, name in BREAKS if name not in done.stdout] == [], done.stdout + done.stderr
    assert "unseen" not in done.stdout
