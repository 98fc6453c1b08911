# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""The crypto source. guest/record.sh has its costs against their truth."""

import re

import pytest
from hosted import plugin_flags
from ports import CPUS, said
from runs import one
from sourced import counts, link_static, record, warns

LATE = "could not see crypto0 start"
DEVICES = ["--vdev", "net_null0", "--vdev", "crypto_null0"]


@pytest.fixture
def run(pmu, build, tmp_path):
    def run(words, *options, program=build / "app/test/dpdk-test-crypto-loads"):
        report, out = record(pmu, tmp_path, program, words, *options, eal=DEVICES)
        assert counts(report)["crypto0.qp0", "tx"] == said(out, "enqueued")
        assert counts(report)["crypto0.qp0", "rx"] == said(out, "dequeued")
        return report, out
    return run


def spans(region):
    return {span["name"]: span["ns_per_item"] for span in region["spans"]}


@pytest.mark.parametrize("words", ["through 20000", "light 500", "later 5000"])
def test_a_forwarders_crypto_is_a_span_of_its_packets_cost(run, tmp_path, words):
    # The two figures are from different samples, and a busy machine can stretch one.
    for attempt in range(3):
        report, out = run(words)
        queue = one(report["regions"], name="port0.rx0", items=said(out, "received"))
        pair = one(report["regions"], name="crypto0.qp0", items=said(out, "dequeued"))
        assert list(spans(queue)) == ["receive", "process", "transmit", "crypto"]
        span = pytest.approx(spans(queue)["crypto"], rel=0.4)
        if pair["ns_per_item"] == span:
            break
        (tmp_path / "run").rename(tmp_path / str(attempt))
    assert pair["ns_per_item"] == span
    lcore = one(report["lcores"], lcore=0)
    # The span is the pair's share, and not the queue's as well.
    rest = 1 - spans(queue)["crypto"] / queue["ns_per_item"]
    assert queue["busy_share"] <= 1.02 * rest * lcore["busy_share"]
    assert queue["busy_share"] + pair["busy_share"] <= 1.0001


def test_waiting_for_the_device_is_no_cost(run):
    report, _ = run("waiting 2000")
    # The wait is 50 us for a burst of 32.
    assert one(report["regions"], name="port0.rx0")["ns_per_item"] < 50000 / 32 / 2
    shares = one(report["lcores"], lcore=0)["time_shares"]
    assert shares["unexplained"] + shares["own"] > shares["work"]


def test_refused_operations_and_those_in_flight_are_counted_through_a_restart(run):
    report, out = run("restarted 5000")
    assert one(report["queues"], region="crypto0.qp0", direction="tx", device="crypto_null0",
               refused=said(out, "refused"), in_flight=5)
    assert list(spans(one(report["regions"], name="crypto0.qp0"))) == ["process", "crypto"]
    assert not warns(report, LATE)


def test_a_static_program_is_measured_as_it_is_or_with_the_plugin_linked_in(run, build, tmp_path):
    report, _ = run("restarted 5000", program=link_static(tmp_path, "crypto_loads", "-rdynamic"))
    assert warns(report, LATE)
    (tmp_path / "run").rename(tmp_path / "preloaded")
    report, _ = run("through 5000",
                    program=link_static(tmp_path, "crypto_loads", *plugin_flags(build)))
    assert not warns(report, LATE)


@pytest.mark.parametrize("device, options", [
    ("crypto_null", ["--vdev", "crypto_null0"]),
    ("crypto_scheduler", ["--vdev", "crypto_null0", "--vdev", "crypto_null1", "--vdev",
                          "crypto_scheduler,worker=crypto_null0,worker=crypto_null1,"
                          "mode=round-robin"]),
])
def test_the_stock_test_program_has_the_counts_that_it_prints(pmu, tmp_path, device, options):
    done = pmu("record", "-o", tmp_path, "--", "dpdk-test-crypto-perf", "--no-huge", "--no-pci",
               "--no-shconf", "--no-telemetry", "-m", "256", f"--lcores=(0-1)@({CPUS})", *options,
               "--", "--devtype", device, "--optype", "cipher-only", "--cipher-algo", "null",
               "--cipher-key-sz", "0", "--cipher-iv-sz", "0", "--total-ops", "500000", "--silent",
               "--csv-friendly")
    report = pmu.json("report", tmp_path)
    enqueued, dequeued = map(int, re.search(r"^1,64,32,(\d+),(\d+),", done.stdout, re.M).groups())
    assert sorted((row["direction"], row["packets"]) for row in report["queues"]) == [
        ("rx", dequeued), ("tx", enqueued)]
    assert one(report["regions"], lcore=1, items=dequeued)["ns_per_item"] > 0
    assert 0 < one(report["lcores"], lcore=1)["busy_share"] <= 1
