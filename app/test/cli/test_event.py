# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""The event source, on software devices."""

import re

import pytest
from hosted import plugin_flags
from ports import CPUS, said
from runs import one
from sourced import counts, link_static, record, warns

LATE = "could not see event0 start"


@pytest.fixture
def run(pmu, build, tmp_path):
    def run(words, *options, program=build / "app/test/dpdk-test-event-steps"):
        report, out = record(pmu, tmp_path, program, words, *options)
        assert counts(report) == {("event0.port0", "rx"): said(out, "dequeued"),
                                  ("event0.port0", "tx"): said(out, "enqueued"),
                                  ("event0.port1", "tx"): said(out, "made")}
        return report, out
    return run


@pytest.mark.parametrize("options", [[], ["--exact"]], ids=["counting", "timing"])
def test_every_entry_of_the_table_is_counted_through_a_restart(run, options):
    report, out = run("start bursts adapter stop start singles stop remove", *options)
    assert counts(report, "calls")["event0.port0", "rx"] == said(out, "dequeues")
    assert counts(report, "refused") == {("event0.port0", "tx"): said(out, "refused")}
    assert one(report["regions"], name="event0.port0", items=90000)["ns_per_item"] > 0
    assert report["forwarding"] == [] and not warns(report, LATE)
    assert warns(report, "scheduler is software") and not warns(report, "may wait")


def test_waiting_in_a_dequeue_is_no_cost_no_stall_and_no_hang(run, tmp_path):
    report, out = run("start waits long_wait waits", "--interval=50ms")
    assert counts(report, "calls")["event0.port0", "rx"] == said(out, "dequeues")
    region = one(report["regions"], name="event0.port0")
    assert 20000 <= region["events"]["tsc"]["p50"] / region["tsc_hz"] * 1e9 < 200000
    assert not [call for call in report["slow_calls"]
                if call["duration_ns"] >= 2e6 and not call["preempted"]]
    assert '"hung"' not in next((tmp_path / "run").glob("*.jsonl")).read_text()
    assert one(report["lcores"], lcore=0)["time_shares"]["unexplained"] < 0.05
    assert warns(report, "may wait for events")


def test_an_lcore_whose_device_has_stopped_is_not_hung(run):
    report, _ = run("start bursts stop nap")
    assert one(report["lcores"], lcore=0, state="stopped")


def test_a_static_program_is_measured_as_it_is_or_with_the_plugin_linked_in(run, build, tmp_path):
    report, _ = run("start nap bursts stop remove",
                    program=link_static(tmp_path, "event_steps", "-rdynamic"))
    assert warns(report, LATE)
    (tmp_path / "run").rename(tmp_path / "preloaded")
    report, _ = run("start bursts",
                    program=link_static(tmp_path, "event_steps", *plugin_flags(build)))
    assert not warns(report, LATE)


@pytest.mark.parametrize("device, options", [
    ("event_sw0", ["-S4"]),
    pytest.param("event_dsw0", [], marks=pytest.mark.heavy),
])
def test_the_stock_test_programs_workers_have_the_counts_that_it_prints(pmu, tmp_path, device,
                                                                        options):
    done = pmu("record", "-o", tmp_path, "--duration=1s", "--interval=100ms", "--",
               "dpdk-test-eventdev", "--no-huge", "--no-pci", "--no-shconf", "--no-telemetry", "-m",
               "128", f"--lcores=(0-4)@({CPUS})", *options, "--vdev", device, "--",
               "--test=perf_queue", "--plcores=1", "--wlcores=2,3", "--stlist=a", "--nb_pkts=0",
               "--nb_flows=64", "--pool_sz=8192", status=None)
    report = pmu.json("report", tmp_path)
    printed = re.findall(r"Worker (\d) packets: \x1b\[\d+m(\w+)", done.stdout)
    assert len(printed) == 2 and sum(int(count, 16) for _, count in printed) > 0
    for worker, count in printed:
        assert one(report["queues"], region=f"event0.port{worker}", direction="rx",
                   lcore=2 + int(worker), packets=int(count, 16))
        assert 0 <= one(report["lcores"], lcore=2 + int(worker))["busy_share"] <= 1
    assert one(report["lcores"], lcore=4, busy_share=None)
