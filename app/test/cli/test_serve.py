# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""dpdk-pmu serve, on a machine that has only the DPDK processes that the test starts."""

import concurrent.futures
import contextlib
import http.client
import json
import os
import pathlib
import re
import signal
import socket
import subprocess
import threading
import time
import urllib.parse

import ports
import pytest
from alone import CONTAINER, NOBODY, alone, forwarder, free_places, need_users
from hosted import PLUGIN
from test_top import need, series, until

FILES = pathlib.Path(__file__).parents[2] / "pmu/serve"
HERE = ("127.0.0.1", 9478)
PAGE_LIFE = 1.05


def serve(pmu, *words, before=()):
    server = subprocess.Popen([*before, pmu.path, "serve", *words], stderr=subprocess.PIPE,
                              text=True)
    server.said = server.stderr.readline()
    if "built without serve" in server.said:
        pytest.skip(server.said)
    assert "serving http://" in server.said
    return server


def request(path="/metrics", method="GET", address=HERE):
    connection = http.client.HTTPConnection(*address, timeout=30)
    connection.request(method, path)
    reply = connection.getresponse()
    return reply.status, reply.read().decode()


def scrape():
    return series(request()[1])


def of(found, name, process, *labels):
    return [value for key, value in found.items() if key.startswith(name + "{") and
            all(label in key for label in (f'pid="{process.own_pid}"', *labels))]


def pretend(prefix, answer):
    """A telemetry socket that gives answer(command), or nothing for None. Returns its log."""
    os.makedirs(f"/run/dpdk/{prefix}")
    listener, log = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET), []
    listener.bind(f"/run/dpdk/{prefix}/dpdk_telemetry.v2")
    listener.listen()

    def talk(client):
        client.send(b'{"pid":1}')
        while question := client.recv(1024).decode():
            log.append(question)
            if (reply := answer(question.split(",")[0])) is not None:
                client.send(reply)

    def accept():
        while client := listener.accept()[0]:
            log.append("connected")
            threading.Thread(target=talk, args=[client], daemon=True).start()
    threading.Thread(target=accept, daemon=True).start()
    return log


@alone
def test_every_process_is_served_with_what_it_has_until_it_ends(pmu, build):
    server = serve(pmu)
    assert scrape() == {"processes": 0, "processes_left_out": 0}
    ours = forwarder(build, 'a"b')
    stock = forwarder(build, None, plugin=False, before=CONTAINER)
    mute = subprocess.Popen(ports.steps(build / ports.STEPS, "wait"), stdout=subprocess.PIPE)
    mute.own_pid = mute.pid
    mute.stdout.readline()
    found = until(scrape, lambda found: found["processes"] == 3)
    for process, figures in [(ours, "library"), (stock, "stock"), (mute, "none")]:
        assert of(found, "process_info", process, f'figures="{figures}"', "dpdk-test-ports") == [1]
    for process in (ours, stock):
        assert of(found, "port_packets_total", process) == [ports.PACKETS] * 2
        assert of(found, "port_drops_total", process) == [0] * 4
    assert of(found, "queue_packets_total", ours, r'app="a\"b"') == [ports.PACKETS] * 2
    assert of(found, "mempool_least_free", ours) == of(found, "mempool_size", ours) == [1023]
    names = re.findall(r"^# TYPE (\S+)", request()[1], re.M)
    assert len(names) == len(set(names))
    ours.kill()
    assert of(until(scrape, lambda found: found["processes"] == 2), "running", ours) == []
    server.terminate()
    assert server.wait(30) == 0 and server.stderr.read().count("has no telemetry") == 1


@alone
def test_metrics_are_served_by_the_formulas_of_the_applications_cpu(pmu, build, trees):
    events = ("task-clock/name=topdown.slots_p/,cpu-clock/name=topdown.backend_bound_slots/,"
              "major-faults/name=topdown.memory_bound_slots/")
    serve(pmu)
    ours = forwarder(build, "a", RTE_PMU_EVENTS=events, RTE_PMU_SYSFS=trees / "sapphire")
    found = until(scrape, lambda found: of(found, "region_metric", ours))
    assert of(found, "region_metric", ours, '"memory_bound",parent="backend_bound"') == [0]
    whole, = of(found, "region_metric", ours, 'metric="backend_bound"')
    assert whole > 0 and of(found, "region_metric", ours, '"core_bound"') == [whole]


@alone
def test_a_stopped_process_is_silent_and_keeps_its_places_for_clients(pmu, build):
    serve(pmu)
    early, late, well = (forwarder(build, name) for name in ("early", "late", "well"))
    for process in (early, late):
        process.send_signal(signal.SIGSTOP)
        found = until(scrape, lambda found: of(found, "running", process) == [0])
        assert of(found, "port_packets_total", well) == [ports.PACKETS] * 2
    for process in (early, late):
        process.send_signal(signal.SIGCONT)
    until(scrape, lambda found: all(of(found, "port_packets_total", one) for one in (early, late)))
    assert [free_places(f"/run/dpdk/{name}/dpdk_telemetry.v2")
            for name in ("early", "late", "well")] == [9] * 3


@pytest.mark.heavy
@alone
def test_applications_that_hang_dawdle_or_talk_nonsense_spoil_no_others_figures(pmu, build):
    def dawdle(command):
        time.sleep(2)
        return b'{"a":[0,1,2,3,4,5,6,7,8,9]}'
    hung = pretend("hung", lambda command: None)
    pretend("slow", dawdle)
    pretend("mad", lambda command: b"\xff{")
    well = forwarder(build, "well")
    serve(pmu)
    for most in (9, 2.5, 2.5):
        start = time.monotonic()
        found = scrape()
        assert time.monotonic() - start < most
        assert of(found, "port_packets_total", well) == [ports.PACKETS] * 2
        assert (found["processes"], found["processes_left_out"]) == (4, 1)
        assert [value for key, value in found.items() if 'running{app="hung"' in key] == [0]
        time.sleep(PAGE_LIFE)
    assert hung == ["connected", "/pmu/info"]


@alone
def test_many_clients_cost_an_application_one_connection_and_a_round_a_second(pmu):
    log = pretend("counted", lambda command: b'{"a":null}')
    serve(pmu)
    start = time.monotonic()
    with concurrent.futures.ThreadPoolExecutor(16) as pool:
        assert set(pool.map(lambda _: request()[0], range(100))) == {200}
    assert log.count("connected") == 1
    assert 1 <= log.count("/pmu/info") <= 1 + time.monotonic() - start


@alone
def test_idle_clients_make_way_and_nothing_but_reading_is_allowed(pmu):
    serve(pmu)
    idle = [socket.create_connection(HERE, timeout=10) for _ in range(100)]
    assert request()[0] == 200 and idle[0].recv(1) == b""
    assert request(method="HEAD") == (200, "")
    assert [request(method=method)[0] for method in ("POST", "PUT", "DELETE")] == [405] * 3
    assert [request(path)[0] for path in ("/", "/metrics/x")] == [404] * 2
    with pytest.raises(ConnectionRefusedError):
        request(address=("127.0.0.2", HERE[1]))


@pytest.mark.heavy
@alone
def test_a_client_that_trickles_is_cut_off(pmu):
    serve(pmu)
    client = socket.create_connection(HERE)
    with pytest.raises(ConnectionError):
        for byte in b"GET /" + b"a" * 120:
            client.send(bytes([byte]))
            time.sleep(0.25)


@alone
def test_the_address_is_taken_as_written_or_refused_with_the_cause(pmu):
    for words, address in [("9001", ("127.0.0.1", 9001)), (" 127.0.0.2:9002 ", ("127.0.0.2", 9002)),
                           ("[127.0.0.1]:9003", ("127.0.0.1", 9003))]:
        serve(pmu, "--listen", words)
        assert request(address=address)[0] == 200
    assert re.search(r"127.0.0.1:[1-9]\d+/metrics", serve(pmu, "--listen=127.0.0.1:0").said)
    for words, message in [("9001", "already in use"), (":80", "needs a host"),
                           ("::1", "HOST:PORT"),
                           ("127.0.0.1", "HOST:PORT"), ("127.0.0.1:65536", "HOST:PORT"),
                           ("", "HOST:PORT"), ("http://127.0.0.1:80", "HOST:PORT")]:
        assert message in pmu("serve", "--listen", words, status=2).stderr


@alone
def test_ports_statistics_are_not_read_behind_the_plugins_back_or_when_forbidden(pmu):
    port = {"port": 0, "name": "p", "device": 1, "imissed": 5, "looked_at": ["imissed"]}
    answers = {"/ethdev/list": [0, 1, 2], "/pmu/sources": {
        "sources": [json.dumps({"ethdev": {"ports": [port, {"port": 1, "name": "unread"}]}})]}}
    log = pretend("rte", lambda command: json.dumps({command: answers.get(command)}).encode())
    serve(pmu, "--listen=9001", "--no-port-stats")
    assert 'kind="imissed"} 5\n' in request(address=(HERE[0], 9001))[1]
    assert [line for line in log if "/ethdev" in line] == []
    serve(pmu)
    request()
    assert [line for line in log if "/ethdev/stats" in line] == ["/ethdev/stats,1"]


@alone
def test_the_units_capabilities_reach_roots_process_and_no_worker_keeps_them(pmu, build):
    need_users()
    unit = (FILES / "dpdk-pmu-serve.service.in").read_text()
    granted = ",".join(f"+{name.lower()}" for name in re.findall(
        r"CAP_(\w+)", re.search("^AmbientCapabilities=.*", unit, re.M)[0]))
    process = forwarder(build, None, before=CONTAINER)
    server = serve(pmu, before=[*NOBODY, f"--inh-caps={granted}", f"--ambient-caps={granted}"])
    assert of(scrape(), "port_packets_total", process) == [ports.PACKETS] * 2
    worker, = pathlib.Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text().split()
    assert re.search(r"CapPrm:\s+0+\n", pathlib.Path(f"/proc/{worker}/status").read_text())


def start_testpmd(build, vdev, *words, **env):
    need("dpdk-testpmd")
    command = ports.stock(vdev)
    command.remove("--no-telemetry")
    return subprocess.Popen(
        [*command, "-i", *words], text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
        env={**os.environ, "LD_PRELOAD": str(build / PLUGIN), **env})


@alone
def test_queues_of_several_pages_are_whole_and_looking_takes_none_from_the_recording(
        pmu, build, tmp_path):
    testpmd = start_testpmd(build, "net_null0", "--rxq=64", "--txq=64",
                            RTE_PMU_RECORD=str(tmp_path), RTE_PMU_INTERVAL="3600s")
    testpmd.own_pid = testpmd.pid

    def queues():
        return of(series(pmu("top", "--format=prometheus", status=None).stdout),
                  "queue_packets_total", testpmd, 'direction="rx"')
    print("start", file=testpmd.stdin, flush=True)
    until(queues, lambda counts: len(counts) == 64)
    print("stop", file=testpmd.stdin, flush=True)
    seen = until(lambda: (queues(), time.sleep(0.2), queues()), lambda looks: looks[0] == looks[2])
    text = testpmd.communicate("quit\n", timeout=60)[0]
    assert seen[0] == [int(count) for count in re.findall(r"Queue=.*\n +RX-packets: (\d+)", text)]
    assert sum(seen[0]) == ports.packets(pmu.json("report", tmp_path), "rx")


@alone
def test_the_refusals_of_tops_intervals_add_up_to_the_applications_own(pmu, build):
    """Nothing empties the ring."""
    testpmd = start_testpmd(build, "net_ring0", "--forward-mode=txonly")
    until(lambda: "port_info{" in pmu("top", "--format=prometheus", status=None).stdout)
    top = subprocess.Popen([pmu.path, "top", "--format=json", "--interval=100ms"],
                           stdout=subprocess.PIPE)
    refused = []

    def look():
        refused.append(sum(one["refused"] for one in json.loads(top.stdout.readline())["queues"]))
        return refused
    look()
    print("start", file=testpmd.stdin, flush=True)
    until(look, lambda counts: len(list(filter(None, counts))) > 2)
    print("stop", file=testpmd.stdin, flush=True)
    until(look, lambda counts: not any(counts[-5:]))
    assert re.search(rf"TX-dropped: {sum(refused)} ", testpmd.communicate("quit\n", timeout=60)[0])


@alone
def test_an_application_that_is_asked_while_it_plugs_ports_and_exits_comes_to_no_harm(build):
    process = forwarder(build, None, "start handle wait churn")
    client, answers = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET), 0
    client.connect("/run/dpdk/rte/dpdk_telemetry.v2")
    process.send_signal(signal.SIGINT)
    with contextlib.suppress(ConnectionError):
        while reply := client.recv(1 << 16):
            answers += b"net_null9" in reply
            client.send(b"/pmu/sources")
    assert process.wait(60) == 0 and answers > 0


@pytest.mark.heavy
def test_promtool_proves_each_alert():
    need("promtool")
    cases = pathlib.Path(__file__).with_name("alerts_test.yml")
    subprocess.run(["promtool", "test", "rules", cases], check=True, timeout=120)
    assert set(re.findall(r"- alert: (\w+)", (FILES / "alerts.yml").read_text())) == \
        set(re.findall(r"alertname: (\w+)", cases.read_text()))


@pytest.mark.heavy
@alone
def test_prometheus_scrapes_it_fires_on_a_real_hang_and_answers_the_dashboard(pmu, build, tmp_path):
    need("prometheus", "promtool", "dpdk-testpmd")
    (tmp_path / "config").write_text(json.dumps({
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
        "rule_files": [str(FILES / "alerts.yml")],
        "scrape_configs": [{"job_name": "dpdk",
                            "static_configs": [{"targets": ["%s:%d" % HERE]}]}]}))
    serve(pmu)
    subprocess.Popen(["prometheus", "--web.listen-address=127.0.0.1:9090", "--config.file=config",
                      "--storage.tsdb.path=data"], cwd=tmp_path)
    forwarder(build, "stock", plugin=False)

    def record(name, *command):
        command = [word for word in map(str, command) if word != "--no-telemetry"]
        return subprocess.Popen([pmu.path, "record", "-e", "task-clock", "-o", tmp_path / name,
                                 "--", *command], stdin=subprocess.PIPE)

    def query(text):
        try:
            reply = request(f"/api/v1/query?query={urllib.parse.quote(text)}",
                            address=(HERE[0], 9090))
        except OSError:
            return []
        assert reply[0] in (200, 503), (text, reply)
        return json.loads(reply[1])["data"]["result"] if reply[0] == 200 else []
    until(lambda: query("up == 1"))
    busy = record("busy", *ports.stock("net_null0", "--file-prefix=busy"))
    hung = record("hung", *ports.steps(build / "app/test/dpdk-test-loads", "hangs 200000",
                                       "--file-prefix=hung"))
    until(lambda: query('ALERTS{alertname="DpdkLcoreHung", app="hung", alertstate="firing"}'))
    until(lambda: query('dpdk_pmu:process_late:cause{app="hung", cause="hung"}'))
    until(lambda: query('dpdk_pmu:lcore_load:rate3m{app="busy"} > 0.5'))
    dashboard = json.loads((FILES / "dashboard.json").read_text())
    for panel in dashboard["panels"]:
        for target in panel["targets"]:
            text = re.sub(r"\$(instance|app)", ".*", target["expr"])
            text = text.replace("$__rate_interval", "1m")
            until(lambda: (text, query(text)), lambda result: any(
                one["value"][1] != "NaN" for one in result[1]))
    page = request()[1]
    busy.terminate(), hung.terminate()
    subprocess.run(["promtool", "check", "metrics"], input=page.encode(), check=True, timeout=60)
    used = re.findall(r"dpdk_pmu_\w+", (FILES / "alerts.yml").read_text())
    assert set(used) <= set(re.findall(r"^(\w+){", page, re.M))
    assert query("min_over_time(up[5m]) == 1")
