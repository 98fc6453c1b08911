# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""@all, from the plugin's reads of scripted x86 registers to the report."""

import os
import subprocess

import pytest
from ports import EAL

# For each packet, by perf's type and config. Each machine has 6,000 slots.
GENERIC = {(0, 0): 1000, (0, 1): 1500, (0, 2): 40, (0, 3): 10, (0, 4): 300, (0, 5): 6, (0, 9): 800,
           (3, 0x10003): 3, (3, 0x10004): 15}
INTEL = {0x01a4: 6000, 0x02c2: 1500, 0x019c: 900, 0x02a4: 3000}
SAPPHIRE = {**INTEL, 0x600019c: 100, 0x10a4: 2400, 0x08a4: 450, 0x01c2: 300}
ICELAKE = {**INTEL, 0x0400: 6000, 0x500019c: 120, 0x140014a3: 400, 0x40004a3: 500, 0x10401c3: 2,
           0x010e: 2000, 0x3079: 400, 0x0479: 100}
ZEN = {0xc1: 1500, 0x07aa: 2100, 0x1000001a0: 900, 0x100001ea0: 3000, 0x1060001a0: 100,
       0xa2d6: 400, 0x02d6: 500, 0x96: 2, 0x1000000c2: 300, 0x100000120: 800}
WORKED = {"ipc": 1.5, "cache_miss_ratio": 0.25, "cache_mpki": 10 / 1.5, "branch_miss_ratio": 0.02,
          "branch_mpki": 4, "dtlb_mpki": 2, "itlb_mpki": 10, "frequency_ratio": 1.25,
          "frontend_bound": 0.15, "fetch_latency": 0.1, "fetch_bandwidth": 0.05,
          "backend_bound": 0.5, "memory_bound": 0.4, "core_bound": 0.1,
          "bad_speculation": 0.1, "branch_mispredicts": 0.075, "machine_clears": 0.025,
          "retiring": 0.25, "heavy_operations": 0.05, "light_operations": 0.2}


@pytest.mark.parametrize("machine, counters, own", [
    ("icelake", 8, ICELAKE), ("sapphire", 8, SAPPHIRE), ("zen4", 5, ZEN)])
def test_all_gives_every_metric_of_a_queue_from_x86_registers(pmu, build, trees, tmp_path, machine,
                                                              counters, own):
    program = build / "app/test/scripted/dpdk-test-scripted-forwarder"
    if not program.exists():
        pytest.skip("the scripted kernel is for x86-64")
    rates = {**GENERIC, **{(4, config): count for config, count in own.items()}}
    done = subprocess.run(
        [program, *EAL, "-m", "64", "--vdev=net_null0", "--", "turns", "150"], text=True,
        capture_output=True, timeout=120, env={
            **os.environ, "RTE_PMU_SYSFS": str(trees / machine), "RTE_PMU_CPUID": "",
            "RTE_PMU_EVENTS": "@all", "RTE_PMU_RECORD": str(tmp_path), "RTE_PMU_EXACT": "1",
            "RTE_PMU_STALL": "100ms", "DPDK_TEST_COUNTERS": str(counters),
            "DPDK_TEST_RATES": "".join(f" {kind:x}:{config:x}={count:x}"
                                       for (kind, config), count in rates.items())})
    if done.returncode == 77:
        pytest.skip("rdpmc does not fault here, so it cannot be scripted")
    assert done.returncode == 0, done.stderr
    report = pmu.json("report", tmp_path)
    queue, = (one for one in report["region_totals"] if one["name"] == "port0.rx0")
    assert {name: queue["metrics"].get(name) for name in WORKED} == pytest.approx(WORKED)
    assert queue["events"]["instructions"]["per_item"] == pytest.approx(1500)
    assert len(queue["sets"]) == 11 and "set-not-counted" not in report["warning_ids"]


def test_all_takes_a_modifier_alike_in_record_and_check(pmu):
    for words in ["record", "-e", "@all:x", "true"], ["check", "-e", "@all:x"]:
        assert "@all:x: expected the modifier u or k at position 6" in pmu(*words, status=2).stderr
    assert "@os needs context-switches:u" in pmu("check", "-e", "@all:u", status=1).stdout
    assert "context-switches:u" in pmu("check", "-e", "@all,@os:u", status=2).stderr
