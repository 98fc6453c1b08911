# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""A made-up run with something of everything, for the page's tests and its benchmark."""

import math
import random

SECOND = 10**9
MS = 10**6
START = 1_800_000_000 * SECOND  # 2027-01-15 08:00:00 UTC
CAUSES = {"preempted": "logrotate", "blocked": "futex", "code": "acl_rebuild",
          "interrupts": "TLB shootdown", "page-faults": "flow_add"}
FUNCTIONS = ["main", "forward", "classify", "acl_lookup", "rte_hash_lookup", "send", "flow_add"]
STACKS = {"4 2 1 0": 30, "3 2 1 0": 40, "2 1 0": 5, "5 1 0": 15, "4 6 1 0": 10}


def stall(name, number, time, ns, cause):
    return {"type": "stall", "lcore": number, "cpu": number, "time_ns": time, "duration_ns": ns,
            "region": number, "cause": cause, "culprit": name(CAUSES[cause]), "ruled_out": ["host"],
            "frames": [{"function": name(function), "file": name("acl.c"), "line": 41}
                       for function in ("acl_update", "handle_burst", "main")]}


def lcore_lines(name, number, interval, off_cpu, calls, step):
    burst, ticks = 16 + step % 5, calls * (900 + step % 7 * 10)
    items = calls * burst
    return [
        {"type": "lcore", "lcore": number, "cpu": number, "thread": name("worker"),
         "state": "running", "elapsed": interval, "followed": interval, "received": items,
         "own": interval // 100, "off_cpu": off_cpu},
        {"type": "figures", "lcore": number, "region": number, "lap": 1, "calls": calls,
         "idle_calls": 5, "items": items, "bursts": [burst, calls], "events": [
             {"calls": calls, "items": items, "total": ticks, "max": 990,
              "hist": [184 + step % 5, calls], "spans": [ticks // 4, ticks // 2, ticks // 4]}]},
        {"type": "samples", "lcore": number, "event": "cpu-clock", "period": interval // 100,
         "texts": dict(enumerate([*map(name, FUNCTIONS), "/gone/router"])), "stacks": STACKS,
         "addresses": {"10": 100}, "numbering": 1,
         "places": {i: [len(FUNCTIONS), None, None, f"{i + 16:x}", [i, None, 0, 0]]
                    for i in range(len(FUNCTIONS))}},
        {"type": "noise", "lcore": number, "cause": "interrupts", "culprit": name("timer"),
         "count": 250, "total_ns": MS, "longest_ns": 9000}]


def source_lines(name, queues, interval, missed):
    taken = {**queues.pop(1), "device": name("work"), "queue": 0}
    return [
        {"type": "source", "name": "ring", "data": {
            "plugin": True, "sees_calls": True,
            "queues": [taken, {**taken, "direction": "tx", "lcore": 1}],
            "rings": [{"name": name("work"), "size": 1024, "items": taken["packets"], "looks": 10,
                       "watched_us": interval // 1000, "depths": 120, "high_water": 700}]}},
        {"type": "source", "name": "ethdev", "data": {
            "queues": [{**queue, "port": 0} for queue in queues],
            "ports": [{"port": 0, "name": name("0000:3b:00.0"), "device": 1,
                       "looked_at": ["imissed", "ierrors"], "imissed": missed}]}}]


def service(lcores=3, intervals=20, interval=SECOND, stalls=1, name=lambda usual: usual):
    """A recording's lines. A tick is 1 ns.

    Lcore 1 feeds lcore 2 through a ring. In each interval, each lcore has so many stalls of under
    10 ms. In interval 5, lcore 1 is blocked for 106 ms, lcore 2 is preempted, and packets are lost.
    """
    rng = random.Random(1)
    yield {"format": "dpdk-pmu", "version": 1, "program": name("router"), "pid": 7,
           "tsc_hz": SECOND, "host": name("edge1"), "time_ns": START,
           "interval_ms": interval // MS, "stall_ns": 100_000}
    for number in range(1, lcores + 1):
        yield {"type": "region", "id": number, "spans": ["receive", "process", "transmit"],
               "name": f"ring.{name('work')}" if number == 2 else f"port0.rx{number}"}
    for step in range(intervals):
        start, lines, queues = START + step * interval, [], []
        for number in range(1, lcores + 1):
            load = 0.5 + 0.3 * math.sin(step * 44 / intervals + number) + rng.uniform(0, 0.1)
            calls = int(load * interval / 1000)
            own = lcore_lines(name, number, interval, rng.randrange(interval // 20), calls, step)
            lines += own + [stall(name, number, start + rng.randrange(interval - 10 * MS),
                                  int(10 ** rng.uniform(5.1, 6.9)), rng.choice(list(CAUSES)))
                            for _ in range(stalls)]
            queues.append({"device": name("0000:3b:00.0"), "direction": "rx", "queue": number,
                           "lcore": number, "region": number, "packets": own[0]["received"],
                           "calls": calls})
        if step == 5:
            lines += [stall(name, 1, start + 400 * MS, 106 * MS, "blocked"),
                      stall(name, 2, start + 450 * MS, 10 * MS, "preempted")]
        lines += source_lines(name, queues, interval, 1234 * (step == 5) + 70 * (step % 9 == 8))
        yield {"type": "interval", "start_ns": start, "end_ns": start + interval,
               "lines": len(lines)}
        yield from lines
    yield {"type": "end"}


def week():
    return service(64, 7 * 48, 1800 * SECOND, stalls=2)
