#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""usage: suites.py BUILD [SUITE...]

Print a shell script that runs a cross build's suites in its guest. A suite is any meson test
that sets DPDK_TEST, and keeps the arguments and variables that meson would give it.
"""

import json
import shlex
import sys
from pathlib import Path

# QEMU counts the instructions of all its CPUs together, so whatever the kernel does on a second
# one lands in a long measurement. The suites that make those get the machine's one CPU.
RUNNER = """\
failed=0
second=/sys/devices/system/cpu/cpu1/online
suite() {
    name=$1
    shift
    case $name in
    pmu_counter_autotest | pmu_overflow_autotest) [ ! -e $second ] || echo 0 >$second ;;
    esac
    env "$@"
    status=$?
    [ ! -e $second ] || echo 1 >$second
    case $status in
    0 | 77) ;;
    1) failed=1 ;;
    *) failed=1 && echo "FAIL: $name ended with status $status" ;;
    esac
}"""


def main(build: str, *wanted: str) -> None:
    tests = json.loads(Path(build, "meson-info/intro-tests.json").read_text())
    suites = [test for test in tests if "DPDK_TEST" in test["env"]]
    names = [suite["name"] for suite in suites]
    for name in wanted:
        if name not in names:
            sys.exit(f"There is no suite {name!r}. There are: {', '.join(names)}")
    print(RUNNER)
    for suite in suites:
        if not wanted or suite["name"] in wanted:
            words = [f"{k}={v}" for k, v in suite["env"].items() if k != "LD_LIBRARY_PATH"]
            words = [word.replace(build, "/build") for word in words + suite["cmd"]]
            print("suite", shlex.join([suite["name"], *words]))
    print("exit $failed")


if __name__ == "__main__":
    main(*sys.argv[1:])
