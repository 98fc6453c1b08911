# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""What the recording has of each port's device and drops, and of mempools."""

import collections

import pytest
from hosted import record

HOST = "app/test/dpdk-test-host"
MOCK = "app/test/dpdk-test-host-mock"
BASIC = ["imissed", "rx_nombuf", "ierrors", "oerrors"]


@pytest.mark.parametrize("driver, drops, others", [
    ("mlx5_pci", "rx_phy_discard_packets rx_prio0_buf_discard_packets "
     "rx_prio7_cong_discard_packets tx_phy_discard_packets rx_wqe_errors hairpin_out_of_buffer",
     "rx_out_of_buffer rx_missed_errors rx_q0_errors rx_prio_buf_discard_packets"),
    ("net_i40e", "tx_dropped_packets tx_link_down_dropped", "rx_dropped_packets"),
    ("net_ice", "tx_dropped_packets", "rx_dropped_packets tx_errors"),
    ("net_ice_dcf", "", "tx_dropped_packets"),
    ("net_ixgbe", "rx_q0_errors rx_q15_errors", "rx_priority0_dropped rx_q0_packets rx_errors"),
    ("net_ena", "tx_drops pps_allowance_exceeded", "rx_q0_errors tx_drops_x"),
])
def test_a_drivers_own_drops_are_added_and_none_twice(pmu, build, tmp_path, driver, drops, others):
    """Five drops come before the port's start, and ten after it."""
    run = record(pmu, tmp_path, build / MOCK, "eal drop start drop nap drop cleanup",
                 "--interval=50ms", MOCK_DRIVER=driver, MOCK_XSTATS=f"{drops} {others}")
    ports = run.source("ethdev", "ports")
    added = sum((collections.Counter(port.get("xstats", {})) for port in ports),
                collections.Counter())
    assert added == {name: 10 * n for n, name in enumerate(drops.split(), 1)}
    assert sum(port.get("imissed", 0) for port in ports) == 10
    assert (ports[0]["driver"], ports[0]["looked_at"]) == (driver, BASIC + drops.split())


def test_virtio_is_not_said_to_have_missed_nothing(pmu, build, tmp_path):
    """Its rx_q0_errors is in ierrors."""
    run = record(pmu, tmp_path, build / MOCK, "eal start drop", MOCK_DRIVER="net_virtio",
                 MOCK_XSTATS="rx_q0_errors")
    assert [port["looked_at"] for port in run.source("ethdev", "ports")] == [BASIC[1:]]


@pytest.mark.parametrize("interval", ["20ms", "600"])
def test_a_reused_port_id_is_a_new_device_with_its_own_drops(pmu, build, tmp_path, interval):
    run = record(pmu, tmp_path, build / MOCK, "eal start drop restart replug drop drop cleanup",
                 f"--interval={interval}")
    missed = collections.Counter()
    for port in run.source("ethdev", "ports"):
        missed[port["port"], port["device"], port["name"]] += port.get("imissed", 0)
    assert missed == {(0, 1, "net_null0"): 5, (0, 2, "net_null9"): 10}


def test_a_mempool_has_the_least_that_was_free_in_each_interval(pmu, build, tmp_path):
    run = record(pmu, tmp_path, build / HOST, "eal start hoard nap nap cleanup", "--interval=100ms")
    pools = run.source("ring", "mempools")
    assert {(pool["name"], pool["size"]) for pool in pools} == {("pool", 1023)}
    assert (min(pool["least_free"] for pool in pools), pools[-1]["least_free"]) == (23, 1023)


def test_a_shortage_between_two_intervals_is_seen(pmu, build, tmp_path):
    run = record(pmu, tmp_path, build / HOST, "eal start hoard cleanup", "--interval=600")
    assert run.source("ring", "mempools") == [{"name": "pool", "size": 1023, "least_free": 23}]
