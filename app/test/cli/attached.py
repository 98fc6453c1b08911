# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""Running record -p beside an application."""

import contextlib
import json
import pathlib
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from typing import Any

from switch import await_true


class Recorder:
    """Its `report` is there once it has ended."""

    def __init__(self, process: "subprocess.Popen[str]", folder: pathlib.Path) -> None:
        self.process, self.folder = process, folder
        self.report: dict[str, Any] = {}

    def lines(self) -> list[dict[str, Any]]:
        return [json.loads(line) for file in self.folder.glob("*.jsonl")
                for line in file.read_text().splitlines(keepends=True) if line.endswith("\n")]

    def await_line(self, **wanted: object) -> None:
        """One that is written from now on."""
        count = len(self.lines())
        await_true(lambda: any(wanted.items() <= line.items() for line in self.lines()[count:]),
                   f"a line with {wanted}")

    def await_intervals(self, count: int) -> None:
        for _ in range(count):
            self.await_line(type="interval")


@contextlib.contextmanager
def observing(command: list[object], pid: int, folder: pathlib.Path,
              *options: str) -> Iterator[Recorder]:
    """Leaving the block is Ctrl-C."""
    words = [*command, "record", "-p", pid, "--interval=100ms", "--format=json", "-o", folder,
             *options]
    with tempfile.TemporaryFile() as report, subprocess.Popen(
            [*map(str, words)], text=True, stdout=report, stderr=subprocess.PIPE) as process:
        try:
            assert process.stderr is not None
            assert "observing" in (said := process.stderr.readline()), said
            recorder = Recorder(process, folder)
            yield recorder
            process.send_signal(signal.SIGINT)
            _, said = process.communicate(timeout=60)
            assert process.returncode == 0, said
            report.seek(0)
            recorder.report = json.load(report)
        finally:
            process.kill()
