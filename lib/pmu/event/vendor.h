/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_VENDOR_H
#define PMU_VENDOR_H

/* The two sources of vendors' names, behind vendor.c. The sysfs lock covers their state too. */

#include <glob.h>

#include "event/cpu.h"
#include "event/event.h"

#define PMU_VENDOR_SETTING "RTE_PMU_VENDOR_EVENTS"

/* The fields of x86's event select register. */
#define PMU_X86_EVENT 0xff
#define PMU_X86_EDGE UINT64_C(0x40000)
#define PMU_X86_ANY UINT64_C(0x200000)
#define PMU_X86_INV UINT64_C(0x800000)
#define PMU_X86_CMASK UINT64_C(0xff000000)

/* vendor_file.c */

/*
 * The text of a regular file, without its byte order mark, to be given to free(). Its size is
 * taken from *room, and a larger file is refused because of the limit, which is put in words.
 */
int pmu_vendor_file_read(const char *path, size_t *room, const char *limit, char **text,
			 size_t *len);

/* Add the files that match a pattern in a folder, whose own name is no pattern. */
int pmu_vendor_file_find(glob_t *found, const char *folder, const char *pattern);

/* folder.c */

struct pmu_folder_choice {
	glob_t files; /* To be given to globfree(). None if the folder's map lacks this CPU. */
	bool by_map; /* A mapfile.csv says that they are this CPU's. */
};

/* The files that hold one core's events, within what the user named. */
int pmu_folder_choose(const char *named, const char *core, const struct pmu_cpu *cpu,
		      struct pmu_folder_choice *choice);

/* table.c */

#define PMU_TABLE_MAX_BYTES (16u << 20)

struct pmu_table_entry {
	char *name; /* Owns the allocation that the other two strings are in. */
	const char *description;
	const char *refusal; /* Why it cannot be counted, or "". */
	const char *extra; /* The field that must take config[1], or NULL. */
	uint64_t config[2];
	bool elsewhere; /* It belongs to another PMU than this core's. */
};

/* The events of one core, in order of name. */
struct pmu_table {
	struct pmu_table_entry *entries;
	size_t count;
};

/* The table is left empty on a failure. */
int pmu_table_read(struct pmu_table *table, const struct pmu_folder_choice *choice,
		   const char *core, enum pmu_maker maker);
void pmu_table_free(struct pmu_table *table);

/* Whatever the name's case, and with '-' for '_' and ':' for '.'. NULL if there is none. */
const struct pmu_table_entry *pmu_table_find(const struct pmu_table *table, const char *name);

/* pfm.c: libpfm4's names, with the same results as the pmu_vendor_*() of the same name. */

/* Sets the event's name, description and first two words only. */
int pmu_pfm_resolve(const char *name, const struct pmu_desc *core, struct pmu_event *event);
int pmu_pfm_names(const struct pmu_desc *core, pmu_name_cb cb, void *arg);

/* "" if libpfm4 has this core's own table. */
const char *pmu_pfm_caveat(const struct pmu_desc *core);

#endif /* PMU_VENDOR_H */
