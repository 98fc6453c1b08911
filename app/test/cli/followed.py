# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""Made-up recordings of lcores that the plugin follows. A tick is 1 ns, and an interval 1 s."""

import runs
from runs import NOON

SECOND = 10**9
MS = 10**6
SPANS = ["receive", "process", "transmit"]
BASIC = ["imissed", "rx_nombuf", "ierrors", "oerrors"]
FIRST_EXTRA_ID = 1026


def recording(path, *intervals, regions=None):
    """Each interval is a list of lines. The application's regions are those not named port*."""
    lines = [{"format": "dpdk-pmu", "version": 1, "program": "app", "pid": 7, "tsc_hz": SECOND,
              "time_ns": NOON, "interval_ms": 1000}]
    lines += [{"type": "region", "id": number, "name": name,
               "spans": SPANS if name.startswith(("port", "lap")) else []}
              for number, name in (regions or {0: "port0.rx0"}).items()]
    for i, own in enumerate(intervals):
        lines += [{"type": "interval", "start_ns": NOON + i * SECOND,
                   "end_ns": NOON + (i + 1) * SECOND, "lines": len(own)}, *own]
    return runs.write(path, [*lines, {"type": "end"}])


def lcore(number=1, **more):
    return {"type": "lcore", "lcore": number, "cpu": 3, "thread": "worker", "state": "running",
            "elapsed": SECOND, "followed": SECOND, "received": 1000, **more}


def bucket(value):
    shift = max(value.bit_length() - 6, 0)
    return 32 * shift + (value >> shift)


def row(times, region=0, lcore=1, lap=1, timed=None, inner=0, **more):
    """times gives the number of calls of each length. A call has one packet."""
    calls, hist, previous = sum(times.values()), [], 0
    for value, count in sorted(times.items()):
        hist += [bucket(value) - previous, count]
        previous = bucket(value)
    return {"type": "figures", "lcore": lcore, "region": region, "lap": lap, "calls": calls,
            "idle_calls": 5, "items": calls, "bursts": [1, calls], **more, "events": [{
                "calls": calls, "items": calls, "untimed": 0 if timed is None else calls - timed,
                "total": sum(value * count for value, count in times.items()), "inner": inner,
                "max": max(times), "hist": hist}]}


def slow(interval, ns, **more):
    return {"time_ns": NOON + interval * SECOND + 1, "cpu": 3, "values": [ns], **more}


def port(number=0, name="net_a", device=1, **more):
    return {"port": number, "name": name, "device": device, "driver": "net_x", "looked_at": BASIC,
            **more}


def rx(packets, port=0, device="net_a", **more):
    return {"port": port, "device": device, "direction": "rx", "queue": 0, "lcore": 1,
            "packets": packets, "calls": 10, **more}


def tx(packets, refused=0, **more):
    return rx(packets, direction="tx", refused=refused, **more)


def plugin(name, *queues, **more):
    """The line of any source but ethdev. Its queues are made as ethdev's are."""
    return {"type": "source", "name": name, "data": {"plugin": True, **more, "queues": [
        {key: value for key, value in queue.items() if key != "port"} for queue in queues]}}


def ethdev(*queues, ports=None, **more):
    return {"type": "source", "name": "ethdev",
            "data": {"ports": ports or [port()], "queues": queues, **more}}
