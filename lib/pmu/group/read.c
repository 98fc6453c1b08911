/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Reading a group: from registers and pages where they are sure to be live, else by read(2). */

#include <errno.h>

#include <rte_branch_prediction.h>
#include <rte_cycles.h>

#include "arch/arch.h"
#include "base/error.h"
#include "group/group.h"

/* Enabling a group leaves its two times a little apart. More than this is time on another core. */
#define LAG_NOISE_NS 20000

const uint32_t pmu_no_lock;

struct reply {
	uint64_t count;
	uint64_t enabled;
	uint64_t running;
	uint64_t values[PMU_MAX_EVENTS + 1];
};

bool
pmu_group_load_slot(const struct pmu_group *group, unsigned int index, struct __rte_pmu_slot *slot)
{
	const struct pmu_member *member = &group->members[index];
	const volatile struct perf_event_mmap_page *page = member->page;
	volatile struct __rte_pmu_slot *out = slot;
	uint32_t seq, width;
	uint64_t offset;
	uintptr_t pmc;
	bool usable;

	do {
		seq = page->lock;
		width = pmu_arch.silent_access ? 64 : page->pmc_width;
		usable = (pmu_arch.silent_access || page->cap_user_rdpmc) && width - 1 < 64 &&
			 __rte_pmu_pmc_select(page->index, &pmc);
		offset = page->offset;
	} while (page->lock != seq);
	if (!usable)
		return false;

	/* A signal handler may read the slot between any two of these stores. */
	out->tag = (uint64_t)~seq << 32;
	out->lock = &page->lock;
	out->pmc = pmc;
	out->offset = offset + member->base;
	out->tag = (uint64_t)seq << 32 | (64 - width);
	return true;
}

bool
pmu_group_is_scheduled(const struct pmu_group *group)
{
	struct reply reply;

	/* A pinned group that did not fit reads as empty. */
	return pmu_perf_read(group->leader_fd, &reply, sizeof(reply)) > 0;
}

static void
count_break(struct pmu_group *group)
{
	group->breaks++;
	group->broken = group->open & ~group->tsc & PMU_FIRST(PMU_MAX_EVENTS);
}

/* The kernel never tries a pinned group again by itself. */
static int __rte_cold
off_the_pmu(struct pmu_group *group, struct reply *reply, ssize_t len)
{
	bool known = group->evicted;

	if (len != 0)
		return pmu_fail_deferred(-EIO,
					 "cannot read the lcore's group (errno %u). "
					 "Has the application closed its descriptors?",
					 len < 0 ? -len : EIO);
	if (!known)
		count_break(group);
	pmu_perf_ioctl(group->leader_fd, PERF_EVENT_IOC_ENABLE, 0);
	group->evicted = pmu_perf_read(group->leader_fd, reply, sizeof(*reply)) <= 0;
	if (!group->evicted)
		group->lag = reply->enabled - reply->running;
	if (known && !group->evicted)
		return 0;
	return pmu_fail_deferred(-EBUSY,
				 "the lcore's group was pushed off the PMU, and has missed events. "
				 "Stop whatever else pins counters (perf, the NMI watchdog); "
				 "reads then recover.",
				 0);
}

/* On the wrong kind of core a group just stops, with no error from the kernel. */
static int
check_lag(struct pmu_group *group, const struct reply *reply)
{
	uint64_t lag = reply->enabled - reply->running, before = group->lag;

	group->lag = lag;
	if (lag <= before + LAG_NOISE_NS &&
	    (group->sentinel == NULL || group->sentinel->index != 0 || lag == before))
		return 0;
	count_break(group);
	return pmu_fail_deferred(
		-EBUSY,
		"the lcore has run on another kind of core, where its group does not "
		"count. Keep it on one kind.",
		0);
}

static __rte_always_inline int
ask_kernel(struct pmu_group *group, struct reply *reply)
{
	const volatile struct perf_event_mmap_page *sentinel = group->sentinel;
	uint32_t seq = sentinel != NULL ? sentinel->lock : 0;
	ssize_t len = pmu_perf_read(group->leader_fd, reply, sizeof(*reply));
	int ret = 0;

	if (unlikely(len != (ssize_t)(3 + group->nb_members) * 8))
		ret = off_the_pmu(group, reply, len);
	else if (unlikely(group->hybrid))
		ret = check_lag(group, reply);
	if (unlikely(ret < 0))
		return ret;
	group->sentinel_seq = seq;
	return 0;
}

static __rte_always_inline uint64_t
count_in(const struct reply *reply, const struct pmu_member *member)
{
	return member->base + reply->values[member->place];
}

static __rte_always_inline int
read_kernel(struct pmu_group *group, uint32_t wanted, uint64_t *values)
{
	struct reply reply;
	int ret = ask_kernel(group, &reply);

	if (unlikely(ret < 0))
		return ret;
	PMU_FOREACH(i, wanted)
		values[i] = count_in(&reply, &group->members[i]);
	return 0;
}

int
pmu_group_read_kernel(struct pmu_group *group, uint32_t wanted, uint64_t *values)
{
	return read_kernel(group, wanted, values);
}

bool
pmu_group_is_counting(struct pmu_group *group)
{
	return group->nb_members == 0 || pmu_group_read_kernel(group, 0, NULL) == 0 ||
	       !group->evicted;
}

static bool
read_register(const struct pmu_group *group, unsigned int index, struct __rte_pmu_slot *slot,
	      uint64_t *value)
{
	while (!__rte_pmu_slot_read(slot, value))
		if (!pmu_group_load_slot(group, index, slot))
			return false;
	return true;
}

/* Software events freeze with the hardware events of their group, and their pages do not say so. */
static bool
is_known_live(struct pmu_group *group)
{
	const volatile struct perf_event_mmap_page *sentinel = group->sentinel;

	if (sentinel == NULL)
		return group->nb_core == 0;
	return sentinel->lock == group->sentinel_seq || (!group->hybrid && sentinel->index != 0);
}

/* Told apart early and cheaply, because with user access off every read fails this test. */
static __rte_always_inline bool
may_be_in_place(const struct pmu_group *group, uint32_t wanted)
{
	uint32_t direct = wanted & group->direct;

	if (direct != 0 && group->members[__builtin_ctz(direct)].page->index == 0)
		return false;
	return (wanted & ~(direct | group->paged)) == 0 && !group->evicted;
}

static __rte_noinline bool
read_in_place(struct pmu_group *group, uint32_t wanted, uint64_t *values,
	      struct __rte_pmu_slot *slots)
{
	PMU_FOREACH(i, wanted & group->direct)
		if (!read_register(group, i, &slots[i], &values[i]))
			return false;
	PMU_FOREACH(i, wanted & group->paged) {
		const volatile struct perf_event_mmap_page *page = group->members[i].page;

		values[i] = group->members[i].base + page->offset;
	}
	return (!(wanted & group->paged) && !group->hybrid) || is_known_live(group);
}

int
pmu_group_read(struct pmu_group *group, uint32_t wanted, uint64_t *values,
	       struct __rte_pmu_slot *slots)
{
	uint32_t counted = wanted & ~group->tsc;

	if (counted != 0 &&
	    !(may_be_in_place(group, counted) && read_in_place(group, counted, values, slots))) {
		int ret = read_kernel(group, counted, values);

		if (unlikely(ret < 0))
			return ret;
	}
	PMU_FOREACH(i, wanted & group->tsc)
		values[i] = rte_get_tsc_cycles();
	return 0;
}

static __rte_noinline struct __rte_pmu_result
read_one_of_set(struct pmu_group *group, unsigned int index, struct __rte_pmu_slot *slots)
{
	uint64_t values[PMU_MAX_EVENTS];
	int ret = pmu_group_read(group, PMU_BIT(index), values, slots);

	return (struct __rte_pmu_result){ ret == 0 ? values[index] : 0, ret };
}

struct __rte_pmu_result
pmu_group_read_one(struct pmu_group *group, unsigned int index, struct __rte_pmu_slot *slots)
{
	const struct pmu_member *member = &group->members[index];
	struct reply reply;
	int ret;

	if (((group->tsc | group->paged) & PMU_BIT(index)) ||
	    ((group->direct & PMU_BIT(index)) && member->page->index != 0))
		return read_one_of_set(group, index, slots);
	ret = ask_kernel(group, &reply);
	return (struct __rte_pmu_result){ likely(ret == 0) ? count_in(&reply, member) : 0, ret };
}
