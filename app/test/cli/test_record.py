# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""How dpdk-pmu record starts and ends an application, and what it says."""

import contextlib
import json
import os
import pathlib
import pty
import re
import signal
import subprocess

import pytest
from ports import PACKETS, STEPS, items, steps

ROOT = pathlib.Path(__file__).resolve().parents[3]
FORWARDED = {"port0.rx0": PACKETS}
SCRIPTS = {"plain": [], "script": ["sh", "-c", '"$@"; exit', "sh"]}


@contextlib.contextmanager
def on_terminal(*command):
    """Gives the process and its terminal. setsid makes that the controlling one."""
    master, slave = pty.openpty()
    with subprocess.Popen(["env", "--default-signal", "setsid", "--ctty", *command], stdin=slave,
                          stdout=slave, stderr=slave) as process:
        os.close(slave)
        try:
            yield process, master
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            os.close(master)


def read_until(terminal, end):
    text = b""
    with contextlib.suppress(OSError):
        while end not in text:
            text += os.read(terminal, 4096)
    return text


@pytest.mark.parametrize("script", SCRIPTS)
@pytest.mark.parametrize("handler", ["", "handle", "reraise"])
@pytest.mark.parametrize("how", ["Ctrl-C", "SIGTERM"])
def test_ending_it_loses_nothing(pmu, build, tmp_path, how, handler, script):
    with on_terminal("timeout", "--foreground", "60", pmu.path, "record", "-o", tmp_path,
                     "--interval", "600", "--", *SCRIPTS[script],
                     *steps(build / STEPS, f"{handler} start forward wait")) as (process, terminal):
        assert b"waiting on the terminal" in read_until(terminal, b"on the terminal")
        if how == "Ctrl-C":
            os.write(terminal, b"\x03")
        else:
            process.terminate()
        assert b"port0.rx0" in read_until(terminal, b"\0")
        assert process.wait(60) == 0
    assert items(pmu.json("report", tmp_path)) == FORWARDED


def test_a_duration_ends_a_daemon_that_its_script_left_behind(pmu, build, tmp_path):
    script = '"$@" >"$0" & until grep -q waiting "$0"; do sleep 0.05; done'
    done = pmu("record", "-o", tmp_path / "run", "--duration", "2", "--", "sh", "-c", script,
               tmp_path / "log", *steps(build / STEPS, "start forward wait"))
    assert "port0.rx0" in done.stdout
    assert items(pmu.json("report", tmp_path / "run")) == FORWARDED


@pytest.mark.parametrize("interval", ["10ms", "600"])
def test_a_duration_counts_from_the_first_port(pmu, build, tmp_path, interval):
    done = pmu("record", "-o", tmp_path, "--duration", "1", "--interval", interval, "--",
               *steps(build / STEPS, "sleep sleep sleep start forward wait"))
    assert "has not started" not in done.stderr
    assert items(pmu.json("report", tmp_path)) == FORWARDED


def test_a_duration_ends_an_application_that_never_measures(pmu, tmp_path):
    done = pmu("record", "--duration", "1", "--", "sleep", "600", status=2, cwd=tmp_path)
    assert "has not started" in done.stderr


def test_a_failing_status_is_passed_on_after_the_report(pmu, build, tmp_path):
    done = pmu("record", "--", *steps(build / STEPS, "start forward fail"), status=7, cwd=tmp_path)
    [folder] = tmp_path.iterdir()
    assert "port0.rx0" in done.stdout and str(folder) in done.stderr
    assert re.search("measuring (cycles|tsc)", done.stderr)


def test_json_on_a_pipe_is_not_mixed_with_the_applications_output(pmu, build, tmp_path):
    done = pmu("record", "--format=json", *steps(build / STEPS, "start forward"), cwd=tmp_path)
    assert items(json.loads(done.stdout)) == FORWARDED and f"sent {PACKETS}" in done.stderr


def test_arguments_are_left_alone(pmu, tmp_path):
    words = ["-e", "", "a b", "--help", "--", "$HOME"]
    done = pmu("record", "--", "printf", "[%s]", *words, status=2, cwd=tmp_path)
    assert done.stdout == "".join(f"[{word}]" for word in words)


@pytest.mark.parametrize("options, message", [
    ("-e no-such-event", "no-such-event"),
    ("-e page-faults,,", "page-faults,,"),
    ("--sample no-such-event/1000", "no-such-event"),
    ("--sample cpu-clock", "EVENT/PERIOD"),
    ("--sample cpu-clock/0", "period"),
    ("--sample cpu-clock/1000", "nanoseconds"),
    ("--duration soon", "soon"),
    ("--interval 1ms", "10ms"),
    ("--format yaml", "yaml"),
    ("-o /dev/null/run", "/dev/null"),
    ("-- no-such-program", "no such program"),
])
def test_bad_input_is_refused_before_anything_starts(pmu, tmp_path, options, message):
    done = pmu("record", *options.split(), "--", "touch", "started", status=2, cwd=tmp_path)
    assert message in done.stderr and not list(tmp_path.iterdir())


@pytest.mark.parametrize("words, status, why", [
    (None, 2, "got through rte_eal_init"),
    ("", 0, "started no port"),
    ("start", 0, "no lcore polled"),
    ("start forward", 0, "every poll was empty"),
])
def test_a_run_that_measured_nothing_says_why(pmu, build, tmp_path, words, status, why):
    command = ["true"] if words is None else steps(build / STEPS, words, vdev="net_ring0")
    assert why in pmu("record", "--", *command, status=status, cwd=tmp_path).stderr


def test_it_works_when_installed_in_a_folder_with_a_blank(pmu, build, tmp_path):
    # "sudo meson install" leaves one that only root may write.
    (build / "meson-logs/install-log.txt").unlink(missing_ok=True)
    subprocess.run(["meson", "install", "-C", build, "--no-rebuild", "--quiet", "--destdir",
                    tmp_path / "a b"], check=True, timeout=120)
    [installed] = tmp_path.glob("**/bin/dpdk-pmu")
    [library] = tmp_path.glob("**/libdpdk_pmu.so.1")
    # The variable stands for ldconfig, which a staged install has not had.
    type(pmu)(installed)("record", "-o", tmp_path / "run", "--",
                         *steps(build / STEPS, "start forward"),
                         env={"LD_LIBRARY_PATH": str(library.parent)})
    assert items(pmu.json("report", tmp_path / "run")) == FORWARDED


def test_the_demo_prints_testpmds_cost_per_packet_without_its_chatter(build):
    done = subprocess.run([ROOT / "devtools/demo.sh"], capture_output=True, text=True, timeout=600,
                          env={**os.environ, "DPDK_PMU_BUILD": str(build)})
    assert done.returncode == 0, done.stderr
    assert "port0.rx0" in done.stdout and "port1.rx0" in done.stdout
    assert "EAL:" not in done.stdout + done.stderr and "RX-packets" not in done.stdout
