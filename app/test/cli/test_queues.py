# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""Every source's queues have one form, in every output."""

import re

from followed import ethdev, lcore, plugin, recording, rx, tx
from runs import one

REGIONS = dict(enumerate(["port0.rx0", "vhost0.tx0", "event0.port2", "event0.port10"]))


def mixed(tmp_path):
    interval = [lcore(), plugin("vhost", tx(100, 3, device="/run/<vm>", region=1)),
                plugin("event", rx(7, device="sw", region=3, queue=10),
                       rx(8, device="sw", region=2, queue=2),
                       tx(9, device="sw", region=2, queue=2, in_flight=5)),
                ethdev(rx(100, region=0))]
    return recording(tmp_path / "a.jsonl", interval, interval, regions=REGIONS)


def test_each_sources_queues_are_summed_and_ports_come_first(pmu, tmp_path):
    assert [(queue["source"], queue["port"], queue["device"], queue["region"], queue["direction"],
             queue["packets"], queue["refused"], queue["in_flight"])
            for queue in pmu.json("report", mixed(tmp_path))["queues"]] == [
        ("ethdev", 0, "net_a", "port0.rx0", "rx", 200, None, None),
        ("event", None, "sw", "event0.port2", "rx", 16, None, None),
        ("event", None, "sw", "event0.port2", "tx", 18, 0, 5),
        ("event", None, "sw", "event0.port10", "rx", 14, None, None),
        ("vhost", None, "/run/<vm>", "vhost0.tx0", "tx", 200, 6, None)]


def test_the_balance_has_the_packets_that_enter_and_leave_and_no_others(pmu, tmp_path):
    assert one(pmu.json("report", mixed(tmp_path))["forwarding"], received=200, sent=200)


def test_text_and_page_name_a_queue_by_its_region_and_direction(pmu, tmp_path):
    text = pmu("report", "--all", mixed(tmp_path)).stdout
    assert re.search(r"\n  event0\.port2 tx +sw +1 +18 .* 5 in flight\n", text)
    assert re.search(r"\n  vhost0\.tx0 +/run/<vm> +1 +200 ", text)
    page = pmu("report", "--format", "html", mixed(tmp_path)).stdout
    assert '"event0.port10 rx"' in page and "<vm>" not in page


def test_an_applications_source_with_the_name_of_one_of_the_plugins_stays_its_own(pmu, tmp_path):
    own = {"type": "source", "name": "vhost", "data": {"queues": [4]}}
    report = pmu.json("report", recording(tmp_path / "a.jsonl", [lcore(), own]))
    assert report["queues"] == [] and one(report["sources"], source="vhost", key="queues/0", last=4)
