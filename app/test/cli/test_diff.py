# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""dpdk-pmu diff, on real runs and on saved reports with chosen figures."""

import json
import random
import statistics

import pytest
import regions

PASS, REGRESSION, INCONCLUSIVE = "pass", "regression", "inconclusive"
FAILS, BAD = 1, 2
NASTY = '=<script>"a,b"\x1b[2J é'


def entry(name="parse", lcore=1, items=10**9, burst=32, **costs):
    return {"name": name, "lcore": lcore, "items": items, "mean_burst": burst, "tsc_hz": 2e9,
            "events": {event: {"per_item": cost, "scale": 1} for event, cost in costs.items()}}


@pytest.fixture
def save(tmp_path):
    def write(*entries, cpu="one", **more):
        number = len(list(tmp_path.iterdir()))
        path = tmp_path / f"run {number}.json"
        path.write_text(json.dumps({"version": 1, "start_ns": number, "regions": entries,
                                    "processes": [{"cpu": cpu}], **more}, indent=2))
        return path
    return write


@pytest.fixture
def sides(save):
    def words(event, before, after):
        return [*(save(entry(**{event: cost})) for cost in before), "--vs",
                *(save(entry(**{event: cost})) for cost in after)]
    return words


@pytest.fixture(scope="module")
def runs(build, tmp_path_factory):
    """Real runs with 1000, 1000 and 2000 page faults in ten packets, after a call to warm up."""
    folders = [tmp_path_factory.mktemp("run") for _ in range(3)]
    for folder, pages in zip(folders, [1000, 1000, 2000]):
        regions.run(build / regions.STEPS,
                    ["region=warm", "begin", "touch=1", "end=0", f"region={NASTY}", "calls=0",
                     "begin", "end=0", "begin", f"touch={pages}", "end=10"],
                    EVENTS="page-faults", RECORD=folder)
    return folders


def test_real_runs_and_their_saved_reports_compare_alike(pmu, runs, tmp_path):
    gate = ["--metric", "page-faults", "--fail-above", "5%"]
    saved = tmp_path / "baseline"
    saved.write_bytes(pmu("report", "--format=json", runs[0]).stdout.replace("\n", "\r\n")
                      .encode("utf-8-sig"))
    assert pmu.json("diff", *gate, runs[0], runs[1])["verdict"] == "pass"
    results = [pmu.json("diff", *gate, side, runs[2], status=FAILS)["regions"]
               for side in (runs[0], next(runs[0].iterdir()), saved)]
    for (region,) in results:
        faults = region["events"]["page-faults"]
        assert (region["name"], faults["baseline"]["runs"]) == (NASTY, [100])
        assert faults["change"] == pytest.approx(1)


def test_the_text_says_what_one_run_a_side_cannot_show(pmu, runs):
    text = pmu("diff", runs[0], runs[2]).stdout
    assert "\x1b" not in text and max(map(len, text.splitlines())) <= 100
    for words in ["+100.0%", "One run a side", "inconclusive: ", '"warm" has no packets']:
        assert words in text


@pytest.mark.parametrize("event, before, after, verdict", [
    ("instructions", [100], [110], REGRESSION),
    ("instructions", [100], [104.9], PASS),
    ("instructions:uk", [100], [50], PASS),
    ("instructions", [0], [0], PASS),
    ("instructions", [0], [1], REGRESSION),
    ("tsc", [100], [200], INCONCLUSIVE),
    ("tsc", [100], [99], INCONCLUSIVE),
    ("tsc", [100, 101, 99], [110, 111, 109], REGRESSION),
    ("tsc", [100, 101, 99], [100, 102, 101], PASS),
    ("tsc", [100, 101, 99], [120], REGRESSION),
    ("tsc", [100], [100, 100.5, 99.5], PASS),
    ("tsc", [100, 120, 80], [100, 120, 80], INCONCLUSIVE),
    ("instructions", [100, 120, 80], [110, 130, 90], INCONCLUSIVE),
])
def test_the_verdict_follows_the_spread_between_runs(pmu, sides, event, before, after, verdict):
    words = sides(event, before, after)
    done = pmu("diff", "--fail-above=5", "--format=json", *words, status=verdict == REGRESSION)
    assert json.loads(done.stdout)["verdict"] == verdict
    assert ("not a pass" in done.stderr) == (verdict == INCONCLUSIVE)
    pmu("diff", "--strict", *words, status=verdict != PASS)
    assert f"\n{verdict}: " in pmu("diff", *words).stdout


@pytest.mark.parametrize("count, t", [(2, 4.303), (3, 2.776), (6, 2.228), (16, 2.042)])
def test_the_range_is_students_interval(pmu, sides, count, t):
    before = [100 + noise for noise in random.Random(count).sample(range(-9, 9), count)]
    result = pmu.json("diff", *sides("cycles", before, [cost + 30 for cost in before]),
                      "--metric=CYCLES")["regions"][0]["events"]["cycles"]
    reach = t * (2 * statistics.variance(before) / count) ** 0.5
    assert [result[key] * statistics.mean(before) for key in ("low", "change", "high")] == \
        pytest.approx([30 - reach, 30, 30 + reach], abs=0.01)


@pytest.mark.parametrize("items, before, after, verdict", [
    (640000, 1, 2, PASS), (640000, 0, 6400, REGRESSION), (10**9, 1000, 9000, PASS),
    (10, 1, 2, INCONCLUSIVE), (10, 100, 100, PASS)])
@pytest.mark.parametrize("count", [1, 3])
def test_a_few_events_more_are_no_regression(pmu, save, items, before, after, verdict, count):
    a, b = (save(entry(items=items, faults=faults / items)) for faults in (before, after))
    result = pmu.json("diff", *[a] * count, "--", *[b] * count, "--metric=faults")
    assert result["verdict"] == verdict


@pytest.mark.parametrize("words", ["A A --vs B B --fail-above 5%", "--fail-above=5.0 A A -- B B",
                                   "A -- B --fail-above 5", "--fail-above 5% -- A B"])
def test_the_sides_and_the_limit_may_be_written_in_several_ways(pmu, save, words):
    paths = {"A": save(entry(instructions=100)), "B": save(entry(instructions=106))}
    words = [paths.get(word, word) for word in words.split()]
    assert pmu.json("diff", *words, status=FAILS)["limit"] == 0.05


def test_lcores_are_weighed_by_their_packets_and_filters_apply_to_saved_reports(pmu, save):
    words = [save(entry(items=300, instructions=100), entry(lcore=2, items=100, instructions=cost),
                  entry("other", instructions=1)) for cost in (100, 200)]
    for options, changes in [([], [0.25, 0]), (["--lcore=2"], [1]), (["--region=o*"], [0])]:
        assert [region["events"]["instructions"]["change"]
                for region in pmu.json("diff", *words, *options)["regions"]] == changes


@pytest.mark.parametrize("entries, options, message", [
    ([entry("other", instructions=1)], [], 'has no region "parse"'),
    ([entry(instructions=1), entry("new", instructions=1)], [], 'has no region "new"'),
    ([], [], 'has no region "parse"'),
    ([entry(items=0)], [], "has no packets"),
    ([entry(tsc=1)], [], 'has no event "instructions"'),
    ([entry(instructions=1), entry(lcore=2, tsc=1)], [], "not on every lcore"),
    ([entry(instructions=1)], ["--metric=ipc"], "--metric can be: time,instructions"),
    ([entry(instructions=1)], ["--region=parse", "--region=typo"], 'a region "typo"'),
    ([entry(instructions=1)], ["--lcore=9"], "no run has a region"),
    ([entry(instructions=1)], ["--from=1s"], "a saved report has only totals"),
    ([entry(instructions=1)], ["--fail-above=five"], "takes a percentage"),
    ([entry(instructions=1)], ["--fail-above=-5"], "takes a percentage"),
    ([entry(instructions=1)], ["third"], "A1 A2 --vs B1 B2"),
    ([entry(instructions=1)], ["--vs", "x", "--vs"], "only once"),
    ([{"name": 1}], [], "lacks a good name"),
])
def test_what_cannot_be_compared_is_never_a_pass(pmu, save, entries, options, message):
    done = pmu("diff", save(entry(tsc=1, instructions=1)), save(*entries), *options, status=BAD)
    assert message in done.stderr and done.stdout == ""


@pytest.mark.parametrize("spoil, message", [
    (lambda text: text[:90].encode(), "not a whole report"),
    (lambda text: text.encode("utf-16"), "UTF-16"),
    (lambda text: text.replace('"version": 1', '"version": 2').encode(), "a newer dpdk-pmu"),
    (lambda text: b"[1]", "not what"),
    (lambda text: b"", "empty"),
])
def test_a_bad_saved_report_is_named_with_its_fault(pmu, save, spoil, message):
    good, bad = save(entry(tsc=1)), save(entry(tsc=1))
    bad.write_bytes(spoil(bad.read_text()))
    error = pmu("diff", good, bad, status=BAD).stderr
    assert message in error and bad.name in error


def test_a_report_with_any_value_replaced_ends_in_a_verdict_or_a_message(pmu, runs, save):
    chance, text = random.Random(1), pmu("report", "--format=json", runs[0]).stdout
    for _ in range(60):
        report = holder = json.loads(text)
        key = chance.choice(["regions"] * 5 + ["processes", "warnings"])
        while isinstance(holder[key], (dict, list)) and holder[key] and chance.random() < 0.9:
            holder = holder[key]
            key = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        holder[key] = chance.choice([None, -1, 0, 1e308, "x", [], {}, [[]]])
        done = pmu("diff", "--format=json", runs[0], save(**report), status=None)
        assert done.returncode == BAD and done.stderr or json.loads(done.stdout)["verdict"]


def test_unlike_conditions_are_warned_of(pmu, save):
    first = save(entry(tsc=1), warnings=["Doubt."])
    other = save(entry(tsc=1, burst=8, cycles=1), cpu="two")
    warnings = "\n".join(pmu.json("diff", first, first, "--vs", other)["warnings"])
    for words in ["CPU model differs", "from 32 to 8", "same run", "Doubt.", "run has cycles"]:
        assert words in warnings
    assert pmu.json("diff", save(entry(tsc=1)), save(entry(tsc=1, burst=31)))["warnings"] == []


@pytest.mark.parametrize("error", [None, 0.0001])
def test_an_event_that_took_turns_is_judged_by_the_spread_between_runs(pmu, save, error):
    """A plugin gives it no sampling error, and a region one that takes calls to be independent."""
    def run(cost):
        one = entry(instructions=cost)
        one["events"]["instructions"].update(estimate=True, coverage=0.3, sampling_error=error,
                                             total=cost * one["items"])
        return save(one)

    alone = pmu.json("diff", run(100), run(110))
    assert alone["verdict"] == INCONCLUSIVE and "which was counted in turns" in alone["basis"]
    for rise, verdict in (0, PASS), (10, REGRESSION):
        got = pmu.json("diff", *map(run, [99.5, 100, 100.5]), "--vs",
                       *(run(cost + rise) for cost in [99.6, 100.1, 100.6]))
        assert (got["verdict"], got["warning_ids"]) == (verdict, [])
        assert got["regions"][0]["events"]["instructions"]["estimate"]
