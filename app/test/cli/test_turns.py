# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""Sets that take turns, on the real kernel's software events. guest/turns.sh has the PMU's."""

import csv
import io

import pytest
import stored
from ports import EAL
from runs import NOON

# Eighteen events are more than a group holds, on any machine.
SETS = ["{" + ",".join(f"page-faults/name={letter}{i}/" for i in range(6)) + "}"
        for letter in "abc"]


@pytest.fixture(scope="module")
def faulting(pmu, build, tmp_path_factory):
    """The stage "parse" takes 2 page faults for 32 packets, and "forward" 3."""
    run = tmp_path_factory.mktemp("turns")
    pmu("record", "--no-causes", "--sparse", "1", "-e", ",".join(["minor-faults", *SETS]),
        "-o", run, build / "app/test/dpdk-test-known", *EAL, "-m", "64", "--", "4000")
    return run


def totals(report):
    return {region["name"]: region for region in report["region_totals"]}


def test_each_set_gives_the_known_cost_and_says_what_it_saw(pmu, faulting):
    regions = totals(pmu.json("report", faulting))
    for name, faults in ("parse", 2), ("forward", 3):
        region = regions[name]
        assert len(region["sets"]) == 3 and region["unread_calls"] == 0
        assert sum(one["coverage"] for one in region["sets"]) == pytest.approx(1, abs=0.01)
        for one in region["sets"]:
            assert list(one["per_item"].values()) == pytest.approx([faults / 32] * 6, rel=0.02)
        figure, pinned = region["events"]["b3"], region["events"]["minor-faults"]
        assert figure["estimate"] and figure["coverage"] < 1 and figure["p50"] == faults
        assert figure["total"] == pytest.approx(pinned["total"], rel=0.02)
        assert not pinned["estimate"] and "coverage" not in pinned


def test_every_form_of_the_report_says_what_each_saw(pmu, faulting):
    assert "share of the packets that each set saw:" in pmu("report", faulting).stdout
    rows = csv.DictReader(io.StringIO(pmu("report", "--format", "csv", faulting).stdout))
    seen = [float(row["coverage"]) for row in rows
            if (row["name"], row["event"]) == ("parse", "a0")]
    assert seen and all(0 < share < 1 for share in seen)


def test_a_region_that_no_turn_met_is_warned_of(pmu, faulting):
    assert any("turns met few calls of" in warning and "stall" in warning and "parse" not in warning
               for warning in pmu.json("report", faulting)["warnings"])


def test_all_goes_on_with_the_sets_that_count_here(pmu, build, tmp_path):
    report = pmu.json("record", "--no-causes", "-e", "@all", "-o", tmp_path,
                      build / "app/test/dpdk-test-turning", *EAL, "-m", "64", "--vdev=net_null0",
                      "--", "port", "30")
    counted = {one["name"] for one in totals(report)["port0.rx0"].get("sets", [])}
    for name in "@basic", "@cache", "@os":
        assert (name in counted) != any(f"{name} needs" in text for text in report["warnings"])


def test_an_unknown_set_is_refused_with_those_that_there_are(pmu):
    said = pmu("record", "-e", "@all,@caches", "true", status=2).stderr
    assert "Did you mean @cache" in said and "The sets for this CPU are @basic, @cache," in said


def test_a_metric_comes_from_its_own_sets_packets_however_the_run_is_kept(pmu, build, tmp_path):
    def event(index, name, within):
        return {"type": "event", "index": index, "name": name, "pmu": "cpu", "unit": "", "scale": 1,
                "set": within}

    def figure(items, total):
        return {"calls": items // 10, "items": items, "total": total}

    names = [event(16, "cycles", "@basic"), event(17, "instructions", "@basic"),
             event(18, "instructions", "@cache"), event(19, "cache-misses", "@cache"),
             {"type": "region", "id": 0, "name": "work", "spans": []}]
    row = {"type": "figures", "lcore": 1, "region": 0, "calls": 100, "items": 1000,
           "bursts": [10, 100],
           "events": [figure(1000, 50000), *[{}] * 16, figure(900, 90000), figure(900, 180000),
                      figure(100, 40000), figure(100, 200)]}
    batches = [stored.header(), *(
        stored.batch(NOON + i * stored.SECOND, 1, [*names * (i == 0), row]) for i in range(3000)),
        stored.END]
    stored.write(build, tmp_path / "whole", batches)
    stored.write(build, tmp_path / "folded", batches, "128K")
    for folder in "whole", "folded":
        report = pmu.json("report", tmp_path / folder)
        work = totals(report)["work"]
        assert ("folded" in report["warning_ids"]) == (folder == "folded")
        assert work["metrics"] == {"ipc": 2, "cache_mpki": 5}
        assert work["metric_coverage"] == {"ipc": 0.9, "cache_mpki": 0.1}
        assert work["events"]["instructions"]["per_item"] == 220
        assert work["events"]["cache-misses"]["total"] == 2 * work["items"]
