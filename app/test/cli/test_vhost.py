# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""The vhost source, against the real library with a virtio-user guest."""

import subprocess

import pytest
from hosted import plugin_flags
from runs import one
from sourced import counts, link_static, record, warns

BURST = 32
UNSEEN = "has vhost-user sockets, and the plugin cannot see"


@pytest.fixture
def run(pmu, build, tmp_path):
    def run(words, *options, program=build / "app/test/dpdk-test-vhost-steps"):
        return record(pmu, tmp_path, program, words, *options)
    return run


def echoed(name, queue, bursts):
    return {(f"{name}.{way}{queue}", way): bursts * BURST for way in ("rx", "tx")}


def test_each_queue_has_its_packets_and_their_cost(run):
    report, _ = run("listen=a connect=a echo0=5000 invalid echo1=300")
    assert counts(report) == echoed("vhost0", 0, 5000) | echoed("vhost0", 1, 300)
    region = one(report["regions"], name="vhost0.rx0", device="a", items=5000 * BURST)
    assert {span["name"] for span in region["spans"] if span["ns_per_item"] > 0} == {
        "receive", "process", "transmit"}
    assert one(report["forwarding"], received=5300 * BURST, not_forwarded=0)


def test_a_vid_that_is_used_again_counts_for_its_new_socket(run):
    report, out = run("listen=a listen=b connect=b echo0=3000 disconnect connect=a echo0=2000 "
                      "disconnect connect=b echo0=100")
    assert out.count("vid 0\n") == 3
    assert counts(report) == echoed("vhost0", 0, 2000) | echoed("vhost1", 0, 3100)
    assert {(row["region"][:6], row["device"]) for row in report["queues"]} == {
        ("vhost0", "a"), ("vhost1", "b")}


def test_an_lcore_whose_guest_has_gone_is_stopped_and_not_hung(run):
    report, _ = run("listen=a connect=a echo0=1 sleep=150 echo0=1 disconnect sleep=800")
    assert one(report["lcores"], lcore=0, state="stopped")


@pytest.mark.parametrize("options", [[], ["--exact"]], ids=["counting", "timing"])
def test_a_net_vhost_ports_packets_are_counted_once_beside_a_socket_of_the_programs(run, options):
    report, _ = run("listen=a port=p connect=p echo0=5000 disconnect connect=a echo0=700 "
                    "disconnect", *options)
    assert counts(report) == echoed("port0", 0, 5000) | echoed("vhost0", 0, 700)
    assert {row["name"]: row["items"] for row in report["regions"] if row["items"]} == {
        "port0.rx0": 5000 * BURST, "vhost0.rx0": 700 * BURST}
    assert one(report["regions"], name="port0.rx0")["events"]["tsc"]["estimate"] == (not options)


@pytest.mark.parametrize("backend", ["listen", "port"])
@pytest.mark.parametrize("ring, depth, size", [("", 3 * BURST, 256), ("packed", None, None)])
def test_a_split_ring_has_a_depth_and_a_size_and_a_packed_one_neither(run, backend, ring, depth,
                                                                      size):
    report, _ = run(f"{ring} {backend}=a connect=a backlog=20")
    assert one(report["queues"], direction="rx", packets=80 * BURST, depth=depth, size=size)


def test_asynchronous_calls_are_counted_and_their_limit_is_told(run):
    report, _ = run("dma listen=a connect=a echo1=20")
    assert counts(report) == echoed("vhost0", 1, 20)
    assert warns(report, "rte_vhost_poll_enqueue_completed()")


def test_a_static_program_is_measured_with_the_plugin_linked_in(run, build, tmp_path):
    program = link_static(tmp_path, "vhost_steps", *plugin_flags(build))
    report, _ = run("listen=a port=p connect=p echo0=500 disconnect connect=a echo0=700",
                    program=program)
    assert counts(report) == echoed("port0", 0, 500) | echoed("vhost0", 0, 700)
    assert not warns(report, UNSEEN)


def test_a_static_program_without_it_is_told_why_only_if_it_has_a_socket(pmu, tmp_path):
    program = link_static(tmp_path, "vhost_steps", "-rdynamic")
    for words, has_socket in ("sleep=700", False), ("listen=a connect=a echo0=9 sleep=700", True):
        folder = tmp_path / str(has_socket)
        folder.mkdir()
        report, _ = record(pmu, folder, program, words)
        assert counts(report) == {} and warns(report, UNSEEN) == has_socket


def test_the_plugin_links_no_library_of_dpdks(build):
    for file in "libdpdk_pmu_ethdev.so", "libdpdk_pmu_ethdev_core.so":
        needs = subprocess.check_output(["readelf", "-d", build / "drivers/pmu/ethdev" / file])
        assert b"libc.so" in needs and b"librte_" not in needs
