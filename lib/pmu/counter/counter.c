/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * A counter's operations. They can be called from its overflow callback, so they report failures
 * with deferred messages, which need no memory.
 *
 * The kernel's RESET and REFRESH are never used. RESET leaves the period and the times as they
 * were; REFRESH cannot be taken back, and on a clock event hangs some kernels.
 */

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include <rte_cycles.h>

#include "base/atomic.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/thread.h"
#include "counter/counter.h"

static bool
is_ebb(const struct rte_pmu_counter *counter)
{
	return counter->conf.notify == RTE_PMU_NOTIFY_EBB;
}

static bool
is_tsc(const struct rte_pmu_counter *counter)
{
	return counter->event.pub.flags & RTE_PMU_EVENT_F_TSC;
}

/* A handler on this thread must not find the lock taken. */
static int
counter_lock(struct rte_pmu_counter *counter, sigset_t *before)
{
	if (counter == NULL)
		return pmu_fail_deferred(-EINVAL, "there is no counter.", 0);
	if (is_ebb(counter)) {
		if (!pmu_ebb_is_mine(counter))
			return pmu_fail_deferred(-EINVAL, "an EBB counter is for its own thread.",
						 0);
		pmu_ebb_hold();
		return 0;
	}
	if (counter->opener != getpid())
		return pmu_fail_deferred(-EINVAL, "the counter is the parent process's.", 0);
	pmu_signals_block(before);
	while (!rte_spinlock_trylock(&counter->lock))
		usleep(1);
	return 0;
}

static int
counter_unlock(struct rte_pmu_counter *counter, const sigset_t *before, int result)
{
	if (is_ebb(counter)) {
		pmu_ebb_resume(counter);
		return result;
	}
	/* A counter that was stopped ahead of its interrupt will never send the signal. */
	if (counter->pending > 0 && !counter->enabled &&
	    counter->conf.notify == RTE_PMU_NOTIFY_SIGNAL)
		pmu_signal_send(counter);
	rte_spinlock_unlock(&counter->lock);
	pthread_sigmask(SIG_SETMASK, before, NULL);
	return result;
}

static void
update_tsc(struct rte_pmu_counter *counter)
{
	struct pmu_totals now = { rte_get_tsc_cycles(), pmu_now_ns(CLOCK_MONOTONIC), 0 };

	if (counter->enabled) {
		counter->own.count += now.count - counter->own_start.count;
		counter->own.enabled += now.enabled - counter->own_start.enabled;
	}
	counter->own.running = counter->own.enabled;
	counter->own_start = now;
	counter->parts[0].now = counter->own;
}

/* An EBB counter is pinned, and reads as empty when it is off the PMU. */
static void
update_ebb(struct rte_pmu_counter *counter)
{
	struct pmu_part *part = counter->parts;

	counter->pushed_off = pmu_perf_read(part->fd, &part->now, sizeof(part->now)) <= 0;
	counter->armed &= !counter->pushed_off;
	pmu_ebb_update(counter);
	part->now.count = counter->own.count;
}

static int
update(struct rte_pmu_counter *counter)
{
	if (is_tsc(counter) || is_ebb(counter)) {
		(is_tsc(counter) ? update_tsc : update_ebb)(counter);
		return 0;
	}
	for (unsigned int i = 0; i < counter->nb_parts; i++) {
		struct pmu_part *part = &counter->parts[i];
		ssize_t len = pmu_perf_read(part->fd, &part->now, sizeof(part->now));

		if (len != sizeof(part->now))
			return pmu_fail_deferred(-EIO, "cannot read the counter (errno %u).",
						 len < 0 ? -len : EIO);
	}
	return 0;
}

static int
control(const struct rte_pmu_counter *counter, unsigned long request, uintptr_t arg)
{
	int ret = 0;

	for (unsigned int i = 0; ret == 0 && !is_tsc(counter) && i < counter->nb_parts; i++)
		ret = pmu_perf_ioctl(counter->parts[i].fd, request, arg);
	if (ret < 0)
		return pmu_fail_deferred(ret, "the kernel refused the request (errno %u).", -ret);
	return 0;
}

static int
turn_off(struct rte_pmu_counter *counter)
{
	int ret = is_tsc(counter) || is_ebb(counter) ? update(counter) : 0;

	counter->armed = counter->enabled = false;
	return ret < 0 ? ret : control(counter, PERF_EVENT_IOC_DISABLE, 0);
}

static int
turn_on(struct rte_pmu_counter *counter)
{
	int ret = control(counter, PERF_EVENT_IOC_ENABLE, 0);

	if (ret == 0 && (is_tsc(counter) || is_ebb(counter)))
		ret = update(counter);
	if (ret == 0 && is_ebb(counter)) {
		if (counter->pushed_off)
			return pmu_fail_deferred(
				-EBUSY,
				"an EBB counter needs the whole PMU, and a pinned event, "
				"such as an lcore group's, is on it.",
				0);
		pmu_ebb_arm(counter);
	}
	counter->enabled = ret == 0;
	return ret;
}

/* Turn whole periods into overflows, and stop at the end of a refresh. The count is up to date. */
static int
settle(struct rte_pmu_counter *counter, bool on_notice)
{
	uint64_t period = counter->conf.period, count = counter->parts[0].now.count, passed;

	/* A clock event's timer and its count drift a little apart. */
	count += on_notice && pmu_event_is_clock(&counter->event) ? period / 8 : 0;
	if (period == 0 || count < counter->origin + period)
		return 0;
	passed = (count - counter->origin) / period;
	counter->origin += passed * period;
	if (counter->limit == 0 || passed < counter->limit) {
		counter->pending += counter->enabled ? passed : 0;
		counter->limit -= counter->limit != 0 ? passed : 0;
		return 0;
	}
	counter->pending += counter->limit;
	counter->limit = 0;
	return turn_off(counter);
}

static int
catch_up(struct rte_pmu_counter *counter, bool on_notice)
{
	int ret = update(counter);

	return ret < 0 ? ret : settle(counter, on_notice);
}

void
pmu_counter_notify(struct rte_pmu_counter *counter)
{
	uint64_t overflows;
	sigset_t before;

	if (counter_lock(counter, &before) < 0)
		return;
	/* A branch must not cost a trip through the kernel. */
	if (is_ebb(counter)) {
		counter->parts[0].now.count = counter->own.count;
		settle(counter, true);
	} else {
		catch_up(counter, true);
	}
	overflows = counter->pending;
	counter->pending = 0;
	counter_unlock(counter, &before, 0);
	if (overflows > 0)
		counter->conf.callback(counter, overflows, counter->conf.arg);
}

/* Stop with every overflow so far accounted for. *resume tells whether to go on afterwards. */
static int
pause_counter(struct rte_pmu_counter *counter, bool *resume)
{
	bool was_enabled = counter->enabled;
	int ret = turn_off(counter);

	counter->enabled = was_enabled && !is_tsc(counter);
	if (ret == 0)
		ret = catch_up(counter, false);
	*resume = is_tsc(counter) ? was_enabled : counter->enabled;
	counter->enabled = false;
	return ret;
}

/* While it is disabled: on a running software event, a new period overflows at once. */
static int
restart(struct rte_pmu_counter *counter, uint64_t period, bool to_zero)
{
	bool resume;
	int ret = pause_counter(counter, &resume), resumed;

	if (ret == 0 && period != 0 && !is_ebb(counter))
		ret = control(counter, PERF_EVENT_IOC_PERIOD, (uintptr_t)&period);
	if (ret == 0) {
		counter->conf.period = period;
		counter->origin = counter->parts[0].now.count;
	}
	for (unsigned int i = 0; ret == 0 && to_zero && i < counter->nb_parts; i++) {
		counter->parts[i].base = counter->parts[i].now;
		counter->judged = (struct pmu_totals){ 0 };
	}
	resumed = resume ? turn_on(counter) : 0;
	return ret < 0 ? ret : resumed;
}

static int
run_for(struct rte_pmu_counter *counter, unsigned int overflows)
{
	sigset_t before;
	int ret = counter_lock(counter, &before);

	if (ret < 0)
		return ret;
	ret = counter->conf.period != 0 ? catch_up(counter, false) : 0;
	counter->limit = overflows;
	return counter_unlock(counter, &before, ret < 0 ? ret : turn_on(counter));
}

static int
check_has_period(const struct rte_pmu_counter *counter)
{
	if (counter == NULL || counter->conf.notify == RTE_PMU_NOTIFY_NONE)
		return pmu_fail_deferred(-EINVAL, "the counter was opened with no period.", 0);
	return 0;
}

int
rte_pmu_counter_enable(struct rte_pmu_counter *counter)
{
	return run_for(counter, 0);
}

int
rte_pmu_counter_refresh(struct rte_pmu_counter *counter, unsigned int overflows)
{
	if (overflows == 0)
		return pmu_fail_deferred(-EINVAL, "a refresh needs at least one overflow.", 0);
	return check_has_period(counter) < 0 ? -EINVAL : run_for(counter, overflows);
}

int
rte_pmu_counter_disable(struct rte_pmu_counter *counter)
{
	sigset_t before;
	int ret = counter_lock(counter, &before);

	if (ret < 0)
		return ret;
	return counter_unlock(counter, &before, pause_counter(counter, &(bool){ false }));
}

int
rte_pmu_counter_reset(struct rte_pmu_counter *counter)
{
	sigset_t before;
	int ret = counter_lock(counter, &before);

	if (ret < 0)
		return ret;
	return counter_unlock(counter, &before, restart(counter, counter->conf.period, true));
}

int
rte_pmu_counter_set_period(struct rte_pmu_counter *counter, uint64_t period)
{
	sigset_t before;
	int ret = check_has_period(counter);

	if (ret == 0 && (period == 0 || period > (is_ebb(counter) ? INT32_MAX : INT64_MAX)))
		ret = pmu_fail_deferred(-EINVAL, "the period must be from 1 to 2^%u - 1.",
					is_ebb(counter) ? 31 : 63);
	if (ret == 0)
		ret = counter_lock(counter, &before);
	return ret < 0 ? ret : counter_unlock(counter, &before, restart(counter, period, false));
}

int
rte_pmu_counter_read(struct rte_pmu_counter *counter, struct rte_pmu_count *count)
{
	sigset_t before;
	int ret = count != NULL ? counter_lock(counter, &before) :
				  pmu_fail_deferred(-EINVAL, "there is no room for the count.", 0);
	bool gone;

	if (ret < 0)
		return ret;
	/* Asked first, so that a count that is called final is so. */
	gone = pmu_target_is_gone(counter);
	ret = catch_up(counter, false);
	if (ret == 0)
		pmu_counter_sum_parts(counter, gone, count);
	return counter_unlock(counter, &before, ret);
}

int
rte_pmu_counter_get_fd(const struct rte_pmu_counter *counter)
{
	if (counter == NULL || counter->conf.notify != RTE_PMU_NOTIFY_FD)
		return pmu_fail_deferred(-EINVAL,
					 "the counter was not opened with RTE_PMU_NOTIFY_FD.", 0);
	return counter->parts[0].fd;
}

int64_t
rte_pmu_counter_ack(struct rte_pmu_counter *counter)
{
	sigset_t before;
	int ret = rte_pmu_counter_get_fd(counter) < 0 ? -EINVAL : counter_lock(counter, &before);
	int64_t overflows = 0;

	if (ret < 0)
		return ret;
	/* The records say nothing that the count does not, but a full ring would wake nobody. */
	rte_atomic_store_explicit(
		PMU_ATOMIC_WORD(counter->ring->data_tail),
		rte_atomic_load_explicit(PMU_ATOMIC_WORD(counter->ring->data_head),
					 rte_memory_order_acquire),
		rte_memory_order_seq_cst);
	ret = catch_up(counter, true);
	if (ret == 0) {
		overflows = (int64_t)counter->pending;
		counter->pending = 0;
	}
	return counter_unlock(counter, &before, ret) < 0 ? ret : overflows;
}
