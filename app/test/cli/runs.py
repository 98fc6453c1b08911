# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""Runs for the report to read: real ones, those that are kept, and made-up ones."""

import json
import pathlib
import re
import struct

import regions

KEPT = pathlib.Path(__file__).resolve().parents[1] / "data/v1"
METADATA = (KEPT / "trace/metadata").read_text()
IDS = {name: int(number) for number, name in
       re.findall(r'id = (\d+);\s*name = "lib\.pmu\.(\S+)"', METADATA)}
FORMS = {"read": "QQ", "cost": "QQ", "error": "II", "start": "HHIQQ", "region": "HHIQQ",
         "event": "HHHHd32s32s", "name.region": "HHHHd32s32s"}
NOON = 1767268800 * 10**9  # On 2026-01-01, in UTC.
NOT_AN_LCORE = 2**32 - 1


def known(build, folder, *words, trace=None, record=False, options=(), **settings):
    """Runs known_workload.c, on three lcores."""
    if trace:
        options = [*options, f"--trace={trace}", f"--trace-dir={folder}"]
    if record:
        settings["RECORD"] = folder
    regions.run(build / "app/test/dpdk-test-known", words or ["100"], "--no-shconf",
                "--no-telemetry", *options, lcores=3,
                **{"EVENTS": "page-faults,task-clock", **settings})
    return folder


def stream(lcore, records, thread=b"worker", order="<"):
    """A record is (stamp, point, field...)."""
    return struct.pack(order + "I16xI32s", 0xc1fc1fc1, lcore, thread) + b"".join(
        struct.pack(order + "Q" + FORMS[point], IDS[point] << 48 | stamp % 2**48, *fields)
        for stamp, point, *fields in records)


def trace(folder, records, first=1000, names="abc"):
    """Lcore 1's records, after a start at the stamp first, which is noon. A tick is 1 ns."""
    start = (first, "start", 1, 0, 1, first, NOON)
    described = [(first, "event", 1, 0, 0, 0, 1.0, b"cycles", b"")] + [
        (first, "name.region", 1, 0, i, 0, 1.0, name.encode(), b"") for i, name in enumerate(names)]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "metadata").write_text(re.sub(r"freq = +\d+", "freq = 1000000000", METADATA))
    (folder / "channel0_0").write_bytes(stream(1, [start, *records]))
    (folder / "channel0_1").write_bytes(stream(NOT_AN_LCORE, [*described, start], b"pmu-names"))
    return folder


def kept_lines():
    return [json.loads(line) for line in (KEPT / "known.jsonl").read_text().splitlines()]


def write(path, lines):
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def one(entries, **wanted):
    entry, = (entry for entry in entries if wanted.items() <= entry.items())
    return entry


def warns(report, words):
    return any(words in warning for warning in report["warnings"])


def places(value):
    """Each container within a JSON value, with each of its keys."""
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], (dict, list)):
            yield from places(value[key])
