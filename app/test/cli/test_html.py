# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""The HTML report, as a browser shows it and as a reader uses it."""

import collections
import html.parser
import json
import os
import random
import re
import shlex
import subprocess
import tarfile

import followed
import pytest
from browsing import Browser, chromium
from runs import KEPT, NOON, one, places, write
from service import MS, SECOND, START, service, stall
from test_metrics import WAITING, made_up

STEP = 1 << 27
TOPDOWN = {"slots": 1000, "topdown-retiring": 400, "topdown-bad-spec": 100,
           "topdown-fe-bound": 200, "topdown-be-bound": 300}
NAMES = ["<script>document.title='run'</script>", "\"><img src=x onerror='x()'>", "a&amp;b, 'c'",
         "</style></title></svg><!--", "=1+1", "größe 分类 שלום", "%s%n", "constructor",
         "__proto__", "`a` #&=+", "W" * 600]


def bucket(value):
    shift = (value | 32).bit_length() - 6
    return shift * 32 + (value >> shift)


def figure(values, **more):
    """One event's figures, from a count of calls for each value. A call has 10 packets."""
    buckets = collections.Counter()
    for value, count in values.items():
        buckets[bucket(value)] += count
    order = sorted(buckets)
    calls = sum(values.values())
    return {"calls": calls, "items": 10 * calls, "max": max(values), **more,
            "total": sum(value * count for value, count in values.items()),
            "hist": [n for a, b in zip([0] + order, order) for n in (b - a, buckets[b])]}


def recording(lcores=2, regions=("parse",), intervals=8, event="page-faults", text="app",
              times=lambda lcore, interval: {2000: 1000}):
    """A tick is 1 ns. One more lcore has no region. Interval 2 has a 5 ms stall, and drops."""
    events = {**TOPDOWN, event: 3}
    yield {"format": "dpdk-pmu", "version": 1, "program": text, "pid": 7, "host": text,
           "cpu": text, "dpdk": text, "model": "intel-icelake", "tsc_hz": 10**9,
           "time_ns": START, "lcores": list(range(lcores + 1))}
    for index, name in enumerate(events):
        yield {"type": "event", "index": index, "name": name, "unit": "", "scale": 1.0}
    for index, name in enumerate(regions):
        yield {"type": "region", "id": index, "name": name, "spans": [text] * (index == 0)}
    for interval in range(intervals):
        start = START + interval * STEP
        yield {"type": "interval", "start_ns": start, "end_ns": start + STEP}
        for lcore in range(lcores):
            yield {"type": "lcore", "lcore": lcore, "elapsed": STEP, "pair_cost": 45}
            yield {"type": "samples", "lcore": lcore, "event": "cycles", "addresses": {"10": 9}}
            for index in range(len(regions)):
                time = figure(times(lcore, interval))
                calls = time["calls"]
                time["spans"] = [time["total"] // 4]
                stall = {"time_ns": start + 1000, "cpu": 0, "items": 10, "preempted": 1,
                         "values": [5_000_000, *TOPDOWN.values(), 77]}
                yield {"type": "figures", "lcore": lcore, "region": index, "calls": calls,
                       "items": 10 * calls, "bursts": [10, calls],
                       "slow": [stall] * ((interval, lcore, index) == (2, 1, 0)),
                       "events": [time, *(figure({value: calls}) for value in TOPDOWN.values()),
                                  figure({3: calls}, skipped=calls * (index == 0))]}
        yield {"type": "source", "name": "ethdev", "data": {
            "notes": [text],
            "ports": [{"port": 0, "name": text, "imissed": 1234 * (interval == 2)}],
            "queues": [{"lcore": 0, "port": 0, "queue": 1, "direction": "rx", "packets": 500,
                        "calls": 50, "max_gap": 7000}]}}
    yield {"type": "end"}


def large():
    rng = random.Random(1)
    return recording(64, [f"stage-{i}" for i in range(24)], 4, times=lambda lcore, interval: {
        int(rng.lognormvariate(7, 0.7)): rng.randrange(1, 200 + 9 * lcore) for _ in range(8)})


@pytest.fixture(scope="module")
def page(pmu, tmp_path_factory):
    """Makes the page of a run, or of a recording's lines."""
    def make(run, zone="UTC"):
        folder = tmp_path_factory.mktemp("page")
        if not isinstance(run, os.PathLike):
            run = write(folder / "run.jsonl", run)
        path = folder / "report.html"
        path.write_text(pmu("report", "--format", "html", run, env={"TZ": zone}).stdout, "utf-8")
        return path
    return make


@pytest.fixture(scope="module")
def large_page(page):
    return page(large())


@pytest.fixture(scope="module")
def service_run(tmp_path_factory):
    return write(tmp_path_factory.mktemp("service") / "run.jsonl", service())


@pytest.fixture(scope="module")
def service_page(page, service_run):
    return page(service_run)


def with_more(path, **more):
    """A copy of a page whose summary has these keys too."""
    def pack(value):
        if isinstance(value, dict):
            data["shapes"].append(list(value))
            return {len(data["shapes"]) - 1: [pack(member) for member in value.values()]}
        return [pack(member) for member in value] if isinstance(value, list) else value

    text = path.read_text("utf-8")
    packed = re.search("id=data>(.*?)</script>", text)[1]
    data = json.loads(packed)
    (shape, members), = data["value"].items()
    data["shapes"][int(shape)] += more
    members += pack(list(more.values()))
    copy = path.with_name("more.html")
    copy.write_text(text.replace(packed, json.dumps(data).replace("<", "\\u003c")), "utf-8")
    return copy


@pytest.fixture(scope="module")
def driver():
    with chromium() as started:
        if started is None:
            pytest.skip("selenium, chromium or its driver is not installed")
        yield started


@pytest.fixture
def browser(driver):
    yield Browser(driver)
    assert Browser(driver).errors() == []


def number(text):
    """What the page says, in nanoseconds, packets or a fraction."""
    digits, unit = re.fullmatch(r"(?:estimate|<)?([\d.,]+) ?(.*)", text).groups()
    return float(digits.replace(",", "")) * {
        "": 1, "%": 0.01, "k": 1e3, "M": 1e6, "ns": 1, "µs": 1e3, "ms": 1e6, "s": 1e9}[unit]


def test_tables_hold_a_known_runs_figures(browser, page):
    browser.open(page(recording()))
    expected = {
        "regions": [["parse", "200 ns", "149k", "1.5%", "160,000", "10", "100", "40", "2.00 µs",
                     "2.00 µs", "lcores 0, 1"]],
        "lcore-list": [["1", "1.5%", "74,506", "", "<0.1%", ""],
                       ["2", "-", "-", "-", "-", "not measured"]],
        "metric-list": [["parseestimate", "", "40.0%", "10.0%", "20.0%", "30.0%"]],
        "events": [["page-faultsestimate", "0.600", "3", "3", "3", "3"]],
        "spans": [["app", "50.0 ns", *["0"] * 6, "A part of the call that the application named"]],
        "queue-list": [["port0.rx1", "0", "4,000", "400", "7.00 µs"]],
        "ports": [["port 0app", "1,234", "1,234"]],
        "function-list": [["[unknown]", "100.0%", "144"]],
    }
    for table, rows in expected.items():
        for row in rows:
            assert row in [cells[:len(row)] for cells in browser.rows(table)], table
    assert browser.rows("region-lcores", "Lcore", "Packets", "Packets/s", "Busy calls")[1] == [
        "1", "80,000", "74,506", "8,000"]
    assert browser.rows("stall-list") == [[
        "5.00 ms", "lost its CPU", "1", "08:00:00.268436", "parse", "77 page-faults (usually 3)"]]


def test_findings_come_first_and_then_warnings(browser, page):
    path = page(recording())
    finding = {"id": "shared-cpu", "severity": "high", "text": NAMES[0], "cost": NAMES[1],
               "evidence": NAMES[2], "advice": NAMES[3]}
    browser.open(with_more(path, findings=[finding, {**finding, "text": "next"}]))
    assert browser.each("section", "e.id")[:3] == ["findings", "warnings", "timeline"]
    assert browser.each("#findings bdi")[:5] == [*NAMES[:4], "next"]
    assert "figures are estimates" in browser.text("#warnings")
    browser.open(with_more(path, findings=[]))
    assert browser.text("#findings p").startswith("Nothing to mend")


@pytest.mark.parametrize("name", ["/pod", "/" + NAMES[0], "/" + NAMES[1], "/" + NAMES[-1]],
                         ids=range(4))
def test_a_findings_command_stands_alone_as_it_is_to_be_typed(browser, page, pmu, tmp_path, name):
    run = followed.recording(tmp_path / "a.jsonl", [
        followed.lcore(), followed.row({50: 9}),
        {"type": "stall", "lcore": 1, "time_ns": NOON + MS, "duration_ns": 200 * MS,
         "cause": "throttled", "culprit": name}])
    finding, = pmu.json("report", run)["findings"]
    browser.open(page(run), width=390)
    assert browser.each("#findings .command") == [finding["command"]] and browser.fits()
    assert browser.each("#findings bdi") == [
        finding["text"], finding["cost"], finding["evidence"], finding["advice"].split("\n")[0]]


def test_a_warning_that_a_finding_covers_is_not_said_again(browser, page, pmu, tmp_path):
    run = followed.recording(tmp_path / "a.jsonl", [followed.lcore(), followed.row({50: 9})], [
        followed.lcore(state="hung", hang=1200 * MS, hang_since=1, hang_region=0)])
    report = pmu.json("report", run)
    browser.open(page(run))
    assert "hung" in browser.text("#findings h3") and "hung-lcore" in report["warning_ids"]
    assert browser.each("#warnings li") == [
        text for text, name in zip(report["warnings"], report["warning_ids"])
        if name != "hung-lcore"]


def test_a_process_seen_from_outside_has_its_counts_and_no_word_of_rates(browser, page, tmp_path):
    times = {"enabled_ns": SECOND, "running_ns": SECOND}
    browser.open(page([
        {"format": "dpdk-pmu", "version": 1, "pid": 7, "outside": True, "tsc_hz": SECOND,
         "time_ns": NOON},
        *({"type": "event", "index": index, "name": name, "unit": "", "scale": 1.0}
          for index, name in enumerate(["context-switches", "page-faults"])),
        {"type": "interval", "start_ns": NOON, "end_ns": NOON + SECOND},
        {"type": "lcore", "lcore": 1, "elapsed": SECOND},
        {"type": "thread", "lcore": 1, "tid": 8, "role": "worker", "own_id": True,
         "state": "running", "ran_ns": SECOND, "waited_ns": 0,
         "events": [{"index": 0, "count": 1234567, **times}, {"index": 1, **times}]},
        stall(str, 1, NOON + MS, 2 * MS, "preempted"), {"type": "end"}]))
    assert browser.rows("outside-lcores", "context-switches", "page-faults") == [["1.23M", "0"]]
    assert "Rate" not in browser.text("#timeline-help")


def test_an_absent_section_says_how_to_get_it(browser, page):
    browser.open(page(KEPT / "trace"))
    absent = dict(zip(browser.each("#absent dt"), browser.each("#absent dd")))
    assert "record --stacks" in absent["Functions"] and "--read-stats" in absent["Drops"]
    assert not set(absent) & set(browser.each("nav a"))


def test_metrics_of_software_events_alone_say_how_to_get_the_rest(browser, page):
    lines = list(recording())
    browser.open(page(lines))
    assert "@topdown" not in browser.text("#metrics")
    browser.open(page({**line, "name": f"other{line['index']}"} if line.get("name") in TOPDOWN
                      else line for line in lines))
    assert "@topdown" in browser.text("#metrics")
    assert "faults per million" in browser.each("#metric-list th")


def test_level_2_is_beside_its_parent(browser, page, tmp_path):
    path = made_up(tmp_path / "level2.jsonl", WAITING, lcores=(1, 2))
    browser.open(page(map(json.loads, path.read_text().splitlines())))
    waiting = ["Back-end bound", "60.0%", "memory bound", "45.0%", "core bound", "15.0%"]
    assert len(browser.rows("splits")) == 4 and browser.rows("splits")[3][1:] == waiting
    assert browser.rows("lcore-splits")[7] == ["2", *waiting]
    assert "memory bound" not in browser.each("#metric-list th")
    assert "wait for memory in port0.rx0" in browser.text("#findings")


def test_a_list_that_the_script_does_not_know_gets_a_table(browser, service_page):
    browser.open(with_more(service_page, gadgets=[
        {"socket": 1, "busy_share": 0.25, "wait_ns": 1500, "metrics": {NAMES[0]: 2e9}}]))
    assert browser.rows("gadgets") == [["1", "25.0%", "1.50 µs", "2.00G"]]


def test_charts_are_drawn_to_scale(browser, page):
    def times(lcore, interval):
        return {STEP // 1024: 512} if interval >= 6 else {0: 1}

    browser.open(page(recording(times=times)))
    expected = {
        ".busy path": [[0, 1, 0.5]] * 2,
        ".stalls path": [[0.25, 0.005, 1]],
        ".drops path": [[0.25, 0.125, 1]],
        "#metrics .stacked span": [[0, 0.4, 1], [0.4, 0.1, 1], [0.5, 0.2, 1], [0.7, 0.3, 1]],
    }
    for selector, boxes in expected.items():
        assert browser.boxes(selector) == [pytest.approx(box, abs=0.015) for box in boxes], selector
    assert browser.each(".busy path", "[[740, 99], [760, 55], [760, 45]].map("
                        "([x, y]) => e.isPointInFill({x, y}))") == [[False, True, False]] * 2


def test_a_stall_is_drawn_by_its_length_and_cause_at_its_time_of_day(browser, page):
    browser.open(page(service(stalls=0)), "from=5&to=6")
    assert browser.boxes(".surface .stalls path") == [
        pytest.approx(box, abs=0.01) for box in ([0.4, 0.106, 1], [0.45, 0.01, 0.31])]
    assert browser.each(".surface .stalls path", "getComputedStyle(e).fill") == browser.each(
        ".legend i", "getComputedStyle(e).backgroundColor")
    assert browser.each(".legend bdi") == ["blocked", "preempted"]
    assert ["08:00:05.4", "40%"] in browser.each(".ticks span", "[e.textContent, e.style.left]")


def test_a_run_shorter_than_its_interval_is_one_step_of_its_own_length(browser, page):
    header, *lines = service(intervals=1, interval=743 * MS)
    browser.open(page([{**header, "interval_ms": 1000}, *lines]))
    assert "1 step of 743 ms" in browser.text("#timeline-help")


def test_an_lcore_that_ran_for_a_moment_of_a_step_makes_no_spike(browser, page, tmp_path):
    browser.open(page(followed.recording(
        tmp_path / "a.jsonl", [followed.lcore(elapsed=MS, followed=MS, received=500)],
        [followed.lcore(), followed.row({50: 9})])))
    assert browser.each(".rate", "e.dataset.scale") == ["rate\n0–1,000/s"]


def test_hovering_tells_the_step_and_the_stall(browser, service_page, service_run, pmu):
    step = one(pmu.json("report", "--from=5s", "--to=6s", service_run)["lcores"], lcore=1)
    browser.open(service_page)
    browser.mouse("[data-lcore='1'] .stalls", ("Moved", 5.45 / 20))
    tip = browser.text(".tip")
    assert "08:00:05.400000" in tip and "106 ms stall: blocked in futex" in tip
    assert f"{step['busy_share']:.1%} busy" in tip
    browser.mouse(".drops", ("Moved", 5.45 / 20))
    assert "1,234 imissed" in browser.text(".tip")


def report_of_the_range(browser, pmu, run):
    """By the command that the page gives."""
    words = shlex.split(browser.text("#timeline .command"))
    return pmu.json("report", *words[4:8], run, env={"TZ": "UTC"})


def assert_has_the_figures_of(browser, report):
    regions = browser.rows("regions", "Packets", "Time per packet", "Packets/s", "Busy")
    regions = dict(zip(browser.each("#regions tbody a"), regions))
    for region in report["region_totals"]:
        items, *figures = regions[region["name"]]
        assert number(items) == region["items"]
        assert items == "0" or list(map(number, figures)) == pytest.approx(
            [region[key] for key in ("ns_per_item", "items_per_second", "busy_share")],
            rel=0.006, abs=0.001)
    for lcore, busy in browser.rows("lcore-list", "Lcore", "Busy"):
        expected = one(report["lcores"], **dict(zip(
            ("lcore", "pid"), map(int, reversed(lcore.split("/"))))))["busy_share"]
        assert (None if busy == "-" else number(busy)) == pytest.approx(expected, abs=0.001)
    assert sum(number(row[0]) for row in browser.rows("ports", "Dropped")) == sum(
        port.get(kind) or 0 for port in report["ports"]
        for kind in (*followed.BASIC, "driver_drops", "tx_unsent"))


def test_a_dragged_range_has_the_figures_of_from_and_to(browser, service_page, service_run, pmu):
    browser.open(service_page)
    browser.drag("[data-lcore='2'] .busy", 7.5 / 20, 4.2 / 20)
    assert browser.range() == pytest.approx([4.2, 7.5], abs=0.05)
    assert browser.each("#cost h2 .scope") == ["08:00:04.000 – 08:00:08.000"]
    report = report_of_the_range(browser, pmu, service_run)
    assert (report["start_ns"], report["end_ns"]) == (START + 4 * SECOND, START + 8 * SECOND)
    assert_has_the_figures_of(browser, report)
    shares = one(report["lcores"], lcore=1)["time_shares"]
    assert browser.rows("lcore-list", "Idle", "Off CPU", "Measuring")[0] == [
        f"{shares[key]:.1%}" for key in ("idle", "off_cpu", "own")]
    assert browser.rows("drop-intervals", "Dropped") == [["1,234"]]
    began = [row[0] for row in browser.rows("stall-list", "Began")]
    assert "08:00:04.1" < min(began) < max(began) < "08:00:07.6"


def test_stalls_by_cause_are_those_of_the_stated_time(browser, service_page, service_run, pmu):
    browser.open(service_page, "from=4&to=9")
    start, end = browser.each("#stalls h3 .scope")[0].split(" – ")
    report = pmu.json("report", "--from", start, "--to", end, service_run, env={"TZ": "UTC"})
    assert {cause: (number(count), number(ns))
            for cause, count, ns in browser.rows("causes", "Cause", "Stalls", "Time lost")} == {
        group["cause"]: (group["count"], pytest.approx(group["total_ns"], rel=0.006))
        for group in report["stall_groups"]}


def test_stalls_that_an_observer_only_added_up_are_counted_and_not_drawn(browser, page, tmp_path):
    browser.open(page(followed.recording(tmp_path / "a.jsonl", [
        followed.lcore(), followed.row({50: 9}),
        {"type": "noise", "lcore": 1, "cause": "host", "stalls": True, "count": 900,
         "total_ns": 200 * MS, "longest_ns": MS}])))
    assert browser.rows("causes", "Cause", "Stalls", "Time lost") == [["host", "900", "200 ms"]]
    assert browser.boxes(".stalls path") == []


def test_a_rare_short_stall_has_its_stack_among_many_long_ones(browser, page, tmp_path):
    lines = [stall(str, 1, NOON + 3 * i * MS, 2 * MS, "preempted") for i in range(300)]
    lines += [stall(str, 1, NOON + 2500_000, 200_000, "code"), followed.lcore()]
    browser.open(page(followed.recording(tmp_path / "a.jsonl", lines, regions={1: "work"})))
    browser.find("#causes a", "code").click()
    browser.find("#stall-list a").click()
    assert browser.text("#stall h2") == "200 µs on lcore 1" and len(browser.each(".stack li")) == 3


def test_what_cannot_be_narrowed_says_so(browser, service_page):
    browser.open(service_page)
    assert browser.each(".scope, .whole") == []
    browser.open(service_page, "from=5&to=6")
    for heading in "#pipeline h2", "#functions h2", "#queues h2", "#region h3":
        assert browser.each(f"{heading} .scope")[0] == "whole run"
    assert browser.each("#regions th.whole") == ["Call p99whole run", "Call maxwhole run"]


def test_the_url_keeps_the_view_and_back_undoes_a_step(browser, service_page):
    browser.open(service_page)
    whole = browser.text(".tiles")
    browser.drag("[data-lcore='1'] .rate", 0.2, 0.5)
    browser.find("#stall-list th button", "Began").click()
    browser.find("#stall-list input").send_keys("futex")
    browser.find(".flame button", "classify").click()
    browser.find("#regions a", "ring.work").click()
    browser.find("#stall-list a", "106 ms").click()
    shown = browser.each(".tiles, .table, .flame, aside")
    browser.driver.refresh()
    assert browser.each(".tiles, .table, .flame, aside") == shown
    browser.driver.back()
    assert browser.each("#stall", "e.hidden") == [True] and browser.text(".tiles") != whole
    browser.find("nav a", "Whole run").click()
    assert browser.text(".tiles") == whole


@pytest.mark.parametrize("view", [
    "from=9&to=2", "from=x&to=1e999", "from=-5&to=99", "stall-list.sort=-constructor&sampled=9",
    "stall=1_7&region=%3Cb%3E&flame=a%0Ab&at=%25"])
def test_nonsense_in_the_url_gives_the_whole_run(browser, service_page, view):
    browser.open(service_page, view)
    assert browser.each(".scope") == [] and len(browser.rows("regions")) == 3


def test_a_stall_leads_to_its_stack_and_its_neighbours(browser, service_page):
    browser.open(service_page)
    browser.drag("[data-lcore='1'] .stalls", 5.45 / 20, 5.45 / 20)
    assert browser.text("#stall h2") == "106 ms on lcore 1"
    assert browser.each(".stack li")[0] == "acl_updateacl.c:41"
    assert "10.0 ms on lcore 2, preempted by logrotate" in browser.text("#stall")
    assert "1,234 on port 0" in browser.text("#stall")
    browser.find("#stall a", "10.0 ms").click()
    assert browser.text("#stall h2") == "10.0 ms on lcore 2"
    browser.find("#stall a", "Zoom").click()
    assert browser.range() == pytest.approx([5.41, 5.5])


def test_the_keyboard_chooses_a_range_and_a_stall(browser, page):
    browser.open(page(service(stalls=0)), "at=timeline")
    browser.press(*["TAB"] * 10)
    assert browser.each(":focus", "e.id") == ["tracks"]
    browser.press(*["LEFT"] * 5, *["SHIFT+LEFT"] * 10, "ENTER")
    assert browser.range() == pytest.approx([4, 8])
    browser.press("DOWN", "p", "ENTER")
    assert browser.text("#stall h2") == "10.0 ms on lcore 2"
    browser.press("ESCAPE", "-")
    assert "stall" not in browser.view() and browser.range() == pytest.approx([2, 10])
    browser.press("0")
    assert "from" not in browser.view()


def test_a_table_sorts_filters_keeps_its_headings_and_says_when_it_is_cut(browser, page):
    browser.open(page(service(12, 6, stalls=4)))
    assert "Showing 10 of " in browser.text("#stall-list .cut")
    assert "run's 200 longest" in browser.text("#stalls")
    browser.find("#stall-list .cut button").click()
    took = [number(row[0]) for row in browser.rows("stall-list", "Took")]
    assert len(took) == 210 and took == sorted(took, reverse=True)
    assert browser.each("#stall-list .scroll", """{
        e.scrollTop = 2000;
        const heading = e.querySelector('th').getBoundingClientRect();
        return [e.scrollTop, heading.y - e.getBoundingClientRect().y]}""") == [[2000, 0]]
    for first, last in ("1", "12"), ("12", "1"):
        browser.find("#lcore-list th button", "Lcore").click()
        assert browser.rows("lcore-list", "Lcore")[::11] == [[first], [last]]
    browser.find("#stall-list input").send_keys("LOGROTATE lcore 1")
    assert {*map(tuple, browser.rows("stall-list", "Cause", "Lcore"))} == {
        ("preempted by logrotate", "1")}
    assert "that match, of" in browser.text("#stall-list .cut")


def test_the_flame_graph_zooms_and_searches(browser, service_page):
    def widths(*names):
        boxes = dict(zip(browser.each(".flame button"), browser.boxes(".flame button")))
        return [round(boxes[name][1], 2) if name in boxes else None for name in names]

    browser.open(service_page)
    assert widths("main", "classify", "acl_lookup", "send") == [1, 0.75, 0.4, 0.15]
    browser.find("#functions input").send_keys("LOOKUP")
    assert browser.each(".flame .found") == ["acl_lookup", "rte_hash_lookup", "rte_hash_lookup"]
    assert "In 80.0% of the samples" in browser.text(".controls")
    browser.find(".flame button", "classify").click()
    assert widths("main", "classify", "acl_lookup", "send") == [1, 1, 0.53, None]
    browser.press("DOWN", "RIGHT", "ENTER")
    assert browser.view()["flame"].split() == ["main", "forward", "classify", "rte_hash_lookup"]
    assert "rte_hash_lookup: 30.0% (1,800 samples)" in browser.text("#functions .status")


def test_the_pipeline_has_its_stages_in_order(browser, service_page):
    browser.open(service_page)
    assert browser.each(".flow > div", "e.querySelector('b, bdi').textContent") == [
        "lcore 1", "ring.work", "lcore 2"]
    assert "up to 700 of 1,024" in browser.text(".via")
    assert sorted(browser.rows("stages", "Lcore")) == [["1"], ["2"], ["3"]]


def test_spans_are_explained_and_dear_measuring_stands_beside_the_figures(browser, page, tmp_path):
    row = followed.row({50: 9})
    row["events"][0] |= {"spans": [100, 250, 100], "overhead": 25}
    browser.open(page(followed.recording(tmp_path / "a.jsonl", [
        followed.lcore(own=SECOND // 2), row, followed.ethdev(followed.rx(9, region=0))])))
    assert "application's own work" in dict(browser.rows("spans", "Span", "What it is"))["process"]
    assert "measuring took 50.0% of lcore 1" in browser.text("#region .caution")
    assert "50.0%" in browser.text(".tile.bad")


def test_a_hang_is_in_the_lcores_and_the_stalls(browser, page, tmp_path):
    browser.open(page(followed.recording(
        tmp_path / "a.jsonl", [followed.lcore(), followed.row({50: 9})], [followed.lcore()],
        [followed.lcore(state="hung", hang=2200 * MS, hang_since=1, hang_region=0)])))
    assert browser.rows("lcore-list", "At the end") == [["hung for 2.20 s"]]
    assert browser.rows("stall-list", "Cause")[0][0].startswith("STILL HUNG")


@pytest.mark.parametrize("timed, labels", [
    (9, []), (10, ["p50"]), (500, ["p50, p99"]), (None, ["p50, p99"])])
def test_only_known_percentiles_and_estimates_are_marked(browser, page, tmp_path, timed, labels):
    browser.open(page(followed.recording(
        tmp_path / "a.jsonl", [followed.lcore(), followed.row({50: 9000}, timed=timed)])))
    assert browser.each(".percentile") == labels
    assert browser.each("#regions mark") == ["estimate"] * (timed is not None)


@pytest.mark.parametrize("times, labels", [({1000: 50, 100_000: 5}, ("1 µs", "100 µs")),
                                           ({20: 50, 60: 5}, ("20 ns", "60 ns"))])
def test_a_histograms_bars_stand_on_their_values(browser, page, times, labels):
    with_ends = {1: 1, **times, 4 * max(times) // 3: 1}
    browser.open(page(recording(1, intervals=2, times=lambda *_: with_ends)))
    chart = "figure:first-child"
    texts = dict(browser.each(f"{chart} text", "[e.textContent, [+e.getAttribute('x'), "
                              "+e.getAttribute('y')]]"))
    bars = browser.each(f"{chart} rect", "['x', 'y', 'width'].map(key => +e.getAttribute(key))")
    for (left, top, width), value, count in zip(bars[1:3], labels, ("100", "10"), strict=True):
        assert left + width / 2 == pytest.approx(texts[value][0], abs=5)
        assert top == pytest.approx(texts[count][1], abs=4)


def test_a_real_trace_has_each_counters_rate(browser, page, pmu, build, tmp_path):
    subprocess.run(
        [build / "examples/dpdk-pmu-forward", "--no-huge", "-m", "128", "--no-pci", "--no-shconf",
         f"--lcores=(0-1)@{min(os.sched_getaffinity(0))}", "--vdev=net_null0", "--vdev=net_null1",
         "--trace=lib.pmu", f"--trace-dir={tmp_path}", "--", "1000"],
        env={**os.environ, "RTE_PMU_EVENTS": "task-clock"}, timeout=60, check=True)
    if not any(counter["delta"] for counter in pmu.json("report", tmp_path)["counters"]):
        pytest.skip("the kernel allows this user no perf events")
    browser.open(page(tmp_path))
    assert browser.rows("counter-list", "Lcore", "Records") == [
        ["all", "2,002"], ["0", "1,001"], ["1", "1,001"]]
    heights = [box[2] for box in browser.boxes(".counter path")]
    assert len(heights) == 2 and min(heights) > 0 and max(heights) == pytest.approx(1, abs=0.02)


def test_a_real_run_has_its_named_stalls_and_the_warning_of_record(browser, page, pmu, build,
                                                                   tmp_path):
    done = pmu("record", "-e", "task-clock", "-o", tmp_path, "--",
               build / "app/test/dpdk-test-stalls", "--no-huge", "-m", "128", "--no-pci",
               "--no-shconf", "--no-telemetry", f"--lcores=(0-1)@{min(os.sched_getaffinity(0))}",
               "--", "regions", "50000", "mutex", status=None)
    if "would estimate them instead" not in done.stderr:
        pytest.skip("the kernel allows this user no perf events")
    browser.open(page(tmp_path), "stall-list.find=plant_mutex")
    # Where measuring took much of the lcore, a finding says it in the warning's place.
    assert "--sparse 1024" in " ".join(browser.each("#warnings, #findings"))
    browser.find("#stall-list a").click()
    assert "blocked" in browser.text("#stall") and "plant_mutex" in browser.text(".stack")


def test_a_kept_run_with_real_drops_narrows_to_the_worst_interval(browser, page, pmu):
    run = KEPT / "ethdev/ports.jsonl"
    browser.open(page(run))
    assert_has_the_figures_of(browser, pmu.json("report", run))
    browser.find("#drop-intervals a").click()
    report = report_of_the_range(browser, pmu, run)
    assert report["drop_intervals"] == 1 and len(browser.boxes(".drops path")) == 1
    assert_has_the_figures_of(browser, report)


def test_a_folder_with_folded_intervals_narrows_as_the_report_does(browser, page, pmu):
    run = KEPT.parent / "v2"
    browser.open(page(run), "from=100000&to=200000")
    assert_has_the_figures_of(browser, report_of_the_range(browser, pmu, run))


def test_two_processes_have_a_track_each_and_narrow_together(browser, page, pmu, tmp_path):
    header, *lines = service(2, 8)
    write(tmp_path / "a.jsonl", [header, *lines])
    write(tmp_path / "b.jsonl", [{**header, "pid": 8}, *list(service(2, 6))[1:]])
    browser.open(page(tmp_path), "from=4.5&to=7.5")
    assert browser.each("[data-lcore] b") == ["lcore 7/1", "lcore 7/2", "lcore 8/1", "lcore 8/2"]
    assert_has_the_figures_of(browser, report_of_the_range(browser, pmu, tmp_path))


def test_no_wrong_value_in_a_recording_breaks_the_script(browser, page):
    rng = random.Random(3)
    for attempt in range(8):
        header, *lines = json.loads(json.dumps(list(service(2, 6))))
        for within, key in rng.sample([place for line in lines for place in places(line)], 60):
            within[key] = rng.choice([0, 1, 2**62 - 1, 2**63 - 1, -1, 0.5, "", None, [], {}])
        browser.open(page([header, *lines]), "from=1&to=3" * (attempt % 2))
        assert not re.search(r"NaN|undefined|Infinity|\[object", browser.text("section")), attempt


@pytest.mark.parametrize("guest", ["arm64", "riscv64", "ppc64le"])
def test_a_guests_run_has_its_hardware_counters(browser, page, pmu, tmp_path, guest):
    with tarfile.open(KEPT / "guests.tar.xz") as archive:
        archive.extractall(tmp_path)
    report = pmu.json("report", tmp_path / guest)
    region = report["region_totals"][0]
    browser.open(page(tmp_path / guest), f"region={region['name']}")
    assert number(dict(browser.rows("events", "Event", "Per packet"))["instructions"]) == (
        pytest.approx(region["events"]["instructions"]["per_item"], rel=0.006))
    assert len(browser.boxes(".counter path")) == len(report["counters"]) > 0


def test_a_week_of_64_lcores_is_small_and_has_dates_across_a_change_of_zone(browser, page):
    path = page(service(64, 7 * 24, 3600 * SECOND), zone="WINTER0SUMMER,J18,J300")
    browser.open(path)
    assert path.stat().st_size < 5 << 20 and len(browser.boxes(".busy path")) == 64
    assert browser.rows("stall-list", "Took", "Began")[0] == [
        "106 ms", "2027-01-15 13:00:00.400000"]
    assert browser.each(".ticks span") == [f"01-{day}00:00" for day in range(16, 23)]
    browser.open(path, f"from={6 * 86400}&to={6 * 86400 + 600}")
    assert browser.text(".range span") == "2027-01-21 09:00:00 – 09:10:00 (10.0 min)"


@pytest.mark.parametrize("name, shown", [(name, name) for name in NAMES] + [
    ("a\x1b[2J\n\u202eb", "a\\x1b[2J\\x0a\\u202eb")], ids=range(len(NAMES) + 1))
def test_a_name_stays_text_wherever_it_is(browser, page, name, shown):
    def check(*places):
        assert browser.each("script, img", "e.localName") == ["script"] * 2
        assert browser.driver.title == shown + " - dpdk-pmu report" and browser.fits()
        for place in places:
            assert any(shown[:15] in text for text in browser.each(place)), place

    browser.open(page(recording(intervals=3, regions=[name], event=name, text=name)))
    check("#warnings", "#regions", "#spans", "#events", "figcaption", "#ports", "#stall-list")
    assert shown in browser.each("#warnings li")
    browser.open(page(service(2, 6, name=lambda _: name)), f"stall=1_{5400 * MS}", width=390)
    browser.each(".flame button:nth-child(3)", "e.click()")
    browser.each("#tracks", "e.dispatchEvent(new KeyboardEvent('keydown', {key: 'p'}))")
    check("h1", ".stack", ".flame .caller:nth-child(2)", ".via", "#rings", "#culprits", "#noise",
          "#function-list", "#queue-list", ".tip", ".tile")


def test_the_page_refers_to_nothing_outside_it(page):
    tags = []
    parser = html.parser.HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    text = page(recording(regions=NAMES)).read_text("utf-8")
    parser.feed(text)
    assert [tag for tag, _ in tags if tag in {"script", "link", "img", "iframe"}] == ["script"] * 2
    assert not any({"href", "src"} & set(attributes) for _, attributes in tags)
    assert not re.search(r"url\(|@import", text) and "default-src 'none'" in text


def test_the_policy_stops_a_script_that_got_in(browser, page):
    path = page(recording())
    path.write_text(path.read_text("utf-8") + NAMES[0], "utf-8")
    browser.driver.get(path.as_uri())
    assert browser.driver.title == "app - dpdk-pmu report"
    assert "Content Security Policy" in browser.errors()[0]


def test_with_scripts_off_it_has_the_text_report(browser, service_page, service_run, pmu):
    browser.open(service_page, scripts=False, width=390)
    assert browser.text("pre") == pmu("report", "--all", service_run, env={"TZ": "UTC"}).stdout
    assert browser.each("section") == [] and browser.fits()


def luminance(colour):
    parts = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
    return sum(weight * ((part + 0.055) / 1.055) ** 2.4
               for weight, part in zip((0.2126, 0.7152, 0.0722), parts))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_is_legible_in_both_schemes(browser, service_page, scheme):
    browser.open(service_page, f"from=5&to=7&stall=1_{5400 * MS}&search=acl", scheme)
    background, = browser.each("body", "getComputedStyle(e).backgroundColor")
    assert (luminance(background) < 0.5) == (scheme == "dark")
    for pair in browser.each(
            "h1, h2, p, li, a, b, th, td, dt, mark, small, summary, button, code, .scope", """{
            let under = e;
            while (getComputedStyle(under).backgroundColor == 'rgba(0, 0, 0, 0)')
                under = under.parentElement;
            return [getComputedStyle(e).color, getComputedStyle(under).backgroundColor]}"""):
        dark, light = sorted(map(luminance, pair))
        assert (light + 0.05) / (dark + 0.05) >= 4.5, pair


@pytest.mark.parametrize("view", ["", "from=5&to=7"])
def test_a_phone_shows_cost_and_cause_and_links_land_below_the_menu(browser, service_page, view):
    browser.open(service_page, view, width=390)
    rights = browser.each(":is(#regions, #stall-list, #culprits) tr > :nth-child(2)",
                          "e.getBoundingClientRect().right")
    assert browser.fits() and max(rights) <= 390
    for title, section in ("Stalls", "stalls"), ("Cost", "cost"):
        browser.find("nav a", title).click()
        menu, = browser.each("nav", "e.getBoundingClientRect().bottom")
        assert menu <= browser.each(f"#{section} h2", "e.getBoundingClientRect().y")[0] < menu + 30


def test_64_lcores_and_24_regions_take_under_2_mb(large_page):
    assert large_page.stat().st_size < 2_000_000


def test_64_lcores_and_24_regions_take_a_few_screens(browser, large_page):
    browser.open(large_page)
    assert len(browser.boxes(".busy path")) == 64
    assert browser.fits() and browser.each("body", "e.scrollHeight")[0] < 6000


def test_printing_unfolds_everything(browser, page):
    browser.open(page(recording()))
    assert browser.rows("lcore-events") == []
    browser.driver.execute_cdp_cmd("Page.printToPDF", {})
    assert browser.rows("lcore-events") and all(browser.each("td", "e.checkVisibility()"))
