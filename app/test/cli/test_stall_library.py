# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""The causes that the library tells with no observer, of stalls planted on the real kernel."""

import errno
import pathlib
import re
import subprocess

import pytest
import regions
from runs import one

MS = 10**6
WARM = "region=work calls=200"


@pytest.fixture(scope="module")
def without_perf(build, tmp_path_factory):
    """The program, as it runs where perf events are forbidden."""
    folder = tmp_path_factory.mktemp("deny")
    subprocess.run(["cc", "-o", folder / "deny", pathlib.Path(__file__).parent / "deny_perf.c"],
                   check=True)
    (folder / "run").write_text(
        f'#!/bin/sh\nexec "{folder}/deny" {errno.EPERM} "{build / regions.STEPS}" "$@"\n')
    (folder / "run").chmod(0o755)
    return folder / "run"


@pytest.fixture
def record(pmu, build, tmp_path):
    def run(words, program=build / regions.STEPS, **settings):
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        regions.run(program, f"{WARM} {words} calls=1", RECORD=folder, **settings)
        return pmu.json("report", folder)
    return run


def planted(report):
    return one([call for call in report["slow_calls"] if call["items"] == 7])


def eventually(get, cause):
    """A busy machine may really preempt any planting, and then the answer is not wrong."""
    for _ in range(20):
        found = get()
        assert found["cause"] in (cause, "preempted", "unknown"), found
        if found["cause"] == cause:
            return found
    if found["cause"] == "preempted" or found.get("preempted"):
        pytest.skip("the machine is too busy")
    raise AssertionError(found)


@pytest.mark.parametrize("step, cause", [
    ("sleep=20", "blocked"), ("rival=20", "preempted"), ("touch=400", "page-faults"),
    ("touch=6000", "page-faults")])
def test_a_call_gets_its_cause(record, step, cause):
    found = eventually(lambda: planted(record(f"begin {step} end=7")), cause)
    if cause == "page-faults":
        assert found["rough_count"] == pytest.approx(int(step[6:]), rel=0.3)
    else:
        assert found["off_cpu_ns"] > found["duration_ns"] / 2


@pytest.mark.parametrize("step, cause", [("sleep=20", "blocked"), ("rival=20", "preempted")])
def test_it_does_so_without_perf_too(record, without_perf, step, cause):
    eventually(lambda: planted(record(f"begin spin=200 end=1 begin {step} end=7", without_perf)),
               cause)


@pytest.mark.parametrize("has_perf", [True, False])
def test_what_came_before_a_stall_is_not_blamed_for_it(record, build, without_perf, has_perf):
    program = build / regions.STEPS if has_perf else without_perf
    found = eventually(lambda: planted(record("noisy=3000 begin spin=2000 end=7", program,
                                              STALL="1ms")), "unknown")
    assert not has_perf or "blocked" in found["ruled_out"]


@pytest.mark.parametrize("turn, least, most", [
    ("begin end=0 sleep=5 ", 10, 20), ("lap=0 sleep=5 ", 10, 20), ("begin end=1 sleep=5 ", 40, 61)])
def test_a_habit_of_sleeping_when_idle_is_no_stall(record, turn, least, most):
    report = record(turn * 60)
    assert least <= one(report["stall_groups"], cause="blocked")["count"] <= most
    assert not any(call["ongoing"] for call in report["slow_calls"])


def test_a_stall_is_listed_once_however_regions_nest(record):
    report = record("begin region=inner begin sleep=200 end=7 region=work end=1")
    assert [call["region"] for call in report["slow_calls"] if call["duration_ns"] > 190 * MS] == [
        "inner"]


@pytest.mark.parametrize("setting, ns, spin, is_stall", [
    ("10us", 10_000, 70, True), (" 50 ms", 50 * MS, 3000, False), ("9us", 100_000, 300, True),
    ("100", 100_000, 300, True)])
def test_the_threshold_is_a_setting_that_the_recording_keeps(record, setting, ns, spin, is_stall):
    report = record(f"begin spin={spin} end=7", STALL=setting)
    found = planted(report)
    assert report["stall_threshold_ns"] == ns
    assert (found["cause"] is not None) == (is_stall or found["duration_ns"] >= ns)


@pytest.mark.parametrize("has_perf", [True, False])
def test_noting_a_stall_does_not_make_the_next(record, build, without_perf, has_perf):
    report = record("begin spin=70 end=7 calls=20000",
                    build / regions.STEPS if has_perf else without_perf, STALL="10us")
    assert sum(group["count"] for group in report["stall_groups"]) < 1000


def test_record_refuses_a_threshold_that_is_out_of_range(pmu):
    assert "from 10us to 100ms" in pmu("record", "--stall=5us", "--", "true", status=2).stderr


def test_an_observer_that_is_not_there_is_no_harm(pmu, build, tmp_path):
    _, err = regions.run(build / regions.STEPS, f"{WARM} begin sleep=20 end=7",
                         RECORD=tmp_path / "run", OBSERVER=tmp_path / "nobody")
    assert "cannot reach the observer" in err
    assert planted(pmu.json("report", tmp_path / "run"))["cause"] is not None


@pytest.mark.parametrize("points", ["lib.pmu.stall", "lib.pmu.*"])
def test_a_trace_has_each_stall_once_with_its_cause(pmu, build, tmp_path, points):
    regions.run(build / regions.STEPS, f"{WARM} begin region=inner begin sleep=300 end=7 "
                "region=work end=1 sleep=200 calls=1 cleanup", f"--trace={points}",
                f"--trace-dir={tmp_path}")
    report = pmu.json("report", tmp_path)
    assert {(call["kind"], call["region"], call["cause"], call["items"]) for call in report[
        "slow_calls"][:2]} == {("busy", "inner", "blocked", 7 * ("*" in points)),
                               ("gap", "work", "blocked", 0)}
    assert sum(call["duration_ns"] > 190 * MS for call in report["slow_calls"]) == 2
    assert "nothing-measured" not in report["warning_ids"]


def test_telemetry_has_the_stalls_by_cause(pmu, build):
    with regions.started(build / regions.STEPS, f"{WARM} begin sleep=200 end=7 wait",
                         "--file-prefix=stalls") as process:
        regions.until_waiting(process)
        text = pmu("top", "--format=prometheus", "--file-prefix=stalls", env=process.env).stdout
    seconds = re.search(r'^dpdk_pmu_lcore_stall_seconds_total{.*cause="blocked"} (.*)$', text, re.M)
    assert float(seconds[1]) >= 0.19


def test_top_names_the_latest_cause(pmu, build):
    with regions.started(build / regions.STEPS, f"{WARM} wait" + " begin sleep=30 end=7" * 400,
                         "--file-prefix=stalls") as process:
        regions.until_waiting(process)
        print(file=process.stdin, flush=True)
        text = pmu("top", "--once", "--interval=500ms", "--file-prefix=stalls",
                   env=process.env).stdout
    assert re.search(r"Stalled: .*ms blocked.* The latest, of .*: [a-z]", " ".join(text.split()))
