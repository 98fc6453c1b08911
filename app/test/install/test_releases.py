# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""What was built with an earlier release still runs, and what it stored gives the same figures.

Each release is built from this repository's history. "old" is that release, and "new" the checkout.
"""

import contextlib
import dataclasses
import json
import os
import pathlib
import re
import shlex
import signal
import subprocess
import tempfile
import time

import pytest
from ports import CPUS, PACKETS, items, packets, said
from shell import EAL, TOP, needs_perf, run

# Add a row for each release: its commit, and the cases of its suites that no longer hold, with why.
RELEASES = {
    "1.0.0": ("0dedd5f3c8440596e8d286912f0b31300ce187e6", {
        "each_sample_is_recorded_or_counted_as_lost_once":
            "It needs a blocked source to lose samples. The rings are now drained meanwhile.",
    }),
}

BURST = 32
LCORES = f"--lcores=(0-1)@({CPUS})"
PORT = ["--no-huge", "-m", "128", "--no-pci", LCORES, "--vdev=net_null0"]


@dataclasses.dataclass
class Release:
    source: pathlib.Path
    build: pathlib.Path
    root: pathlib.Path
    changed: dict[str, str] = dataclasses.field(default_factory=dict)

    def __post_init__(self):
        run("meson", "install", "-C", self.build, "--no-rebuild", "--destdir", self.root)
        self.command, = self.root.glob("**/bin/dpdk-pmu")
        self.include, = self.root.glob("**/include/dpdk-pmu")
        self.libdir = next(self.root.glob("**/libdpdk_pmu.so.1")).parent
        self.env = {"LD_LIBRARY_PATH": str(self.libdir)}

    def __call__(self, *words, env=None, **options):
        return run(self.command, *words, env={**self.env, **(env or {})}, timeout=300, **options)

    def report(self, folder):
        return json.loads(self("report", "--format=json", folder).stdout)


@pytest.fixture(scope="module")
def new(work):
    needs_perf()
    return Release(TOP, pathlib.Path(os.environ.get("DPDK_PMU_BUILD", TOP / "build")), work / "new")


@pytest.fixture(scope="module", params=RELEASES)
def old(work, request):
    commit, changed = RELEASES[request.param]
    source = work / request.param
    if run("git", "-C", TOP, "archive", f"--prefix={source.name}/", f"--output={source}.tar",
           commit, status=None).returncode != 0:
        pytest.skip(f"this checkout lacks the history that has release {request.param}")
    run("tar", "xf", f"{source}.tar", cwd=work)
    run("meson", "setup", "build", cwd=source)
    run("ninja", "-C", "build", cwd=source)
    return Release(source, source / "build", source / "root", changed)


@pytest.fixture(autouse=True)
def runtime(monkeypatch):
    """A short path, since telemetry's socket is in it."""
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setenv("RUNTIME_DIRECTORY", folder)
        yield


def loads(program, release):
    return f"=> {release.libdir}/libdpdk_pmu.so.1" in run("ldd", program, env=release.env).stdout


def test_its_suites_pass_with_the_new_library(old, new):
    """The others have the old library's objects linked in, to reach inside it."""
    suites = [test for test in json.loads(run("meson", "introspect", "--tests", old.build).stdout)
              if loads(test["cmd"][0], new)]
    assert "pmu_autotest" in [suite["name"] for suite in suites]
    faults = []
    for suite in suites:
        done = run(*suite["cmd"], env={**suite["env"], **new.env}, status=None, timeout=400)
        failed = set(re.findall(r"^FAIL: (.*)", done.stdout, re.M))
        if failed - set(old.changed) or done.returncode not in ((1,) if failed else (0, 77)):
            faults.append(f"{suite['name']} ended with {done.returncode}:\n{done.stdout}")
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("example, words, regions", [
    ("flows", [], ["classify", "send"]),
    ("forward", ["100"], ["port0.rx0"]),
    ("graph", [], ["source", "filter", "sink"]),
])
def test_its_examples_count_the_same_packets_with_the_new_library(old, new, tmp_path, example,
                                                                  words, regions):
    program, counted = old.build / f"examples/dpdk-pmu-{example}", []
    for release in old, new:
        assert loads(program, release)
        folder = tmp_path / str(len(counted))
        release("record", "-o", folder, "--", program, *PORT, "--", *words)
        counted.append(items(release.report(folder)))
    assert counted[1] == counted[0] and set(regions) <= set(counted[1])


def test_its_pipeline_counts_what_the_port_received_with_the_new_library(old, new, tmp_path):
    done = run(old.build / "examples/dpdk-pmu-pipeline", *PORT, "--", "1",
               env={**new.env, "RTE_PMU_RECORD": str(tmp_path)}, timeout=120)
    received = int(re.search(r"(\d+) packets received", done.stdout)[1])
    assert items(new.report(tmp_path))["receive"] == received > 0


def link_line(old, *words):
    """As the old release's pkg-config files give it, but for the folder that they are in."""
    return shlex.split(run("pkg-config", *words,
                           env={"PKG_CONFIG_PATH": str(old.libdir / "pkgconfig")}).stdout)


def link_shared(old):
    return link_line(old, "--libs", "libdpdk-pmu")


def link_bundled(old):
    """It brings the old shared library with it, whatever the loader's path has."""
    return [f"-Wl,--disable-new-dtags,-rpath,{old.libdir}", *link_shared(old)]


def link_library(old):
    """The library's archive, in a program whose DPDK is shared."""
    private = re.search(r"^Libs.private: \S+ (.*)",
                        (old.libdir / "pkgconfig/libdpdk-pmu.pc").read_text(), re.M)[1]
    return [*private.split(), *link_line(old, "--libs", "libdpdk")]


def link_plugin(old):
    """The plugin, the library and DPDK, all static."""
    return [*link_line(old, "--libs", "libdpdk-pmu-ethdev"),
            *link_line(old, "--static", "--libs", "libdpdk-pmu")]


@pytest.fixture(scope="module", ids="{0[0].__name__}-{0[1]}".format, params=[
    (link_shared, "old"), (link_bundled, "old"), (link_library, "old"), (link_plugin, "old"),
    (link_library, "new"), (link_plugin, "new")])
def program(old, new, request):
    """The old release's program, with its headers and link line, and the old or new libraries."""
    link, libraries = request.param
    path = old.source / "program"
    run("cc", "-D_GNU_SOURCE", "-DOWN_REGIONS", old.source / "app/test/port_steps.c", "-o", path,
        f"-I{old.include}", *link_line(old, "--cflags", "libdpdk"),
        f"-L{(old if libraries == 'old' else new).libdir}", *link(old))
    assert loads(path, new) == (link is link_shared)
    return path


@contextlib.contextmanager
def recording(new, program, folder):
    """It has done its work, and waits. Afterwards, output is all that it printed."""
    with subprocess.Popen(
            [new.command, "record", "-o", folder, "--interval=50ms", "--", program, *PORT, "--",
             "handle", "start", "forward", "own", "wait"], env={**os.environ, **new.env}, text=True,
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        try:
            before = ""
            while (line := process.stdout.readline()) != "waiting\n":
                assert line, before
                before += line
            yield process
        finally:
            process.send_signal(signal.SIGTERM)
            process.output = process.communicate(timeout=120)[0]
    assert process.returncode == 0, process.output


# "forward" passes on PACKETS. "own" takes as many, and its filter drops half.
EXPECTED = {"port0.rx0": 2 * PACKETS, "filter": PACKETS, "loop": PACKETS // 2}


def test_record_counts_its_programs_packets(new, program, tmp_path):
    with recording(new, program, tmp_path) as process:
        pass
    report = new.report(tmp_path)
    assert items(report) == EXPECTED
    assert packets(report, "rx") == said(process.output, "received") + PACKETS // 2
    assert packets(report, "tx") == said(process.output, "sent")


def test_its_programs_record_within_a_limit(new, program, tmp_path, monkeypatch, request):
    """No link line of its has zlib. A program's own old copy of the plugin knows of no limit."""
    knows = "link_plugin-old" not in request.node.name
    monkeypatch.setenv("RTE_PMU_MAX_AGE", "1s")
    with recording(new, program, tmp_path) as process:
        deadline = time.monotonic() + 30 * knows
        while not (tmp_path / "pmu-summary.jsonl.gz").exists() and time.monotonic() < deadline:
            time.sleep(0.05)
    report = new.report(tmp_path)
    assert items(report) == EXPECTED and ("folded" in report["warning_ids"]) == knows
    assert knows or "written with no limit" in process.output


def test_one_copy_of_the_library_takes_its_programs_samples(new, program, tmp_path):
    new("record", "-o", tmp_path, "--sample=cpu-clock/100000", "--", program, *PORT, "--",
        "start", "idle", "own")
    assert sum('"type":"samples"' in file.read_text() for file in tmp_path.iterdir()) == 1


def test_top_counts_its_programs_packets(new, program, tmp_path):
    def totals(*where):
        text = new("top", "--once", "--format=prometheus", *where).stdout
        found = re.findall(r'region_packets_total{.*region="(.*?)".*} (\d+)$', text, re.M)
        return {name: int(count) for name, count in found if int(count)}

    # Nothing has ended the call of the last burst yet.
    expected = {**EXPECTED, "port0.rx0": pytest.approx(2 * PACKETS - BURST / 2, abs=BURST / 2)}
    with recording(new, program, tmp_path):
        deadline = time.monotonic() + 30
        while totals(tmp_path) != expected and time.monotonic() < deadline:
            time.sleep(0.05)
        assert totals(tmp_path) == expected
        # Telemetry is from the program's copy of the library, and the plugin may have its own.
        assert {"port0.rx0": 2 * PACKETS, **totals()} == expected


def differences(was, now, path="report"):
    """What the new report lacks of the old, or has otherwise. It may have more keys."""
    if isinstance(was, dict) and isinstance(now, dict):
        for key in was:
            if key not in now:
                yield f"{path}.{key} is gone"
            elif key == "warnings":
                # Sentences may be reworded and merged, but a run that had some still has.
                if was[key] and not now[key] or not all(isinstance(text, str) for text in now[key]):
                    yield f"{path}.{key} was {was[key]}, and is {now[key]}"
            else:
                yield from differences(was[key], now[key], f"{path}.{key}")
    elif isinstance(was, list) and isinstance(now, list) and len(was) == len(now):
        for index, pair in enumerate(zip(was, now)):
            yield from differences(*pair, f"{path}[{index}]")
    elif type(was) is not type(now) or now != (
            pytest.approx(was, rel=1e-9) if isinstance(was, float) else was):
        yield f"{path} was {was!r:.200}, and is {now!r:.200}"


def by_function(report, inlining):
    """A later release may name more, as in the vDSO, and leaves off a symbol's version. In a module
    that has debug information, it gives inlined functions their own part of the samples."""
    for key in "functions", "function_totals":
        rows, report[key] = report[key], {}
        for row in rows:
            module = report[key].setdefault(
                f"{row.get('pid')} {row.get('lcore')} {row['module']}", {"all samples": 0})
            module["all samples"] += row["samples"]
            name = row.pop("function").partition("@")[0]
            if name != "[unknown]" and row["module"] not in inlining:
                module[name] = row
    return report


def check_same_report(old, new, stored):
    now = new.report(stored)
    inlining = {row["module"] for row in now["functions"] if row["inlined_in"]}
    was = by_function(old.report(stored), inlining)
    assert was["regions"] or was["counters"]
    assert list(differences(was, by_function(now, inlining))) == []


def test_a_changed_figure_a_lost_key_and_a_lost_row_are_differences():
    was = {"a": 1.5, "b": 2, "c": [{"d": 1}], "e": [1, 2], "warnings": ["x"]}
    assert list(differences(was, {**was, "more": 1, "warnings": ["y"]})) == []
    assert len(list(differences(was, {"a": 1.5001, "b": 2.0, "c": [{}], "e": [1],
                                      "warnings": []}))) == 5


@pytest.mark.parametrize("store", ["recording", "trace"])
@pytest.mark.parametrize("settings", [
    {"EVENTS": "page-faults,task-clock", "SAMPLE": "cpu-clock/200000"},
    {"EVENTS": "tsc,page-faults,minor-faults", "SPARSE": "4"},
], ids=["sampled", "sparse"])
def test_a_fresh_run_of_its_gives_the_same_report(old, new, tmp_path, store, settings):
    options = ["--trace=.*", f"--trace-dir={tmp_path}"]
    if store == "recording":
        options, settings = [], {**settings, "RECORD": str(tmp_path), "INTERVAL": "20ms"}
    run(old.build / "app/test/dpdk-test-known", *EAL, f"--lcores=(0-2)@({CPUS})", *options, "--",
        "200", env={f"RTE_PMU_{name}": value for name, value in settings.items()}, timeout=300)
    check_same_report(old, new, tmp_path)


def test_a_fresh_run_of_its_plugin_gives_the_same_report(old, new, tmp_path):
    old("record", "-o", tmp_path, "-e", "page-faults", "--interval=20ms", "--",
        old.build / "app/test/dpdk-test-ports", *PORT, "--", "start", "forward", "sleep", "worker",
        "generate")
    check_same_report(old, new, tmp_path)


def test_the_kept_runs_give_the_same_reports(old, new, tmp_path):
    """Those that the release had. It cannot read later formats."""
    data = old.source / "app/test/data"
    for archive in data.glob("**/*.tar.xz"):
        run("tar", "xf", archive, cwd=tmp_path)
    runs = [*data.glob("**/*.jsonl"),
            *(path.parent for folder in (data, tmp_path) for path in folder.glob("**/metadata"))]
    assert len(runs) >= 6
    for stored in runs:
        check_same_report(old, new, stored)
