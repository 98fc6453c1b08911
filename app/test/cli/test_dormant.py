# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""The dormant plugin: "record -p" switches it on, and it goes off again."""

import contextlib
import itertools
import os
import pathlib
import random
import re
import resource
import select
import shutil
import signal
import socket
import subprocess
import tempfile
import time

import pytest
from dormant import LOAD, WRAPPERS, Daemon, Recording, load, read_all, request, wait_for
from hosted import PLUGIN, TESTS, cc, static_dpdk
from ports import EAL, items, packets
from sourced import LIBRARIES, counts, warns

OTHER = 12345
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="it needs other users")


def as_user(uid):
    return ["setpriv", f"--reuid={uid}", f"--regid={uid}", "--clear-groups"]


@pytest.fixture(scope="module")
def static_load(tmp_path_factory):
    return cc(tmp_path_factory.mktemp("static") / "load", "-DALLOW_EXPERIMENTAL_API",
              f"-I{TESTS}/../../drivers/pmu/ring/include", TESTS / "dormant_load.c",
              "-Wl,--export-dynamic", *static_dpdk(LIBRARIES + " net_ring event_dsw"))


@pytest.fixture(scope="module")
def public(build):
    """What a daemon needs of the build, where any user can read it."""
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        folder.chmod(0o755)
        for file in [build / LOAD, *(build / PLUGIN).parent.glob("*.so")]:
            (folder / file.relative_to(build)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, folder / file.relative_to(build))
        yield folder


def measure_turns(pmu, daemon, folder, turns, *options):
    """Check a session against the program's own counts, and give its report."""
    before = daemon.ask()
    with Recording(pmu, daemon, folder, *options) as recording:
        after = daemon.ask(f"turns {turns}")
    gain = {key: after[key] - before[key] for key in after}
    assert (after["wrappers"], after["mistakes"], gain["packets"]) == (WRAPPERS, 0, 8 * turns)
    assert counts(recording.report) == {
        ("port0.rx0", "rx"): gain["packets"], ("port0.tx0", "tx"): gain["packets"],
        ("ring.stage", "rx"): gain["objects"], ("ring.stage", "tx"): gain["objects"],
        ("crypto0.qp0", "rx"): gain["operations"], ("crypto0.qp0", "tx"): gain["operations"],
        ("event0.port0", "rx"): gain["events"], ("event0.port0", "tx"): turns}
    assert items(recording.report)["walked"] == gain["walks"]
    assert daemon.is_off()
    return recording.report


@pytest.mark.parametrize("is_static", [False, pytest.param(True, marks=pytest.mark.heavy)])
def test_each_session_counts_its_own_window_of_every_source(pmu, build, tmp_path, request,
                                                            is_static):
    with load(build, request.getfixturevalue("static_load") if is_static else None) as daemon:
        daemon.ask("turns 1000")
        assert daemon.is_off()
        for name, turns, options in (("a", 3000, ["-e", "page-faults,context-switches"]),
                                     ("b", 500, ["-e", "tsc"]), ("c", 20000, [])):
            report = measure_turns(pmu, daemon, tmp_path / name, turns, *options)
            assert not warns(report, "missed") and not warns(report, "first calls")
            assert [ring["name"] for ring in report["rings"] if ring["name"] == "stage"]
            assert ("page-faults" in str(report["regions"])) == (name == "a")
            daemon.ask("turns 777")
            daemon.ask("restart")
    assert daemon.process.returncode == 0


@pytest.mark.heavy
def test_a_session_follows_its_own_options(pmu, build, tmp_path):
    with load(build) as daemon:
        daemon.ask("run")
        with Recording(pmu, daemon, tmp_path / "a", "--exact", "--stall=20ms", "--interval=50ms",
                       "--max-size=1M", "--stacks") as first:
            time.sleep(0.2)
            daemon.ask("sleep 60")
            time.sleep(0.5)
        with Recording(pmu, daemon, tmp_path / "b") as second:
            time.sleep(0.2)
    texts = ["".join(file.read_text() for file in (tmp_path / name).glob("*.jsonl"))
             for name in "ab"]
    assert '"stall_ns":20000000,' in texts[0] and '"stall_ns":100000,' in texts[1]
    assert '"interval_ms":50,' in texts[0] and '"interval_ms":1000,' in texts[1]
    assert ['"segment"' in text for text in texts] == [True, False]
    assert any(call["cause"] == "blocked" and "nanosleep" in str(call["stack"])
               for call in first.report["slow_calls"])
    assert any("work" in stack["frames"] for stack in first.report["stacks"])
    assert not second.report["stacks"]
    assert "untimed" not in re.sub('.*"source".*', "", texts[0])


@pytest.mark.heavy
def test_the_time_between_sessions_is_in_neither(pmu, build, tmp_path):
    with load(build) as daemon:
        daemon.ask("run")
        pmu("record", "-p", daemon.pid, "-o", tmp_path / "a", "--duration=0.1")
        daemon.ask("sleep 1200")
        time.sleep(1.3)
        start = time.monotonic()
        with Recording(pmu, daemon, tmp_path / "b", "--stall=100ms") as recording:
            time.sleep(0.2)
        most = (time.monotonic() - start) * 1e9
    lcore, = (row for row in recording.report["lcores"] if row["measured"])
    assert lcore["state"] == "running" and 0 < lcore["elapsed_ns"] < most
    assert all(call["duration_ns"] < min(most, 1e9) and not call["ongoing"]
               for call in recording.report["slow_calls"])
    assert abs(packets(recording.report, "rx") - packets(recording.report, "tx")) < 100


@pytest.mark.heavy
def test_an_lcore_may_sleep_in_a_burst_through_whole_sessions(pmu, build, tmp_path):
    with load(build) as daemon:
        daemon.ask("run")
        with Recording(pmu, daemon, tmp_path / "a", "--exact"):
            daemon.ask("sleep 1000")
        assert daemon.is_off()
        pmu("record", "-p", daemon.pid, "-o", tmp_path / "b", "--duration=0.1", status=None)
        daemon.ask("turns 1")
        measure_turns(pmu, daemon, tmp_path / "c", 100)


@pytest.mark.parametrize("rounds", [30, pytest.param(1000, marks=pytest.mark.heavy)])
def test_switching_under_traffic_loses_no_packet_and_leaks_nothing(build, rounds):
    settings = itertools.cycle([
        {"RTE_PMU_EVENTS": "context-switches", "RTE_PMU_OBSERVER": "us"},
        {"RTE_PMU_EXACT": "1", "RTE_PMU_INTERVAL": "10ms"},
        {"RTE_PMU_EVENTS": "page-faults,task-clock", "RTE_PMU_SPARSE": "64",
         "RTE_PMU_SAMPLE": "cpu-clock/1000000", "RTE_PMU_OBSERVER": "us"}])
    draw = random.Random(1)

    def switch(times):
        for _ in range(times):
            with daemon.connect() as client:
                client.sendall(request(**next(settings)))
                wait_for(lambda: daemon.ask()["wrappers"] == WRAPPERS)
                start = daemon.ask()["packets"]
                time.sleep(draw.random() / 200)
                wait_for(lambda: daemon.ask()["packets"] > start + 1000)
                client.shutdown(socket.SHUT_WR)
                assert read_all(client)[-1] == {"type": "end"}
            assert daemon.is_off()
        return daemon.holdings(), daemon.ask()

    # Without the allocator's caches, which fill slowly and count as in use.
    with load(build, GLIBC_TUNABLES="glibc.malloc.tcache_count=0") as daemon:
        dormant = daemon.holdings()
        daemon.ask("run")
        held, first = switch(9)
        half = -(-rounds // 6) * 3
        _, middle = switch(half)
        held_after, last = switch(half)
    assert last["mistakes"] == 0 and last["packets"] > first["packets"] + 1000 * rounds
    assert [held[key] for key in ("descriptors", "threads")] == [
        dormant[key] for key in ("descriptors", "threads")]
    # Neighbouring mappings merge or do not, by chance.
    assert abs(held_after.pop("mappings") - held.pop("mappings")) <= 4 and held_after == held
    # A leak shows in both halves, and what is made once, when it is first needed, in only one.
    assert min(last["heap"] - middle["heap"], middle["heap"] - first["heap"]) < 4096
    assert daemon.process.returncode == 0


@pytest.mark.parametrize("options", [[], ["--outside"]])
def test_a_file_that_cannot_grow_is_told_of_at_once_and_catches_up(pmu, build, tmp_path, options):
    with load(build) as daemon, subprocess.Popen(
            [pmu.path, "record", "-p", str(daemon.pid), "-o", tmp_path, "--interval=20ms",
             *options], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, bufsize=0) as command:
        try:
            wait_for(lambda: any(file.stat().st_size for file in tmp_path.glob("*.jsonl")))
            limits = resource.prlimit(command.pid, resource.RLIMIT_FSIZE, (1, -1))
            wait_for(lambda: select.select([command.stderr], [], [], 0)[0] and
                     b"File too large" in command.stderr.readline())
            resource.prlimit(command.pid, resource.RLIMIT_FSIZE, limits)
        finally:
            command.terminate()
            command.communicate(timeout=60)
    assert command.returncode == 0
    assert "recording-unended" not in pmu.json("report", tmp_path)["warning_ids"]


def test_killing_the_command_switches_it_off(pmu, build, tmp_path):
    with load(build) as daemon:
        dormant = daemon.holdings()
        with Recording(pmu, daemon, tmp_path / "a", "--stacks") as recording:
            assert daemon.ask("run")["wrappers"] == WRAPPERS
            recording.process.kill()
        wait_for(lambda: daemon.is_off() and all(
            daemon.holdings()[key] == dormant[key] for key in ("descriptors", "threads")), 4)
        daemon.ask("turns 1")
        measure_turns(pmu, daemon, tmp_path / "b", 100)


def test_a_second_command_is_refused_and_can_look_from_outside(pmu, build, tmp_path):
    with load(build) as daemon, Recording(pmu, daemon, tmp_path / "a") as recording:
        done = pmu("record", "-p", daemon.pid, status=2, cwd=tmp_path)
        assert 'another "record -p" is using it' in done.stderr
        assert os.listdir(tmp_path) == ["a"]
        assert pmu.json("record", "-p", daemon.pid, "--outside", "--duration=0.1", "-o",
                        tmp_path / "b")["outside"]
        daemon.ask("turns 10")
    assert items(recording.report)["port0.rx0"] == 80


def test_junk_is_refused_and_does_no_harm(pmu, build, tmp_path):
    draw = random.Random(2)
    with load(build) as daemon:
        dormant = daemon.holdings()
        for junk, reason in (
                (b"GET / HTTP/1.1\r\n\r\n", "not a request"), (b"", "not a request"),
                (b"[" * 9000 + b"\n", "not a request"), (b"x" * 100000, "not a request"),
                (draw.randbytes(3000), "not a request"), (request()[:-5], "not a request"),
                (b'{"version":1,"settings":[]}\n', "not a request"),
                (b'{"version":99,"settings":{}}\n', "another release")):
            with daemon.connect() as client, open(os.devnull) as file:
                with contextlib.suppress(BrokenPipeError, ConnectionResetError):
                    socket.send_fds(client, [junk], [file.fileno()])
                    client.shutdown(socket.SHUT_WR)
                assert reason in read_all(client)[0]["refused"]
        assert daemon.holdings()["descriptors"] == dormant["descriptors"]
        with daemon.connect() as client:
            client.sendall(request(RTE_PMU_EVENTS="no-such,,{", RTE_PMU_STALL=7,
                                   RTE_PMU_INTERVAL="0", RTE_PMU_RECORD=str(tmp_path / "no")))
            wait_for(lambda: daemon.ask()["wrappers"] == WRAPPERS)
            client.sendall(b"junk")
            assert read_all(client)[-1] == {"type": "end"}
        assert not (tmp_path / "no").exists()
        measure_turns(pmu, daemon, tmp_path / "run", 100)


@pytest.mark.heavy
def test_a_silent_or_stopped_client_is_given_up(pmu, build, tmp_path):
    with load(build) as daemon:
        with daemon.connect() as client:
            assert "no whole request came" in read_all(client)[0]["refused"]
        # The second fills the socket, and the first does not.
        for interval in ("1s", "10ms"):
            with Recording(pmu, daemon, tmp_path / interval, "--interval", interval) as recording:
                recording.process.send_signal(signal.SIGSTOP)
                daemon.ask("run")
                wait_for(daemon.is_off)
                recording.process.send_signal(signal.SIGCONT)
                recording.process.communicate(timeout=60)
            assert recording.process.returncode == 2 and "ended the session early" in recording.err
        daemon.ask("turns 1")
        measure_turns(pmu, daemon, tmp_path / "run", 100)


def test_a_process_that_exits_leaves_a_whole_recording(pmu, build, tmp_path):
    with load(build) as daemon, Recording(pmu, daemon, tmp_path) as recording:
        daemon.ask("turns 10")
        print("exit", file=daemon.process.stdin, flush=True)
        wait_for(lambda: recording.process.stderr.readline().endswith("the process has ended.\n"))
    assert items(pmu.json("report", tmp_path))["port0.rx0"] == 80


def test_the_applications_own_use_of_the_library_goes_on(pmu, build, tmp_path):
    with load(build, build / (LOAD + "-regions"), RTE_PMU_EVENTS="tsc") as daemon:
        daemon.ask("turns 5")
        with Recording(pmu, daemon, tmp_path / "a", "-e", "page-faults") as recording:
            daemon.ask("turns 7")
        own = daemon.ask("turns 11")
    assert (own["own_calls"], own["own_events"]) == (23, 1)
    assert items(recording.report)["port0.rx0"] == 56 and "own" not in items(recording.report)


def test_a_plugin_that_is_asked_to_record_is_not_dormant(pmu, build, tmp_path):
    with load(build, RTE_PMU_RECORD=tmp_path) as daemon:
        assert daemon.ask()["wrappers"] == WRAPPERS and daemon.socket_file() is None


def test_a_filter_that_kills_for_perf_leaves_times_and_counts(pmu, build, tmp_path):
    deny = cc(tmp_path / "deny", TESTS / "cli/deny_perf.c")
    with load(build, before=[deny, "kill"]) as daemon:
        report = measure_turns(pmu, daemon, tmp_path / "run", 100, "-e", "page-faults")
    assert warns(report, "SystemCallFilter=perf_event_open") and daemon.process.returncode == 0


@pytest.mark.parametrize("has_earlier_filter", [False, True])
def test_a_process_that_has_confined_itself_since_is_left_alone(pmu, build, tmp_path,
                                                                has_earlier_filter):
    before = [cc(tmp_path / "deny", TESTS / "cli/deny_perf.c"), "1"] if has_earlier_filter else []
    with load(build, before=before) as daemon:
        daemon.ask("confine")
        words = "record", "-p", daemon.pid, "--duration=0.2", "-o", tmp_path / "run"
        assert "seccomp filter since" in pmu(*words, status=2).stderr
        assert pmu.json(*words, "--outside")["outside"]
    assert daemon.process.returncode == 0


def is_asleep_for_long(daemon):
    """Whether its worker is in one sleep for longer than dpdk-test-stalls takes to settle."""
    def turns():
        return [(task / "schedstat").read_text()
                for task in pathlib.Path(f"/proc/{daemon.pid}/task").iterdir()
                if "worker" in (task / "comm").read_text()]
    before = turns()
    time.sleep(0.5)
    return before and turns() == before


@contextlib.contextmanager
def stalled_in_a_burst(build, *words):
    with Daemon(build, [build / "app/test/dpdk-test-stalls", *EAL, "-m", "64", "--vdev=net_null0",
                        "--", "port", *words]) as daemon:
        try:
            wait_for(lambda: daemon.socket_file() and is_asleep_for_long(daemon))
            yield daemon
        finally:
            daemon.process.kill()


def test_a_burst_that_is_under_way_is_not_taken_for_its_outputs_own(pmu, build, tmp_path):
    with stalled_in_a_burst(build, "3000000", "sleep") as daemon:
        report = pmu.json("record", "-p", daemon.pid, "-o", tmp_path)
    assert list(items(report)) == ["port0.rx0"]
    assert packets(report, "tx") == packets(report, "rx") + 32


def test_an_lcore_that_is_hung_already_is_found_by_following_the_warning(pmu, build, tmp_path):
    with stalled_in_a_burst(build, "hang", "mutex") as daemon:
        words = "record", "-p", daemon.pid, "--duration=1"
        assert warns(pmu.json(*words, "-o", tmp_path / "a"), "hung already")
        report = pmu.json(*words, "--outside", "--stacks", "-o", tmp_path / "b")
    assert any(call["ongoing"] and "hang_here" in call["stack"] for call in report["slow_calls"])


def answer_to(daemon, uid):
    """What the plugin itself says to a user who has somehow got past /proc."""
    file = os.open(daemon.socket_file(), os.O_PATH)
    with socket.socket(socket.AF_UNIX) as client:
        os.seteuid(uid)
        try:
            client.connect(f"/proc/self/fd/{file}")
        finally:
            os.seteuid(0)
            os.close(file)
        with contextlib.suppress(BrokenPipeError):
            client.sendall(request())
            client.shutdown(socket.SHUT_WR)
        return read_all(client)[0].get("refused")


CONTAINER = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc", "--net", "--ipc"]


@as_root
@pytest.mark.parametrize("before", [
    as_user(OTHER), [*CONTAINER, *as_user(OTHER)], [*as_user(OTHER), *CONTAINER, "--map-root-user"],
    [*as_user(OTHER), *CONTAINER, "--map-user=1000"]])
def test_root_records_a_daemon_that_cannot_reach_the_folder(pmu, public, tmp_path, before):
    tmp_path.chmod(0o700)
    with load(public, before=before, XDG_RUNTIME_DIR="/nowhere") as daemon:
        assert "own user or root" in answer_to(daemon, OTHER + 1)
        assert answer_to(daemon, OTHER) is None
        report = measure_turns(pmu, daemon, tmp_path, 100, "--stacks")
        assert [process["pid"] for process in report["processes"]] == [daemon.pid]


@as_root
def test_a_stranger_does_not_pass_for_a_namespaces_nobody(public):
    with load(public, before=[*as_user(OTHER), "unshare", "--map-user=65534"],
              XDG_RUNTIME_DIR="/nowhere") as daemon:
        assert "own user or root" in answer_to(daemon, OTHER + 1)
        assert daemon.is_off()


@as_root
def test_another_users_command_is_refused(pmu, build, tmp_path):
    with load(build) as daemon:
        done = subprocess.run(
            [*as_user(OTHER), "--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search",
             pmu.path, "record", "-p", str(daemon.pid), "--duration=1"],
            capture_output=True, text=True, cwd=tmp_path, timeout=30)
        assert done.returncode == 2 and "user" in done.stderr and daemon.is_off()


def test_a_session_of_stock_testpmd_has_its_own_packets(pmu, build, tmp_path):
    program = os.environ.get("DPDK_PMU_TESTPMD", "dpdk-testpmd")
    with Daemon(build, ["stdbuf", "-oL", program, *EAL, "-m", "256", "--vdev=net_null0", "--", "-i",
                        "--total-num-mbufs=2048", "--no-flush-rx", "--no-mlockall"]) as daemon:
        def say(line, until):
            print(line, file=daemon.process.stdin, flush=True)
            text = ""
            while until not in text:
                text += daemon.process.stdout.readline() or pytest.fail(text)
            return text

        def forward():
            say("start", "TX RS bit")
            time.sleep(0.1)
            return int(re.findall(r"RX-packets: (\d+)", say("stop", "Done."))[-1])

        forward()
        for name in "ab":
            with Recording(pmu, daemon, tmp_path / name) as recording:
                received = forward()
            assert [packets(recording.report, way) for way in ("rx", "tx")] == [received] * 2
            assert not daemon.has_events() and forward() > 0
