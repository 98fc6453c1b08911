/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * A recording lists the loaded objects once in each interval. If one was unloaded meanwhile, some
 * samples' addresses may have been another's. The loader says only how many have come and gone, so
 * an address is kept where that proves whose it was, and otherwise becomes 0.
 */

#include <link.h>
#include <string.h>
#include <sys/auxv.h>

#include <rte_common.h>

#include "base/elf_note.h"
#include "record/unloads.h"
#include "stats/code_hash.h"

#define MAX_OBJECTS 1024

/* The objects at one moment, in the order of their loading. */
struct census {
	unsigned long long loads, unloads;
	unsigned int total, count;
	unsigned int nb_fixed; /* So many came no later than one that is never unloaded. */
	struct loaded {
		uint64_t start, end, name_hash;
		bool is_in_both;
	} at[MAX_OBJECTS];
};

static struct census before, now;

static bool
holds(const struct loaded *object, uint64_t address)
{
	return address >= object->start && address < object->end;
}

static int
count_object(struct dl_phdr_info *info, size_t size __rte_unused, void *arg)
{
	struct census *census = arg;
	struct loaded *object = &census->at[census->count];

	census->loads = info->dlpi_adds;
	census->unloads = info->dlpi_subs;
	if (census->total++ >= MAX_OBJECTS)
		return 0;
	census->count++;
	*object = (struct loaded){ .name_hash = pmu_code_hash_add(PMU_CODE_HASH_START,
								  (const void *)info->dlpi_name, 1,
								  strlen(info->dlpi_name)) };
	pmu_elf_code(info, &object->start, &object->end);
	if (holds(object, (uintptr_t)count_object) || info->dlpi_addr == getauxval(AT_BASE))
		census->nb_fixed = census->count;
	return 0;
}

static void
take_census(struct census *census)
{
	census->total = census->count = census->nb_fixed = 0;
	dl_iterate_phdr(count_object, census);
}

void
pmu_unloads_begin(void)
{
	take_census(&before);
}

/* Whether the two lists show every object that has been loaded between them. */
static bool
match_objects(void)
{
	unsigned long long nb_new = now.count;

	for (unsigned int i = 0; i < before.count; i++)
		before.at[i].is_in_both = false;
	for (struct loaded *is = now.at; is < now.at + now.count; is++)
		for (struct loaded *was = before.at; was < before.at + before.count; was++)
			if (!is->is_in_both && is->start == was->start && is->end == was->end &&
			    is->name_hash == was->name_hash) {
				is->is_in_both = was->is_in_both = true;
				nb_new--;
			}
	return nb_new == now.loads - before.loads && now.total == now.count &&
	       before.total == before.count;
}

struct sifting {
	bool knows_all;
	struct pmu_samples *samples;
	struct pmu_profile kept;
};

static bool
is_sure(uint64_t address, bool knows_all)
{
	unsigned long long loads = now.loads - before.loads;
	unsigned int owners = 0;

	for (unsigned int i = 0; i < now.count; i++) {
		if (!holds(&now.at[i], address))
			continue;
		/* Whatever is loaded goes to the end of the list. */
		if (i < now.nb_fixed || i + loads < now.total)
			return true;
		owners++;
	}
	for (unsigned int i = 0; i < before.count; i++)
		owners += !before.at[i].is_in_both && holds(&before.at[i], address);
	return address >> 63 || (knows_all && owners == 1);
}

static void
sift(uint64_t address, uint64_t count, void *arg)
{
	struct sifting *sifting = arg;

	if (pmu_profile_add(&sifting->kept, is_sure(address, sifting->knows_all) ? address : 0,
			    count) < 0)
		sifting->samples->lost += count;
}

void
pmu_unloads_sift(struct pmu_samples *list)
{
	bool has_unloads, knows_all;

	take_census(&now);
	has_unloads = now.unloads != before.unloads;
	knows_all = has_unloads && match_objects();
	for (; list != NULL; list = list->next) {
		struct sifting sifting = { knows_all, list };

		list->unloads = now.unloads;
		if (!has_unloads)
			continue;
		pmu_profile_each(&list->profile, sift, &sifting);
		pmu_profile_clear(&list->profile);
		list->profile = sifting.kept;
	}
	before = now;
}
