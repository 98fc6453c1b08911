# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""The pipeline's stages, links and limit, from made-up recordings."""

import pytest
from followed import SECOND, ethdev, lcore, plugin, recording, row, rx, tx
from runs import one

REGIONS = dict(enumerate(["port0.rx0", "ring.a", "ring.b", "port0.tx0", "event0.port0",
                          "event0.port1", "crypto0.qp0"]))
ITEMS = 1000


def share(part):
    return int(part * SECOND)


def stage(number, region, busy, items=ITEMS, **parts):
    times = {key: share(value) if isinstance(value, float) else value
             for key, value in parts.items()}
    return [lcore(number, received=items, **times),
            row({share(busy) // items: items}, region=region, lcore=number)]


def end(make, name, number, packets=ITEMS, **more):
    return make(packets, device=name, region=" ab".index(name), lcore=number, **more)


@pytest.fixture
def three(pmu, tmp_path):
    """A port, lcore 1, ring a, lcore 2, ring b, lcore 3 and a port. Each stage is (busy, parts)."""
    def report(*loads, refused=(0, 0, 0), received=ITEMS, options=(), **more):
        lines = [line for i, (busy, parts) in enumerate(loads)
                 for line in stage(i + 1, i, busy, received if i == 0 else ITEMS, **parts)]
        path = recording(tmp_path / "run.jsonl", [
            *lines,
            plugin("ring", end(tx, "a", 1, refused=refused[0]), end(rx, "a", 2),
                   end(tx, "b", 2, refused=refused[1]), end(rx, "b", 3), sees_calls=True, **more),
            ethdev(rx(received, region=0), tx(ITEMS, refused[2], lcore=3, region=3))],
            regions=REGIONS)
        return pmu.json("report", path, *options)
    return report


def verdict(report):
    pipeline = report["pipeline"]
    return pipeline["limit"], [stage["lcore"] for stage in pipeline["stages"]
                               if stage["limits_rate"]]


SPINS = {"unexplained": 0.03, "own": 0.47}
SHARES = {"off_cpu": 0.66}


@pytest.mark.parametrize("loads, more, expected", [
    ([(0.99, {}), (0.5, {}), (0.3, {})], {}, ("stage", [1])),
    ([(0.5, SPINS), (0.99, {}), (0.3, {})], {"refused": (10**6, 0, 0)}, ("stage", [2])),
    ([(0.5, SPINS), (0.5, SPINS), (0.99, {})], {"refused": (10**6, 10**6, 0)}, ("stage", [3])),
    ([(1, {}), (0.99, {}), (0.3, {})], {"refused": (50, 0, 0), "received": 1050}, ("stage", [2])),
    ([(0.5, SPINS)] * 3, {"refused": (10**6,) * 3}, ("output", [])),
    ([(0.5, {}), (0.8, {}), (0.3, {})], {}, ("none", [])),
    ([(0.05, SHARES), (0.1, SHARES), (0.2, SHARES)], {"refused": (10**6, 0, 0)},
     ("cpu", [1, 2, 3])),
    ([(0.05, SHARES), (0.1, SHARES), (0.33, SHARES)], {"refused": (10**6, 0, 0)}, ("stage", [3])),
    ([(0.05, SHARES), (0.1, SHARES), (0.2, SHARES)], {}, ("none", [])),
    ([(0.05, SHARES), (0.3, {}), (0.05, SHARES)], {"refused": (10**6, 0, 0)}, ("cpu", [1, 3])),
    ([(0.99, {}), (0.5, {}), (0.3, {})], {"launched": [4]}, ("unknown", [])),
    ([(0.99, {}), (0.5, {}), (0.3, {})], {"options": ["--lcore=1-2"]}, ("unknown", [])),
], ids=["first", "second", "third", "first drops", "port", "none", "one CPU", "one CPU, all used",
        "one CPU, at ease", "two share a CPU", "an unseen lcore", "a filter"])
def test_the_limit_is_the_stage_that_works_and_not_one_that_waits(three, loads, more, expected):
    assert verdict(three(*loads, **more)) == expected


def test_a_stage_with_time_to_spare_is_not_blamed_for_a_lack_of_cpu(three):
    report = three((0.01, SHARES), (0.03, {"off_cpu": 0.77}), (0.01, SHARES), refused=(10**6, 0, 0))
    assert report["pipeline"]["text"] == (
        "Lack of CPU limits the rate: lcores 1, 2, 3 waited for one up to 77% of the time. "
        "Lcore 2 has the most work.")


def test_a_cost_beside_an_unseen_lcore_is_doubted(three):
    loads = [(0.2, {})] * 3
    assert "cost-may-be-waiting" in three(*loads, launched=[4])["warning_ids"]
    assert "cost-may-be-waiting" not in three(*loads, launched=[1, 2, 3])["warning_ids"]


def test_stages_and_links_have_their_figures(three):
    ring = {"name": "a", "size": 511, "items": ITEMS, "watched_us": 10**6, "looks": 20,
            "depths": 800, "high_water": 90}
    pipeline = three((0.25, {"off_cpu": 0.5}), (0.5, {}), (0.3, {}), rings=[ring])["pipeline"]
    assert pipeline["stages"][0] == {
        "pid": 7, "lcore": 1, "inputs": ["port0.rx0"], "outputs": ["ring.a"],
        "items_per_second": ITEMS, "ns_per_item": 250000, "busy_share": 0.25, "load": 0.5,
        "limits_rate": False}
    assert pipeline["links"][0] == {
        "from": 1, "from_pid": 7, "to": 2, "to_pid": 7, "via": "ring.a", "items_per_second": ITEMS,
        "mean_depth": 40, "high_water": 90, "size": 511}
    assert one(pipeline["links"], via="ring.b", mean_depth=None)


def test_a_full_ring_that_nobody_is_seen_to_empty_is_the_limit(pmu, tmp_path):
    path = recording(tmp_path / "run.jsonl", [
        *stage(1, 0, 0.2), plugin("ring", end(tx, "a", 1, refused=10**6)),
        ethdev(rx(ITEMS, region=0))], regions=REGIONS)
    assert verdict(pmu.json("report", path)) == ("unknown", [])
    text = pmu("report", path).stdout
    assert "Whatever takes from ring.a limits the rate" in text and "lcore 1 -> ? by ring.a" in text


def test_an_event_device_links_its_ports_and_what_comes_back_counts_once(pmu, tmp_path):
    def port(make, number, packets):
        return make(packets, device="event_sw0", queue=number - 1, region=3 + number, lcore=number)

    path = recording(tmp_path / "run.jsonl", [
        *stage(1, 0, 0.2), *stage(2, 5, 0.95),
        plugin("event", port(tx, 1, ITEMS), port(rx, 1, ITEMS), port(rx, 2, ITEMS),
               port(tx, 2, ITEMS)),
        ethdev(rx(ITEMS, region=0), tx(ITEMS, region=3))], regions=REGIONS)
    report = pmu.json("report", path)
    assert [(link["from"], link["to"], link["via"], link["items_per_second"])
            for link in report["pipeline"]["links"]] == [
        (1, 2, "event_sw0", None), (2, 1, "event_sw0", None)]
    assert [stage["items_per_second"] for stage in report["pipeline"]["stages"]] == [ITEMS, ITEMS]
    assert verdict(report) == ("stage", [2])


def test_lcores_that_each_run_to_completion_are_no_pipeline(pmu, tmp_path):
    def pair(make):
        return make(ITEMS, device="crypto_null0", region=6)

    path = recording(tmp_path / "run.jsonl", [
        *stage(1, 0, 0.99), plugin("crypto", pair(tx), pair(rx)),
        ethdev(rx(ITEMS, region=0), tx(ITEMS, region=3))], regions=REGIONS)
    assert pmu.json("report", path)["pipeline"] == {
        "stages": [], "links": [], "limit": None, "text": None}
    assert "PIPELINE" not in pmu("report", path).stdout


def test_a_rings_mean_depth_is_by_time_and_not_by_looks(pmu, tmp_path):
    path = recording(tmp_path / "run.jsonl", *([plugin("ring", rings=[{
        "name": "a\x1b", "size": 99, "items": 10, "watched_us": 10**6, "looks": looks,
        "depths": looks * depth, "high_water": depth}])] for looks, depth in ((1, 90), (20, 10))))
    assert one(pmu.json("report", path)["rings"], mean_depth=50, high_water=90, items_per_second=10)
    assert "\x1b" not in pmu("report", path).stdout
