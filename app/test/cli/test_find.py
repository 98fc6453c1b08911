# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""Which DPDK process top finds, on a machine that has only those that the test starts."""

import os
import pathlib
import re
import signal
import subprocess

import ports
from alone import CONTAINER, NOBODY, alone, forwarder, free_places, need_users
from test_top import until


def found(pmu, *words, **options):
    text = pmu("top", "--format=prometheus", *words, **options).stdout
    (app, pid), = re.findall(r'^dpdk_pmu_running{app="(.*)",pid="(\d+)"} 1$', text, re.M)
    return app, int(pid)


def refusal(pmu, *words, **options):
    return pmu("top", "--once", *words, status=2, **options).stderr


@alone
def test_plain_top_takes_the_default_prefix_or_the_only_process_or_lists_them(pmu, build, tmp_path):
    assert "or elsewhere on this machine" in refusal(pmu)
    os.mkdir("/run/else where")
    one = forwarder(build, "one", RUNTIME_DIRECTORY="/run/else where")
    assert found(pmu) == found(pmu, "--file-prefix=one") == ("one", one.pid)
    assert "keeps the search" in refusal(pmu, env={"RUNTIME_DIRECTORY": str(tmp_path)})
    two = forwarder(build, "two")
    assert re.search(rf"-p PID.*pid {one.pid}, prefix one.*pid {two.pid}, prefix two", refusal(pmu))
    assert "--file-prefix can be: one,two." in refusal(pmu, "--file-prefix=three")
    thread = max(os.listdir(f"/proc/{two.pid}/task"), key=int)
    assert found(pmu, "-p", two.pid) == found(pmu, f"--pid={thread} ") == ("two", two.pid)
    default = forwarder(build, None)
    assert found(pmu) == ("rte", default.pid)


@alone
def test_a_later_instance_is_found_beside_a_stale_socket(pmu, build):
    first, second = forwarder(build, "twin"), forwarder(build, "twin")
    assert found(pmu, "--file-prefix=twin") == ("twin", first.pid)
    assert found(pmu, "-p", second.pid) == ("twin", second.pid)
    first.kill()
    first.wait()
    assert len(list(pathlib.Path("/run/dpdk/twin").glob("dpdk_telemetry.v2*"))) == 2
    assert found(pmu, "--file-prefix=twin") == found(pmu) == ("twin", second.pid)


@alone
def test_a_container_is_seen_into_and_a_shared_folder_is_seen_from_one(pmu, build):
    outer, inner = forwarder(build, None), forwarder(build, None, before=CONTAINER)
    assert found(pmu, "-p", inner.own_pid) == ("rte", inner.own_pid)
    beside = subprocess.check_output(["unshare", "--pid", "--fork", "--mount-proc", pmu.path,
                                      "top", "--format=prometheus"], text=True)
    assert f'running{{app="rte",pid="{outer.pid}"}} 1' in beside
    outer.kill()
    outer.wait()
    assert found(pmu) == ("rte", inner.own_pid)


@alone
def test_a_process_that_cannot_be_asked_gets_its_reason(pmu, build):
    mute = subprocess.Popen(ports.steps(build / ports.STEPS, "wait"), stdin=subprocess.PIPE,
                            stdout=subprocess.PIPE)
    mute.stdout.readline()
    assert "has no telemetry" in refusal(pmu, "--format=prometheus", "-p", mute.pid)
    assert f"(pid {mute.pid}) has no telemetry" in refusal(pmu)
    assert "is not a DPDK process" in refusal(pmu, "-p", os.getpid())
    assert "is not running" in refusal(pmu, "-p", 999999)
    for word in ("0", "-4", "12 13", "x", ""):
        assert "the id of one process" in refusal(pmu, "-p", word)
    lost = forwarder(build, "a")
    os.unlink("/run/dpdk/a/dpdk_telemetry.v2")
    assert "has been deleted" in refusal(pmu, "--format=prometheus", "-p", lost.pid)
    forwarder(build, "a")
    assert "another process has taken the place" in refusal(pmu, "-p", lost.pid)


@alone
def test_root_finds_another_users_process_and_that_user_is_told_of_roots(pmu, build):
    need_users()
    roots = forwarder(build, "mine")
    # It may read the build, wherever that is.
    user = [*NOBODY, "--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
    done = subprocess.run([*user, pmu.path, "top", "-p", str(roots.pid)], capture_output=True)
    assert done.returncode == 2 and b"is closed to this user" in done.stderr
    os.mkdir("/run/user")
    os.chown("/run/user", 65534, 65534)
    users = forwarder(build, "theirs", before=user, XDG_RUNTIME_DIR="/run/user")
    assert found(pmu, "--file-prefix=theirs") == ("theirs", users.pid)


@alone
def test_asking_a_stopped_process_takes_none_of_its_places_for_clients(pmu, build):
    process = forwarder(build, None)
    process.send_signal(signal.SIGSTOP)
    os.waitpid(process.pid, os.WUNTRACED)
    for _ in range(3):
        assert "it is stopped" in refusal(pmu)
    # A connection in the backlog has the listener's name too.
    assert pathlib.Path("/proc/net/unix").read_text().count("dpdk_telemetry.v2") == 1
    process.send_signal(signal.SIGCONT)
    until(lambda: free_places("/run/dpdk/rte/dpdk_telemetry.v2") == 10)
