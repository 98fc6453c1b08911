# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""How made-up recordings are merged, what sources add, and what the report doubts."""

import csv
import pathlib
import random
import re

import pytest
import runs
from runs import NOON, one

SECOND = 10**9
NASTY = '=<script>"a"\x1b[2J{names}%n'


def recording(path, *intervals, pid=7, start=0, regions=None, events=(), **header):
    """Each interval is a list of lines, and lasts a second. A tick is 1 ns."""
    start += NOON
    lines = [{"format": "dpdk-pmu", "version": 1, "program": "app", "pid": pid, "tsc_hz": SECOND,
              "time_ns": start, "interval_ms": 1000, **header}]
    lines += [{"type": "event", "index": i, "name": name, "pmu": kind, "unit": "", "scale": 1}
              for i, (name, kind) in enumerate(events)]
    lines += [{"type": "region", "id": i, "name": name, "spans": spans}
              for i, (name, spans) in enumerate((regions or {"a": []}).items())]
    for i, own in enumerate(intervals):
        lines += [{"type": "interval", "start_ns": start + i * SECOND,
                   "end_ns": start + (i + 1) * SECOND, "lines": len(own)}, *own]
    return runs.write(path, [*lines, {"type": "end"}])


def lcore(number=1, **more):
    return {"type": "lcore", "lcore": number, "elapsed": SECOND, **more}


def row(share, *events, region=0, lcore=1, lap=0, spans=()):
    return {"type": "figures", "lcore": lcore, "region": region, "calls": 10, "items": 10,
            "lap": lap, "events": [{"calls": 10, "items": 10, **figure} for figure in (
                {"total": int(share * SECOND), "spans": spans}, *events)]}


def source(data, name="mine"):
    return {"type": "source", "name": name, "data": data}


def warned(document, wanted):
    assert len(document["warning_ids"]) == len(document["warnings"])
    return [text for name, text in zip(document["warning_ids"], document["warnings"])
            if name == wanted]


@pytest.fixture(params=["report", "top"])
def view(request, pmu, tmp_path):
    return lambda: pmu.json(request.param, tmp_path)


@pytest.mark.parametrize("laps, share", [
    ((0, 0), 0.7), ((0, 1), 0.4), ((2, 2), 0.7), ((2, 3), 0.4)])
def test_only_rows_of_one_stopwatch_add_up_to_a_busy_share(view, tmp_path, laps, share):
    recording(tmp_path / "a.jsonl", [
        lcore(), row(0.3, lap=laps[0]), row(0.4, region=1, lap=laps[1]), row(0.2, region=2)],
        regions={"a": ["x"], "b": ["x"], "c": []})
    assert view()["lcores"][0]["busy_share"] == pytest.approx(share)


def test_two_copies_of_the_library_are_one_process(view, tmp_path):
    recording(tmp_path / "a.jsonl", [lcore(), row(0.3)])
    recording(tmp_path / "b.jsonl", [lcore(), row(0.6), lcore(2), row(0.1, lcore=2)], start=1000,
              regions={"port0.rx0": []})
    found = view()
    assert len(one(found["processes"])["recordings"]) == 2 and found["warnings"] == []
    assert [(entry["lcore"], entry["elapsed_ns"], entry["busy_share"])
            for entry in found["lcores"]] == [(1, SECOND, pytest.approx(0.6)),
                                              (2, SECOND, pytest.approx(0.1))]
    assert one(found["regions"], name="a")["items_per_second"] == pytest.approx(10)


@pytest.mark.parametrize("plugins, own", ["ab", "ba"])
def test_drops_are_a_rate_over_the_time_of_the_recording_that_has_them(pmu, tmp_path, plugins, own):
    recording(tmp_path / f"{own}.jsonl", [], [], [])
    recording(tmp_path / f"{plugins}.jsonl",
              [source({"ports": [{"port": 2, "name": "p", "imissed": 90}]}, "ethdev")], start=1000,
              regions={"port2.rx0": []})
    assert re.search(r"^port 2 +90( +0){3}$", pmu("top", tmp_path).stdout, re.M)


@pytest.mark.parametrize("other", [{"start": 2 * SECOND}, {"regions": {"a": []}}, {"host": "b"}],
                         ids=["later", "a replica", "another host"])
def test_a_pid_alone_does_not_make_one_process(pmu, tmp_path, other):
    recording(tmp_path / "a.jsonl", [lcore(), row(0.3)])
    recording(tmp_path / "b.jsonl", [lcore(), row(0.6)],
              **{"start": 1000, "regions": {"b": []}, **other})
    assert len(pmu.json("report", tmp_path)["lcores"]) == 2


def test_spans_are_merged_by_name(pmu, tmp_path):
    slow = [{"time_ns": NOON + 5, "cpu": 0, "span": 1, "values": [9]}]
    recording(tmp_path / "a.jsonl", [lcore(), row(0.1, spans=[100, 200])],
              regions={"a": ["x", "y"]})
    recording(tmp_path / "b.jsonl", [lcore(), {**row(0.1, spans=[4000, 600]), "slow": slow}], pid=8,
              regions={"a": ["y", "z"]})
    report = pmu.json("report", tmp_path)
    assert {span["name"]: span["ns_per_item"] for span in report["region_totals"][0]["spans"]} == {
        "x": 5, "y": 210, "z": 30}
    assert one(report["slow_calls"])["span"] == "y"


def test_a_warning_is_said_once_for_all_its_lcores_and_files(pmu, tmp_path):
    for pid, ids in enumerate([(7, 2), (1, 3), (3,), (2,), (1,)]):
        path = recording(tmp_path / f"{pid}.jsonl", [lcore(i, wrapped=2) for i in ids], pid=pid)
        path.write_text(path.read_text().replace('{"type": "end"}', ""))
    report = pmu.json("report", tmp_path)
    mistake, = warned(report, "mistake-wrapped")
    assert " lcores 1-3, 7 " in mistake and "counts wrapped" in mistake and "14" in mistake
    unended, = warned(report, "recording-unended")
    assert "2.jsonl and 2 more has no end" in unended


def test_the_manual_has_the_id_of_every_warning():
    root = pathlib.Path(__file__).parents[3]
    code = "".join(path.read_text() for path in (root / "app/pmu").glob("**/*.c"))
    ids = set(re.findall(r'(?:WARN|warnings_put_one)\(\s*[^,;]+,\s*"([a-z-]+)"', code))
    manual = "".join((root / f"doc/{name}.md").read_text()
                     for name in ("report", "top", "diff", "attach", "sockets"))
    assert len(ids) > 30 and {name for name in ids if f"`{name}`" not in manual} == set()


@pytest.mark.parametrize("name", ["ethdev", "host"])
def test_a_plugins_notes_are_warnings(view, tmp_path, name):
    recording(tmp_path / "a.jsonl", *[[source({"notes": ["Mind {count}."]}, name)]] * 2)
    assert warned(view(), f"{name}-note") == ["Mind {count}."]


def test_a_source_has_statistics_of_each_value_over_the_wanted_intervals(pmu, tmp_path):
    numbers = random.Random(1).choices(range(-99, 10**12), k=50)
    recording(tmp_path / "a.jsonl", *[[source(
        {"t": {"n": n, "none": None}, "t/n": 0.5, "list": [True], "state": f"s{i}"}),
        source(3, "b")] for i, n in enumerate(numbers)])
    values = pmu.json("report", tmp_path, "--from=10s")["sources"]
    kept = numbers[10:]
    assert values[0] == {"pid": 7, "source": "mine", "key": "t/n", "intervals": 40,
                         "first": kept[0], "last": kept[-1], "min": min(kept), "max": max(kept),
                         "sum": sum(kept), "mean": pytest.approx(sum(kept) / 40)}
    assert [(value["key"], value["last"], value["sum"]) for value in values[1:]] == [
        ("t~1n", 0.5, 20), ("list/0", 1, 40), ("state", "s49", None), ("", 3, 120)]


def test_a_source_may_be_named_host(pmu, tmp_path):
    recording(tmp_path / "a.jsonl", [source({"n": 5}, "host"), source({"notes": ["Hm."]}, "host")])
    report = pmu.json("report", tmp_path)
    assert [(value["source"], value["key"], value["sum"]) for value in report["sources"]] == [
        ("host", "n", 5)]
    assert warned(report, "host-note") == ["Hm."] and not warned(report, "source-named-twice")


def test_two_sources_with_one_name_are_warned_of(pmu, tmp_path):
    recording(tmp_path / "a.jsonl",
              *[[source(1, "twin"), source(2, "only"), source(3, "twin")]] * 2)
    [warning] = warned(pmu.json("report", tmp_path), "source-named-twice")
    assert "twin" in warning and "only" not in warning


def test_a_source_stays_text_in_every_format(pmu, tmp_path):
    recording(tmp_path / "a.jsonl", [source({NASTY: 918273645, "state": NASTY}, NASTY)])
    text, table, page = (pmu("report", tmp_path, "--format", form).stdout
                         for form in ("text", "csv", "html"))
    shown = NASTY.replace("\x1b", r"\x1b")
    assert text.count(shown) == 3 and page.count("&#60;script&#62;") == 3
    assert one(csv.DictReader(table.splitlines()), kind="source", name=f"'{shown}",
               event=f"'{shown}")["total"] == "918273645"
    for output in text, table, page:
        assert "918273645" in output and "\x1b" not in output


def test_a_source_with_ever_new_keys_is_cut_off_with_a_warning(pmu, tmp_path):
    recording(tmp_path / "a.jsonl",
              *[[source({"all": 1, f"flow{i}": 1}, NASTY)] for i in range(999)])
    report = pmu.json("report", tmp_path)
    assert len(report["sources"]) == 256 and one(report["sources"], key="all")["sum"] == 999
    assert NASTY in warned(report, "source-too-large")[0]


@pytest.mark.parametrize("kind, totals, doubted", [
    ("cpu", (0, 0), True), ("armv8_pmuv3", (0, 0), True), ("cpu", (0, 1), False),
    ("software", (0, 0), False), ("tracepoint", (0, 0), False)])
def test_a_hardware_event_that_stayed_at_0_is_doubted(view, tmp_path, kind, totals, doubted):
    recording(tmp_path / "a.jsonl", [lcore(), lcore(2), *(
        row(0.5, {"total": total}, lcore=1 + i) for i, total in enumerate(totals))],
        events=[("r21", kind)])
    assert ["r21" in text for text in warned(view(), "event-stayed-zero")] == [True] * doubted


@pytest.mark.parametrize("name, doubted", [(b"cycles", True), (b"faults", False)])
def test_an_event_of_a_trace_that_stayed_at_0_is_judged_by_its_name(pmu, tmp_path, name, doubted):
    names = runs.trace(tmp_path, [(2000, "read", 0, 0), (3000, "read", 0, 0)]) / "channel0_1"
    names.write_bytes(names.read_bytes().replace(b"cycles", name))
    assert len(warned(pmu.json("report", tmp_path), "event-stayed-zero")) == doubted


@pytest.mark.parametrize("misses, doubted", [(1000, False), (1300, True)])
def test_a_share_above_1_is_doubted(view, tmp_path, misses, doubted):
    recording(tmp_path / "a.jsonl", [lcore(), row(0.5, {"total": 1000}, {"total": misses})],
              events=[("branches", "cpu"), ("branch-misses", "cpu")])
    assert ["branch_miss_ratio" in text
            for text in warned(view(), "share-out-of-range")] == [True] * doubted


def test_a_share_below_0_is_doubted(view, tmp_path):
    counts = {"total-slots": 1000, "slots-issued": 970, "slots-retired": 900, "fetch-bubbles": 200,
              "recovery-bubbles": 1}
    recording(tmp_path / "a.jsonl", [lcore(), row(0.5, *({"total": n} for n in counts.values()))],
              events=[(f"topdown-{name}", "cpu") for name in counts], model="intel-skylake")
    warning, = warned(view(), "share-out-of-range")
    assert "backend" in warning


@pytest.mark.parametrize("name, share, skipped, doubted", [
    ("task-clock", 0.1, 30, False), ("task-clock", 0.2, 30, True), ("cpu-clock:u", 0.2, 30, True),
    ("cycles", 0.2, 30, False), ("task-clock", 0.6, 0, False), ("task-clock", 1.5, 0, True)])
def test_cpu_time_above_wall_time_is_doubted(view, tmp_path, name, share, skipped, doubted):
    recording(tmp_path / "a.jsonl",
              [lcore(), row(0.4, {"total": int(share * SECOND), "skipped": skipped})],
              events=[(name, "software")])
    assert len(warned(view(), "cpu-time-above-wall-time")) == doubted
