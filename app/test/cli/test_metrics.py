# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""Which sets each CPU has, and how level 2 of top-down is shown and judged, on made-up runs."""

import json
import re

import pytest
import runs
from followed import SECOND, ethdev, lcore, port, recording, row, rx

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


CALLS = 31250
PACKETS = 32 * CALLS
FINDINGS = {"memory-bound", "mispredicting", "front-end-bound", "tlb-misses", "low-frequency"}


def level_1(frontend=100, backend=200, wasted=50):
    """Sapphire Rapids' events for each packet, of 1,000 slots."""
    return {"topdown.slots_p": 1000, "uops_retired.slots": 1000 - frontend - backend - wasted,
            "idq_uops_not_delivered.core": frontend, "topdown.backend_bound_slots": backend,
            "int_misc.uop_dropping": 0}


def level_2(empty=10, memory=100, mispredicts=40, **shares):
    return {**level_1(**shares), "idq_uops_not_delivered.cycles_0_uops_deliv.core": empty,
            "topdown.memory_bound_slots": memory, "topdown.br_mispredict_slots": mispredicts,
            "uops_retired.heavy": 20}


WAITING = level_2(backend=600, memory=450)


def made_up(path, *counts, busy=0.8, calls=CALLS, lcores=(1,), **header):
    """Each of counts is a queue's events per packet. Its packets take 800 ns, if it is alone."""
    lines = [lcore(number, cpu=number, received=PACKETS) for number in lcores]
    for number, (queue, own) in ((n, one) for n in lcores for one in enumerate(counts)):
        figures = row({int(busy * SECOND / calls / len(counts)): calls}, queue, number,
                      items=PACKETS, bursts=[32, calls])
        figures["events"][0]["items"] = PACKETS
        figures["events"] += [{"calls": calls, "items": PACKETS, "total": int(count * PACKETS)}
                              for count in own.values()]
        lines.append(figures)
    lines.append(ethdev(*({**rx(PACKETS, region=queue), "queue": queue, "lcore": number}
                          for number in lcores for queue in range(len(counts))), ports=[port()]))
    regions = {queue: f"port0.rx{queue}" for queue in range(len(counts))}
    first, *rest = map(json.loads, recording(path, lines, regions=regions).read_text().splitlines())
    events = [{"type": "event", "index": index, "name": name, "unit": "", "scale": 1.0}
              for index, name in enumerate(counts[0])]
    return runs.write(path, [{**first, "model": "intel-sapphire", "arch": "x86_64", **header},
                             *events, *rest])


@pytest.fixture
def found(pmu, tmp_path):
    def find(*counts, **more):
        report = pmu.json("report", made_up(tmp_path / "a.jsonl", *counts, **more))
        return {one["id"]: one for one in report["findings"] if one["id"] in FINDINGS}
    return find


MISSING = {"instructions": 2000, "cache-misses": 8}
ZEN = {"model": "amd-zen4"}
ARM = {"model": "arm", "arch": "aarch64"}


@pytest.mark.parametrize("counts, more, name, cost, weight, advice", [
    (WAITING, {}, "memory-bound", "360 ns", 0.36, "Call rte_prefetch0"),
    (level_1(backend=600), {}, "memory-bound", "Up to 480 ns", 0.05, "To be sure, .*@backend"),
    (MISSING, {}, "memory-bound", "Perhaps 240 ns", 0.05, "To be sure, .*@backend"),
    ({**MISSING, **level_1(backend=250)}, {}, "memory-bound", "Perhaps 200 ns", 0.05, "To be"),
    ({**MISSING, "cache-misses": 20}, ZEN, "memory-bound", "Perhaps 200 ns", 0.05, "To be"),
    (level_2(wasted=300, mispredicts=250), {}, "mispredicting", "200 ns", 0.2, "Sort each"),
    (level_1(wasted=300), {}, "mispredicting", "Up to 240 ns", 0.05, ".*@speculation"),
    ({"instructions:uk": 2000, "branch-misses:uk": 20}, {}, "mispredicting", "Perhaps 100 ns",
     0.05, ".*@speculation"),
    (level_2(frontend=400, empty=50), {}, "front-end-bound", "320 ns", 0.32, "Run each[^@]*$"),
    (level_2(frontend=400, empty=10), {}, "front-end-bound", "320 ns", 0.32, "Take fewer jumps"),
    (level_1(frontend=400), {}, "front-end-bound", "320 ns", 0.32, "Run each.*@frontend"),
    ({"instructions": 2000, "dTLB-load-misses": 5, "iTLB-load-misses": 1}, {}, "tlb-misses",
     "Perhaps 60.0 ns", 0.05, "Take tables .* hugepages"),
    ({"instructions": 2000, "itlb_walk": 4.5}, ARM, "tlb-misses", "Perhaps 45.0 ns", 0.045,
     "The code"),
    ({"cycles": 1500, "ref-cycles": 2000}, {}, "low-frequency", "200 ns", 0.2, "Look for[^\n]*$"),
    ({"cycles": 1500, "ref-cycles": 2000}, {"tuning": {"governor": {"powersave": "0-3"}}},
     "low-frequency", "200 ns", 0.2, ".*\ncpupower -c 1 frequency-set -g performance$")])
def test_a_fault_has_one_finding_with_its_cost_and_cure(found, counts, more, name, cost, weight,
                                                        advice):
    findings = found(counts, **more)
    assert list(findings) == [name]
    assert findings[name]["cost"].startswith(f"{cost} of the 800 ns per packet in port0.rx0, and")
    assert findings[name]["weight"] == pytest.approx(weight)
    assert re.match(advice, findings[name]["advice"])


@pytest.mark.parametrize("counts, more", [
    (level_2(), {}),
    # Better evidence overrules worse.
    ({**level_2(backend=600, memory=100), **MISSING}, {}),
    ({**level_1(backend=100), **MISSING}, {}),
    (level_2(wasted=300, mispredicts=50), {}),
    ({**level_1(wasted=300), "instructions": 2000, "branch-misses": 1}, {}),
    ({**level_1(), "instructions": 2000, "branch-misses": 20}, {}),
    # These events count cheaper misses there.
    (MISSING, ZEN), ({**MISSING, "cache-misses": 20}, ARM),
    ({"instructions": 2000, "dTLB-load-misses": 50}, ARM),
    # Too little to go by, or to matter.
    (WAITING, {"calls": 500}), (WAITING, {"busy": 0.01}), (MISSING, {"busy": 0.3}),
    (level_2(backend=600, memory=2000), {}),
    ({"cycles": 2600, "ref-cycles": 2000}, {}), ({"cycles": 0, "ref-cycles": 2000}, {}),
    ({"cycles": 1000, "ref-cycles": 2000}, {"tuning": {"clock_percent": {"50": "0-3"}}})])
def test_no_finding_without_a_fault(found, counts, more):
    assert found(counts, **more) == {}


def test_an_lcores_queues_are_added_up_and_the_worst_is_named(found):
    first = found(level_2(backend=600, memory=300), level_2(backend=600, memory=500),
                  lcores=(1, 2))["memory-bound"]
    assert first["text"] == "Lcores 1-2 wait for memory in port0.rx1."
    assert first["evidence"] == "port0.rx1 has backend_bound=60.0%, memory_bound=50.0%."
    assert first["cost"].endswith(" 32.0% of lcore 1's time.")


@pytest.mark.parametrize("command, has_inputs", [
    (["report"], False), (["report", "--all"], True), (["top", "--once"], False)])
def test_text_has_each_share_on_a_line_with_its_parts(pmu, tmp_path, command, has_inputs):
    counts = {**WAITING, "cycles": 2400, "ref-cycles": 2000, "l2_rqsts.miss": 3}
    text = pmu(*command, made_up(tmp_path / "a.jsonl", counts)).stdout
    assert """
    frontend_bound=10.0%: fetch_latency=6.0%, fetch_bandwidth=4.0%
    backend_bound=60.0%: memory_bound=45.0%, core_bound=15.0%
    bad_speculation=5.0%: branch_mispredicts=4.0%, machine_clears=1.0%
    retiring=25.0%: heavy_operations=2.0%, light_operations=23.0%
""" in text
    assert text.count("core_bound") == 1 and re.search(r"frequency_ratio(=|\n.*\n.* )1.2", text)
    assert "l2_rqsts.miss" in text and ("uops_retired" in text) == has_inputs


def test_parts_are_shown_without_their_parent(pmu, tmp_path):
    counts = {"slots": 1000, "uops_retired.slots": 250, "topdown.backend_bound_slots": 600,
              "int_misc.clears_count": 0, "cycle_activity.stalls_mem_any": 75,
              "cycle_activity.stalls_total": 100, "exe_activity.bound_on_stores": 0,
              "exe_activity.1_ports_util": 0, "exe_activity.2_ports_util": 0}
    path = made_up(tmp_path / "a.jsonl", counts, model="intel-icelake")
    assert "memory_bound=45.0%, core_bound=15.0%" in " ".join(pmu("report", path).stdout.split())


def test_prometheus_has_each_metric_and_its_parent(pmu, tmp_path):
    text = pmu("top", "--once", "--format", "prometheus",
               made_up(tmp_path / "a.jsonl", WAITING)).stdout
    series = dict(re.findall(r'^dpdk_pmu_region_metric\{.*region="port0.rx0",(.*)\} (.*)$', text,
                             re.M))
    assert len(series) == 12 and series['metric="backend_bound"'] == "0.6"
    assert series['metric="memory_bound",parent="backend_bound"'] == "0.45"


def test_diff_has_each_part_under_its_parent_in_every_form(pmu, tmp_path):
    before = [made_up(tmp_path / f"a{memory}.jsonl", level_2(memory=memory))
              for memory in (80, 120)]
    after = made_up(tmp_path / "b.jsonl", {**WAITING, "cycles": 1, "ref-cycles": 1})
    saved = tmp_path / "b.json"
    saved.write_text(json.dumps(pmu.json("report", after)))
    metrics = pmu.json("diff", *before, "--vs", saved)["regions"][0]["metrics"]
    assert len(metrics) == 12 and metrics["memory_bound"] == {
        "baseline": pytest.approx(0.1), "candidate": 0.45, "share": True, "parent": "backend_bound"}
    text = pmu("diff", *before, "--vs", after).stdout
    assert re.search(r"\n  backend_bound +20.0% +60.0% +\+40.0 pt +-"
                     r"\n  - memory_bound +10.0% +45.0% +\+35.0 pt +-\n  - core_bound ", text)
    assert "| ` - memory_bound ` | 10.0% | 45.0% | +35.0 pt | - |  |\n" in pmu(
        "diff", "--format", "markdown", *before, "--vs", after).stdout
    assert pmu.json("diff", "--lcore", "1", after, saved)["regions"][0]["metrics"] == {}


def in_turns(path, timed, **sets):
    """A queue as made_up() has it. Each set saw a quarter of its calls, and timed so many."""
    first, *lines = map(json.loads, made_up(path, {}).read_text().splitlines())
    events = [(f"@{name}", *event) for name, counts in sets.items() for event in counts.items()]
    figures = next(line for line in lines if line.get("type") == "figures")
    figures["events"] += [{}] * 16 + [
        {"calls": CALLS // 4, "untimed": CALLS // 4 - timed, "items": PACKETS // 4,
         "total": count * PACKETS // 4} for _, _, count in events]
    return runs.write(path, [first, *(
        {"type": "event", "index": 16 + i, "name": name, "unit": "", "scale": 1.0, "set": within}
        for i, (within, name, _) in enumerate(events)), *lines])


@pytest.mark.parametrize("timed, expected", [(99, []), (100, ["memory-bound"])])
def test_no_finding_rests_on_a_few_calls_in_a_sets_turns(pmu, tmp_path, timed, expected):
    report = pmu.json("report", in_turns(tmp_path / "a.jsonl", timed, backend=WAITING))
    assert report["regions"][0]["sets"][0]["timed_calls"] == timed
    assert [one["id"] for one in report["findings"] if one["id"] in FINDINGS] == expected


def test_the_warning_of_few_calls_names_only_the_sets_that_had_few(pmu, tmp_path):
    path = in_turns(tmp_path / "a.jsonl", 50, os={"page-faults": 0}, cache=MISSING)
    path.write_text(path.read_text().replace(str(CALLS // 4 - 50), str(CALLS // 4 - 2), 1))
    assert any(text.startswith("For @os, the turns met few calls of port0.rx0")
               for text in pmu.json("report", path)["warnings"])


def test_misses_for_each_packet_are_from_one_sets_turns(pmu, tmp_path):
    report = pmu.json("report", in_turns(tmp_path / "a.jsonl", 1000, cache=MISSING,
                                         basic={"cycles": 3000, "instructions": 4000}))
    finding, = (one for one in report["findings"] if one["id"] in FINDINGS)
    assert finding["cost"].startswith("Perhaps 240 ns")
