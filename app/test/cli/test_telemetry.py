# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""Telemetry as the stock dpdk-telemetry.py sees it, and the pipeline example."""

import json
import pathlib
import re
import signal
import subprocess
import time

import pytest
import regions

PIPELINE = "examples/dpdk-pmu-pipeline"


def ask(process, *commands):
    done = subprocess.run(["dpdk-telemetry.py"], input="".join(f"{one}\n" for one in commands),
                          env=process.env, capture_output=True, text=True, timeout=60)
    replies = [json.loads(line) for line in done.stdout.splitlines() if line.startswith('{"/')]
    assert len(replies) == len(commands), done.stdout + done.stderr
    return [reply[command.split(",")[0]] for reply, command in zip(replies, commands)]


def wait_for_traffic(process):
    deadline = time.monotonic() + 30
    while True:
        assert process.poll() is None and time.monotonic() < deadline, regions.finish(process)
        if any(pathlib.Path(process.env["RUNTIME_DIRECTORY"]).rglob("dpdk_telemetry.v2")):
            if (ask(process, "/pmu/region,transmit")[0] or {}).get("items"):
                return
        time.sleep(0.05)


def test_the_running_pipeline_agrees_with_its_port(build):
    with regions.started(build / PIPELINE, "", "--vdev=net_null0", lcores=3,
                         EVENTS="task-clock") as process:
        wait_for_traffic(process)
        info, events, names, before, receive, after, work = ask(
            process, "/pmu/info", "/pmu/events", "/pmu/regions", "/ethdev/stats,0",
            "/pmu/region,receive", "/ethdev/stats,0", "/pmu/region,work")
        process.send_signal(signal.SIGINT)
        out, _ = regions.finish(process)
    assert (info["pid"], info["regions"], info["events"]) == (process.pid, 4, 1)
    assert not any(info["mistakes"].values())
    assert (events["0"]["name"], events["0"]["unit"]) == ("task-clock", "ns")
    assert names["names"] == ["receive", "work", "hash", "transmit"]
    assert receive["stale"] or before["ipackets"] - 32 <= receive["items"] <= after["ipackets"]
    assert receive["lcores"] == [0] and receive["items"] == 32 * receive["calls"]
    assert set(work["lcores"]) <= {1, 2}
    for figure, name in zip(work["events"].values(), ["tsc", "task-clock"], strict=True):
        assert figure["name"] == name and 0 < figure["self"] < figure["total"]
        assert float(figure["per_item"]) == pytest.approx(figure["total"] / work["items"])
        assert 0 < figure["p50"] <= figure["p99"] <= figure["p999"] <= figure["max"]
    items = dict(re.findall(r"region (\w+) on lcore 0: (\d+) items", out))
    assert f"{items['receive']} packets received, {items['transmit']} sent" in out


def test_the_pipeline_runs_on_one_lcore_for_the_time_given(build):
    out, _ = regions.run(build / PIPELINE, "0.3", "--vdev=net_null0", lcores=1)
    items = re.findall(r"region \w+ on lcore 0: (\d+) items", out)
    assert len(items) == 4 and len(set(items)) == 1 and int(items[0]) > 0


@pytest.mark.parametrize("seconds", ["0", "-1", "2m", "nan"])
def test_the_pipeline_refuses_a_bad_time(build, seconds):
    assert "is not a number of seconds" in "".join(
        regions.run(build / PIPELINE, seconds, "--vdev=net_null0", status=1))


def test_128_lcores_and_16_events_fit_a_reply(build):
    events = ",".join(f"software/config=2,name={letter * 60}/" for letter in "abcdefghijklmnop")
    with regions.started(build / regions.STEPS, "region=a,b everywhere wait", lcores=128,
                         EVENTS=events) as process:
        regions.until_waiting(process)
        info, region, last, bins = ask(process, "/pmu/info", "/pmu/region,a,b",
                                       "/pmu/figures,0,127", "/pmu/histogram,0,127")
        regions.finish(process)
    assert info["lcores"] == region["lcores"] == list(range(128))
    assert (region["calls"], region["items"]) == (128 * 129 // 2, 128 * 129)
    assert len(region["events"]) == 17 and region["events"]["16"]["name"] == "p" * 60
    assert last["lcores"] == [127] and last["calls"] == sum(bins["bins"][1::2]) == 128
    assert bins["sum"] == last["events"]["0"]["total"]


def test_every_long_name_comes_through_in_pages(build):
    names = [f"{i:03}" + ['"' * 124, "\\" * 124, "é" * 62][i // 120] for i in range(300)]
    with regions.started(build / regions.STEPS,
                         [f"region={name}" for name in names] + ["calls=5", "wait"]) as process:
        regions.until_waiting(process)
        found, page = [], {"next": 0}
        while "next" in page:
            page, = ask(process, f"/pmu/regions,{page['next']}")
            found += page["names"]
        unused, used = ask(process, f"/pmu/region,{names[0]}", f"/pmu/region,{names[-1]}")
        refused = ask(process, "/pmu/region", "/pmu/region,none", "/pmu/regions,x",
                      "/pmu/figures,300", "/pmu/figures,-1", "/pmu/figures,0,0,0",
                      "/pmu/histogram,0,0", "/pmu/histogram,299,0,1", "/pmu/histogram,299,9999")
    assert found == [name.replace("é", "?") for name in names]
    assert bytes(used["name_bytes"]).decode() == names[-1] and "name_bytes" not in unused
    assert refused == [None] * len(refused)
    assert (unused["name"], unused["calls"], used["id"], used["calls"]) == (names[0], 0, 299, 5)
