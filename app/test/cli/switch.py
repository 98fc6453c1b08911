# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""Debian's Open vSwitch with DPDK, in a network namespace and a folder of its own."""

import contextlib
import os
import pathlib
import re
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence

VSWITCHD = "/usr/lib/openvswitch-switch-dpdk/ovs-vswitchd-dpdk"
CPUS = sorted(os.sched_getaffinity(0))
EAL = "--no-huge --legacy-mem --no-pci --no-shconf"


def await_true(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.05)


class Switch:
    """One bridge, which forwards only what forward() has said."""

    def __init__(self, folder: pathlib.Path, stack: contextlib.ExitStack) -> None:
        self.folder, self.stack = folder, stack
        self.env = {**os.environ, "XDG_RUNTIME_DIR": str(folder), "RUNTIME_DIRECTORY": str(folder),
                    **{f"OVS_{kind}DIR": str(folder) for kind in ("RUN", "LOG", "DB", "SYSCONF")}}

    def run(self, *words: object) -> str:
        return subprocess.check_output([*map(str, words)], env=self.env, text=True, timeout=120)

    def spawn(self, log: str, *words: object) -> "subprocess.Popen[bytes]":
        with open(self.folder / f"{log}.log", "w") as output:
            process = subprocess.Popen([*map(str, words)], env=self.env, cwd=self.folder,
                                       stdin=subprocess.PIPE, stdout=output, stderr=output)
        self.stack.callback(self.end, process)
        return process

    @staticmethod
    def end(process: "subprocess.Popen[bytes]") -> int:
        process.terminate()
        try:
            process.communicate(timeout=60)
        finally:
            process.kill()
        return process.wait()

    def vsctl(self, words: str) -> str:
        return self.run("ovs-vsctl", "--timeout=100", *words.split())

    def appctl(self, words: str) -> str:
        return self.run("ovs-appctl", "-t", self.folder / "switch.ctl", *words.split())

    def start(self, prefix: Sequence[object], *settings: str) -> None:
        """The prefix goes before ovs-vswitchd's command line."""
        self.run("ovsdb-tool", "create", self.folder / "conf.db",
                 "/usr/share/openvswitch/vswitch.ovsschema")
        self.spawn("database", "ovsdb-server", "conf.db", f"--remote=punix:{self.folder}/db.sock")
        await_true((self.folder / "db.sock").exists, "the database")
        self.run("ovs-vsctl", "--no-wait", "--retry", "init", "--", "set", "Open_vSwitch", ".",
                 *(f"other_config:{setting}" for setting in (
                     "dpdk-init=true", "per-port-memory=true", f"dpdk-extra={EAL} -m 1024",
                     f"dpdk-lcore-mask={1 << CPUS[0]:x}", f"pmd-cpu-mask={1 << CPUS[-1]:x}",
                     *settings)))
        self.process = self.spawn(
            "switch", "unshare", "--net", *(["--map-root-user"] if os.geteuid() != 0 else []),
            *prefix, VSWITCHD, f"unix:{self.folder}/db.sock", "-vsyslog:off",
            "--pidfile=switch.pid", f"--unixctl={self.folder}/switch.ctl")
        self.vsctl("add-br br0 -- set Bridge br0 datapath_type=netdev fail-mode=secure")

    def add(self, name: str, kind: str, *options: str) -> None:
        self.vsctl(f"add-port br0 {name} -- set Interface {name} type={kind} " +
                   " ".join(f"options:{option}" for option in options))
        assert self.vsctl(f"get Interface {name} error") == "[]\n"

    def add_nic(self, name: str, device: str, queues: int = 1) -> None:
        self.add(name, "dpdk", f"dpdk-devargs={device}", f"n_rxq={queues}", "n_rxq_desc=256",
                 "n_txq_desc=256")

    def forward(self, source: str, *targets: str) -> None:
        self.run("ovs-ofctl", "add-flow", "br0",
                 f"in_port={source},actions=" + ",".join(f"output:{name}" for name in targets))

    def guest(self, devices: Sequence[str], *options: str) -> "subprocess.Popen[bytes]":
        """dpdk-testpmd, with a port on each virtio-user device."""
        return self.spawn(
            "guest", "stdbuf", "-oL", "dpdk-testpmd", *EAL.split(), "--no-telemetry", "-m", "256",
            f"--lcores=(0-1)@{CPUS[0]}",
            *(f"--vdev=net_virtio_user{i},{device}" for i, device in enumerate(devices)), "--",
            "--total-num-mbufs=8192", "--no-mlockall", "--no-flush-rx", "--interactive",
            "--auto-start", *options)

    @staticmethod
    def tell(guest: "subprocess.Popen[bytes]", command: str) -> None:
        assert guest.stdin is not None
        guest.stdin.write(f"{command}\n".encode())
        guest.stdin.flush()

    def counts(self, name: str) -> tuple[int, int]:
        """The packets that OVS has received from a port, and sent to it."""
        text = self.run("ovs-ofctl", "dump-ports", "br0", name)
        received, sent = re.findall(r"[rt]x pkts=(\d+)", text.replace("=?", "=0"))
        return int(received), int(sent)

    def pmd_stats(self, label: str) -> list[int]:
        """A figure of pmd-stats-show, for each PMD."""
        pmds = self.appctl("dpif-netdev/pmd-stats-show").split("main thread")[0]
        return [int(number) for number in re.findall(rf"{label}: (\d+)", pmds)]

    def exit(self) -> None:
        self.appctl("exit")
        assert self.process.wait(60) == 0, (self.folder / "switch.log").read_text()


@contextlib.contextmanager
def switch_in(folder: pathlib.Path) -> Iterator[Switch]:
    with contextlib.ExitStack() as stack:
        yield Switch(folder, stack)
