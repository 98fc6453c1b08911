# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""What the ethdev and graph plugins count."""

import os
import pathlib
import re
import shlex
import shutil
import statistics
import subprocess
import tempfile
import time

import pytest
from ports import PACKETS, STEPS, items, packets, read_pcap, said, steps, stock, write_pcap

ROOT = pathlib.Path(__file__).resolve().parents[3]
PLUGIN = "drivers/pmu/ethdev/libdpdk_pmu_ethdev.so"


@pytest.fixture
def record(pmu, tmp_path):
    """Gives the report, and what the application printed."""
    def run(command, *options):
        done = pmu("record", "-o", tmp_path / "run", *options, "--", *command)
        return pmu.json("report", tmp_path / "run"), done.stdout
    return run


def test_testpmd_forwards_a_pcap_file_unchanged_and_each_packet_is_counted(pmu, tmp_path):
    frames, out = write_pcap(tmp_path / "in.pcap", 1234), tmp_path / "out.pcap"
    with subprocess.Popen(
            [pmu.path, "record", "-o", tmp_path / "run", "--",
             *stock(f"net_pcap0,rx_pcap={tmp_path}/in.pcap,tx_pcap={out}")],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        size, deadline = (tmp_path / "in.pcap").stat().st_size, time.monotonic() + 60
        while not (out.exists() and out.stat().st_size == size) and time.monotonic() < deadline:
            time.sleep(0.02)
        text = process.communicate("\n", timeout=60)[0]
    report = pmu.json("report", tmp_path / "run")
    assert process.returncode == 0 and "port0.rx0" in text
    assert read_pcap(out) == frames
    assert items(report) == {"port0.rx0": 1234}
    assert packets(report, "rx") == packets(report, "tx") == 1234
    assert not any("missed" in warning for warning in report["warnings"])


@pytest.fixture
def private_plugin(build):
    """EAL refuses a plugin below a folder that anyone may write to."""
    with tempfile.TemporaryDirectory(dir=pathlib.Path.home()) as folder:
        for file in PLUGIN, PLUGIN.replace(".so", "_core.so"), "lib/pmu/libdpdk_pmu.so.1":
            shutil.copy(build / file, folder)
        yield pathlib.Path(folder) / pathlib.Path(PLUGIN).name


def test_under_d_it_measures_and_says_that_it_may_have_missed_the_first(pmu, tmp_path,
                                                                        private_plugin):
    env = {**os.environ, "RTE_PMU_RECORD": str(tmp_path), "RTE_PMU_INTERVAL": "20ms",
           "LD_LIBRARY_PATH": str(private_plugin.parent)}
    with subprocess.Popen(stock("net_null0", "-d", private_plugin), env=env, text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        deadline = time.monotonic() + 30
        while time.monotonic() < deadline and process.poll() is None and not any(
                '"rx"' in file.read_text() for file in tmp_path.glob("*.jsonl")):
            time.sleep(0.05)
        text = process.communicate("\n", timeout=60)[0]
    report = pmu.json("report", tmp_path)
    assert 0 < items(report)["port0.rx0"] <= int(re.search(r"RX-packets: (\d+)", text)[1])
    assert any("may have missed their first packets" in warning for warning in report["warnings"])


@pytest.mark.parametrize("words, at_rx, at_tx", [
    pytest.param("start forward", PACKETS, 0, id="forwarded"),
    pytest.param("sleep start forward", PACKETS, 0, id="late port"),
    pytest.param("start sink", PACKETS, 0, id="receive only"),
    pytest.param("start generate", 0, PACKETS, id="transmit only"),
    pytest.param("start retry", PACKETS, 0, id="retried"),
    pytest.param("start halves", PACKETS, 0, id="retried in halves"),
    pytest.param("start singly", PACKETS, 0, id="retried singly"),
    pytest.param("start nibble generate", 1, PACKETS - 32, id="made after one is dropped"),
    pytest.param("start sender sender", 0, 4 * PACKETS, id="made under a reused lcore id"),
])
def test_each_packet_is_counted_once(build, record, words, at_rx, at_tx):
    report, out = record(steps(build / STEPS, words))
    assert {"port0.rx0": 0, "port0.tx0": 0, **items(report)} == {"port0.rx0": at_rx,
                                                                 "port0.tx0": at_tx}
    assert (packets(report, "rx"), packets(report, "tx")) == (said(out, "received"),
                                                              said(out, "sent"))


BOND = "port stop all; create bonded device 0 0; create bonding device 0 0; add bonding MEMBER 0 2"


@pytest.mark.parametrize("script", [
    pytest.param("set portlist 0; set fwd rxonly; start; stop; set fwd txonly",
                 id="rxonly, then txonly"),
    pytest.param(f"{BOND}; port start all; add bonding MEMBER 1 2; set portlist 2",
                 id="a port joins a running bond"),
    pytest.param(f"{BOND}; add bonding MEMBER 1 2; port start all; remove bonding MEMBER 1 2;"
                 "set portlist 1", id="a port leaves one"),
])
def test_the_queues_agree_with_testpmd_when_it_is_rearranged(pmu, tmp_path, script):
    """DPDK has renamed the bonding commands. It passes over those that it does not know."""
    lines = [line.replace("MEMBER", word) + "\n" for line in f"{script}; start".split(";")
             for word in (("slave", "member") if "MEMBER" in line else ("",))]
    with subprocess.Popen(
            [pmu.path, "record", "-o", tmp_path, "--interval", "20ms", "--", "stdbuf", "-oL",
             *stock("net_null0", "--vdev", "net_null1"), "-i"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        process.stdin.writelines(lines)
        process.stdin.flush()
        deadline = time.monotonic() + 10
        while time.monotonic() < deadline and sum(
                file.read_text().count('"tx"') for file in tmp_path.glob("*.jsonl")) < 5:
            time.sleep(0.02)
        text = process.communicate("stop\nquit\n", timeout=60)[0]
    runs = re.findall(r"Accumulated.*\n.*RX-total: (\d+).*\n.*TX-total: (\d+)", text)
    received, sent = (sum(map(int, counts)) for counts in zip(*runs))
    report = pmu.json("report", tmp_path)
    assert sent > 0 and (packets(report, "rx"), packets(report, "tx")) == (received, sent)


@pytest.mark.parametrize("words", ["forward", "retry", "worker", "generate", "beacon"])
def test_a_call_is_a_whole_burst(build, record, words):
    report, _ = record(steps(build / STEPS, f"start {words}"))
    assert [(row["calls"], row["mean_burst"], row["items"])
            for row in report["regions"] if row["calls"]] == [(100, 32, PACKETS)]


def test_a_port_that_is_unplugged_while_running_is_followed_into_its_next_life(build, record):
    command = steps(build / STEPS, "plug start forward unplug sleep plug start forward")
    command.remove("--vdev")
    command.remove("net_null0")
    report, _ = record(command, "--interval", "10ms")
    assert items(report) == {"port0.rx0": 2 * PACKETS}
    assert report["regions"][0]["events"]["tsc"]["max"] < report["processes"][0]["tsc_hz"] / 2


def test_another_device_under_a_ports_id_has_its_own_regions(build, record):
    report, _ = record(steps(build / STEPS, "start forward replace start forward forward"))
    assert items(report) == {"port0.rx0": PACKETS, "port0.rx0@net_null9": 2 * PACKETS}
    assert {(row["device"], row["packets"]) for row in report["queues"]} == {
        ("net_null0", PACKETS), ("net_null9", 2 * PACKETS)}


def usual_growth(output):
    """A leak is in every round, unlike what an lcore allocates once, whenever it first runs."""
    return statistics.median(map(int, re.findall(r"^growth (\S+)", output, re.MULTILINE)))


def test_reconfiguring_and_reusing_a_port_100_times_neither_leaks_nor_miscounts(build, record):
    command = steps(build / STEPS, "start churn")
    report, out = record(command, "--interval", "20ms")
    counted = items(report)
    assert (counted["port1.rx0"], counted["port1.rx1"]) == (100 * 3 * 320, 100 * 2 * 320)
    assert sum(counted.values()) == packets(report, "rx") == said(out, "received")
    assert packets(report, "tx") == said(out, "sent")
    # With no interval, the recorder's own memory stays out of the figure.
    bare = subprocess.run(command, capture_output=True, text=True, timeout=60, check=True).stdout
    _, out = record(command, "--interval", "3600")
    assert usual_growth(out) <= usual_growth(bare)


def test_a_queue_is_followed_from_thread_to_thread(build, record):
    report, _ = record(steps(build / STEPS, "start forward worker thread thread stranger forward"))
    assert {row["lcore"]: row["items"] for row in report["regions"]} == {
        0: 2 * PACKETS, 1: PACKETS, 2: 2 * PACKETS}
    assert any("rte_thread_register" in warning for warning in report["warnings"])


def test_drops_are_listed_beside_the_slow_call_and_outlast_a_reset(build, record, tmp_path):
    write_pcap(tmp_path / "in.pcap", 5000)
    report, text = record(
        steps(build / STEPS, "single forward starve",
              vdev=f"net_pcap0,rx_pcap={tmp_path}/in.pcap,tx_pcap=/dev/null"), "--interval", "600",
        "--exact")
    [drops] = report["drops"]
    assert (drops["port"], drops["rx_nombuf"], drops["imissed"]) == (0, 7, 0)
    assert any(call["region"] == "port0.rx0" and call["span"] == "process"
               and call["duration_ns"] >= 50e6 for call in drops["slow_calls"])
    assert "7 rx_nombuf" in text


def pkg_config(*words):
    return shlex.split(subprocess.check_output(["pkg-config", *words], text=True))


def link(program, *flags):
    subprocess.run(["cc", "-D_GNU_SOURCE", ROOT / "app/test/port_steps.c", "-o", program,
                    f"-I{ROOT}/lib/pmu", *pkg_config("--cflags", "libdpdk"), *flags],
                   check=True, timeout=200)
    return program


@pytest.mark.parametrize("library", ["-ldpdk_pmu", "-l:libdpdk_pmu.a"])
def test_it_lives_beside_the_applications_callbacks_and_regions(build, record, tmp_path, library):
    program = link(tmp_path / "own", "-DOWN_REGIONS", f"-L{build}/lib/pmu",
                   f"-Wl,-rpath,{build}/lib/pmu", library, *pkg_config("--libs", "libdpdk"),
                   "-lpfm", "-ljansson", "-lnuma", "-lm")
    report, out = record(steps(program, "start own"))
    assert said(out, "received") == PACKETS // 2
    assert items(report) == {"port0.rx0": PACKETS, "filter": PACKETS, "loop": PACKETS // 2}
    assert len(report["processes"]) == 1
    report, _ = record(steps(program, "start inner"))
    [burst] = [row for row in report["regions"]
               if row["name"] == "port0.rx0" and row["items"] == 200 * PACKETS]
    time = burst["events"]["tsc"]
    inner_ns = (time["per_item"] - time["self_per_item"]) * 1e9 / burst["tsc_hz"]
    assert time["self_per_item"] > 0 and inner_ns * burst["mean_burst"] > 0.9 * 10000


def test_static_dpdk_is_measured_with_the_flags_that_record_names(pmu, record, tmp_path):
    parts = "net_null bus_vdev mempool_ring ethdev net meter mbuf mempool ring eal telemetry kvargs"
    others = [flag for flag in pkg_config("--static", "--libs", "libdpdk") if "rte_" not in flag
              and flag in ("-lbsd", "-lnuma", "-larchive", "-lfdt", "-ljansson", "-lm")]
    dpdk = ["-Wl,--whole-archive", *(f"-l:librte_{part}.a" for part in parts.split()),
            *(f"-l:librte_{part}.a" for part in ("log", "argparse")
              if f"-l:librte_{part}.a" in pkg_config("--static", "--libs", "libdpdk")),
            "-Wl,--no-whole-archive", *others]
    refusal = pmu("record", "--", *steps(link(tmp_path / "plain", "-s", *dpdk), "start forward"),
                  status=2, cwd=tmp_path)
    assert said(refusal.stdout, "sent") == PACKETS
    flags = shlex.split(re.search(r"^ +(-L.*)", refusal.stderr, re.MULTILINE)[1])
    wrapped = link(tmp_path / "wrapped", *flags, *dpdk)
    assert items(record(steps(wrapped, "start forward"))[0]) == {"port0.rx0": PACKETS}
    # As dpdk-testpmd's handler does, this one sends the signal again. The folder has both runs.
    report, _ = record(steps(wrapped, "start reraise forward wait"), "--duration", "1",
                       "--interval", "600")
    assert items(report) == {"port0.rx0": 2 * PACKETS}


@pytest.mark.parametrize("setting", [{"RTE_PMU_EVENTS": "no-such-event"},
                                     {"RTE_PMU_RECORD": "/dev/null/run"}], ids=["event", "folder"])
def test_a_fault_is_logged_and_leaves_the_application_forwarding(build, setting):
    done = subprocess.run(steps(build / STEPS, "start forward"), capture_output=True, text=True,
                          env={**os.environ, "LD_PRELOAD": str(build / PLUGIN), **setting},
                          timeout=60, check=True)
    assert said(done.stdout, "sent") == PACKETS
    assert all(value in done.stderr for value in setting.values())


def test_it_does_nothing_in_a_process_that_never_starts_eal(build, tmp_path):
    done = subprocess.run(
        ["cat", "/proc/self/maps", "/proc/self/status"], capture_output=True, text=True, check=True,
        env={**os.environ, "LD_PRELOAD": str(build / PLUGIN), "RTE_PMU_RECORD": str(tmp_path),
             "RTE_PMU_FLUSH_ON_SIGNAL": "1"})
    assert "libdpdk_pmu_ethdev.so" in done.stdout and "librte" not in done.stdout
    assert "Threads:\t1\n" in done.stdout and "SigCgt:\t0000000000000000" in done.stdout
    assert done.stderr == "" and not list(tmp_path.iterdir())


def test_each_node_of_a_graph_has_its_return_value_as_items(build, record):
    report, _ = record(steps(build / "examples/dpdk-pmu-graph", ""))
    assert items(report) == {"source": 320000, "filter": 320000, "sink": 80000}
    assert {row["calls"] for row in report["regions"]} == {10000}


def test_a_wait_after_the_last_receive_is_not_charged_to_its_packets(build, record):
    report, _ = record(steps(build / STEPS, "start sink sleep sleep"))
    assert report["regions"][0]["items"] == report["queues"][0]["packets"]
    assert report["slow_calls"][0]["duration_ns"] < 0.9e9
