/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <math.h>
#include <sys/queue.h>

#include "model/causes.h"
#include "model/drops.h"
#include "model/stalls.h"

#define MAX_WAITING 8192
#define BUCKET_BITS 11

/*
 * How much longer than two intervals an observer may take over a stall, which is otherwise counted
 * twice. On a slow machine its first names take many seconds.
 */
#define PATIENCE_NS (120 * NS_PER_SECOND)

/* An observer tells of a stall again for as long as it lasts, so one that it has not has ended. */
#define ONGOING_GRACE_NS NS_PER_SECOND

struct waiting {
	struct call stall;
	bool is_observers;
	int64_t until;
	TAILQ_ENTRY(waiting) link;
	LIST_ENTRY(waiting) in_bucket;
};

struct room {
	TAILQ_HEAD(, waiting) queue; /* The oldest first. */
	LIST_HEAD(bucket, waiting) buckets[1 << BUCKET_BITS]; /* By their tsc. */
	size_t count;
	TABLE(struct call) ongoing; /* By lcore. One that has ended has no ticks. */
};

static int
by_lcore(const void *a, const void *b)
{
	return COMPARE((uintptr_t)((const struct call *)a)->lcore,
		       (uintptr_t)((const struct call *)b)->lcore);
}

static struct bucket *
bucket_of(struct room *room, const struct call *stall)
{
	return &room->buckets[stall->tsc * UINT64_C(0x9e3779b97f4a7c15) >> (64 - BUCKET_BITS)];
}

static struct waiting *
find_waiting(struct room *room, const struct call *stall)
{
	struct waiting *waiting;

	LIST_FOREACH(waiting, bucket_of(room, stall), in_bucket)
	if (waiting->stall.tsc == stall->tsc && waiting->stall.lcore == stall->lcore)
		break;
	return waiting;
}

static void
forget(struct room *room, struct waiting *waiting)
{
	LIST_REMOVE(waiting, in_bucket);
	TAILQ_REMOVE(&room->queue, waiting, link);
	room->count--;
	free(waiting);
}

static void
clear(void *state)
{
	struct room *room = state;

	while (room->count > 0)
		forget(room, TAILQ_FIRST(&room->queue));
	TABLE_CLEAR(room->ongoing);
}

static struct room *
room_of(struct run *run)
{
	struct room *room = run_section(run, sizeof(*room), clear);

	if (room->count == 0)
		TAILQ_INIT(&room->queue);
	return room;
}

static void
enter(struct run *run, const struct call *stall, bool is_observed)
{
	if (!filter_has_region(&run->filter, stall->region->name))
		return;
	causes_count(run, stall, is_observed);
	drops_add_stall(run, stall);
	run_list_slow(run, stall);
}

static void
enter_oldest(struct run *run, struct room *room)
{
	struct waiting *oldest = TAILQ_FIRST(&room->queue);

	enter(run, &oldest->stall, oldest->is_observers);
	forget(room, oldest);
}

/* The observer had the library's verdict before it, so its own stands even if it says less. */
static struct call
joined(const struct call *librarys, const struct call *observers)
{
	struct call stall = *librarys;

	stall.why = observers->why;
	stall.is_summed &= observers->is_summed;
	if (observers->why.has_off_cpu)
		stall.off_cpu = RTE_MIN(observers->off_cpu, stall.ticks);
	return stall;
}

void
stalls_add(struct run *run, struct call *stall, bool is_observers, int64_t now)
{
	struct room *room = room_of(run);
	struct call *ongoing = TABLE_FIND(room->ongoing, stall, by_lcore);
	struct waiting *waiting = find_waiting(room, stall);

	if (ongoing != NULL && call_end(stall) > ongoing->time + call_length(ongoing) / 2)
		ongoing->ticks = 0;
	if (waiting != NULL && waiting->is_observers != is_observers) {
		*stall = is_observers ? joined(&waiting->stall, stall) :
					joined(stall, &waiting->stall);
		forget(room, waiting);
		enter(run, stall, true);
	} else if (stall->tsc == 0) {
		enter(run, stall, is_observers);
	} else if (waiting == NULL) {
		waiting = cli_need(malloc(sizeof(*waiting)));
		*waiting = (struct waiting){ *stall, is_observers,
					     now + 2 * stall->lcore->process->header.interval +
						     PATIENCE_NS };
		LIST_INSERT_HEAD(bucket_of(room, stall), waiting, in_bucket);
		TAILQ_INSERT_TAIL(&room->queue, waiting, link);
		room->count++;
	} else {
		waiting->stall.is_summed &= stall->is_summed;
	}
	while (room->count > MAX_WAITING ||
	       (room->count > 0 && TAILQ_FIRST(&room->queue)->until < now))
		enter_oldest(run, room);
}

void
stalls_add_ongoing(struct run *run, const struct call *stall)
{
	struct room *room = room_of(run);
	struct call *ongoing = TABLE_GET(room->ongoing, stall, by_lcore);

	*ongoing = *stall;
}

/* A plugin knows best whether its lcore is hung, or has only stopped or gone to sleep. */
static void
settle_hang(const struct run *run, const struct call *stall)
{
	struct lcore *lcore = stall->lcore;
	const struct process *process = lcore->process;

	if (lcore->hang != NULL && call_end(stall) > lcore->hang->time)
		lcore->hang->why = stall->why;
	if (lcore->hang != NULL || lcore_is_followed(lcore) ||
	    call_end(stall) + 2 * process->header.interval + ONGOING_GRACE_NS <
		    RTE_MIN(process->end, run->to))
		return;
	lcore->hang = cli_need(malloc(sizeof(*lcore->hang)));
	*lcore->hang = *stall;
}

void
stalls_settle(struct run *run)
{
	struct room *room = room_of(run);

	for (struct waiting *next, *at = TAILQ_FIRST(&room->queue); at != NULL; at = next) {
		next = TAILQ_NEXT(at, link);
		enter(run, &at->stall, at->is_observers);
		forget(room, at);
	}
	for (size_t i = 0; i < room->ongoing.count; i++)
		if (room->ongoing.at[i]->ticks > 0)
			settle_hang(run, room->ongoing.at[i]);
}
