/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Trying events in a group like an lcore's, on any thread and with no EAL. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include <rte_string_fns.h>

#include "base/clock.h"
#include "base/error.h"
#include "event/isolation.h"
#include "event/socket.h"
#include "group/group.h"
#include "group/sets.h"
#include "rte_pmu_counter.h"

#define READS 200
#define ROUNDS 5

struct affinity {
	cpu_set_t before, now;
	bool changed;
	bool has_kind; /* It has been kept to one kind of core. */
};

/* An item of the list that was refused, kept until its turn to be reported. */
struct refusal {
	STAILQ_ENTRY(refusal) next;
	unsigned int after; /* So many events had joined the group before it. */
	int error;
	const char *note;
	char item[]; /* The note follows it. */
};

/* Of the pinned events, or of one set beside them. */
struct attempt {
	struct affinity *affinity;
	struct attempt *pinned; /* NULL if it is that one. */
	const char *set;
	char tried[PMU_MAX_SETS][PMU_SET_NAME_MAX];
	unsigned int nb_sets, nb_set_events;
	bool is_reported;
	struct pmu_group group;
	struct pmu_variants *events[PMU_MAX_EVENTS];
	char *items[PMU_MAX_EVENTS];
	const struct pmu_event *picked[PMU_MAX_EVENTS];
	unsigned int count;
	STAILQ_HEAD(, refusal) refusals;
	rte_pmu_trial_cb cb;
	void *arg;
	int error;
	char reason[PMU_ERROR_MAX];
};

static void
affinity_set(struct affinity *affinity, const cpu_set_t *cpus)
{
	if (sched_setaffinity(0, sizeof(*cpus), cpus) < 0)
		return;
	affinity->now = *cpus;
	affinity->changed = true;
}

/* Go to CPUs such as the lcores will have, if the thread's own are not. */
static void
affinity_begin(struct affinity *affinity)
{
	cpu_set_t cpus;

	if (sched_getaffinity(0, sizeof(affinity->before), &affinity->before) < 0)
		return;
	affinity->now = affinity->before;
	if (pmu_cpus_for_trial(&cpus))
		affinity_set(affinity, &cpus);
}

/* As an lcore does, keep to one kind of core: that of the first CPU that has the event. */
static int
pick_as_lcore(const struct pmu_variants *variants, struct affinity *affinity,
	      const struct pmu_event **event)
{
	int ret = pmu_variants_pick(variants, event);
	cpu_set_t kept;

	if (ret == 0 || affinity->has_kind)
		return ret;
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		for (unsigned int i = 0; CPU_ISSET(cpu, &affinity->now) && i < variants->count;
		     i++) {
			const struct pmu_variant *variant = &variants->at[i];

			if (variant->error < 0 || !CPU_ISSET(cpu, &variant->cpus))
				continue;
			CPU_AND(&kept, &affinity->now, &variant->cpus);
			affinity_set(affinity, &kept);
			affinity->has_kind = true;
			return pmu_variants_pick(variants, event);
		}
	}
	return ret;
}

static void
affinity_restore(const struct affinity *affinity)
{
	if (affinity->changed)
		sched_setaffinity(0, sizeof(affinity->before), &affinity->before);
}

/* The best of a few rounds, so that a preemption does not count. */
static int
measure(struct pmu_group *group, unsigned int index, double *cost)
{
	struct __rte_pmu_slot slots[PMU_MAX_EVENTS];
	uint64_t values[PMU_MAX_EVENTS];
	int ret = 0;

	slots[index] = (struct __rte_pmu_slot)PMU_NO_SLOT;
	for (unsigned int round = 0; round < ROUNDS; round++) {
		uint64_t start = pmu_now_ns(CLOCK_MONOTONIC_RAW);
		double each;

		for (unsigned int i = 0; ret == 0 && i < READS; i++)
			ret = pmu_group_read(group, PMU_BIT(index), values, slots);
		each = (double)(pmu_now_ns(CLOCK_MONOTONIC_RAW) - start) / READS;
		*cost = round == 0 ? each : RTE_MIN(*cost, each);
	}
	return ret;
}

static void
report(struct attempt *attempt, const struct rte_pmu_trial *trial)
{
	if (attempt->error == 0) {
		attempt->error = trial->status;
		rte_strscpy(attempt->reason, trial->note, sizeof(attempt->reason));
	}
	if (attempt->cb != NULL)
		attempt->cb(trial, attempt->arg);
}

static void
report_event(struct attempt *attempt, unsigned int index)
{
	const struct pmu_event *event = attempt->picked[index];
	struct rte_pmu_trial trial = { .name = event->name,
				       .pmu = event->pmu,
				       .flags = event->pub.flags,
				       .item = attempt->items[index],
				       .set = attempt->set };

	trial.status = measure(&attempt->group, index, &trial.cost_ns);
	trial.path = pmu_group_path(&attempt->group, index);
	trial.is_costly = pmu_group_is_costly(&attempt->group, index);
	trial.note =
		trial.status < 0 ? rte_pmu_last_error() : pmu_group_hint(&attempt->group, index);
	trial.note = trial.note != NULL ? trial.note : "";
	report(attempt, &trial);
}

/*
 * In the list's order, but only once the group is whole. A later event can change how an earlier
 * one is read, as a top-down event does to slots, and each adds to the cost of a read(2).
 */
static void
report_all(struct attempt *attempt)
{
	if (attempt->is_reported)
		return;
	attempt->is_reported = true;
	for (unsigned int index = 0; index <= attempt->count; index++) {
		struct refusal *refusal;

		while ((refusal = STAILQ_FIRST(&attempt->refusals)) != NULL &&
		       refusal->after == index) {
			report(attempt,
			       &(struct rte_pmu_trial){ refusal->item, "", refusal->note,
							refusal->error, .item = refusal->item });
			STAILQ_REMOVE_HEAD(&attempt->refusals, next);
			free(refusal);
		}
		if (index < attempt->count && attempt->cb != NULL)
			report_event(attempt, index);
	}
}

static int
keep_refusal(const char *item, int error, void *arg)
{
	struct attempt *attempt = arg;
	const char *note = rte_pmu_last_error();
	struct refusal *refusal;

	if (pmu_item_scope(item) == PMU_SCOPE_SOCKET)
		return 0;
	refusal = malloc(sizeof(*refusal) + strlen(item) + strlen(note) + 2);
	if (refusal == NULL)
		return pmu_fail_nomem();
	refusal->after = attempt->count;
	refusal->error = error;
	refusal->note = strcpy(stpcpy(refusal->item, item) + 1, note);
	STAILQ_INSERT_TAIL(&attempt->refusals, refusal, next);
	return 0;
}

static int
try_variants(struct attempt *attempt, const struct pmu_variants *variants)
{
	unsigned int index = attempt->count;
	const struct pmu_event *event;
	int ret = pick_as_lcore(variants, attempt->affinity, &event);

	if (ret == 0)
		ret = pmu_set_check_room(
			event->name, index + (attempt->pinned != NULL ? attempt->pinned->count : 0),
			0);
	if (ret < 0)
		return ret;
	attempt->picked[index] = event;
	return pmu_group_add(&attempt->group, index, event);
}

static int
try_item(const char *item, void *arg)
{
	struct attempt *attempt = arg;
	const struct attempt *each = attempt;
	struct pmu_variants *variants;
	int ret = pmu_variants_create(item, &variants);
	bool known = false;
	char *copy = NULL;

	if (ret < 0)
		return ret;
	do {
		for (unsigned int i = 0; i < each->count; i++)
			known |= pmu_variants_same(each->events[i], variants);
	} while ((each = each->pinned) != NULL);
	if (!known) {
		copy = strdup(item);
		ret = copy != NULL ? try_variants(attempt, variants) : pmu_fail_nomem();
	}
	if (known || ret < 0) {
		pmu_variants_free(variants);
		free(copy);
		return ret;
	}
	attempt->items[attempt->count] = copy;
	attempt->events[attempt->count++] = variants;
	return 0;
}

static void
attempt_clear(struct attempt *attempt)
{
	pmu_group_close(&attempt->group);
	for (unsigned int i = 0; i < attempt->count; i++) {
		pmu_variants_free(attempt->events[i]);
		free(attempt->items[i]);
	}
}

static int
try_set(const struct pmu_listed_set *set, void *arg)
{
	struct attempt *pinned = arg;
	struct attempt attempt = { pinned->affinity, pinned, set->name, .cb = pinned->cb,
				   .arg = pinned->arg };
	struct rte_pmu_trial failure = { set->name, "", .item = set->item, .set = set->name };
	char note[PMU_ERROR_MAX];

	report_all(pinned);
	for (unsigned int i = 0; i < pinned->nb_sets; i++)
		if (strcmp(pinned->tried[i], set->name) == 0)
			return 0;
	failure.status = pmu_sets_check_room(set->name, pinned->nb_sets, pinned->nb_set_events);
	if (failure.status == 0) {
		strcpy(pinned->tried[pinned->nb_sets++], set->name);
		failure.status = pmu_set_each_event(set, try_item, &attempt);
		pinned->nb_set_events += attempt.count;
	}
	rte_strscpy(note, rte_pmu_last_error(), sizeof(note));
	failure.note = note;
	if (failure.status == 0)
		report_all(&attempt);
	else
		report(pmu_set_fails_list(set, failure.status) ? pinned : &attempt, &failure);
	attempt_clear(&attempt);
	return 0;
}

static int
try_list(const char *list, bool all_take_turns, rte_pmu_trial_cb cb, void *arg)
{
	struct affinity affinity = { 0 };
	struct attempt attempt = { &affinity, .cb = cb, .arg = arg };
	int ret;

	affinity_begin(&affinity);
	STAILQ_INIT(&attempt.refusals);
	ret = pmu_list_divide(list, &(struct pmu_parts){ all_take_turns, try_item, keep_refusal,
							 try_set, &attempt });
	if (ret < 0) {
		attempt.error = ret;
		rte_strscpy(attempt.reason, rte_pmu_last_error(), sizeof(attempt.reason));
	}
	report_all(&attempt);
	attempt_clear(&attempt);
	affinity_restore(&affinity);
	if (attempt.error < 0)
		pmu_error_copy(attempt.reason);
	return attempt.error;
}

int
rte_pmu_event_try(const char *list, rte_pmu_trial_cb cb, void *arg)
{
	return try_list(list, false, cb, arg);
}

int
rte_pmu_event_try_turns(const char *list, rte_pmu_trial_cb cb, void *arg)
{
	return try_list(list, true, cb, arg);
}

static int
copies_that_fit(const char *name)
{
	struct pmu_group group = { 0 };
	struct affinity affinity = { 0 };
	const struct pmu_event *event;
	struct pmu_variants *variants;
	int ret = pmu_variants_create(name, &variants), count = 0;

	if (ret < 0)
		return ret;
	affinity_begin(&affinity);
	ret = pick_as_lcore(variants, &affinity, &event);
	while (ret == 0 && count < PMU_MAX_EVENTS &&
	       (ret = pmu_group_add(&group, count, event)) == 0)
		count++;
	pmu_group_close(&group);
	affinity_restore(&affinity);
	pmu_variants_free(variants);
	return count > 0 || ret == -ENOSPC ? count : ret;
}

int
rte_pmu_counter_count_avail(void)
{
	/* No core has a fixed counter for this, but POWER ties it to one, and some lack it. */
	int count = copies_that_fit("branch-misses");

	return count > 1 ? count : RTE_MAX(count, copies_that_fit("instructions"));
}
