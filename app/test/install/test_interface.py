# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

import re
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
    ("rte_pmu_region.h", "\tint is_stale;", "\tshort is_stale;", "is_stale"),
    ("version.map", "\t__rte_pmu_point_read;", "", "__rte_pmu_point_read"),
]


def append_field(header, struct, field):
    text, found = re.subn(rf"(?ms)^(struct {struct} {{.*?)^}};", rf"\1\tlong {field};\n}};",
                          header.read_text())
    assert found == 1
    header.write_text(text)


@pytest.fixture(scope="module")
def copy(work, repository):
    """A checkout whose baseline has an experimental function."""
    folder = shutil.copytree(repository, work / "copy")
    library = folder / "lib/pmu"
    with open(library / "note.c", "a") as source:
        source.write("int rte_pmu_unseen(int);\nint rte_pmu_unseen(int a) { return a; }\n")
    edit(library / "version.map", "EXPERIMENTAL {\n\tglobal:", "EXPERIMENTAL {rte_pmu_unseen;")
    check_abi(folder, "--update")
    assert "rte_pmu_unseen@@EXPERIMENTAL" in (folder / "devtools/abi/libdpdk_pmu.xml").read_text()
    return folder


def check_abi(folder, *words, status=0):
    return run(folder / "devtools/abi.sh", *words, status=status,
               env={"DPDK_PMU_BUILD": f"{folder}/build"}).stdout


def test_abi_check_allows_what_is_compatible_and_names_each_break(copy):
    library = copy / "lib/pmu"
    edit(library / "note.c", "int rte_pmu_unseen(int", "long rte_pmu_unseen(long")
    append_field(library / "rte_pmu_event.h", "rte_pmu_trial", "unseen")
    append_field(library / "rte_pmu_region.h", "rte_pmu_region_stats", "unseen")
    private, = (header for header in library.glob("*/*.h")
                if "struct rte_pmu_counter {" in header.read_text())
    edit(private, "struct rte_pmu_counter {", "struct rte_pmu_counter { long unseen;")
    check_abi(copy)

    for file, old, new, _ in BREAKS:
        edit(library / file, old, new)
    append_field(library / "rte_pmu_counter.h", "rte_pmu_count", "past_the_callers_end")
    said = check_abi(copy, status=1)
    names = [name for *_, name in BREAKS] + ["past_the_callers_end"]
    assert [name for name in names if name not in said] == [], said
    assert "unseen" not in said
