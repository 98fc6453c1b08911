/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The host thread's watch over lcores that have fallen silent. */

#include <pthread.h>
#include <stdlib.h>

#include <rte_launch.h>
#include <rte_lcore.h>

#include "base/clock.h"
#include "state.h"
#include "stats/fields.h"

#define WATCH_MS 50
#define SILENT_MS 20
#define HUNG_MS 500

/* An lcore that polled for less than this was only draining its queues. */
#define BRIEF_MS 100

/* One that runs for more of its silence than this is short of CPU, and not asleep. */
#define ASLEEP_SHARE 0.01

/* It guards each lcore's silence, and those below. Nothing is called under it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Silences that ended in a stop. The lcore never adds those, but the collector has had them. */
static struct pmu_lcore_sums past_silences[RTE_MAX_LCORE];

static uint64_t
ms_ticks(unsigned int ms)
{
	return (uint64_t)(engine.ticks_per_ns * 1e6 * ms);
}

static ENGINE_PEEKS bool
has_input(struct engine_lcore *lcore)
{
	ENGINE_FOREACH_USE(use, lcore) {
		const struct engine_queue *queue = use->detail->queue;

		if (queue->is_input && !use->detail->is_left &&
		    rte_atomic_load_explicit(&queue->is_running, rte_memory_order_relaxed) &&
		    (queue->is_shared ||
		     rte_atomic_load_explicit(&queue->poller, rte_memory_order_relaxed) == lcore))
			return true;
	}
	return false;
}

static bool
has_queue(struct engine_lcore *lcore)
{
	ENGINE_FOREACH_USE(use, lcore)
		if (rte_atomic_load_explicit(&use->detail->queue->is_running,
					     rte_memory_order_relaxed))
			return true;
	return false;
}

/* The main lcore often drains the queues before it hands them, or some of them, to others. */
static ENGINE_PEEKS bool
has_handed_over(const struct engine_lcore *lcore, uint64_t last)
{
	if (lcore->id != rte_get_main_lcore())
		return false;
	ENGINE_FOREACH_LCORE(other)
		if (other != lcore && other->since > last)
			return true;
	return false;
}

static ENGINE_PEEKS enum engine_step
step_of(const struct engine_lcore *lcore)
{
	if (lcore->is_timing)
		return lcore->step;
	return lcore->hot.open == &engine_no_use ? ENGINE_EMPTY_POLL : ENGINE_IN_BURST;
}

static ENGINE_PEEKS bool
has_stopped(struct engine_lcore *lcore, uint64_t last)
{
	if (lcore->id != rte_get_main_lcore() && rte_eal_lcore_role(lcore->id) == ROLE_RTE &&
	    rte_eal_get_lcore_state(lcore->id) == WAIT)
		return true;
	if (step_of(lcore) == ENGINE_ASIDE)
		return !has_queue(lcore);
	return !has_input(lcore) || has_handed_over(lcore, last);
}

/* A drain ends with an empty poll, unless it is the main lcore's and is cut short. */
static ENGINE_PEEKS bool
was_draining(const struct engine_lcore *lcore, uint64_t last, bool is_asleep)
{
	return last - lcore->since < ms_ticks(BRIEF_MS) &&
	       ((lcore->id == rte_get_main_lcore() && rte_lcore_count() > 1) ||
		(step_of(lcore) == ENGINE_EMPTY_POLL && !is_asleep));
}

/* Send the lcore's next call the slow way, where it will look at the clock. */
static ENGINE_PEEKS void
poke(struct engine_lcore *lcore)
{
	rte_atomic_store_explicit(&lcore->is_poked, true, rte_memory_order_relaxed);
	ENGINE_FOREACH_USE(use, lcore)
		engine_use_forget_key(use);
}

static ENGINE_PEEKS struct engine_silence
judge(struct engine_lcore *lcore, uint64_t last, uint64_t now)
{
	struct engine_silence silence = lcore->silence;
	uint64_t wall_ns = pmu_now_ns(CLOCK_MONOTONIC_RAW), cpu_ns;
	enum engine_step step = step_of(lcore);
	struct timespec cpu;
	double on_cpu = 0;

	/* The clock of a thread that has ended is gone. */
	if (step == ENGINE_BROKEN || (silence.last == last && silence.state == PMU_STATE_STOPPED) ||
	    clock_gettime(rte_atomic_load_explicit(&lcore->cpu_clock, rte_memory_order_relaxed),
			  &cpu) < 0)
		return (struct engine_silence){ .last = last, .state = PMU_STATE_STOPPED };
	cpu_ns = cpu.tv_sec * PMU_NS_PER_S + cpu.tv_nsec;
	if (silence.last != last || silence.wall_ns == 0)
		silence = (struct engine_silence){ last, wall_ns, cpu_ns,
						   .state = PMU_STATE_RUNNING };
	else
		on_cpu =
			(double)(cpu_ns - silence.cpu_ns) / (double)(wall_ns - silence.wall_ns + 1);
	if (has_stopped(lcore, last))
		return (struct engine_silence){ .last = last, .state = PMU_STATE_STOPPED };
	if (now - last < ms_ticks(HUNG_MS) || silence.wall_ns == wall_ns ||
	    (lcore->is_waiting && on_cpu >= ASLEEP_SHARE))
		return silence;
	if (step != ENGINE_ASIDE && was_draining(lcore, last, on_cpu < ASLEEP_SHARE))
		return (struct engine_silence){ .last = last, .state = PMU_STATE_STOPPED };
	silence.ticks = now - last;
	silence.off_cpu = (uint64_t)((double)silence.ticks * (1 - RTE_MIN(on_cpu, 1.)));
	/* One whose input is not seen may be waiting for it, unless it is in a driver. */
	if (step == ENGINE_ASIDE && !lcore->is_inside) {
		silence.state = PMU_STATE_RUNNING;
		return silence;
	}
	silence.state = step == ENGINE_EMPTY_POLL && on_cpu < ASLEEP_SHARE ? PMU_STATE_ASLEEP :
									     PMU_STATE_HUNG;
	silence.hang = (struct pmu_hang){ .since = last,
					  .ticks = silence.ticks,
					  .off_cpu = silence.off_cpu,
					  .idle = step == ENGINE_EMPTY_POLL };
	return silence;
}

/* That of its latest poll. Or else of its latest call, since it then times them all. */
static ENGINE_PEEKS int
latest_region(struct engine_lcore *lcore)
{
	const struct engine_use *latest = lcore->hot.polled;

	if (latest == &engine_no_use)
		ENGINE_FOREACH_USE(use, lcore)
			if (latest == &engine_no_use ||
			    use->detail->called_at > latest->detail->called_at)
				latest = use;
	return latest != &engine_no_use ? latest->detail->queue->region : 0;
}

static void
add_silence(struct pmu_lcore_sums *sums, const struct engine_silence *silence)
{
	sums->elapsed += silence->ticks;
	sums->off_cpu += silence->off_cpu;
	if (silence->state == PMU_STATE_ASLEEP)
		sums->asleep += silence->off_cpu;
	else
		sums->unexplained += silence->ticks - silence->off_cpu;
}

static ENGINE_PEEKS void
watch_lcore(struct engine_lcore *lcore)
{
	uint64_t last = *(volatile uint64_t *)&lcore->hot.last, now = rte_get_tsc_cycles();
	struct engine_silence silence = { .last = last, .state = PMU_STATE_RUNNING };
	uint64_t start = lcore->burst.kind != ENGINE_NO_BURST ? lcore->burst.start : now;

	if (now > last + ms_ticks(SILENT_MS)) {
		silence = judge(lcore, last, now);
		if (lcore->silence.last != last || lcore->silence.state != PMU_STATE_STOPPED) {
			rte_atomic_store_explicit(&lcore->is_stopped,
						  silence.state == PMU_STATE_STOPPED,
						  rte_memory_order_relaxed);
			poke(lcore);
		}
	} else if (now > start + ms_ticks(HUNG_MS)) {
		/* It goes on offering packets to an output that takes none. */
		silence.state = PMU_STATE_HUNG;
		silence.hang = (struct pmu_hang){ .since = start, .ticks = now - start };
	}
	engine.ops->set_polling(lcore->id,
				silence.state == PMU_STATE_HUNG ||
					(silence.state == PMU_STATE_RUNNING && !lcore->is_waiting &&
					 step_of(lcore) != ENGINE_BROKEN &&
					 step_of(lcore) != ENGINE_ASIDE));
	if (silence.state == PMU_STATE_HUNG)
		silence.hang.region = latest_region(lcore);
	pthread_mutex_lock(&lock);
	if (silence.state == PMU_STATE_STOPPED || lcore->since > lcore->silence.last)
		add_silence(&past_silences[lcore->id], &lcore->silence);
	lcore->silence = silence;
	pthread_mutex_unlock(&lock);
}

/* One may have been held up just before it stored a key, and would then never join this session. */
static void
poke_retired(void)
{
	if (!host_is_dormant() || pthread_rwlock_trywrlock(&engine.switching) != 0)
		return;
	for (unsigned int id = 0; id < RTE_MAX_LCORE; id++)
		if (engine.retired[id] != NULL)
			poke(engine.retired[id]);
	pthread_rwlock_unlock(&engine.switching);
}

static RTE_ATOMIC(bool) is_exiting;

/* The lcore that exits then waits for the recording's end, which is no hang. Earlier ones stand. */
static void
note_exit(void)
{
	rte_atomic_store_explicit(&is_exiting, true, rte_memory_order_relaxed);
}

unsigned int
engine_watch(void)
{
	static uint64_t due;
	uint64_t now = pmu_now_ns(CLOCK_MONOTONIC);

	if (now < due || engine_session() == 0 ||
	    rte_atomic_load_explicit(&is_exiting, rte_memory_order_relaxed))
		return WATCH_MS;
	/* After the recording's own handler, so that it runs before that. */
	if (due == 0)
		atexit(note_exit);
	due = now + WATCH_MS / 2 * (PMU_NS_PER_S / 1000);
	ENGINE_FOREACH_LCORE(lcore)
		watch_lcore(lcore);
	poke_retired();
	return WATCH_MS;
}

void
engine_watch_stop(void)
{
	ENGINE_FOREACH_LCORE(lcore) {
		engine.ops->set_polling(lcore->id, lcore->silence.state == PMU_STATE_HUNG);
		poke(lcore);
	}
}

void
engine_watch_forget(struct engine_lcore *lcore)
{
	past_silences[lcore->id] = (struct pmu_lcore_sums){ 0 };
}

/* The silence so far is added to the sums, as the lcore will add it when it ends. */
ENGINE_PEEKS void
engine_describe_silence(struct engine_lcore *lcore, uint64_t last,
			struct pmu_lcore_figures *figures)
{
	struct engine_silence silence;
	struct pmu_lcore_sums past;

	pthread_mutex_lock(&lock);
	silence = lcore->silence;
	past = past_silences[lcore->id];
	pthread_mutex_unlock(&lock);
	PMU_SUMS_ADD(figures->sums, past);
	if (lcore->since == 0)
		return;
	figures->state = step_of(lcore) == ENGINE_BROKEN || !has_queue(lcore) ? PMU_STATE_STOPPED :
										PMU_STATE_RUNNING;
	/* A hang in which it goes on transmitting has newer looks than the watcher saw. */
	if (figures->state == PMU_STATE_STOPPED || silence.state == PMU_STATE_UNKNOWN ||
	    (silence.last != last &&
	     (silence.state != PMU_STATE_HUNG || silence.hang.since != lcore->burst.start ||
	      lcore->burst.kind == ENGINE_NO_BURST)))
		return;
	figures->state = silence.state;
	add_silence(&figures->sums, &silence);
	if (silence.state == PMU_STATE_HUNG)
		figures->hang = silence.hang;
}
