# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""What each output makes of the causes in made-up recordings."""

import csv
import json
import random
import re

import pytest
import runs
from followed import MS, SECOND, ethdev, lcore, port, recording, row, rx
from runs import NOON, one

STACK = [{"function": "futex_wait", "module": "libc.so.6"},
         {"function": "acl_update", "file": "/src/acl.c", "line": 12, "module": "app"},
         {"function": "handle_burst"}, {"function": "main_loop"}, {"function": "main"}]


@pytest.fixture
def run(tmp_path):
    def write(*intervals, stall_ns=100_000, **more):
        path = recording(tmp_path / "a.jsonl", *intervals, **more)
        header, *rest = map(json.loads, path.read_text().splitlines())
        return runs.write(path, [{**header, "stall_ns": stall_ns}, *rest])
    return write


def call(at, ns, cause="unknown", **more):
    """A stall as the library lists it. Its tsc is its time into the run."""
    return {"time_ns": NOON + at, "tsc": at, "cpu": 3, "values": [ns], "cause": cause, **more}


def calls(*slow, number=1, **more):
    return [lcore(number), row({1000: 900}, lcore=number, slow=slow, stalls=len(slow), **more)]


def line(at, ns, cause, number=1, **more):
    """A stall as an observer tells of it."""
    return {"type": "stall", "lcore": number, "time_ns": NOON + at + 7, "duration_ns": ns,
            "tsc": at, "ticks": ns, "region": 0, "cause": cause, **more}


def noise(cause, culprit, count, total, longest, **more):
    return {"type": "noise", "lcore": 1, "cause": cause, "culprit": culprit, "count": count,
            "total_ns": total, "longest_ns": longest, **more}


def missed(count):
    return ethdev(rx(900), ports=[port(imissed=count)])


def stall_ns(report):
    return {cause: ns for cause, ns in one(report["lcores"], lcore=1)["stall_ns"].items() if ns}


def test_the_text_names_each_cause_in_one_line(pmu, run):
    text = pmu("report", run(
        [*calls(call(MS, 45_100_000)), missed(1204),
         line(MS, 45_100_000, "preempted", culprit="logrotate", culprit_pid=812)],
        [*calls(), line(SECOND + MS, 12_400_000, "blocked", culprit="futex",
                        frames=STACK[:1] + STACK[2:]),
         line(SECOND + 50 * MS, 3_200_000, "page-faults", count=2310, culprit="acl_update",
              frames=STACK[1:3]),
         line(SECOND + 60 * MS, 310_000, "interrupts", count=41, culprit="TLB shootdown"),
         line(SECOND + 70 * MS, 200_000, "unknown",
              ruled_out=["preempted", "throttled", "blocked", "stopped"])])).stdout
    for expected in (
            r"45.1 ms  lcore 1 +port0.rx0  preempted by logrotate \(pid 812\) +1,204 missed",
            r"12.4 ms  lcore 1 +port0.rx0  blocked in futex: handle_burst < main_loop < main",
            r"3.20 ms  lcore 1 +port0.rx0  2,310 page faults: acl_update \(acl.c:12\) <"
            r"\s+handle_burst",
            r"310 us  lcore 1 +port0.rx0  41 interrupts: TLB shootdown",
            r"200 us  lcore 1 +port0.rx0  running, cause unknown \(not preempted or blocked\)"):
        assert re.search(expected + "\n", text), text


@pytest.mark.parametrize("call_in, line_in", [(0, 0), (0, 1), (1, 0), (0, 4)])
def test_a_stall_is_listed_once_whenever_its_line_comes(pmu, run, call_in, line_in):
    intervals = [calls(call(900 * MS, 5 * MS, "blocked", items=7)) if i == call_in else calls()
                 for i in range(5)]
    intervals[line_in].append(
        line(900 * MS, 5 * MS, "stopped", culprit="SIGSTOP", off_cpu_ns=4 * MS))
    intervals[call_in].insert(2, missed(30))
    report = pmu.json("report", run(*intervals))
    for listed in (report["slow_calls"], one(report["drops"])["slow_calls"]):
        one(listed, cause="stopped", culprit="SIGSTOP", items=7, off_cpu_ns=4 * MS, missed=30,
            time_ns=NOON + 900 * MS)
        assert len(listed) == 1
    assert stall_ns(report) == {"stopped": 5 * MS}
    assert report["warnings"] == []


def test_a_stall_that_only_one_of_the_two_told_of_is_listed(pmu, run):
    alone = {key: value for key, value in line(20 * MS, 2 * MS, "host").items()
             if key not in ("tsc", "ticks", "region")}
    report = pmu.json("report", run([*calls(call(MS, 3 * MS, "page-faults", rough_count=1200)),
                                     line(9 * MS, MS, "kernel", culprit="mmap"), alone]))
    assert [(found["region"], found["text"]) for found in report["slow_calls"]] == [
        ("port0.rx0", "about 1,200 page faults"), ("-", "not run by the host"),
        ("port0.rx0", "in the kernel for mmap")]


def test_of_an_outer_call_only_a_stall_of_its_own_is_listed(pmu, run):
    path = run([*calls(call(10 * MS, 5 * MS, "blocked")),
                row({1000: 9}, 1, lap=0,
                    slow=[call(8 * MS, 7 * MS, "preempted", part=[8 * MS, 2 * MS])]),
                row({1000: 9}, 2, lap=0, slow=[call(8 * MS, 7 * MS, part=[0, 0])])],
               regions={0: "inner", 1: "middle", 2: "outer"})
    report = pmu.json("report", path)
    assert [(found["region"], found["duration_ns"]) for found in report["slow_calls"]] == [
        ("inner", 5 * MS), ("middle", 2 * MS)]
    assert stall_ns(report) == {"blocked": 5 * MS, "preempted": 2 * MS}
    assert one(pmu.json("report", "--region=outer", path)["slow_calls"])["duration_ns"] == 7 * MS


def test_stalls_with_one_cause_and_stack_are_grouped_whatever_their_lines(pmu, run):
    moved = [STACK[0], {**STACK[1], "line": 99}, *STACK[2:]]
    report = pmu.json("report", run([
        *calls(), *calls(number=2), line(MS, MS, "blocked", culprit="futex", frames=STACK),
        line(9 * MS, 3 * MS, "blocked", 2, culprit="futex", frames=moved),
        line(20 * MS, 2 * MS, "blocked", culprit="futex", frames=STACK[2:])]))
    assert [(group["count"], group["total_ns"], group["longest_ns"], group["lcores"],
             group["stack"][1]) for group in report["stall_groups"]] == [
        (2, 4 * MS, 3 * MS, [1, 2], "acl_update"), (1, 2 * MS, 2 * MS, [1], "main_loop")]


def test_a_stall_of_every_running_lcore_is_marked(pmu, run):
    path = run([*calls(call(MS, 30 * MS), call(100 * MS, 9 * MS)),
                *calls(call(2 * MS, 29 * MS), call(100 * MS, MS), number=2),
                lcore(0, state="stopped", elapsed=0, followed=0)])
    assert [found["all_lcores"] for found in pmu.json("report", path)["slow_calls"]] == [
        True, True, False, False]
    assert pmu("report", "--all", path).stdout.count("ALL LCORES") == 2


def test_noise_is_added_up_and_stalls_that_were_only_summed_count_once(pmu, run):
    report = pmu.json("report", run(
        [*calls(), noise("interrupts", "timer", 250, 900_000, 9000)],
        [*calls(call(SECOND, MS, "preempted")), noise("interrupts", "timer", 10, 100_000, 30_000),
         noise("preempted", "cc1", 50, 40 * MS, MS, stalls=True)]))
    one(report["noise"], lcore=1, cause="interrupts", culprit="timer", count=260, total_ns=MS,
        longest_ns=30_000)
    assert stall_ns(report) == {"preempted": 40 * MS}
    assert sum(group["count"] for group in report["stall_groups"]) == 50


@pytest.mark.parametrize("slow, idle_calls, name, count, expected", [
    ([30, 10, 1], 5, "net_a", 400, [300, 100, None]),
    ([30], 0, "net_a", 40, [40]),
    ([30], 0, "net_a", 100_000, [None]),
    ([30], 5, "net_b", 40, [None]),
], ids=["shared", "saturated", "overloaded", "another_port"])
def test_missed_packets_go_to_the_stalls_that_can_explain_them(pmu, run, slow, idle_calls, name,
                                                               count, expected):
    report = pmu.json("report", run([
        *calls(*(call((1 + 100 * i) * MS, ms * MS) for i, ms in enumerate(slow)),
               idle_calls=idle_calls),
        ethdev(rx(900), ports=[{**own, "imissed": count * (own["name"] == name)}
                               for own in (port(), port(1, "net_b", 2))])]))
    assert [found["missed"] for found in report["slow_calls"]] == expected
    assert report["slow_calls"][0]["missed_is_shared"] == (len(slow) > 1)


@pytest.mark.parametrize("state, listed", [("hung", True), ("stopped", False), (None, True)])
def test_a_hung_lcore_shows_where_it_is(pmu, run, state, listed):
    own = lcore(state=state, hang=800 * MS, hang_region=0)
    if state is None:
        own = {"type": "lcore", "lcore": 1, "elapsed": 200 * MS}
    report = pmu.json("report", run([own, row({1000: 9}), line(
        200 * MS, 790 * MS, "blocked", culprit="futex", frames=STACK, ongoing=True)]))
    assert [(found["ongoing"], found["stack"][1]) for found in report["slow_calls"]] == [
        (True, "acl_update")] * listed
    assert ("hung-lcore" in report["warning_ids"]) == listed


def test_a_hang_that_has_ended_is_listed_once(pmu, run):
    own = {"type": "lcore", "lcore": 1, "elapsed": SECOND}
    report = pmu.json("report", run([own, line(MS, 900 * MS, "code", ongoing=True)],
                                    [own, line(MS + 5, 1200 * MS, "code")]))
    assert one(report["slow_calls"])["ongoing"] is False


def test_a_note_is_said_once(pmu, run):
    notes = [{"type": "note", "id": "privilege", "text": f"Root would add {{count}} {n}."}
             for n in "ab"]
    assert pmu.json("report", run([*calls(), notes[0]], [*calls(), notes[1]]))["warnings"] == [
        "Root would add {count} a."]


def test_the_recordings_threshold_decides_which_gaps_are_known(pmu, run):
    lines = [*calls(), ethdev(rx(900, max_gap=50_000))]
    assert "no stall" in pmu("report", "--all", run(lines)).stdout
    assert "no stall" not in pmu("report", "--all", run(lines, stall_ns=20_000)).stdout


def test_every_output_has_the_causes(pmu, run):
    path = run([*calls(call(MS, 5 * MS)), noise("interrupts", "timer", 3, 9000, 4000),
                line(MS, 5 * MS, "blocked", culprit="futex", frames=STACK)])
    table = list(csv.DictReader(pmu("report", "--format=csv", path).stdout.splitlines()))
    one(table, kind="stalls", cause="blocked", culprit="futex", total_ns="5000000")
    one(table, kind="noise", culprit="timer", count="3")
    one(list(csv.DictReader(pmu("export", "--format=csv", path).stdout.splitlines())), kind="slow",
        cause="blocked", culprit="futex")
    args = one(json.loads(pmu("export", path).stdout)["traceEvents"], ph="X")["args"]
    assert (args["cause"], args["stack"][1]) == ("blocked", "acl_update")
    assert re.search(r'^dpdk_pmu_lcore_stall_seconds_total{.*cause="blocked"} 0.005$',
                     pmu("top", "--format=prometheus", path).stdout, re.M)
    assert "blocked in futex: acl_update" in " ".join(pmu("top", "--once", path).stdout.split())


def test_the_longest_keeps_its_stack_among_any_number_of_others(pmu, run):
    many = [line(i * 150_000 + 1, 110_000, "code", frames=[{"function": f"f{i}"}])
            for i in range(10_000)]
    report = pmu.json("report", run([*calls(), *many],
                                    [*calls(), line(1900 * MS, 9 * MS, "code", frames=STACK)]))
    assert report["slow_calls"][0]["stack"][1] == "acl_update"
    assert stall_ns(report) == {"code": 10_000 * 110_000 + 9 * MS}
    assert "stacks-too-many" in report["warning_ids"]


def test_no_value_in_an_observers_line_breaks_an_output(pmu, run):
    rng = random.Random(1)
    odd = [None, -1, 0, 2**62, 2**63 - 1, 1.5, "", "\x1b[2J", "é" * 900, [], [None, 3], {}, True,
           [{"function": 3, "line": -1}], [{"function": "é" * 999, "file": "/", "line": 1}]]
    whole = [line(MS, MS, "blocked", culprit="x", culprit_pid=1, count=1, frames=STACK, cpu=1,
                  off_cpu_ns=1, ruled_out=[], ongoing=False),
             noise("host", "x", 1, 1, 1, stalls=False),
             {"type": "note", "id": "a", "text": "b"}]
    lines = [{**own, **{key: rng.choice(odd)
                        for key in rng.sample(sorted(set(own) - {"type", "lcore"}), 2)}}
             for own in whole for _ in range(300)]
    path = run([*calls(), *lines, missed(5)])
    for words in (["report"], ["report", "--format=html"], ["export"], ["top", "--once"]):
        assert "\x1b" not in pmu(*words, path).stdout


def test_a_stall_counts_once_though_its_observer_is_many_seconds_late(pmu, run):
    report = pmu.json("report", run(
        calls(call(MS, 5 * MS)), *(calls(call(i * SECOND, MS, "code")) for i in range(1, 20)),
        [*calls(), line(MS, 5 * MS, "preempted", culprit="gzip")]))
    assert stall_ns(report) == {"preempted": 5 * MS, "code": 19 * MS}
