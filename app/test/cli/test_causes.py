# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""The observer under record, against stalls whose causes are known."""

import errno
import os
import pathlib
import shutil
import subprocess
import tempfile

import planted
import pytest

CPUS = sorted(os.sched_getaffinity(0))
NOBODY = 65534
AS_NOBODY = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
QUICK = ["rival", "mutex", "stop", "long_call", "loop", "faults"]
UNTIL_HUNG = ["sh", "-c", """"$@" & for _ in $(seq 200); do
    grep -qs '"ongoing".*hang_here' "$RTE_PMU_RECORD"/*.jsonl && break; sleep 0.1
done; kill -KILL $!""", "sh"]

pytestmark = pytest.mark.skipif(len(CPUS) < 2, reason="the plantings need two CPUs")
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="it needs root")


class Site:
    """A copy of the build that any user can run, in a folder that any can write."""

    def __init__(self, build, folder):
        self.folder = pathlib.Path(folder)
        self.folder.chmod(0o755)
        for pattern in ("app/pmu/dpdk-pmu", "app/test/dpdk-test-stalls", "lib/pmu/*.so*",
                        "drivers/pmu/**/*.so*"):
            for path in filter(pathlib.Path.is_file, build.glob(pattern)):
                copy = self.folder / path.relative_to(build)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, copy, follow_symlinks=False)
        subprocess.run(["cc", "-o", self.folder / "deny",
                        pathlib.Path(__file__).with_name("deny_perf.c")], check=True)
        self.levels = {
            "root": [],
            "perfmon": AS_NOBODY + ["--inh-caps=+perfmon", "--ambient-caps=+perfmon"],
            "user": AS_NOBODY if os.geteuid() == 0 else [],
            "no perf": [self.folder / "deny", errno.EPERM],
        }

    def program(self, *words, port="net_null0"):
        return [self.folder / "app/test/dpdk-test-stalls", "--no-huge", "-m", "64", "--no-pci",
                "--no-shconf", "--no-telemetry", f"--lcores=0@{CPUS[0]},1@{CPUS[1]}",
                "--vdev", port, "--", *words]

    def record(self, command, level="user", options=(), before=()):
        """What the command has printed, and its run's folder."""
        if level in ("root", "perfmon") and os.geteuid() != 0:
            pytest.skip("it needs root")
        work = pathlib.Path(tempfile.mkdtemp(dir=self.folder))
        work.chmod(0o777)
        with planted.cgroups(NOBODY if level in ("user", "perfmon") else 0) as cgroups:
            done = subprocess.run(
                list(map(str, [*before, *self.levels[level], self.folder / "app/pmu/dpdk-pmu",
                               "record", "-o", work / "run", *options, "--", *command])),
                env={**os.environ, **cgroups, "XDG_RUNTIME_DIR": work, "RUNTIME_DIRECTORY": work,
                     "PLANT_FILE": work / "pages"},
                capture_output=True, text=True, timeout=240)
        assert done.returncode == 0, done.stdout + done.stderr
        if level != "no perf" and any("refused the observer" in line["text"]
                                      for line in planted.lines_of(work / "run", "note")):
            pytest.skip("this user may not open perf events here")
        if level == "root" and "privilege" in notes(work / "run"):
            pytest.skip("root has no tracepoints here")
        return done.stdout, work / "run"

    def marks(self, *words, **how):
        return planted.mark(*self.record(self.program(*words), **how))


@pytest.fixture(scope="module")
def site(build):
    # Not in a tmpfs, where there are no major faults.
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        yield Site(build, folder)


def notes(run):
    return {line["id"] for line in planted.lines_of(run, "note")}


GRADES = ["wrong", "unknown", "cause", "right"]


def holds(plant, level):
    """The machine may take a hand in a planting, or hide its evidence, so there may be more tries.
    No planting may be wrong twice, and the last try may have none that is."""
    excused, best = set(), {}
    for _ in range(4):
        marks = plant()
        wrong = planted.wrong(marks)
        plantings = {(mark.name, mark.us) for mark in wrong}
        assert not plantings & excused, "\n".join(map(str, wrong))
        excused |= plantings
        # Each planting keeps its best mark, or one try would need the CPUs from end to end.
        for mark in sorted([*best.values(), *marks], key=lambda mark: GRADES.index(mark.grade)):
            best[mark.name, mark.us] = mark
        marks = list(best.values())
        missed = [*map(str, wrong), *planted.shortfall(marks, level)]
        if not missed:
            return marks
    pytest.fail("\n".join(missed))


def eventually(attempt):
    for _ in range(2):
        try:
            return attempt()
        except AssertionError:
            pass
    return attempt()


@pytest.mark.parametrize("level, mode", [("root", "port"), ("user", "regions")])
def test_long_stalls_get_their_causes(site, level, mode):
    if not holds(lambda: site.marks(mode, 40000, *QUICK, level=level), level):
        pytest.skip("the machine stretched every planting")


@pytest.mark.heavy
@pytest.mark.parametrize("mode", ["regions", "port"])
@pytest.mark.parametrize("level", ["root", "user"])
def test_every_planted_cause_is_named_at_each_length(site, level, mode):
    marks = holds(lambda: site.marks(mode, "300,5000,40000", "all", level=level), level)
    if len({mark.name for mark in marks}) < 12:
        pytest.skip("the machine stretched too many plantings")


@pytest.mark.heavy
@pytest.mark.parametrize("level", ["perfmon", "no perf"])
def test_the_other_privileges_give_what_they_can_know(site, level):
    # The pages that a call fills in count as faults, and only perf can tell those apart.
    names = [name for name in planted.TRUTH if name != "mmap" or level == "perfmon"]
    assert holds(lambda: site.marks("regions", 40000, *names, level=level), level)


@pytest.mark.heavy
@pytest.mark.parametrize("level", ["root", "user"])
def test_slow_faults_just_after_a_storm_get_no_wrong_cause(site, level):
    output, run = site.record(site.program(
        "regions", 40000, "quota", *["faults"] * 3, "major_faults", "huge_faults"), level)
    if "storm-faults" not in notes(run):
        pytest.skip("this machine takes too few faults for a storm")
    assert not planted.wrong(planted.mark(output, run))


@pytest.mark.heavy
def test_a_flood_of_one_cause_is_summed_and_leaves_room_for_another(site):
    def attempt():
        output, run = site.record(site.program("regions", 300, *["sleep"] * 700, "faults"), "root")
        lines = [line for line in planted.lines_of(run, "stall") if line["cause"] == "blocked"]
        summed = sum(line["count"] for line in planted.lines_of(run, "noise")
                     if line["cause"] == "blocked" and line.get("stalls"))
        assert len(lines) >= 250 and summed > 0 and len(lines) + summed >= 690
        assert [mark.grade for mark in planted.mark(output, run) if mark.name == "faults"] == [
            "right"]
    eventually(attempt)


@pytest.mark.heavy
def test_stalls_in_idle_polls_get_their_causes_and_a_sleep_is_none(site):
    def plant():
        output, run = site.record(site.program(
            "port", 40000, "sleep", "mutex", "stop", "loop", port="net_null0,no-rx=1"), "root")
        marks = planted.mark(output, run)
        assert [mark.line for mark in marks if mark.name == "sleep" and mark.line] == []
        assert all(mark.line["idle"] for mark in marks if mark.line)
        return [mark for mark in marks if mark.name != "sleep"]
    assert holds(plant, "root")


@pytest.mark.heavy
@pytest.mark.parametrize("level", ["root", "user"])
def test_an_observer_on_the_lcores_own_cpu_still_finds_the_causes(site, level):
    assert holds(lambda: site.marks("regions", 40000, "mutex", "stop", "loop", "faults",
                                    level=level, before=["taskset", "-c", CPUS[1]]), level)


@pytest.mark.heavy
def test_a_faster_look_gives_short_stalls_their_stacks(site):
    def attempt():
        marks = site.marks("regions", 500, *["loop"] * 10, options=["--look", "100us"])
        assert not planted.wrong(marks)
        return sum(mark.grade == "right" for mark in marks)
    # The usual look finds hardly one.
    assert any(attempt() >= 8 for _ in range(8))


@needs_root
@pytest.mark.heavy
def test_each_process_is_observed_also_in_a_pid_namespace(site):
    if subprocess.run(["unshare", "-pf", "true"]).returncode != 0:
        pytest.skip("no PID namespace can be made here")

    def plant():
        output, run = site.record(["sh", "-c", '"$@" mutex && unshare -pf --mount-proc "$@" loop',
                                   "sh", *site.program("port", 40000)], "root")
        assert len(list(run.glob("*.jsonl"))) == 2
        return planted.mark(output, run)
    assert holds(plant, "root")


def test_the_report_has_the_cause_and_says_once_what_privilege_would_add(site, pmu):
    def attempt():
        _, run = site.record(site.program("regions", 40000, "mutex"))
        report = pmu.json("report", run)
        assert any(call["cause"] == "blocked" and call["culprit"] == "futex"
                   and "plant_mutex" in call["stack"] and call["off_cpu_ns"] > 20e6
                   for call in report["slow_calls"])
        assert sum("As root" in warning for warning in report["warnings"]) == 1
    eventually(attempt)


@pytest.mark.parametrize("mode", ["regions", "port"])
def test_a_stall_in_the_very_first_burst_has_its_culprit_and_stack(site, mode):
    def attempt():
        _, run = site.record(site.program(mode, "first", 2000), "root")
        first = next(line for line in planted.lines_of(run, "stall") if line["duration_ns"] > 2e6)
        # On a busy machine it may wait for its CPU for longer than it has slept.
        assert "culprit" in first
        assert first["cause"] == "preempted" or "sleep_first" in planted.functions(first)
    eventually(attempt)


def test_the_interrupts_of_samples_are_told_from_the_machines(site, pmu):
    _, run = site.record(site.program("port", "healthy", 1000), "root",
                         ["--sample", "cpu-clock/200000"])
    report = pmu.json("report", run)
    counts = {noise["culprit"]: noise["count"] for noise in report["noise"] if noise["lcore"] == 1}
    samples = sum(row["samples"] for row in report["functions"] if row["lcore"] == 1)
    # Some fall in stalls, or before the lcore polls.
    assert 0.7 * samples < counts["perf sampling"] < 1.3 * samples
    assert sum(count for name, count in counts.items() if "timer" in str(name)) < samples / 3
    assert not any("timer" in finding["text"] and finding["severity"] != "low"
                   for finding in report["findings"])


def test_no_causes_leaves_the_lcores_unobserved(site):
    _, run = site.record(site.program("regions", 5000, "sleep"), options=["--no-causes"])
    assert planted.lines_of(run, "interval") and not planted.lines_of(run, "stall")


@pytest.mark.parametrize("look", ["1", "5us", "1s", "fast"])
def test_a_look_out_of_range_is_refused(pmu, look):
    assert "20us to 10ms" in pmu("record", "--look", look, "--", "true", status=2).stderr


@pytest.mark.heavy
@pytest.mark.parametrize("how, cause", [("spin", "code"), ("mutex", "blocked")])
@pytest.mark.parametrize("level", ["root", "user"])
def test_a_hung_lcore_shows_where_it_is_before_it_is_killed(site, level, how, cause):
    def attempt():
        _, run = site.record([*UNTIL_HUNG, *site.program("port", "hang", how)], level,
                             ["--interval", "100ms"])
        hung = [line for line in planted.lines_of(run, "stall") if line.get("ongoing")]
        assert hung and "hang_here" in planted.functions(hung[-1])
        # On a busy machine, a spinner mostly waits for its CPU.
        waits = how == "spin" and 2 * hung[-1]["off_cpu_ns"] > hung[-1]["duration_ns"]
        assert hung[-1]["cause"] == ("preempted" if waits else cause)
    eventually(attempt)


def test_a_hang_in_an_explicit_region_names_it(site, pmu):
    def attempt():
        _, run = site.record([*UNTIL_HUNG, *site.program("regions", "hang", "mutex")],
                             options=["--interval", "100ms"])
        report = pmu.json("report", run)
        assert [call["region"] for call in report["slow_calls"] if call["ongoing"]] == ["burst"]
        assert any("so far, in burst," in warning for warning in report["warnings"])
    eventually(attempt)


@pytest.mark.parametrize("level", ["root", "user"])
def test_the_observers_own_sample_is_not_blamed_on_healthy_code(site, level):
    """A sample takes longer than this threshold, and those meant for brief stalls come too late."""
    def attempt():
        _, run = site.record(site.program("regions", "healthy", 500), level,
                             ["--stall", "10us", "--look", "100us"])
        lines = planted.lines_of(run, "stall") + planted.lines_of(run, "noise")
        assert lines and not [line for line in lines if line["cause"] == "code"]
    eventually(attempt)


@pytest.mark.heavy
@pytest.mark.parametrize("level, kind", [("root", "calls"), ("root", "faults"), ("user", "faults")])
def test_in_a_storm_the_observer_backs_off_and_says_so(site, pmu, level, kind):
    """devtools/bench/observer.sh measures what is left of the application's rate."""
    _, run = site.record(site.program("regions", "storm", kind), level, before=[
        "/bin/sh", "-c", 'ulimit -d 1000000 && exec "$@"', "sh"])
    assert f"storm-{kind}" in notes(run)
    assert any("backed off" in warning for warning in pmu.json("report", run)["warnings"])
    assert sum(path.stat().st_size for path in run.iterdir()) < 2e6


@needs_root
def test_a_healthy_lcore_has_noise_and_is_not_sampled(site):
    def attempt():
        output, run = site.record(site.program("port", "healthy", 500), "root")
        noise = [line for line in planted.lines_of(run, "noise") if line["cause"] == "interrupts"]
        assert all(0 < line["longest_ns"] <= line["total_ns"] for line in noise)
        # A look is a millisecond, and each sample would begin with one of these.
        assert sum(line["count"] for line in noise
                   if line["culprit"] in ("call_function_single", "IPI")) < 200
        assert sum(line["count"] for line in noise if "timer" in line["culprit"]) > 20
    eventually(attempt)


@needs_root
def test_the_machines_mounts_are_left_alone(site):
    output, _ = site.record(["sh", "-c", '"$@" && cat /proc/self/mountinfo', "sh",
                             *site.program("regions", "healthy", 1)], "root")
    assert output.count("tracefs") == pathlib.Path("/proc/self/mountinfo").read_text().count(
        "tracefs")
