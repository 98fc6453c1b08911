# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""The PMUs that count whole sockets, as each server's sysfs has them."""

from machines import pmu

BOX = "event config:0-7; edge config:18; inv config:23; thresh config:24-31"
MIB = "6.103515625e-5"
JOULE = "2.3283064365386962890625e-10"


def scaled(scale, unit, **events):
    return "; ".join(f"{name} {terms}; {name}.scale {scale}; {name}.unit {unit}"
                     for name, terms in events.items())


def boxes(stem, count, formats, events=""):
    return {f"{stem}_{i}": pmu(20 + i, formats, events, cpumask="0") for i in range(count)}


def rapl(*domains):
    codes = {"pkg": 2, "ram": 3}
    return {"power": pmu(11, "event config:0-7", scaled(JOULE, "Joules", **{
        f"energy-{name}": f"event={codes[name]:#04x}" for name in domains}), cpumask="0")}


def xeon(cha_umask, ports, **cas):
    iio = ("ch_mask config:36-43; fc_mask config:44-46" if ports == 8 else
           "ch_mask config:36-47; fc_mask config:48-50")
    return {**boxes("uncore_imc", 2, f"{BOX}; umask config:8-15", scaled(MIB, "MiB", **{
                f"cas_count_{name}": terms for name, terms in cas.items()})),
            **boxes("uncore_imc_free_running", 1, "event config:0-7; umask config:8-15"),
            **boxes("uncore_iio", 3, f"{BOX}; umask config:8-15; {iio}"),
            **boxes("uncore_cha", 5, f"{BOX}; umask config:{cha_umask}"), **rapl("pkg", "ram")}


def mesh(**memory):
    events = {"rnid_rxdat_flits": "type=0xa,eventid=0x4",
              "rnid_txdat_flits": "type=0xa,eventid=0x5", **memory}
    return boxes("arm_cmn", 1, "type config:0-15; eventid config:16-26; occupid config:27-30",
                 "; ".join(f"{name} {terms}" for name, terms in events.items()))


SKYLAKE = xeon("8-15", 8, read="event=0x04,umask=0x03", write="event=0x04,umask=0x0c")
SAPPHIRE = xeon("8-15,32-63", 12, read="event=0x05,umask=0xcf", write="event=0x05,umask=0xf0")
ZEN = {**boxes("amd_umc", 2, "event config:0-7; rdwrmask config:8-9"), **rapl("pkg"),
       "amd_df": pmu(19, "event config:0-7,32-37; umask config:8-15,24-27", cpumask="0")}

# Each with its CPU's id.
SERVERS = {
    "skylake": ("GenuineIntel-6-55-4", SKYLAKE),
    "cascadelake": ("GenuineIntel-6-55-7", SKYLAKE),
    "icelake": ("GenuineIntel-6-6A-6", xeon(
        "8-15,32-57", 12, read="event=0x04,umask=0x0f", write="event=0x04,umask=0x30")),
    "sapphire": ("GenuineIntel-6-8F-8", SAPPHIRE),
    "emerald": ("GenuineIntel-6-CF-2", SAPPHIRE),
    "granite": ("GenuineIntel-6-AD-1", xeon(
        "8-15,32-63", 12, read_sch0="event=0x05,umask=0xcf", read_sch1="event=0x06,umask=0xcf",
        write_sch0="event=0x05,umask=0xf0", write_sch1="event=0x06,umask=0xf0")),
    "zen4": ("AuthenticAMD-25-11-1", ZEN),
    "zen5": ("AuthenticAMD-26-2-1", ZEN),
    "cmn": ("0x410fd0c0", mesh(hnf_mc_reqs="type=0x5,eventid=0xd")),
    "cmn-hns": ("0x410fd4f0", mesh(hns_mc_reqs_local_sn="type=0x200,eventid=0xd,occupid=0x1")),
}


def write(name, root, **changes):
    """Makes a server's tree, with these files changed in each PMU. Gives the settings for it."""
    cpu, pmus = SERVERS[name]
    tree = {device: {**contents, **changes} for device, contents in pmus.items()}
    for device, contents in {"software": {"type": 1}, **tree}.items():
        for path, content in contents.items():
            file = root / device / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(f"{content}\n")
    return {"RTE_PMU_SYSFS": str(root), "RTE_PMU_CPUID": cpu}


def ticking(name, root, cpus):
    """A tree whose every counter is the real kernel's cpu-clock, with a socket for each CPU.

    Its fields are in words that the software PMU ignores, so each instance counts nanoseconds.
    """
    env = write(name, root, type=1, cpumask=cpus)
    for file in root.glob("*/format/*"):
        file.write_text(file.read_text().replace("config:", "config2:"))
    return env
