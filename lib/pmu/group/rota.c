/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <string.h>

#include <rte_cycles.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/thread.h"
#include "group/lcore.h"
#include "group/sets.h"

/* A turn lasts so long on average, or so many times as long as the change to it, up to a limit. */
#define TURNS_PER_S 100
#define CHANGES_IN_TURN 500
#define LEAST_TURNS_PER_S 2

#define SEATS_SIZE (PMU_MAX_SETS * sizeof(struct pmu_seat))

/* The column of a reading that has the event already, or -1. */
static int
pinned_column(const struct pmu_lcore *lcore, const struct pmu_variants *variants)
{
	if (variants->event->pub.flags & RTE_PMU_EVENT_F_TSC)
		return PMU_COLUMN_TIME;
	PMU_FOREACH(i, lcore->group.open & PMU_FIRST(lcore->nb_seen))
		if (pmu_variants_same(lcore->rota.pinned[i], variants))
			return PMU_COLUMN_OF((int)i);
	return -1;
}

static int
seat_fill(const struct pmu_lcore *lcore, const struct pmu_set *set, struct pmu_seat *seat)
{
	unsigned int place = lcore->nb_seen;

	for (unsigned int i = 0; i < set->count; i++) {
		const struct pmu_variants *variants = pmu_set_events[set->first + i];
		int column = pinned_column(lcore, variants), ret;
		const struct pmu_event *event;

		seat->turn.sources[i] = column >= 0 ? (unsigned int)column : PMU_COLUMN_OF(place);
		if (column >= 0)
			continue;
		ret = pmu_set_check_room(variants->event->name, place, 0);
		if (ret == 0)
			ret = pmu_variants_pick(variants, &event);
		if (ret == 0)
			ret = pmu_group_add(&seat->group, place++, event);
		if (ret < 0)
			return ret;
	}
	return 0;
}

static void
seat_open(struct pmu_lcore *lcore, unsigned int number)
{
	struct pmu_rota *rota = &lcore->rota;
	struct pmu_set *set = &pmu_sets[number];
	struct pmu_seat *seat = rota->seats != NULL ? &rota->seats[number] : NULL;

	if (seat != NULL) {
		seat->turn = (struct pmu_turn){ .places = rota->turn.places,
						.set = 1 + number,
						.first = PMU_COLUMNS + set->first,
						.count = set->count };
		if (seat_fill(lcore, set, seat) == 0) {
			for (unsigned int i = 0; i < PMU_MAX_EVENTS; i++)
				seat->paths[i] = pmu_group_path(&seat->group, i);
			pmu_group_pause(&seat->group);
			rota->open |= PMU_BIT(number);
			return;
		}
		pmu_group_close(&seat->group);
	}
	pmu_error_set("%s needs %s", set->name, rte_pmu_last_error());
	if (pmu_set_blame(set, rte_pmu_last_error()))
		PMU_LOG(ERR, "lcore %u: %s", lcore->id, rte_pmu_last_error());
}

void
pmu_rota_open(struct pmu_lcore *lcore, const struct pmu_variants *const *pinned)
{
	struct pmu_rota *rota = &lcore->rota;
	sigset_t before;

	pmu_signals_block(&before);
	pmu_rota_close(rota, false);
	rota->pinned = pinned;
	rota->nb_sets = pmu_nb_sets();
	rota->turn.places = ~PMU_FIRST(PMU_COLUMN_OF(lcore->nb_seen));
	rota->random = rte_get_tsc_cycles() + lcore->id;
	rota->seats = pmu_local_alloc(SEATS_SIZE);
	for (unsigned int number = 0; number < rota->nb_sets; number++)
		seat_open(lcore, number);
	pmu_rota_next(rota);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void
pmu_rota_close(struct pmu_rota *rota, bool forked)
{
	struct pmu_seat *seats = rota->seats;

	PMU_FOREACH(number, rota->open)
		(forked ? pmu_group_abandon : pmu_group_close)(&seats[number].group);
	/* First, since another thread may fork at any moment, and its child goes by these. */
	memset(rota, 0, sizeof(*rota));
	pmu_local_free(seats, SEATS_SIZE);
}

/* Each round has every set once. Its order is random, so that no load can keep step with it. */
static unsigned int
draw_set(struct pmu_rota *rota)
{
	uint32_t rest = rota->waiting = rota->waiting ?: rota->open;

	for (uint64_t skips = pmu_draw(&rota->random, __builtin_popcount(rest)); skips > 0; skips--)
		rest &= rest - 1;
	rota->waiting &= ~(rest & -rest);
	return __builtin_ctz(rest);
}

static void
begin_turn(struct pmu_rota *rota, unsigned int number)
{
	struct pmu_seat *seat = &rota->seats[number];

	if (pmu_group_resume(&seat->group)) {
		rota->turn = seat->turn;
		rota->group = &seat->group;
		return;
	}
	pmu_group_pause(&seat->group);
	if (pmu_set_reason(&pmu_sets[number]) == NULL) {
		char reason[PMU_SET_NAME_MAX + 128];

		strcpy(stpcpy(reason, pmu_sets[number].name),
		       " missed some of its turns, because something else had taken the counters.");
		pmu_set_blame(&pmu_sets[number], reason);
	}
}

void
pmu_rota_next(struct pmu_rota *rota)
{
	uint64_t start = rte_get_tsc_cycles(), hz = rte_get_tsc_hz(), length;
	int saved_errno = errno;

	if (rota->group != NULL)
		pmu_group_pause(rota->group);
	rota->group = NULL;
	rota->turn = (struct pmu_turn){ .places = rota->turn.places };
	rota->is_spoilt = false;
	if (rota->open != 0)
		begin_turn(rota, draw_set(rota));
	errno = saved_errno;

	rota->began = rte_get_tsc_cycles();
	/* A change that lost the CPU says little, so the estimate rises only by degrees. */
	rota->change_ticks = RTE_MIN(rota->began - start, rota->change_ticks * 9 / 8 + hz / 100000);
	length = RTE_MIN(RTE_MAX(hz / TURNS_PER_S, CHANGES_IN_TURN * rota->change_ticks),
			 hz / LEAST_TURNS_PER_S);
	rota->ends = rota->began + length / 2 +
		     pmu_draw(&rota->random, RTE_MIN(length, (uint64_t)UINT32_MAX));
	if (rota->open == (rota->group != NULL ? PMU_BIT(rota->turn.set - 1) : 0))
		rota->ends = UINT64_MAX;
}

bool
pmu_rota_read(struct pmu_rota *rota, uint32_t wanted, uint64_t *values,
	      struct __rte_pmu_slot *slots)
{
	if (!rota->is_spoilt && pmu_group_read(rota->group, wanted, values, slots) == 0)
		return true;
	rota->is_spoilt = true;
	rota->ends = RTE_MIN(rota->ends, rota->began + rte_get_tsc_hz() / TURNS_PER_S);
	return false;
}
