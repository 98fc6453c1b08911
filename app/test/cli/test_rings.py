# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""Rings and mempools in real programs, with the header that shows their calls and without."""

import pathlib
import re
import shutil
import subprocess

import hosted
import pytest
from ports import CPUS, EAL
from runs import one, warns

FOLDER = hosted.TESTS.parents[1] / "drivers/pmu/ring/include"
STEPS = "app/test/dpdk-test-rings"
ROUNDS = 300


def record(pmu, folder, program, words, *options, **env):
    run = hosted.record(pmu, folder, program, words, *options, **env)
    return run.out, pmu.json("report", run.folder)


def stages(pmu, build, folder, *words, kind="", lcores=3, **env):
    out = pmu("record", "-o", folder, "--", build / f"app/test/dpdk-test-stages{kind}", *EAL[:-1],
              f"--lcores=(0-{lcores})@({CPUS})", "-m", "64", "--vdev=net_null0", "--", "yield=1",
              *words, env=env).stdout
    said = re.findall(r"^packets (\d+) (\d+)", out, re.M)
    return {int(lcore): int(count) for lcore, count in said}, pmu.json("report", folder)


def compiled(output, *words, compiler="cc"):
    if shutil.which(compiler) is None:
        pytest.skip(f"there is no {compiler}")
    subprocess.run([compiler, "-D_GNU_SOURCE", "-O2", "-Wall", "-Wextra", "-Werror", "-DFEW_FORMS",
                    f"-I{FOLDER}", *hosted.flags("--cflags"), "-o", output, *words], check=True)
    return output


def check_forms(out, report, count):
    moved = {name: int(items) for name, items in re.findall(r"^moved (\S+) (\d+)", out, re.M)}
    assert len(moved) == count
    assert {(queue["device"], queue["direction"]):
            (queue["packets"], queue["calls"], queue["refused"]) for queue in report["queues"]} == {
        (name, direction): (items, 2 * ROUNDS, items if direction == "tx" else None)
        for name, items in moved.items() for direction in ("rx", "tx")}


def test_every_form_of_call_is_counted_exactly(pmu, build, tmp_path):
    check_forms(*record(pmu, tmp_path, build / STEPS, "forms", RTE_PMU_RINGS="*"), 34)


def test_the_header_has_every_public_form_of_this_dpdk():
    folder, = (folder for flag in hosted.flags("--cflags-only-I")
               if ((folder := pathlib.Path(flag[2:])) / "rte_ring.h").exists())
    public = {name for header in folder.glob("rte_ring*.h")
              for name in re.findall(r"^rte_ring_\w*(?:en|de)queue\w*", header.read_text(), re.M)}
    ours = (FOLDER / "rte_ring.h").read_text()
    assert public == set(re.findall(r"^#define (rte_ring_\w+)", ours, re.M))


def test_a_program_with_the_header_runs_with_no_plugin_and_links_nothing_of_ours(build):
    done = subprocess.run([build / STEPS, *hosted.ARGUMENTS], env={"STEPS": "forms huge put_back"},
                          capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout.count("moved")) == (0, 34), done.stderr
    needs = subprocess.check_output(["readelf", "-W", "-d", "--dyn-syms", build / STEPS], text=True)
    assert "libdpdk_pmu" not in needs and "pmu_ring" not in needs


@pytest.mark.parametrize("compiler, flags", [
    ("cc", ["-DFIRST=<rte_ring_elem.h>", "-no-pie", "-fno-pie", "-s"]),
    ("cc", ["-DFIRST=<rte_mempool.h>", "-flto", "-Wl,--gc-sections", "-include", "rte_ring.h"]),
    pytest.param("c++", ["-DFIRST=<rte_event_ring.h>", "-xc++"], marks=pytest.mark.heavy),
    pytest.param("clang", ["-flto", "-fuse-ld=lld", "-Wl,--gc-sections"], marks=pytest.mark.heavy),
], ids=["stripped", "lto", "c++", "clang"])
def test_the_hooks_are_found_however_the_program_is_built(pmu, tmp_path, compiler, flags):
    if "-fuse-ld=lld" in flags and shutil.which("ld.lld") is None:
        pytest.skip("there is no lld")
    (tmp_path / "second.c").write_text("#include <rte_ring.h>\n")
    program = compiled(tmp_path / "app", *flags, hosted.TESTS / "ring_steps.c",
                       tmp_path / "second.c", *hosted.flags("--libs"), compiler=compiler)
    check_forms(*record(pmu, tmp_path, program, "forms", RTE_PMU_RINGS=" ring.one, one_* ,"), 2)


def test_a_shared_library_has_hooks_of_its_own(pmu, tmp_path):
    library = compiled(tmp_path / "libsteps.so", "-shared", "-fPIC", hosted.TESTS / "ring_steps.c",
                       *hosted.flags("--libs"))
    subprocess.run(["cc", "-o", tmp_path / "app", library], check=True)
    check_forms(*record(pmu, tmp_path, tmp_path / "app", "forms", RTE_PMU_RINGS="*"), 2)


def test_a_static_program_may_free_rings_and_end_eal_under_the_looks(pmu, tmp_path):
    program = compiled(tmp_path / "app", hosted.TESTS / "ring_steps.c", *hosted.static_dpdk(),
                       "-Wl,--export-dynamic")
    out, report = record(pmu, tmp_path, program, "forms churn linger", "--interval=10ms",
                         RTE_PMU_RINGS="one*")
    check_forms(out, report, 2)
    brief = [ring for ring in report["rings"] if not ring["name"].startswith("one")]
    assert {(ring["name"], ring["size"], ring["items"], ring["high_water"]) for ring in brief} <= {
        (name, 15, 0, depth) for name in ("odd", "even") for depth in range(6)}
    assert one(brief, name="even")["high_water"] == 5
    assert [(pool["name"], pool["least_free"]) for pool in report["mempools"]] == [("brief", 63)]


def test_a_call_for_more_than_the_engine_can_count_is_left_alone(pmu, build, tmp_path):
    _, report = record(pmu, tmp_path, build / STEPS, "huge", RTE_PMU_RINGS="*")
    assert report["queues"] == []
    assert one(report["rings"], name="huge")["items"] == ROUNDS // 2 * (65536 + 70000)


def test_objects_that_are_put_back_are_not_counted_again(pmu, build, tmp_path):
    _, report = record(pmu, tmp_path, build / STEPS, "put_back", RTE_PMU_RINGS="*")
    assert one(report["queues"], direction="rx")["packets"] == 3
    assert warns(report, "dequeues of ring.peeked are measured only until")


def test_depths_and_a_pools_low_water_need_no_port(pmu, build, tmp_path):
    _, report = record(pmu, tmp_path, build / STEPS, "depths", RTE_PMU_RINGS="none")
    deep = one(report["rings"], name="deep", size=1000, items=200, high_water=300)
    assert 140 < deep["mean_depth"] < 250 and 100 < deep["items_per_second"] < 270
    assert one(report["rings"], name="unused", items=0, mean_depth=0, high_water=0)
    assert len(report["rings"]) == 2
    assert one(report["mempools"], name="lender", size=1023, least_free=23)


def test_thousands_of_rings_are_all_watched(pmu, build, tmp_path):
    out, report = record(pmu, tmp_path, build / STEPS, "thousands", RTE_PMU_RINGS="none")
    assert {ring["name"]: (ring["items"], ring["high_water"] - i % 7 in (0, 1))
            for i, ring in enumerate(report["rings"])} == {f"r{i}": (1, True) for i in range(2400)}
    assert "\nRINGS" in out and "2397 of the 2400 rings" in " ".join(out.split())
    assert "These are the fullest of 2400." in pmu("report", "--all", tmp_path / "run").stdout


def test_a_ring_inside_a_driver_counts_no_packet_twice(pmu, build, tmp_path):
    _, report = record(pmu, tmp_path, build / STEPS, "driver")
    assert [(row["name"], row["items"]) for row in report["regions"]] == [("port0.rx0", 160000)]
    assert one(report["rings"], name="inner")["items"] == 160000


@pytest.mark.parametrize("extras", [0, 1], ids=["alone", "with a free list and mailboxes"])
def test_each_stage_has_its_own_packets_once(pmu, build, tmp_path, extras):
    packets, report = stages(pmu, build, tmp_path, "ms=300", f"extras={extras}")
    assert {(row["lcore"], row["name"]): row["items"] for row in report["regions"]} == {
        (1, "port0.rx0"): packets[1], (2, "ring.first"): packets[2], (3, "ring.second"): packets[3]}
    assert [(link["from"], link["via"], link["to"]) for link in report["pipeline"]["links"]] == [
        (1, "ring.first", 2), (2, "ring.second", 3)]
    assert all(stage["ns_per_item"] > 0 for stage in report["pipeline"]["stages"])
    assert one(report["forwarding"], received=packets[1], sent=packets[3])
    assert not {"input-unseen", "lcore-unseen", "host-note"} & set(report["warning_ids"])


def test_without_the_header_rings_have_rates_and_workers_are_told_of(pmu, build, tmp_path):
    packets, report = stages(pmu, build, tmp_path, "ms=400", kind="-plain")
    assert {ring["name"]: ring["items"] for ring in report["rings"]} == {
        "first": packets[2], "second": packets[3]}
    assert [stage["lcore"] for stage in report["pipeline"]["stages"]
            if stage["busy_share"] is None] == [2, 3]
    assert report["pipeline"]["limit"] == "unknown"
    for words in "Lcore 2 ran, but is not measured", "The busy share of lcore 3 is not known":
        text, = (text for text in report["warnings"] if text.startswith(words))
        assert "$(pkg-config --cflags libdpdk-pmu-ring)" in text


def test_workers_that_share_a_ring_are_each_found_hung(pmu, build, tmp_path):
    _, report = stages(pmu, build, tmp_path, "ms=1200", "workers=2", "hang=2", lcores=4)
    assert [stage["lcore"] for stage in report["pipeline"]["stages"]
            if stage["limits_rate"]] == [2, 3]
    assert report["pipeline"]["text"] == "Lcores 2, 3 limit the rate: they are hung."
