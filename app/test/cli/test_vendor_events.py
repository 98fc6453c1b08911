# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""Vendors' names, from small files laid out as Intel's and Linux's are, and from libpfm4."""

import json
import os
import shutil
import subprocess

import pytest
from test_encode import table, words

ARCH = "linux/tools/perf/pmu-events/arch"
SPR = "perfmon/SPR/events/sapphirerapids_core.json"
CPUS = {
    "spr": ("sapphire", "GenuineIntel-6-8F-8"), "skx": ("skylake", "GenuineIntel-6-55-4"),
    "clx": ("skylake", "GenuineIntel-6-55-7"), "icx": ("icelake", "GenuineIntel-6-6A-6"),
    "emr": ("sapphire", "GenuineIntel-6-CF-2"), "gnr": ("granite-guest", "GenuineIntel-6-AD-1"),
    "new": ("sapphire", "GenuineIntel-19-1-0"), "adl": ("hybrid", "GenuineIntel-6-97-2"),
    "zen4": ("zen4", "AuthenticAMD-25-A0-2"), "zen5": ("zen4", "AuthenticAMD-26-2-1"),
    "v2": ("arm", "0x410fd4f1"), "tree": ("sapphire", ""), "vm": ("vm", "AuthenticAMD-26-2-1")}


def event(name, code, umask=None, **more):
    return {"EventName": name, "EventCode": code, **({"UMask": umask} if umask else {}), **more}


def intel(*events):
    return {"Header": {}, "Events": [{**one, "SampleAfterValue": "3"} for one in events]}


FILES = {
    "perfmon/mapfile.csv": """Family-model,Version,Filename,EventType,Core Type,Model,Role
GenuineIntel-6-8F,V1,/SPR/events/sapphirerapids_uncore.json,uncore,,,
GenuineIntel-6-8F,V1,/SPR/events/sapphirerapids_core.json,core,,,
GenuineIntel-6-55-[01234],V1,/SKX/events/skylakex_core.json,core,,,
GenuineIntel-6-55-[56789ABCDEF],V1,/CLX/events/cascadelakex_core.json,core,,,
GenuineIntel-6-AD,V1,/SPR/events/sapphirerapids_core.json,core,,,
GenuineIntel-19-1,V1,/NEW/events/newlake_core.json,core,,,
GenuineIntel-6-97,V1,/ADL/events/alderlake_gracemont_core.json,hybridcore,0x20,0x1,Atom
GenuineIntel-6-97,V1,/ADL/events/alderlake_goldencove_core.json,hybridcore,0x40,0x1,Core
""",
    SPR: intel(
        event("WHO.AM_I", "0x11", "0x01", BriefDescription="Tells the file"),
        event("ALL.FIELDS", "0X12", "0x34", CounterMask="16", Invert="1", EdgeDetect="1"),
        event("OCR.FAR", "0x2A,0x2B", "0x01", MSRIndex="0x1a6,0x1a7", MSRValue="0x3F00000001"),
        event("OCR:request=A:response=B.C", "0x2A", "0x01", MSRIndex="0x1a6", MSRValue="5"),
        event("MEM_LOAD_RETIRED.L3_MISS", "0xd1", "0x21"),
        event("FIXED.CLOCKS", "0x00", "0x02"), event("FIXED.SLOTS", "0x00", "0x04"),
        event("FIXED.NEXT", "0x00", "0x09"), event("WIDE.MASK", "0x24", "0x01", UMaskExt="0x80"),
        event("BOTH.THREADS", "0x3c", AnyThread="1"),
        event("NEW.REGISTER", "0xd6", "0x01", MSRIndex="0x999", MSRValue="1"),
        event("TWO.CODES", "1"), event("TWO.CODES", "2")),
    "perfmon/SPR/events/sapphirerapids_uncore.json": intel(event("UNC_M.X", "5", Unit="iMC")),
    "perfmon/SKX/events/skylakex_core.json": intel(event("WHO.AM_I", "0x12")),
    "perfmon/CLX/events/cascadelakex_core.json": intel(event("WHO.AM_I", "0x13")),
    "perfmon/NEW/events/newlake_core.json": intel(event("WHO.AM_I", "0x14")),
    "perfmon/ADL/events/alderlake_goldencove_core.json": intel(event("WHO.AM_I", "0x15")),
    "perfmon/ADL/events/alderlake_gracemont_core.json": intel(
        event("WHO.AM_I", "0x16"), event("FRONT.END", "0xc6", MSRIndex="0x3F7", MSRValue="1")),
    f"{ARCH}/x86/mapfile.csv": """Family-model,Version,Filename,EventType
GenuineIntel-6-(97|9A),v1,alderlake,core
AuthenticAMD-25-[[:xdigit:]]+,v1,amdzen4,core
AuthenticAMD-26-([12][[:xdigit:]]|[[:xdigit:]]),v1,amdzen5,core
AuthenticAMD-26-[[:xdigit:]]+,v1,amdzen6,core
""",
    f"{ARCH}/x86/alderlake/cache.json": [
        event("WHO.AM_I", "0x17", Unit="cpu_atom"), event("WHO.AM_I", "0x18", Unit="cpu_core")],
    f"{ARCH}/x86/alderlake/metricgroups.json": {"Group": "Of metrics"},
    f"{ARCH}/x86/amdzen4/core.json": [event("who.am_i", "0x19")],
    f"{ARCH}/x86/amdzen5/core.json": [event("who.am_i", "0x1a0", "0x1e"), {"MetricName": "m"}],
    f"{ARCH}/x86/amdzen5/l3.json": [event("l3_lookup", "0x04", "0xff", Unit="L3PMC")],
    f"{ARCH}/arm64/mapfile.csv": "# A comment\n0x00000000410fd4f0,v1,arm/neoverse-n2-v2,core\n",
    f"{ARCH}/arm64/common-and-microarch.json": [
        event("WHO_AM_I", "0x8162"), event("NOT_ON_THIS_CORE", "0x77")],
    f"{ARCH}/arm64/arm/neoverse-n2-v2/core.json": [
        {"ArchStdEvent": "who_am_i"}, event("OWN_EVENT", "0x108")],
}


@pytest.fixture
def files(tmp_path):
    """Also has a copy of some CPUs' folders under alone/, with no map."""
    root = tmp_path / "a [b]*{c,d}"
    for name, content in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content if isinstance(content, str) else
                                 json.dumps(content, indent=1))
    for name in ("perfmon/SPR", "perfmon/ADL", "perfmon/NEW", f"{ARCH}/x86/amdzen5",
                 f"{ARCH}/arm64/arm/neoverse-n2-v2"):
        shutil.copytree(root / name, root / "alone" / os.path.basename(name))
    shutil.copytree(root / "alone/amdzen5", root / "alone/mine")
    return root


@pytest.fixture
def encode(pmu, trees, files):
    """Encode for "CPU" or "CPU@NUMBER", with a folder or "-". Gives the code or the refusal."""
    def run(where, folder, name, status=0):
        cpu, _, number = where.partition("@")
        args = ["--cpu", number] if number else []
        if folder != "-":
            args += ["--vendor-events", files / folder.replace("ARCH", ARCH)]
        env = {"RTE_PMU_SYSFS": str(trees / CPUS[cpu][0]), "RTE_PMU_CPUID": CPUS[cpu][1]}
        if status != 0:
            return pmu("encode", *args, name, env=env, status=status).stderr
        return "{:x}/{:x}".format(*words(pmu.json("encode", *args, name, env=env)))
    return run


@pytest.mark.parametrize("where, folder, name, code", table(f"""
spr     perfmon                     WHO.AM_I                    111/0
spr     perfmon/                    who:am-i                    111/0
spr     perfmon/mapfile.csv         WHO.AM_I                    111/0
spr     perfmon/SPR                 WHO.AM_I                    111/0
spr     perfmon/SPR/events          WHO.AM_I                    111/0
spr     {SPR}  WHO.AM_I  111/0
spr     alone/SPR                   WHO.AM_I                    111/0
tree    perfmon/SPR                 WHO.AM_I                    111/0
skx     perfmon                     WHO.AM_I                    12/0
clx     perfmon                     WHO.AM_I                    13/0
new     perfmon                     WHO.AM_I                    14/0
new     alone/NEW                   WHO.AM_I                    14/0
adl@0   perfmon                     WHO.AM_I                    15/0
adl@23  perfmon                     WHO.AM_I                    16/0
adl@0   alone/ADL                   WHO.AM_I                    15/0
adl@23  alone/ADL                   WHO.AM_I                    16/0
adl@23  linux                       WHO.AM_I                    17/0
adl@0   linux                       WHO.AM_I                    18/0
zen4    linux/tools/perf            who.am_i                    19/0
zen5    linux/tools/perf/pmu-events  who.am_i                   100001ea0/0
zen5    ARCH                        who.am_i                    100001ea0/0
zen5    ARCH/x86                    who.am_i                    100001ea0/0
zen5    ARCH/x86/amdzen5            who.am_i                    100001ea0/0
zen5    alone/amdzen5               who.am_i                    100001ea0/0
vm      linux                       who.am_i                    100001ea0/0
v2      linux                       WHO_AM_I                    8162/0
v2      ARCH/arm64/arm/neoverse-n2-v2  own_event                108/0
spr     perfmon                     ALL.FIELDS                  10843412/0
spr     perfmon                     ALL.FIELDS:c=2:i=0          2043412/0
spr     perfmon                     cpu/WHO.AM_I,cmask=3/       3000111/0
spr     perfmon                     OCR.FAR                     12a/3f00000001
spr     perfmon                     OCR:request=A:response=B.C  12a/5
spr     perfmon                     FIXED.CLOCKS                3c/0
spr     perfmon                     FIXED.SLOTS                 400/0
spr     perfmon                     MEM_LOAD_RETIRED.L3_MISS    21d1/0
spr     perfmon                     MEM_LOAD_RETIRED.L1_HIT     1d1/0
icx     perfmon                     MEM_LOAD_RETIRED.L3_MISS    20d1/0
spr     -                           TOPDOWN.BAD_SPEC_SLOTS      4a4/0
spr     -                           spr::topdown:bad_spec_slots  4a4/0
spr     -                           cpu/UOPS_RETIRED.MS,cmask=1/  10004c2/8
spr     -                           ARITH.INT_DIVIDER_ACTIVE    10008b0/0
emr     -                           TOPDOWN.BACKEND_BOUND_SLOTS  2a4/0
icx     -                           MEM_LOAD_MISC_RETIRED.UC    4d4/0
icx     -                           MEM_LOAD_MISC_RETIRED       4d4/0
clx     -                           UOPS_RETIRED.TOTAL_CYCLES   108002c2/0
zen4    -                           RETIRED_INSTRUCTIONS        c0/0
"""))
def test_name_has_the_code_in_its_own_cores_file(encode, where, folder, name, code):
    assert encode(where, folder, name) == code


@pytest.mark.parametrize("where, folder, name, reason", table("""
spr     perfmon               WHO.AM_J          Did you mean WHO.AM_I
spr     perfmon               WIDE.MASK         no field for its bits 0x800000000000
spr     perfmon               BOTH.THREADS      no field for its bits 0x200000
spr     perfmon               NEW.REGISTER      needs a register
spr     perfmon               FIXED.NEXT        would count nothing
gnr     perfmon               FIXED.SLOTS       would count nothing
spr     perfmon               TWO.CODES         two codes
spr     perfmon               UNC_M.X           uncore names are not read
adl@23  perfmon               FRONT.END         needs the field frontend
zen5    linux                 l3_lookup         an event of L3PMC
v2      linux                 NOT_ON_THIS_CORE  no such event
v2      alone/neoverse-n2-v2  WHO_AM_I          core.json refers to who_am_i
skx     perfmon/SPR           WHO.AM_I          perfmon/SPR is for another CPU
icx     perfmon/SPR           WHO.AM_I          gives GenuineIntel-6-6A-6 no files
zen4    ARCH/x86/amdzen5      who.am_i          amdzen5 is for another CPU
skx     alone/SPR             WHO.AM_I          sapphirerapids_core.json is for another CPU
new     alone/SPR             WHO.AM_I          sapphirerapids_core.json is for another CPU
spr     alone/NEW             WHO.AM_I          newlake_core.json is for another CPU
zen4    alone/amdzen5         who.am_i          core.json is for another CPU
spr     alone/mine            who.am_i          core.json is for another maker's CPU
v2      alone/mine            who.am_i          core.json is for another maker's CPU
new     alone/ADL             WHO.AM_I          several cores' event files
adl@23  alone/ADL/events/alderlake_goldencove_core.json  WHO.AM_I  no event files for this core
tree    perfmon               WHO.AM_I          set RTE_PMU_CPUID
spr     alone                 WHO.AM_I          alone has no mapfile.csv
spr     nowhere               cycles            nowhere: No such file
zen5    perfmon               who.am_i          Get a newer copy of Linux's tools/perf/pmu-events
zen5    -                     ex_ret_ops        get Linux's tools/perf/pmu-events, and name
gnr     -                     L2_RQSTS.MISS     get https://github.com/intel/perfmon, and name
spr     -                     UOPS_RETIRED.MS:c=1       libpfm4 has the wrong code
spr     -                     UOPS_RETIRED:SLOTS:MS     libpfm4
"""))
def test_refusal_gives_its_cause(encode, where, folder, name, reason):
    assert reason in encode(where, folder, name, status=2)


def test_architectural_table_is_not_taken_for_the_cpus_own(pmu, trees):
    env = {"RTE_PMU_SYSFS": str(trees / "sierra"), "LIBPFM_FORCE_PMU": "ix86arch"}
    done = pmu("encode", "MEM_LOAD_RETIRED.L3_MISS", env=env, status=2)
    assert "libpfm4 has no vendor names for this CPU" in done.stderr


@pytest.mark.parametrize("cpu", ["SPR", "GenuineIntel-6-143", "410fd4f0"])
def test_bad_cpu_id_is_refused(pmu, cpu):
    assert "is no id of a CPU" in pmu("encode", "A.B", env={"RTE_PMU_CPUID": cpu}, status=2).stderr


@pytest.mark.parametrize("path, content, cause", [
    (SPR, b"", "damaged at line 1"),
    (SPR, b'{"Events": [\n{"EventName": "A.B"', "damaged at line 2"),
    (SPR, b"<!DOCTYPE html>", "damaged at line 1"),
    (SPR, "[]".encode("utf-16"), "no UTF-8"),
    (SPR, b"[" * 100000, "depth"),
    (SPR, b'{"name": "a package"}', "no list of events"),
    (SPR, b"[1, 2]", "its list holds other things"),
    (SPR, b"[]", "nothing in it has an EventName"),
    (SPR, b'[{"EventName": "A\\u001b[2J"}]', "is no event's name"),
    (SPR, b'[{"EventName": "A.B", "EventCode": "2A"}]', "EventCode of A.B is no number"),
    (SPR, b'[{"EventName": "A.B", "CounterMask": "256"}]', "CounterMask of A.B is too large"),
    (SPR, b" " * (2**24 + 1), "16 MiB"),
    (SPR, None, "No such file"),
    (SPR, os.mkfifo, "not a regular file"),
    ("perfmon/mapfile.csv", b"a,b,c,d\nGenuineIntel-6-8F;V1;/SPR;core", "damaged at line 2"),
    ("perfmon/mapfile.csv", b"GenuineIntel-6-(8F,V1,/SPR,core", "damaged at line 1"),
    ("perfmon/mapfile.csv", b"(" * 60 + b"a" + b")+" * 60 + b",V1,/SPR,core", "damaged at line 1"),
    ("perfmon/mapfile.csv", b"", "names no core"),
    ("perfmon/mapfile.csv", b"\n" * (2**17 + 1), "128 KiB")], ids=lambda value: repr(value)[:30])
def test_damaged_file_is_named_with_the_cause(encode, files, path, content, cause):
    (files / path).unlink()
    if callable(content):
        content(files / path)
    elif content is not None:
        (files / path).write_bytes(content)
    message = encode("spr", "perfmon", "WHO.AM_I", status=2)
    assert str(files / path) in message and cause in message and "\x1b" not in message


@pytest.mark.parametrize("where, folder", [("spr", "perfmon"), ("v2", "linux")])
def test_crlf_and_bom_change_nothing(encode, files, where, folder):
    name = "WHO.AM_I" if where == "spr" else "WHO_AM_I"
    want = encode(where, folder, name)
    for path in FILES:
        text = (files / path).read_bytes()
        (files / path).write_bytes(b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"))
    assert encode(where, folder, name) == want


def test_list_has_each_name_once_with_its_description(pmu, trees, files):
    env = {"RTE_PMU_SYSFS": str(trees / "sapphire"), "RTE_PMU_CPUID": CPUS["spr"][1],
           "RTE_PMU_VENDOR_EVENTS": str(files / "perfmon")}
    rows = pmu.json("list", env=env)["events"]
    names = [row["name"] for row in rows]
    assert [row["description"] for row in rows if row["name"] == "WHO.AM_I"] == ["Tells the file"]
    assert names.count("MEM_LOAD_RETIRED.L3_MISS") == 1 and "TWO.CODES" not in names


def test_files_are_read_once_and_not_for_a_generic_name(pmu, trees, files, tmp_path):
    def opened(events):
        subprocess.run(
            ["strace", "-e", "trace=openat", "-s", "999", "-o", tmp_path / "calls", pmu.path,
             "check", "--vendor-events", files / "perfmon", "-e", events], capture_output=True,
            env={**os.environ, "RTE_PMU_SYSFS": str(trees / "sapphire"),
                 "RTE_PMU_CPUID": CPUS["spr"][1]}, timeout=60)
        calls = (tmp_path / "calls").read_text()
        return calls.count("mapfile.csv"), calls.count(".json")
    assert opened("cycles,page-faults,@topdown,@tlb,mem-loads,r412e") == (0, 0)
    assert opened("WHO.AM_I,OCR.FAR,ALL.FIELDS") == (1, 1)


def test_record_gives_the_application_the_folders_whole_path(pmu, files, tmp_path):
    done = subprocess.run(
        [pmu.path, "record", "-o", tmp_path / "run", "--vendor-events", "perfmon", "--",
         "sh", "-c", "echo $RTE_PMU_VENDOR_EVENTS"], cwd=files, capture_output=True, text=True,
        timeout=60)
    assert f"{files}/perfmon\n" in done.stdout + done.stderr
