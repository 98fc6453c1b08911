/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <string.h>

#include <rte_string_fns.h>

#include "base/error.h"
#include "event/isolation.h"
#include "record/sample_event.h"
#include "rte_pmu_record.h"

/* Room for 100,000 samples a second between drains, which is the kernel's usual ceiling. */
#define RING_BYTES (128 * 1024)

#define CLOCK_PERIOD_MIN 10000 /* The kernel lengthens a shorter one, and does not say so. */

/* The sample is at the very instruction. The next level leaves one counter to choose from. */
#define PRECISE_IP 2

static void
attr_make(const struct pmu_event *event, uint64_t period, unsigned int precise_ip,
	  union pmu_attr *attr)
{
	pmu_event_attr(event, attr);
	attr->perf.sample_period = period;
	attr->perf.precise_ip = precise_ip;
	/*
	 * Asking for the time stops the CPU from holding precise samples back for many intervals.
	 */
	attr->perf.sample_type = PERF_SAMPLE_IP | (precise_ip != 0 ? PERF_SAMPLE_TIME : 0);
}

/*
 * An event that does not fit waits in silence, but a pinned twin of it fails at once. The twin
 * ranks after the lcore's group, which is older. 0, -ENOSPC, or the kernel's refusal.
 */
static int
try_twin(union pmu_attr attr, pid_t tid, bool pinned)
{
	uint64_t reply[3];
	int fd, ret;

	attr.perf.pinned = pinned;
	attr.perf.disabled = 0;
	attr.perf.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	fd = pmu_perf_open(&attr, tid, -1, -1);
	if (fd < 0)
		return fd;
	ret = pmu_perf_read(fd, reply, sizeof(reply)) == 0 ? -ENOSPC : 0;
	pmu_perf_close(fd);
	return ret;
}

/*
 * Precise if it can be. Some events cannot, and others then need a counter that is taken. A PMU
 * that claims no precision is not asked, since AMD's would hand the event to another PMU.
 */
static int
attr_choose(const struct pmu_event *event, uint64_t period, pid_t tid, bool settled,
	    union pmu_attr *attr)
{
	bool is_core = event->pub.flags & RTE_PMU_EVENT_F_CORE;
	uint64_t most;

	if (is_core && pmu_sysfs_number(event->pmu, "caps/max_precise", &most) == 0 && most > 0) {
		attr_make(event, period, RTE_MIN(most, (uint64_t)PRECISE_IP), attr);
		if (try_twin(*attr, tid, settled) == 0)
			return 0;
	}
	attr_make(event, period, 0, attr);
	if (!is_core || try_twin(*attr, tid, settled) != -ENOSPC)
		return 0;
	return pmu_fail(
		-ENOSPC,
		"%s: no counter is free for sampling it beside the events that are counted. "
		"%sCount fewer events, or sample cpu-clock.",
		event->name, pmu_watchdog_blame());
}

int
pmu_sample_event_open(struct pmu_ring *ring, const struct pmu_variants *variants, uint64_t period,
		      pid_t tid, bool settled)
{
	const struct pmu_event *event;
	union pmu_attr attr;
	int ret = pmu_variants_pick_for(variants, tid, &event);

	if (ret == 0)
		ret = attr_choose(event, period, tid, settled, &attr);
	/* Outside the lcore's group, which a throttled sample event would stop. */
	return ret < 0 ? ret : pmu_ring_open(ring, event, &attr, tid, -1, RING_BYTES);
}

static int
try_out(const struct pmu_event *event, uint64_t period)
{
	struct pmu_ring ring = { 0 };
	int ret = pmu_event_check_period(event, period);
	union pmu_attr attr;

	if (ret == 0 && pmu_event_is_clock(event) && period < CLOCK_PERIOD_MIN)
		return pmu_fail(-EINVAL,
				"%s: the period is in nanoseconds, and must be at least %u. "
				"1000000 gives 1,000 samples a second.",
				event->name, CLOCK_PERIOD_MIN);
	attr_make(event, period, 0, &attr);
	if (ret == 0)
		ret = pmu_ring_open(&ring, event, &attr, 0, -1, RING_BYTES);
	pmu_ring_close(&ring);
	return ret;
}

int
pmu_sample_event_choose(const char *name, uint64_t period, struct pmu_variants **variants)
{
	char item[RTE_PMU_EVENT_MAX_LEN + 1];
	int ret = pmu_event_single(name, item);

	*variants = NULL;
	if (ret == 0)
		ret = pmu_variants_create(item, variants);
	return ret == 0 ? try_out((*variants)->event, period) : ret;
}

int
pmu_sample_setting_parse(const char *text, struct pmu_sample_setting *setting)
{
	const char *slash = text != NULL ? strrchr(text, '/') : NULL, *end = NULL;
	int len, slashes = 0;

	if (slash != NULL)
		end = pmu_parse_number(slash + 1 + strspn(slash + 1, " "), &setting->period);
	if (end == NULL || end[strspn(end, PMU_BLANKS)] != '\0')
		return pmu_fail(-EINVAL,
				"write EVENT/PERIOD, such as cycles/1000003 or cpu-clock/1000000.");
	for (const char *c = text; c < slash; c++)
		slashes += *c == '/';
	/* In "cpu/event=0x3c/100000", one slash serves twice. */
	len = (int)RTE_MIN(slash - text + slashes % 2, (ptrdiff_t)sizeof(setting->event));
	snprintf(setting->event, sizeof(setting->event), "%.*s", len, text);
	return 0;
}

int
rte_pmu_sample_try(const char *text)
{
	struct pmu_sample_setting setting;
	struct pmu_variants *variants;
	const struct pmu_event *event;
	union pmu_attr attr;
	int ret = pmu_sample_setting_parse(text, &setting);

	if (ret < 0)
		return ret;
	ret = pmu_sample_event_choose(setting.event, setting.period, &variants);
	if (ret == 0 && pmu_variants_pick(variants, &event) == 0)
		ret = attr_choose(event, setting.period, 0, true, &attr);
	pmu_variants_free(variants);
	return ret;
}

int
rte_pmu_sample_plan(const char *text, pid_t tid, struct perf_event_attr *attr, size_t attr_size,
		    struct rte_pmu_sample_plan *plan)
{
	char item[RTE_PMU_EVENT_MAX_LEN + 1];
	struct pmu_variants *variants = NULL;
	struct pmu_sample_setting setting;
	const struct pmu_event *event;
	union pmu_attr chosen;
	int ret = pmu_sample_setting_parse(text, &setting);

	if (ret == 0)
		ret = pmu_event_single(setting.event, item);
	if (ret == 0)
		ret = pmu_variants_create(item, &variants);
	if (ret == 0) {
		rte_strscpy(plan->event, variants->event->name, sizeof(plan->event));
		plan->is_tickless = pmu_thread_is_tickless(tid);
		ret = pmu_variants_pick_for(variants, tid, &event);
	}
	if (ret == 0)
		ret = pmu_event_check_period(event, setting.period);
	if (ret == 0)
		ret = attr_choose(event, setting.period, tid, false, &chosen);
	if (ret == 0)
		memcpy(memset(attr, 0, attr_size), &chosen, RTE_MIN(attr_size, sizeof(chosen)));
	pmu_variants_free(variants);
	return ret;
}
