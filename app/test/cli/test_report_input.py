# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""What dpdk-pmu reads: traces as babeltrace does, each form of RUN, and damaged input."""

import csv
import gzip
import json
import lzma
import os
import random
import re
import shutil
import subprocess
import tarfile

import pytest
import regions
import runs
from runs import KEPT, NOON, one, warns
from test_trace_hook import Run, babeltrace  # noqa: F401

RECORDING = (KEPT / "known.jsonl").read_bytes()
FLAGS = {"idle": 1, "preempted": 2, "unread": 4, "sparse": 8, "busy": 0}


def exported(pmu, folder):
    records = []
    for row in csv.DictReader(pmu("export", folder, "--format=csv").stdout.splitlines()):
        call = [int(row["items"]), sum(FLAGS[flag] for flag in row["flags"].split("|"))
                ] if row["kind"] == "call" else []
        records.append((int(row["lcore"]), int(row["stamp"]), row["kind"], row["name"],
                        int(row["value"] or row["error"]), *call))
    return sorted(records, key=lambda record: record[0])


def printed(program, folder):
    """The same from babeltrace, and how many records are other libraries'."""
    text = subprocess.check_output([program, "--clock-cycles", "--no-delta", folder], text=True,
                                   errors="replace", timeout=60)
    run = Run(subprocess.CompletedProcess([], 0, "", ""), text)
    events, records = run.names(), []
    # Run keeps only the last word of a point's name.
    names = {record.index: record.name for record in run.of("region") if hasattr(record, "name")}
    for r in run.records:
        if r.point in ("read", "cost", "error"):
            records.append((r.stream, r.time, r.point, events[r.index],
                            r.errnum if r.point == "error" else r.val))
        elif hasattr(r, "items"):
            records.append((r.stream, r.time, "call", names[r.region], r.tsc, r.items,
                            r.flags & 0xf))
    return sorted(records, key=lambda record: record[0]), text.count("\n") - len(run.records)


@pytest.mark.parametrize("source", ["native", "kept", "arm64", "riscv64", "ppc64le"])
def test_every_record_is_what_babeltrace_prints(pmu, build, babeltrace, tmp_path,  # noqa: F811
                                                source):
    folder = KEPT / "trace" if source == "kept" else tmp_path / source
    if source == "native":
        runs.known(build, folder, trace=".*", EVENTS="page-faults,no-such-event,task-clock")
    elif source != "kept":
        with tarfile.open(KEPT / "guests.tar.xz") as archive:
            archive.extractall(tmp_path)
    records, others = printed(babeltrace, folder)
    assert len(records) > 100 and others > 10
    assert exported(pmu, folder) == records


def test_time_goes_on_across_the_wraps_of_the_stamp(pmu, babeltrace, tmp_path):  # noqa: F811
    first = 2**48 - 50
    steps = [10, 49, 50, 51, 2**47, 2**48 + 60, 2**48 + 2**47, 2**49 + 7]
    runs.trace(tmp_path, [(first + step, "read", 0, 3 * step) for step in steps], first=first)
    assert exported(pmu, tmp_path) == printed(babeltrace, tmp_path)[0]
    report = pmu.json("report", tmp_path)
    assert (report["start_ns"], report["end_ns"]) == (NOON, NOON + steps[-1])
    assert report["counters"][0]["per_second"] == pytest.approx(3e9) and not report["warnings"]


def test_a_clock_that_is_past_48_bits_gives_the_right_time_of_day(pmu, tmp_path):
    first = 5 * 2**48 + 12345
    runs.trace(tmp_path, [(first + 700, "region", 0, 0, 1, 200, 200)], first=first)
    assert pmu.json("report", tmp_path)["slow_calls"][0]["time_ns"] == NOON + 500


def test_the_layout_of_records_comes_from_the_metadata(pmu, tmp_path):
    metadata = runs.trace(tmp_path, []) / "metadata"
    metadata.write_text(re.sub(r"(uint64_t index;)(\s*)(uint64_t val;)", r"\3\2\1",
                               metadata.read_text()).replace("byte_order = le", "byte_order = be"))
    (tmp_path / "channel0_1").unlink()
    (tmp_path / "channel0_0").write_bytes(runs.stream(7, [(5, "read", 40, 3)], order=">"))
    assert one(pmu.json("report", tmp_path)["counters"], lcore=7, event="event 3")["last"] == 40


@pytest.fixture
def kept(tmp_path):
    return shutil.copytree(KEPT / "trace", tmp_path / "my runs/rte-2026-03-01-PM-01-00-00")


@pytest.mark.parametrize("form", ["{}", "{}/", "{}//", "{}/..", "{}/../", "{}/../..", "{}/metadata",
                                  "{}/channel0_2", ".", "metadata", "../../link"])
def test_a_run_can_be_named_in_any_way(pmu, kept, form):
    (kept / "../../link").symlink_to(kept)
    shutil.copy(kept / "channel0_1", kept / "channel0_1.bak")
    assert pmu.json("report", form.format(kept), cwd=kept)["regions"] == pmu.json(
        "report", KEPT / "trace")["regions"]


@pytest.mark.parametrize("older", ["rte-2026-03-01-PM-12-59-00", "z-2026-03-01-AM-11-00-00", "z"])
def test_the_newest_trace_is_taken_and_named(pmu, kept, older):
    runs.trace(kept.parent / older, [])
    if older == "z":
        os.utime(kept.parent / "z/metadata", (0, 0))
    done = pmu("report", kept.parent, "--format=json")
    assert json.loads(done.stdout)["trace"] == str(kept) and f"{kept}, the newest" in done.stderr


def test_a_stream_that_is_cut_gives_its_whole_records(pmu, tmp_path):
    path = runs.trace(tmp_path, [(2000 + i, "read", 0, i) for i in range(4)]) / "channel0_0"
    whole = path.read_bytes()
    for size in range(0, len(whole), 5):
        path.write_bytes(whole[:size])
        report = pmu.json("report", tmp_path)
        assert sum(counter["samples"] for counter in report["counters"]) == max(size - 88, 0) // 24
        assert warns(report, f"{path} is cut short") or (size - 88) % 24 == 0, size


@pytest.mark.parametrize("tail, words", [
    (bytes(24), "is torn"), (b"\xff" * 24, "is torn"),
    (runs.stream(1, [(2000, "read", 0, 99)])[56:], "is torn"),
    (runs.stream(1, [(10**6 + 1, "read", 0, 0)])[56:], "torn records"),
], ids=["zeros", "no such id", "an older record", "an older value"])
def test_a_stream_that_is_torn_gives_its_whole_records(pmu, tmp_path, tail, words):
    path = runs.trace(tmp_path, [(3000, "read", 0, 10), (10**6, "read", 0, 30)]) / "channel0_0"
    path.write_bytes(path.read_bytes() + tail)
    report = pmu.json("report", tmp_path)
    assert one(report["counters"], samples=2, delta=20) and warns(report, words)


def test_a_change_leaves_out_restarts_and_failed_reads(pmu, tmp_path):
    report = pmu.json("report", runs.trace(tmp_path, [
        (2000, "read", 0, 10), (2100, "read", 0, 15), (2200, "error", 0, 16),
        (2300, "read", 0, 100), (2400, "read", 0, 102), (2500, "start", 1, 0, 1, 2500, NOON + 1500),
        (2600, "read", 0, 0), (2700, "read", 0, 1)]))
    assert one(report["counters"], samples=6, delta=8, errors=1) and warns(report, "not always")


def test_a_recording_that_is_cut_gives_its_whole_lines(pmu, tmp_path):
    path = tmp_path / "a.jsonl"
    for size in range(RECORDING.index(b"\n"), len(RECORDING) - 2, 211):
        path.write_bytes(RECORDING[:size])
        whole = runs.kept_lines()[:RECORDING[:size + 1].count(b"\n")]
        report = pmu.json("report", path)
        assert sum(region["calls"] for region in report["regions"]) == sum(
            line.get("calls", 0) for line in whole if line.get("type") == "figures")
        assert warns(report, f"{path} is cut short") or warns(report, f"{path} has no end")


@pytest.mark.parametrize("new, words", [
    (b'{"type":"figu\n', "damaged lines"), (b"\0\0\0\n", "damaged lines"),
    (b'{"type":"figures","lcore":0,"region":1,"calls":-1,"events":[{}]}\n', "damaged lines"),
    (b'{"type":"Figures"}\n', "does not know"), (b"", "lack some of their lines"),
])
def test_a_damaged_line_costs_only_itself(pmu, tmp_path, new, words):
    (tmp_path / "a.jsonl").write_bytes(
        re.sub(rb'\{"type":"figures","lcore":0,"region":1,.*\n', lambda _: new, RECORDING))
    report = pmu.json("report", tmp_path)
    assert [region["calls"] for region in report["region_totals"]] == [20, 10, 2, 6]
    assert warns(report, words)


@pytest.mark.parametrize("name", ["known.jsonl", "trace/metadata"])
@pytest.mark.parametrize("change", [
    lambda text: b"\xef\xbb\xbf" + text, lambda text: text.replace(b"\n", b"\r\n"),
    lambda text: b"\n" + text.replace(b"\n", b" \n\n"), bytes.rstrip,
], ids=["BOM", "CRLF", "blank lines", "no last newline"])
def test_a_file_that_an_editor_has_saved_gives_the_same_report(pmu, tmp_path, name, change):
    path = shutil.copytree(KEPT, tmp_path / "copy") / name
    before = pmu("report", path).stdout
    path.write_bytes(change(path.read_bytes()))
    assert pmu("report", path).stdout == before


def test_a_trace_with_no_pmu_records_says_how_to_turn_them_on(pmu, build, tmp_path):
    regions.run(build / "app/test/dpdk-test-trace", [], "--no-shconf", "--trace=lib.eal.*",
                f"--trace-dir={tmp_path}")
    error = pmu("report", tmp_path, status=2).stderr
    assert "no PMU records" in error and "--trace='lib.pmu.*'" in error


def grown(path, size):
    path.write_bytes(RECORDING)
    os.truncate(path, size)


def text_of(text):
    return lambda path: path.write_text(text)


def bytes_of(data):
    return lambda path: path.write_bytes(data)


def many(path, pattern):
    for i in range(4097):
        (path.parent / pattern.format(i)).touch()


def lines_of(lines):
    return lambda path: runs.write(path, runs.kept_lines()[:1] + lines)


BAD = {
    "No such file": ("metadata", os.unlink),
    "does not start as": ("metadata", text_of("hello")),
    "cut short": ("metadata", text_of(runs.METADATA[:runs.METADATA.index("lib.pmu.read") + 15])),
    "lacks the clock": ("metadata", text_of("/* CTF 1.8 */")),
    "newer dpdk-pmu": ("a.jsonl", bytes_of(RECORDING.replace(b'"version":1', b'"version":3'))),
    "trace has version 2": ("channel0_4", bytes_of(runs.stream(
        runs.NOT_AN_LCORE, [(1, "start", 2, 0, 0, 1, 1)], b"pmu-names"))),
    "a second recording": ("a.jsonl", bytes_of(RECORDING * 2)),
    "larger than the limit of 16 MiB": ("metadata", lambda path: grown(path, 1 << 36)),
    "longer than the limit of 16 MiB": ("a.jsonl", lambda path: grown(path, 1 << 36)),
    "limit of 128 fields": ("metadata", text_of(
        runs.METADATA.replace("uint64_t in;", "uint64_t in;" * 129, 1))),
    "limit of 4096 streams": ("", lambda path: many(path / "x", "channel0_{}")),
    "limit of 4096 recordings": ("", lambda path: many(path / "x", "{}.jsonl")),
    "more than 4096 lcores": ("a.jsonl", lines_of(
        [{"type": "lcore", "lcore": i} for i in range(4097)])),
    "more than 128 different events": ("a.jsonl", lines_of(
        [{"type": "event", "index": 0, "name": str(i), "unit": "", "scale": 1}
         for i in range(128)])),
}


@pytest.mark.parametrize("cause", BAD)
def test_bad_input_is_refused_with_its_file_and_cause(pmu, kept, cause):
    name, spoil = BAD[cause]
    spoil(kept / name)
    done = pmu("report", kept, status=2, timeout=20)
    assert f"{kept / name}: " in done.stderr and cause in done.stderr and not done.stdout
    shutil.rmtree(kept)  # Some of these files look very large.


STRAY = {
    "not a regular file": lambda path: path.symlink_to("/dev/zero"),
    "first line is not": text_of("lcore,calls\n"),
    "compressed with xz": bytes_of(lzma.compress(RECORDING)),
    "damaged or cut short": bytes_of(gzip.compress(RECORDING)[:12]),
    "UTF-16": bytes_of(RECORDING.decode().encode("utf-16")),
    "on each line": text_of(json.dumps(runs.kept_lines()[0], indent=2)),
}


@pytest.mark.parametrize("cause", STRAY)
def test_a_file_that_is_no_recording_is_refused_alone_and_left_out_of_a_folder(pmu, tmp_path,
                                                                               cause):
    STRAY[cause](tmp_path / "a.jsonl")
    for run in tmp_path / "a.jsonl", tmp_path:
        done = pmu("report", run, status=2, timeout=20)
        assert f"{tmp_path}/a.jsonl: " in done.stderr and cause in done.stderr and not done.stdout
    (tmp_path / "b.jsonl").write_bytes(RECORDING)
    report = pmu.json("report", tmp_path)
    assert report["regions"] == pmu.json("report", tmp_path / "b.jsonl")["regions"]
    assert warns(report, f"{tmp_path}/a.jsonl is left out") and warns(report, cause)


@pytest.mark.parametrize("name, cause", [("", "no recording"), ("absent", "No such file")])
def test_a_path_with_no_run_is_refused(pmu, tmp_path, name, cause):
    error = pmu("report", tmp_path / name, status=2).stderr
    assert f"{tmp_path / name}: " in error and cause in error


def mutate(rng, data):
    data = bytearray(data)
    for _ in range(rng.choice([1, 3, 20])):
        at = rng.randrange(len(data))
        number = re.compile(rb"\d+").search(data, at)
        if number and rng.random() < 0.6:
            data[number.start():number.end()] = b"%d" % rng.choice(
                [0, 1, 2**16, 2**32, 2**62 - 1, 2**63 - 1, 10**rng.randrange(18)])
        else:
            data[at:at + rng.choice([1, 1, 9])] = rng.randbytes(1)
    return data


@pytest.mark.parametrize("name", ["known.jsonl", "trace/metadata", "trace/channel0_1",
                                  "trace/channel0_4"])
def test_any_damage_gives_a_report_that_fits_or_a_refusal(pmu, tmp_path, name):
    path = shutil.copytree(KEPT, tmp_path / "copy") / name
    whole, rng, reports = path.read_bytes(), random.Random(name), 0
    for _ in range(int(os.environ.get("DPDK_PMU_ROUNDS", 40))):
        path.write_bytes(mutate(rng, whole))
        done = pmu("report", path, status=None)
        if done.returncode != 0:
            assert done.returncode == 2 and str(path.parent) in done.stderr
            continue
        reports += 1
        for line in done.stdout.splitlines():
            assert len(line) <= 100 and not re.search(r"[\0-\x1f\x7f-\x9f]|\b(nan|inf)\b", line)
        assert pmu.json("report", path)["version"] == 1
    assert reports >= 10
