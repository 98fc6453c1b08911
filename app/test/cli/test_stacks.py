# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""Sampled stacks and their names, on app/test/guest/stacked.c, whose calls are known."""

import copy
import json
import os
import pathlib
import random
import re
import shutil
import subprocess
import tempfile

import pytest
import stored
from hosted import PLUGIN, TESTS, cc, flags
from ports import EAL, said
from runs import NOON

SOURCE = TESTS / "guest/stacked.c"
ARGUMENTS = [*EAL, "-m", "64", "--vdev=net_null0", "--vdev=net_null1,no-rx=1", "--"]
CHAIN = ["burn", "leaf", "middle", "outer", "forward", "main"]
# Who takes the samples: the observer, with stacks, or the library, without.
SAMPLERS = pytest.mark.parametrize("sampler", ["observer", "library"])
HEAVY = pytest.mark.heavy
needs_root = pytest.mark.skipif(os.getuid() != 0, reason="it needs root")


def sh(command, cwd):
    return subprocess.run(command, shell=True, cwd=cwd, check=True, capture_output=True,
                          text=True).stdout


def line_of(comment):
    return 1 + next(i for i, line in enumerate(SOURCE.read_text().splitlines()) if comment in line)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    cc(folder / "app.o", "-c", "-O2", "-g", "-fomit-frame-pointer", SOURCE)
    cc(folder / "app", folder / "app.o", *flags("--libs"), "-Wl,--build-id")
    for name in "ab":
        cc(folder / f"lib{name}.so", "-O2", "-g", "-shared", "-fPIC", f"-DWORK=in_{name}", SOURCE)
    return folder


@pytest.fixture
def here(built, tmp_path):
    """A folder with copies of the program and its libraries, which a test may spoil."""
    shutil.copytree(built, tmp_path, dirs_exist_ok=True)
    return tmp_path


def record(pmu, folder, *steps, sampler="observer", options=("--stacks",), before=(), **kwargs):
    command = [*before, "./app", *ARGUMENTS, *steps]
    if sampler == "observer":
        return pmu("record", "-o", "run", "--interval=100ms", *options, "--", *command, cwd=folder,
                   **kwargs).stdout
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True, env={
        **os.environ, "LD_PRELOAD": str(pmu.path.parents[2] / PLUGIN), "RTE_PMU_RECORD": "run",
        "RTE_PMU_SAMPLE": "cpu-clock/1000000", "RTE_PMU_INTERVAL": "100ms"}, timeout=60).stdout


def report(pmu, folder, *options):
    return pmu.json("report", "--lcore=0", folder / "run", *options)


def samples(found, **keys):
    return sum(row["samples"] for row in found["functions"] if keys.items() <= row.items())


def under(found, *frames):
    """The samples whose stacks have these frames in a row."""
    wanted = "\n".join(["", *frames, ""])
    return sum(row["samples"] for row in found["stacks"]
               if wanted in "\n".join(["", *row["frames"], ""]))


def lines_of(folder):
    return [json.loads(line) for path in (folder / "run").glob("*.jsonl")
            for line in path.read_text().splitlines()]


@pytest.fixture(scope="module")
def chain(pmu, built, tmp_path_factory):
    """A run whose program has since been deleted, and what that printed."""
    folder = tmp_path_factory.mktemp("chain")
    shutil.copy(built / "app", folder)
    output = record(pmu, folder, "for=800", "chain")
    (folder / "app").unlink()
    return folder, output


def test_a_stack_has_every_caller_with_no_frame_pointers_and_no_program(pmu, chain):
    found = report(pmu, chain[0])
    assert 500 < under(found, *CHAIN) == under(found, "leaf")
    assert max(found["stacks"], key=lambda row: row["samples"])["frames"][-1] == "_start"
    assert sum(row["samples"] for row in found["stacks"]) == samples(found)


def test_an_inlined_function_has_its_line_and_its_true_cost(pmu, chain):
    hottest = report(pmu, chain[0])["functions"][0]
    assert (hottest["function"], hottest["inlined_in"], hottest["own"]) == ("burn", "leaf", False)
    assert (hottest["file"], hottest["line"]) == (str(SOURCE), line_of("The hot line"))
    assert hottest["ns_per_item"] == pytest.approx(said(chain[1], "leaf_ns_per_packet"), rel=0.2)
    assert f"burn (stacked.c:{hottest['line']}) in app" in chain[1]


def test_a_recording_has_a_callers_line_and_no_bytes_of_a_stack(pmu, chain):
    lines = [line for line in lines_of(chain[0]) if line.get("type") == "samples"]
    assert line_of("The call that is inlined") in {
        frame[2] for line in lines for place in line.get("places", {}).values()
        for frame in place[4:] if line["texts"].get(str(frame[0])) == "leaf"}
    assert len(json.dumps(lines)) < 400 * samples(report(pmu, chain[0]))


def test_numbers_hold_from_line_to_line_so_that_storage_can_add_lines_up(chain):
    lines = [line for line in lines_of(chain[0]) if "stacks" in line]
    places = {(number, line["texts"][str(place[0])], place[3])
              for line in lines for number, place in line["places"].items()}
    texts = {item for line in lines for item in line["texts"].items()}
    assert len(lines) > 3 and len(places) == len({number for number, *_ in places})
    assert len(texts) == len(dict(texts))


def test_folded_has_real_stacks(pmu, chain):
    rows = [line.rsplit(" ", 1) for line in
            pmu("export", "--format=folded", "--lcore=0", chain[0] / "run").stdout.splitlines()]
    stack, _ = max(rows, key=lambda row: int(row[1]))
    assert stack.startswith("app;lcore 0;_start;") and stack.endswith(";".join(reversed(CHAIN)))
    assert sum(int(count) for _, count in rows) == samples(report(pmu, chain[0]))


def test_damaged_stacks_never_crash_the_report(pmu, chain, tmp_path):
    def parts(value):
        keys = value if isinstance(value, dict) else range(len(value))
        for key in list(keys):
            yield value, key
            if isinstance(value[key], (dict, list)):
                yield from parts(value[key])

    whole, rng = lines_of(chain[0]), random.Random(1)
    for _ in range(12):
        lines = copy.deepcopy(whole)
        for line in lines:
            if "stacks" in line:
                line["stacks"][rng.choice(["", "+", "0 0 +", "9999", "-1", "0 " * 500, "0"])] = 1
                within, key = rng.choice([part for part in parts(line) if part[1] != "type"])
                within[key] = rng.choice([None, -1, 2**62, "", "%s;\n", [], {}, [[]], 0.5])
        (tmp_path / "damaged.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
        assert "damaged" in str(pmu.json("report", tmp_path / "damaged.jsonl")["warnings"])


def test_ever_new_stacks_are_bounded_and_keep_their_functions(pmu, chain, tmp_path):
    lines = lines_of(chain[0])
    first, *others = [line for line in lines if "stacks" in line and line["lcore"] == 0]
    first.update(texts=dict(enumerate(["/none", "1234", "", *(f"f{i}" for i in range(100))])),
                 places={i: [0, 1, 2, f"{i:x}", [3 + i, None, 0, 0]] for i in range(100)},
                 stacks={f"{i % 2} " * 100 + f"{i % 100} {i // 100}": 1 for i in range(4000)})
    (tmp_path / "run").mkdir()
    (tmp_path / "run/many.jsonl").write_text(
        "".join(json.dumps(line) + "\n" for line in lines if line not in others))
    found = report(pmu, tmp_path)
    assert "stacks-too-many" in found["warning_ids"] and len(found["stacks"]) < 3000
    assert samples(found, function="f0") == samples(found, function="f1") == 2000


def test_start_up_and_rare_functions_get_no_cost_that_they_do_not_have(pmu, tmp_path):
    def lcore(id, received, elapsed, **counts):
        numbers = {"hot": 1, "rare": 2, "stage": 3, "start_up": 4}
        return [{"type": "lcore", "lcore": id, "elapsed": elapsed, "received": received,
                 "state": "running", "cpu": id},
                {"type": "samples", "lcore": id, "event": "cpu-clock", "period": 10**6,
                 "addresses": {str(numbers[name]): count for name, count in counts.items()},
                 "stacks": {str(numbers[name]): count for name, count in counts.items()},
                 "texts": {0: "/none", 5: "12", 6: "", **{i: name for name, i in numbers.items()}},
                 "places": {i: [0, 5, 6, str(i), [i, None, 0, 0]] for i in numbers.values()}}]

    (tmp_path / "run.jsonl").write_text(stored.header() + stored.batch(NOON, 1, [
        *lcore(0, 1000, 10**7, hot=10, start_up=80), *lcore(1, 10**6, 10**9, hot=998, rare=2),
        *lcore(2, 10**6, 10**9, hot=602, stage=398)]) + stored.END)
    found = pmu.json("report", tmp_path)
    assert {row["function"]: row["ns_per_item"] for row in found["function_totals"]} == {
        "hot": 800, "stage": 398, "rare": None, "start_up": None}
    assert {row["ns_per_item"] for row in found["functions"] if row["lcore"] == 0} == {None}


def with_a_limit(pmu, build, folder, callers, places):
    """The reports of a run whose every interval has one hot stack and rare ones: whole, folded."""
    rng, batches = random.Random(1), [stored.header()]
    for start in range(NOON, NOON + 120 * stored.SECOND, stored.SECOND):
        rare = [" ".join(str(rng.randrange(3, places)) for _ in range(callers)) for _ in range(60)]
        stacks = {"0 1 2": 100, **dict.fromkeys(rare, 1)}
        used = {int(number) for stack in stacks for number in stack.split()}
        line = {"type": "samples", "lcore": 1, "event": "cpu-clock", "period": 10**6,
                "numbering": 7, "addresses": {}, "stacks": stacks,
                "texts": {0: "/none", 1: "1234", 2: ""},
                "places": {i: [0, 1, 2, f"{i:x}", [3 + i, None, 0, 0]] for i in used}}
        line["texts"].update({3 + i: f"f{i}" for i in used})
        for stack, count in stacks.items():
            address = f"{int(stack.split()[0]):x}"
            line["addresses"][address] = line["addresses"].get(address, 0) + count
        batches.append(stored.batch(start, 1, [line, *stored.body(rng, start)[0]]))
    batches.append(stored.END)
    stored.write(build, folder / "whole", batches)
    assert not stored.write(build, folder / "capped", batches, "128K").errors
    whole, capped = (pmu.json("report", folder / name) for name in ("whole", "capped"))
    assert "folded" in capped["warning_ids"] and stored.total(capped) == stored.total(whole)
    return whole, capped


@HEAVY
def test_a_full_summary_gives_up_rare_callers_and_keeps_functions_and_packets(pmu, build, tmp_path):
    whole, capped = with_a_limit(pmu, build, tmp_path, callers=12, places=200)
    assert set(capped["warning_ids"]) - set(whole["warning_ids"]) == {"folded"}
    assert under(capped, "f0", "f1", "f2") == 12000 and under(capped, "[incomplete]") > 0
    assert [(row["function"], row["samples"]) for row in capped["functions"]] == [
        (row["function"], row["samples"]) for row in whole["functions"]]


@HEAVY
def test_a_summary_with_no_room_for_samples_keeps_packets_and_gives_no_cost(pmu, build, tmp_path):
    _, capped = with_a_limit(pmu, build, tmp_path, callers=1, places=2**40)
    assert "not-folded" in capped["warning_ids"]
    assert {row["ns_per_item"] for row in capped["functions"]} == {None}


def test_empty_polls_are_not_charged_to_packets(pmu, here):
    output = record(pmu, here, "for=1200", "idle")
    found = report(pmu, here)
    cost = {row["function"]: row["ns_per_item"] for row in found["functions"]}
    assert cost["burn"] == pytest.approx(said(output, "leaf_ns_per_packet"), rel=0.3)
    polling = [row for row in found["functions"] if row["function"] != "burn" and
               row["samples"] > 30]
    assert polling and all(row["ns_per_item"] is None for row in polling)
    assert "functions-idle" in found["warning_ids"]
    assert {row["module"].startswith("libdpdk_pmu") for row in polling if row["own"]} == {True}
    assert " [dpdk-pmu]" in pmu("export", "--format=folded", here / "run").stdout


def test_stacks_pass_through_signals_and_the_vdso_and_say_where_they_end(pmu, here):
    record(pmu, here, "for=200", "signal", "clock", "deep")
    found = report(pmu, here)
    handled = [row for row in found["stacks"] if "handler" in row["frames"]]
    assert under(found, "outer", "handler") > 100
    assert all("raises" in row["frames"] for row in handled)
    assert sum(row["samples"] for row in found["stacks"]
               if row["module"] == "[vdso]" and "reads_clock" in row["frames"]) > 20
    assert 100 < under(found, "leaf", "middle", "outer", "descend") <= under(
        found, "descend", "[incomplete]")


@needs_root
def test_the_kernels_frames_lead_the_programs(pmu, here):
    record(pmu, here, "call")
    stacks = [row for row in report(pmu, here)["stacks"]
              if row["kernel"] and "calls_kernel" in row["frames"]]
    assert any("getppid" in row["frames"][index] for row in stacks for index in row["kernel"])
    assert all(row["kernel"] == list(range(len(row["kernel"]))) for row in stacks)


@HEAVY
@SAMPLERS
def test_a_library_that_takes_anothers_place_gets_none_of_its_samples(pmu, here, sampler):
    record(pmu, here, "load=./liba.so", "for=450", "library", "load=./libb.so", "for=150", "chain",
           sampler=sampler)
    found = report(pmu, here)
    assert samples(found, module="libb.so") < 3 and samples(found, inlined_in="in_a") > 200
    # As storage folds old intervals, with only the latest object at each address.
    lines = lines_of(here)
    latest = {line["start"]: line for line in lines if line.get("type") == "module"}
    next((here / "run").glob("*.jsonl")).write_text("".join(json.dumps(line) + "\n" for line in [
        lines[0], *latest.values(), *(line for line in lines[1:] if line["type"] != "module")]))
    assert samples(report(pmu, here), module="libb.so") < 3


@HEAVY
@SAMPLERS
def test_libraries_that_keep_changing_places_are_never_mistaken(pmu, here, sampler):
    record(pmu, here, "for=600", "churn", sampler=sampler)
    found = report(pmu, here)
    assert samples(found, inlined_in="in_b") == 0 and samples(found, inlined_in="leaf") > 100
    assert sampler == "library" or under(found, "in_a", "work", "uses_library", "churn") > 100


@HEAVY
@SAMPLERS
def test_a_library_that_is_written_over_keeps_each_builds_names(pmu, here, sampler):
    # On a cold machine the observer may not have read the first build before it has gone.
    for _ in range(3):
        shutil.rmtree(here / "run", ignore_errors=True)
        shutil.copy(here / "liba.so", here / "one.so")
        record(pmu, here, "load=./one.so", "for=400", "library", "load=libm.so.6",
               "sh=cp libb.so one.so", "load=./one.so", "for=100", "library", sampler=sampler)
        found = report(pmu, here)
        assert samples(found, inlined_in="in_b") < 150
        if samples(found, inlined_in="in_a") > 250:
            return
    assert sampler == "library" and "module-rebuilt" in found["warning_ids"]


@pytest.mark.parametrize("user", ["this", pytest.param("nobody", marks=needs_root)])
def test_a_library_that_is_replaced_while_loaded_is_still_unwound(pmu, built, user):
    with tempfile.TemporaryDirectory() as name:
        folder, tool = pathlib.Path(name), copy.copy(pmu)
        shutil.copytree(built, folder, dirs_exist_ok=True)
        (folder / "kept").mkdir()
        shutil.copy(built / "liba.so", folder / "kept")
        folder.chmod(0o777)
        how = {}
        if user == "nobody":
            how = {"user": 65534, "group": 65534, "env": {"XDG_RUNTIME_DIR": name}}
            for part in ("app/pmu", "lib/pmu", "drivers/pmu/ethdev"):
                shutil.copytree(pmu.path.parents[2] / part, folder / "build" / part, symlinks=True,
                                ignore=shutil.ignore_patterns("*.p", "*.a", "*.o"))
            tool.path = folder / "build/app/pmu/dpdk-pmu"
        record(tool, folder, "load=./liba.so", "sh=mv libb.so liba.so", "library", **how)
        assert samples(report(pmu, folder), inlined_in="in_b") == 0
        assert under(report(pmu, folder, "--symbols", folder / "kept"),
                     "in_a", "work", "uses_library") > 150


@needs_root
def test_a_program_in_another_mount_namespace_has_its_own_files_names(pmu, here):
    if subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode != 0:
        pytest.skip("no mount namespace can be made here")
    (here / "inside").mkdir()
    shutil.copy(here / "libb.so", here / "inside/lib.so")
    record(pmu, here, "load=inside/lib.so", "library", before=[
        "unshare", "--mount", "sh", "-c",
        'mount -t tmpfs none inside && cp liba.so inside/lib.so && exec "$@"', "sh"])
    assert under(report(pmu, here), "in_a", "work", "uses_library") > 150


@HEAVY
@SAMPLERS
def test_a_program_with_no_build_id_is_told_by_its_code(pmu, here, sampler):
    cc(here / "app", here / "app.o", *flags("--libs"), "-Wl,--build-id=none")
    sh("mkdir kept && objcopy --only-keep-debug app kept/linked.dbg && strip app && "
       "objcopy --add-gnu-debuglink=kept/linked.dbg app && cp app kept/", here)
    record(pmu, here, "chain", sampler=sampler)
    cc(here / "app", "-O2", "-g", "-DADDED", SOURCE, *flags("--libs"), "-Wl,--build-id=none")
    found = report(pmu, here)
    assert samples(found, module="app") == samples(found, module="app", function="[unknown]") > 150
    assert "module-rebuilt" in found["warning_ids"]
    assert samples(report(pmu, here, "--symbols", here / "kept"), inlined_in="leaf") > 150


def test_an_old_recording_with_no_build_id_trusts_only_an_older_file(pmu, here):
    cc(here / "app", here / "app.o", *flags("--libs"), "-Wl,--build-id=none")
    record(pmu, here, "for=100", "chain", sampler="library")
    for path in (here / "run").glob("*.jsonl"):
        path.write_text(re.sub(r'"code_hash": ?"\w+",', "", path.read_text()))
    assert samples(report(pmu, here), inlined_in="leaf") > 50
    cc(here / "app", "-O2", "-g", "-DADDED", SOURCE, *flags("--libs"), "-Wl,--build-id=none")
    found = report(pmu, here)
    assert samples(found, function="burn") == 0 and "module-rebuilt" in found["warning_ids"]


@pytest.fixture(scope="module", params=["observer", pytest.param("library", marks=HEAVY)])
def stripped(pmu, built, tmp_path_factory, request):
    folder = tmp_path_factory.mktemp("stripped")
    shutil.copytree(built, folder, dirs_exist_ok=True)
    sh("mkdir kept && objcopy --only-keep-debug app kept/linked.dbg && strip app && "
       "objcopy --add-gnu-debuglink=kept/linked.dbg app", folder)
    record(pmu, folder, "for=200", "chain", sampler=request.param)
    return folder


def test_code_with_no_name_has_its_offset_and_advice(pmu, built, stripped):
    found = report(pmu, stripped)
    hottest = found["functions"][0]
    assert (hottest["function"], hottest["module"]) == ("[unknown]", "app")
    assert "leaf" in sh(f"addr2line -fie app {hottest['offset']}", built).split()
    assert "module-stripped" in found["warning_ids"]
    assert not found["stacks"] or under(found, f"app+{hottest['offset']}") > 0


@pytest.mark.parametrize("layout", [
    "app", "app.debug", "linked.dbg", ".build-id/{id}.debug", "usr/lib/debug/.build-id/{id}.debug",
    "{folder}/app", "{folder}/.debug/linked.dbg", "usr/lib/debug/{folder}/linked.dbg"])
def test_a_debug_file_is_found_wherever_gdb_would_look(pmu, stripped, tmp_path, layout):
    id = re.search(r"Build ID: (\w+)", sh("readelf -n app", stripped))[1]
    tree = tmp_path / "a tree: with blanks"
    path = tree / layout.format(id=f"{id[:2]}/{id[2:]}", folder=str(stripped)[1:])
    path.parent.mkdir(parents=True)
    shutil.copy(stripped / "liba.so", path)
    assert samples(report(pmu, stripped, "--symbols", tree), function="burn") == 0
    shutil.copy(stripped / "kept/linked.dbg", path)
    assert samples(report(pmu, stripped, "--symbols", tree), inlined_in="leaf") > 100


@pytest.mark.skipif(not shutil.which("dwz"), reason="dwz is not installed")
def test_a_debug_file_that_dwz_has_split_needs_its_own_shared_file(pmu, stripped, tmp_path):
    sh(f"cp {stripped}/kept/linked.dbg app.debug && cp app.debug twin && mkdir -p .dwz && "
       "dwz -m .dwz/shared -M /usr/lib/debug/.dwz/shared app.debug twin", tmp_path)
    assert samples(report(pmu, stripped, "--symbols", tmp_path), inlined_in="leaf") > 100
    shutil.copy(stripped / "liba.so", tmp_path / ".dwz/shared")
    assert samples(report(pmu, stripped, "--symbols", tmp_path), function="leaf") > 100


def test_a_stripped_package_is_named_with_the_one_to_install(pmu, tmp_path):
    pmu("record", "-o", tmp_path, "--stacks", "--duration=0.3", "--", "dpdk-testpmd", *EAL, "-m",
        "256", "--vdev=net_null0", "--", "--total-num-mbufs=2048", "--stats-period=9",
        "--no-mlockall")
    found = pmu.json("report", tmp_path)
    if any(row["module"].startswith("librte_net_null") and row["file"]
           for row in found["functions"]):
        pytest.skip("DPDK's debug files are installed")
    assert re.search(r"librte-net-null\d+-dbgsym", " ".join(found["warnings"]))


@pytest.mark.parametrize("symbol, name", [
    ("_ZN6router5TableIjE6lookupEv", "router::Table<unsigned int>::lookup"),
    ("_ZN6router6lookup17h0123456789abcdefE", "router::lookup"),
    ("_RNvNtCs1234_7mycrate6router6lookup", "mycrate::router::lookup"),
    ("_Znot_mangled", "_Znot_mangled")])
def test_cpp_and_rust_names_are_demangled(pmu, built, stripped, tmp_path, symbol, name):
    sh(f"objcopy -g --redefine-sym leaf={symbol} {built}/app app.debug", tmp_path)
    assert report(pmu, stripped, "--symbols", tmp_path)["functions"][0]["function"] == name
    assert f";{name} " in pmu("export", "--format=folded", "--symbols", tmp_path,
                              stripped / "run").stdout
