# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""Reading long runs: dates, windows, restarts, pipes, packed files and crowded folders."""

import gzip
import json
import os
import random
import re
import resource
import shutil
import subprocess

import pytest
import stored
from runs import NOON, one, warns
from stored import DAY, SECOND, total

UTC = {"TZ": "UTC"}


def plain(path, batches):
    path.write_text("".join(batches).replace("\n\n", "\n"))
    return path


def figures(report):
    return {key: report[key] for key in ("regions", "slow_calls", "drops", "sources", "queues",
                                         "start_ns", "end_ns")}


@pytest.fixture(scope="module")
def month(tmp_path_factory):
    batches, items = stored.run(30, 86400, special={17: {"stall": 10**8, "drops": 7000}})
    return plain(tmp_path_factory.mktemp("month") / "a.jsonl", batches), items


def test_times_have_dates_only_in_a_run_of_several_days(pmu, month, tmp_path):
    text = pmu("report", "--all", month[0], env=UTC).stdout
    assert "2026-01-18 12:00:00.000001" in text and "2026-01-18 12:00:00.000 to" in text
    assert "30.0 d" in text
    short = pmu("report", "--all", plain(tmp_path / "a.jsonl", stored.run(3)[0]), env=UTC).stdout
    assert "12:00:01.000001" in short and "01 12:00:01.000001" not in short


@pytest.mark.parametrize("start, end", [
    ("17d", "18d"), ("17 days", "2w 4d"), ("16d24h", "432h"), ("2026-01-18T12:00", "2026-01-20")])
def test_a_day_can_be_named_in_any_way(pmu, month, start, end):
    report = pmu.json("report", "--from", start, "--to", end, month[0], env=UTC)
    assert total(report) == month[1][17] and report["drops"][0]["imissed"] == 7000


@pytest.mark.parametrize("starts, seconds", [
    ([0, 0, 0], 10), ([0, 100, 200], 30), ([0, 9, 18], 28), ([0, 0, 100, 100], 20)],
    ids=["together", "in turn", "rolling", "pairs"])
def test_a_rate_is_over_the_time_in_which_any_process_ran(pmu, tmp_path, starts, seconds):
    for i, start in enumerate(starts):
        plain(tmp_path / f"{9 - i}.jsonl", stored.run(10, start=NOON + start * SECOND, pid=i)[0])
    region, = pmu.json("report", tmp_path)["region_totals"]
    assert region["items_per_second"] == pytest.approx(region["items"] / seconds)


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzip"])
@pytest.mark.parametrize("name", ["-", "/dev/stdin", "file"])
def test_a_pipe_or_a_packed_file_gives_the_same_report(pmu, month, tmp_path, pack, name):
    (tmp_path / "file").write_bytes(pack(month[0].read_bytes()))
    with subprocess.Popen(["cat", tmp_path / "file"], stdout=subprocess.PIPE) as cat:
        report = pmu.json("report", "--from=3d", name, stdin=cat.stdout, cwd=tmp_path)
    assert figures(report) == figures(pmu.json("report", "--from=3d", month[0]))


def test_files_may_be_piped_in_together_in_order_of_time(pmu, build, tmp_path):
    batches, items = stored.run(400, 600)
    stored.write(build, tmp_path, batches, "200K")
    *segments, summary = [(gzip.open if file.suffix == ".gz" else open)(file, "rt").read()
                          for file in sorted(tmp_path.iterdir())]
    assert total(pmu.json("report", "-", input="".join([summary, *segments]))) == sum(items)
    assert "in order of time" in pmu("report", "-", input=segments[0] + summary, status=2).stderr


def test_a_packed_file_that_is_cut_gives_what_it_has_and_a_warning(pmu, month, tmp_path):
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(month[0].read_bytes())[:-3000])
    report = pmu.json("report", tmp_path)
    assert 0 < total(report) < sum(month[1]) and warns(report, "cut short")


@pytest.mark.parametrize("add, warned", [
    (lambda file: file.with_name("notes.jsonl").write_text('{"note":1}\n'), True),
    (lambda file: file.with_name("latest.jsonl").symlink_to(file.name), False),
    (lambda file: file.with_name("gone.jsonl").symlink_to("nothing"), True),
    (lambda file: file.with_name("metadata").write_text("run by hand"), False),
    (lambda file: shutil.copy(file, file.with_name("copy.jsonl")), True),
    (lambda file: file.with_name("0.jsonl").write_bytes(file.read_bytes()[:3000]), True),
    (lambda file: file.with_name("a.jsonl.gz").write_bytes(gzip.compress(file.read_bytes())), True),
    (lambda file: file.with_name("old.jsonl").mkdir(), True),
    (lambda file: os.mkfifo(file.with_name("pipe.jsonl")), True),
], ids=["notes", "link", "dead link", "metadata", "copy", "early copy", "packed copy", "folder",
        "pipe"])
def test_a_stray_file_does_not_hide_its_folder(pmu, month, tmp_path, add, warned):
    add(tmp_path / os.path.basename(shutil.copy(month[0], tmp_path)))
    report = pmu.json("report", tmp_path)
    assert total(report) == sum(month[1]) and ("file-left-out" in report["warning_ids"]) == warned


def test_top_passes_over_a_stray_file_and_closed_segments(pmu, build, tmp_path):
    stored.write(build, tmp_path, stored.run(400, 600)[0], "200K")
    (tmp_path / "notes.jsonl").write_text('{"note":1}\n')
    text = pmu("top", "--once", tmp_path).stdout
    assert "port0.rx0" in text and "notes.jsonl" in text and ".gz" not in text


def test_top_does_not_pass_a_segments_totals_off_as_the_recordings(pmu, build, tmp_path):
    stored.write(build, tmp_path, stored.run(400, 600)[0], "200K")
    assert "latest-segment" in pmu.json("top", "--once", tmp_path)["warning_ids"]
    done = pmu("top", "--once", "--format=prometheus", tmp_path, status=2)
    assert done.stdout == "" and "dpdk-pmu serve" in done.stderr


@pytest.mark.heavy
def test_thousands_of_recordings_need_few_descriptors(pmu, tmp_path):
    batches, items = stored.run(1)
    for i in range(2500):
        plain(tmp_path / f"pmu-{i}.jsonl",
              [batches[0].replace("4242", str(i)).replace("[1]", "[1,2]"), *batches[1:]])
    report = pmu.json("report", tmp_path,
                      preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)))
    assert total(report) == 2500 * items[0]


def bytes_read(pmu, *words):
    """By the kernel's count, which a process gains from each child that it has waited for."""
    script = '"$@" >/dev/null && grep ^rchar /proc/$$/io'
    return int(subprocess.check_output(["sh", "-c", script, "-", pmu.path, *words]).split()[1])


@pytest.fixture(scope="module")
def eventful():
    """A region and a note come late, one call lasts for minutes, and the clock is set back."""
    batches, _ = stored.run(4000)
    rng = random.Random(2)
    batches[1000] = stored.text_of([{"type": "region", "id": 1, "name": "late"}]) + batches[1000]
    batches[1500] = stored.batch(NOON + 1499 * SECOND, 1, [
        {"type": "source", "name": "host", "data": {"notes": ["Said once."]}}])
    lines, _ = stored.body(rng, NOON + 2010 * SECOND, stall=500 * SECOND)
    batches[2511] = stored.batch(NOON + 2510 * SECOND, 1, lines)
    batches[3500] = stored.batch(NOON + 2020 * SECOND, 1, stored.body(rng, NOON + 2020 * SECOND)[0])
    batches[2030] = batches[2030].replace('"region":0', '"region":1')
    return batches


@pytest.mark.parametrize("size", ["-", "8M"])
def test_a_narrow_window_has_all_its_figures_and_reads_little(pmu, build, tmp_path, eventful, size):
    stored.write(build, tmp_path / "run", eventful, size)
    # With blanks in them, no line is passed over.
    slow = tmp_path / "slow.jsonl"
    slow.write_text("".join(json.dumps(json.loads(line)) + "\n"
                            for line in "".join(eventful).splitlines() if line))
    window = ["--from=2000", "--to=2060"]
    report = pmu.json("report", *window, tmp_path / "run")
    assert figures(report) == figures(pmu.json("report", *window, slow))
    assert one(report["regions"], name="late") and warns(report, "Said once.")
    assert report["slow_calls"][0]["duration_ns"] == 500 * SECOND
    least = bytes_read(pmu, "report", plain(tmp_path / "short.jsonl", stored.run(1)[0]))
    part, whole = (bytes_read(pmu, "report", *words, tmp_path / "run") - least
                   for words in (window, []))
    assert part < whole * 0.6


def test_a_recording_with_no_stretches_is_skimmed_to_the_same_figures(pmu, tmp_path, eventful):
    file = plain(tmp_path / "a.jsonl", eventful)
    spaced = re.sub(r'^{"type":', '{"type": ', file.read_text(), flags=re.M)
    assert figures(pmu.json("report", "--from=2000", "--to=2060", file)) == figures(
        pmu.json("report", "--from=2000", "--to=2060", "-", input=spaced))


def test_a_folded_day_is_reported_alone(pmu, build, tmp_path):
    batches, items = stored.run(96, 3600, start=NOON - DAY // 2)
    stored.write(build, tmp_path, batches, age="1h")
    report = pmu.json("report", "--from=1d", "--to=2d", tmp_path)
    assert total(report) == sum(items[24:48]) and "folded" in report["warning_ids"]
