# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""The figures of dpdk-pmu report, and its formats."""

import csv
import glob
import gzip
import json
import os
import pty
import random
import re
import shutil
import subprocess
import time
import unicodedata

import pytest
import runs
from runs import KEPT, NOON, one, warns

WAYS = {"trace": {"trace": "lib.pmu.*"}, "recording": {"record": True, "INTERVAL": "50ms"},
        "both": {"trace": ".*", "record": True}}


def columns(line):
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in line)


@pytest.fixture(scope="module", params=WAYS)
def known(request, build, pmu, tmp_path_factory):
    before = time.time_ns()
    folder = runs.known(build, tmp_path_factory.mktemp("run"), **WAYS[request.param])
    return {**pmu.json("report", folder), "way": request.param, "during": (before, time.time_ns())}


def test_a_known_workload_gives_its_figures(known):
    assert known["version"] == 1 and len(known["processes"]) == 1
    assert [region["name"] for region in known["region_totals"]] == [
        "forward", "parse", "stall", "inner"]
    for place, key, n in ({"lcore": 0}, "regions", 1), ({"lcore": 1}, "regions", 1), (
            {"lcores": 2}, "region_totals", 2):
        forward, parse = (one(known[key], name=name, **place) for name in ("forward", "parse"))
        assert (forward["calls"], forward["idle_calls"], forward["items"]) == (
            100 * n, 10 * n, 3200 * n)
        faults = parse["events"]["page-faults"]
        assert [faults[key] for key in ("total", "per_item", "p50", "p99", "p999", "max")] == [
            200 * n, 1 / 16, 2, 2, 2, 2]
        assert parse["metrics"] == {"faults_per_million": 62500} and parse["mean_burst"] == 32
        assert forward["events"]["page-faults"]["p50"] == 3
        ticks = forward["events"]["tsc"]
        assert ticks["total"] - ticks["self"] == parse["events"]["tsc"]["total"]
        assert 0 < parse["busy_share"] < forward["busy_share"] < 1


def test_an_lcore_with_no_region_is_not_measured(known):
    assert [(lcore["lcore"], lcore["measured"], lcore["busy_share"] is None)
            for lcore in known["lcores"]] == [(0, True, False), (1, True, False), (2, False, True)]


def test_the_hook_gives_each_counter_its_change(known):
    assert len(known["counters"]) == (0 if known["way"] == "recording" else 4)
    for counter in known["counters"]:
        assert counter["samples"] == 100 and counter["delta"] == counter["last"] - counter["first"]
        if counter["event"] == "page-faults":
            assert counter["p50"] == 3 and 297 <= counter["delta"] < 450


def test_a_stall_and_a_gap_are_listed_with_their_times(known):
    for lcore in 0, 1:
        stall = one(known["slow_calls"], lcore=lcore, region="stall", kind="busy")
        gap = one(known["slow_calls"], lcore=lcore, region="stall", kind="gap")
        # DPDK's figure for the clock's rate is rounded.
        assert stall["duration_ns"] > 59e6 and gap["duration_ns"] > 39e6
        assert stall["preempted"] and stall["events"]["page-faults"] >= 500
        assert gap["preempted"] is True
        assert known["during"][0] < stall["time_ns"] < gap["time_ns"] - 59e6 < known["during"][1]


@pytest.mark.parametrize("run, faults, stall, gap", [
    ("trace", 79, 63008, 40046),
    ("known.jsonl", 78, 61666, 41031),
])
def test_runs_of_version_1_are_still_read(pmu, run, faults, stall, gap):
    report = pmu.json("report", KEPT / run)
    assert {region["name"]: (region["calls"], region["items"],
                             region["events"]["page-faults"]["total"])
            for region in report["region_totals"]} == {
        "forward": (20, 640, faults), "parse": (20, 640, 40), "stall": (2, 2, 1018),
        "inner": (6, 6, 0)}
    assert [(call["kind"], round(call["duration_ns"] / 1e3)) for call in report["slow_calls"]
            if call["lcore"] == 0][:2] == [("busy", stall), ("gap", gap)]
    assert [warning for warning in report["warnings"] if "not on this machine" not in warning] == []


def test_a_version_1_recording_of_the_ethdev_plugin_is_still_read(pmu):
    report = pmu.json("report", KEPT / "ethdev")
    region = one(report["regions"], name="port0.rx0", calls=203, idle_calls=6, items=3232)
    assert {name: (figure["total"], figure["estimate"]) for name, figure in
            region["events"].items()} == {
        "tsc": (127372413, False), "page-faults": (0, True), "context-switches": (1, False)}
    assert [(span["name"], round(span["ns_per_item"])) for span in region["spans"]] == [
        ("receive", 0), ("process", 15570), ("transmit+receive", 516)]
    assert [(queue["direction"], queue["packets"], queue["calls"], round(queue["max_gap_ns"]))
            for queue in report["queues"]] == [
        ("rx", 3232, 108, 50212800), ("tx", 3232, 101, 50113030)]
    assert one(report["ports"], port=0, name="net_pcap0", rx_nombuf=7, imissed=0)
    slowest = one(report["drops"], port=0, rx_nombuf=7)["slow_calls"][0]
    assert slowest == one(report["slow_calls"], span="process", items=32, preempted=True)
    assert round(slowest["duration_ns"]) == 50096140 and len(report["slow_calls"]) == 8
    modules = [row["module"] for row in report["functions"] for _ in range(row["samples"])]
    assert (len(modules), modules.count("librte_mempool.so.23.0")) == (15, 3)
    assert [warning for warning in report["warnings"] if "not on this machine" not in warning] == [
        "page-faults was measured on only some calls, so its figures are estimates."]


def test_a_saved_report_of_version_1_is_still_a_baseline(pmu):
    region, = pmu.json("diff", KEPT / "ethdev/report.json", KEPT / "ethdev")["regions"]
    assert {name: event["change"] for name, event in region["events"].items()} == pytest.approx(
        {"time": 0, "page-faults": 0, "context-switches": 0}, abs=1e-9)


def call(end, region, ticks, inner=0, items=1, cycles=None):
    return [(end, "region", region, 0 if items else 1, items, ticks, ticks - inner),
            *([] if cycles is None else [(end, "cost", 0, cycles)])]


def test_only_time_outside_every_call_is_a_gap(pmu, tmp_path):
    """c runs from 3000 to 9000, round two calls of b."""
    runs.trace(tmp_path, call(2000, 0, 500) + call(4000, 1, 100) + call(8000, 1, 100) +
               call(9000, 2, 6000, inner=200) + call(9800, 0, 500))

    def gaps(*options):
        return [(gap["region"], gap["time_ns"] - NOON + 1000, gap["duration_ns"])
                for gap in pmu.json("report", tmp_path, *options)["slow_calls"]
                if gap["kind"] == "gap"]

    assert gaps() == [("a", 2000, 1000), ("c", 9000, 300)]
    assert gaps("--region", "b") == [] and gaps("--to", "7500ns") == [("a", 2000, 1000)]


def test_what_a_trace_of_idle_calls_does_not_tell_is_null(pmu, tmp_path):
    region, = pmu.json("report", runs.trace(tmp_path, call(2000, 0, 50, items=0)))["regions"]
    assert {key for key, value in region["events"]["tsc"].items() if value is None} == {
        "per_item", "self_per_item", "p50", "p99", "p999", "max", "overhead"}


def test_a_counter_with_no_steps_has_no_rate(pmu, tmp_path):
    report = pmu.json("report", runs.trace(tmp_path, [(2000, "read", 0, 7)]))
    assert one(report["counters"], samples=1, first=7, last=7, delta=0, per_second=None, p50=None)


def test_percentiles_and_the_slowest_of_many_calls_are_right(pmu, tmp_path):
    rng = random.Random(6)
    costs = [int(rng.lognormvariate(8, 1.5)) + 1 for _ in range(6000)]
    pauses = [int(rng.lognormvariate(8, 1.5)) + 1 for _ in costs]
    records, now = [], 1000
    for cost, pause in zip(costs, pauses):
        now += pause + cost
        records += call(now, 0, cost, items=4, cycles=2 * cost)
    report = pmu.json("report", runs.trace(tmp_path, records))
    region, = report["regions"]
    ticks, ranked = region["events"]["tsc"], sorted(costs)
    assert (ticks["total"], ticks["max"]) == (sum(costs), max(costs))
    assert [ticks["p50"], ticks["p99"], ticks["p999"]] == pytest.approx(
        [ranked[2999], ranked[5939], ranked[5993]], rel=1 / 64)
    assert region["busy_share"] == pytest.approx(sum(costs) / (sum(costs) + sum(pauses[1:])))
    assert [slow["duration_ns"] for slow in report["slow_calls"]] == sorted(
        costs + pauses[1:], reverse=True)[:200]
    standout, = next(slow for slow in report["slow_calls"] if slow["kind"] == "busy")["standouts"]
    assert (standout["value"], standout["usual"]) == (
        2 * max(costs), region["events"]["cycles"]["p50"])


@pytest.mark.parametrize("options, calls", [
    ([], {"a": 5, "b": 5}),
    (["--region", "b"], {"b": 5}),
    (["--region=[ab]", "--lcore", "0, 1-3"], {"a": 5, "b": 5}),
    (["--lcore", "0"], {}),
    (["--from", "2.5s", "--to", "6500 ms"], {"a": 2, "b": 2}),
    (["--from", "13:00:07.5"], {"a": 2, "b": 1}),
])
def test_filters_choose_the_calls(pmu, tmp_path, options, calls):
    runs.trace(tmp_path, [record for s in range(1, 11) for record in call(s * 10**9, s % 2, 9)])
    report = pmu.json("report", tmp_path, *options, env={"TZ": "CET-1"})
    assert {region["name"]: region["calls"] for region in report["regions"]} == calls
    assert warns(report, "passes the filters") == (not calls)


@pytest.mark.parametrize("start, calls, warned", [
    ("3:00", 3, True), ("2026-01-02 3:00", 1, False), ("2026-01-01T19:00:00.5", 2, False),
    ("19:00", 2, False), ("11:00", 3, False)])
def test_a_time_of_day_in_a_long_run_is_on_the_right_day_or_warned_of(pmu, tmp_path, start, calls,
                                                                      warned):
    runs.trace(tmp_path, [call(hours * 3600 * 10**9, 0, 9)[0] for hours in (1, 10, 20)])
    report = pmu.json("report", tmp_path, "--from", start, env={"TZ": "UTC"})
    assert (report["regions"][0]["calls"], warns(report, '"2026-01-01 ')) == (calls, warned)


@pytest.mark.parametrize("options, words", [
    (["--to", "9999-01-01 0:00"], "--to takes"),
    (["--lcore", "3-1"], "--lcore takes"), (["--from", "1,5s"], "--from takes"),
    (["--from", "2s", "--to", "1s"], "earlier than"), (["--format", "xml"], "--format takes"),
])
def test_a_bad_option_is_refused(pmu, options, words):
    assert words in pmu("report", KEPT / "trace", *options, status=2).stderr


def test_recordings_of_several_processes_are_merged(pmu, tmp_path):
    header, *lines = runs.kept_lines()
    for pid in 1, 2:
        runs.write(tmp_path / f"{pid}.jsonl", [{**header, "pid": pid}, *lines])
    report = pmu.json("report", tmp_path)
    assert one(report["region_totals"], name="parse", lcores=4)["items"] == 4 * 320
    assert one(report["regions"], name="parse", pid=2, lcore=1)["items"] == 320


def test_shares_and_rates_are_of_the_time_that_was_measured(pmu, tmp_path):
    lines = [{"format": "dpdk-pmu", "version": 1, "tsc_hz": 1000, "time_ns": NOON},
             {"type": "region", "id": 0, "name": "a"}]
    for start, end, lcore, busy in (0, 1, 0, 500), (1, 11, 1, 1000), (11, 21, 1, 3000):
        lines += [{"type": "interval", "start_ns": NOON + start * 10**9,
                   "end_ns": NOON + end * 10**9, "lines": 2},
                  {"type": "lcore", "lcore": lcore, "elapsed": (end - start) * 1000},
                  {"type": "figures", "lcore": lcore, "region": 0, "calls": 1, "items": 100,
                   "events": [{"calls": 1, "items": 100, "total": busy}]}]
    path = runs.write(tmp_path / "a.jsonl", lines)
    for options, shares, rate in ([], [0.5, 0.2], 15), (["--from=2s", "--to=7s"], [None, 0.1], 10):
        report = pmu.json("report", path, *options)
        assert [lcore["busy_share"] for lcore in report["lcores"]] == pytest.approx(shares)
        assert report["region_totals"][0]["items_per_second"] == pytest.approx(rate)


@pytest.mark.parametrize("shift_ms, processes", [(0, 1), (100, 1), (1000, 2), (-1000, 2)])
def test_a_trace_is_counted_unless_its_process_has_a_recording(pmu, tmp_path, shift_ms, processes):
    lines = runs.kept_lines()
    shift = (pmu.json("report", KEPT / "trace")["start_ns"] - lines[0]["time_ns"] - 1000 +
             shift_ms * 10**6)
    shutil.copytree(KEPT / "trace", tmp_path / "trace")
    runs.write(tmp_path / "a.jsonl", [
        {key: value + shift if key.endswith("_ns") else value for key, value in line.items()}
        for line in lines])
    assert one(pmu.json("report", tmp_path)["region_totals"], name="parse")["calls"] == (
        20 * processes)


@pytest.mark.parametrize("mode, words", [("overwrite", "wrapped"), ("discard", "was full")])
def test_a_buffer_that_wraps_or_fills_keeps_its_names_and_is_warned_of(pmu, build, tmp_path, mode,
                                                                       words):
    report = pmu.json("report", runs.known(build, tmp_path, trace="lib.pmu.*", options=[
        "--trace-bufsz=8K", f"--trace-mode={mode}"]))
    warning, = (warning for warning in report["warnings"] if words in warning)
    assert " lcores 0-1 " in warning
    parse = one(report["regions"], name="parse", lcore=1)
    assert 0 < parse["calls"] < 100 and parse["events"]["page-faults"]["per_item"] == 1 / 16


@pytest.mark.parametrize("way", ["trace", "recording"])
def test_sparse_figures_are_marked_as_estimates(pmu, build, tmp_path, way):
    report = pmu.json("report", runs.known(build, tmp_path, "400", SPARSE=4, **WAYS[way]))
    events = one(report["region_totals"], name="parse")["events"]
    assert events["page-faults"]["estimate"] and not events["tsc"]["estimate"]
    assert events["page-faults"]["total"] == pytest.approx(1600, rel=0.02)
    assert warns(report, "estimates")


@pytest.mark.parametrize("kind, key, words", [
    ("samples", "lost", "samples. Use a longer period"), ("samples", "throttled", "throttled"),
    ("interval", "lost", "intervals were lost"), ("figures", "unread_calls", "could not read"),
    ("lcore", "unmatched", "could not be measured"), ("lcore", "unwatched", "Preemptions"),
])
def test_a_doubt_in_a_recording_is_warned_of(pmu, tmp_path, kind, key, words):
    lines = [{**line, key: 1} if line.get("type") == kind else line for line in runs.kept_lines()]
    assert warns(pmu.json("report", runs.write(tmp_path / "a.jsonl", lines)), words)


@pytest.mark.parametrize("keys, words", [
    ({"throttled": 2, "throttled_ns": 3000000}, "throttled for 12000 us, which biases it. Use a"),
    ({"throttled": 2, "throttled_ns": 3000000, "nohz_full": True}, "biases it. On a nohz_full CPU"),
    ({"waited_ns": 250000}, "no counter for 1000 us"),
])
def test_time_without_samples_is_added_up_and_explained(pmu, tmp_path, keys, words):
    lines = [{**line, **keys} if line.get("type") == "samples" else line
             for line in runs.kept_lines()]
    assert sum(line.get("type") == "samples" for line in lines) == 4
    report = pmu.json("report", runs.write(tmp_path / "a.jsonl", lines))
    assert [words in text for text in report["warnings"] if text.startswith("Sampling")] == [True]


def test_functions_are_named_in_the_program_and_its_libraries(pmu, build, tmp_path):
    def named(*options):
        report = pmu.json("report", tmp_path, "--lcore=0", *options)
        return report, {(function["function"], function["module"].split(".")[0])
                        for function in report["functions"] if function["samples"] >= 20}

    runs.known(build, tmp_path, "10", record=True, SAMPLE="cpu-clock/500000")
    both = {("spin_in_the_program", "dpdk-test-known"), ("rte_delay_us_block", "librte_eal")}
    assert both <= named()[1]

    # As on another machine, which has some other build in the program's place.
    path, = tmp_path.glob("*.jsonl")
    path.write_text(path.read_text().replace(str(build / "app/test"), str(tmp_path / "bin")))
    (tmp_path / "bin").mkdir()
    shutil.copy(pmu.path, tmp_path / "bin/dpdk-test-known")
    report, functions = named()
    assert ("[unknown]", "dpdk-test-known") in functions and warns(report, "is not the build")
    assert both <= named("--symbols", build / "app/test")[1]


NAMES = {  # And how a cell of CSV has each.
    "<script>alert(1)</script>": None, 'a "b", c; d': None, "größe 包": None, "%s%n": None,
    "=1+1": "'=1+1", " @x": "' @x", "\x1b[2J\r\n\t\x7f": r"\x1b[2J\x0d\x0a\x09\x7f",
    "\x9b\u202e": r"\u009b\u202e", "包" * 42: None, "w" * 127: None,
}


@pytest.mark.parametrize("way", ["trace", "recording"])
def test_names_stay_text(pmu, build, tmp_path, way):
    runs.known(build, tmp_path, "1", *NAMES, **WAYS[way])
    text, table, document = (
        pmu("report", "--all", tmp_path, "--format", form, env={"LC_ALL": "C"}).stdout
        for form in ("text", "csv", "json"))
    assert [region["name"] for region in json.loads(document)["region_totals"]][4:] == list(NAMES)
    rows = list(csv.reader(table.splitlines()))
    assert len({len(row) for row in rows}) == 1
    assert {cell or name for name, cell in NAMES.items()} <= {row[3] for row in rows}
    assert document.isascii() and "größe 包" in text and r"\x1b[2J" in text
    for name in NAMES:
        text += pmu("report", "--region", glob.escape(name), tmp_path, env={"LC_ALL": "C"}).stdout
    for line in (text + table).split("\n"):
        assert line.isprintable()
    assert max(map(columns, text.splitlines())) <= 100


def test_the_text_has_units_and_times_of_day(pmu):
    text = pmu("report", "--all", KEPT / "trace", env={"TZ": "UTC"}).stdout
    for line in (r"lcore all: 640 packets, .* busy, burst 32, 20 calls, 2 idle, 0 lost the CPU",
                 r"time( +[\d.]+ [nu]s){6} +-", r"2 +not measured \(no region\)",
                 r"13:27:39.991349 +63.0 ms +lcore 0 +stall, 1 packet, lost its CPU",
                 r".* forward, 32 packets, 13 page-faults \(usually 3\), 153 us"):
        assert re.search(rf"^ +{line}$", text, re.MULTILINE), line


def test_csv_has_the_figures_of_json(pmu):
    report = pmu.json("report", KEPT / "trace")
    rows = list(csv.DictReader(pmu("report", KEPT / "trace", "--format=csv").stdout.splitlines()))
    for region in report["regions"] + report["region_totals"]:
        for event, figure in region["events"].items():
            row = one(rows, name=region["name"], lcore=str(region.get("lcore", "all")), event=event)
            for key in "scale", "total", "per_item", "p50", "p99", "p999", "max":
                assert float(row[key]) == pytest.approx(figure[key])
    assert one(rows, kind="counter", lcore="all", event="page-faults")["delta"] == "144"


@pytest.mark.parametrize("way", ["plain", "gzip", "pipe"])
def test_long_work_shows_progress_on_a_terminal_only(pmu, tmp_path, way):
    header, *lines = runs.kept_lines()
    path = runs.write(tmp_path / "a.jsonl", [header, *lines * 400])
    if way == "gzip":
        path.write_bytes(gzip.compress(path.read_bytes(), 0))

    def slowly(stderr):
        """Each read takes 20 ms more, and there are over 40."""
        return subprocess.run(
            ["strace", "-o", os.devnull, "-e", "trace=read", "-e", "inject=read:delay_exit=20000",
             pmu.path, "report", "-" if way == "pipe" else path],
            input=path.read_bytes() if way == "pipe" else b"", stdout=subprocess.PIPE,
            stderr=stderr, timeout=60)

    quiet = slowly(subprocess.PIPE)
    if b"strace:" in quiet.stderr:
        pytest.skip("strace may not trace here")
    terminal, line = pty.openpty()
    assert slowly(line).stdout == quiet.stdout and quiet.stderr == b""
    os.close(line)
    shown = os.read(terminal, 1 << 16)
    os.close(terminal)
    assert re.fullmatch(rb"(\rReading: %s\d+ MiB){2,}\r\x1b\[K" % (
        b"" if way == "pipe" else rb" *\d+% of "), shown)
