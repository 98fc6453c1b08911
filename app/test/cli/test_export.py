# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""dpdk-pmu export, on real runs."""

import collections
import csv
import json

import pytest
import regions
from runs import write

NASTY = '=<script>"a,b";\x1b é'
STEPS = ["region=warm", "begin", "touch=1", "end=0", "region=outer", "begin", f"region={NASTY}",
         "begin", "touch=50", "end=5", "calls=3", "region=outer", "sleep=3", "end=7",
         "region=all", "everywhere"]


@pytest.fixture(scope="module")
def run(build, tmp_path_factory):
    """A recording with samples, and a trace, of one process."""
    folder = tmp_path_factory.mktemp("a run")
    regions.run(build / regions.STEPS, STEPS + ["region=stalls", "stalls=12", "cleanup"],
                "--trace=lib.pmu.*", f"--trace-dir={folder}", "--trace-bufsz=4M",
                EVENTS="page-faults", RECORD=folder, SAMPLE="cpu-clock/100000")
    return folder


@pytest.fixture(scope="module")
def hook(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("hook")
    regions.run(build / "app/test/dpdk-test-trace",
                "read=0 touch=1 read=0 touch=100 read=0 read=1", "--trace=lib.pmu.*",
                f"--trace-dir={folder}", EVENTS="page-faults")
    return folder


def rows(pmu, *words):
    return list(csv.DictReader(pmu("export", "--format=csv", *words).stdout.splitlines()))


def timeline(pmu, *words):
    """The events, each with its track's name."""
    events = json.loads(pmu("export", "--format=perfetto", *words).stdout)["traceEvents"]
    tracks = {one["tid"]: one["args"]["name"] for one in events if one["name"] == "thread_name"}
    return [{**one, "track": tracks.get(one.get("tid"))} for one in events if one["ph"] != "M"]


def test_csv_has_each_read_and_each_failure(pmu, hook):
    *reads, failure = rows(pmu, hook)
    assert [(row["kind"], row["name"], row["error"]) for row in reads] == \
        [("read", "page-faults", "")] * 3
    assert int(reads[2]["value"]) - int(reads[1]["value"]) == 100
    assert (failure["kind"], failure["value"], failure["error"]) == ("error", "", "22")


def test_csv_of_the_trace_and_of_the_recording_add_up_to_the_report(pmu, run):
    sums, report = collections.Counter(), pmu.json("report", run)
    for row in rows(pmu, run):
        sums[row["kind"], "items"] += int(row["items"] or 0)
        if row["name"] == "page-faults" and row["flags"][:4] != "idle" or row["kind"] == "sample":
            sums[row["kind"]] += int(row["value"])
    assert sums["call", "items"] == sums["interval", "items"] == \
        sum(region["items"] for region in report["regions"])
    assert 100 <= sums["cost"] == sums["total"] == sum(
        region["events"]["page-faults"]["total"] for region in report["regions"]
        if region["calls"])
    assert 0 < sums["sample"] == sum(function["samples"] for function in report["functions"])


def test_csv_keeps_a_name_as_text_and_follows_the_filters(pmu, run):
    calls = [row for row in rows(pmu, run, "--region", NASTY) if row["kind"] == "call"]
    assert [(row["name"], row["items"]) for row in calls] == \
        [("'=<script>\"a,b\";\\x1b é", items) for items in "5222"]
    assert {row["lcore"] for row in rows(pmu, run, "--lcore=1")} == {"1"}
    assert rows(pmu, run, "--from=1h") == []


def test_the_timeline_has_each_call_on_its_lcores_track(pmu, run):
    calls = [event for event in timeline(pmu, run) if event.get("cat") == "call"]
    inner, outer = (next(one for one in calls if one["name"] == name) for name in (NASTY, "outer"))
    assert inner["args"]["page-faults"] == 50 and outer["args"]["packets"] == 7
    assert outer["ts"] < inner["ts"] < outer["ts"] + outer["dur"] - inner["dur"]
    assert 3e3 <= outer["dur"] < 3e7
    assert collections.Counter(one["track"] for one in calls if one["name"] == "all") == \
        {"lcore 0": 1, "lcore 1": 2}


def test_the_timeline_graphs_a_counters_change(pmu, hook):
    events = timeline(pmu, hook)
    assert [one["args"]["value"] for one in events if one["name"] == "lcore 0 page-faults"][1:] == \
        [100, 0]
    assert [one["track"] for one in events if one["ph"] == "i"] == ["lcore 0"]


def test_slices_that_cross_get_a_track_each_and_drops_a_graph(pmu, tmp_path):
    slow = [{"time_ns": start, "cpu": 0, "values": [ticks]}
            for start, ticks in [(1000, 5000), (2000, 1000), (4000, 5000)]]
    lines = [{"format": "dpdk-pmu", "version": 1, "pid": 7, "tsc_hz": 10**9, "time_ns": 0},
             {"type": "region", "id": 0, "name": "r"},
             {"type": "interval", "start_ns": 0, "end_ns": 10**9},
             {"type": "figures", "lcore": 3, "region": 0, "calls": 1, "items": 8, "slow": slow,
              "events": [{"calls": 1, "items": 8, "total": 80}]},
             {"type": "source", "name": "ethdev",
              "data": {"ports": [{"port": 2, "name": "p", "imissed": 9}]}}, {"type": "end"}]
    write(tmp_path / "a.jsonl", lines)
    events = timeline(pmu, tmp_path)
    assert [(one["ts"], one["dur"], one["track"]) for one in events if one["ph"] == "X"] == \
        [(1, 5, "lcore 3"), (2, 1, "lcore 3"), (4, 5, "lcore 3, overlapping")]
    for name, value in [("port 2 imissed", 9), ("lcore 3 r: ns/packet", 10)]:
        assert [(one["ts"], one["args"]["value"]) for one in events if one["name"] == name] == \
            [(0, value), (1e6, 0)]
    assert [(row["port"], row["name"], row["value"]) for row in rows(pmu, tmp_path)
            if row["kind"] == "drops"] == [("2", "imissed", "9")]


def test_folded_stacks_have_every_sample(pmu, run):
    text = pmu("export", "--format=folded", run).stdout
    lines = [line.rsplit(" ", 1) for line in text.splitlines()]
    assert all(stack.startswith("dpdk-test-regions;lcore ") for stack, _ in lines)
    assert sorted((stack.split(";")[-1], int(count)) for stack, count in lines) == sorted(
        (one["function"], one["samples"]) for one in pmu.json("report", run)["functions"])


@pytest.mark.parametrize("name, form",
                         [("a.CSV", "csv"), ("a.folded", "folded"), ("a", "perfetto")])
def test_a_files_ending_chooses_the_format(pmu, run, tmp_path, name, form):
    assert pmu("export", run, "-o", tmp_path / name).stdout == ""
    assert (tmp_path / name).read_text() == pmu("export", run, "--format", form).stdout


def test_a_refusal_leaves_files_as_they_were(pmu, run, hook, tmp_path):
    kept = tmp_path / "kept"
    kept.write_text("kept")
    for words, output, message in [([tmp_path / "none"], kept, "No such file"),
                                   ([hook, "--format=folded"], kept, "--sample"),
                                   ([run, "--format=folded", "--region=a"], kept, "no --region"),
                                   ([run], next(run.glob("*.jsonl")), "part of the run"),
                                   ([hook], next(hook.glob("*/metadata")), "part of the run")]:
        before = output.read_bytes()
        assert message in pmu("export", *words, "-o", output, status=2).stderr
        assert output.read_bytes() == before


def test_a_full_disk_is_an_error(pmu, run):
    assert "No space" in pmu("export", run, "-o", "/dev/full", status=2).stderr
