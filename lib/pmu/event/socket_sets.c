/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The sets that count a whole socket. Recordings hold the events' names, which keep their meaning.
 */

#include "event/socket.h"

/* clang-format off */
#define MEMORY(events) { "@memory", "The bytes that each socket reads from memory and writes", events }
#define IO(events) { "@io", "The bytes that each socket's devices move, and DDIO's misses", events }
#define ENERGY(events) { "@energy", "The energy that each socket and its memory take", events }

/* The kernel scales these to MiB. */
#define IMC(name) "uncore_imc/cas_count_" name ",name=imc_" name "/"

/* In units of 4 bytes. Only two of a stack's counters can have them. */
#define IIO(ports) \
	"uncore_iio/event=0x83,umask=0x01,fc_mask=7,ch_mask=" ports ",name=iio_write/," \
	"uncore_iio/event=0x83,umask=0x04,fc_mask=7,ch_mask=" ports ",name=iio_read/,"
/* Devices' requests for lines. A CHA has four counters, which leaves none for partial writes. */
#define TOR(terms, name) "uncore_cha/event=0x35,umask=" terms ",name=" name "/"
/* Skylake has the kind of request in a filter, and one filter for all counters. */
#define ITOM ",config1=0x4903300000000"

/* Beats of 64 bytes at one of the data fabric's I/O units. */
#define DF(unit, event, reads, writes) \
	"amd_df/event=" event ",umask=" reads ",name=df_read" unit "/," \
	"amd_df/event=" event ",umask=" writes ",name=df_write" unit "/"
#define DF_LOCAL(unit, event) DF("_local" unit, event, "0x7fe", "0x7ff")
#define DF_ANY(unit, event) DF(unit, event, "0xffe", "0xfff")
#define FOUR(name) name "0 + " name "1 + " name "2 + " name "3"
#define EIGHT(name) FOUR(name) " + " name "4 + " name "5 + " name "6 + " name "7"
#define ZEN4_IS_LOCAL "On Zen 4, the PCIe bytes lack those to and from another socket's memory."

#define CMN(event, name) "arm_cmn/" event ",name=cmn_" name "/"

const struct pmu_socket_row pmu_socket_rows[] = {
	{ MEMORY(IMC("read") "," IMC("write")) },
	{ MEMORY(IMC("read_sch0") "," IMC("read_sch1") "," IMC("write_sch0") "," IMC("write_sch1")) },
	{ MEMORY("amd_umc/event=0x0a,rdwrmask=1,name=umc_read/,"
		"amd_umc/event=0x0a,rdwrmask=2,name=umc_write/"), " amdzen4 amdzen5 " },
	{ MEMORY(CMN("hnf_mc_reqs", "memory")) },
	{ MEMORY(CMN("hns_mc_reqs_local_sn", "memory")) },
	{ MEMORY(""), NULL, "Intel's uncore_imc, the amd_umc of Zen 4 or 5, or Arm's arm_cmn" },

	{ IO(IIO("0xf") TOR("0x14" ITOM, "cha_write_hit") "," TOR("0x24" ITOM, "cha_write_miss")),
		" skylakex cascadelakex " },
	{ IO(IIO("0xff") TOR("0xcc43fd04", "cha_write_hit") "," TOR("0xcc43fe04", "cha_write_miss") ","
		TOR("0xc8f3fd04", "cha_read_hit") "," TOR("0xc8f3fe04", "cha_read_miss")),
		" icelakex sapphirerapids emeraldrapids graniterapids " },
	{ IO(DF_LOCAL("0", "0x81f") "," DF_LOCAL("1", "0x85f") "," DF_LOCAL("2", "0x89f") ","
		DF_LOCAL("3", "0x8df")), " amdzen4 " },
	{ IO(DF_ANY("0", "0x81f") "," DF_ANY("1", "0x85f") "," DF_ANY("2", "0x89f") ","
		DF_ANY("3", "0x8df") "," DF_ANY("4", "0x91f") "," DF_ANY("5", "0x95f") ","
		DF_ANY("6", "0x99f") "," DF_ANY("7", "0x9df")), " amdzen5 " },
	{ IO(CMN("rnid_txdat_flits", "write") "," CMN("rnid_rxdat_flits", "read")) },
	{ IO(""), NULL, "the uncore_iio and uncore_cha of a Xeon from Skylake to Granite Rapids, "
		"the amd_df of Zen 4 or 5, or Arm's arm_cmn" },

	{ ENERGY("power/energy-pkg,name=rapl_package/,power/energy-ram,name=rapl_dram/") },
	{ ENERGY("power/energy-pkg,name=rapl_package/") },
	{ ENERGY(""), NULL, "Intel's or AMD's power/energy-pkg/" },

	{ { NULL, NULL, NULL } },
};

#define MEMORY_BYTES(size, reads, writes) \
	{ "@memory", "memory_read_bytes", false, size " * ( " reads " )" }, \
	{ "@memory", "memory_write_bytes", false, size " * ( " writes " )" }, \
	{ "@memory", "memory_bytes", false, size " * ( " reads " + " writes " )" }
#define PCIE_BYTES(size, writes, reads, caveat) \
	{ "@io", "pcie_write_bytes", false, size " * ( " writes " )", caveat }, \
	{ "@io", "pcie_read_bytes", false, size " * ( " reads " )", caveat }
#define DDIO(way) \
	{ "@io", "ddio_" way "_hits", false, "cha_" way "_hit" }, \
	{ "@io", "ddio_" way "_misses", false, "cha_" way "_miss" }, \
	{ "@io", "ddio_" way "_miss_ratio", true, \
		"cha_" way "_miss / ( cha_" way "_hit + cha_" way "_miss )" }

const struct pmu_socket_formula pmu_socket_formulas[] = {
	MEMORY_BYTES("1048576", "imc_read", "imc_write"),
	MEMORY_BYTES("1048576", "imc_read_sch0 + imc_read_sch1", "imc_write_sch0 + imc_write_sch1"),
	MEMORY_BYTES("64", "umc_read", "umc_write"),
	{ "@memory", "memory_bytes", false, "64 * cmn_memory",
		"Arm's mesh counts requests to memory, and memory_bytes takes each for 64 bytes." },

	PCIE_BYTES("4", "iio_write", "iio_read", NULL),
	PCIE_BYTES("64", FOUR("df_write_local"), FOUR("df_read_local"), ZEN4_IS_LOCAL),
	PCIE_BYTES("64", EIGHT("df_write"), EIGHT("df_read"), NULL),
	PCIE_BYTES("32", "cmn_write", "cmn_read", NULL),
	DDIO("write"),
	DDIO("read"),

	{ "@energy", "package_joules", false, "rapl_package" },
	{ "@energy", "dram_joules", false, "rapl_dram" },

	{ NULL },
};
/* clang-format on */

bool
pmu_item_is_set(const char *item, const char *set)
{
	const char *rest = pmu_name_after(item, set);

	return rest != NULL && (*rest == '\0' || *rest == ':');
}

bool
pmu_item_is_socket_set(const char *item)
{
	const struct pmu_socket_row *row = pmu_socket_rows;

	while (row->set.name != NULL && !pmu_item_is_set(item, row->set.name))
		row++;
	return row->set.name != NULL;
}

void
pmu_socket_sets_offer(struct pmu_nearest *nearest)
{
	for (const struct pmu_socket_row *row = pmu_socket_rows; row->set.name != NULL; row++)
		pmu_nearest_offer(nearest, row->set.name);
}
