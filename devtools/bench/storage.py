#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""usage: storage.py BUILD FIRST_RELEASE_BUILD WORK

The speed of reading long recordings, and the size of closed segments. The intervals are real ones
of dpdk-testpmd's, repeated. It needs 2 GB of disk.
"""

import dataclasses
import gzip
import itertools
import json
import math
import os
import re
import shutil
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

DAY = 86400
TIME = re.compile(r'(?<=_ns":)(\d{10})(?=\d{9})')
COMMAND = "app/pmu/dpdk-pmu"


def record(build: Path, folder: Path, queues: int, seconds: int, *options: str) -> None:
    cpus = sorted(os.sched_getaffinity(0))
    subprocess.run(
        [build / COMMAND, "record", "-o", folder, f"--duration={seconds}", *options, "--",
         "dpdk-testpmd", "--no-huge", "-m", "512", "--no-pci", "--no-shconf", "--no-telemetry",
         f"--lcores=0@{cpus[0]},1@{cpus[-1]}", "--vdev=net_null0", "--vdev=net_null1", "--",
         "--total-num-mbufs=32768", f"--rxq={queues // 2}", f"--txq={queues // 2}", "--rxd=64",
         "--txd=64", "--no-flush-rx", "--stats-period=100"],
        check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=120)


def steady(text: str) -> tuple[str, list[str]]:
    """Its header and names, and its intervals but for those of starting and stopping."""
    names = re.findall(r'^{"(?:format"|type":"(?:event|region)").*\n', text, re.M)
    parts = re.split(r'^(?={"type":"interval")', text, flags=re.M)
    return "".join(names), [part for part in parts[3:-2]
                            if not re.search(r'"note"|"notes":\["', part)]


@dataclasses.dataclass
class Run:
    """Intervals of a second, or of a few if so many would not fit on the disk."""
    names: str
    intervals: list[str]
    step: int = 1

    def fit(self, seconds: int, size: float) -> None:
        self.step = math.ceil(seconds * statistics.mean(map(len, self.intervals)) / size)
        self.names = re.sub(r'"interval_ms":\d+', f'"interval_ms":{self.step}000', self.names)

    def batches(self, seconds: int) -> Iterator[str]:
        """Each interval has its own times, and its stalls have their own tsc."""
        forms = [TIME.split(text.replace('"tsc":', '"tsc":\0')) for text in self.intervals]
        origin = int(forms[0][1])
        yield self.names
        for index, form in zip(range(seconds // self.step), itertools.cycle(forms)):
            start, pieces = origin + index * self.step, form.copy()
            pieces[1::2] = [str(int(piece) + start - int(form[1])) for piece in form[1::2]]
            # Real ones are a little off the second, which would look as if the clock went back.
            yield re.sub(r'"start_ns":\d+,"end_ns":\d+',
                         f'"start_ns":{start}000000000,"end_ns":{start + self.step}000000000',
                         "".join(pieces).replace("\0", str(10 + index % 90)), count=1)
        yield '{"type":"end"}\n'

    def write(self, path: Path, seconds: int) -> Path:
        with path.open("w") as file:
            file.writelines(self.batches(seconds))
        return path

    def store(self, build: Path, folder: Path, size: str, seconds: int) -> Path:
        """Through the library's writer."""
        with subprocess.Popen([build / "app/test/dpdk-test-store", folder, size, "-"], text=True,
                              stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as writer:
            assert writer.stdin
            writer.stdin.writelines(text + "\n" for text in self.batches(seconds))
        return folder


def report(build: Path, run: Path, *options: str, times: int = 1) -> tuple[float, float, int]:
    """The least CPU seconds, which other load changes little, the resident MiB, and the packets."""
    results = []
    for _ in range(times):
        with subprocess.Popen(["time", "-f", "%M", build / COMMAND, "report", "--format=json",
                               *options, run], stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE) as process:
            assert process.stdout and process.stderr
            regions = json.load(process.stdout)["region_totals"]
            resident = int(process.stderr.read().split()[-1])
            usage = os.wait4(process.pid, 0)[2]
        results.append((usage.ru_utime + usage.ru_stime, resident / 1024,
                        sum(region["items"] for region in regions)))
    return min(results)


def judge(label: str, value: float, target: str, is_met: bool) -> bool:
    print(f"  {label:<56} {value:7.1f}   target {target}: {'met' if is_met else 'MISSED'}")
    return is_met


def read_a_day(new: Path, old: Path, day: Path, label: str) -> list[bool]:
    ours, resident, packets = report(new, day, times=2)
    theirs, _, expected = report(old, day)
    assert packets == expected > 0
    print(f"A day of {label}, {day.stat().st_size / 1e6:.0f} MB: {ours:.2f} s, and {theirs:.2f} s "
          "with version 1.0.0")
    day.unlink()
    return [judge("times as fast", theirs / ours, ">= 5", theirs / ours >= 5),
            judge("resident MiB", resident, "< 50", resident < 50)]


def read_a_minute(new: Path, alone: Path, week: Path, span: int, label: str) -> bool:
    least = report(new, alone, times=9)[0]
    seconds, _, packets = report(new, week, "--from=4d", f"--to=4d{span}s", times=9)
    assert packets > 0
    print(f"A minute out of a week {label}: {seconds * 1e3:.1f} ms, and alone {least * 1e3:.1f} ms")
    return judge("times as long", seconds / least, "<= 2", seconds / least <= 2)


def closed_size(new: Path, old: Path, work: Path) -> bool:
    record(old, work / "wide-old", 512, 10)
    record(new, work / "wide-new", 512, 25, "--max-size=1G")
    intervals = steady(next((work / "wide-old").iterdir()).read_text())[1]
    plain = sum(map(len, intervals)) / len(intervals)
    # The first has the intervals before the ports were busy.
    closed = sorted((work / "wide-new").glob("*.gz"))[1:] or sys.exit("no segment was closed")
    packed = sum(file.stat().st_size for file in closed) / sum(
        gzip.decompress(file.read_bytes()).count(b'{"type":"interval"') for file in closed)
    print(f"An interval of 512 busy queues: {packed / 1e3:.1f} KB in a closed segment, and "
          f"{plain / 1e3:.0f} KB with version 1.0.0")
    return judge("times as small", plain / packed, ">= 10", plain / packed >= 10)


def main() -> int:
    new, old, work = map(Path, sys.argv[1:])
    met = []
    for build, label in (old, "version 1.0.0's intervals"), (new, "today's intervals"):
        record(build, work / label, 2, 12)
        run = Run(*steady(next((work / label).iterdir()).read_text()))
        run.fit(DAY, 4e8)
        met += read_a_day(new, old, run.write(work / "day.jsonl", DAY), f"{label} of {run.step} s")
    run.fit(7 * DAY, 8e8)
    # In whole intervals, which a noisy machine can make longer than a minute.
    span = run.step * math.ceil(60 / run.step)
    minute = run.write(work / "minute.jsonl", span)
    for size, label in ("-", "in one file"), ("100G", "in segments"):
        week = run.store(new, work / "week", size, 7 * DAY)
        met.append(read_a_minute(new, minute, week, span,
                                 f"of intervals of {run.step} s, {label}"))
        shutil.rmtree(week)
    met.append(closed_size(new, old, work))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
