# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""dpdk-pmu top on running programs: printed, in tmux, and through a real Prometheus."""

import contextlib
import json
import os
import pathlib
import re
import shlex
import shutil
import signal
import socket
import struct
import subprocess
import tempfile
import time
import urllib.parse
import urllib.request

import ports
import pytest
import regions
from runs import warns, write

NASTY = '=<b>"a\\b"\x1b[2J\n é'
WARM = ["region=warm", "begin", "touch=1", "end=0"]
WORK = ["begin", "touch=30", "end=6", "calls=9"]  # 24 packets and 30 faults in 10 calls


def need(*programs):
    for program in programs:
        if shutil.which(program) is None:
            pytest.skip(f"{program} is not installed")


def until(get, wanted=bool):
    deadline = time.monotonic() + 30
    while not wanted(value := get()):
        assert time.monotonic() < deadline, value
        time.sleep(0.05)
    return value


@contextlib.contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def go_on(process):
    process.stdin.write("\n")
    process.stdin.flush()
    regions.until_waiting(process)


@pytest.fixture(params=["telemetry", "recording"])
def app(request, build, tmp_path):
    """Starts a program, up to its first "wait". Its .where is how top is to find it."""
    with contextlib.ExitStack() as stack:
        def start(*steps, **settings):
            process = stack.enter_context(regions.started(
                build / regions.STEPS, WARM + list(steps), "--file-prefix=mine",
                EVENTS="page-faults", RECORD=tmp_path / "run", INTERVAL="50ms", **settings))
            regions.until_waiting(process)
            process.where = ["--file-prefix=mine" if request.param == "telemetry"
                             else str(tmp_path / "run")]
            return process
        yield start


def series(text):
    return {name: float(value) for name, value in re.findall(r"^dpdk_pmu_(.*) (\S+)$", text, re.M)}


def totals(pmu, process, packets):
    """A recording lags by an interval."""
    return until(lambda: pmu("top", "--once", "--format=prometheus", *process.where,
                             env=process.env).stdout,
                 lambda text: re.search(rf"packets_total.* {packets}\n", text))


def test_a_recordings_bad_event_is_told_in_every_interval(pmu, build, tmp_path):
    with regions.started(build / regions.STEPS, WARM + ["wait"], EVENTS="no-such-event",
                         RECORD=tmp_path, INTERVAL="50ms") as process:
        regions.until_waiting(process)
        view = pmu.json("top", "--once", tmp_path)
    assert any("no-such-event" in warning for warning in view["warnings"])


def test_an_interval_has_exactly_what_happened_in_it(pmu, app):
    process = app(f"region={NASTY}", "calls=500", "begin", "sleep=300", "end=0", "begin",
                  "touch=99", "end=1", "wait", *WORK, "wait", "cleanup")
    totals(pmu, process, 1001)
    with running([pmu.path, "top", "--format=json", "--interval=100ms", *process.where],
                 env=process.env, stdout=subprocess.PIPE) as top:
        assert json.loads(top.stdout.readline())["regions"] == []
        go_on(process)
        rows = []
        while sum(row["items"] for row in rows) < 24:
            rows += json.loads(top.stdout.readline())["regions"]
        regions.finish(process)
        last = json.loads(top.communicate(timeout=60)[0].splitlines()[-1])
    assert {(row["name"], row["lcore"], row["pid"]) for row in rows} == {(NASTY, 0, process.pid)}
    assert [sum(row[key] for row in rows) for key in ("items", "calls")] == [24, 10]
    faults = [row["events"]["page-faults"] for row in rows]
    assert sum(one["total"] for one in faults) == max(one["max"] for one in faults) == 30
    assert (top.returncode, last["processes"][0]["state"]) == (0, "ended")


@pytest.mark.heavy
def test_prometheus_gets_totals_that_promtool_accepts(pmu, app):
    need("promtool")
    process = app(f"region={NASTY}", *WORK, "wait", "begin", "sleep=20", "end=1", "wait")
    first = series(totals(pmu, process, 24))
    go_on(process)
    text = totals(pmu, process, 25)
    subprocess.run(["promtool", "check", "metrics"], input=text.encode(), check=True, timeout=60)
    second = series(text)
    assert all(second[name] >= value for name, value in first.items()
               if not name.startswith("region_metric{"))

    def of(start, end="}"):
        return [value for name, value in second.items()
                if name.startswith(start) and "<b>" in name and name.endswith(end)]
    assert r'region="=<b>\"a\\b\"\\x1b[2J\\x0a é"' in text
    assert of("region_events_total", 'event="page-faults"}') == [30]
    assert of("region_metric", 'metric="faults_per_million"}') == [pytest.approx(30e6 / 25)]
    assert of("region_call_seconds_count") == of("region_call_seconds_b", '"+Inf"}') == [11]
    assert 0 < of("region_call_seconds_b", '"0.01"}')[0] < 11
    assert 0.02 <= of("region_call_seconds_sum")[0] < 30


def test_a_sparse_event_is_an_estimate_of_the_interval_and_no_counter(pmu, app):
    def work(pages):
        return ["begin", f"touch={pages}", "end=2"] * 100
    process = app("region=a", "calls=4000", "add=minor-faults", *work(6), "wait", *work(2), "wait",
                  SPARSE=4)
    found = series(totals(pmu, process, 8200))
    assert [(name[:name.index("{")], value) for name, value in found.items()
            if '"a",event="minor' in name] == [
        ("region_events_estimate", pytest.approx(600, rel=0.1))]
    with running([pmu.path, "top", "--format=json", "--interval=100ms", "--region=a",
                  *process.where], env=process.env, stdout=subprocess.PIPE) as top:
        top.stdout.readline()
        go_on(process)
        view = until(lambda: json.loads(top.stdout.readline()), lambda view: any(
            row["events"].get("minor-faults", {}).get("estimate") for row in view["regions"]))
    assert view["regions"][0]["events"]["minor-faults"]["per_item"] == pytest.approx(1, rel=0.2)
    assert warns(view, "its figures are estimates")


def test_drops_through_telemetry_are_the_ports_own(pmu, build, tmp_path):
    """A burst of these packets needs more mbufs than there are, so net_pcap drops some."""
    need("dpdk-testpmd")
    ports.write_pcap(tmp_path / "in.pcap", 0)
    with open(tmp_path / "in.pcap", "ab") as pcap:
        pcap.write((struct.pack("IIII", 0, 0, 65000, 65000) + bytes(65000)) * 20)
    command = ports.stock(f"net_pcap0,rx_pcap={pcap.name},tx_pcap=/dev/null")
    command.remove("--no-telemetry")
    with tempfile.TemporaryDirectory() as runtime:
        env = {**os.environ, "RUNTIME_DIRECTORY": runtime}
        with running([*command, "-i", "--mbuf-size=256"], text=True, stdin=subprocess.PIPE,
                     stdout=subprocess.PIPE, env={**env, "LD_PRELOAD": str(
                         build / "drivers/pmu/ethdev/libdpdk_pmu_ethdev.so")}) as testpmd:
            def scrape():
                return series(pmu("top", "--format=prometheus", env=env, status=None).stdout)
            name = f'port_drops_total{{app="rte",pid="{testpmd.pid}",port="0",kind="ierrors"}}'
            assert until(scrape, lambda found: name in found)[name] == 0
            with running([pmu.path, "top", "--format=json", "--interval=50ms"], env=env,
                         stdout=subprocess.PIPE) as top:
                top.stdout.readline()
                print("start", file=testpmd.stdin, flush=True)
                seen = dropped = 0
                while seen + dropped < 20:
                    view = json.loads(top.stdout.readline())
                    seen += sum(row["items"] for row in view["regions"])
                    dropped += view["ports"][0]["ierrors"]
                assert json.loads(top.stdout.readline())["ports"][0]["ierrors"] == 0
            assert scrape()[name] == dropped > 0
            assert f"RX-errors: {dropped}\n" in testpmd.communicate(
                "show port stats 0\nquit\n", timeout=60)[0]


def test_once_shows_a_forwarders_rate_share_and_drops(pmu, build):
    with regions.started(build / "examples/dpdk-pmu-pipeline", "", "--vdev=net_null0", lcores=1,
                         EVENTS="task-clock") as process:
        def once(*words):
            return pmu("top", "--once", "--interval=300ms", *words, env=process.env, status=None)
        text = until(lambda: once().stdout, lambda text: "transmit" in text)
        view = json.loads(once("--format=json", "--region=[rw]*").stdout)
    assert max(map(len, text.splitlines())) <= 100 and text.count("is running") == 1
    assert re.search(r"^port 0( +0){4}$", text, re.M) and "task-clock/pkt" in text
    receive, work = view["regions"]
    assert (receive["name"], work["name"]) == ("receive", "work")
    assert receive["busy_share"] == pytest.approx(
        receive["items_per_second"] * receive["ns_per_item"] / 1e9)
    assert 0 < view["lcores"][0]["busy_share"] <= 1


def test_a_reset_is_not_taken_for_a_huge_interval(pmu, build):
    with regions.started(build / regions.STEPS, "region=a calls=50 wait reset calls=5 wait") as app:
        regions.until_waiting(app)
        with running([pmu.path, "top", "--format=json", "--interval=50ms"], env=app.env,
                     stdout=subprocess.PIPE) as top:
            top.stdout.readline()
            go_on(app)
            items = 0
            while items < 10:
                items += sum(row["items"] for row in json.loads(top.stdout.readline())["regions"])
    assert items == 10


def test_each_running_process_of_a_folder_is_shown_and_earlier_ones_are_not(pmu, build, tmp_path):
    def start(steps):
        return regions.started(build / regions.STEPS, steps, RECORD=tmp_path, INTERVAL="50ms")
    with start("region=old calls=4") as old:
        regions.finish(old)
    assert re.search(r"HAS ENDED.*\n  old ", pmu("top", "--once", tmp_path).stdout, re.S)
    with start("region=a calls=1 wait") as one, start("region=b calls=1 wait") as two:
        regions.until_waiting(one), regions.until_waiting(two)
        assert {process["pid"] for process in pmu.json("top", "--once", tmp_path)["processes"]} == \
            {one.pid, two.pid}
    # Killed, so their recordings have no end.
    until(lambda: pmu("top", "--once", tmp_path).stdout.count("IS SILENT") == 2)


def test_drops_in_a_recording_become_a_rate(pmu, tmp_path):
    lines = [{"format": "dpdk-pmu", "version": 1, "pid": 7, "tsc_hz": 10**9, "time_ns": 0},
             {"type": "interval", "start_ns": 0, "end_ns": 2 * 10**9},
             {"type": "source", "name": "ethdev",
              "data": {"ports": [{"port": 2, "name": "p", "imissed": 90}]}}, {"type": "end"}]
    write(tmp_path / "a.jsonl", lines)
    assert re.search(r"^port 2 +45( +0){3}$", pmu("top", tmp_path).stdout, re.M)
    found = series(pmu("top", "--format=prometheus", tmp_path).stdout)
    assert found['port_drops_total{app="",pid="7",port="2",kind="imissed"}'] == 90
    assert found['running{app="",pid="7"}'] == 0


def test_what_cannot_be_watched_gets_its_cause(pmu, build, tmp_path):
    with regions.started(build / regions.STEPS, "wait", "--file-prefix=mine") as process:
        regions.until_waiting(process)
        process.send_signal(signal.SIGSTOP)
        for words, message in [([], "--file-prefix can be: mine"),
                               (["--file-prefix=mine"], "has not answered"),
                               (["--file-prefix", "x" * 200], "too long"),
                               ([tmp_path], "has no recording"), ([tmp_path / "x"], "No such"),
                               ([__file__], "neither a recording"),
                               (["--file-prefix=mine", tmp_path], "one RUN, or"),
                               (["--interval=0"], "from 10ms")]:
            assert message in pmu("top", "--once", *words, env=process.env, status=2).stderr


def test_the_screen_follows_a_resize_scrolls_and_outlives_the_application(pmu, app, tmp_path):
    need("tmux")
    process = app("region=héllo\x1b[2J", "background=1", "wait")

    def tmux(*words):
        return subprocess.run(["tmux", "-u", "-f", "/dev/null", "-S", "tmux", *words], cwd=tmp_path,
                              env=process.env, capture_output=True, text=True, timeout=60).stdout

    def shows(pattern):
        until(lambda: tmux("capture-pane", "-p"), lambda text: re.search(pattern, text, re.M))
    command = shlex.join([str(pmu.path), "top", "--interval=100ms", *process.where])
    tmux("new-session", "-d", "-x100", "-y20", f"{command}; echo status $?; sleep 60")
    try:
        shows(r"is running[^$]*p99/call +page-faults/pkt[^$]*^  héllo\\x1b\[2J +[1-9]")
        tmux("resize-window", "-x60", "-y20")
        shows(r"p99/call$[^$]*^    page-faults/pkt=")
        tmux("resize-window", "-x20", "-y3")
        shows(r"Lines 1-2")
        tmux("send-keys", "Down")
        shows(r"Lines 2-3")
        tmux("resize-window", "-x100", "-y20")
        process.kill()
        shows(r"(HAS ENDED|IS SILENT)[^$]*héllo")
        tmux("send-keys", "q")
        shows("status 0")
    finally:
        tmux("kill-server")


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return f"127.0.0.1:{server.getsockname()[1]}"


@pytest.mark.heavy
def test_a_real_prometheus_scrapes_the_file_and_takes_the_manuals_queries(pmu, build, tmp_path):
    need("prometheus", "prometheus-node-exporter")
    with regions.started(build / regions.STEPS, [*WARM, f"region={NASTY}", *WORK, "wait"],
                         EVENTS="page-faults") as process:
        regions.until_waiting(process)
        process.where = []
        (tmp_path / "dpdk.prom").write_text(totals(pmu, process, 24))
    exporter, server = free_address(), free_address()
    (tmp_path / "config").write_text(json.dumps({"scrape_configs": [
        {"job_name": "node", "scrape_interval": "1s",
         "static_configs": [{"targets": [exporter]}]}]}))

    def query(text):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with direct.open(f"http://{server}/api/v1/query?query={urllib.parse.quote(text)}",
                             timeout=30) as reply:
                return [one["value"][1] for one in json.load(reply)["data"]["result"]]
        except OSError:
            return None
    with running(["prometheus-node-exporter", f"--web.listen-address={exporter}",
                  "--collector.disable-defaults", "--collector.textfile",
                  f"--collector.textfile.directory={tmp_path}"]), \
            running(["prometheus", f"--web.listen-address={server}", "--config.file=config",
                     "--storage.tsdb.path=data"], cwd=tmp_path):
        assert until(lambda: query("sum(rate(dpdk_pmu_region_packets_total[5m]))")) == ["0"]
        assert query("node_textfile_scrape_error") == ["0"]
        assert query("sum(dpdk_pmu_region_events_total) / sum(dpdk_pmu_region_packets_total)") == \
            ["1.25"]
        manual = (pathlib.Path(__file__).parents[3] / "doc/top.md").read_text()
        queries = re.search(r"```promql\n(.*?)```", manual, re.S)[1].split("\n\n")
        assert len(queries) > 4 and all(query(text) is not None for text in queries)
        assert set(re.findall(r"dpdk_pmu_\w+", manual)) <= set(re.findall(
            r"dpdk_pmu_\w+", (tmp_path / "dpdk.prom").read_text()))
