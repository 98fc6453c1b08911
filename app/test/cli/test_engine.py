# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""How the engine divides an lcore's time, against loads that know their own."""

import contextlib
import json
import os
import re
import subprocess
import time

import pytest
from hosted import preloadable
from ports import CPUS, said, stock

LOADS = "app/test/dpdk-test-loads"
CPU = max(os.sched_getaffinity(0))


def load(build, name, rounds, lcores=f"0@{CPU}"):
    return [build / LOADS, "--no-huge", "--no-pci", "--no-shconf", "--no-telemetry", "-m", "64",
            f"--lcores={lcores}", "--vdev", "net_null0", "--", name, str(rounds)]


@pytest.fixture
def record(pmu, tmp_path):
    """Gives the report, and what the application printed."""
    def run(command, *options):
        folder = tmp_path / f"run{len(list(tmp_path.iterdir()))}"
        done = pmu("record", "-o", folder, *options, "--", *command)
        return pmu.json("report", folder), done.stdout
    return run


@contextlib.contextmanager
def rivals_on_cpu(count):
    others = [subprocess.Popen(["taskset", "-c", str(CPU), "timeout", "60", "sh", "-c",
                                "while :; do :; done"]) for _ in range(count)]
    try:
        yield
    finally:
        for other in others:
            other.terminate()
            other.wait()


def work_ns(report):
    return sum(row["ns_per_item"] * row["items"] for row in report["regions"] if row["items"])


def states(folder, lcore):
    lines = [json.loads(line) for file in folder.glob("*.jsonl")
             for line in file.read_text().splitlines(keepends=True) if line.endswith("\n")]
    return [line["state"] for line in lines
            if line.get("type") == "lcore" and line["lcore"] == lcore and "state" in line]


def await_state(folder, state):
    deadline = time.monotonic() + 30
    while states(folder, 1)[-1:] != [state]:
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("options", [(), ("--exact",)], ids=["sampled", "exact"])
def test_counts_are_exact_and_only_a_sample_makes_an_estimate(build, record, options):
    report, _ = record(load(build, "between", 20000), "--interval", "10ms", *options)
    assert {(row["direction"], row["queue"]): (row["calls"], row["packets"])
            for row in report["queues"]} == {
        ("tx", 0): (40000, 1280000),
        **{("rx", queue): (20000, 640000 if queue < 2 else 0) for queue in range(64)}}
    busy = [row for row in report["regions"] if row["items"]]
    assert [(row["calls"], row["items"]) for row in busy] == [(20000, 640000)] * 2
    assert [span["name"] for span in busy[0]["spans"]] == ["receive", "process", "transmit"]
    assert busy[0]["events"]["tsc"]["estimate"] == (not options)
    assert not any(row["events"].get("context-switches", {}).get("estimate")
                   for row in report["regions"])


@pytest.mark.parametrize("name", ["saturated", "nearly", "periodic"])
@pytest.mark.parametrize("rivals", [0, 1])
def test_the_packets_cost_the_threads_cpu_time_whatever_else_has_its_cpu(build, record, name,
                                                                         rivals):
    with rivals_on_cpu(rivals):
        report, out = record(load(build, name, 150000))
    [lcore] = report["lcores"]
    assert work_ns(report) == pytest.approx(said(out, "cpu_ns"), rel=0.1)
    assert sum(lcore["time_shares"].values()) == pytest.approx(1, abs=0.001)
    assert lcore["off_cpu_ns"] > 0.3 * rivals * said(out, "cpu_ns") - 1


def test_all_that_a_rival_takes_from_an_idle_lcore_is_off_the_cpu(build, record):
    with rivals_on_cpu(1):
        report, out = record(load(build, "light", 500))
    [lcore] = report["lcores"]
    assert lcore["elapsed_ns"] - lcore["off_cpu_ns"] == pytest.approx(said(out, "cpu_ns"), rel=0.03)


@pytest.mark.parametrize("name, rounds", [("light", 100), ("blocked", 1000), ("sleepy", 100)])
def test_waiting_is_no_packets_cost(build, record, name, rounds):
    report, _ = record(load(build, name, rounds))
    assert 0 < report["lcores"][0]["busy_share"] < 0.15


@pytest.mark.parametrize("event, is_rough", [("task-clock", True), ("page-faults", False)])
def test_an_event_that_counts_its_own_reading_is_said_to_be_rough(build, record, event, is_rough):
    report, _ = record(load(build, "saturated", 1000), "-e", event)
    assert any("its own reading" in warning for warning in report["warnings"]) == is_rough


@pytest.mark.parametrize("name, may_share", [("buffered", True), ("saturated", False)])
def test_the_report_doubts_queues_whose_packets_may_be_handled_together(build, record, name,
                                                                        may_share):
    report, _ = record(load(build, name, 5000))
    assert any("packets together" in warning for warning in report["warnings"]) == may_share


def test_a_sleep_after_an_empty_poll_is_no_stall(build, record):
    report, _ = record(load(build, "sleepy", 100))
    assert report["lcores"][0]["time_shares"]["asleep"] > 0.8
    assert sum(call["duration_ns"] > 1.9e6 for call in report["slow_calls"]) < 5


def test_an_lcore_that_stops_polling_and_goes_on_sending_is_neither_busy_nor_hung(build, record):
    report, out = record(load(build, "fed", 1200), "--interval", "50ms")
    assert work_ns(report) < 0.2 * said(out, "cpu_ns")
    assert any(row["name"] == "port0.tx0" and row["items"] for row in report["regions"])
    assert not any("hung" in warning for warning in report["warnings"])


def test_every_stall_is_caught_at_its_queue_with_the_depth_that_it_left(build, record):
    report, _ = record(load(build, "stalling", 100000))
    stalls = [call for call in report["slow_calls"]
              if call["duration_ns"] > 2.9e6]
    assert sum((call["region"], call["items"]) == ("port0.rx1", 32) for call in stalls) >= 5
    first = report["queues"][0]
    assert first["depth"] == 400 and first["max_gap_ns"] > 2.9e6
    assert report["regions"][1]["events"]["tsc"]["max"] > 0.0029 * report["processes"][0]["tsc_hz"]


def test_a_driver_that_cannot_tell_a_queues_depth_has_none(pmu, tmp_path):
    pmu("record", "-o", tmp_path, "--duration", "500ms", "--", *stock("net_null0"),
        "--stats-period=100")
    [queue] = [row for row in pmu.json("report", tmp_path)["queues"] if row["direction"] == "rx"]
    assert queue["packets"] > 0 and queue["depth"] is None


def test_a_hang_is_reported_while_it_lasts_and_is_no_packets_cost(build, record):
    report, _ = record(load(build, "hangs", 2000, f"(0-1)@({CPUS})"), "--interval", "100ms")
    [hang] = [call for call in report["slow_calls"] if call["ongoing"]]
    assert (hang["lcore"], hang["region"]) == (1, "port0.rx0") and hang["duration_ns"] > 1e9
    assert report["lcores"][-1]["state"] == "hung" and work_ns(report) < 0.3e9


def test_an_lcore_that_only_sends_is_hung_while_its_driver_blocks(pmu, tmp_path):
    pipe, folder = tmp_path / "pipe", tmp_path / "run"
    os.mkfifo(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as unread, subprocess.Popen(
            [pmu.path, "record", "-o", folder, "--interval", "50ms", "--",
             *stock(f"net_pcap0,tx_pcap={pipe}"), "--forward-mode=txonly"],
            stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
        try:
            await_state(folder, "hung")
            report = pmu.json("report", folder)
        finally:
            process.stdin.close()
            os.set_blocking(unread.fileno(), True)
            while unread.read(1 << 16):
                pass
    [hang] = [call for call in report["slow_calls"] if call["ongoing"]]
    assert (hang["lcore"], hang["region"]) == (1, "port0.tx0")


def test_the_wait_of_an_lcore_that_has_no_more_to_send_is_in_its_time(pmu, tmp_path):
    # The ring keeps every mbuf, so testpmd soon makes no more calls.
    pmu("record", "-o", tmp_path, "--interval", "50ms", "--duration", "2", "--",
        *stock("net_ring0"), "--forward-mode=txonly", "--txpkts=64,64,64", "--stats-period=100")
    [lcore] = [row for row in pmu.json("report", tmp_path)["lcores"] if row["lcore"] == 1]
    assert lcore["elapsed_ns"] > 0.5e9 and lcore["busy_share"] is None
    assert "hung" not in states(tmp_path, 1)


def test_an_lcore_that_has_returned_is_stopped_and_its_pause_is_no_stall(build, record, tmp_path):
    report, _ = record(load(build, "returns", 800, f"(0-1)@({CPUS})"), "--interval", "50ms")
    assert set(states(tmp_path / "run0", 1)) == {"running", "stopped"}
    assert report["lcores"][-1]["elapsed_ns"] < 0.7e9
    assert all(call["duration_ns"] < 0.4e9 for call in report["slow_calls"])


def test_a_slot_that_the_application_takes_is_left_alone_and_the_report_says_so(build, record):
    report, _ = record(load(build, "covered", 4), "--interval", "50ms")
    assert any("Rx counts stop" in warning for warning in report["warnings"])
    assert not any("hung" in warning for warning in report["warnings"])


def test_a_silence_that_ends_in_a_stop_takes_nothing_from_the_time_after_it(pmu, tmp_path):
    with subprocess.Popen(
            [pmu.path, "record", "-o", tmp_path, "--interval", "50ms", "--", *stock("net_ring0"),
             "--forward-mode=txonly", "--txpkts=64,64,64", "-i"],
            stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True) as process:
        for words, state, seconds in [("start", "running", 2), ("stop", "stopped", 0),
                                      ("set fwd io\nstart", "running", 1)]:
            print(words, file=process.stdin, flush=True)
            await_state(tmp_path, state)
            time.sleep(seconds)
        process.communicate("quit\n", timeout=60)
    [lcore] = [row for row in pmu.json("report", tmp_path)["lcores"] if row["lcore"] == 1]
    assert lcore["elapsed_ns"] > 2.6e9


def test_testpmd_has_no_hung_lcore_through_start_stop_and_quit(pmu, tmp_path):
    command = [word for word in stock("net_null0") if word != "--no-flush-rx"]
    with subprocess.Popen(
            [pmu.path, "record", "-o", tmp_path, "--interval", "50ms", "--", *command, "-i"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        for word, state in [("start", "running"), ("stop", "stopped")] * 2:
            print(word, file=process.stdin, flush=True)
            await_state(tmp_path, state)
            time.sleep(0.8)
        text = process.communicate("quit\n", timeout=60)[0]
    assert "hung" not in states(tmp_path, 0) + states(tmp_path, 1)
    assert sum(row["packets"] for row in pmu.json("report", tmp_path)["queues"]
               if row["direction"] == "tx") == sum(
        map(int, re.findall(r"Accumulated.*\n.*\n.*TX-total: (\d+)", text)))


def test_refusals_with_no_retry_do_not_make_every_burst_a_timed_one(record, build):
    report, out = record(load(build, "dropping", 100000))
    output = next(queue for queue in report["queues"] if queue["direction"] == "tx")
    assert output["packets"] == output["refused"] == said(out, "received") // 2
    for region in report["regions"]:
        assert region["events"]["tsc"]["untimed_calls"] > 0.8 * region["calls"]


def test_a_short_wait_before_one_retry_is_no_cost(record, build):
    report, _ = record(load(build, "patient", 20000))
    assert report["regions"][0]["ns_per_item"] < 10000 / 32 / 2


SLOW_EXIT = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

static void dawdle(void *arg) { usleep(900000); }

/* The first handler of ours ends the recording, and this one runs just before it. */
int __cxa_atexit(void (*handler)(void *), void *arg, void *module)
{
    int (*real)(void (*)(void *), void *, void *) = dlsym(RTLD_NEXT, "__cxa_atexit");
    int ret = real(handler, arg, module);
    static int is_done;
    Dl_info info;

    if (dladdr(handler, &info) && strstr(info.dli_fname, "libdpdk_pmu.so") && !is_done++)
        real(dawdle, NULL, module);
    return ret;
}
"""


def test_an_lcore_that_waits_in_exit_for_the_recordings_end_is_not_hung(pmu, build, tmp_path):
    report = pmu.json("record", "-o", tmp_path / "run", "--", build / "app/test/dpdk-test-ailing",
                      *load(build, "bursts", 300)[1:],
                      env={"LD_PRELOAD": str(preloadable(tmp_path, SLOW_EXIT))})
    assert report["end_ns"] - report["start_ns"] > 1.1e9
    assert "hung-lcore" not in report["warning_ids"]
