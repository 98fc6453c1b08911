/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Putting events into a group that may already be counting. */

#include <errno.h>
#include <string.h>

#include "arch/arch.h"
#include "base/error.h"
#include "group/group.h"

static bool
is_core(const struct pmu_event *event)
{
	return event->pub.flags & RTE_PMU_EVENT_F_CORE;
}

/* The page is written at each schedule-in, which is just when this count changes. */
static bool
is_paged(const struct pmu_event *event)
{
	return event->pub.type == PERF_TYPE_SOFTWARE &&
	       event->pub.config[0] == PERF_COUNT_SW_CONTEXT_SWITCHES;
}

static void
member_close(struct pmu_member *member)
{
	pmu_perf_unmap(member->page, 0);
	pmu_perf_close(member->fd);
	*member = (struct pmu_member){ 0 };
}

/*
 * A sibling that joins a running group does not count until the group is scheduled anew. And when
 * the newcomer moves the group to another PMU, as the first hardware event does, the kernel
 * disables every member again. So enable them all, while the leader is off.
 */
static int
group_restart(const struct pmu_group *group, uint32_t members)
{
	int ret = pmu_perf_ioctl(group->leader_fd, PERF_EVENT_IOC_DISABLE, 0), enabled;

	PMU_FOREACH(i, members & ~group->tsc)
		if (ret == 0 && group->members[i].fd != group->leader_fd)
			ret = pmu_perf_ioctl(group->members[i].fd, PERF_EVENT_IOC_ENABLE, 0);
	enabled = pmu_perf_ioctl(group->leader_fd, PERF_EVENT_IOC_ENABLE, 0);
	return ret < 0 ? ret : enabled;
}

static int
member_open(const struct pmu_group *group, const struct pmu_event *event, union pmu_attr *attr)
{
	bool leads = group->nb_members == 0;
	int fd;

	attr->perf.pinned = leads;
	attr->perf.read_format =
		PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	fd = pmu_perf_keep(pmu_perf_open(attr, 0, -1, leads ? -1 : group->leader_fd));
	if (fd >= 0)
		return fd;
	/* EINVAL is also how a group that is too large for the PMU is refused. */
	if (fd == -EINVAL && !leads && pmu_event_probe(event) == 0) {
		if (is_core(event))
			return pmu_event_too_many(event, group->nb_core, group->leader_fd);
		return pmu_fail(-EINVAL,
				"%s: the PMU %s cannot share a group with the other events.",
				event->name, event->pmu);
	}
	return pmu_event_refused(event, attr, 0, fd);
}

static int
member_start(struct pmu_group *group, unsigned int index, union pmu_attr *attr)
{
	struct pmu_member *member = &group->members[index];
	const struct pmu_event *event = member->event;
	int ret = member_open(group, event, attr);

	if (ret < 0)
		return ret;
	member->fd = ret;
	/* Map before enabling: mapping a running event can publish an offset 2^width off. */
	if (is_core(event) || is_paged(event))
		member->page = pmu_perf_map(member->fd, 0);
	if (group->nb_members == 0)
		group->leader_fd = member->fd;
	/*
	 * Slots must not run until it has a top-down event. Alone it is a plain counter to the
	 * kernel, which then never clears its saved value, and so loses slots at every switch.
	 */
	if (group->packed && group->nb_members == 0)
		return 0;

	/* An open proves little: only the scheduler knows of the PMU's other users. */
	ret = group_restart(group, group->open | PMU_BIT(index));
	if (ret == 0 && pmu_group_is_scheduled(group))
		return 0;
	member_close(member);
	if (group->nb_members > 0)
		group_restart(group, group->open);
	if (ret < 0)
		return pmu_fail(-EIO, "%s: cannot be enabled: %s.", event->name, strerror(-ret));
	group->outranked = true;
	return pmu_event_no_room(event, group->nb_core);
}

/* The first of the architecture's ways to ask for user access that this kernel can be given. */
static unsigned int
first_access(const struct pmu_event *event)
{
	struct pmu_file file;

	if (!is_core(event) || pmu_arch.access_format == NULL ||
	    pmu_sysfs_read(&file, event->pmu, "%s", pmu_arch.access_format) == 0)
		return 0;
	return pmu_arch.nb_access_bits - 1;
}

static bool
has_register(const struct pmu_group *group, const struct pmu_event *event)
{
	return is_core(event) && !(event->pub.config[0] & pmu_arch.indirect_config) &&
	       (event->role == PMU_ROLE_PLAIN || !group->packed);
}

static int
member_add(struct pmu_group *group, unsigned int index, const struct pmu_event *event)
{
	struct pmu_member *member = &group->members[index];
	unsigned int tries = is_core(event) ? RTE_MAX(pmu_arch.nb_access_bits, 1u) : 1;
	union pmu_attr attr;
	int ret = -ENODEV;

	for (unsigned int i = first_access(event); i < tries && (ret == -ENODEV || ret == -ENOSPC);
	     i++) {
		*member = (struct pmu_member){ .event = event, .place = group->nb_members };
		pmu_event_attr(event, &attr);
		if (is_core(event))
			attr.perf.config1 |= pmu_arch.access_bits[i];
		if (index == PMU_UNLISTED)
			attr.perf.config = PMU_INTEL_SLOTS;
		ret = member_start(group, index, &attr);
	}
	if (ret < 0)
		return ret;

	group->nb_members++;
	group->nb_core += is_core(event);
	group->core |= is_core(event) ? PMU_BIT(index) : 0;
	group->hybrid |= event->hybrid;
	group->open |= PMU_BIT(index);
	if (member->page != NULL && is_paged(event))
		group->paged |= PMU_BIT(index);
	if (member->page == NULL || !is_core(event))
		return 0;
	if (group->sentinel == NULL) {
		group->sentinel = member->page;
		group->sentinel_seq = ~member->page->lock;
	}
	if (has_register(group, event))
		pmu_group_try_register(group, index);
	return 0;
}

/* There is one slots counter, and the top-down events count at its levels. */
static bool
can_lead(const struct pmu_event *slots, const struct pmu_event *topdown)
{
	return slots->role == PMU_ROLE_SLOTS && slots->pub.flags == topdown->pub.flags;
}

/*
 * The first top-down event needs slots as its leader. A leader cannot be changed, so build a second
 * group and carry the counts over.
 */
static int
group_repack(struct pmu_group *group, unsigned int index, const struct pmu_event *event)
{
	struct pmu_group packed = { .packed = true,
				    .breaks = group->breaks,
				    .broken = group->broken };
	uint32_t carried = group->open & ~group->tsc;
	const struct pmu_event *slots = event;
	unsigned int leader = PMU_UNLISTED;
	uint64_t counts[PMU_MAX_EVENTS];
	int ret = 0;

	PMU_FOREACH(i, carried)
		if (can_lead(group->members[i].event, event))
			slots = group->members[leader = i].event;
	if (carried != 0) {
		pmu_perf_ioctl(group->leader_fd, PERF_EVENT_IOC_DISABLE, 0);
		ret = pmu_group_read_kernel(group, carried, counts);
	}
	if (ret == 0)
		ret = member_add(&packed, leader, slots);
	if (ret == 0)
		ret = member_add(&packed, index, event);
	PMU_FOREACH(i, ret == 0 ? carried : 0) {
		ret = i != leader ? member_add(&packed, i, group->members[i].event) : 0;
		if (ret < 0) {
			ret = pmu_fail(ret, "%s: the group cannot be rebuilt for it: %s",
				       event->name, rte_pmu_last_error());
			break;
		}
		packed.members[i].base = counts[i];
	}
	if (ret < 0) {
		pmu_group_close(&packed);
		if (carried != 0)
			pmu_perf_ioctl(group->leader_fd, PERF_EVENT_IOC_ENABLE, 0);
		return ret;
	}
	packed.tsc = group->tsc;
	packed.open |= group->tsc;
	pmu_group_close(group);
	*group = packed;
	return 0;
}

/* An unlisted leader takes the index of slots when that is asked for. */
static bool
adopt_leader(struct pmu_group *group, unsigned int index, const struct pmu_event *event)
{
	struct pmu_member *leader = &group->members[PMU_UNLISTED];

	if (!(group->open & PMU_BIT(PMU_UNLISTED)) || !can_lead(event, leader->event))
		return false;
	group->members[index] = *leader;
	group->members[index].event = event;
	group->open ^= PMU_BIT(PMU_UNLISTED) | PMU_BIT(index);
	group->core ^= PMU_BIT(PMU_UNLISTED) | PMU_BIT(index);
	return true;
}

int
pmu_group_add(struct pmu_group *group, unsigned int index, const struct pmu_event *event)
{
	group->outranked = false;
	if (event->pub.flags & (RTE_PMU_EVENT_F_SYSTEM | RTE_PMU_EVENT_F_GAUGE))
		return pmu_fail(-EINVAL,
				"%s: this is %s, not a count for one lcore. "
				"Open it with rte_pmu_counter_open().",
				event->name,
				event->pub.flags & RTE_PMU_EVENT_F_GAUGE ? "a level" : "shared");
	if (event->pub.flags & RTE_PMU_EVENT_F_TSC) {
		group->open |= PMU_BIT(index);
		group->tsc |= PMU_BIT(index);
		return 0;
	}
	/* Restarting the group would hide that it had been pushed off. */
	if (!pmu_group_is_counting(group))
		return -EBUSY;
	if (adopt_leader(group, index, event))
		return 0;
	if (event->role == PMU_ROLE_TOPDOWN && !group->packed)
		return group_repack(group, index, event);
	return member_add(group, index, event);
}

void
pmu_group_close(struct pmu_group *group)
{
	PMU_FOREACH(i, group->open & ~group->tsc)
		member_close(&group->members[i]);
	memset(group, 0, sizeof(*group));
}

void
pmu_group_pause(struct pmu_group *group)
{
	if (group->nb_members > 0)
		pmu_perf_ioctl(group->leader_fd, PERF_EVENT_IOC_DISABLE, 0);
}

bool
pmu_group_resume(struct pmu_group *group)
{
	const volatile struct perf_event_mmap_page *sentinel = group->sentinel;

	group->evicted = false;
	if (group->nb_members > 0 && pmu_perf_ioctl(group->leader_fd, PERF_EVENT_IOC_ENABLE, 0) < 0)
		return false;
	return group->nb_core == 0 || (sentinel != NULL && sentinel->index != 0) ||
	       pmu_group_is_scheduled(group);
}

void
pmu_group_abandon(struct pmu_group *group)
{
	PMU_FOREACH(i, group->open)
		group->members[i].page = NULL;
	pmu_group_close(group);
}

enum rte_pmu_path
pmu_group_path(const struct pmu_group *group, unsigned int index)
{
	struct __rte_pmu_slot slot;

	if (!(group->open & PMU_BIT(index)))
		return RTE_PMU_PATH_NONE;
	if (group->tsc & PMU_BIT(index))
		return RTE_PMU_PATH_DIRECT;
	if ((group->paged & PMU_BIT(index)) && (group->nb_core == 0 || group->sentinel != NULL))
		return RTE_PMU_PATH_PAGE;
	if ((group->direct & PMU_BIT(index)) && pmu_group_load_slot(group, index, &slot))
		return RTE_PMU_PATH_DIRECT;
	return RTE_PMU_PATH_SYSCALL;
}

bool
pmu_group_is_costly(const struct pmu_group *group, unsigned int index)
{
	return (group->trapped & PMU_BIT(index)) ||
	       pmu_group_path(group, index) == RTE_PMU_PATH_SYSCALL;
}

const char *
pmu_group_hint(const struct pmu_group *group, unsigned int index)
{
	const struct pmu_member *member = &group->members[index];

	/* Off the PMU no event has a register, and no setting would give it one. */
	if (group->evicted || pmu_group_path(group, index) != RTE_PMU_PATH_SYSCALL ||
	    !(is_core(member->event) || is_paged(member->event)))
		return NULL;
	if (member->page == NULL || is_paged(member->event)) {
		pmu_event_map_refused(member->event, -EPERM);
		return rte_pmu_last_error();
	}
	return has_register(group, member->event) ? pmu_arch.access_hint : NULL;
}
