# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""What the library writes into a recording, and into DPDK's trace for each call of a region."""

import errno
import itertools
import json
import subprocess
import time

import pytest
import regions
from test_trace_hook import Run, babeltrace  # noqa: F401


def load(path):
    return [json.loads(line) for line in path.read_text().split("\n")[:-1]]


def of(lines, kind, **wanted):
    return [line for line in lines if line.get("type") == kind and wanted.items() <= line.items()]


def total(lines, key, kind="figures", **wanted):
    return sum(line.get(key, 0) for line in of(lines, kind, **wanted))


@pytest.fixture
def steps(build):
    return build / regions.STEPS


@pytest.fixture
def record(steps, tmp_path):
    def run(words, **settings):
        regions.run(steps, words, RECORD=tmp_path / "new/folder", **settings)
        path, = (tmp_path / "new/folder").iterdir()
        return load(path)

    return run


def test_sixty_stalls_are_all_there_after_sigkill(steps, tmp_path):
    with regions.started(steps, "region=poll stalls=60 wait", RECORD=tmp_path,
                         INTERVAL="30ms") as process:
        planted = [line.split()[1:] for line in regions.until_waiting(process)]
        path, = tmp_path.iterdir()
        # The second interval to end from now on was begun after the last stall.
        done, deadline = time.time_ns(), time.monotonic() + 30
        while not any(line["start_ns"] > done for line in of(load(path), "interval")):
            assert time.monotonic() < deadline
            time.sleep(0.02)
    lines = load(path)
    assert process.returncode == -9 and not of(lines, "end") and len(planted) == 60
    calls = [{**call, "place": "gap" if "after" in call else "idle" if "idle" in call else "busy",
              "ns": call["values"][0] * 1e9 / lines[0]["tsc_hz"]}
             for line in lines for call in line.get("slow", [])]
    for place, slept, start, end in planted:
        # DPDK may know the tsc's rate only to a part in a hundred.
        middle, length = (int(start) + int(end)) / 2, int(end) - int(start)
        found = [call for call in calls if call["place"] == place and call["ns"] > 0.98 * length
                 and call["time_ns"] < middle < call["time_ns"] + call["ns"]]
        assert len(found) == 1, (place, start)
        assert found[0].get("items", 0) == (7 if place == "busy" else 0) and "cpu" in found[0]
        assert slept == "0" or found[0].get("preempted") or of(lines, "lcore", unwatched=1)
    assert total(lines, "calls") == 60 * 300 + 20
    assert total(lines, "stalls") >= 40 and total(lines, "stalls", "gaps") >= 20


def test_a_calls_context_switches_agree_with_its_mark(record):
    lines = record("region=a background=1 " + "calls=3000 stalls=2 " * 20, INTERVAL="10ms",
                   EVENTS="context-switches,page-faults")
    calls = [call for line in lines for call in line.get("slow", [])]
    assert len(calls) > 40
    assert [call for call in calls if (call["values"][1] > 0) != ("preempted" in call)] == []


@pytest.mark.parametrize("ending", [
    "", "cleanup", "fini", "fini cleanup", "cleanup fini", "cleanup sleep=30", "stop calls=9",
    "fork", "reset", "exit_in_handler", "background=1 sleep=30"])
def test_a_normal_exit_loses_nothing(record, ending):
    lines = record(f"region=a calls=500 sleep=25 visitor=70 calls=30 region=b {ending}",
                   INTERVAL="10ms")
    assert lines[0]["version"] == 1 and of(lines, "end") == [lines[-1]]
    assert [line["name"] for line in of(lines, "region")] == ["a", "b"]
    assert total(lines, "calls", region=0, lcore=0) == 530
    assert total(lines, "calls", region=0, lcore=2) == 70
    assert total(lines, "items", region=0) == 1200 and total(lines, "lost", "interval") == 0


def test_each_interval_of_a_busy_lcore_is_whole(record):
    lines = record("region=a background=1 sleep=300", INTERVAL="10ms")
    intervals = of(lines, "interval")
    assert [one["end_ns"] for one in intervals[:-1]] == [one["start_ns"] for one in intervals[1:]]
    assert of(lines, "figures")
    for line in of(lines, "figures"):
        tsc, = line["events"]
        assert line["items"] == 2 * line["calls"] and line["bursts"] == [2, line["calls"]]
        assert sum(tsc["hist"][1::2]) == tsc["calls"] == line["calls"]
        edges = [(bucket, bucket + 1) if bucket < 64 else
                 [(32 + bucket % 32 + step) << (bucket // 32 - 1) for step in (0, 1)]
                 for bucket in itertools.accumulate(tsc["hist"][::2])]
        low, high = (sum(edge[side] * count for edge, count in zip(edges, tsc["hist"][1::2]))
                     for side in (0, 1))
        assert low <= tsc.get("total", 0) < high and edges[-1][0] <= tsc["max"] < edges[-1][1]


def test_events_spans_and_mistakes_are_recorded(record):
    lines = record('region=a"\\é touch=1 calls=1 sleep=30 add=page-faults span=one span=two lap=0 '
                   "lap=0 lap=0 touch=100 lap=1 touch=200 lap=2 touch=400 lap=0 end=1",
                   INTERVAL="10ms")
    assert [(line["index"], line["name"]) for line in of(lines, "event")] == [(0, "page-faults")]
    assert of(lines, "region")[-1] == {
        "type": "region", "id": 0, "name": 'a"\\é', "spans": ["one", "two"]}
    faults = [event for line in of(lines, "figures") for event in line["events"][1:]]
    spans = map(sum, itertools.zip_longest(*(one.get("spans", []) for one in faults), fillvalue=0))
    assert list(spans) == pytest.approx([100, 200], abs=5)
    assert sum(one.get("idle_total", 0) for one in faults) == pytest.approx(410, abs=10)
    assert total(lines, "unmatched", "lcore") == 1


@pytest.mark.parametrize("ending", ["", "fini", "stop"])
def test_a_split_call_has_each_spans_time_and_an_open_one_its_items(record, ending):
    """The long call comes first, so that the rest are neither slow nor a maximum."""
    lines = record("region=a span=one span=two span=three lap=0 sleep=40 split=2 sleep=5 lap=3 "
                   + "split=1 lap=3 " * 50 + f"split=3 split=1 {ending}", INTERVAL="60s")
    figures, = of(lines, "figures")
    tsc, slowest = figures["events"][0], figures["slow"][0]
    assert (figures["calls"], figures["items"], tsc["items"]) == (51, 209, 205)
    assert (slowest["span"], slowest["items"], slowest["preempted"]) == (2, 5, 1)
    assert sum(tsc["spans"]) == tsc["total"] and tsc["spans"][0] > 0
    assert tsc["spans"][1] > lines[0]["tsc_hz"] * 0.039 and tsc["spans"][1] < tsc["max"]


def test_the_sparse_setting_is_told_by_skipped_calls(record):
    lines = record("region=a calls=1000", EVENTS="page-faults", SPARSE=" 10\n", INTERVAL="60s")
    (tsc, faults), = (line["events"] for line in of(lines, "figures"))
    assert (tsc["calls"], faults["calls"], faults["skipped"]) == (1000, 100, 900)


@pytest.mark.parametrize("text, ms, refused", [
    ("250ms", 250, False), (" 2 S\r\n", 2000, False), (".5s", 500, False), ("1.25s", 1250, False),
    ("", 1000, False), ("5", 1000, True), ("9ms", 1000, True), ("3601s", 1000, True),
    ("-1s", 1000, True), ("2s 500ms", 2500, False), ("2s 500", 1000, True),
    ("1s 2s", 1000, True), ("9" * 30 + "s", 1000, True)])
def test_the_interval_is_taken_as_typed_or_refused(steps, tmp_path, text, ms, refused):
    _, err = regions.run(steps, "", RECORD=tmp_path, INTERVAL=text)
    assert load(*tmp_path.iterdir())[0]["interval_ms"] == ms
    assert ("RTE_PMU_INTERVAL takes" in err) == refused


def test_a_recording_never_overwrites_another(steps, tmp_path):
    start = f"start={tmp_path}"
    out, _ = regions.run(steps, ["region=a", "calls=50", start, start, "calls=1", "stop", "stop",
                                 "calls=50", start, "calls=2", "stop", start, "calls=3"])
    assert [int(code) for code in out.split()[1::2]] == [
        0, -errno.EALREADY, 0, -errno.ENOENT, 0, 0, 0]
    assert sorted(total(load(path), "calls") for path in tmp_path.iterdir()) == [1, 2, 3]


def test_a_folder_that_cannot_be_made_is_named_and_the_program_runs(steps, tmp_path):
    (tmp_path / "file").touch()
    _, err = regions.run(steps, "region=a calls=1", RECORD=tmp_path / "file/run")
    assert f"{tmp_path}/file/run: Not a directory" in err


@pytest.mark.parametrize("ending, code, calls", [("file_limit=0", 0, 30), ("", -errno.EFBIG, 0)])
def test_a_full_disk_leaves_whole_lines_and_is_caught_up_with(steps, tmp_path, ending, code, calls):
    out, err = regions.run(
        steps, f"region=a file_limit=100 calls=10 sleep=50 calls=20 sleep=50 {ending} stop",
        RECORD=tmp_path, INTERVAL="10ms")
    assert out == f"stop {code}\n" and (code == 0 or "File too large" in err)
    assert total(load(*tmp_path.iterdir()), "calls") == calls


def test_the_trace_point_has_every_call(steps, tmp_path, babeltrace):  # noqa: F811
    name = "a-name-that-is-longer-than-a-string-in-the-trace"
    out, err = regions.run(
        steps, f"region={name} touch=1 calls=200 begin region=inner begin touch=300 end=5 "
        f"begin sleep=2 end=0 region={name} end=9 cleanup calls=5",
        "--trace=lib.pmu.region", f"--trace-dir={tmp_path}", EVENTS="page-faults")
    run = Run(subprocess.CompletedProcess([], 0, out, err), subprocess.check_output(
        [babeltrace, "--clock-cycles", "--no-delta", tmp_path], text=True, timeout=60))
    calls = [record for record in run.records if hasattr(record, "self")]
    assert [(call.region, call.items) for call in calls] == [
        *[(0, 2)] * 200, (1, 5), (1, 0), (0, 9)]
    busy, slept, outer = calls[-3:]
    assert slept.flags == 3 and outer.flags == 2
    assert outer.self == outer.tsc - busy.tsc - slept.tsc
    faults = [record.val for record in run.records if hasattr(record, "val")]
    assert len(faults) == 203 and 300 <= faults[-3] <= faults[-1] <= 310
    assert name in "".join(getattr(record, "name", "") for record in run.records)
