/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_GROUP_H
#define PMU_GROUP_H

/* One pinned perf group that counts for the calling thread. Only that thread may read it. */

#include "event/event.h"
#include "rte_pmu.h"

#define PMU_MAX_EVENTS RTE_MAX_NUM_GROUP_EVENTS
/* The index of a slots event that leads the group for top-down events, but was not asked for. */
#define PMU_UNLISTED PMU_MAX_EVENTS

/* Sets of event indexes are bit masks. */
#define PMU_BIT(index) (UINT32_C(1) << (index))
#define PMU_FIRST(count) (PMU_BIT(count) - 1)
#define PMU_FOREACH(index, mask) \
	for (uint32_t rest_##index = (mask), index; \
	     rest_##index != 0 && (index = __builtin_ctz(rest_##index), true); \
	     rest_##index &= rest_##index - 1)

struct pmu_member {
	const struct pmu_event *event;
	struct perf_event_mmap_page *page;
	uint64_t base; /* What the event counted before its group was rebuilt. */
	int fd;
	uint8_t place; /* In the kernel's group. */
};

struct pmu_group {
	uint32_t open; /* Events that count. */
	uint32_t tsc; /* Those that are DPDK's cycle counter. */
	uint32_t core; /* Those that take a hardware counter. */
	uint32_t direct; /* Those that may have a register to read. */
	uint32_t trapped; /* Those whose register costs about as much as a system call. */
	uint32_t paged; /* Those whose page holds the whole count. */
	uint32_t breaks; /* How often it has missed events by being off the PMU. */
	uint32_t broken; /* The events that it had at the latest of those times. */
	uint32_t nb_members;
	uint32_t nb_core;
	uint32_t sentinel_seq; /* The sentinel's sequence number when last known to be counting. */
	int leader_fd;
	bool evicted;
	bool hybrid;
	bool packed; /* Led by slots for top-down events, whose registers read(2) resets. */
	bool outranked; /* The latest event failed only because others hold counters. */
	uint64_t lag; /* Time enabled less time running. */
	/* A hardware event's page, whose sequence number moves when the group leaves the PMU. */
	struct perf_event_mmap_page *sentinel;
	struct pmu_member members[PMU_MAX_EVENTS + 1];
};

extern const uint32_t pmu_no_lock;

/* A slot that never holds. */
#define PMU_NO_SLOT { .lock = &pmu_no_lock, .tag = UINT64_C(1) << 32 }

/* group.c. A zeroed group is an empty one. The event must outlast its place in the group. */
int pmu_group_add(struct pmu_group *group, unsigned int index, const struct pmu_event *event);
void pmu_group_close(struct pmu_group *group);

/* Take it off the PMU, and put it back. False if there is no room for it there. */
void pmu_group_pause(struct pmu_group *group);
bool pmu_group_resume(struct pmu_group *group);

/* In the child of a fork, where the pages are not mapped and the counters are the parent's. */
void pmu_group_abandon(struct pmu_group *group);

/* How an event is read at present, and how to make that cheaper, or NULL. */
enum rte_pmu_path pmu_group_path(const struct pmu_group *group, unsigned int index);
const char *pmu_group_hint(const struct pmu_group *group, unsigned int index);

/* Whether a read of it is a system call or a trap, which is too much for each call of a region. */
bool pmu_group_is_costly(const struct pmu_group *group, unsigned int index);

/* register.c */

/* Try a new member's register, and put it among the direct events and the trapped ones. */
void pmu_group_try_register(struct pmu_group *group, unsigned int index);

/* read.c */

/* Copy an event's page into a slot. False if it has no register at present. */
bool pmu_group_load_slot(const struct pmu_group *group, unsigned int index,
			 struct __rte_pmu_slot *slot);

/*
 * Read a set of open events into values[index], and refresh their slots[index].
 * The call that finds that events were missed fails with -EBUSY, and counts a break.
 */
int pmu_group_read(struct pmu_group *group, uint32_t wanted, uint64_t *values,
		   struct __rte_pmu_slot *slots);

/* The same for one event, in fewer instructions round a read(2), since its caller counts those. */
struct __rte_pmu_result pmu_group_read_one(struct pmu_group *group, unsigned int index,
					   struct __rte_pmu_slot *slots);

/* The same through read(2). */
int pmu_group_read_kernel(struct pmu_group *group, uint32_t wanted, uint64_t *values);

/* Put the group back if it was pushed off the PMU. False, with the error set, if that fails. */
bool pmu_group_is_counting(struct pmu_group *group);

/* Whether the kernel has the group on the PMU. */
bool pmu_group_is_scheduled(const struct pmu_group *group);

#endif /* PMU_GROUP_H */
