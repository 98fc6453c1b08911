# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""What each output makes of the plugin's lcores, estimates, queues and drops."""

import csv
import json
import pathlib
import random
import re
import socket
import tempfile
import threading

import pytest
import runs
from followed import (BASIC, FIRST_EXTRA_ID, MS, SECOND, ethdev, lcore, port, recording, row, rx,
                      slow, tx)
from runs import NOON, one


@pytest.fixture
def run(tmp_path):
    return lambda *intervals, **more: recording(tmp_path / "a.jsonl", *intervals, **more)


@pytest.fixture(params=["report", "top"])
def view(request, pmu, run):
    return lambda *intervals, **more: pmu.json(request.param, run(*intervals, **more))


def series(pmu, path):
    found = re.findall(r'^dpdk_pmu_(\w+){app="app",pid="7",?(.*)} (\S+)$',
                       pmu("top", "--format=prometheus", path).stdout, re.M)
    assert len({(name, labels) for name, labels, _ in found}) == len(found)
    return {f"{name}{{{labels}}}": float(value) for name, labels, value in found}


def said(done):
    return " ".join(done.stdout.split())


def test_an_lcores_time_is_divided(view):
    found = one(view([lcore(off_cpu=300 * MS, asleep=100 * MS, unexplained=50 * MS, own=10 * MS),
                      row({1000: 400_000})])["lcores"])
    assert found["time_shares"] == pytest.approx({
        "work": 0.4, "idle": 0.24, "asleep": 0.1, "off_cpu": 0.2, "unexplained": 0.05, "own": 0.01})
    assert [found[key] for key in ("cpu", "thread", "state", "busy_share", "off_cpu_ns",
                                   "overhead_share")] == [3, "worker", "running", 0.4, 3e8, 0.01]


def test_what_no_plugin_has_said_of_an_lcore_is_null(view):
    found = one(view([{"type": "lcore", "lcore": 1, "elapsed": SECOND}, row({1000: 9})])["lcores"])
    assert {found[key] for key in ("cpu", "thread", "state", "off_cpu_ns", "overhead_share",
                                   "time_shares", "hang_ns")} == {None}


def test_a_region_inside_a_burst_is_counted_once(view):
    found = view([lcore(), row({1000: 900_000}, inner=600 * MS), row({1000: 600_000}, 1, lap=0)],
                 regions={0: "port0.rx0", 1: "mine"})
    assert [entry["busy_share"] for entry in found["regions"]] == pytest.approx([0.3, 0.6])
    assert one(found["lcores"])["busy_share"] == pytest.approx(0.9)


def test_no_lcores_shares_add_up_to_over_the_whole(view):
    rng = random.Random(1)
    lines = []
    for number in range(100):
        lines += [lcore(number, **{key: rng.randrange(400 * MS) for key in (
            "off_cpu", "asleep", "unexplained", "own")})]
        lines += [row({1000: rng.randrange(1, 600_000)}, region, number, lap)
                  for region, lap in enumerate((1, 1, 0, 0))]
    found = view(lines, regions={0: "port0.rx0", 1: "port0.rx1", 2: "mine", 3: "lap"})
    for entry in found["lcores"]:
        shares = entry["time_shares"]
        assert min(shares.values()) >= 0 and sum(shares.values()) == pytest.approx(1)
        assert entry["busy_share"] == pytest.approx(shares["work"])
        assert sum(one(found["regions"], lcore=entry["lcore"], name=name)["busy_share"]
                   for name in ("port0.rx0", "port0.rx1")) <= shares["work"] + 1e-9


@pytest.mark.parametrize("lines, known", [
    ([lcore(received=0, unseen=900), row({1000: 900}, idle_calls=0), ethdev(tx(900))], False),
    ([lcore(received=1000, unseen=900), row({1000: 900}), ethdev(rx(1000), tx(900))], False),
    ([lcore(received=0)], False),
    ([lcore(received=1000, unseen=3), row({1000: 900}), ethdev(rx(1000), tx(3))], True),
    ([lcore(received=0), row({0: 0})], True),
    ([lcore(received=0, unseen=900), row({1000: 900}), row({1000: 5000}, 1, lap=0)], True),
], ids=["fed by a ring", "fed by a ring, and polls", "never polls", "a sink", "idle",
        "its own regions see it"])
def test_the_busy_share_is_unknown_where_the_input_is_not_seen(view, lines, known):
    found = view(lines, regions={0: "port0.tx0", 1: "mine"})
    entry = one(found["lcores"])
    assert (entry["busy_share"] is not None, entry["time_shares"]["idle"] is not None,
            "input-unseen" not in found["warning_ids"]) == (known,) * 3


def hung(ms):
    return lcore(state="hung", received=0, unexplained=SECOND, hang=ms * MS, hang_off_cpu=MS,
                 hang_region=FIRST_EXTRA_ID)


HANG = [[lcore(), row({1000: 9}, FIRST_EXTRA_ID)], [hung(1200)], [hung(2200)]]
HANG_REGIONS = {FIRST_EXTRA_ID: "port0.rx0"}


def test_a_hang_is_in_every_output_while_it_lasts(pmu, run):
    path = run(*HANG, regions=HANG_REGIONS)
    report = pmu.json("report", path)
    assert one(report["slow_calls"]).items() >= {
        "ongoing": True, "duration_ns": 2.2e9, "off_cpu_ns": MS, "region": "port0.rx0",
        "time_ns": NOON + 800 * MS}.items()
    assert report["warning_ids"] == ["hung-lcore"] and "2.200 s" in report["warnings"][0]
    assert pmu.json("report", "--from=1s", path)["warning_ids"] == ["hung-lcore"]
    assert "STILL HUNG" in pmu("report", path).stdout
    assert "STILL HUNG" in pmu("report", "--format=html", path).stdout
    assert "HUNG for 2.20 s" in pmu("top", path).stdout
    assert "busy|preempted|ongoing" in pmu("export", "--format=csv", path).stdout
    found = series(pmu, path)
    assert found['lcore_state{lcore="1",state="hung"}'] == 1
    assert found['lcore_hang_seconds{lcore="1"}'] == 2.2


@pytest.mark.parametrize("state, calls", [("running", [slow(0, 2500 * MS, off_cpu=MS)]),
                                          ("stopped", [])])
def test_a_hang_that_has_ended_is_not_listed_as_one(pmu, run, state, calls):
    path = run(*HANG, [lcore(state=state), row({1000: 9}, FIRST_EXTRA_ID, slow=calls)],
               regions=HANG_REGIONS)
    report = pmu.json("report", path)
    assert [(call["ongoing"], call["off_cpu_ns"]) for call in report["slow_calls"]] == [
        (False, MS)] * len(calls)
    assert report["warnings"] == [] and series(pmu, path)['lcore_hang_seconds{lcore="1"}'] == 0
    cut = pmu.json("report", "--to=3s", path)
    assert one(cut["slow_calls"])["ongoing"] == (not calls) and "hung-lcore" in cut["warning_ids"]


def test_top_sees_a_hang_through_telemetry_and_asks_only_for_regions_in_use(pmu):
    asked = []

    def answer(command, first=0, *_):
        looks = asked.count("/pmu/info")
        ids = range(int(first), min(int(first) + 56, FIRST_EXTRA_ID + 1))
        own = lcore(state="hung", hang=5 * SECOND, hang_region=FIRST_EXTRA_ID, **{
            "elapsed": looks * 10 * SECOND, "followed": looks * 10 * SECOND,
            "unexplained": (looks - 1) * 5 * SECOND})
        return {
            "/pmu/info": {"version": 1, "pid": 7, "tsc_hz": SECOND, "lcores": [1]},
            "/pmu/regions": {"names": ["port0.rx0" * (i == FIRST_EXTRA_ID) for i in ids],
                             "next": ids.stop * (FIRST_EXTRA_ID not in ids)},
            "/pmu/figures": {"name": "port0.rx0", "spans": 3, "lcores": [1]},
            "/pmu/row": {"row": [json.dumps(row({1000: looks * 10**6}))]},
            "/pmu/lcore": {"lcore": [json.dumps(own)]},
            "/ethdev/list": [0], "/ethdev/stats": {}, "/ethdev/info": {"name": "net_a"},
        }.get(command)

    def serve():
        with server.accept()[0] as client:
            client.send(b'{"version":"DPDK","pid":7,"max_output_len":16384}')
            while question := client.recv(1024).decode():
                command, *words = question.split(",")
                asked.append(command)
                client.send(json.dumps({command: answer(command, *words)}).encode())

    with tempfile.TemporaryDirectory() as runtime, \
            socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as server:
        folder = pathlib.Path(runtime, "dpdk/rte")
        folder.mkdir(parents=True)
        server.settimeout(30)
        server.bind(str(folder / "dpdk_telemetry.v2"))
        server.listen()
        thread = threading.Thread(target=serve)
        thread.start()
        view = pmu.json("top", "--once", "--interval=10ms", env={"RUNTIME_DIRECTORY": runtime})
        thread.join()
    found = one(view["lcores"], state="hung", hang_ns=5e9, cpu=3, thread="worker", busy_share=0.1)
    assert (found["time_shares"]["unexplained"], found["time_shares"]["idle"]) == (0.5, 0.4)
    assert "port0.rx0" in view["warnings"][0] and one(view["ports"], name="net_a")
    assert asked.count("/pmu/figures") == 2


def test_a_trace_may_have_the_plugins_ids(pmu, tmp_path):
    runs.trace(tmp_path, [(2000, "region", 0, 0, 1, 500, 500), (3000, "region", 9216, 0, 2, 9, 9)])
    assert [(entry["name"], entry["items"]) for entry in pmu.json("report", tmp_path)["regions"]
            ] == [("a", 1), ("region 9216", 2)]


def test_record_asks_for_exact_timing_only_when_told_to(pmu, tmp_path):
    assert [pmu("record", "-o", tmp_path, *flags, "--", "sh", "-c", "echo =$RTE_PMU_EXACT",
                status=None).stdout for flags in ([], ["--exact"])] == ["=\n", "=1\n"]


def test_a_sleep_is_listed_only_beside_drops(pmu, run):
    def interval(number, missed):
        return [lcore(), row({1000: 9}, slow=[slow(number, 5 * MS, idle=1, slept=1)]),
                ethdev(ports=[port(imissed=missed), port(1, "net_b", 2, imissed=missed)])]
    report = pmu.json("report", run(interval(0, 0), interval(1, 7)))
    call = one(report["slow_calls"])
    assert call["slept"] and call["time_ns"] == NOON + SECOND + 1 and call["usual_ns"] is None
    assert [drops["slow_calls"] for drops in report["drops"]] == [[call]] * 2


@pytest.mark.parametrize("timed, known", [(9, 0), (10, 1), (499, 1), (500, 2), (5000, 3)])
def test_a_percentile_needs_enough_timed_calls(view, timed, known):
    found = view([lcore(), row({50: 100_000}, timed=timed)])
    time = one(found["regions"])["events"]["tsc"]
    assert found["warning_ids"] == ["rough-estimates"] * (timed < 10)
    assert [time[key] for key in ("p50", "p99", "p999")] == [50] * known + [None] * (3 - known)
    assert (time["estimate"], time["max"], time["per_item"]) == (True, 50, 50)


@pytest.mark.parametrize("timed", [None, 1000])
def test_only_estimates_are_marked(pmu, run, timed):
    path = run([lcore(), row({50: 100_000}, timed=timed)])
    assert ["time (estimate)" in pmu("report", "--all", path).stdout,
            "~50.0 ns" in pmu("report", path).stdout,
            "~50.0 ns" in pmu("top", path).stdout,
            "time (estimate)" in pmu("report", "--format=html", path).stdout,
            "time (estimate)" in pmu("diff", path, path).stdout,
            ",estimate," in pmu("export", "--format=csv", path).stdout,
            any("untimed" in name for name in series(pmu, path))] == [timed is not None] * 7


def test_the_sampling_error_is_that_of_a_mean_and_leaves_stalls_out(view):
    times = {20: 500_000, 60: 500_000, 1 * MS: 1}
    time = one(view([lcore(), row(times, timed=401)])["regions"])["events"]["tsc"]
    assert time["sampling_error"] == pytest.approx(20 / 400**0.5 / 41, rel=0.01)


@pytest.mark.parametrize("timed, verdict", [(None, "regression"), (50_000, "regression"),
                                            (10, "inconclusive"), (1, "inconclusive")])
def test_diff_allows_for_the_sampling_error(pmu, tmp_path, timed, verdict):
    old, new = ([recording(tmp_path / f"{least}-{i}.jsonl", [
        lcore(), row({least: 50_000, least + 30: 50_000}, timed=timed)]) for i in range(3)]
        for least in (20, 25))
    assert pmu.json("diff", *old, "--vs", *new)["verdict"] == verdict


@pytest.mark.parametrize("intervals, unsent, not_forwarded", [
    ([(3200, 512, 2688)], [2688], 2688),
    ([(100, 90, 10)], [10], 10),
    ([(3200, 3200, 9000)], [], 0),
    ([(3200, 3176, 9000), (3200, 3210, 9000), (3200, 3190, 9000)], [], 24),
    ([(3200, 2200, 9000), (0, 1000, 50)], [], 0),
    ([(3200, 1600, 0)], [], 1600),
    ([(3200, 1600, 100), (3200, 1600, 0)], [100], 3200),
    ([(1000, 500, 500), (1000, 968, 0), (0, 32, 0)], [500], 500),
    ([(0, 500, 900)], [], 0),
    ([(100, 0, 100)] * 300, [100] * 100, 30000),
], ids=["freed", "a few freed", "retried", "cut while retrying", "sent later", "filtered",
        "filtered and freed", "freed, and then buffered", "generated", "a long run"])
def test_a_refusal_is_a_drop_only_as_far_as_packets_are_missing(pmu, run, intervals, unsent,
                                                                not_forwarded):
    path = run(*([ethdev(rx(received), tx(sent, refused, lcore=2))]
                 for received, sent, refused in intervals))
    for report in pmu.json("report", path), pmu.json("report", "--lcore=2", path):
        assert [drops["tx_unsent"] for drops in report["drops"]] == unsent
        assert one(report["forwarding"])["not_forwarded"] == not_forwarded
        assert one(report["ports"])["tx_unsent"] == (sum(unsent) if len(unsent) < 100 else 30000)
        queue = one(report["queues"], direction="tx")
        assert [queue["packets"], queue["refused"]] == [sum(x) for x in zip(*intervals)][1:]
    text = said(pmu("report", path))
    assert ("DROPS None" in text, "Not forwarded" in text, "back-pressure" in text) == (
        not unsent, not_forwarded > 0, queue["refused"] > 0)


def test_the_short_report_says_what_the_worst_interval_dropped(pmu, run):
    text = said(pmu("report", run(*([ethdev(rx(1000), ports=[port(imissed=count)])]
                                    for count in (2, 7, 3)))))
    assert re.search(r"Then, port 0 \S+ 7 imissed.* In all, port 0 \S+ 12 imissed", text)


def test_ports_share_a_loss_and_oerrors_is_not_counted_twice(pmu, run):
    report = pmu.json("report", run([ethdev(
        rx(1000), tx(0, 300), tx(0, 100, port=1, device="b"), tx(0, 600, port=2, device="c"),
        ports=[port(), port(1, "b", 2), port(2, "c", 3, oerrors=600)])]))
    assert [(entry["tx_unsent"], entry["oerrors"]) for entry in report["ports"]] == [
        (300, 0), (100, 0), (0, 600)]


def test_an_old_recordings_offers_say_nothing_of_refusals(pmu, run):
    old = {"port": 0, "queue": 0, "lcore": 1, "packets": 9}
    report = pmu.json("report", run([ethdev({**old, "direction": "rx"}, {**old, "direction": "tx"},
                                            ports=[{"port": 0, "name": "p"}])]))
    assert [(queue["device"], queue["refused"]) for queue in report["queues"]] == [("p", None)] * 2
    assert report["forwarding"] == [] and one(report["ports"], imissed=0, tx_unsent=None)


def test_a_drivers_own_drops_are_added_up_by_name(pmu, run):
    line = ethdev(ports=[port(looked_at=[*BASIC, "a", "b"], imissed=1, xstats={"a": 20})])
    path = run([line], [line])
    report = pmu.json("report", path)
    assert one(report["ports"], imissed=2, driver_drops=40, xstats={"a": 40, "b": 0})
    assert report["drop_intervals"] == 2 and "40 driver_drops (40 a)" in said(pmu("report", path))
    assert series(pmu, path)['port_drops_total{port="0",kind="driver_drops"}'] == 40


@pytest.mark.parametrize("form", ["text", "html"])
@pytest.mark.parametrize("looked_at, words", [
    (BASIC[1:], "Looked at rx_nombuf, ierrors, oerrors on port 0 (net_a)."),
    ([], "Not known: the ports")])
def test_no_drops_says_what_was_looked_at(pmu, run, form, looked_at, words):
    path = run([ethdev(ports=[port(looked_at=looked_at)])])
    assert words in said(pmu("report", "--format", form, path))
    assert one(pmu.json("report", path)["ports"])["imissed"] is None


def test_a_pool_of_one_session_that_is_in_use_has_not_run_out(pmu, run):
    report = pmu.json("report", run([lcore(), row({9: 9}), ethdev(rx(9), mempools=[
        {"name": "sess_mp_0", "size": 1, "least_free": 0}])]))
    assert one(report["mempools"], least_free=0, exhausted_intervals=0)
    assert report["warning_ids"] == []


@pytest.mark.parametrize("least_free, depth, warnings", [
    (4000, 100, []), (3, 500, ["mempool-exhausted", "rx-queue-nearly-full"])])
def test_a_mempools_and_a_queues_worst_moments_are_kept(pmu, run, least_free, depth, warnings):
    path = run(*([lcore(), row({9: 9}), ethdev(rx(9, depth=depth, size=512), mempools=[
        {"name": "pool", "size": 8191, "least_free": free}])]
        for free, depth in [(8000, 1), (least_free, depth), (7000, 2)]))
    report = pmu.json("report", path)
    assert one(report["mempools"], least_free=least_free, exhausted_intervals=len(warnings) // 2)
    assert one(report["queues"], depth=depth, size=512) and report["warning_ids"] == warnings
    assert f"{least_free} of 8191 free" in said(pmu("report", "--all", path))
    for words in ["report", "--all"], ["report", "--format=html"], ["top"]:
        assert f"{depth} of 512" in pmu(*words, path).stdout


@pytest.mark.parametrize("second", ["net_a", "net_b"])
def test_a_reused_port_id_is_a_new_device(pmu, run, second):
    path = run([ethdev(rx(5), ports=[port(imissed=1)])],
               [ethdev(rx(7, device=second), ports=[port(0, second, 2, imissed=2)])])
    report = pmu.json("report", path)
    assert [(entry["name"], entry["imissed"]) for entry in report["ports"]] == [
        ("net_a", 1), (second, 2)]
    assert [(entry["device"], entry["packets"]) for entry in report["queues"]] == [
        ("net_a", 5), (second, 7)]
    assert series(pmu, path)['port_drops_total{port="0",generation="1",kind="imissed"}'] == 2


@pytest.mark.parametrize("words, thread, device", [
    (["report"], '=<b>"\\x1b%n', '@<i>"\\x1b%s'),
    (["top"], '=<b>"\\x1b%n', '@<i>"\\x1b%s'),
    (["report", "--format=html"], "=&#60;b&#62;&#34;\\x1b%n", "@&#60;i&#62;&#34;\\x1b%s"),
    (["report", "--format=csv"], '"\'=<b>""\\x1b%n"', '"\'@<i>""\\x1b%s"'),
    (["export", "--format=csv"], '"\'=<b>""\\x1b%n"', '"\'@<i>""\\x1b%s"'),
    (["export"], '=<b>\\"\\u001B%n', '@<i>\\"\\u001B%s'),
    (["top", "--format=prometheus"], '=<b>\\"\\\\x1b%n', '@<i>\\"\\\\x1b%s'),
], ids=lambda value: " ".join(value) if isinstance(value, list) else "")
def test_names_are_in_every_output_and_stay_text(pmu, run, words, thread, device):
    name = '@<i>"\x1b%s'
    text = pmu(*words, run([
        lcore(thread='=<b>"\x1b%n', cpu=987), row({1000: 9}),
        ethdev(rx(9, device=name, region=0), ports=[port(name=name, imissed=1, xstats={name: 1})],
               mempools=[{"name": name, "size": 512}])])).stdout
    assert thread in text and device in text and "987" in text
    assert "\x1b" not in text and ("<i>\"" not in text or words[-1] != "--format=html")
    if words == ["export"]:
        json.loads(text)


def test_diff_names_the_device_and_warns_of_another(pmu, tmp_path):
    paths = [recording(tmp_path / f"{name}.jsonl", [lcore(), row({50: 9}), ethdev(
        rx(9, device=name, region=0), ports=[port(name=name)])]) for name in ("net_a", "net_b")]
    assert "port0.rx0 on net_a" in pmu("diff", *paths).stdout
    assert "devices-differ" in pmu.json("diff", *paths)["warning_ids"]


def test_2048_queues_on_128_lcores_give_a_report_that_can_be_read(pmu, run):
    ids = {FIRST_EXTRA_ID + 4 * i: divmod(i, 64) for i in range(2048)}
    lines = [lcore(number) for number in range(128)]
    lines += [row({1000: 9000 if where == (20, 7) else 100}, number, number // 4 % 128)
              for number, where in ids.items()]
    lines += [ethdev(*(queue for number, (p, q) in ids.items() for where in [
        {"port": p, "device": f"net{p}", "queue": q, "lcore": number // 4 % 128}] for queue in (
            rx(100, region=number, **where), tx(100, 5 * ((p, q) == (30, 9)), **where))),
        ports=[port(p, f"net{p}", p + 1) for p in range(32)])]
    path = run(lines, lines, regions={number: "port%u.rx%u" % at for number, at in ids.items()})
    text = pmu("report", "--all", path).stdout
    assert len(pmu("report", path).stdout.splitlines()) < 60
    assert len(text.splitlines()) < 400 and max(map(len, text.splitlines())) <= 100
    assert "\nport20.rx7 on net20\n" in text and "left out: 2016" in text
    assert re.search(r"port30\.tx9 +net30 ", text) and re.search(r"port5\.rx\* .* 12800 ", text)
    assert len(pmu("report", "--format=html", path).stdout) < 2**21
    assert len(pmu.json("top", path)["regions"]) == 2048
    assert sum(line["kind"] == "queue" for line in csv.DictReader(
        pmu("report", "--format=csv", path).stdout.splitlines())) == 4096


def test_no_wrong_value_in_the_plugins_lines_brings_an_output_down(pmu, tmp_path):
    seed = (runs.KEPT.parents[1] / "fuzz/recording.seeds/followed").read_text()
    rng = random.Random(2)
    for _ in range(40):
        header, *lines = map(json.loads, seed.splitlines())
        for within, key in rng.sample([place for line in lines for place in runs.places(line)], 6):
            within[key] = rng.choice([0, 1, 2**63 - 1, -1, 0.5, "", "hung", None, [], {}])
        path = runs.write(tmp_path / "a.jsonl", [header, *lines])
        for words in (["report"], ["report", "--format=html"], ["report", "--format=csv"], ["top"],
                      ["top", "--format=prometheus"], ["export"], ["export", "--format=csv"],
                      ["diff", path]):
            assert pmu(*words, path, status=None).returncode in (0, 2), (words, lines)
