# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""Command lines and checks for the tests of the ethdev plugin and of record."""

import os
import re
import struct

STEPS = "app/test/dpdk-test-ports"
PACKETS = 3200  # What one step forwards.
CPUS = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))
EAL = ["--no-huge", "--no-pci", "--no-shconf", "--no-telemetry", f"--lcores=(0-1)@({CPUS})"]


def steps(program, words, *options, vdev="net_null0"):
    return [program, *EAL, "-m", "64", "--vdev", vdev, *options, "--", *words.split()]


def stock(vdev, *options):
    """dpdk-testpmd, which forwards until its input ends."""
    return ["dpdk-testpmd", *EAL, "-m", "256", "--vdev", vdev, *options, "--",
            "--total-num-mbufs=2048", "--no-flush-rx", "--no-mlockall"]


def write_pcap(path, count):
    frames = [struct.pack("!I", i) * (15 + i % 50) for i in range(count)]
    path.write_bytes(struct.pack("IHHiIII", 0xa1b2c3d4, 2, 4, 0, 0, 65535, 1) + b"".join(
        struct.pack("IIII", 0, 0, len(frame), len(frame)) + frame for frame in frames))
    return frames


def read_pcap(path):
    data, at, frames = path.read_bytes(), 24, []
    while at < len(data):
        size = struct.unpack_from("I", data, at + 8)[0]
        frames.append(data[at + 16:at + 16 + size])
        at += 16 + size
    return frames


def said(output, word):
    return int(re.search(rf"^{word} (-?\d+)", output, re.MULTILINE)[1])


def items(report):
    return {row["name"]: row["items"] for row in report["region_totals"] if row["items"]}


def packets(report, direction):
    return sum(row["packets"] for row in report["queues"] if row["direction"] == direction)
