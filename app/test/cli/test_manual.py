# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""The manual's commands run, its code compiles, and its links and options exist."""

import os
import pathlib
import re
import shlex
import shutil
import subprocess
import tempfile

import pytest

ROOT = pathlib.Path(__file__).resolve().parents[3]
PAGES = [ROOT / "README.md", *sorted((ROOT / "doc").glob("*.md"))]
COMMANDS = ["list", "encode", "check", "record", "top", "serve", "report", "diff", "export"]

# What a fragment may take for granted. Everything of the library's comes from its headers.
CONTEXT = """
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <rte_ethdev.h>
#include <rte_graph.h>
#include <rte_pmu_counter.h>
#include <rte_pmu_graph.h>
#include <rte_pmu_record.h>
#include <rte_pmu_region.h>
#include <rte_pmu_trace.h>
#include <rte_ring.h>
#define BURST 32
int id, pid, running, work_region, classifying;
uint16_t count;
void *table;
struct rte_mbuf *packets[BURST];
struct rte_ring *to_workers;
struct rte_graph *graph;
int classify(), handle(), poll_and_forward(), poll_and_parse();
"""


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.M | re.S)


def pages_with(language):
    return pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, language)],
                                   ids=lambda page: page.name)


def options_of(pmu, command):
    return set(re.findall(r"--[a-z][a-z-]+", pmu(command, "--help").stdout))


def run_page(page, build, folder):
    path = f"{build}/app/pmu:{build}/examples:{os.environ['PATH']}"
    done = subprocess.run(["bash", "-e", "-c", "".join(blocks(page, "sh"))], cwd=folder, text=True,
                          env={**os.environ, "PATH": path}, capture_output=True, timeout=180,
                          stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def may_count(pmu):
    if pmu("check", "-e", "page-faults", status=None).returncode != 0:
        pytest.skip("this user may not count page faults")


def test_command_page_runs(build, tmp_path, may_count):
    assert "@basic" in run_page(ROOT / "doc/command.md", build, tmp_path)


def test_every_page_with_commands_is_run():
    assert {p.name for p in PAGES if blocks(p, "sh")} == {"command.md", "tutorial.md"}


def quoted_commands(page):
    """Those that stand alone, indented. Those that need a running application are left out.

    So are those for the machine's own Open vSwitch, which no test may touch.
    """
    text = page.read_text().replace("\\\n", " ")
    return [line for line in re.findall(r"^    (dpdk-pmu .*)", text, re.M)
            if not re.match("dpdk-pmu (top|serve|record -p|.*/openvswitch/)", line)
            or " run1 " in line]


@pytest.fixture(scope="module")
def typed(build, trees, tmp_path_factory):
    """Runs a line in a folder where the README's recording has each name that the manual uses."""
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("dpdk-testpmd needs two CPUs")
    folder = tmp_path_factory.mktemp("manual")
    (folder / "build").symlink_to(build)

    def run(line):
        env = {**os.environ, "PATH": f"{build}/app/pmu:{os.environ['PATH']}",
               "RUNTIME_DIRECTORY": runtime, "RTE_PMU_SAMPLE": "cpu-clock/1000000"}
        if " encode " in line:
            env.update(RTE_PMU_SYSFS=str(trees / "skylake"), LIBPFM_FORCE_PMU="skx")
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", line.replace("flamegraph.pl", "cat")], cwd=folder,
            env=env, text=True, capture_output=True, timeout=120, stdin=subprocess.DEVNULL)
        # check finds a problem wherever there is no PMU.
        assert done.returncode in ((0, 1) if " check" in line else (0,)), line + done.stderr
        return done.stdout

    with tempfile.TemporaryDirectory() as runtime:
        assert "port0.rx0" in run(quoted_commands(PAGES[0])[0])
        for name in "out before after old1 old2 old3 new1 new2 new3".split():
            shutil.copytree(folder / "run1", folder / name)
        yield run


@pytest.mark.parametrize("page", [page for page in PAGES[1:] if quoted_commands(page)],
                         ids=lambda page: page.name)
def test_quoted_commands_run_as_typed(typed, page):
    for line in quoted_commands(page):
        typed(line)


def test_tutorial_finds_the_planted_fault(build, pmu, tmp_path, may_count):
    assert "\ncaught\n" in run_page(ROOT / "doc/tutorial.md", build, tmp_path)

    def faults(run):
        regions = pmu.json("report", "--region", "classify", tmp_path / run)["regions"]
        return regions[0]["events"]["page-faults"]

    def findings(run):
        return {finding["text"] for finding in pmu.json("report", tmp_path / run)["findings"]}

    assert "Lcore 0 takes page faults in classify." in findings("before") - findings("after")
    assert (faults("faults")["p50"], faults("faults")["p99"]) == (0, 2)
    assert faults("faults")["per_item"] == pytest.approx(0.01, rel=0.05)
    assert faults("after")["total"] < 10
    hottest = pmu.json("report", tmp_path / "where")["functions"][0]
    assert hottest["function"].startswith("classify") and hottest["share"] > 0.8
    assert "classify" in (tmp_path / "faults.html").read_text()


@pages_with("c")
def test_code_compiles(page, build, tmp_path):
    dpdk = subprocess.check_output(["pkg-config", "--cflags", "--libs", "libdpdk"], text=True)
    library = build / "lib/pmu"
    # A page that uses experimental functions must tell its reader of the flag.
    flags = re.findall(r"`(-DALLOW_EXPERIMENTAL_API)`", page.read_text())
    for code in blocks(page, "c"):
        whole = "\nmain(" in code
        if not whole:
            body = re.sub(r"^\s*(#include.*|\.\.\.)$", "", code, flags=re.M)
            includes = "".join(re.findall(r"^#include <.*?>.*\n", code, re.M))
            code = f"{CONTEXT}{includes}void fragment(void)\n{{\n{body}}}\n"
        subprocess.run(
            ["cc", "-Wall", "-Werror", "-Wno-unused-variable", *flags, f"-I{ROOT}/lib/pmu",
             f"-I{ROOT}/drivers/pmu/graph", "-xc", "-", "-o", tmp_path / "program",
             *([f"-L{library}", "-ldpdk_pmu", f"-Wl,-rpath,{library}"] if whole else ["-c"]),
             *shlex.split(dpdk)], input=code, text=True, check=True)


def test_guide_program_counts(build, tmp_path, may_count):
    test_code_compiles(ROOT / "doc/guide.md", build, tmp_path)
    output = subprocess.check_output(
        [tmp_path / "program", "--no-huge", "-m", "64", "--no-pci", "--no-shconf"], text=True,
        timeout=60)
    assert re.search(r"that took \d+ page faults", output)


def test_command_lines_use_real_options(pmu):
    known = {command: options_of(pmu, command) | {"--help"} for command in COMMANDS}
    seen = 0
    for page in PAGES:
        text = page.read_text().replace("\\\n", " ")
        for command, rest in re.findall(rf"dpdk-pmu ({'|'.join(COMMANDS)})\b([^`|\n\"]*)", text):
            used = set(re.findall(r" (--[a-z][a-z-]+)", rest.split(" -- ")[0]))
            assert used <= known[command], f"{page.name}: dpdk-pmu {command}{rest}"
            seen += len(used)
    assert seen > 10


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", page.read_text()):
            path = page.parent / target if target else page
            assert path.exists(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
                slugs = [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
                assert anchor in slugs, f"{page.name}: {target}#{anchor}"


def test_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(doc/{page.name})" not in readme] == []


def test_man_page_has_every_option(pmu):
    text = (ROOT / "doc/dpdk-pmu.1").read_text().replace("\\-", "-")
    options = set().union(*(options_of(pmu, command) for command in COMMANDS))
    assert set(re.findall(r"--[a-z][a-z-]+", text)) == options | {"--help"}


@pytest.mark.parametrize("words, expected", [
    (["re"], ["record", "report"]),
    (["report", "--fr"], ["--from"]),
    (["report", "--format", "h"], ["html"]),
    (["check", "-e", "cycles,page-f"], ["cycles,page-faults"]),
    (["record", "-e", "@ba"], ["@basic", "@backend"]),
    (["record", "--", "app", "--fr"], []),
])
def test_completion(pmu, words, expected):
    script = """. "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _dpdk_pmu "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
    output = subprocess.check_output(
        ["bash", "-c", script, "bash", ROOT / "app/pmu/dpdk-pmu.bash", pmu.path, *words], text=True)
    assert output.split() == expected


@pytest.mark.heavy
def test_api_reference_builds_with_no_warning(build):
    if shutil.which("doxygen") is None:
        pytest.skip("doxygen is not installed")
    subprocess.run(["doxygen", build / "doc/Doxyfile"], check=True, timeout=120)
    assert "rte_pmu_region_begin" in (build / "doc/api/rte__pmu__region_8h.html").read_text()
