# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""The size of the page for a week of 64 lcores, and how long Chromium takes to draw it.

Run by page.sh, with the command and the demo's page.
"""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from app.test.cli import browsing, service

ROUNDS = 15
# From the start of the navigation until the first frame with everything in it has been drawn.
WHEN_DRAWN = """window.drawn = new Promise(done => addEventListener("load", () =>
    requestAnimationFrame(() => setTimeout(() => done(performance.now())))));"""


def draw_ms(driver: Any, page: Path) -> float:
    driver.get("about:blank")
    driver.get(page.as_uri())
    ms, tracks = driver.execute_async_script(
        "drawn.then(ms => arguments[0]([ms, document.querySelectorAll('[data-lcore]').length]))")
    if tracks != (64 if page.stem == "week" else 1):
        sys.exit(f"{page} has {tracks} lcores on its timeline.")
    return float(ms)


def judge(label: str, value: float, target: float) -> bool:
    print(f"{label:50} {value:6.2f}   target < {target}: {'met' if value < target else 'MISSED'}")
    return value < target


def main(command: str, demo: Path) -> bool:
    with tempfile.TemporaryDirectory() as folder, browsing.chromium() as driver:
        run, week = Path(folder, "week.jsonl"), Path(folder, "week.html")
        run.write_text("".join(json.dumps(line) + "\n" for line in service.week()))
        week.write_bytes(subprocess.check_output([command, "report", "--format", "html", run]))
        driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": WHEN_DRAWN})
        times = [(draw_ms(driver, demo), draw_ms(driver, week)) for _ in range(ROUNDS)]
        demo_ms, week_ms = (statistics.median(pair[i] for pair in times) for i in (0, 1))
        print(f"A week of 64 lcores is drawn in {week_ms:.0f} ms, the demo in {demo_ms:.0f} ms")
        return all([judge("  times as long", week_ms / demo_ms, 3),
                    judge("  the week's page, in MiB", week.stat().st_size / 2**20, 5)])


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1], Path(sys.argv[2]).resolve()))
