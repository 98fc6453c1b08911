#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""Find the test jobs, run them and count their cases. test.sh starts it in the checkout's root.

find_jobs has the list. A script in app/test/guest has one header line for each boot that it wants,
"# guest: ARCH [OPTIONS OF run.sh]", and prints PASS:, FAIL: and SKIP: lines.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import threading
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
NONE_SELECTED = 5  # From pytest.
# These only end a hang. They are several times what a loaded machine with two cores needs.
JOB_SECONDS = 2400
GUEST_SECONDS = 900
MESON_TIMEOUT_FACTOR = 3
GUESTS = [
    "arm64",
    "arm64 --user-access off",
    "arm64 --cpu max",
    # read(2) hides the counters' width, so the suites of regions would only repeat the second.
    "arm64 --cpu max --user-access off -- pmu_autotest pmu_hardware_autotest",
    "riscv64",
    "ppc64le",
]
BESIDE = "app/test/install/test_beside.py"
# The plugin, and what depends on DPDK's trace or telemetry.
ON_TESTING = [BESIDE] + [f"app/test/cli/test_{name}.py"
                         for name in ["ethdev", "graph", "report", "telemetry"]]
# These judge the times of real lcores, which poll on every CPU that a small machine has.
TIMED = [f"app/test/cli/test_{name}.py" for name in """
    attach causes crypto dormant engine ethdev event findings_live graph missed no_harm openvswitch
    record rings sockets_live stacks stall_library top vhost""".split()]


@dataclass
class Case:
    verdict: str
    name: str
    detail: str = ""


Result = tuple[list[Case], str]


@dataclass
class Job:
    name: str
    run: Callable[[], Result]
    quick: bool = False
    guest: bool = False
    heavy_packages: bool = False
    alone: bool = False  # No other job runs beside it.


@dataclass
class Site:
    """A build folder, and what goes before a command so that it runs where that build can."""
    build: Path
    enter: tuple[str, ...] = ()


HERE = Site(BUILD)
TESTING = Site(Path(f"{BUILD}-testing"), ("devtools/debian-testing.sh",))
spent = threading.local()  # By the job that the thread is running.


def run(*command: str, site: Site = HERE) -> tuple[int, str]:
    with subprocess.Popen(["timeout", "-k", "10", str(JOB_SECONDS), *site.enter, *command],
                          env={**os.environ, "DPDK_PMU_BUILD": str(site.build)},
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, errors="replace") as process:
        output = "".join(process.stdout or [])
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    spent.cpu_seconds += usage.ru_utime + usage.ru_stime
    return process.returncode, output


def log_path(job: str, suffix: str) -> Path:
    return LOGS / (re.sub(r"[^\w.]+", "-", job)[:200] + "." + suffix)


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


def meson_job(site: Site = HERE) -> Result:
    log = site.build / "meson-logs/testlog.json"
    log.unlink(missing_ok=True)
    status, output = run("meson", "test", "-C", str(site.build), "--no-rebuild", "-t",
                         str(MESON_TIMEOUT_FACTOR), "--num-processes=1", site=site)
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


def pytest_job(name: str, *arguments: str, site: Site = HERE) -> Result:
    report = site.build / "test-logs" / log_path(name, "xml").name
    report.unlink(missing_ok=True)
    status, output = run("/usr/bin/python3", "-m", "pytest", "-q", "-p", "no:cacheprovider",
                         f"--junitxml={report}", *arguments, site=site)
    cases = []
    for test in ElementTree.parse(report).iter("testcase") if report.exists() else []:
        case = Case("PASS", test.attrib["name"])
        for result in test:
            if result.tag in ("failure", "error"):
                case = Case("FAIL", case.name, last_lines(result.text or "", 40))
            elif result.tag == "skipped":
                case = Case("SKIP", case.name, result.get("message", ""))
        cases.append(case)
    if status == NONE_SELECTED and " deselected" in output:
        return [], output
    return with_ending(cases, name, status, output), output


def guest_job(*arguments: str) -> Result:
    status, output = run("devtools/guest/run.sh", f"--timeout={GUEST_SECONDS}", *arguments)
    return with_ending(printed_cases(output), "the guest", status, output), output


def sanitize_job(part: str) -> Result:
    status, output = run("devtools/sanitize.sh", part)
    return with_ending(printed_cases(output), part, status, output), output


def testing_job() -> Result:
    """The suites and the plugin on a current DPDK, with its own librte_pmu in the process."""
    status, output = run("sh", "-c", '[ -f "$0/build.ninja" ] || meson setup "$0" -Dwerror=true &&'
                         ' ninja -C "$0"', str(TESTING.build), site=TESTING)
    if status != 0:
        return with_ending([], "the build on Debian testing", status, output), output
    preloaded = Site(TESTING.build, (*TESTING.enter, "env", "LD_PRELOAD=librte_pmu.so"))
    results = [meson_job(preloaded),
               pytest_job("pytest", *ON_TESTING, "-m", "not heavy", site=TESTING)]
    return [case for cases, _ in results for case in cases], "".join(text for _, text in results)


def find_jobs() -> Iterator[Job]:
    """The long jobs come early, so that short ones keep every core busy to the end."""
    def pytest(name: str, *arguments: str, **kind: bool) -> Job:
        return Job(name, partial(pytest_job, name, *arguments), **kind)

    yield Job("meson", meson_job, quick=True)
    # Each of these makes builds of its own, which nothing else uses.
    apart = {name: f"app/test/install/test_{name}.py" for name in ["graft", "releases"]}
    install = ["app/test/install", *(f"--ignore={path}" for path in [*apart.values(), BESIDE])]
    for name, path in apart.items():
        yield pytest(name, path, heavy_packages=True)
    yield pytest("install heavy", *install, "-m", "heavy", heavy_packages=True)
    yield Job("debian testing", testing_job)
    for part in ("asan", "tsan"):
        yield Job(f"sanitize {part}", partial(sanitize_job, part))
    for guest in GUESTS:
        yield Job(f"suites on {guest}", partial(guest_job, *guest.split()), guest=True)
    for script in sorted(Path("app/test/guest").glob("*.sh")):
        for boot in re.findall(r"^# guest: (.*)$", script.read_text(), re.MULTILINE) or ["arm64"]:
            yield Job(f"{script.name} on {boot}",
                      partial(guest_job, *shlex.split(boot), str(script)), guest=True)
    yield pytest("causes on arm64", "app/test/cli/guest_causes.py", guest=True)
    yield pytest("findings on arm64", "app/test/cli/guest_findings.py", guest=True)
    yield pytest("pytest heavy", "app/test/cli", *(f"--ignore={path}" for path in TIMED),
                 "-m", "heavy", heavy_packages=True)
    yield pytest("pytest heavy, timed", *TIMED, "-m", "heavy", heavy_packages=True, alone=True)
    for file in sorted(Path("app/test/cli").glob("test_*.py")):
        yield pytest(f"pytest {file.stem}", str(file), "-m", "not heavy", quick=True,
                     alone=str(file) in TIMED)
    yield pytest("install", *install, "-m", "not heavy", quick=True)


def gist(case: Case) -> str:
    """pytest marks the lines that say what was wrong. Other programs print them last."""
    marked = re.findall(r"^E +(.*)$", case.detail, re.MULTILINE)
    return (marked[0] if marked else last_lines(case.detail, 1).strip())[:400]


def run_job(job: Job, verbose: bool) -> tuple[list[Case], str]:
    start, spent.cpu_seconds = time.monotonic(), 0.0
    cases, output = job.run()
    # A guest's CPUs take turns on one clock, and now and then one's turn spoils the other's case.
    unsteady = [case for case in cases if case.verdict == "FAIL" and job.guest]
    if unsteady:
        cases, again = job.run()
        output += again
    log = log_path(job.name, "log")
    log.write_text(output)
    counts = Counter(case.verdict for case in cases)
    lines = [f"== {job.name}: pass {counts['PASS']}, fail {counts['FAIL']}, skip {counts['SKIP']}"
             f" ({time.monotonic() - start:.0f} s, CPU {spent.cpu_seconds:.0f} s)"]
    lines += [f"   BOOTED AGAIN, after {case.name} failed: {gist(case)}" for case in unsteady]
    if verbose:
        lines.append(output)
    for case in cases:
        if case.verdict == "SKIP":
            lines.append(f"   SKIP: {case.name}  {case.detail.strip()}")
        elif case.verdict == "FAIL":
            lines.append(f"   FAIL: {case.name} (see {log})")
            lines += [f"      {line}" for line in case.detail.splitlines()]
    return cases, "\n".join(lines)


def run_jobs(jobs: list[Job], verbose: bool) -> Iterator[tuple[Job, Case]]:
    for alone, width in (False, len(os.sched_getaffinity(0))), (True, 1):
        with ThreadPoolExecutor(width) as pool:
            futures = {pool.submit(run_job, job, verbose): job
                       for job in jobs if job.alone == alone}
            for future in as_completed(futures):
                cases, report = future.result()
                print(report, flush=True)
                yield from ((futures[future], case) for case in cases)


def main() -> int:
    parser = argparse.ArgumentParser()
    for flag in ("--all", "--native", "--verbose"):
        parser.add_argument(flag, action="store_true")
    parser.add_argument("words", nargs="*")
    args = parser.parse_intermixed_args()
    quick = not (args.all or args.native or args.words)
    jobs = [job for job in find_jobs()
            if (job.quick or not quick) and not (job.guest and args.native)
            and any(word in job.name for word in args.words or [""])]
    if not jobs:
        parser.error("no job has such a name")
    if any(job.heavy_packages for job in jobs):
        install = '. devtools/common.sh && install_packages "${heavy_packages[@]}"'
        subprocess.run(["bash", "-c", install], check=True)
    LOGS.mkdir(exist_ok=True)
    results = list(run_jobs(jobs, args.verbose))
    total = Counter(case.verdict for _, case in results)
    for job, case in results:
        if case.verdict == "FAIL":
            print(f"Failed in {job.name}: {case.name}: {gist(case)}")
    if quick:
        print("test.sh --all has more: guests, sanitizers, a browser, packages, other releases.")
    print(f"{total['PASS']} passed, {total['FAIL']} failed, {total['SKIP']} skipped")
    return 1 if total["FAIL"] else 0


if __name__ == "__main__":
    sys.exit(main())
