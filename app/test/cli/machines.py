# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""What /sys/bus/event_source/devices holds on real machines, as tables of path and content."""


def files(folder, text):
    """The files of a folder, from "name content; name content"."""
    pairs = (item.split() for item in text.split(";") if item)
    return {f"{folder}/{name}": content for name, content in pairs}


def pmu(number, formats, events="", **others):
    """One PMU. In the name of another file, a double underscore stands for a slash."""
    return {"type": number, **files("format", formats), **files("events", events),
            **{name.replace("__", "/"): content for name, content in others.items()}}


X86 = "umask config:8-15; edge config:18; inv config:23; cmask config:24-31"
ATOM = f"event config:0-7; {X86}; pc config:19; offcore_rsp config1:0-63; ldlat config1:0-15"
CORE = f"{ATOM}; frontend config1:0-23; in_tx config:32; in_tx_cp config:33"
INTEL = """cpu-cycles event=0x3c; instructions event=0xc0; cache-references event=0x2e,umask=0x4f;
    cache-misses event=0x2e,umask=0x41; branch-instructions event=0xc4; branch-misses event=0xc5;
    bus-cycles event=0x3c,umask=0x01; ref-cycles event=0x00,umask=0x03"""
SKYLAKE = f"""{INTEL}; mem-loads event=0xcd,umask=0x1,ldlat=3; mem-stores event=0xd0,umask=0x82;
    cycles-ct event=0x3c,in_tx=1,in_tx_cp=1;
    topdown-total-slots event=0x3c,umask=0x0,any=1; topdown-total-slots.scale 2;
    topdown-slots-issued event=0xe,umask=0x1; topdown-slots-retired event=0xc2,umask=0x2;
    topdown-fetch-bubbles event=0x9c,umask=0x1;
    topdown-recovery-bubbles event=0xd,umask=0x1,cmask=1,any=1; topdown-recovery-bubbles.scale 2"""
SKYLAKE_NO_SMT = SKYLAKE.replace(",any=1", "").replace(".scale 2", ".scale 4")
ICELAKE = f"""{INTEL}; mem-loads event=0xcd,umask=0x1,ldlat=3; mem-stores event=0xd0,umask=0x82;
    slots event=0x00,umask=0x4; topdown-retiring event=0x00,umask=0x80;
    topdown-bad-spec event=0x00,umask=0x81; topdown-fe-bound event=0x00,umask=0x82;
    topdown-be-bound event=0x00,umask=0x83"""
SAPPHIRE = f"""{ICELAKE}; topdown-heavy-ops event=0x00,umask=0x84;
    topdown-br-mispredict event=0x00,umask=0x85; topdown-fetch-lat event=0x00,umask=0x86;
    topdown-mem-bound event=0x00,umask=0x87; mem-stores event=0xcd,umask=0x2;
    mem-loads-aux event=0x03,umask=0x82"""
GRACEMONT = f"""{INTEL}; topdown-retiring event=0xc2,umask=0x0;
    topdown-bad-spec event=0x73,umask=0x0; mem-loads event=0xd0,umask=0x5,ldlat=3;
    mem-stores event=0xd0,umask=0x6; topdown-fe-bound event=0x71,umask=0x0;
    topdown-be-bound event=0x74,umask=0x0"""
CRESTMONT = f"{GRACEMONT}; topdown-retiring event=0x72,umask=0x0"
AMD = f"event config:0-7,32-35; {X86}"
ZEN = """cpu-cycles event=0x76; instructions event=0xc0; cache-references event=0x60,umask=0xff;
    cache-misses event=0x64,umask=0x09; branch-instructions event=0xc2; branch-misses event=0xc3;
    stalled-cycles-frontend event=0xa9"""
ARM = """event config:0-15; long config1:0; rdpmc config1:1; threshold_count config1:2;
    threshold_compare config1:3-4; threshold config1:5-16"""
ARMV8 = """cpu_cycles event=0x0011; inst_retired event=0x0008; l1d_cache_refill event=0x0003;
    l1d_cache event=0x0004; br_mis_pred event=0x0010"""
N1 = f"""{ARMV8}; stall_backend event=0x0024; br_retired event=0x0021;
    br_mis_pred_retired event=0x0022; dtlb_walk event=0x0034; itlb_walk event=0x0035"""
NEOVERSE_GUEST = f"{N1}; op_retired event=0x003a; op_spec event=0x003b"
NEOVERSE = f"""{NEOVERSE_GUEST}; stall_backend_mem event=0x4005; stall_slot_backend event=0x003d;
    stall_slot_frontend event=0x003e; stall_slot event=0x003f"""
POWER = """pmcxsel config:0-7; mark config:8; combine config:10-11; unit config:12-15;
    pmc config:16-19; sample_mode config:24-28; thresh_sel config:29-31; thresh_stop config:32-35;
    thresh_start config:36-39"""


def imc(number, read, write):
    events = "; ".join(f"cas_count_{name} {terms}; cas_count_{name}.scale 6.103515625e-5; "
                       f"cas_count_{name}.unit MiB"
                       for name, terms in (("read", read), ("write", write)))
    return pmu(number, "event config:0-7; umask config:8-15; edge config:18; inv config:23; "
               "thresh config:24-31", events, cpumask="0,28")


RAPL = pmu(11, "event config:0-7", "; ".join(
    f"energy-{name} event={code:#04x}; energy-{name}.scale 2.3283064365386962890625e-10; "
    f"energy-{name}.unit Joules"
    for code, name in enumerate(["cores", "pkg", "ram", "gpu", "psys"], 1)), cpumask="0")
MSR = pmu(10, "event config:0-63", """tsc event=0x00; aperf event=0x01; mperf event=0x02;
    pperf event=0x03; smi event=0x04; cpu_thermal_margin event=0x07; cpu_thermal_margin.snapshot 1;
    cpu_thermal_margin.unit C""")
# Its one-bit formats end in two newlines.
SPE = pmu(9, """pa_enable config:1; pct_enable config:2; jitter config:16; branch_filter config:32;
    store_filter config:34; event_filter config1:0-63; min_latency config2:0-11;
    inv_event_filter config3:0-63""", cpumask="0-63", format__ts_enable="config:0\n",
          format__load_filter="config:33\n")
HV_24X7 = pmu(7, """domain config:0-3; core config:16-31; chip config:16-31; vcpu config:16-31;
    offset config:32-63; lpar config1:0-15""", "HPM_PCYC domain=?,offset=0x18,core=?,lpar=0x0",
              cpumask="0")

MACHINES = {
    "skylake": {
        "cpu": pmu(4, f"{CORE}; any config:21", SKYLAKE, caps__pmu_name="skylake"),
        "uncore_imc_0": imc(12, "event=0x04,umask=0x03", "event=0x04,umask=0x0c"),
        "power": RAPL, "msr": MSR},
    "skylake-nosmt": {
        "cpu": pmu(4, f"{CORE}; any config:21", SKYLAKE_NO_SMT, caps__pmu_name="skylake")},
    "icelake-guest": {"cpu": pmu(4, CORE, INTEL, caps__pmu_name="icelake")},
    "granite-guest": {"cpu": pmu(4, CORE, INTEL, caps__pmu_name="granite_rapids")},
    "sierra": {"cpu": pmu(4, ATOM, CRESTMONT, caps__pmu_name="crestmont")},
    "gracemont": {"cpu": pmu(4, ATOM, GRACEMONT, caps__pmu_name="gracemont")},
    "icelake": {"cpu": pmu(4, CORE, ICELAKE, caps__pmu_name="icelake")},
    "sapphire": {
        "cpu": pmu(4, CORE, SAPPHIRE, caps__pmu_name="sapphire_rapids"), "power": RAPL, "msr": MSR,
        **{f"uncore_imc_{i}": imc(12 + i, "event=0x05,umask=0xcf", "event=0x05,umask=0xf0")
           for i in range(12)}},
    "hybrid": {
        "cpu_core": pmu(4, CORE, SAPPHIRE, cpus="0-15", caps__pmu_name="alderlake_hybrid"),
        "cpu_atom": pmu(8, ATOM, GRACEMONT, cpus="16-23", caps__pmu_name="alderlake_hybrid")},
    "zen2": {"cpu": pmu(4, AMD, ZEN)},
    "zen4": {"cpu": pmu(4, AMD, f"{ZEN}; ref-cycles event=0x120,umask=0x01")},
    "a72": {"armv8_cortex_a72": pmu(8, ARM, ARMV8, cpus="0-3")},
    "biglittle": {"armv8_cortex_a53": pmu(8, ARM, ARMV8, cpus="0-3"),
                  "armv8_cortex_a72": pmu(9, ARM, ARMV8, cpus="4-5")},
    "biglittle-acpi": {"armv8_pmuv3_0": pmu(8, ARM, ARMV8, cpus="0-3"),
                       "armv8_pmuv3_1": pmu(9, ARM, NEOVERSE, cpus="4-5")},
    "arm": {"armv8_pmuv3_0": pmu(8, ARM, NEOVERSE, cpus="0-63", caps__slots="0x00000006"),
            "arm_spe_0": SPE},
    "n2": {"armv9_neoverse_n2": pmu(8, ARM, NEOVERSE, cpus="0-63", caps__slots="0x00000005")},
    "v1": {"armv8_neoverse_v1": pmu(8, ARM, NEOVERSE, cpus="0-63", caps__slots="0x00000000")},
    "v3": {"armv9_neoverse_v3": pmu(8, ARM, NEOVERSE, cpus="0-63", caps__slots="0x0000000a")},
    "arm-guest": {
        "armv8_pmuv3_0": pmu(8, ARM, NEOVERSE_GUEST, cpus="0-3", caps__slots="0x00000000")},
    "altra": {
        "armv8_pmuv3_0": pmu(8, ARM, N1, cpus="0-79"),
        **{f"arm_dmc620_{address}": pmu(12 + i, "event config:3-7; clkdiv2 config:8",
                                        "clk_request event=0x1,clkdiv2=0x0", cpumask="0")
           for i, address in enumerate(["10008c000", "10008c400"])}},
    "riscv": {"cpu": pmu(4, "event config:0-47; firmware config:63")},
    "power9": {
        "cpu": pmu(4, f"""{POWER}; event config:0-51; cache_sel config:20-23;
            thresh_cmp config:40-49; sdar_mode config:50-51""", """cpu-cycles event=0x1e;
            instructions event=0x02; cache-misses event=0x2c04e; branch-misses event=0x400f6;
            mem-loads event=0x34340401e0"""),
        "hv_24x7": HV_24X7},
    "power10": {
        "cpu": pmu(4, f"""{POWER}; event config:0-59; radix_scope config:9; cache_sel config:20-21;
            sdar_mode config:22-23; l2l3_sel config:40-44; src_sel config:45-46;
            invert_bit config:47; src_mask config:48-53; src_match config:54-59;
            thresh_cmp config1:0-17""", """cpu-cycles event=0x600f4; instructions event=0x500fa;
            cache-misses event=0x400f0; LLC-loads event=0x1340000001c040""")},
    "widths": {
        "cpu": pmu(4, "w1 config1:63; w32 config1:32-63; w63 config1:1-63; w64 config1:0-63")},
    "vm": {"msr": MSR},
}


def write(name, root):
    """Make a machine's tree in root."""
    for device, contents in {"software": {"type": 1}, **MACHINES[name]}.items():
        for path, content in contents.items():
            file = root / device / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(f"{content}\n")
    return root
