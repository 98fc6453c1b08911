# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""record -p and top -p, against each application's own account."""

import contextlib
import csv
import errno
import json
import os
import pathlib
import re
import signal
import subprocess
import tempfile

import ports
import pytest
from alone import CONTAINER, NOBODY, alone, need_users
from attached import observing
from runs import one
from switch import await_true

EAL = ["--no-huge", "--no-pci", "--no-shconf", "--vdev=net_null0", "--vdev=net_null1"]
LCORES = f"--lcores=(3,5)@({ports.CPUS})"


@contextlib.contextmanager
def running(*command):
    with tempfile.TemporaryDirectory() as runtime, subprocess.Popen(
            command, text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            env={**os.environ, "RUNTIME_DIRECTORY": runtime}) as process:
        try:
            yield process
        finally:
            process.kill()


def tell(process, *words):
    """bystander.c's packets and CPU time, after the last."""
    for word in words:
        print(word, file=process.stdin, flush=True)
        answer = process.stdout.readline()
    return tuple(map(int, answer.split()))


@contextlib.contextmanager
def bystander(build, *options, before=(), lcores=LCORES):
    with running(*before, build / "app/test/dpdk-test-bystander", *EAL, "-m", "64", *lcores.split(),
                 *options) as process:
        assert process.stdout.readline() == "0 0\n"
        yield process


@pytest.fixture
def app(build):
    with bystander(build) as process:
        yield process


@pytest.fixture
def observe(pmu, tmp_path):
    return lambda process, *options: observing([pmu.path], process.pid, tmp_path / "run", *options)


@pytest.fixture(scope="module")
def may_count(pmu):
    if pmu("check", "-e", "page-faults", status=None).returncode != 0:
        pytest.skip("this user may not count page faults")


def seen(report):
    return {row["lcore"]: row["outside"] for row in report["lcores"]}


def test_stock_testpmd_has_its_own_packets_and_runs_on(observe):
    def forward():
        print("start", file=testpmd.stdin, flush=True)
        recorder.await_line(type="thread", lcore=5, state="running")
        print("stop", file=testpmd.stdin, flush=True)
        next(line for line in testpmd.stdout if "Accumulated" in line)
        return [int(re.search(r"X-packets: (\d+)", next(testpmd.stdout))[1]) for _ in "rt"]

    with running("stdbuf", "-oL", "dpdk-testpmd", *EAL, "-m", "256", LCORES, "--", "-i",
                 "--total-num-mbufs=4096", "--no-flush-rx", "--no-mlockall") as testpmd:
        next(line for line in testpmd.stdout if line.startswith("Done"))
        # What it forwarded before the second window is not in that.
        for _ in range(2):
            with observe(testpmd) as recorder:
                own = forward()
            for file in recorder.folder.iterdir():
                file.unlink()
            [process] = recorder.report["outside"]
            assert [process["received"], process["sent"]] == own and own[0] > 0
            assert sum(port["ipackets"] for port in recorder.report["ports"]) == own[0]
            roles = {id: (row["role"], row["own_id"]) for id, row in seen(recorder.report).items()}
            assert roles == {3: ("main", True), 5: ("worker", True)}
            assert "outside" in recorder.report["warning_ids"]
        assert "dpdk_pmu" not in pathlib.Path(f"/proc/{testpmd.pid}/maps").read_text()
        testpmd.communicate("quit\n", timeout=60)
        assert testpmd.returncode == 0


@pytest.mark.heavy
def test_costs_of_the_process_and_its_functions_are_its_own_cpu_time(app, observe, may_count):
    with observe(app, "--sample=cpu-clock/500009", "-e", "@os") as recorder:
        tell(app, "launch")
        recorder.await_line(type="samples")
        tell(app, "touch")
        await_true(lambda: sum(line.get("ran_ns", 0) for line in recorder.lines()) > 1.5e9, "work")
        packets, cpu_ns = tell(app, "return")
    report, [process] = recorder.report, recorder.report["outside"]
    assert (process["received"], process["lcores"]) == (packets, 1)
    # The kernel's two clocks differ by what a hypervisor has stolen.
    assert process["ns_per_item"] == pytest.approx(cpu_ns / packets, rel=0.15)
    for name, share in ("three_parts", 0.75), ("one_part", 0.25):
        cost = one(report["function_totals"], function=name)["ns_per_item"]
        assert cost == pytest.approx(share * cpu_ns / packets, rel=0.3)
    assert any(stack["frames"][-1] != "poll_port" and "poll_port" in stack["frames"]
               for stack in report["stacks"])
    faults = seen(report)[5]["events"]["page-faults"]
    assert 500 <= faults["total"] < 600
    each = faults["total"] / packets
    assert process["events"]["page-faults"]["per_item"] == pytest.approx(each)
    assert process["metrics"]["faults_per_million"] == pytest.approx(1e6 * each)


@pytest.mark.heavy
def test_a_thread_that_registers_is_found_and_the_lcores_costs_add_up(app, observe, may_count):
    tell(app, "launch")
    with observe(app, "--stacks") as recorder:
        tell(app, "register")
        recorder.await_line(type="samples", lcore=0)
        recorder.await_intervals(4)
        _, cpu_ns = tell(app, "leave")
        recorder.await_line(type="thread", lcore=0, state="gone")
    report, [process] = recorder.report, recorder.report["outside"]
    assert one(report["lcores"], lcore=0)["thread"] == "my poller"
    assert (seen(report)[0]["role"], process["lcores"]) == ("poller", 2)
    assert seen(report)[0]["cpu_ns"] == pytest.approx(cpu_ns, rel=0.15)
    parts = [seen(report)[id]["ns_per_item"] for id in (0, 5)]
    assert process["ns_per_item"] == pytest.approx(sum(parts))
    parts = [row["ns_per_item"] for row in report["functions"] if row["function"] == "three_parts"]
    whole = one(report["function_totals"], function="three_parts")["ns_per_item"]
    assert len(parts) == 2 and whole == pytest.approx(sum(parts))


@pytest.mark.heavy
@pytest.mark.parametrize("lcores, main", [
    (f"{LCORES} --main-lcore 5", 5), ("--lcores 7@({0}),(2-3)@({0})".format(ports.CPUS), 2),
    (f"-l{min(os.sched_getaffinity(0))}", min(os.sched_getaffinity(0))),
    (f"-c {1 << max(os.sched_getaffinity(0)):#x}", max(os.sched_getaffinity(0)))])
def test_a_polling_main_lcore_has_its_id_with_no_telemetry(pmu, build, tmp_path, lcores, main):
    with bystander(build, "--no-telemetry", lcores=lcores) as app:
        tell(app, "poll")
        with observing([pmu.path], app.pid, tmp_path) as recorder:
            recorder.await_line(type="thread", lcore=main, state="running")
    report, [process] = recorder.report, recorder.report["outside"]
    assert (seen(report)[main]["role"], seen(report)[main]["own_id"]) == ("main", True)
    assert process["received"] is None and process["ns_per_item"] is None
    assert not [name for name in seen(report)[main]["metrics"] if "per_million" in name]
    warnings = dict(zip(report["warning_ids"], report["warnings"]))
    assert "has no telemetry" in warnings["outside-no-packets"]


def test_a_sleep_is_a_stall_but_to_wait_for_work_is_not(app, observe, may_count):
    tell(app, "launch")
    with observe(app) as recorder:
        recorder.await_line(type="thread", lcore=5, state="running")
        tell(app, "nap", "return")
        recorder.await_line(type="thread", lcore=5, state="idle")
        recorder.await_intervals(2)
    [nap] = [call for call in recorder.report["slow_calls"]
             if call["cause"] != "preempted" and call["duration_ns"] > 140e6 or call["ongoing"]]
    assert (nap["lcore"], nap["cause"], nap["ongoing"]) == (5, "blocked", False)
    assert not [group for group in recorder.report["stall_groups"] if group["culprit"] == "read"]


@pytest.mark.heavy
def test_a_worker_that_returns_early_in_tops_interval_is_not_hung(pmu, app, may_count):
    tell(app, "launch")
    with subprocess.Popen([pmu.path, "top", f"-p{app.pid}", "--interval=1s", "--format=json"],
                          stdout=subprocess.PIPE) as top:
        views = map(json.loads, top.stdout)
        next(views)
        tell(app, "return")
        worker = one(next(views)["lcores"], lcore=5)
        top.kill()
    assert worker["outside"]["state"] == "idle" and not worker["hang_ns"]


def test_an_lcore_that_was_hung_before_is_found(app, observe, may_count):
    tell(app, "launch", "hang")
    with observe(app) as recorder:
        recorder.await_line(type="stall", ongoing=True)
    hang = one(recorder.report["slow_calls"], ongoing=True)
    assert (hang["lcore"], hang["cause"]) == (5, "blocked")
    assert seen(recorder.report)[5]["state"] == "asleep"
    assert recorder.report["findings"][0]["id"] == "hung-lcore"
    assert "outside-no-work" not in recorder.report["warning_ids"]
    assert recorder.report["outside"][0]["ns_per_item"] is None


@pytest.mark.heavy
def test_a_stop_loses_no_packet_and_a_reset_or_an_exit_spoils_no_cost(app, observe):
    with observe(app) as recorder:
        tell(app, "launch")
        recorder.await_intervals(3)
        app.send_signal(signal.SIGSTOP)
        recorder.await_line(type="thread", lcore=5, state="stopped")
        app.send_signal(signal.SIGCONT)
        recorder.await_line(type="traffic")
        packets, cpu_ns = tell(app, "return")
        recorder.await_intervals(2)
        assert sum(line.get("received", 0) for line in recorder.lines()) == packets
        tell(app, "reset")
        await_true(lambda: "outside-ports-reset" in str(recorder.lines()), "the note")
        tell(app, "launch")
        recorder.await_intervals(3)
        app.stdin.close()
        recorder.process.wait(60)
    assert {"outside-unread", "outside-ended"} <= set(recorder.report["warning_ids"])
    assert recorder.report["outside"][0]["ns_per_item"] == pytest.approx(cpu_ns / packets, rel=0.25)
    last = [line for line in recorder.lines() if line.get("role") == "worker"][-1]
    assert "charged_ns" not in last


@pytest.mark.heavy
def test_with_no_perf_events_there_is_a_cost_and_no_claim_about_stalls(pmu, app, tmp_path):
    subprocess.run(["cc", "-o", tmp_path / "deny", pathlib.Path(__file__).with_name("deny_perf.c")],
                   check=True)
    with observing([tmp_path / "deny", errno.EPERM, pmu.path], app.pid, tmp_path) as recorder:
        tell(app, "launch")
        recorder.await_line(type="thread", lcore=5, state="running")
        packets, cpu_ns = tell(app, "nap", "return")
    assert recorder.report["outside"][0]["ns_per_item"] == pytest.approx(cpu_ns / packets, rel=0.15)
    assert "outside-no-perf" in recorder.report["warning_ids"]
    assert one(recorder.report["lcores"], lcore=5)["stall_ns"] is None


def test_each_format_has_the_cost_and_the_duration_ends_it(pmu, app, tmp_path):
    tell(app, "launch")
    text = pmu("record", "-p", app.pid, "--duration=300ms", "-o", tmp_path).stdout
    report = pmu.json("report", tmp_path)
    [process] = report["outside"]
    assert f"{process['received']} packets received" in text and "spinning included" in text
    assert report["end_ns"] - report["start_ns"] >= 300e6
    rows = list(csv.DictReader(pmu("report", "--format=csv", tmp_path).stdout.splitlines()))
    row = one(rows, kind="outside", lcore="all", event="")
    assert (int(row["items"]), float(row["ns_per_item"])) == (
        process["received"], pytest.approx(process["ns_per_item"]))
    assert "spinning included" in pmu("report", "--format=html", tmp_path).stdout
    assert pmu.json("report", "--lcore=3", tmp_path)["outside"][0]["ns_per_item"] is None
    assert tell(app, "return")[0] > process["received"]


def test_top_shows_each_interval_until_the_process_ends(pmu, app):
    tell(app, "launch")
    text = pmu("top", "-p", app.pid, "--once", "--interval=300ms").stdout
    assert "per packet on 1 lcore" in text and "lcore 5 (CPU" in text
    before = tell(app, "return")[0]
    with subprocess.Popen([pmu.path, "top", f"-p{app.pid}", "--interval=100ms", "--format=json"],
                          stdout=subprocess.PIPE) as top:
        views = map(json.loads, top.stdout)
        assert "outside-no-work" in next(views)["warning_ids"]
        tell(app, "launch")
        received = next(count for view in views if (count := view["outside"][0]["received"]))
        packets = tell(app, "return")[0] - before
        while received < packets:
            received += next(views)["outside"][0]["received"]
        app.stdin.close()
        assert received == packets and list(views)[-1]["processes"][0]["state"] == "ended"
    assert top.returncode == 0


def test_what_cannot_be_observed_gets_its_reason_and_no_folder(pmu, app, tmp_path):
    with subprocess.Popen(["true"]) as gone:
        pass
    for words, reason in [
            (["-p", os.getpid()], "is not a DPDK process"), (["-p", gone.pid], "is not running"),
            (["-p", "x"], "the id of one process"), (["-p", app.pid, "--", "true"], "not both"),
            (["-p", app.pid, "--exact"], "needs the plugin"), (["-p", app.pid, "-e", "nil"], "nil"),
            (["-p", app.pid, "--sample=nil/1000"], "nil"),
            (["--no-port-stats", "true"], "only for -p")]:
        assert reason in pmu("record", "-o", tmp_path / "run", *words, status=2).stderr
    assert list(tmp_path.iterdir()) == []


@alone
def test_a_container_is_seen_into_and_another_user_is_refused(pmu, build, tmp_path):
    os.chdir("/run")
    with bystander(build, before=[*CONTAINER, "env", "-u", "RUNTIME_DIRECTORY"]) as app:
        pid = int(pathlib.Path(f"/proc/{app.pid}/task/{app.pid}/children").read_text())
        with observing([pmu.path], pid, tmp_path) as recorder:
            tell(app, "launch")
            recorder.await_line(type="thread", lcore=5, state="running")
            packets, _ = tell(app, "return")
        assert recorder.report["outside"][0]["received"] == packets > 0
        assert str(seen(recorder.report)[5]["tid"]) in os.listdir(f"/proc/{pid}/task")
        assert pmu.json("top", "--once", "--interval=10ms")["outside"][0]["pid"] == pid
        need_users()
        user = [*NOBODY, "--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
        done = subprocess.run([*user, pmu.path, "record", "-p", str(pid)], capture_output=True)
        assert done.returncode == 2 and b"closed to this user" in done.stderr


@pytest.mark.heavy
def test_a_size_limit_keeps_exact_totals(app, observe):
    with observe(app, "--max-size=128K", "--interval=10ms") as recorder:
        tell(app, "launch")
        await_true((recorder.folder / "pmu-summary.jsonl.gz").exists, "a summary")
        packets, cpu_ns = tell(app, "return")
    assert sum(file.stat().st_size for file in recorder.folder.iterdir()) <= 128 << 10
    [process] = recorder.report["outside"]
    assert process["received"] == one(recorder.report["ports"], port=0)["ipackets"] == packets
    assert process["ns_per_item"] == pytest.approx(cpu_ns / packets, rel=0.15)
    assert "not-folded" not in recorder.report["warning_ids"]
