/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <string.h>

#include "base/error.h"
#include "record/sample_event.h"
#include "rte_pmu_record.h"

/* Room for 100,000 samples a second between drains, which is the kernel's usual ceiling. */
#define RING_BYTES (128 * 1024)

#define CLOCK_PERIOD_MIN 10000 /* The kernel lengthens a shorter one, and does not say so. */

/* Outside the lcore's group, which a throttled sample event would stop. */
static int
ring_open(struct pmu_ring *ring, const struct pmu_event *event, uint64_t period, pid_t tid)
{
	union pmu_attr attr;

	pmu_event_attr(event, &attr);
	attr.perf.sample_period = period;
	attr.perf.sample_type = PERF_SAMPLE_IP;
	return pmu_ring_open(ring, event, &attr, tid, -1, RING_BYTES);
}

int
pmu_sample_event_open(struct pmu_ring *ring, const struct pmu_variants *variants, uint64_t period,
		      pid_t tid)
{
	const struct pmu_event *event;
	int ret = pmu_variants_pick_for(variants, tid, &event);

	return ret < 0 ? ret : ring_open(ring, event, period, tid);
}

static int
try_out(const struct pmu_event *event, uint64_t period)
{
	struct pmu_ring ring = { 0 };
	int ret = pmu_event_check_period(event, period);

	if (ret == 0 && pmu_event_is_clock(event) && period < CLOCK_PERIOD_MIN)
		return pmu_fail(-EINVAL,
				"%s: the period is in nanoseconds, and must be at least %u. "
				"1000000 gives 1,000 samples a second.",
				event->name, CLOCK_PERIOD_MIN);
	if (ret == 0)
		ret = ring_open(&ring, event, period, 0);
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
				"write EVENT/PERIOD, such as cycles/100000 or cpu-clock/1000000.");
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
	struct pmu_variants *variants;
	struct pmu_sample_setting setting;
	int ret = pmu_sample_setting_parse(text, &setting);

	if (ret < 0)
		return ret;
	ret = pmu_sample_event_choose(setting.event, setting.period, &variants);
	pmu_variants_free(variants);
	return ret;
}
