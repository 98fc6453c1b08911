# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""A process with a dormant plugin, and the two kinds of client that it can have."""

import contextlib
import json
import os
import pathlib
import signal
import socket
import subprocess
import time

from hosted import PLUGIN
from ports import EAL

LOAD = "app/test/dpdk-test-dormant"
DEVICES = ["--vdev=net_ring0", "--vdev=net_ring1", "--vdev=crypto_null", "--vdev=event_dsw"]
WRAPPERS = 11  # Those that dormant_load.c looks at.


def wait_for(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


class Daemon:
    """Its input is a pipe. Through `before`, the process may be a child of the one started."""

    def __init__(self, build, command, before=(), **env):
        settings = {"LD_PRELOAD": build / PLUGIN, "RTE_PMU_DORMANT": 1, **env}
        self.is_wrapped = bool(before)
        self.process = subprocess.Popen(
            [*before, "env", *(f"{name}={value}" for name, value in settings.items()), *command],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd="/")

    def __enter__(self):
        return self

    def __exit__(self, *error):
        try:
            if self.process.poll() is None:
                os.kill(self.pid, signal.SIGCONT)
            self.output = self.process.communicate(timeout=20)[0]
        finally:
            self.process.kill()

    @property
    def pid(self):
        pid = self.process.pid
        while self.is_wrapped and (
                children := pathlib.Path(f"/proc/{pid}/task/{pid}/children").read_text().split()):
            pid = int(children[0])
        return pid

    def ask(self, line="count"):
        print(line, file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def descriptors(self):
        found = {}
        for link in pathlib.Path(f"/proc/{self.pid}/fd").iterdir():
            with contextlib.suppress(FileNotFoundError):
                found[link] = os.readlink(link)
        return found

    def has_events(self):
        return any("perf_event" in target for target in self.descriptors().values())

    def is_off(self):
        return self.ask()["wrappers"] == 0 and not self.has_events()

    def holdings(self):
        proc = pathlib.Path(f"/proc/{self.pid}")
        return {"descriptors": len(self.descriptors()), "threads": len(os.listdir(proc / "task")),
                "mappings": len((proc / "maps").read_text().splitlines())}

    def socket_file(self):
        return next((link for link, target in self.descriptors().items()
                     if "dpdk-pmu-dormant" in target), None)

    def connect(self):
        client = socket.socket(socket.AF_UNIX)
        client.settimeout(20)
        client.connect(str(self.socket_file()))
        return client


def load(build, program=None, **options):
    daemon = Daemon(build, [program or build / LOAD, *EAL, "-m", "64", *DEVICES],
                    RTE_PMU_RINGS="stage", **options)
    daemon.ask()
    return daemon


def request(**settings):
    return json.dumps({"version": 1, "settings": settings}).encode() + b"\n"


def read_all(client):
    data = b""
    with contextlib.suppress(ConnectionResetError):
        while more := client.recv(1 << 16):
            data += more
    return [json.loads(line) for line in data.removeprefix(b"B").splitlines() if line]


class Recording:
    """Runs "record -p" from when the plugin counts until the end of the block."""

    def __init__(self, pmu, daemon, folder, *options):
        self.folder = folder
        self.process = subprocess.Popen(
            [pmu.path, "record", "-p", str(daemon.pid), "-o", folder, "--format=json", *options],
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def __enter__(self):
        # Regions are named once the plugin has begun to count.
        wait_for(lambda: self.process.poll() is not None or any(
            '"region"' in file.read_text() for file in self.folder.glob("*.jsonl")))
        assert self.process.poll() is None, self.process.stderr.read()
        return self

    def __exit__(self, *error):
        self.process.send_signal(signal.SIGINT)
        self.process.send_signal(signal.SIGCONT)
        self.out, self.err = self.process.communicate(timeout=60)

    @property
    def report(self):
        assert self.process.returncode == 0, self.err
        return json.loads(self.out)
