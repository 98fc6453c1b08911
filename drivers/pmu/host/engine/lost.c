/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Time that is no packet's cost: off the CPU, asleep, or stalled. And the slowest calls. */

#include <sched.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "state.h"

/*
 * With no switch, only a hypervisor can have taken the CPU. The little that it takes all the time
 * adds up between two questions to the kernel, so believe that only of a piece so many pauses long.
 */
#define STOLEN_PAUSES 10

/* Less time off the CPU than this part of a pause is only the two clocks disagreeing. */
#define SWITCHES_IN_PAUSE 32

static uint64_t
count_sleeps(void)
{
	struct rusage usage = { .ru_nvcsw = 0 };

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw;
}

/*
 * The ticks that the thread has not run for since the last call. The kernel often finds here that
 * the thread's turn is over, and switches as it returns. The wall is read first, so that such a
 * switch is all in the next answer, which is for the piece that it falls in.
 */
static uint64_t
ask_kernel(struct engine_lcore *lcore)
{
	uint64_t wall_ns = pmu_now_ns(CLOCK_MONOTONIC_RAW);
	uint64_t cpu_ns = pmu_now_ns(CLOCK_THREAD_CPUTIME_ID);
	int64_t lost_ns = (int64_t)((wall_ns - lcore->wall_ns) - (cpu_ns - lcore->cpu_ns));

	lcore->wall_ns = wall_ns;
	lcore->cpu_ns = cpu_ns;
	return lost_ns > 0 ? (uint64_t)((double)lost_ns * engine.ticks_per_ns) : 0;
}

void
engine_lost_reset(struct engine_lcore *lcore)
{
	if (ask_kernel(lcore) >= engine.pause_ticks / SWITCHES_IN_PAUSE)
		lcore->sleeps = count_sleeps();
	lcore->off_cpu_owed = 0;
}

void
engine_lost_find(struct engine_lcore *lcore, struct engine_piece *piece)
{
	uint64_t found;

	if (lcore->is_scratch || (lcore->setup.watched && !piece->switched &&
				  piece->ticks < STOLEN_PAUSES * engine.pause_ticks))
		return;
	/* What is found may be of the next piece too, which has ended already. */
	found = ask_kernel(lcore);
	if (found >= engine.pause_ticks / SWITCHES_IN_PAUSE) {
		uint64_t sleeps = count_sleeps();

		lcore->has_slept = sleeps != lcore->sleeps;
		lcore->sleeps = sleeps;
		lcore->off_cpu_owed = found;
	}
	piece->off_cpu = RTE_MIN(lcore->off_cpu_owed, piece->ticks);
	piece->slept = lcore->has_slept && piece->off_cpu > piece->ticks / 2;
	piece->switched |= !lcore->setup.watched && piece->off_cpu > piece->ticks / 2;
	lcore->off_cpu_owed -= piece->off_cpu;
}

void
engine_slow_call(struct engine_lcore *lcore, struct engine_use *use, struct pmu_call *call)
{
	uint64_t ticks = call->values[PMU_COLUMN_TIME];
	struct engine_slow_calls *slow;

	if (lcore->is_scratch)
		return;
	if (ticks >= engine.stall_ticks) {
		engine.ops->stall(use->detail->queue->region, call);
		use->detail->tally.stalls += !call->slept;
		lcore->stalled_at = call->end;
		engine_raise(&lcore->longest, ticks);
		engine_be_wary(lcore, ENGINE_WARY_BURSTS);
	}
	/* Acquire: pairs with the collector's release in rows.c, which has emptied it. */
	slow = rte_atomic_exchange_explicit(&lcore->slow, NULL, rte_memory_order_acquire);
	if (slow == NULL)
		return;
	call->after = use->detail->queue->region;
	call->cpu = sched_getcpu();
	/* Sleeps are many, and must not crowd out the stalls. */
	if (call->slept)
		pmu_slow_keep(slow->sleeps, &slow->nb_sleeps, call, sizeof(*call), UINT64_MAX);
	else
		pmu_slow_keep(slow->calls, &slow->nb_stalls, call, sizeof(*call),
			      engine.stall_ticks);
	if (slow->nb_stalls >= PMU_SLOW_ALWAYS)
		rte_atomic_store_explicit(
			&lcore->slow_floor,
			RTE_MIN(slow->calls[PMU_SLOW_ALWAYS - 1].values[0], engine.stall_ticks - 1),
			rte_memory_order_relaxed);
	/* Release: pairs with the collector's acquire. */
	rte_atomic_store_explicit(&lcore->slow, slow, rte_memory_order_release);
}

void
engine_lost_aside(struct engine_lcore *lcore, const struct engine_piece *piece)
{
	lcore->sums.off_cpu += piece->off_cpu;
	lcore->sums.unexplained += piece->ticks - piece->off_cpu;
}

void
engine_lost_idle(struct engine_lcore *lcore, const struct engine_piece *piece,
		 struct engine_use *use)
{
	if (lcore->wary == 0)
		lcore->own += piece->overhead[PMU_COLUMN_TIME];
	lcore->sums.off_cpu += piece->off_cpu;
	lcore->sums.asleep += piece->slept ? piece->off_cpu : 0;
	if (likely(piece->ticks < engine.stall_ticks) || lcore->is_waiting)
		return;
	if (piece->ticks - piece->off_cpu >= engine.outlier_ticks)
		lcore->sums.unexplained += piece->ticks - piece->off_cpu;
	engine_slow_call(lcore, use,
			 &(struct pmu_call){ .end = piece->to->values[PMU_COLUMN_TIME],
					     .valid = 1,
					     .idle = true,
					     .preempted = piece->switched,
					     .slept = piece->slept,
					     .values = { piece->ticks },
					     .off_cpu = piece->off_cpu });
}
