# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""The sockets' counters on this machine's kernel, by each way of asking for them."""

import json
import os
import pathlib
import re
import shutil
import subprocess

import dormant
import ports
import pytest
import regions
import runs
import servers
from alone import alone, forwarder
from attached import observing
from test_attach import bystander, tell
from test_list_check import DEVICES, PARANOID
from test_serve import scrape, serve
from test_sockets import values
from test_top import until

pytestmark = pytest.mark.skipif(PARANOID > 0 and os.geteuid() != 0,
                                reason="this user may not count for a whole CPU")
SOCKETS = range(len(ports.CPUS.split(",")))
SETS = "@memory,@io,@energy"
# In a second, each instance of servers.ticking() counts 10^9.
RATES = {"memory_read_bytes": 2 * 64e9, "memory_write_bytes": 2 * 64e9, "memory_bytes": 4 * 64e9,
         "pcie_write_bytes": 3 * 4e9, "pcie_read_bytes": 3 * 4e9,
         **{f"ddio_{way}_{end}": 5e9 for way in ("write", "read") for end in ("hits", "misses")},
         "package_joules": 1e9 / 2**32, "dram_joules": 1e9 / 2**32}


@pytest.fixture
def server(tmp_path):
    return servers.ticking("sapphire", tmp_path / "sysfs", ports.CPUS)


def assert_true_rates(document, rates=RATES):
    """A read may be held up between the kernel's count and the clock, in a short run."""
    for socket in SOCKETS:
        assert values(document, "per_second", socket) == pytest.approx(rates, rel=0.1)


def recorded(pmu, build, folder, events, *options, env=None):
    return pmu.json("record", "-e", events, "-o", folder, *options, "--", *ports.steps(
        build / ports.STEPS, "start forward sleep sleep forward"), env=env)


def test_record_gives_each_socket_per_second_and_per_packet(pmu, build, tmp_path, server):
    report = recorded(pmu, build, tmp_path / "run", f"{SETS},imc/cas_count_read/,page-faults",
                      env=server)
    assert_true_rates(report, {**RATES, "uncore_imc/cas_count_read/": 2e9 / 2**14})
    for socket in SOCKETS:
        assert values(report, "per_item", socket) == pytest.approx({
            name: total / (2 * ports.PACKETS)
            for name, total in values(report, "total", socket).items()})
        assert values(report, "share", socket)["ddio_write_miss_ratio"] == pytest.approx(0.5, 0.1)
    assert "page-faults" in report["regions"][0]["events"]
    assert not {"unread-calls", "event-not-counted", "socket-not-counted",
                "socket-events-in-turns"} & set(report["warning_ids"])


@pytest.mark.skipif(not (DEVICES / "msr/events/tsc").exists(), reason="there is no msr PMU")
@pytest.mark.skipif(shutil.which("perf") is None, reason="perf is not installed")
def test_the_machines_own_counter_agrees_with_perf(pmu, build, tmp_path):
    said = subprocess.run(["perf", "stat", "-a", "-x,", "-e", "msr/tsc/", "sleep", "0.3"],
                          text=True, capture_output=True, check=True).stderr
    ticks, _, _, cpu_ns = said.split(",")[:4]
    truth = int(ticks) / int(cpu_ns) * 1e9 * os.sysconf("SC_NPROCESSORS_ONLN")
    report = recorded(pmu, build, tmp_path, "msr/tsc/")
    assert report["sockets"][-1]["per_second"] == pytest.approx(truth, rel=0.05)
    assert "msr/tsc/" in report["regions"][0]["events"]


def test_without_the_pmus_the_run_goes_on_and_says_why(pmu, build, tmp_path):
    env = servers.write("cmn", tmp_path / "sysfs")
    shutil.rmtree(tmp_path / "sysfs/arm_cmn_0")
    report = recorded(pmu, build, tmp_path / "run", "@MEMORY,power/energy-pkg/", "--stacks",
                      env=env)
    assert ports.items(report) == {"port0.rx0": 2 * ports.PACKETS} and report["sockets"] == []
    assert runs.warns(report, "@memory: this machine lacks the counters for it. It needs Intel's")
    assert runs.warns(report, 'power/energy-pkg/: there is no PMU "power"')
    assert "lacks the counters" in pmu("check", "-e", "@io", env=env, status=1).stdout


@pytest.mark.skipif(PARANOID not in (1, 2) or os.geteuid() != 0, reason="no user is refused")
def test_without_permission_the_run_goes_on_and_says_why(pmu, build, tmp_path, server):
    """Root with no capability is refused as any user is, and can still reach the build."""
    refused = type(pmu)("setpriv")
    words = ["--bounding-set=-all", "--inh-caps=-all", pmu.path]
    report = json.loads(refused(
        *words, "record", "--format=json", "-e", "@memory,page-faults", "-o", tmp_path / "run",
        "--", *ports.steps(build / ports.STEPS, "start forward"), env=server).stdout)
    assert ports.items(report) == {"port0.rx0": ports.PACKETS} and report["sockets"] == []
    assert report["warning_ids"].count("socket-not-counted") == 1
    cure = "sysctl kernel.perf_event_paranoid=0"
    assert runs.warns(report, cure)
    assert cure in refused(*words, "check", "-e", "@energy", env=server, status=1).stdout
    assert cure in refused(*words, "list", "@io", env=server).stdout


def test_all_has_the_sets_that_the_machine_has(pmu, tmp_path):
    got = pmu.json("check", "-e", "@all,@io", status=None,
                   env=servers.ticking("cmn", tmp_path, ports.CPUS))
    assert [(row["set"], row["name"], row["socket"]) for row in got["sockets"]] == [
        *(("@memory", "cmn_memory", socket) for socket in SOCKETS),
        *(("@io", name, socket) for socket in SOCKETS for name in ("cmn_write", "cmn_read"))]
    assert not any(row["takes_turns"] for row in got["sockets"])


def settings(server, **more):
    return {**{key.removeprefix("RTE_PMU_"): value for key, value in server.items()}, **more}


def test_a_sockets_event_keeps_its_index_and_a_set_takes_none(pmu, build, tmp_path, server):
    """As in release 1.0, where such an event failed."""
    _, log = regions.run(build / regions.STEPS, "region=a calls=9", **settings(
        server, EVENTS="power/energy-pkg/,@memory,page-faults", RECORD=tmp_path / "run"))
    text, = (file.read_text() for file in (tmp_path / "run").iterdir())
    assert re.findall(r'"index":(\d+),"name":"(.*?)"', text) == [
        ("0", "power/energy-pkg/"), ("1", "page-faults")]
    assert "PMU:" not in log
    assert "power/energy-pkg/" in values(pmu.json("report", tmp_path / "run"), "total")


def test_top_shows_an_interval_from_telemetry(pmu, build, tmp_path):
    server = servers.ticking("zen5", tmp_path / "sysfs", ports.CPUS)
    # Long names, so that the counts take several of telemetry's pages.
    odd = ['"' * 100 + letter for letter in "abcdefgh"]
    events = ",".join([SETS, *(f"power/energy-pkg,name='{name}'/" for name in odd)])
    with regions.started(build / regions.STEPS, "region=a calls=9 sleep=500 wait",
                         **settings(server, EVENTS=events)) as process:
        regions.until_waiting(process)
        view = pmu.json("top", "--once", "-p", process.pid, env=process.env)
        far = [int(link.name) for link in pathlib.Path(f"/proc/{process.pid}/fd").iterdir()
               if "perf_event" in os.readlink(link)]
    assert_true_rates(view, {
        **{name: rate for name, rate in RATES.items() if name.startswith(("memory", "package"))},
        "pcie_write_bytes": 8 * 64e9, "pcie_read_bytes": 8 * 64e9,
        **dict.fromkeys(odd, RATES["package_joules"])})
    process, = view["processes"]
    assert values(view, "total")["memory_bytes"] == pytest.approx(
        RATES["memory_bytes"] * (process["end_ns"] - process["start_ns"]) / 1e9, rel=0.2)
    # The application's own descriptors keep the low numbers that select() needs.
    assert min(far) > 256


def test_record_p_counts_from_outside(pmu, build, tmp_path, server, monkeypatch):
    with bystander(build) as process:
        for key, value in server.items():
            monkeypatch.setenv(key, value)
        with observing([pmu.path], process.pid, tmp_path / "run", "-e", SETS) as recorder:
            tell(process, "launch")
            recorder.await_intervals(10)
    assert_true_rates(recorder.report)
    assert values(recorder.report, "per_item")["memory_bytes"] == pytest.approx(
        RATES["memory_bytes"] / recorder.report["outside"][0]["items_per_second"], rel=0.1)


def test_a_dormant_plugin_counts_for_a_session_and_then_lets_go(pmu, build, tmp_path, server):
    with dormant.load(build, **server) as daemon:
        with dormant.Recording(pmu, daemon, tmp_path / "run", "-e", SETS) as recording:
            daemon.ask("turns 100")
            dormant.wait_for(lambda: any('"sockets"' in file.read_text()
                                         for file in recording.folder.glob("*.jsonl")))
        assert_true_rates(recording.report)
        assert values(recording.report, "per_item")["memory_bytes"] > 0
        dormant.wait_for(daemon.is_off)


@alone
def test_serve_gives_a_socket_once_for_two_processes(pmu, build, server):
    def joules(found):
        return {key: value for key, value in found.items() if "package_joules" in key}

    serve(pmu)
    both = [forwarder(build, name, RTE_PMU_EVENTS="@energy", **server) for name in "ab"]
    first = joules(until(scrape, lambda found: found["processes"] == 2))
    assert sorted(re.search(r'socket="(\d)"', key)[1] for key in first) == [*map(str, SOCKETS)]
    assert all(key.startswith("socket_events_total{") for key in first)
    again = until(lambda: joules(scrape()), lambda found: found != first)
    assert all(again[key] > value for key, value in first.items())
    giver, = (process for process in both if f'pid="{process.own_pid}"' in next(iter(first)))
    giver.kill()
    later = joules(until(scrape, lambda found: found["processes"] == 1))
    assert len(later) == len(first) and not set(later) & set(first)
