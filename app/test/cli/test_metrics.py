# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""Which sets each CPU has, and how level 2 of top-down is shown and judged, on made-up runs."""

import re

import pytest

SPLITS = ["@frontend", "@backend", "@speculation", "@retiring"]


def sets_of(pmu, trees, machine, cpu=""):
    env = {"RTE_PMU_SYSFS": str(trees / machine), "RTE_PMU_CPUID": cpu}
    return {one["name"]: one["events"] for one in pmu.json("list", "@", env=env)["sets"]}


@pytest.mark.parametrize("machine, cpu, splits, has_frequency", [
    ("icelake", "", SPLITS, True), ("icelake-guest", "", SPLITS, True),
    ("sapphire", "", SPLITS, True), ("granite-guest", "", SPLITS, True),
    ("zen4", "", SPLITS, True), ("zen2", "AuthenticAMD-26-2-1", SPLITS, True),
    ("v3", "", SPLITS[:2], False), ("n2", "", ["@backend"], False),
    ("v1", "", ["@backend"], False), ("arm-guest", "0x410fd4f1", ["@backend"], False),
    ("skylake", "", [], True), ("zen2", "", [], False), ("altra", "", [], False)])
def test_each_cpu_has_its_splits_with_ordinary_counters(pmu, trees, machine, cpu, splits,
                                                        has_frequency):
    sets = sets_of(pmu, trees, machine, cpu)
    assert [name for name in SPLITS if sets[name]] == splits
    assert sets["@topdown2"] == ",".join(["@topdown1", *splits] if splits else [])
    assert bool(sets["@frequency"]) == has_frequency
    level_1 = sets.get(sets["@topdown1"], sets["@topdown1"])
    assert not splits or "topdown-" not in level_1 + "".join(sets[name] for name in splits)
    named = set(re.findall(r"cpu/([^/]*),name=([^/]*)/", ",".join(sets.values())))
    assert len(named) == len(dict(named)) == len({name for _, name in named})
