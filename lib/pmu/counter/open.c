/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Opening and closing a counter. */

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/atomic.h"
#include "base/error.h"
#include "counter/counter.h"

static int
check_conf(const struct rte_pmu_counter *counter)
{
	const struct rte_pmu_counter_conf *conf = &counter->conf;
	const char *name = counter->event.name;
	uint64_t reserved = 0;

	for (size_t i = 0; i < RTE_DIM(conf->reserved); i++)
		reserved |= conf->reserved[i];
	if (reserved != 0 || (unsigned int)conf->target > RTE_PMU_TARGET_SOCKET ||
	    (unsigned int)conf->notify > RTE_PMU_NOTIFY_EBB)
		return pmu_fail(-EINVAL,
				"%s: the configuration has a field that is not known. "
				"Start from all zeros.",
				name);
	if (conf->notify == RTE_PMU_NOTIFY_NONE)
		return conf->period == 0 ?
			       0 :
			       pmu_fail(-EINVAL, "%s: a period needs a way to notify.", name);
	if (conf->notify != RTE_PMU_NOTIFY_FD && conf->callback == NULL)
		return pmu_fail(-EINVAL, "%s: this way to notify needs a callback.", name);
	if (conf->target == RTE_PMU_TARGET_PROCESS)
		return pmu_fail(-EINVAL,
				"%s: a period is for one thread or CPU, not for a process. "
				"Use RTE_PMU_TARGET_THREAD.",
				name);
	return pmu_event_check_period(&counter->event, conf->period);
}

static int
attach(struct rte_pmu_counter *counter)
{
	const struct rte_pmu_counter_conf *conf = &counter->conf;

	if (conf->notify == RTE_PMU_NOTIFY_SIGNAL)
		return pmu_signal_attach(counter);
	if (conf->notify != RTE_PMU_NOTIFY_FD)
		return 0;
	/* With no ring, poll() only ever reports a hang-up. */
	counter->ring = pmu_perf_map(counter->parts[0].fd, 1);
	if (counter->ring == NULL)
		return pmu_event_map_refused(&counter->event, -errno);
	/* The first write faults. Take that now, or the counter might count it. */
	rte_atomic_store_explicit(PMU_ATOMIC_WORD(counter->ring->data_tail), 0,
				  rte_memory_order_relaxed);
	return 0;
}

int
rte_pmu_counter_open(const char *event, const struct rte_pmu_counter_conf *conf,
		     struct rte_pmu_counter **result)
{
	char item[RTE_PMU_EVENT_MAX_LEN + 1];
	struct rte_pmu_counter *counter;
	int ret;

	if (result == NULL)
		return pmu_fail(-EINVAL, "rte_pmu_counter_open() needs a place for the counter.");
	*result = NULL;
	counter = calloc(1, sizeof(*counter));
	if (counter == NULL)
		return pmu_fail_nomem();
	if (conf != NULL)
		counter->conf = *conf;
	counter->stat_fd = -1;
	counter->overflowed = pmu_counter_notify;
	counter->opener = getpid();
	conf = &counter->conf;
	counter->tid = conf->target == RTE_PMU_TARGET_THREAD ? conf->id : gettid();

	ret = pmu_event_single(event, item);
	if (ret == 0)
		ret = pmu_event_resolve(item,
					conf->target == RTE_PMU_TARGET_CPU && conf->id >= 0 ?
						conf->id :
						RTE_PMU_CPU_ANY,
					&counter->event);
	if (ret == 0)
		ret = check_conf(counter);
	if (ret == 0)
		ret = pmu_target_open(counter, item);
	if (ret == 0)
		ret = attach(counter);
	if (ret < 0) {
		rte_pmu_counter_close(counter);
		return ret;
	}
	pmu_event_publish(&counter->event);
	*result = counter;
	return 0;
}

void
rte_pmu_counter_close(struct rte_pmu_counter *counter)
{
	bool ours;

	if (counter == NULL)
		return;
	ours = counter->opener == getpid();
	/* Its thread's next branch would land on freed memory. */
	if (ours && counter->conf.notify == RTE_PMU_NOTIFY_EBB && counter->tid != gettid() &&
	    counter->nb_parts > 0 && !pmu_target_is_gone(counter)) {
		PMU_LOG(ERR, "%s: an EBB counter can be closed only by its own thread.",
			counter->event.name);
		return;
	}
	if (counter->conf.notify == RTE_PMU_NOTIFY_EBB)
		pmu_ebb_release(counter);
	/* A child with the descriptor would keep the event on the PMU, and its signals coming. */
	for (unsigned int i = 0; ours && i < counter->nb_parts && counter->parts[i].fd >= 0; i++)
		pmu_perf_ioctl(counter->parts[i].fd, PERF_EVENT_IOC_DISABLE, 0);
	if (counter->conf.notify == RTE_PMU_NOTIFY_SIGNAL)
		pmu_signal_detach(counter);
	pmu_perf_unmap(ours ? counter->ring : NULL, 1);
	pmu_target_close(counter);
	if (counter->stat_fd >= 0)
		close(counter->stat_fd);
	free(counter->parts);
	free(counter);
}

const struct rte_pmu_event *
rte_pmu_counter_get_event(const struct rte_pmu_counter *counter)
{
	return counter != NULL ? &counter->event.pub : NULL;
}
