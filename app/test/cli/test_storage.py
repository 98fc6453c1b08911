# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""Recordings with limits, and files that change under their writer."""

import base64
import contextlib
import fcntl
import gzip
import json
import os
import random
import re
import shutil
import subprocess
import threading
import time

import pytest
import stored
from hosted import ARGUMENTS, preloadable
from runs import KEPT, NOON, one, warns
from stored import DAY, SECOND, total

HOST = "app/test/dpdk-test-host"
SUMMARY = "pmu-summary.jsonl.gz"
# What a summary keeps only the worst of, or what tells of the files themselves.
PARTIAL = {"slow_calls", "drops", "warnings", "warning_ids", "processes", "findings", "start_ns"}
# These tell of one stall or interval, which need not be among the worst.
OF_ONE = {"longest_time_ns", "latest_stall", "ruled_out", "culprit_pid", "quiet_p50", "quiet_p99"}


def near(value, approx=False):
    if isinstance(value, dict):
        return {key: near(inner, approx) for key, inner in value.items() if key not in OF_ONE}
    if isinstance(value, list):
        return [near(inner, approx) for inner in value]
    return pytest.approx(value, rel=1e-9) if approx and isinstance(value, float) else value


def check_same_totals(report, whole):
    for key in whole.keys() - PARTIAL:
        assert near(report[key]) == near(whole[key], approx=True), key


def worst(report, key, time, size, count):
    """The worst few of each day."""
    days = {}
    for entry in sorted(report[key], key=lambda entry: -entry[size]):
        days.setdefault(entry[time] // DAY, []).append((entry[time], entry[size]))
    return {day: entries[:count] for day, entries in days.items()}


def test_a_summary_has_the_totals_and_each_days_worst(pmu, build, tmp_path):
    special = {i: {"stall": 2 * 10**6 + i, "drops": 1000 + i} for i in range(3, 600, 12)}
    batches, items = stored.run(600, 600, special=special)
    stored.write(build, tmp_path / "whole", batches)
    done = stored.write(build, tmp_path / "capped", batches, "200K")
    whole, report = (pmu.json("report", tmp_path / name) for name in ("whole", "capped"))
    assert done.peak <= 200 << 10 and not done.errors and "folded" in report["warning_ids"]
    assert total(report) == sum(items) and len(report["processes"]) == 1
    check_same_totals(report, whole)
    for ranking in ("slow_calls", "time_ns", "duration_ns", 6), ("drops", "start_ns", "imissed", 6):
        assert worst(report, *ranking) == worst(whole, *ranking)
    assert set(report["warning_ids"]) - set(whole["warning_ids"]) == {"folded"}


def test_a_recording_with_no_limit_is_one_plain_file_of_version_1(build, tmp_path):
    stored.write(build, tmp_path, stored.run(300)[0])
    file, = tmp_path.iterdir()
    first = json.loads(file.read_text().partition("\n")[0])
    assert re.fullmatch(r"pmu-20260101T120000Z-4242-0\.jsonl", file.name)
    assert first["version"] == 1 and "segment" not in first


def test_each_segment_can_be_read_alone_with_its_names_and_notes(pmu, build, tmp_path):
    batches, items = stored.run(100)
    batches.insert(1, stored.batch(NOON, 0, [
        {"type": "source", "name": "host", "data": {"notes": ["Said once."]}}]))
    stored.write(build, tmp_path, batches, "1M")
    reports = [pmu.json("report", file) for file in sorted(tmp_path.iterdir())]
    assert len(reports) > 2 and sum(map(total, reports)) == sum(items)
    assert all(warns(report, "Said once.") and not warns(report, "end") for report in reports)
    assert [file.suffix for file in sorted(tmp_path.iterdir())][:-1] == [".gz"] * (len(reports) - 1)


def test_what_is_older_than_the_age_limit_is_folded(pmu, build, tmp_path):
    batches, items = stored.run(240, 3600)
    stored.write(build, tmp_path, batches, age="2d")
    starts = [json.loads(line)["start_ns"] for file in tmp_path.iterdir() if file.name != SUMMARY
              for line in (gzip.open if file.suffix == ".gz" else open)(file, "rt")
              if '"interval",' in line]
    assert 2 * DAY <= NOON + 10 * DAY - min(starts) <= 2 * DAY * 9 // 8 + 3600 * SECOND
    assert total(pmu.json("report", tmp_path)) == sum(items)


@pytest.mark.parametrize("first", [-15, pytest.param(0, marks=pytest.mark.heavy)])
def test_sigkill_at_any_step_loses_one_interval_at_most_and_counts_none_twice(pmu, build, tmp_path,
                                                                              first):
    """The steps are those of opening, packing and folding, and of joining the summary's days."""
    batches, items = stored.run(24, 6 * 3600, buckets=100)
    steps = stored.write(build, tmp_path / "all", batches, "128K", "1d").steps
    assert (tmp_path / "all" / SUMMARY).exists() and steps > 100
    later, more = stored.run(4, 6 * 3600, start=NOON + 9 * DAY, pid=7)
    for step in range(3, steps + 1)[first:]:
        folder = tmp_path / str(step)
        added = stored.write(build, folder, batches, "128K", "1d", kill_at=step).added - 1
        found = total(pmu.json("report", folder))
        assert found in (sum(items[:added]), sum(items[:added + 1])), step
        assert not stored.write(build, folder, later, "128K", "1d").errors
        assert total(pmu.json("report", folder)) == found + sum(more), step
        assert all(file.name == SUMMARY or "-7-" in file.name for file in folder.iterdir())


@pytest.mark.parametrize("stride", [7, 11])
def test_memory_that_runs_out_while_it_tidies_costs_no_figure(pmu, build, tmp_path, monkeypatch,
                                                              stride):
    batches, _ = stored.run(10, 3600, start=NOON + DAY // 4, buckets=3)
    stored.write(build, tmp_path / "whole", batches)
    monkeypatch.setenv("STRIDE", str(stride))
    assert not stored.write(build, tmp_path / "capped", batches, age="1h").errors
    whole, report = (pmu.json("report", tmp_path / name) for name in ("whole", "capped"))
    check_same_totals(report, whole)
    assert set(report["warning_ids"]) - set(whole["warning_ids"]) == {"folded"}
    assert len(list((tmp_path / "capped").iterdir())) <= 3


def test_the_limit_is_the_folders_across_restarts(pmu, build, tmp_path):
    expected = 0
    for i in range(60):
        batches, items = stored.run(12, 600, start=NOON + i * DAY // 4, pid=1, seed=i)
        done = stored.write(build, tmp_path, batches, "128K")
        assert done.peak <= 128 << 10 and not done.errors
        expected += sum(items)
    report = pmu.json("report", tmp_path)
    assert total(report) == expected and "restarts-joined" in report["warning_ids"]
    assert report["region_totals"][0]["items_per_second"] == pytest.approx(expected / 60 / 7200)


def test_the_limit_is_the_folders_across_processes(pmu, build, tmp_path):
    runs = [stored.run(400, 600, pid=pid, seed=pid) for pid in (1, 2, 3)]
    results = []
    threads = [threading.Thread(
        target=lambda batches=batches: results.append(stored.write(build, tmp_path, batches, "1M")))
        for batches, _ in runs]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(results) == 3 and max(done.peak for done in results) <= 1 << 20
    report = pmu.json("report", tmp_path)
    for (_, items), pid in zip(runs, (1, 2, 3)):
        assert one(report["regions"], pid=pid)["items"] == sum(items)
    assert "folded" in report["warning_ids"]


def test_a_segment_that_is_deleted_before_it_is_locked_costs_no_interval(pmu, build, tmp_path,
                                                                         monkeypatch):
    batches, items = stored.run(200, 600)
    monkeypatch.setenv("ROBBED", "1")
    assert not stored.write(build, tmp_path, batches, "1M").errors
    report = pmu.json("report", tmp_path)
    assert total(report) == sum(items)


@pytest.mark.parametrize("seconds, stays", [(0, True), (60, False)])
def test_an_empty_segment_is_left_for_its_writer_to_lock_but_not_for_good(build, tmp_path, seconds,
                                                                          stays):
    empty = tmp_path / "pmu-20260101T000000Z-1-0.000000.jsonl"
    empty.touch()
    os.utime(empty, (time.time() - seconds,) * 2)
    stored.write(build, tmp_path, stored.run(3)[0], "1M")
    assert empty.exists() == stays


def test_many_names_do_not_make_their_interval_too_large(pmu, build, tmp_path):
    batches, items = stored.run(3)
    batches[1] = stored.text_of({"type": "region", "id": i, "name": f"r{i:0>50}"}
                                for i in range(1, 400)) + batches[1]
    assert len(batches[1]) > 32 << 10 and not stored.write(build, tmp_path, batches, "128K").errors
    assert total(pmu.json("report", tmp_path)) == sum(items)


def test_only_our_own_files_are_deleted(pmu, build, tmp_path):
    stored.write(build, tmp_path, stored.run(3, pid=9)[0])
    ours = "pmu-20200101T000000Z-1-0"
    (tmp_path / "kept").mkdir()
    for name, data in {"notes.txt": b"x" * 20000, f"{ours}.000000.jsonl": b"mine\n",
                       f"{ours}.000001.5-6.jsonl.gz": gzip.compress(b"mine too\n"),
                       f"{ours}.000002.jsonl": (KEPT / "known.jsonl").read_bytes(),
                       "kept/a": b"y"}.items():
        (tmp_path / name).write_bytes(data)
    (tmp_path / f"{ours}.000003.jsonl").symlink_to("kept/a")
    before = {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}
    done = stored.write(build, tmp_path, stored.run(400, 600)[0], "200K", "1h")
    assert not done.errors and done.peak <= 200 << 10 and (tmp_path / SUMMARY).exists()
    assert before == {file: file.read_bytes() for file in before}


@pytest.mark.heavy
def test_a_summary_that_cannot_keep_every_day_keeps_the_totals_and_the_worst(pmu, build, tmp_path):
    batches, items = stored.run(800, 6 * 3600, special={70: {"stall": 50 * 10**6}})
    done = stored.write(build, tmp_path, batches, "128K")
    report = pmu.json("report", tmp_path)
    assert done.peak <= 128 << 10 and total(report) == sum(items)
    assert report["slow_calls"][0]["duration_ns"] == 50 * 10**6


def test_an_interval_that_is_too_large_for_the_limit_is_named(pmu, build, tmp_path):
    # The library's last interval has the end with it.
    done = stored.write(build, tmp_path, stored.run(2, buckets=3000)[0][:-1], "128K")
    assert len(done.errors) == 2 and "limit is too small" in done.errors[0]
    assert warns(pmu.json("report", tmp_path), "a quarter of the size limit")


def test_a_line_that_cannot_be_folded_is_named(pmu, build, tmp_path):
    batches, _ = stored.run(20, 3600)
    batches.insert(1, stored.batch(NOON, 0, [{"type": "novel", "count": 1, "why": "x"}]))
    stored.write(build, tmp_path, batches, age="1h")
    assert warns(pmu.json("report", tmp_path), "their figures are missing: novel")


def test_a_damaged_summary_is_set_aside_and_recording_goes_on(pmu, build, tmp_path):
    stored.write(build, tmp_path, stored.run(100, 3600)[0], age="1h")
    cut = (tmp_path / SUMMARY).read_bytes()[:-200]
    (tmp_path / SUMMARY).write_bytes(cut)
    batches, items = stored.run(20, 3600, start=NOON + 9 * DAY, pid=7)
    assert not stored.write(build, tmp_path, batches, age="1h").errors
    aside, = tmp_path.glob("*damaged*")
    report = pmu.json("report", tmp_path)
    assert aside.read_bytes() == cut and one(report["regions"], pid=7)["items"] == sum(items)
    assert warns(report, "cut short")


def test_a_copy_that_is_kept_up_to_date_counts_nothing_twice(pmu, build, tmp_path):
    """As rsync makes one when it deletes nothing."""
    batches, items = stored.run(200, 600)
    with feeding(build, tmp_path / "live", "128K") as feed:
        for i, batch in enumerate(batches):
            feed(batch)
            if i % 25 == 0 or i == len(batches) - 1:
                feed("\n")
                shutil.copytree(tmp_path / "live", tmp_path / "copy", dirs_exist_ok=True)
    assert total(pmu.json("report", tmp_path / "copy")) == sum(items)


@contextlib.contextmanager
def feeding(build, folder, size="-"):
    """Gives a function that returns, with any errors, once a batch has been written."""
    with subprocess.Popen(stored.command(build, folder, size), stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, text=True) as process:
        def feed(batch):
            process.stdin.write(batch)
            process.stdin.flush()
            return list(iter(lambda: process.stdout.readline() or "added\n", "added\n"))

        yield feed
        process.communicate()


def test_a_process_that_is_stopped_while_it_tidies_holds_up_no_other(pmu, build, tmp_path):
    batches, items = stored.run(300, 600)
    lock = os.open(tmp_path, os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    with feeding(build, tmp_path, "128K") as feed:
        errors = [error for batch in batches[:150] for error in feed(batch)]
        assert "at its size limit" in errors[0]
        assert sum(file.stat().st_size for file in tmp_path.iterdir()) <= 128 << 10
        os.close(lock)
        assert not [feed(batch) for batch in batches[150:]][-1]
    assert total(pmu.json("report", tmp_path)) == sum(items)


def test_the_last_lines_wait_for_a_process_that_is_tidying(pmu, build, tmp_path):
    batches, items = stored.run(150, 600)
    lock = os.open(tmp_path, os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    with feeding(build, tmp_path, "128K") as feed:
        assert [feed(batch) for batch in batches[:100]][-1]
        assert feed(stored.END)
        threading.Timer(0.02, os.close, [lock]).start()
    assert total(pmu.json("report", tmp_path)) == sum(items[:99])


def test_a_recording_that_starts_in_a_full_folder_waits_for_room(pmu, build, tmp_path):
    runs = stored.run(400, 600), stored.run(5, 600, start=NOON + 9 * DAY, pid=7)
    stored.write(build, tmp_path, runs[0][0], "10M")
    lock = os.open(tmp_path, os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    with feeding(build, tmp_path, "128K") as feed:
        assert not feed(runs[1][0][0]) and feed(runs[1][0][1])
        os.close(lock)
        assert not [feed(batch) for batch in runs[1][0][2:]][-1]
    assert total(pmu.json("report", tmp_path)) == sum(runs[0][1] + runs[1][1])
    assert sum(file.stat().st_size for file in tmp_path.iterdir()) <= 128 << 10


def copy_and_cut(file):
    shutil.copy(file, f"{file}.1")
    os.truncate(file, 0)


def move_and_create(file):
    file.rename(f"{file}.1")
    file.touch()


def move_and_pack(file):
    with gzip.open(f"{file}-20260101.gz", "wb") as packed:
        packed.write(file.read_bytes())
    file.unlink()


@pytest.mark.parametrize("size", ["-", "10M"])
@pytest.mark.parametrize("change, kept", [
    (copy_and_cut, 5), (move_and_create, 5), (move_and_pack, 5),
    (lambda file: file.rename(f"{file}.1"), 5), (os.unlink, 0),
    (lambda file: shutil.rmtree(file.parent), 0), (lambda file: os.truncate(file, 0), 0),
    (lambda file: os.truncate(file, file.read_text().index('{"type":"interval"') + 9), 0),
], ids=["copytruncate", "create", "compress", "moved", "deleted", "no folder", "emptied", "cut"])
def test_a_file_that_changes_under_us_is_noticed_and_a_new_one_begun(pmu, build, tmp_path, size,
                                                                     change, kept):
    batches, items = stored.run(10)
    with feeding(build, tmp_path / "run", size) as feed:
        for i, batch in enumerate(batches):
            if i == 6:
                change(*(tmp_path / "run").iterdir())
            assert not feed(batch)
    report = pmu.json("report", tmp_path / "run")
    assert total(report) == sum(items[:kept] + items[5:]) and len(report["processes"]) == 1
    assert "recording-unended" not in report["warning_ids"]
    assert not kept or "segments-missing" not in report["warning_ids"]


@pytest.mark.parametrize("which", [0, 1, -1])
def test_a_segment_that_has_gone_is_warned_of(pmu, build, tmp_path, which):
    stored.write(build, tmp_path, stored.run(100)[0], "1M")
    sorted(tmp_path.iterdir())[which].unlink()
    assert "segments-missing" in pmu.json("report", tmp_path)["warning_ids"]


@pytest.mark.parametrize("change, at", [(None, 0), (os.unlink, 2), (move_and_pack, 50),
                                        (copy_and_cut, 50)])
def test_a_gap_is_still_warned_of_when_it_lies_in_the_summary(pmu, build, tmp_path, change, at):
    batches, items = stored.run(200)
    with feeding(build, tmp_path, "128K") as feed:
        for i, batch in enumerate(batches):
            if i == at and change:
                change(*tmp_path.glob("*.jsonl"))
            assert not feed(batch)
    report = pmu.json("report", tmp_path)
    assert (total(report) < sum(items)) == bool(change)
    assert warns(report, "before they could be folded") == bool(change)
    assert "segments-missing" not in pmu.json("report", "--from=198s", tmp_path)["warning_ids"]


@pytest.mark.parametrize("is_lost", [False, True])
def test_a_lost_end_is_still_warned_of_when_the_rest_is_in_the_summary(pmu, build, tmp_path,
                                                                       is_lost):
    stored.write(build, tmp_path, stored.run(30)[0], "128K")
    if is_lost:
        max(tmp_path.glob("*.jsonl")).unlink()
    stored.write(build, tmp_path, stored.run(200, start=NOON + DAY, pid=7)[0], "128K")
    assert not list(tmp_path.glob("*-4242-*"))
    assert warns(pmu.json("report", tmp_path), "The end of pmu-") == is_lost


@pytest.mark.parametrize("later", [DAY, 3600 * SECOND])
def test_a_slow_recording_among_very_many_restarts_has_no_gap(pmu, build, tmp_path, later):
    batches, items = stored.run(8, 600)
    with feeding(build, tmp_path, "128K") as feed:
        for batch in batches[:-1]:
            feed(batch)
        for i in range(200):
            more, packets = stored.run(1, start=NOON + later + i * 600 * SECOND, pid=7, seed=i)
            stored.write(build, tmp_path, more, "128K")
            items += packets
        report = pmu.json("report", tmp_path)
    assert total(report) == sum(items) and "segments-missing" not in report["warning_ids"]


@pytest.mark.heavy
def test_a_year_stays_under_100_mib_with_its_totals_and_the_stall_of_day_17(pmu, build, tmp_path):
    """Ten-minute intervals. Each has 2 KB that will not pack, to fill the folder sooner."""
    rng, step, planted = random.Random(1), 600 * SECOND, 17 * 144 + 50
    pool = [stored.body(rng, 10**18, 600, buckets=5) for _ in range(97)]
    for lines, _ in pool:
        lines[3]["data"]["mode"] = base64.b64encode(rng.randbytes(2000)).decode()
    texts = [stored.batch(10**18, 600, lines) for lines, _ in pool]
    expected = 0
    with (tmp_path / "out").open("w+") as out:
        with subprocess.Popen(stored.command(build, tmp_path / "run", "100M"), stdout=out,
                              stdin=subprocess.PIPE, text=True) as process:
            process.stdin.write(stored.header(seconds=600))
            for i in range(365 * 144):
                at = NOON + i * step
                if i == planted:
                    lines, items = stored.body(rng, at, 600, stall=40 * 10**6, drops=5000)
                    text = stored.batch(at, 600, lines)
                else:
                    text, items = texts[i % 97], pool[i % 97][1]
                    for offset in 0, 1000, step:
                        text = text.replace(f":{10**18 + offset},", f":{at + offset},")
                    text = text.replace(f":{10**18 - NOON + 1000},", f":{i * step + 1000},")
                process.stdin.write(text)
                expected += items
            process.stdin.write(stored.END)
        out.seek(0)
        done = stored.outcome(out.read())
    assert 60 << 20 < done.peak <= 100 << 20 and not done.errors
    assert total(pmu.json("report", tmp_path / "run")) == expected
    for window in [], ["--from=17d", "--to=18d"]:
        report = pmu.json("report", *window, tmp_path / "run" / SUMMARY)
        assert one(report["slow_calls"][:1], time_ns=NOON + planted * step + 1000,
                   duration_ns=40 * 10**6, cause="preempted", culprit="backup")
        assert one(report["drops"][:1], start_ns=NOON + planted * step, imissed=5000)


def test_the_kept_summary_gives_its_figures(pmu):
    report = pmu.json("report", KEPT.parent / "v2")
    assert total(report) == 2304317120 and report["slow_calls"][0]["duration_ns"] == 50 * 10**6


def record(pmu, build, folder, steps, *options, status=0, **env):
    return pmu("record", "-o", folder / "run", "--format=json", "--interval=10ms", *options, "--",
               build / HOST, *ARGUMENTS, status=status, env={"STEPS": steps, **env}, cwd=folder)


def test_a_real_runs_summary_has_every_kind_of_line_and_the_same_totals(pmu, build, tmp_path):
    record(pmu, build, tmp_path, "eal start forward nap forward nap", "--sample=cpu-clock/200000")
    first, rest = next((tmp_path / "run").iterdir()).read_text().split("\n", 1)
    ends = [json.loads(line)["end_ns"] for line in rest.splitlines() if '"interval",' in line]
    stored.write(build, tmp_path / "folded",
                 [first, "\n\n", rest.replace('{"type":"interval"', '\n{"type":"interval"'), "\n"],
                 "10M")
    stored.write(build, tmp_path / "folded", [stored.header(ends[-1] + DAY)], age="1s")
    whole, report = (pmu.json("report", tmp_path / name) for name in ("run", f"folded/{SUMMARY}"))
    assert total(whole) > 0 and "not-folded" not in report["warning_ids"]
    check_same_totals(report, whole)


def test_record_keeps_a_real_run_within_its_limits(pmu, build, tmp_path):
    runs = [record(pmu, build, tmp_path, "eal start forward" + " nap" * 3 + " forward",
                   "--max-size", " 128 k", "--max-age=1s") for _ in range(2)]
    files = list((tmp_path / "run").iterdir())
    assert total(json.loads(runs[1].stdout)) == 2 * total(json.loads(runs[0].stdout)) > 0
    assert sum(file.stat().st_size for file in files) <= 128 << 10
    assert any(file.suffix == ".gz" for file in files)


@pytest.mark.parametrize("options, env, words", [
    (["--max-size=500"], {}, "such as 500M"), (["--max-age=6m"], {}, "could be months"),
    ([], {"RTE_PMU_MAX_SIZE": "lots"}, "RTE_PMU_MAX_SIZE=lots")])
def test_a_bad_limit_is_named_and_nothing_is_recorded(pmu, build, tmp_path, options, env, words):
    done = record(pmu, build, tmp_path, "eal start forward", *options, status=2, **env)
    assert words in done.stderr and not list(tmp_path.glob("run/*"))


FULL_DISK = """#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>
ssize_t pwrite64(int fd, const void *data, size_t size, off_t at)
{
    static int full;
    full |= at + size > atoi(getenv("ROOM"));
    if (full && size > 100)
        return errno = ENOSPC, -1;
    return syscall(SYS_pwrite64, fd, data, size, at);
}"""


@pytest.mark.parametrize("room", [0, 1200])
def test_a_full_disk_is_named_as_the_cause(pmu, build, tmp_path, room):
    done = record(pmu, build, tmp_path, "eal start forward nap forward", status=2, ROOM=str(room),
                  LD_PRELOAD=str(preloadable(tmp_path, FULL_DISK)))
    assert re.search("^dpdk-pmu: .*No space left", done.stderr, re.M)
    assert "statically" not in done.stderr
    if room:
        report = pmu.json("report", tmp_path / "run")
        assert warns(report, "the disk was full") and not warns(report, "has no end")
