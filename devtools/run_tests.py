#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""Find the test jobs, run them and count their cases. test.sh starts it in the checkout's root.

The jobs are meson's tests, the pytest tests in app/test/cli and app/test/install, every suite in
every guest configuration, and the scripts in app/test/guest. A script has one header line for each
boot that it wants, "# guest: ARCH [OPTIONS OF run.sh]", and prints PASS:, FAIL: and SKIP: lines.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

BUILD = Path(os.environ.get("DPDK_PMU_BUILD", "build")).resolve()
LOGS = BUILD / "test-logs"
SKIPPED = 77
TIMED_OUT = 124
JOB_SECONDS = 1500
GUEST_SECONDS = 400
GUESTS = [
    "arm64",
    "arm64 --user-access off",
    "arm64 --cpu max",
    "arm64 --cpu max --user-access off",
    "riscv64",
    "ppc64le",
]


@dataclass
class Case:
    verdict: str
    name: str
    detail: str = ""


Job = Callable[[], tuple[list[Case], str]]


def run(*command: str) -> tuple[int, str]:
    done = subprocess.run(["timeout", "-k", "10", str(JOB_SECONDS), *command],
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, errors="replace")
    return done.returncode, done.stdout


def last_lines(text: str, count: int) -> str:
    return "\n".join(text.strip().splitlines()[-count:])


def printed_cases(output: str) -> list[Case]:
    """What a case prints before its verdict is the reason for that verdict."""
    cases, start = [], 0
    for line in re.finditer(r"^(PASS|FAIL|SKIP): (.*)$", output, re.MULTILINE):
        before = output[start:line.start()]
        cases.append(Case(line[1], line[2], last_lines(before, 1 if line[1] == "SKIP" else 20)))
        start = line.end()
    return cases


def with_ending(cases: list[Case], name: str, status: int, output: str) -> list[Case]:
    """A program that crashes, hangs or tests nothing has failed, whatever it printed before."""
    if status == SKIPPED:
        return cases or [Case("SKIP", name, last_lines(output, 1))]
    if status == 0:
        return cases or [Case("FAIL", f"{name} ran no case", last_lines(output, 20))]
    if status == 1 and any(case.verdict == "FAIL" for case in cases):
        return cases
    ending = "timed out" if status == TIMED_OUT else f"ended with status {status}"
    return cases + [Case("FAIL", f"{name} {ending}", last_lines(output, 20))]


def meson_job() -> tuple[list[Case], str]:
    log = BUILD / "meson-logs/testlog.json"
    log.unlink(missing_ok=True)
    status, output = run("meson", "test", "-C", str(BUILD), "--no-rebuild", "--num-processes=1")
    cases: list[Case] = []
    for line in log.read_text().splitlines() if log.exists() else []:
        test = json.loads(line)
        text = test.get("stdout", "") + test.get("stderr", "")
        found = printed_cases(test.get("stdout", ""))
        if not found and test["result"] == "OK" and "DPDK_TEST" not in test["env"]:
            found = [Case("PASS", test["name"])]
        ending = TIMED_OUT if test["result"] == "TIMEOUT" else test["returncode"]
        cases += with_ending(found, test["name"], ending, text)
        output += text
    # meson's status is the number of tests that failed.
    return with_ending(cases, "meson test", min(abs(status), 1), output), output


def pytest_job(name: str, *arguments: str) -> tuple[list[Case], str]:
    report = LOGS / f"{name}.xml"
    report.unlink(missing_ok=True)
    status, output = run(sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider",
                         f"--junitxml={report}", *arguments)
    cases = []
    for test in ElementTree.parse(report).iter("testcase") if report.exists() else []:
        case = Case("PASS", test.attrib["name"])
        for result in test:
            if result.tag in ("failure", "error"):
                case = Case("FAIL", case.name, last_lines(result.text or "", 40))
            elif result.tag == "skipped":
                case = Case("SKIP", case.name, result.get("message", ""))
        cases.append(case)
    return with_ending(cases, name, status, output), output


def guest_job(*arguments: str) -> tuple[list[Case], str]:
    status, output = run("devtools/guest/run.sh", f"--timeout={GUEST_SECONDS}", *arguments)
    return with_ending(printed_cases(output), "the guest", status, output), output


def sanitize_job(part: str) -> tuple[list[Case], str]:
    status, output = run("devtools/sanitize.sh", part)
    return with_ending(printed_cases(output), part, status, output), output


def find_jobs(native: bool) -> Iterator[tuple[str, Job]]:
    yield "meson", meson_job
    yield "pytest", partial(pytest_job, "pytest", "app/test/cli")
    graft = "app/test/install/test_graft.py"
    yield "install", partial(pytest_job, "install", "app/test/install", f"--ignore={graft}")
    yield "graft", partial(pytest_job, "graft", graft)
    for part in ("asan", "tsan"):
        yield f"sanitize {part}", partial(sanitize_job, part)
    if native:
        return
    for guest in GUESTS:
        yield f"suites on {guest}", partial(guest_job, *guest.split())
    for script in sorted(Path("app/test/guest").glob("*.sh")):
        for boot in re.findall(r"^# guest: (.*)$", script.read_text(), re.MULTILINE) or ["arm64"]:
            yield f"{script.name} on {boot}", partial(guest_job, *shlex.split(boot), str(script))


def run_job(name: str, job: Job, verbose: bool) -> tuple[Counter[str], str]:
    start = time.monotonic()
    cases, output = job()
    log = LOGS / (re.sub(r"[^\w.]+", "-", name)[:200] + ".log")
    log.write_text(output)
    counts = Counter(case.verdict for case in cases)
    lines = [f"== {name}: pass {counts['PASS']}, fail {counts['FAIL']}, skip {counts['SKIP']}"
             f" ({time.monotonic() - start:.0f} s)"]
    if verbose:
        lines.append(output)
    for case in cases:
        if case.verdict == "SKIP":
            lines.append(f"   SKIP: {case.name}  {case.detail.strip()}")
        elif case.verdict == "FAIL":
            lines.append(f"   FAIL: {case.name} (see {log})")
            lines += [f"      {line}" for line in case.detail.splitlines()]
    return counts, "\n".join(lines)


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("--native", action="store_true")
    parser.add_argument("--verbose", action="store_true")
    parser.add_argument("words", nargs="*")
    args = parser.parse_intermixed_args()
    jobs = [(name, job) for name, job in find_jobs(args.native)
            if any(word in name for word in args.words or [""])]
    if not jobs:
        parser.error("no job has such a name")
    LOGS.mkdir(exist_ok=True)
    total: Counter[str] = Counter()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for future in as_completed([pool.submit(run_job, *job, args.verbose) for job in jobs]):
            counts, report = future.result()
            total += counts
            print(report, flush=True)
    print(f"{total['PASS']} passed, {total['FAIL']} failed, {total['SKIP']} skipped")
    return 1 if total["FAIL"] else 0


if __name__ == "__main__":
    sys.exit(main())
