# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""A real queue that overflows in a real stall: the stock testpmd, on a loopback of its own."""

import os
import pathlib
import re
import signal
import subprocess
import sys
import time

import pytest
from dormant import Daemon, Recording, wait_for
from ports import EAL

FLOOD = 20000
SEND = """import socket, sys
with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as own:
    own.bind(("127.0.0.1", 0))
    for _ in range(int(sys.argv[1])):
        own.sendto(bytes(1000), own.getsockname())
"""
LOOPBACK_UP = """import fcntl, os, socket, struct, sys
fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 1))
os.execvp(sys.argv[1], sys.argv[1:])
"""


def is_stopped(pid):
    return all(") T " in (task / "stat").read_text()
               for task in pathlib.Path(f"/proc/{pid}/task").iterdir())


@pytest.mark.skipif(os.geteuid() != 0, reason="it needs a network namespace")
@pytest.mark.parametrize("way", [[], ["--outside"]])
def test_a_stop_hits_all_lcores_and_is_charged_what_the_port_missed(pmu, build, tmp_path, way):
    eal = [word.replace("0-1)@", "0-2)@") for word in EAL if word != "--no-telemetry"]
    with Daemon(build, ["dpdk-testpmd", *eal, "-m", "256", "--vdev=net_pcap0,rx_iface=lo,"
                        "tx_pcap=/dev/null", "--vdev=net_null0,no-rx=1", "--", "--nb-cores=2",
                        "--total-num-mbufs=2048", "--no-flush-rx", "--no-mlockall"],
                before=["unshare", "--net", sys.executable, "-c", LOOPBACK_UP],
                RUNTIME_DIRECTORY=tmp_path) as daemon:
        def has(text):
            return any(text in file.read_text() for file in (tmp_path / "run").glob("*.jsonl"))

        wait_for(lambda: any("worker-2" in name.read_text() or "worker2" in name.read_text()
                             for name in pathlib.Path(f"/proc/{daemon.pid}").glob("task/*/comm")))
        time.sleep(1.5)
        recording = Recording(pmu, daemon, tmp_path / "run", "--interval=200ms", "--stall=20ms",
                              *way)
        try:
            wait_for(lambda: has('"lcore":1') and has('"lcore":2'))
            time.sleep(0.5)
            os.kill(daemon.pid, signal.SIGSTOP)
            wait_for(lambda: is_stopped(daemon.pid))
            subprocess.run(["nsenter", "--net", "--target", str(daemon.pid), sys.executable, "-c",
                            SEND, str(FLOOD)], check=True)
            time.sleep(0.3)
            os.kill(daemon.pid, signal.SIGCONT)
            time.sleep(1)
        finally:
            recording.__exit__()
    missed = int(re.findall(r"RX-dropped: (\d+)", daemon.output)[-1])
    stops = [call for call in recording.report["slow_calls"] if call["cause"] == "stopped"]
    assert missed > FLOOD / 2
    assert sum(port["imissed"] or 0 for port in recording.report["ports"]) == missed
    assert sorted(call["lcore"] for call in stops) == [1, 2]
    assert all(call["all_lcores"] and call["culprit"] == "SIGSTOP" for call in stops)
    # A preemption just after it may have a share.
    assert sum(call["missed"] or 0 for call in stops) == pytest.approx(missed, rel=0.25)
    if not way:
        assert [call["region"] for call in stops if call["missed"]] == ["port0.rx0"]
