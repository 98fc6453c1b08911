# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""How findings are chosen, ranked and printed, on made-up recordings with known costs."""

import json
import os
import pathlib
import re
import shlex

import pytest
import runs
import stored
from followed import MS, SECOND, ethdev, lcore, plugin, port, recording, row, rx, tx
from runs import KEPT, NOON

ROOT = pathlib.Path(__file__).resolve().parents[3]
PACKETS = 10**6
HOSTILE = "/a'; touch x; '$(b)\n\x1b"
TUNING = {"online": "0-7", "node": {"0": "0-3", "1": "4-7"}, "cgroup_version": 2}


def work(busy, number=1, region=0, packets=PACKETS, **more):
    """An lcore on the CPU of its number, which is busy for so much of the second."""
    calls = packets // 32
    figures = row({int(busy * SECOND / calls): calls}, region, number, items=packets,
                  bursts=[32, calls])
    figures["events"][0]["items"] = packets
    return [lcore(number, **{"cpu": number, "received": packets, **more}), figures]


def stall(cause, ns, number=1, **more):
    return {"type": "stall", "lcore": number, "time_ns": NOON + 1000, "duration_ns": ns,
            "region": 0, "cause": cause, **more}


def noise(cause, ns, **more):
    return {"type": "noise", "lcore": 1, "cause": cause, "count": ns // 5000, "total_ns": ns,
            "longest_ns": 9000, **more}


def traffic(**counts):
    return ethdev(rx(PACKETS, region=0, size=512), tx(PACKETS), ports=[port(**counts)])


@pytest.fixture
def run(tmp_path):
    def write(*lines, regions=None, **tuning):
        path = recording(tmp_path / "a.jsonl", lines, regions=regions)
        header, *rest = map(json.loads, path.read_text().splitlines())
        return runs.write(path, [{**header, "stall_ns": 100_000, "tuning": {**TUNING, **tuning}},
                                 *rest])
    return write


@pytest.fixture
def found(pmu, run):
    return lambda *lines, **more: pmu.json("report", run(*lines, **more))["findings"]


def ids(findings):
    return [finding["id"] for finding in findings]


def test_a_healthy_run_says_so_in_one_line(pmu, run):
    path = run(*work(0.25), noise("interrupts", 3 * MS), stall("preempted", 300_000), traffic())
    report = pmu.json("report", path)
    assert report["findings"] == [] and report["lcores"][0]["headroom"] == pytest.approx(0.75)
    assert re.search(r"\n\nNo findings: .* headroom is 75.0%.\n\nCOST", pmu("report", path).stdout)


def test_headroom_leaves_out_what_was_taken_away(pmu, run):
    path = run(*work(0.25, off_cpu=500 * MS, asleep=100 * MS, own=50 * MS))
    assert pmu.json("report", path)["lcores"][0]["headroom"] == pytest.approx(0.3)


def test_the_five_costliest_are_given_in_order(found):
    findings = found(*work(0.1), *(stall(cause, ms * MS) for cause, ms in [
        ("preempted", 2), ("blocked", 200), ("code", 30), ("page-faults", 50), ("host", 8),
        ("stopped", 20), ("kernel", 3)]))
    assert [(one["id"], one["severity"], one["weight"]) for one in findings] == [
        ("blocking-call", "high", 0.2), ("page-faults", "medium", 0.05),
        ("slow-function", "medium", 0.03), ("stopped-process", "medium", 0.02),
        ("host-pauses", "low", 0.008)]
    assert findings[0]["cost"] == "20.0% of lcore 1's time."


def test_a_busy_lcore_has_its_loss_for_each_packet(found):
    first, = found(*work(0.6, off_cpu=200 * MS), stall("preempted", 200 * MS))
    assert first["cost"] == "20.0% of lcore 1's time, or 200 ns per packet."


def test_noise_counts_once_there_is_enough_of_it(found):
    first, = found(*work(0.1), noise("interrupts", 20 * MS, culprit="eth0-rx-3"),
                   irqs={"14": "0-3"})
    assert first["id"] == "interrupts-on-lcore" and "CPU 1: 14." in first["evidence"]
    assert "echo 0,2-7 >" in first["command"]


@pytest.mark.parametrize("pair_cost, wanted", [(0, ["system-calls"]), (2000, [])])
def test_the_reads_of_a_regions_counters_are_not_the_applications_calls(found, pair_cost, wanted):
    assert ids(found(*work(0.1, pair_cost=pair_cost), row({100: 10000}, region=1, lap=0), traffic(),
                     noise("kernel", 20 * MS, culprit="read"),
                     regions={0: "port0.rx0", 1: "classify"})) == wanted


def test_a_hung_lcore_that_shares_its_cpu_is_said_to_be_in_its_loop(found):
    first, = found(*work(0.1, state="hung", hang=800 * MS),
                   stall("preempted", 800 * MS, time_ns=NOON + 200 * MS, ongoing=True,
                         culprit="gzip", frames=[{"function": "spin"}, {"function": "main"}]))
    assert first["evidence"].endswith("preempted by gzip. It is in spin.")


def test_another_cpus_interrupts_are_no_devices(found):
    first, = found(*work(0.1), noise("interrupts", 20 * MS, culprit="IPI"))
    assert "Other CPUs send these" in first["advice"]


def test_a_stalls_drops_are_its_causes_and_outweigh_lost_time(found):
    findings = found(*work(0.1), *work(0.1, 2), stall("blocked", 200 * MS, 2),
                     stall("preempted", 5 * MS, culprit="backup", culprit_pid=812),
                     traffic(imissed=5000))
    assert ids(findings) == ["shared-cpu", "blocking-call"]
    assert "5000 packets dropped (0.498%)" in findings[0]["cost"]
    assert findings[0]["advice"].endswith("\ntaskset -a -p -c 0,3-7 812")
    assert "isolcpus=1-2 " in findings[0]["advice"]


def test_the_task_to_move_is_the_one_that_took_most(found):
    first, = found(*work(0.1), stall("preempted", 9 * MS, culprit="sh", culprit_pid=11),
                   *(stall("preempted", 5 * MS, culprit="sh", culprit_pid=10,
                           time_ns=NOON + i * 100 * MS) for i in range(1, 4)))
    assert first["command"].endswith(" 10")


def test_a_culprit_is_named_though_most_stalls_have_none(found):
    first, = found(*work(0.1), stall("preempted", 90 * MS), stall("preempted", MS, culprit="cron"))
    assert first["text"] == "Lcore 1 shares its CPU with cron and other tasks."


def test_saturation_is_high_only_with_drops_and_follows_its_causes(found):
    assert [(one["id"], one["severity"]) for one in found(*work(0.99), traffic())] == [
        ("saturated", "medium")]
    first, = found(*work(0.99), traffic(imissed=PACKETS))
    assert (first["id"], first["severity"]) == ("saturated", "high") and "(50%)" in first["cost"]
    assert ids(found(*work(0.99), traffic(imissed=PACKETS, node=1))) == ["remote-numa", "saturated"]


def test_saturation_costs_the_lcores_whole_packet_and_not_a_regions(found):
    queue, figures = work(0.96)
    figures["events"][0]["inner"] = 700 * MS
    inner = row({700: PACKETS}, region=1, lap=0)
    first, = found(queue, figures, inner, traffic(), regions={0: "port0.rx0", 1: "classify"})
    assert first["cost"].startswith("960 ns per packet")
    assert first["evidence"].endswith("The largest part of its work is classify.")


def test_a_packet_that_comes_back_from_a_device_counts_once(found):
    def pair(make):
        return make(PACKETS, device="crypto_null0", region=1)

    first, = found(*work(0.96), row({300: PACKETS}, region=1, lap=0), traffic(),
                   plugin("crypto", pair(tx), pair(rx)), regions={0: "port0.rx0", 1: "crypto0.qp0"})
    assert first["cost"].startswith("960 ns per packet")


@pytest.mark.parametrize("timed, words", [(None, "without --exact"), (500, "record -p PID")])
def test_only_a_run_that_timed_its_calls_is_told_not_to(found, timed, words):
    first = found(lcore(own=200 * MS), row({800: PACKETS}, timed=timed), traffic())[0]
    assert first["id"] == "measuring-cost" and words in first["advice"]


def test_a_rival_with_the_lcores_own_name_is_another(found):
    first, = found(*work(0.1), stall("preempted", 90 * MS, culprit="worker"))
    assert first["text"] == "Lcore 1 shares its CPU with another worker."


def test_an_lcore_that_only_drained_its_queues_is_not_judged(pmu, run):
    def report(**more):
        main = lcore(0, **{"state": "stopped", "elapsed": 11 * MS, "followed": 11 * MS,
                           "received": 0, "unexplained": 10 * MS, **more})
        path = run(main, stall("code", 10 * MS, 0, culprit="rte_delay_us_block"), *work(0.25))
        return ids(pmu.json("report", path)["findings"]), pmu("report", path).stdout

    findings, text = report()
    assert findings == [] and re.search(r"^  0 .* only drained its queues, for 11.0 ms", text, re.M)
    assert report(state="running")[0] == report(elapsed=SECOND // 2)[0] == ["slow-function"]


def test_a_guests_full_queue_has_its_name_and_is_among_the_drops(pmu, run):
    path = run(*work(0.5), ethdev(rx(PACKETS, region=0)), plugin("vhost", tx(
        PACKETS // 4, 3 * PACKETS // 4, device="/run/vm0.sock", alias="vm0", region=1)),
        regions={0: "port0.rx0", 1: "vhost0.tx0"})
    text = " ".join(pmu("report", path).stdout.split())
    assert "Tx queue 0 of vm0 fills up. Cost: 750k packets dropped" in text
    assert "refused 750000 offers of a packet, most of them at vm0." in text


@pytest.mark.parametrize("told, is_warned", [(0, True), (99, False)])
def test_unlisted_stalls_are_a_warning_only_if_the_sums_lack_them(pmu, run, told, is_warned):
    first, figures = work(0.1)
    path = run(first, {**figures, "stalls": 99}, *(
        stall("preempted", MS, time_ns=NOON + 2 * i * MS) for i in range(told)))
    assert ("stalls-unlisted" in pmu.json("report", path)["warning_ids"]) == is_warned


@pytest.mark.parametrize("zeros, has_percentiles", [(5, True), (600, False), (50, False)])
def test_bursts_too_short_to_time_have_no_percentiles(pmu, run, zeros, has_percentiles):
    path = run(lcore(), row({0: zeros, 40: 1000 - zeros}), traffic())
    report = pmu.json("report", path)
    time = report["regions"][0]["events"]["tsc"]
    assert {time[key] for key in ("p50", "p99", "p999", "quiet_p50")} == {
        40 if has_percentiles else None}
    assert time["max"] == 40 and ("calls-too-short" in report["warning_ids"]) != has_percentiles
    pmu("diff", "--metric", "p50", path, path, status=0 if has_percentiles else 2)


def test_drops_that_nothing_explains_have_a_finding_of_their_own(found):
    assert ids(found(*work(0.1), traffic(imissed=9))) == ["rx-missed"]
    assert ids(found(*work(0.1), traffic(ierrors=9))) == ["port-errors"]
    assert ids(found(*work(0.1), traffic(rx_nombuf=9, imissed=9))) == ["mbufs-exhausted"]


def pipeline(*more, waits=0.5, **taker):
    """Lcore 1 waits on ring a, which lcore 2 empties, and the pool has run out meanwhile."""
    return [*work(0.1, unexplained=int(waits * SECOND)), *work(**taker, number=2, region=1), *more,
            plugin("ring", tx(PACKETS, 50 * PACKETS, device="a", region=1),
                   rx(PACKETS, device="a", lcore=2, region=1),
                   mempools=[{"name": "pool", "size": 1023, "least_free": 0}]),
            ethdev(rx(PACKETS, region=0), tx(PACKETS, lcore=2), ports=[port(imissed=700)])]


@pytest.mark.parametrize("lines, wanted", [
    (pipeline(busy=0.99), ["ring-full"]),
    (pipeline(stall("blocked", 600 * MS, 2), busy=0.39, off_cpu=600 * MS), ["blocking-call"]),
    (pipeline(stall("blocked", 120 * MS, 2), busy=0.87, off_cpu=120 * MS, waits=0.85),
     ["ring-full", "blocking-call"])])
def test_a_chain_of_symptoms_is_one_finding(found, lines, wanted):
    findings = found(*lines, regions={0: "port0.rx0", 1: "ring.a"})
    assert ids(findings) == wanted and "700 packets dropped" in findings[0]["cost"]
    assert "Mempool pool ran out." in findings[0]["evidence"]


def test_short_stalls_whose_code_was_not_seen_join_those_whose_was(found):
    first, = found(*work(0.1), *[stall("code", MS // 2, culprit="age")] * 10,
                   *[stall("unknown", MS // 2)] * 30)
    assert (first["id"], first["weight"]) == ("slow-function", 0.02)


def test_a_warning_that_a_finding_covers_is_only_in_json(pmu, run):
    path = run(*work(0.1), plugin("ring", mempools=[{"name": "p", "size": 999, "least_free": 0}]))
    assert "mempool-exhausted" in pmu.json("report", path)["warning_ids"]
    assert pmu("report", path).stdout.count("ran out") == 1
    assert "WARNINGS" not in pmu("report", "--all", path).stdout


@pytest.mark.parametrize("wanted, ailing, mended", [
    ("slow-clock", {"governor": {"powersave": "0-7"}, "clock_percent": {"40": "0-7"}},
     {"governor": {"powersave": "0-7"}, "clock_percent": {"40": "0,3-7", "100": "1-2"}}),
    ("smt-sibling", {"core": {"1": "1-2"}}, {"core": {"1": "1,5", "2": "2,6"}})])
def test_the_machines_set_up_is_judged_for_the_lcores_cpus(found, wanted, ailing, mended):
    lines = [*work(0.95), *work(0.95, 2)]
    assert ids(found(*lines, **ailing)) == [wanted, "saturated"]
    assert ids(found(*lines, **mended)) == ["saturated"]


def test_a_small_quota_explains_what_the_library_took_for_preemption(found):
    first, = found(*work(0.1), stall("preempted", 500 * MS), quota_percent=50,
                   quota_cgroup="/pod", cgroup_version=1)
    assert first["id"] == "cpu-quota"
    assert first["command"] == "echo -1 >'/sys/fs/cgroup/cpu/pod/cpu.cfs_quota_us'"


def test_a_name_in_a_command_stays_one_word(pmu, run):
    path = run(*work(0.1), stall("throttled", 50 * MS, culprit=HOSTILE))
    command = pmu.json("report", path)["findings"][0]["command"]
    assert shlex.split(command) == [
        "echo", "max", ">/sys/fs/cgroup/a'; touch x; '$(b)\\x0a\\x1b/cpu.max"]
    text = pmu("report", path).stdout
    assert f"  {command}\n" in text and "\x1b" not in text


@pytest.mark.parametrize("tuning", [
    {"online": 7}, {"online": "9-1,x"}, {"online": "0-99999999999999999999"}, {"node": ["0"]},
    {"node": {"": "1", "9" * 30: "1"}}, {"irqs": {"x": None}}, {"clock_percent": {"0": "1"}},
    {"quota_percent": "x", "quota_cgroup": 3}])
def test_a_damaged_set_up_spoils_no_finding(found, tuning):
    assert "shared-cpu" in ids(found(*work(0.1), stall("preempted", 50 * MS), **tuning))


def test_an_old_recording_is_given_no_cause_that_it_lacks(pmu):
    findings = pmu.json("report", KEPT / "ethdev/ports.jsonl")["findings"]
    assert ids(findings) == ["unexplained-stalls", "mbufs-exhausted"]
    assert "lost its CPU" in findings[0]["evidence"] and "7 mbufs" in findings[1]["cost"]


def test_root_is_advised_only_where_the_observer_lacked_privilege(found):
    lines = [*work(0.1), stall("unknown", 50 * MS)]
    assert found(*lines)[0]["advice"].startswith("Record it with closer looks:")
    lines.append({"type": "note", "id": "privilege", "text": "Root would see more."})
    assert found(*lines)[0]["advice"].startswith("Record it with closer looks, and as root:")


def test_a_recording_has_this_machines_set_up(pmu, build, tmp_path):
    report = pmu.json("report", runs.known(build, tmp_path, record=True))
    tuning = report["processes"][0]["tuning"]
    assert tuning["online"] == pathlib.Path("/sys/devices/system/cpu/online").read_text().strip()
    for own in report["lcores"]:
        if own["cpu"] is not None and own["tuning"]["node"] is not None:
            assert os.path.exists(
                f"/sys/devices/system/cpu/cpu{own['cpu']}/node{own['tuning']['node']}")


def test_the_set_up_outlasts_folding(pmu, build, tmp_path):
    (first, *rest), _ = stored.run(400, seconds=600)
    header, names = first.split("\n", 1)
    first = json.dumps({**json.loads(header), "tuning": TUNING}) + "\n" + names
    stored.write(build, tmp_path, [first, *rest], age="1d")
    for part in [tmp_path / "pmu-summary.jsonl.gz", *tmp_path.glob("*.jsonl")]:
        assert pmu.json("report", part)["processes"][0]["tuning"] == TUNING


def test_sixty_four_ailing_lcores_fit_two_screens(pmu, run):
    lcores = range(1, 65)
    causes = ["preempted", "blocked", "code", "page-faults", "kernel", "host"]
    path = run(*(line for n in lcores for line in work(n / 100, n, n - 1)),
               *(stall(causes[n % 6], n * MS, n, culprit=f"c{n}") for n in lcores),
               ethdev(*(rx(PACKETS, n, f"net{n}", lcore=n, region=n - 1) for n in lcores),
                      ports=[port(n, f"net{n}", n, imissed=n) for n in lcores]),
               regions={n - 1: f"port{n}.rx0" for n in lcores})
    brief, whole = pmu("report", path).stdout, pmu("report", "--all", path).stdout
    assert len(brief.splitlines()) <= 90 and max(map(len, brief.splitlines())) <= 100
    assert re.findall(r"^[A-Z]{4,}", brief, re.M) == ["FINDINGS", "COST", "LCORES", "STALLS",
                                                      "DROPS"]
    assert "port64.rx0" in brief and "58 of the 64 lcores" in " ".join(brief.split())
    assert len(re.findall(r"^  \d+ +\d+ worker", whole, re.M)) == 64


def test_the_manual_lists_every_rule():
    table = (ROOT / "app/pmu/findings/findings.c").read_text()
    assert re.findall(r'\{ "([a-z-]+)", judge_', table) == re.findall(
        r"^\| `([a-z]+-[a-z-]+|saturated|mispredicting)` \|",
        (ROOT / "doc/findings.md").read_text(), re.M)
