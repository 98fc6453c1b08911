# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""A machine to oneself, for tests of commands that look for every DPDK process."""

import ctypes
import fcntl
import functools
import os
import pathlib
import pickle
import signal
import socket
import struct
import subprocess
import traceback

import ports
import pytest
from hosted import PLUGIN

NEW_MOUNTS, NEW_USERS, NEW_PIDS, NEW_NETWORK = 0x20000, 0x10000000, 0x20000000, 0x40000000
SET_INTERFACE_FLAGS, UP = 0x8914, 1
NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
# Its own pids, network and /run. DPDK's folder there is one that the machine does not have.
CONTAINER = ["unshare", "--pid", "--fork", "--mount-proc", "--net", "sh", "-c",
             'mount -t tmpfs none /run && exec "$@"', "-"]


def enter():
    uid, gid = os.getuid(), os.getgid()
    if ctypes.CDLL(None).unshare(NEW_MOUNTS | NEW_PIDS | NEW_NETWORK | (NEW_USERS if uid else 0)):
        pytest.skip("this user may not make namespaces")
    if uid:
        for name, text in [("setgroups", "deny"), ("uid_map", f"0 {uid} 1"),
                           ("gid_map", f"0 {gid} 1")]:
            pathlib.Path("/proc/self", name).write_text(text)
    # The first child is the namespace's init, and all that it starts ends with it.
    if os.fork():
        os.wait()
        os._exit(0)
    if subprocess.call("mount --make-rprivate / && mount -t proc none /proc && "
                       "mount -t tmpfs none /run", shell=True):
        pytest.skip("this user may not mount /proc")
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))
    for name in ("RUNTIME_DIRECTORY", "XDG_RUNTIME_DIR"):
        os.environ.pop(name, None)


def alone(test):
    """The test's body runs with its own pids, loopback and /run."""
    @functools.wraps(test)
    def run(*args, **kwargs):
        reader, writer = os.pipe()
        if (child := os.fork()) == 0:
            outcome = None
            try:
                enter()
                signal.signal(signal.SIGALRM, lambda *_: pytest.fail("it took too long"))
                signal.alarm(240)
                test(*args, **kwargs)
            except pytest.skip.Exception as skipped:
                outcome = pytest.skip.__name__, str(skipped)
            except BaseException:
                outcome = pytest.fail.__name__, traceback.format_exc()
            os.write(writer, pickle.dumps(outcome))
            os._exit(0)
        os.close(writer)
        with open(reader, "rb") as pipe:
            outcome = pickle.load(pipe)
        os.waitpid(child, 0)
        if outcome:
            getattr(pytest, outcome[0])(outcome[1])
    return run


def need_users():
    if subprocess.call([*NOBODY, "true"]):
        pytest.skip("there is no other user to be")


def forwarder(build, prefix, steps="start forward wait", before=(), plugin=True, **env):
    """port_steps.c, once it waits. Its .own_pid is its pid here, whatever came before it."""
    command = ports.steps(build / ports.STEPS, steps, *([f"--file-prefix={prefix}"] * bool(prefix)))
    command.remove("--no-telemetry")
    if plugin:
        env["LD_PRELOAD"] = build / PLUGIN
    process = subprocess.Popen(
        [*before, "env", *(f"{key}={value}" for key, value in env.items()), *command], text=True,
        stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
    assert process.stdout.readline() == "waiting\n"
    process.own_pid = process.pid
    while child := pathlib.Path("/proc/{0}/task/{0}/children".format(process.own_pid)).read_text():
        process.own_pid = int(child)
    return process


def free_places(path):
    """How many more telemetry clients an application takes."""
    clients = []
    try:
        while True:
            clients.append(socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET))
            clients[-1].settimeout(30)
            clients[-1].connect(str(path))
            if not clients[-1].recv(1024):
                return len(clients) - 1
    finally:
        for client in clients:
            client.close()
