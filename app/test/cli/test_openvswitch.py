# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""Real Open vSwitch under record, against its own counts."""

import json
import pathlib
import re
import subprocess
import tempfile
import time

import pytest
from attached import observing
from dormant import Recording
from hosted import PLUGIN
from ports import write_pcap
from runs import one
from sourced import warns
from switch import CPUS, VSWITCHD, await_true, switch_in

pytestmark = pytest.mark.heavy


@pytest.fixture
def switch(pmu):
    if not pathlib.Path(VSWITCHD).exists():
        pytest.skip("openvswitch-switch-dpdk is not installed")
    if subprocess.run(["unshare", "--net", "--map-root-user", "true"]).returncode != 0:
        pytest.skip("this user can make no network namespace")
    # A socket's path must be short.
    with tempfile.TemporaryDirectory() as name, switch_in(pathlib.Path(name)) as switch:
        switch.record = [pmu.path, "record", "--interval=100ms", "-o", f"{name}/run", "--"]
        yield switch


def add_pcap(switch, name, number, frames):
    write_pcap(switch.folder / f"{name}.pcap", frames)
    switch.add_nic(name, f"net_pcap{number},rx_pcap={switch.folder}/{name}.pcap,tx_pcap=/dev/null")


def settled(switch, names):
    """OVS's own counts, once they are still."""
    counts = [None]

    def is_still():
        time.sleep(0.3)
        counts.append({name: switch.counts(name) for name in names})
        return counts[-1] == counts[-2]

    await_true(is_still, "the traffic to end")
    return counts[-1]


def finish(pmu, switch):
    switch.exit()
    [file] = (switch.folder / "run").glob("*.jsonl")
    lines = [json.loads(line) for line in file.read_text().splitlines()]
    assert not [line for line in lines if line.get("state") == "hung"]
    return pmu.json("report", switch.folder / "run")


def by_name(report, names):
    return {name: tuple(sum(row["packets"] for row in report["queues"]
                            if (row["alias"], row["direction"]) == (name, direction))
                        for direction in ("rx", "tx")) for name in names}


def test_three_topologies_have_the_switchs_own_counts_and_names(pmu, switch):
    """in0 to out0; vm0 to vm1; and in1 to vm2, which sends it all back, to out1."""
    switch.start(switch.record)
    for number, name in enumerate(["out0", "out1"]):
        add_pcap(switch, name, number, 0)
    # OVS has counts only for these, and not for the sockets of which it is the server.
    for name in "vm0", "vm1", "vm2":
        switch.add(name, "dpdkvhostuserclient", f"vhost-server-path={switch.folder}/{name}.sock")
    switch.add("spare", "dpdkvhostuser")
    switch.forward("vm0", "vm1")
    switch.forward("vm2", "out1")
    own = {"vm0": (0, 0), "vm1": (0, 0)}
    # Twice, so that the vids are used again in the other order. OVS counts each connection anew.
    for devices in ["vm0", "vm1"], ["vm1", "vm0"]:
        guest = switch.guest([f"path={name}.sock,server=1" for name in devices],
                             "--forward-mode=txonly")
        await_true(lambda: switch.counts("vm1")[1] > 0, "the guest's packets")
        switch.tell(guest, "stop")
        own = {name: (own[name][0] + received, own[name][1] + sent)
               for name, (received, sent) in settled(switch, devices).items()}
        switch.end(guest)
    switch.guest(["path=vm2.sock,server=1", "path=spare"], "--port-topology=loop")
    await_true(lambda: re.search(r"vm2 .*enabled", switch.appctl("dpif-netdev/pmd-rxq-show")) and
               "RS bit" in (switch.folder / "guest.log").read_text(), "the guest to connect")
    for number, (name, target, end) in enumerate([("in0", "out0", "out0"), ("in1", "vm2", "out1")]):
        switch.add_nic(name, f"net_null{number}")
        switch.forward(name, target)
        await_true(lambda: switch.counts(end)[1] > 1000, f"packets at {end}")
        switch.run("ovs-ofctl", "mod-port", "br0", name, "down")
    own |= settled(switch, ["in0", "out0", "in1", "vm2", "out1"])
    report = finish(pmu, switch)
    assert by_name(report, own) == own
    assert one(report["region_totals"], name="vhost0.rx0", device="vm0")["ns_per_item"] > 0
    assert one(report["queues"], region="vhost2.rx0", device=f"{switch.folder}/vm2.sock")
    assert one(report["queues"], region="vhost3.rx0", alias="spare")


@pytest.mark.skipif(len(CPUS) < 2, reason="queues need two PMDs to move between")
def test_adding_ports_and_moving_queues_under_traffic_loses_no_count(pmu, switch):
    switch.start(switch.record, f"pmd-cpu-mask={1 << CPUS[0] | 1 << CPUS[-1]:x}")
    switch.add_nic("busy", "net_null0", queues=2)
    add_pcap(switch, "out", 0, 0)
    switch.forward("busy", "out")
    for turn, cpu in enumerate([CPUS[0], CPUS[-1]] * 2):
        switch.vsctl(f"set Interface busy other_config:pmd-rxq-affinity=0:{cpu},1:{cpu}")
        add_pcap(switch, f"more{turn}", 1 + turn, 100)
        switch.add(f"vm{turn}", "dpdkvhostuser")
        before = switch.counts("out")[1]
        await_true(lambda: switch.counts("out")[1] > before, "traffic")
    switch.vsctl("del-port more0")
    switch.vsctl(f"set Interface out other_config:pmd-rxq-affinity=0:{CPUS[-1]}")
    switch.run("ovs-ofctl", "mod-port", "br0", "busy", "down")
    own = settled(switch, ["busy", "out", "more3"])
    received = sum(switch.pmd_stats("packets received"))
    report = finish(pmu, switch)
    assert by_name(report, own) == own
    assert one(report["forwarding"], received=received) and warns(report, "has been set down")
    assert len({row["lcore"] for row in report["queues"] if row["region"] == "port0.rx1"}) == 2


def test_pmd_sleep_is_neither_a_hang_nor_a_stall(pmu, switch):
    switch.start(switch.record, "pmd-maxsleep=2000")
    add_pcap(switch, "quiet", 0, 10)
    time.sleep(2)
    report = finish(pmu, switch)
    pmd = one(report["lcores"], lcore=one(report["queues"], direction="rx", packets=10)["lcore"])
    assert pmd["thread"].startswith("pmd-c") and pmd["busy_share"] < 0.05
    assert not warns(report, "Open vSwitch")
    assert pmd["time_shares"]["asleep"] > 0.5 and pmd["time_shares"]["unexplained"] < 0.05
    # Hundreds of its sleeps were long enough. A busy machine adds a few real stalls.
    [file] = (switch.folder / "run").glob("*.jsonl")
    assert sum(json.loads(line).get("stalls", 0) for line in file.read_text().splitlines()) < 100


def test_from_outside_the_switch_has_its_own_packets_and_pmds_come_and_go(pmu, switch):
    def pmd_ids():
        names = subprocess.getoutput(f"grep -ls ^pmd-c /proc/{switch.process.pid}/task/*/comm")
        return set(map(int, re.findall(r"task/(\d+)", names)))

    switch.start([])
    add_pcap(switch, "out0", 0, 0)
    switch.add("vm0", "dpdkvhostuser")
    first = pmd_ids()
    with observing([pmu.path], switch.process.pid, switch.folder / "run") as recorder:
        recorder.await_line(type="thread", role="pmd", state="running")
        switch.run("ovs-ofctl", "add-flow", "br0", "actions=output:out0")
        add_pcap(switch, "in0", 1, 5000)
        own = settled(switch, ["in0", "out0"])
        if len(CPUS) > 1:
            switch.vsctl(f"set Open_vSwitch . other_config:pmd-cpu-mask={1 << CPUS[0]:x}")
            await_true(lambda: pmd_ids() and not pmd_ids() & first, "another PMD")
            recorder.await_line(type="thread", tid=min(pmd_ids()), state="running")
    [process] = recorder.report["outside"]
    assert own["in0"][0] == 5000 and own["out0"][1] > 0
    assert (process["received"], process["sent"]) == tuple(map(sum, zip(*own.values())))
    found = {line["tid"] for line in recorder.lines() if line.get("role") == "pmd"}
    assert found == first | pmd_ids()
    assert [port["name"] for port in recorder.report["ports"]] == ["net_pcap0", "net_pcap1"]
    assert {"outside", "outside-vhost"} <= set(recorder.report["warning_ids"])
    switch.exit()


def test_a_dormant_plugin_counts_a_guest_that_connected_before_its_sessions(pmu, build, switch):
    switch.start(["env", f"LD_PRELOAD={build / PLUGIN}", "RTE_PMU_DORMANT=1"])
    add_pcap(switch, "out", 0, 0)
    switch.add("vm", "dpdkvhostuserclient", f"vhost-server-path={switch.folder}/vm.sock")
    switch.forward("vm", "out")
    guest = switch.guest(["path=vm.sock,server=1"], "--forward-mode=txonly")

    def send_some():
        before = switch.counts("vm")[0]
        switch.tell(guest, "start")
        await_true(lambda: switch.counts("vm")[0] > before, "the guest's packets")
        switch.tell(guest, "stop")
        await_true(lambda: (switch.folder / "guest.log").read_text().count("Done.") > len(totals),
                   "the guest to stop")
        totals.append(settled(switch, ["vm"])["vm"][0])

    totals = []
    for name in "ab":
        send_some()
        with Recording(pmu, switch.process, switch.folder / name) as recording:
            send_some()
        gain = totals[-1] - totals[-2]
        assert by_name(recording.report, ["vm", "out"]) == {"vm": (gain, 0), "out": (0, gain)}
    send_some()
    switch.exit()
