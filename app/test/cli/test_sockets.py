# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""The sockets' sets on each server's sysfs, and their figures in made-up recordings."""

import csv
import json
import re

import followed
import pytest
import runs
import servers
import stored
from browsing import Browser, chromium
from followed import SECOND, ethdev, rx, tx
from runs import one
from test_findings import PACKETS, work
from test_top import series

RAPL = {"rapl_package": 2, "rapl_dram": 3}
SKYLAKE = {"imc_read": 0x0304, "imc_write": 0x0c04, "iio_write": 0x70f0_0000_0183,
           "iio_read": 0x70f0_0000_0483, "cha_write_hit": (0x1435, 0x49033 << 32),
           "cha_write_miss": (0x2435, 0x49033 << 32), **RAPL}
LATER = {"iio_write": 0x7_0ff0_0000_0183, "iio_read": 0x7_0ff0_0000_0483,
         "cha_write_hit": 0xcc43fd_0000_0435, "cha_write_miss": 0xcc43fe_0000_0435,
         "cha_read_hit": 0xc8f3fd_0000_0435, "cha_read_miss": 0xc8f3fe_0000_0435, **RAPL}
SAPPHIRE = {"imc_read": 0xcf05, "imc_write": 0xf005, **LATER}
ZEN = {"umc_read": 0x10a, "umc_write": 0x20a, "rapl_package": 2}
UNITS = [0x8_0000_001f, 0x8_0000_005f, 0x8_0000_009f, 0x8_0000_00df,
         0x9_0000_001f, 0x9_0000_005f, 0x9_0000_009f, 0x9_0000_00df]
CMN = {"cmn_write": 0x5000a, "cmn_read": 0x4000a}
# Each event's config, or that and its config1.
ENCODINGS = {
    "skylake": SKYLAKE, "cascadelake": SKYLAKE, "sapphire": SAPPHIRE, "emerald": SAPPHIRE,
    "icelake": {"imc_read": 0x0f04, "imc_write": 0x3004, **LATER},
    "granite": {"imc_read_sch0": 0xcf05, "imc_read_sch1": 0xcf06, "imc_write_sch0": 0xf005,
                "imc_write_sch1": 0xf006, **LATER},
    "zen4": {**ZEN, **{f"df_{way}_local{i}": unit | umask for i, unit in enumerate(UNITS[:4])
                       for way, umask in (("read", 0x700fe00), ("write", 0x700ff00))}},
    "zen5": {**ZEN, **{f"df_{way}{i}": unit | umask for i, unit in enumerate(UNITS)
                       for way, umask in (("read", 0xf00fe00), ("write", 0xf00ff00))}},
    "cmn": {"cmn_memory": 0xd0005, **CMN},
    "cmn-hns": {"cmn_memory": 0x80d0200, **CMN},
}


def socket_sets(pmu, env):
    return {row["name"]: row for row in pmu.json("list", "@", env=env)["sets"]
            if row["name"] in ("@memory", "@io", "@energy")}


@pytest.mark.parametrize("server", servers.SERVERS)
def test_every_event_has_the_vendors_encoding(pmu, tmp_path, server):
    env, found = servers.write(server, tmp_path), {}
    for row in socket_sets(pmu, env).values():
        for item in re.findall(r"\w+/[^/]*/", row["events"]):
            event = pmu.json("encode", item, env=env)
            config, config1 = int(event["config"], 16), int(event["config1"], 16)
            found[event["name"]] = (config, config1) if config1 else config
    assert found == ENCODINGS[server]


def test_raw_codes_are_not_tried_on_a_cpu_that_is_not_known(pmu, tmp_path):
    env = {**servers.write("sapphire", tmp_path), "RTE_PMU_CPUID": "GenuineIntel-19-1-0"}
    sets = socket_sets(pmu, env)
    assert sets["@io"]["events"] == "" and "Skylake to Granite Rapids" in sets["@io"]["reason"]
    assert "cas_count_read" in sets["@memory"]["events"]


def count(name, amount, socket=0, running=1, seconds=1, scale=None, **more):
    kind = ("@energy" if name.startswith("rapl") else "" if "/" in name else
            "@memory" if re.match("imc|umc|cmn_memory", name) else "@io")
    scale = scale or (2**-14 if "imc" in name else 2**-32 if "rapl" in name else 1.0)
    return {"socket": socket, "cpu": 90, "set": kind, "name": name, "unit": "", "scale": scale,
            "count": amount, "span_ns": seconds * SECOND, "enabled_ns": 4 * seconds * SECOND,
            "running_ns": int(4 * running * seconds * SECOND), **more}


def line(*counts, **amounts):
    return {"type": "sockets",
            "counts": [*counts, *(count(name, amount) for name, amount in amounts.items())]}


def second(*counts, packets=PACKETS, size=512, **amounts):
    return [*work(0.25, packets=packets), line(*counts, **amounts),
            ethdev(rx(packets, region=0, size=size), tx(packets))]


def record(path, *intervals, start=0, **header):
    lines = [json.loads(text) for text in
             followed.recording(path, *intervals).read_text().splitlines()]
    lines[0].update(header)
    for own in lines:
        own.update({key: own[key] + int(start * SECOND)
                    for key in ("time_ns", "start_ns", "end_ns") if key in own})
    return runs.write(path, lines)


def values(report, key, socket=0):
    return {row["name"]: row[key] for row in report["sockets"]
            if row["socket"] == socket and row[key] is not None}


@pytest.fixture
def report(pmu, tmp_path):
    return lambda *intervals, words=(): pmu.json(
        "report", *words, record(tmp_path / "a.jsonl", *intervals))


def fabric(name, units):
    return {f"df_{way}{name}{i}": (i + 1) * size for i in range(units)
            for way, size in (("read", 10), ("write", 100))}


@pytest.mark.parametrize("counts, totals", [
    ({"imc_read": 1000, "imc_write": 500},
     {"memory_read_bytes": 64000, "memory_write_bytes": 32000, "memory_bytes": 96000}),
    ({"imc_read_sch0": 1, "imc_read_sch1": 20, "imc_write_sch0": 300, "imc_write_sch1": 4000},
     {"memory_read_bytes": 1344, "memory_write_bytes": 275200, "memory_bytes": 276544}),
    ({"umc_read": 7, "umc_write": 3},
     {"memory_read_bytes": 448, "memory_write_bytes": 192, "memory_bytes": 640}),
    ({"cmn_memory": 5, "cmn_write": 3, "cmn_read": 2},
     {"memory_bytes": 320, "pcie_write_bytes": 96, "pcie_read_bytes": 64}),
    ({"iio_write": 25, "iio_read": 11, "cha_write_hit": 30, "cha_write_miss": 10,
      "cha_read_hit": 90, "cha_read_miss": 20},
     {"pcie_write_bytes": 100, "pcie_read_bytes": 44, "ddio_write_hits": 30,
      "ddio_write_misses": 10, "ddio_read_hits": 90, "ddio_read_misses": 20}),
    (fabric("_local", 4), {"pcie_write_bytes": 64000, "pcie_read_bytes": 6400}),
    (fabric("", 8), {"pcie_write_bytes": 230400, "pcie_read_bytes": 23040}),
    ({"rapl_package": 150 << 32, "rapl_dram": 1 << 31},
     {"package_joules": 150, "dram_joules": 0.5})])
def test_formulas_match_worked_numbers(report, counts, totals):
    got = report(second(**counts), second(**counts))
    assert values(got, "per_second") == pytest.approx(totals)
    assert values(got, "total") == pytest.approx({key: 2 * n for key, n in totals.items()})
    assert values(got, "per_item") == pytest.approx({key: n / PACKETS for key, n in totals.items()})
    assert values(got, "share") == pytest.approx(
        {"ddio_write_miss_ratio": 1 / 4, "ddio_read_miss_ratio": 2 / 11}
        if "iio_read" in counts else {})
    assert got["warning_ids"] == ["metric-caveat"] * bool({"cmn_memory", "df_read_local0"} &
                                                          set(counts))


def test_sockets_add_up_and_a_filter_of_lcores_leaves_them_all_the_packets(report):
    lines = second(count("umc_read", 3 * PACKETS, 1), count("umc_write", 1, 1),
                   count("msr/smi/", 5, 1), umc_read=PACKETS, umc_write=1)
    for words in ([], ["--lcore=5"]):
        got = report(lines, words=words)
        assert [values(got, "per_item", socket)["memory_read_bytes"]
                for socket in (0, 1, None)] == [64, 192, 256]
        assert "msr/smi/" not in values(got, "total", None)


def test_without_queues_the_packets_are_those_of_the_region_with_most(pmu, tmp_path):
    path = followed.recording(
        tmp_path / "a.jsonl", [*work(0.2, packets=3200), work(0.1, region=1, packets=320)[1],
                               *work(0.2, 2, packets=3200), line(umc_read=6400, umc_write=1)],
        regions={0: "parse", 1: "slow path"})
    assert values(pmu.json("report", path), "per_item")["memory_read_bytes"] == 64
    assert values(pmu.json("report", "--lcore=1", path), "per_item") == {}


def test_an_event_that_took_turns_is_named_and_marked_and_one_with_none_is_unknown(pmu, tmp_path):
    path = record(tmp_path / "a.jsonl", second(
        count("cha_write_hit", 100, running=0.25), count("cha_write_miss", 0, running=0),
        count("cha/event=1/", 0, running=0), iio_write=1, iio_read=1))
    got = pmu.json("report", path)
    assert values(got, "total") == {"pcie_write_bytes": 4, "pcie_read_bytes": 4,
                                    "ddio_write_hits": 400}
    assert [(row["name"], row["coverage"]) for row in got["sockets"] if row["estimate"]] == [
        ("ddio_write_hits", 0.25), ("cha/event=1/", 0)]
    assert runs.warns(got, "@io and cha/event=1/ did not fit")
    assert re.search(r"ddio_write_hits .* 400  estimate, from 25.0% of", pmu("report", path).stdout)
    found = series(pmu("top", "--format=prometheus", path).stdout)
    assert {key.split("{")[0] for key in found if "ddio" in key} == {"socket_events_estimate"}


def test_energy_that_stays_at_zero_is_no_figure(report):
    got = report(second(rapl_package=1 << 32, rapl_dram=0))
    assert values(got, "total") == {"package_joules": 1} and runs.warns(got, "rapl_dram stayed")


def test_an_lcore_on_the_counters_cpu_is_told(report):
    assert report(second(count("msr/smi/", 1, cpu=1)))["warning_ids"] == ["socket-read-on-lcore"]


@pytest.mark.parametrize("start, host, seconds", [
    (0, "a", 3), (0.5, "a", 3.5), (2, "a", 5), (10, "a", 6), (0, "b", 3)])
def test_processes_that_shared_a_socket_count_it_once(pmu, tmp_path, start, host, seconds):
    lines = [second(umc_read=PACKETS, umc_write=1)] * 3
    record(tmp_path / "a.jsonl", *lines, host="a")
    record(tmp_path / "b.jsonl", *lines, start=start, pid=8, host=host)
    rows = [row for row in pmu.json("report", tmp_path)["sockets"]
            if row["name"] == "memory_read_bytes"]
    assert [(row["total"], row["per_second"], row["per_item"]) for row in rows] == [
        pytest.approx((64 * PACKETS * seconds, 64 * PACKETS, 64 * seconds / (6 / len(rows))))
    ] * len({"a", host})
    if (start, host) == (0, "a"):
        assert values(pmu.json("top", "--once", tmp_path), "per_item")["memory_read_bytes"] == 32
        found = series(pmu("top", "--format=prometheus", tmp_path).stdout)
        assert [value for key, value in found.items() if "read_bytes" in key] == [192 * PACKETS]


def test_folding_keeps_the_totals_and_the_reasons(pmu, build, tmp_path):
    batches, items = stored.run(400, buckets=200)
    own = stored.text_of([line(count("umc_read", 9, 1), count("umc_write", 9, 1, running=0.5),
                               {"error": "@io: none."}, rapl_package=1 << 32)])
    for i, batch in enumerate(batches[1:-1], 1):
        first, rest = batch.split("\n", 1)
        interval = json.loads(first)
        batches[i] = stored.text_of([{**interval, "lines": interval["lines"] + 1}]) + own + rest
    stored.write(build, tmp_path, batches, size="256K")
    folded = pmu.json("report", tmp_path / "pmu-summary.jsonl.gz")
    assert 0 < values(folded, "total")["package_joules"] < 400 and runs.warns(folded, "@io: none")
    got = pmu.json("report", tmp_path)
    assert values(got, "total") == {"package_joules": 400}
    assert "not-folded" not in got["warning_ids"]
    assert values(got, "per_item")["package_joules"] == pytest.approx(400 / sum(items))
    assert values(got, "per_second", 1) == {
        "memory_read_bytes": 576, "memory_write_bytes": 1152, "memory_bytes": 1728}


def test_from_and_to_cut_the_counts_and_the_packets_alike(report):
    got = report(second(umc_read=1, umc_write=1), second(packets=3200, umc_read=6400, umc_write=1),
                 words=["--from=1s"])
    assert values(got, "per_item")["memory_read_bytes"] == 128


@pytest.mark.parametrize("damage", [{"socket": -1}, {"scale": 0}, {"count": -1}, {"name": 5}])
def test_a_damaged_count_is_left_out(report, damage):
    got = report(second({**count("msr/smi/", 5), **damage}))
    assert got["sockets"] == [] and got["warning_ids"] == ["lines-damaged"]


BUSY = {"umc_read": 2 * PACKETS, "umc_write": PACKETS, "cha_write_hit": 3 * PACKETS,
        "cha_write_miss": PACKETS // 10}
ODD = "a/<b>\x1b\"=/"


def test_text_and_csv_say_whose_the_figures_are(pmu, tmp_path):
    path = record(tmp_path / "a.jsonl", second(count(ODD, 7, unit="MiB"), **BUSY))
    for words in (["report"], ["report", "--all"], ["top", "--once"]):
        text = pmu(*words, path).stdout
        assert re.search(r"WHOLE SOCKETS +per second per packet +in all\nsocket 0\n"
                         r"  memory_read_bytes +128M +128 +128M\n", text)
        assert re.search(r"ddio_write_miss_ratio +3.2%\n", text) and "\\x1b\"=/ (MiB)" in text
        assert "every program and device of a socket" in text
    rows = list(csv.DictReader(pmu("report", "--format=csv", path).stdout.splitlines()))
    row = one(rows, kind="socket", event="memory_write_bytes")
    assert [row[key] for key in ("socket", "unit", "per_second", "per_item", "estimate")] == [
        "0", "bytes", "64000000", "64", "false"]
    assert float(one(rows, event="ddio_write_miss_ratio")["value"]) == pytest.approx(1 / 31)


def test_the_page_has_the_figures(pmu, tmp_path):
    page = tmp_path / "a.html"
    page.write_text(pmu("report", "--format=html", record(
        tmp_path / "a.jsonl", second(count(ODD, 7, running=0.5), **BUSY))).stdout)
    with chromium() as driver:
        if driver is None:
            pytest.skip("selenium, chromium or its driver is not installed")
        browser = Browser(driver)
        browser.open(page)
        rows = browser.rows("socket-list")
        assert "every program and device" in browser.text("#sockets")
    assert rows[0] == ["memory read bytes", "0", "128M", "128", "128M", "-", "-"]
    assert rows[-1] == ['a/<b>\\x1b"=/', "0", "14", "1.4e-5", "14", "-", "50.0%"]


def test_diff_shows_the_change_per_packet_and_judges_nothing_by_it(pmu, tmp_path):
    before = record(tmp_path / "a.jsonl", second(rapl_package=1 << 32, **BUSY))
    after = record(tmp_path / "b.jsonl", second(**{**BUSY, "umc_read": 3 * PACKETS}), start=9)
    got = pmu.json("diff", "--fail-above=5", before, after)
    reads = got["sockets"]["memory_read_bytes"]
    assert (reads["baseline"]["per_item"], reads["candidate"]["per_item"], reads["change"]) == (
        128, 192, 0.5)
    assert got["verdict"] == "pass" and runs.warns(got, "the sockets' package_joules")
    text = pmu("diff", before, after).stdout
    assert re.search(r"Whole sockets.*\n  memory_read_bytes +128 +192 +\+50.0%", text)
    assert re.search(r"ddio_write_miss_ratio +3.2% +3.2% ", text)
    assert "memory_read_bytes ` | 128 | 192 | +50.0%" in pmu(
        "diff", "--format=markdown", before, after).stdout


def test_writes_that_miss_the_cache_are_a_finding_with_their_cure(report):
    finding, = report(second(size=4096, **{**BUSY, "cha_write_miss": 2 * PACKETS}))["findings"]
    assert (finding["id"], finding["lcores"]) == ("ddio-misses", [1])
    assert "socket 0" in finding["text"] and "2 missed lines per packet" in finding["cost"]
    assert all(words in finding["evidence"] for words in (
        "40.0% of", "all its devices", "192 bytes per packet", "4096 descriptors", "8 MiB"))
    assert "fewer descriptors" in finding["advice"]


@pytest.mark.parametrize("hits, misses", [(20 * PACKETS, 2 * PACKETS), (1000, 9000), (0, 0)])
def test_a_low_ratio_or_another_devices_few_misses_are_no_finding(report, hits, misses):
    assert report(second(cha_write_hit=hits, cha_write_miss=misses))["findings"] == []
