/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The life of each lcore's group, and the reads that the inline code leaves to the library. */

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include <rte_atomic.h>
#include <rte_branch_prediction.h>
#include <rte_lcore.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/thread.h"
#include "group/lcore.h"
#include "group/sets.h"
#include "base/library.h"

#define FOUR(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__

static_assert(PMU_MAX_EVENTS == 4 * 4, "Every slot of pmu_no_lcore must be one that never holds.");
const struct pmu_lcore pmu_no_lcore = { .slots = { FOUR(FOUR(PMU_NO_SLOT)) } };

__thread const struct __rte_pmu_slot *__rte_pmu_slots = pmu_no_lcore.slots;

const struct pmu_variants *pmu_events[PMU_MAX_EVENTS];
RTE_ATOMIC(unsigned int) pmu_events_count;

static struct pmu_lcore *lcores[RTE_MAX_LCORE];
static pthread_key_t exit_key;

void
pmu_events_append(const struct pmu_variants *variants)
{
	pmu_events[pmu_events_count] = variants;
	/* Release: pairs with the acquire in pmu_nb_events(). */
	rte_atomic_fetch_add_explicit(&pmu_events_count, 1, rte_memory_order_release);
	PMU_MODULES_CALL(events_changed);
}

struct pmu_lcore *
pmu_lcore_at(unsigned int id)
{
	return lcores[id];
}

static void
lcore_close(struct pmu_lcore *lcore, bool forked)
{
	/* After a fork, only the calling thread's pointer is still there. */
	if (!forked || lcore == pmu_lcore_self())
		*lcore->owner = pmu_no_lcore.slots;
	if (forked) {
		pmu_group_abandon(&lcore->group);
	} else {
		PMU_MODULES_CALL(lcore_close, lcore);
		pmu_group_close(&lcore->group);
	}
	pmu_rota_close(&lcore->rota, forked);
	for (unsigned int i = 0; i < PMU_MAX_EVENTS; i++)
		free(lcore->reasons[i]);
	lcores[lcore->id] = NULL;
	pmu_local_free(lcore, sizeof(*lcore));
}

static void
close_all(bool forked)
{
	for (unsigned int id = 0; id < RTE_MAX_LCORE; id++)
		if (lcores[id] != NULL)
			lcore_close(lcores[id], forked);
}

static void
halt(void)
{
	close_all(false);
}

static void
stop(void)
{
	unsigned int count =
		rte_atomic_exchange_explicit(&pmu_events_count, 0, rte_memory_order_relaxed);

	while (count-- > 0)
		pmu_variants_free((struct pmu_variants *)(uintptr_t)pmu_events[count]);
	pmu_sets_clear();
}

static void
forked(void)
{
	close_all(true);
	stop();
}

PMU_MODULE(lcores, .layer = PMU_LAYER_GROUP, .halt = halt, .stop = stop, .forked = forked)

static void
thread_leaves(void *arg __rte_unused)
{
	pmu_lock();
	if (pmu_lcore_self() != &pmu_no_lcore)
		lcore_close(pmu_lcore_self(), false);
	pmu_unlock();
}

/* EAL calls this on the thread that leaves, from rte_thread_unregister(). */
static void
lcore_leaves(unsigned int id, void *arg)
{
	if (id == rte_lcore_id())
		thread_leaves(arg);
}

RTE_INIT(lcore_hooks_init)
{
	pthread_key_create(&exit_key, thread_leaves);
	rte_lcore_callback_register("pmu", NULL, lcore_leaves, NULL);
}

static int
lcore_create(void)
{
	unsigned int id = rte_lcore_id();
	struct pmu_lcore *lcore = NULL;
	int ret = pmu_library_check_in_use();

	/* Applying the settings may have made it. */
	if (ret < 0 || pmu_lcore_self() != &pmu_no_lcore)
		return ret;
	if (id >= RTE_MAX_LCORE)
		return pmu_fail_deferred(
			-EINVAL, "this thread is not an lcore. Call rte_thread_register() on it.",
			0);
	pmu_lock();
	ret = pmu_library_check_in_use();
	if (ret < 0) {
		pmu_unlock();
		return ret;
	}
	if (lcores[id] != NULL)
		ret = pmu_fail_deferred(-EINVAL, "another thread is already lcore %u.", id);
	else if (pthread_setspecific(exit_key, lcores) != 0 ||
		 (lcore = pmu_local_alloc(sizeof(*lcore))) == NULL)
		ret = pmu_fail_nomem();
	if (ret == 0) {
		memcpy(lcore->slots, pmu_no_lcore.slots, sizeof(lcore->slots));
		lcore->id = id;
		lcore->owner = &__rte_pmu_slots;
		lcores[id] = lcore;
		__rte_pmu_slots = lcore->slots;
		PMU_MODULES_CALL(lcore_open, lcore);
	}
	pmu_unlock();
	return ret;
}

/* Other threads read a reason under the lock, so only a retry, which holds it, may replace one. */
static void
remember(struct pmu_lcore *lcore, unsigned int index, int error)
{
	char *reason = error < 0 ? strdup(rte_pmu_last_error()) : NULL;

	/* Release: pairs with the acquire in the dump, which then reads the text. */
	free(rte_atomic_exchange_explicit(&lcore->reasons[index], reason,
					  rte_memory_order_release));
	rte_atomic_store_explicit(&lcore->errors[index], error, rte_memory_order_relaxed);
	lcore->nb_seen = RTE_MAX(lcore->nb_seen, index + 1);
}

/* The registers stay: this may be a signal handler, over a read that is about to use one. */
static void
void_slots(struct pmu_lcore *lcore)
{
	lcore->nb_direct = 0;
	for (unsigned int i = 0; i < PMU_MAX_EVENTS; i++) {
		lcore->slots[i].lock = pmu_no_lcore.slots[i].lock;
		lcore->slots[i].tag = pmu_no_lcore.slots[i].tag;
	}
}

/* After the group has changed, perhaps into a new one with new pages. */
static void
lcore_settle(struct pmu_lcore *lcore)
{
	static RTE_ATOMIC(bool) hinted;

	void_slots(lcore);
	for (unsigned int i = 0; i < PMU_MAX_EVENTS; i++) {
		const char *hint = pmu_group_hint(&lcore->group, i);

		rte_atomic_store_explicit(&lcore->paths[i], pmu_group_path(&lcore->group, i),
					  rte_memory_order_relaxed);
		if (hint != NULL &&
		    !rte_atomic_exchange_explicit(&hinted, true, rte_memory_order_relaxed))
			PMU_LOG(NOTICE, "counts are true, but each read costs a system call. %s",
				hint);
	}
	PMU_MODULES_CALL(lcore_changed, lcore);
}

/* Open a set of events. One that fails is remembered, unless the whole group is off the PMU. */
static int
lcore_open(struct pmu_lcore *lcore, uint32_t wanted)
{
	bool first = lcore->group.open == 0;
	sigset_t before;
	int ret = 0;

	/* A handler may read the events that are open, and must not find the group half changed. */
	pmu_signals_block(&before);
	pmu_rota_close(&lcore->rota, false);
	PMU_FOREACH(i, wanted) {
		const struct pmu_event *event;

		ret = pmu_variants_pick(pmu_events[i], &event);
		if (ret == 0)
			ret = pmu_group_add(&lcore->group, i, event);
		if (ret == -EBUSY)
			break;
		remember(lcore, i, ret);
		if (ret == 0)
			continue;
		/* Events that failed for the whole process have been logged already. */
		if (pmu_events[i]->count > 1 || pmu_events[i]->at[0].error == 0)
			PMU_LOG(ERR, "lcore %u: %s", lcore->id, rte_pmu_last_error());
		/* Half a group would only keep the last descriptors from the application. */
		if (ret == -EMFILE && first) {
			PMU_FOREACH(j, lcore->group.open | (wanted & ~PMU_FIRST(i + 1)))
				remember(lcore, j, ret);
			pmu_group_close(&lcore->group);
			break;
		}
	}
	lcore_settle(lcore);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return ret;
}

static int
lcore_catch_up(struct pmu_lcore *lcore)
{
	unsigned int count = pmu_nb_events();

	if (lcore->nb_seen >= count)
		return 0;
	/* Every call of a region tries again, and must not close and open all the sets in vain. */
	if (lcore->rota.nb_sets > 0 && !pmu_group_is_counting(&lcore->group))
		return -EBUSY;
	if (lcore_open(lcore, PMU_FIRST(count) & ~PMU_FIRST(lcore->nb_seen)) == -EBUSY)
		return -EBUSY;
	return 0;
}

int
pmu_lcore_get(struct pmu_lcore **lcore)
{
	int ret = pmu_lcore_self() == &pmu_no_lcore ? lcore_create() : 0;

	*lcore = pmu_lcore_self();
	if (likely(ret == 0) && unlikely((*lcore)->nb_seen != pmu_nb_events()))
		lcore_catch_up(*lcore);
	return ret;
}

int
pmu_lcore_try(struct pmu_lcore *lcore, unsigned int index, const struct pmu_event *event)
{
	int ret = lcore_catch_up(lcore);
	sigset_t before;

	pmu_signals_block(&before);
	pmu_rota_close(&lcore->rota, false);
	if (ret == 0)
		ret = pmu_group_add(&lcore->group, index, event);
	if (ret == 0)
		lcore->nb_seen = index + 1;
	if (ret == 0 || pmu_nb_sets() > 0)
		lcore_settle(lcore);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return ret == -EBUSY ? -ENOSPC : ret;
}

static int __rte_cold
not_open(struct pmu_lcore *lcore, unsigned int index)
{
	if (index >= pmu_nb_events())
		return pmu_fail_deferred(-EINVAL,
					 "there is no event at index %u. Add events with "
					 "rte_pmu_add_event() or RTE_PMU_EVENTS.",
					 index);
	if (index >= lcore->nb_seen)
		return pmu_fail_deferred(
			-EBUSY, "event %u cannot open while the group is off the PMU.", index);
	pmu_error_copy(lcore->reasons[index]);
	return lcore->errors[index];
}

/* Each event's reader must see one failure, or its next difference would be silently short. */
static int __rte_cold
report_break(struct pmu_lcore *lcore, uint32_t wanted, int error)
{
	if (lcore->breaks != lcore->group.breaks) {
		lcore->breaks = lcore->group.breaks;
		lcore->unreported = lcore->group.broken;
		PMU_MODULES_CALL(lcore_broke, lcore);
		void_slots(lcore);
	}
	if (error == 0 && (lcore->unreported & wanted))
		error = pmu_fail_deferred(
			-EBUSY,
			"the lcore's group was off the PMU for a time, and has missed events.", 0);
	lcore->unreported &= ~wanted;
	return error;
}

static __rte_always_inline bool
has_break(const struct pmu_lcore *lcore)
{
	return lcore->breaks != lcore->group.breaks || lcore->unreported != 0;
}

static __rte_always_inline int
lcore_read(struct pmu_lcore *lcore, uint32_t wanted, uint64_t *values)
{
	int ret;

	if (unlikely(wanted & ~lcore->group.open))
		return not_open(lcore, __builtin_ctz(wanted & ~lcore->group.open));
	ret = pmu_group_read(&lcore->group, wanted, values, lcore->slots);
	if (unlikely(has_break(lcore)))
		ret = report_break(lcore, wanted, ret);
	return ret;
}

int
pmu_lcore_read(struct pmu_lcore *lcore, uint32_t wanted, uint64_t *values)
{
	return lcore_read(lcore, wanted, values);
}

/* This may be a signal handler, so open the events that are new only if they are wanted. */
static __rte_always_inline int
lcore_get_for(uint32_t wanted, struct pmu_lcore **lcore)
{
	*lcore = pmu_lcore_self();
	return likely((wanted & ~(*lcore)->group.open) == 0) ? 0 : pmu_lcore_get(lcore);
}

/* 0 if the calling thread has the event open now. */
static __rte_noinline int
open_for_read(unsigned int index)
{
	struct pmu_lcore *lcore;
	int ret = pmu_lcore_get(&lcore);

	if (ret == 0 && (index >= PMU_MAX_EVENTS || !(lcore->group.open & PMU_BIT(index))))
		return not_open(lcore, index);
	return ret;
}

struct __rte_pmu_result
__rte_pmu_read_slow(unsigned int index)
{
	struct pmu_lcore *lcore = pmu_lcore_self();
	struct __rte_pmu_result result;
	int ret;

	if (unlikely(index >= PMU_MAX_EVENTS || !(lcore->group.open & PMU_BIT(index)))) {
		ret = open_for_read(index);
		if (ret < 0)
			return (struct __rte_pmu_result){ 0, ret };
		lcore = pmu_lcore_self();
	}
	result = pmu_group_read_one(&lcore->group, index, lcore->slots);
	if (unlikely(has_break(lcore)) &&
	    (ret = report_break(lcore, PMU_BIT(index), result.error)) < 0)
		return (struct __rte_pmu_result){ 0, ret };
	return result;
}

static __rte_noinline int
read_group_slow(uint64_t *values, unsigned int n)
{
	uint64_t counts[PMU_MAX_EVENTS];
	struct pmu_lcore *lcore;
	int ret = lcore_get_for(n - 1 < PMU_MAX_EVENTS ? PMU_FIRST(n) : UINT32_MAX, &lcore);

	if (unlikely(ret < 0))
		return ret;
	if (unlikely(n > PMU_MAX_EVENTS))
		return not_open(lcore, n - 1);
	if (unlikely(values == NULL || n == 0))
		return pmu_fail_deferred(-EINVAL, "rte_pmu_read_group() needs room for a value.",
					 0);
	ret = lcore_read(lcore, PMU_FIRST(n), counts);
	if (unlikely(ret < 0))
		return ret;
	for (unsigned int i = 0; i < n; i++)
		values[i] = counts[i];
	lcore->first_tag = lcore->slots[0].tag;
	lcore->nb_direct = 0;
	while (lcore->nb_direct < n && __rte_pmu_slot_holds(&lcore->slots[lcore->nb_direct],
							    lcore->slots[lcore->nb_direct].tag))
		lcore->nb_direct++;
	return 0;
}

int
rte_pmu_read_group(uint64_t *values, unsigned int n)
{
	const struct pmu_lcore *lcore = pmu_lcore_self();
	const struct __rte_pmu_slot *slot = lcore->slots, *end = slot + n;
	uint64_t *out = values;

	/*
	 * The slots were all good at one time, and the group leaves the PMU as a whole. So while
	 * the first holds, the others' registers are safe to touch, and need checking only after.
	 */
	if (unlikely(n - 1 >= lcore->nb_direct || values == NULL ||
		     !__rte_pmu_slot_holds(slot, lcore->first_tag)))
		return read_group_slow(values, n);
	do {
		const struct __rte_pmu_slot first = { .lock = slot->lock, .tag = slot->tag };
		uint64_t count;

		/* A signal handler may renew the slot, so take the tag first and check it last. */
		rte_compiler_barrier();
		count = __rte_pmu_slot_count(slot, first.tag);
		rte_compiler_barrier();
		if (!__rte_pmu_slot_holds(&first, first.tag))
			return read_group_slow(values, n);
		*out++ = count;
	} while (++slot != end);
	return 0;
}

int
rte_pmu_lcore_enable(void)
{
	struct pmu_lcore *lcore = pmu_lcore_self();
	uint32_t failed = PMU_FIRST(lcore->nb_seen) & ~lcore->group.open;
	int ret = pmu_library_check();

	if (ret == 0)
		ret = pmu_lcore_get(&lcore);
	if (ret < 0)
		return ret;
	if (failed != 0) {
		pmu_lock();
		lcore_open(lcore, failed);
		PMU_MODULES_CALL(events_changed);
		pmu_unlock();
	}
	if (!pmu_group_is_counting(&lcore->group))
		return -EBUSY;
	failed = PMU_FIRST(pmu_nb_events()) & ~lcore->group.open;
	return failed != 0 ? not_open(lcore, __builtin_ctz(failed)) : 0;
}
