# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""The HTML report, as a browser shows it."""

import collections
import html.parser
import os
import random
import re
import shutil
import subprocess

import pytest
from runs import write

START = 1_800_000_000 * 10**9
STEP = 1 << 27  # An interval that is exactly one of the timeline's slots.
TOPDOWN = {"slots": 1000, "topdown-retiring": 400, "topdown-bad-spec": 100,
           "topdown-fe-bound": 200, "topdown-be-bound": 300}
NAMES = ["<script>document.title='run'</script>", "\"><img src=x onerror='x()'>", "a&amp;b, 'c'",
         "</style></title></svg><!--", "=1+1", "größe 分类 שלום", "%s%n", "W" * 600]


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
    def make(run):
        folder = tmp_path_factory.mktemp("page")
        if not isinstance(run, os.PathLike):
            run = write(folder / "run.jsonl", run)
        path = folder / "report.html"
        path.write_text(pmu("report", "--format", "html", run, env={"TZ": "UTC"}).stdout, "utf-8")
        return path
    return make


@pytest.fixture(scope="module")
def large_page(page):
    return page(large())


class Browser:
    def __init__(self, driver):
        self.driver = driver

    def open(self, path, scheme="light", media="screen"):
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "media": media, "features": [{"name": "prefers-color-scheme", "value": scheme}]})
        self.driver.get(path.as_uri())

    def each(self, selector, expression):
        """An expression's value for each element e that matches."""
        return self.driver.execute_script(
            f"return [...document.querySelectorAll(arguments[0])].map(e => {expression})", selector)

    def rows(self, section):
        return self.each(f"#{section} tbody tr", "[...e.cells].map(c => c.textContent.trim())")

    def boxes(self, selector):
        """Each shape's left, width and height, as shares of its chart."""
        return self.each(selector, """{
            const box = e.getBoundingClientRect(), all = e.closest('svg').getBoundingClientRect();
            return [(box.x - all.x) / all.width, box.width / all.width, box.height / all.height]
        }""")

    def fits(self):
        return self.each("html", "e.scrollWidth <= e.clientWidth") == [True]


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    webdriver = pytest.importorskip("selenium.webdriver", reason="selenium is not installed")
    programs = [shutil.which(name) for name in ("chromium", "chromedriver")]
    if None in programs:
        pytest.skip("chromium or its driver is not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = programs[0]
    for argument in ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                     "--disable-background-networking", "--disable-component-update",
                     "--disable-sync", f"--user-data-dir={tmp_path_factory.mktemp('profile')}",
                     "--window-size=1200,900"] + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(argument)
    service = webdriver.chrome.service.Service(programs[1])
    with webdriver.Chrome(service=service, options=options) as driver:
        driver.set_page_load_timeout(120)
        yield Browser(driver)


def test_tables_hold_a_known_runs_figures(browser, page):
    browser.open(page(recording()))
    expected = {
        "overview": [["parse", "2", "160,000", "149k", "1.5%", "10", "200 ns", "100", "40",
                      "2.00 us", "2.00 us"]],
        "lcores": [["1", "100%0", "", "1.5%", "1.07 s", "45.0 ns"],
                   ["2", "", "not measured (no region)"]],
        "topdown": [["parse estimate", "", "40.0%", "10.0%", "20.0%", "30.0%"]],
        "regions": [["1", "80,000", "74506", "1.5%", "10", "8000", "0", "0"],
                    ["page-faults estimate", "0.600", "0.600", "3", "3", "3", "3", "-"],
                    ["all", "app", "50.0 ns"] + ["0"] * 6],
        "queues": [["port0.rx1", "0", "4,000", "400", "7.00 us"]],
        "slow": [["08:00:00.268436", "5.00 ms", "2.00 us", "1", "10", "parse",
                  "lost its CPU, 77 page-faults (usually 3)"]],
        "drops": [["0", "app", "1,234", "0", "0", "0"]],
        "functions": [["all", "100.0%", "144", "[unknown]", ""]],
    }
    for section, rows in expected.items():
        for row in rows:
            assert row in browser.rows(section)


def test_warnings_come_first(browser, page):
    browser.open(page(recording()))
    assert browser.each("section", "e.id")[0] == "warnings"
    assert "figures are estimates" in browser.each("#warnings", "e.innerText")[0]


def test_charts_are_drawn_to_scale(browser, page):
    def times(lcore, interval):
        return {STEP // 1024: 512} if interval >= 6 else {0: 1}

    browser.open(page(recording(times=times)))
    expected = {
        "#lcores path.area": [[0.75, 0.25, 0.5]] * 2,
        "#lcores path.stall1": [[0.25, 0.125, 1]],
        "#lcores path.drop": [[0.25, 0.125, 0.62]],
        "#topdown rect": [[0, 0.4, 1], [0.4, 0.1, 1], [0.5, 0.2, 1], [0.7, 0.3, 1]],
    }
    for selector, boxes in expected.items():
        assert browser.boxes(selector) == [pytest.approx(box, abs=0.015) for box in boxes], selector


@pytest.mark.parametrize("times, labels", [({1000: 50, 100_000: 5}, ("1 us", "100 us")),
                                           ({20: 50, 60: 5}, ("20 ns", "60 ns"))])
def test_a_histograms_bars_stand_on_their_values(browser, page, times, labels):
    with_ends = {1: 1, **times, 4 * max(times) // 3: 1}
    browser.open(page(recording(1, intervals=2, times=lambda *_: with_ends)))
    chart = "figure:first-child"
    texts = dict(browser.each(f"{chart} text", "[e.textContent, [+e.getAttribute('x'), "
                              "+e.getAttribute('y')]]"))
    bars = [[int(n) for n in bar] for bar in re.findall(
        r"M(\d+) \d+V(\d+)h(\d+)", browser.each(f"{chart} .bars", "e.getAttribute('d')")[0])]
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
    assert [row[:2] for row in browser.rows("counters")[2:]] == [
        ["all", "2002"], ["0", "1001"], ["1", "1001"]]
    heights = [box[2] for box in browser.boxes("#counters path.area")]
    assert len(heights) == 2 and min(heights) > 0 and max(heights) == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("name, shown", [(name, name) for name in NAMES] + [
    ("a\x1b[2J\n\u202eb", "a\\x1b[2J\\x0a\\u202eb")], ids=range(len(NAMES) + 1))
def test_a_name_stays_text_wherever_it_is(browser, page, name, shown):
    browser.open(page(recording(intervals=3, regions=[name], event=name, text=name)))
    assert browser.each("script, img", "e.outerHTML") == []
    assert browser.driver.title == shown + " - dpdk-pmu report"
    assert {*browser.each("bdi", "e.textContent")} == {shown, "time", "[unknown]", "", *TOPDOWN}
    assert shown in browser.each("#warnings li", "e.textContent.trim()")
    assert browser.fits()


def test_the_page_has_no_script_and_refers_only_to_itself(page):
    tags = []
    parser = html.parser.HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    text = page(recording(regions=NAMES)).read_text("utf-8")
    parser.feed(text)
    assert not {tag for tag, _ in tags} & {"script", "link", "img", "iframe", "object"}
    assert not re.search(r"url\(|@import", text)
    links = {attributes["href"] for _, attributes in tags if "href" in attributes}
    assert links == {"#" + attributes["id"] for _, attributes in tags if "id" in attributes}


def test_the_policy_stops_a_script_that_got_in(browser, page):
    path = page(recording())
    path.write_text(path.read_text("utf-8") + NAMES[0], "utf-8")
    browser.open(path)
    assert browser.driver.title == "app - dpdk-pmu report"


def luminance(colour):
    parts = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
    return sum(weight * ((part + 0.055) / 1.055) ** 2.4
               for weight, part in zip((0.2126, 0.7152, 0.0722), parts))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_is_legible_in_both_schemes(browser, page, scheme):
    browser.open(page(recording()), scheme)
    background, = browser.each("body", "getComputedStyle(e).backgroundColor")
    assert (luminance(background) < 0.5) == (scheme == "dark")
    for pair in browser.each("h1, h2, p, li, a, th, td, mark, small, summary", """{
            let under = e;
            while (getComputedStyle(under).backgroundColor == 'rgba(0, 0, 0, 0)')
                under = under.parentElement;
            return [getComputedStyle(e).color, getComputedStyle(under).backgroundColor]}"""):
        dark, light = sorted(map(luminance, pair))
        assert (light + 0.05) / (dark + 0.05) >= 4.5, pair


def test_64_lcores_and_24_regions_take_under_2_mb(large_page):
    assert large_page.stat().st_size < 2_000_000


def test_64_lcores_and_24_regions_take_a_few_screens(browser, large_page):
    browser.open(large_page)
    assert len(browser.boxes("#lcores path.area")) == 64
    assert browser.fits() and browser.each("body", "e.scrollHeight")[0] < 6000


def test_printing_unfolds_everything(browser, page):
    path = page(recording())
    for media in "screen", "print":
        browser.open(path, media=media)
        assert all(browser.each("td", "e.checkVisibility()")) == (media == "print")
