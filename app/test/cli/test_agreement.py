# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""Every way to see one row gives the same figures, each under its own event's name."""

import contextlib
import json
import pathlib
import re
import socket
import threading

import pytest
import regions
from runs import one

KEYS = ("calls", "total", "per_item", "p50", "p99", "max")
CLOCKS = ",".join(f"software/config=1,config1={i},name=clock{i}/" for i in range(14))
SOCKET = "dpdk_telemetry.v2"


@contextlib.contextmanager
def connected(path):
    """Gives a function from a question to its answer's bytes, and the greeting."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as peer:
        peer.settimeout(30)
        peer.connect(str(path))

        def exchange(question):
            peer.send(question)
            return peer.recv(1 << 16)
        yield exchange, peer.recv(1 << 16)


@contextlib.contextmanager
def without_rows(folder, exchange, greeting):
    """Under the prefix "old", one client sees the application with the first release's commands."""
    def serve():
        with server.accept()[0] as client:
            client.send(greeting)
            while question := client.recv(1024):
                client.send(b'{"/pmu/row":null}' if question.startswith(b"/pmu/row") else
                            re.sub(rb'"column":\d+,', b"", exchange(question)))

    (folder / "old").mkdir()
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as server:
        server.settimeout(30)
        server.bind(str(folder / "old" / SOCKET))
        server.listen()
        thread = threading.Thread(target=serve)
        thread.start()
        yield
        thread.join()


def of_row(row, names):
    """Worked out here, as doc/recording.md says."""
    return {name: {"calls": raw["calls"], "max": raw.get("max", 0), "total": pytest.approx(
        raw.get("total", 0) * (raw["calls"] + raw.get("skipped", 0)) / raw["calls"], abs=0.5)}
        for name, raw in zip(names, row["events"]) if raw.get("calls")}


def of_pages(ask):
    events, first, pages = [], 0, 0
    while first is not None:
        page = ask(f"/pmu/row,1,0,{first}")
        events += json.loads("".join(page["row"]))["events"][first:]
        first, pages = page.get("next"), pages + 1
    return {"events": events}, pages


def of_prometheus(text, hz):
    found = {name: {"total": float(value)} for name, value in re.findall(
        r'events_(?:total|estimate){.*region="a",event="(.*)"} (\S+)', text)}
    seconds, calls = re.findall(r'call_seconds_(?:sum|count){.*region="a"} (\S+)', text)
    return {**found, "tsc": {"total": round(float(seconds) * hz), "calls": int(calls)}}, re.findall(
        r'call_seconds_bucket{.*region="a".*} (\S+)', text)


@pytest.mark.parametrize("events, sparse", [
    ("tsc,page-faults,task-clock", 1), ("task-clock,tsc,page-faults", 1),
    ("page-faults,task-clock", 1), ("tsc,task-clock,page-faults", 4),
    ("no-such-event,page-faults,tsc,task-clock", 1), (f"{CLOCKS},page-faults", 1),
], ids=["tsc first", "tsc between", "no tsc", "sparse", "a failed event", "several pages"])
def test_all_outputs_agree(pmu, build, tmp_path, events, sparse):
    steps = ("region=warm begin touch=1 end=0 region=a longer=380 "
             + "begin touch=7 end=3 " * 40 + "snapshot dump wait cleanup")
    seen = {}
    with regions.started(build / regions.STEPS, steps, "--trace=lib.pmu.*", "--trace-bufsz=8M",
                         f"--trace-dir={tmp_path}/trace", lcores=1, EVENTS=events, SPARSE=sparse,
                         RECORD=tmp_path / "run", INTERVAL="20ms") as process:
        printed = "".join(regions.until_waiting(process))
        folder = pathlib.Path(process.env["RUNTIME_DIRECTORY"]) / "dpdk"
        with connected(folder / "rte" / SOCKET) as (exchange, greeting):
            def ask(question):
                answer, = json.loads(exchange(question.encode())).values()
                return answer

            def top(*words):
                return of_prometheus(pmu("top", "--format=prometheus", *words,
                                         env=process.env).stdout, hz)
            hz = ask("/pmu/info")["tsc_hz"]
            names = ["tsc", *(event["name"] for event in ask("/pmu/events").values())]
            seen["/pmu/figures"] = {
                figure["name"]: {**figure, "per_item": pytest.approx(float(figure["per_item"]),
                                                                     rel=1e-4, abs=1e-5)}
                for figure in ask("/pmu/figures,1,0")["events"].values() if figure["calls"]}
            row, pages = of_pages(ask)
            seen["/pmu/row"] = of_row(row, names)
            seen["top"], buckets = top()
            with without_rows(folder, exchange, greeting):
                seen["top, old commands"], old_buckets = top("--file-prefix=old")
        regions.finish(process)
    assert (pages > 1) == (CLOCKS in events)

    seen["dump"] = {
        name: {"per_item": pytest.approx(float(cost), abs=0.0051), "p50": int(p50),
               "p99": int(p99), "max": int(most)} for name, cost, p50, p99, most in re.findall(
            r"^  (\S+) +([\d.]+) +\S+ +(\d+) +(\d+) +\d+ +(\d+)", printed.split("region a ")[1],
            re.M)}
    for way, command, run in [("recording", ["report"], "run"), ("trace", ["report"], "trace"),
                              ("top, recording", ["top", "--once"], "run")]:
        seen[way] = one(pmu.json(*command, tmp_path / run)["regions"], name="a")["events"]
    assert buckets == old_buckets == top(tmp_path / "run")[1]

    snapshot = {name: dict(zip(KEYS, map(float, numbers))) for name, *numbers in
                map(str.split, re.findall(r"^figure (.*)", printed, re.M)) if numbers[0] != "0"}
    assert set(snapshot) == set(names) - {"no-such-event"}
    assert snapshot["tsc"]["calls"] == 420 and snapshot["page-faults"]["max"] == 7
    assert snapshot["page-faults"]["total"] == pytest.approx(280, rel=0.7 if sparse > 1 else 0.02)
    for way, figures in seen.items():
        assert set(figures) == set(snapshot), way
        for name, figure in figures.items():
            for key in set(KEYS) & set(figure):
                value = figure[key]
                if key == "per_item" and isinstance(value, float):
                    value = pytest.approx(value, abs=1e-6)
                # The old commands have only scaled totals, which are rounded twice more.
                if key == "total" and way == "top, old commands" and sparse > 1:
                    value = pytest.approx(value, abs=sparse)
                assert snapshot[name][key] == value, (way, name, key)
