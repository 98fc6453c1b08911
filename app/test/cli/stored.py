# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""Made-up intervals with known sums, and the library's own writer for them (store_steps.c)."""

import json
import random
import subprocess
import types

from runs import NOON

SECOND = 10**9
DAY = 86400 * SECOND


def text_of(lines):
    return "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)


def header(start=NOON, pid=4242, seconds=1, program="app"):
    """A tick is a nanosecond."""
    return text_of([
        {"format": "dpdk-pmu", "version": 1, "program": program, "pid": pid, "host": "host",
         "tsc_hz": SECOND, "interval_ms": 1000 * min(seconds, 3600), "time_ns": start,
         "lcores": [1]},
        {"type": "event", "index": 0, "name": "cycles", "pmu": "cpu", "unit": "", "scale": 1.0},
        {"type": "region", "id": 0, "name": "port0.rx0", "spans": ["receive"]}]) + "\n"


def body(rng, start, seconds=1, buckets=20, stall=None, drops=None):
    """An interval of one busy queue. Returns its lines, and its packets."""
    def figure():
        counts = [rng.randrange(1, 10**6) for _ in range(buckets - 1)]
        counts.append(calls - sum(counts))
        return {"calls": calls, "items": items, "total": rng.randrange(SECOND // 2), "max": 9000,
                "hist": [word for count in counts for word in (1, count)], "spans": [77]}

    calls = buckets * 10**6 + rng.randrange(1000)
    items = 32 * calls
    stall = stall or rng.randrange(100_000, 900_000)
    drops = rng.choice([0, 0, 0, rng.randrange(100)]) if drops is None else drops
    return [
        {"type": "lcore", "lcore": 1, "cpu": 3, "elapsed": seconds * SECOND, "state": "running",
         "followed": seconds * SECOND, "off_cpu": stall, "received": items, "pair_cost": 50},
        {"type": "figures", "lcore": 1, "region": 0, "lap": 1, "calls": calls, "items": items,
         "stalls": 1, "events": [figure(), figure()], "bursts": [32, calls],
         "slow": [{"time_ns": start + 1000, "cpu": 3, "items": 32, "preempted": 1,
                   "off_cpu": stall, "tsc": start - NOON + 1000, "cause": "unknown",
                   "values": [stall, 5]}]},
        {"type": "stall", "lcore": 1, "cpu": 3, "time_ns": start + 1000, "duration_ns": stall,
         "tsc": start - NOON + 1000, "ticks": stall, "region": 0, "cause": "preempted",
         "culprit": "backup" if stall > 10**6 else "kworker"},
        {"type": "source", "name": "table", "data": {"hits": rng.randrange(1000), "mode": "a"}},
        {"type": "source", "name": "ethdev", "data": {
            "plugin": True,
            "ports": [{"port": 0, "name": "net0", "device": 1, "imissed": drops,
                       "looked_at": ["imissed"]}],
            "queues": [{"port": 0, "device": "net0", "direction": "rx", "queue": 0, "lcore": 1,
                        "region": 0, "packets": items, "calls": calls, "max_gap": stall,
                        "depth": rng.randrange(100), "size": 512}]}}], items


def batch(start, seconds, lines):
    return text_of([{"type": "interval", "start_ns": start, "end_ns": start + seconds * SECOND,
                     "lines": len(lines)}, *lines]) + "\n"


END = '{"type":"end"}\n\n'


def run(count, seconds=1, start=NOON, pid=4242, seed=1, special=None, **options):
    """Returns the batches of a run, with its header first, and each interval's packets."""
    rng, batches, items, late = random.Random(seed), [header(start, pid, seconds)], [], []
    for i in range(count):
        at = start + i * seconds * SECOND
        lines, packets = body(rng, at, seconds, **options, **(special or {}).get(i, {}))
        # An observer may tell of a stall an interval late, or miss it.
        lines[2:2], late = late, [lines.pop(2)] if i % 3 == 1 and i + 1 < count else []
        if i % 7 == 6 and i % 3 != 1 and i not in (special or {}):
            del lines[-3]
        batches.append(batch(at, seconds, lines))
        items.append(packets)
    return [*batches, END], items


def command(build, folder, size="-", age="-", kill_at=0):
    return [build / "app/test/dpdk-test-store", folder, size, age, str(kill_at)]


def outcome(output):
    words = [line.partition(" ") for line in output.splitlines()]
    numbers = {word: int(rest) for word, _, rest in words if word in ("peak", "steps")}
    return types.SimpleNamespace(added=output.count("added\n"), **numbers,
                                 errors=[rest for word, _, rest in words if word == "error"])


def write(build, folder, batches, size="-", age="-", kill_at=0):
    done = subprocess.run(command(build, folder, size, age, kill_at), input="".join(batches),
                          text=True, stdout=subprocess.PIPE, timeout=300)
    assert done.returncode == (-9 if kill_at else 0)
    return outcome(done.stdout)


def total(report):
    return sum(region["items"] for region in report["region_totals"])
