# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""dpdk-pmu diff on time: percentiles in quiet intervals, what changed most, and Markdown."""

import html
import json
import re
import subprocess
import tarfile

import followed
import pytest
from runs import KEPT
from test_diff import BAD, FAILS, INCONCLUSIVE, PASS, REGRESSION, entry, save  # noqa: F401
from test_top import need

QUIET, NOISY = {1000: 1000}, {1000: 100, 1800: 900}
DEARER = {1250: 1000}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """Real runs, some beside a rival. The dearer build hashes each packet 29 times, and not 24."""
    folder = tmp_path_factory.mktemp("gate")
    with tarfile.open(KEPT / "gate.tar.xz") as archive:
        archive.extractall(folder)
    return {side: sorted(folder.glob(f"{side}?")) for side in ("old", "same", "dearer")}


@pytest.fixture
def made(tmp_path):
    """A recording from each interval's calls by length, or from its rows."""
    def write(*intervals):
        return followed.recording(
            tmp_path / f"{len(list(tmp_path.iterdir()))}.jsonl",
            *([followed.lcore(), one if "type" in one else followed.row(one)] for one in intervals))
    return write


def judged(pmu, before, after, metric="p50"):
    result = pmu.json("diff", f"--metric={metric}", "--fail-above=10%", *before, "--vs", *after,
                      status=None)
    return {**result, **result["regions"][0]["events"][result["metric"]]}


def test_stored_runs_pass_when_the_same_and_fail_when_a_fifth_dearer(pmu, stored):
    assert judged(pmu, stored["old"], stored["same"])["verdict"] == PASS
    result = judged(pmu, stored["old"], stored["dearer"], "P50")
    assert (result["verdict"], result["metric"]) == (REGRESSION, "p50")
    assert result["change"] == pytest.approx(29 / 24 - 1, abs=0.05)
    assert result["spans"][0]["name"] == "process"
    assert "p50 of a call rose" in pmu("diff", "--metric=p50", "--fail-above=10", *stored["old"],
                                       "--", *stored["dearer"], status=FAILS).stdout


def test_a_saved_report_is_judged_as_its_run_is(pmu, stored, tmp_path):
    for run in stored["old"]:
        (tmp_path / run.name).write_text(pmu("report", "--format=json", run).stdout)
    one, other = (judged(pmu, side, stored["dearer"])
                  for side in (stored["old"], sorted(tmp_path.iterdir())))
    assert [one[key] for key in ("low", "high")] == pytest.approx([other["low"], other["high"]])
    assert "no-intervals" not in other["warning_ids"]


@pytest.mark.parametrize("count", [5, 300])
def test_noise_in_most_intervals_neither_fails_a_build_nor_hides_a_dearer_one(pmu, made, count):
    noisy = [made(*[NOISY, NOISY, NOISY, QUIET, NOISY] * (count // 5)) for _ in range(2)]
    quiet, dearer = ([made(times), made(times)] for times in (QUIET, DEARER))
    assert judged(pmu, quiet, noisy)["verdict"] == PASS
    assert judged(pmu, noisy, dearer)["verdict"] == REGRESSION
    assert judged(pmu, quiet, noisy, "time")["change"] == pytest.approx(0.576, abs=0.001)


def test_one_lucky_run_does_not_fail_a_side_whose_own_runs_disagree(pmu, made):
    def side(*times):
        return [made({time: 1000}) for time in times]
    assert judged(pmu, side(1000, 1010), side(1200, 1500))["verdict"] == INCONCLUSIVE
    assert judged(pmu, side(1000, 1500), side(1000, 1010))["verdict"] == INCONCLUSIVE
    assert judged(pmu, side(1000), side(2000))["verdict"] == INCONCLUSIVE
    assert judged(pmu, side(1000), side(1300, 1310, 1320))["verdict"] == REGRESSION


def test_an_interval_with_few_calls_or_small_bursts_is_not_taken_for_a_quiet_one(pmu, made):
    full = followed.row({5000: 1000}, items=32000)
    full["events"][0]["items"] = 32000
    few = followed.row({100: 5})
    few["events"][0]["items"] = 160
    time = pmu.json("report", made(QUIET, full, few, full))["regions"][0]["events"]["tsc"]
    assert time["quiet_p50"] == pytest.approx(5000, rel=0.02)


def test_p99_sees_a_tail_that_p50_does_not_and_needs_enough_calls(pmu, made):
    flat, tailed = ([made(times), made(times)] for times in (QUIET, {1000: 970, 3000: 30}))
    assert [judged(pmu, flat, tailed, metric)["verdict"] for metric in ("p50", "p99")] == \
        [PASS, REGRESSION]
    assert "too few calls were timed" in pmu(
        "diff", "--metric=p99", flat[0], made(followed.row(QUIET, timed=100)), status=BAD).stderr


def test_a_report_of_the_first_release_is_a_baseline_and_then_every_run_is_whole(pmu):
    old, run = KEPT / "ethdev/report.json", KEPT / "ethdev/ports.jsonl"
    result = judged(pmu, [old], [run, run])
    assert (result["verdict"], result["change"]) == (PASS, pytest.approx(0))
    assert "no-intervals" in result["warning_ids"]


def costs(save, spans, functions, name="parse", program="app"):  # noqa: F811
    return save({**entry(name, tsc=1), "spans": [
        {"name": name, "ns_per_item": ns} for name, ns in spans.items()]},
        function_totals=[{"function": name, "ns_per_item": ns} for name, ns in functions.items()],
        processes=[{"program": program}])


def test_the_parts_that_changed_most_are_from_each_sides_quietest_run(pmu, save):  # noqa: F811
    small = {f"f{i}": 0 for i in range(9)}
    words = [costs(save, {"a": 90, "b": 90}, {"kept": 500}),
             costs(save, {"a": 10, "b": 20}, {"kept": 50, "gone": 8, **small}), "--vs",
             costs(save, {"a": 10.1, "b": 26}, {"kept": 50, "new": 9, **dict.fromkeys(small, 1)})]
    result = pmu.json("diff", *words)
    assert result["spans"] == [{"name": "b", "region": "parse", "baseline_ns": 20,
                                "candidate_ns": 26, "change_ns": 6}]
    assert [one["change_ns"] for one in result["functions"]] == [9, -8, 1, 1, 1]
    assert re.search(r"^  gone +8.* -8.* ns$", pmu("diff", *words).stdout, re.M)
    assert pmu.json("diff", words[0], costs(save, {}, {}))["functions"] == []


def test_code_with_no_name_is_told_apart_by_its_module(pmu, save):  # noqa: F811
    def run(program, ns):
        return save(entry(tsc=1), processes=[{"program": program}], function_totals=[
            {"function": "[unknown]", "module": program, "ns_per_item": ns},
            {"function": "[unknown]", "module": "libnet.so", "ns_per_item": 40 - 2 * ns},
            {"function": "receive", "own": True, "ns_per_item": ns / 2}])

    changes = pmu.json("diff", run("app-old", 2), run("app-new", 12))["functions"]
    assert [(one["name"], one["change_ns"]) for one in changes] == [
        ("[unknown] in libnet.so", -20), ("[unknown] in the program", 10),
        ("receive [dpdk-pmu]", 5)]


def test_runs_with_no_regions_are_not_blamed_on_a_filter(pmu, save):  # noqa: F811
    assert '"record -p" sees none' in pmu("diff", save(), save(), status=2).stderr


def test_different_programs_are_warned_of(pmu, save):  # noqa: F811
    one, other = (costs(save, {}, {}, program=name) for name in ("l2fwd", "l3fwd"))
    result = pmu.json("diff", one, other)
    assert result["warning_ids"] == ["programs-differ"] and '"l3fwd"' in result["warnings"][0]
    assert pmu.json("diff", one, costs(save, {}, {}, program="l2fwd"))["warnings"] == []


@pytest.mark.heavy
@pytest.mark.parametrize("name", ["a|b`c``d", "<img src=x> **b** [l](http://x) @me #1 &lt;",
                                  "`\n# x\\", "a\\|b"])
def test_users_text_stays_text_in_markdown(pmu, save, name):  # noqa: F811
    need("cmark-gfm")
    runs = [costs(save, {name: ns}, {name: ns}, name, name * ns) for ns in (1, 2)]
    for run in runs:
        run.write_text(run.read_text().replace('"tsc"', json.dumps(name)))
    page = subprocess.check_output(
        ["cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink"], text=True,
        input=pmu("diff", "--format=markdown", "--metric", name, *runs).stdout)
    assert set(re.findall(r"<(\w+)", page)) == {
        "p", "strong", "code", "table", "thead", "tbody", "tr", "th", "td", "ul", "li"}
    assert page.count("<td") == 7 + 4 + 4
    shown = name.replace("\n", "\\x0a").replace("\\|", "\\x5c|")
    cells = map(html.unescape, re.findall("<td><code>(.*?)</code>", page))
    assert list(cells) == [shown, shown, f"{shown}: {shown}", shown]
