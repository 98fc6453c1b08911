/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * What measuring itself adds to each piece and each counted call. The engine is run on a scratch
 * lcore, with a driver that does nothing, and all that it then finds is its own.
 */

#include <stdlib.h>
#include <string.h>

#include "state.h"

#define TIMED_ROUNDS 4
#define COUNTED_ROUNDS 16

/* Batches at the start, those that come at each refresh after that, and the step from then on. */
#define FIRST_BATCHES 4
#define EARLY_BATCHES 32
#define LATE_STEP 16

/* A batch that is this much above the others was interrupted, or they all were. */
#define APART 1.5

enum {
	SINK, /* An input whose packets are not sent. */
	SOURCE,
	EMPTY,
	OUTPUT,
	QUEUES
};

/* A queue is its own key. They are each lcore's own, since a poll writes to its queue. */
struct engine_scratch {
	struct engine_lcore *lcore;
	struct engine_queue queues[QUEUES];
	struct engine_use *uses[QUEUES];
};

static __rte_noinline engine_count_t
do_nothing(void *key __rte_unused, void **packets __rte_unused, engine_count_t count)
{
	return count;
}

static struct engine_queue *
find(const struct engine_door *door __rte_unused, const void *key)
{
	return (struct engine_queue *)(uintptr_t)key;
}

static struct engine_door door = { .call = do_nothing, .find = find };

static __rte_noinline engine_count_t
poll_once(void *key, void **packets, engine_count_t room)
{
	return engine_poll(&door, key, packets, room);
}

static __rte_noinline engine_count_t
send_once(void *key, void **packets, engine_count_t count)
{
	return engine_send(&door, key, packets, count);
}

static struct engine_scratch *
scratch_create(void)
{
	struct engine_scratch *scratch = calloc(1, sizeof(*scratch));

	if (scratch == NULL || (scratch->lcore = engine_lcore_create(0, QUEUES)) == NULL) {
		free(scratch);
		return NULL;
	}
	scratch->lcore->is_scratch = scratch->lcore->always_times = true;
	scratch->lcore->slow_floor = UINT64_MAX;
	for (unsigned int i = 0; i < QUEUES; i++)
		scratch->queues[i] = (struct engine_queue){ .index = i, .is_input = i != OUTPUT };
	return scratch;
}

static double
mean_span(const struct engine_use *use, unsigned int c, enum engine_span span)
{
	const struct engine_column *column = use->detail->columns[c];

	if (column == NULL || column->totals.timed.calls == 0)
		return 0;
	return column->totals.timed.spans[span] / column->totals.timed.calls;
}

static void
time_batch(struct engine_scratch *scratch, struct engine_overhead *batch)
{
	struct engine_use *sink = scratch->uses[SINK], *source = scratch->uses[SOURCE];
	struct engine_queue *queues = scratch->queues;

	for (unsigned int c = 0; c < scratch->lcore->width; c++)
		for (unsigned int i = SINK; i <= SOURCE; i++)
			if (engine_column(scratch->uses[i], c) != NULL)
				engine_column(scratch->uses[i], c)->totals.timed =
					(struct engine_sums){ .calls = 0 };
	/* The first call after a break takes other steps. */
	scratch->uses[EMPTY]->next = source->next = sink;
	poll_once(&queues[EMPTY], NULL, 0);
	for (unsigned int i = 0; i < TIMED_ROUNDS; i++) {
		poll_once(&queues[SINK], NULL, 1);
		poll_once(&queues[SOURCE], NULL, 1);
		send_once(&queues[OUTPUT], NULL, 1);
	}
	poll_once(&queues[SINK], NULL, 0);
	engine_lcore_break(scratch->lcore);
	for (unsigned int c = 0; c < scratch->lcore->width; c++) {
		double after_restart = mean_span(sink, c, ENGINE_PROCESS);

		batch->timed[ENGINE_IN_POLL][c] = (mean_span(sink, c, ENGINE_RECEIVE) +
						   mean_span(source, c, ENGINE_RECEIVE)) /
						  2;
		batch->timed[ENGINE_IN_SEND][c] = mean_span(source, c, ENGINE_TRANSMIT);
		batch->timed[ENGINE_AFTER_RESTART][c] = after_restart;
		batch->timed[ENGINE_AFTER_SEND][c] =
			mean_span(source, c, ENGINE_PROCESS) - after_restart;
		/* With a system call, a transmit is followed by a restart too. */
		if (scratch->lcore->with_syscall)
			batch->timed[ENGINE_AFTER_RESTART][c] =
				mean_span(source, c, ENGINE_PROCESS) / 2;
	}
}

/* The ticks for one round of a poll, and of a send if there is one. */
static double
count_rounds(struct engine_scratch *scratch, engine_call_t poll, engine_call_t send, uint16_t count)
{
	struct engine_use *use = scratch->uses[count > 0 ? SOURCE : EMPTY];
	struct engine_hot *hot = &scratch->lcore->hot, before = *hot;
	struct pmu_feed_reading start, end;

	use->next = use;
	use->out = scratch->uses[OUTPUT];
	*hot = (struct engine_hot){ .polled = use,
				    .open = use,
				    .empties_left = count > 0 ? 0 : COUNTED_ROUNDS,
				    .bursts_left = COUNTED_ROUNDS,
				    .limit = UINT64_MAX,
				    .skip_mask = before.skip_mask,
				    .beat = before.beat };
	engine.ops->read(PMU_SYSCALL_SKIP, &start);
	for (unsigned int i = 0; i < COUNTED_ROUNDS; i++) {
		poll(use->detail->queue, NULL, count);
		if (send != NULL)
			send(&scratch->queues[OUTPUT], NULL, count);
	}
	engine.ops->read(PMU_SYSCALL_SKIP, &end);
	*hot = before;
	return (double)(int64_t)(end.values[0] - start.values[0]) / COUNTED_ROUNDS;
}

static void
count_batch(struct engine_scratch *scratch, struct engine_overhead *batch)
{
	engine_call_t bare = door.call;
	double poll = count_rounds(scratch, bare, NULL, 1),
	       both = count_rounds(scratch, bare, bare, 1);

	batch->burst = count_rounds(scratch, poll_once, NULL, 1) - poll;
	batch->send = count_rounds(scratch, poll_once, send_once, 1) - both - batch->burst;
	batch->empty = count_rounds(scratch, poll_once, NULL, 0) - poll;
}

static double
ticks_of(const struct engine_overhead *overhead)
{
	double ticks = (double)COUNTED_ROUNDS / TIMED_ROUNDS * (overhead->send + overhead->empty) +
		       overhead->burst;

	for (unsigned int place = 0; place < ENGINE_PLACES; place++)
		ticks += overhead->timed[place][PMU_COLUMN_TIME];
	return ticks;
}

/* Keep the mean of the latest batches, since the CPU's speed changes. */
static void
keep_batch(struct engine_overhead *mean, unsigned int *count, const struct engine_overhead *batch)
{
	bool is_sound = ticks_of(batch) >= 0 && batch->burst >= 0 &&
			batch->timed[ENGINE_AFTER_SEND][PMU_COLUMN_TIME] >= 0;

	if (*count > 0 && (!is_sound || ticks_of(batch) > APART * ticks_of(mean)))
		return;
	if (!is_sound || APART * ticks_of(batch) < ticks_of(mean))
		*count = 0;
	*count += *count < EARLY_BATCHES;
	for (size_t i = 0; i < sizeof(*mean) / sizeof(double); i++)
		((double *)mean)[i] += (((const double *)batch)[i] - ((double *)mean)[i]) / *count;
	*count = is_sound ? *count : 0;
}

static void
calibrate(struct engine_lcore *lcore, bool with_syscall, unsigned int batches)
{
	struct engine_scratch *scratch = lcore->scratch;
	struct engine_lcore *own = scratch->lcore;
	bool is_ready = true;

	own->setup = lcore->setup;
	own->setup.has_regions = NULL;
	own->setup.traced = false;
	own->setup.syscall_mask = with_syscall ? lcore->setup.syscall_mask : 0;
	own->setup.sparse = 1;
	own->setup.turn = (struct pmu_turn){ 0 };
	own->setup.turn_ends = UINT64_MAX;
	own->until_syscall = 0;
	own->width = lcore->width;
	/* Most bursts share a look only where one input follows itself. */
	own->hot.skip_mask =
		lcore->hot.polled->next == lcore->hot.polled ? lcore->hot.skip_mask : 0;
	engine_self = &own->hot;
	for (unsigned int i = 0; i < QUEUES; i++)
		is_ready &=
			(scratch->uses[i] = engine_use_find(&door, &scratch->queues[i])) != NULL;
	for (unsigned int i = 0; is_ready && i < batches; i++) {
		struct engine_overhead batch = { .burst = 0 };

		time_batch(scratch, &batch);
		if (!with_syscall)
			count_batch(scratch, &batch);
		/* The first of several only warms the caches. */
		if (i > 0 || batches == 1)
			keep_batch(&lcore->calibration.overheads[with_syscall],
				   &lcore->calibration.batches[with_syscall], &batch);
	}
	engine_self = &lcore->hot;
}

/* It is too slow to be done again and again. */
static void
calibrate_syscall(struct engine_lcore *lcore)
{
	calibrate(lcore, true, FIRST_BATCHES);
	for (unsigned int c = 1; c < lcore->width; c++)
		if (engine_has(lcore->setup.syscall_mask, c) &&
		    lcore->calibration.overheads[true].timed[ENGINE_IN_POLL][c] >= 1)
			host_note("An event that is costly to read counts its own reading too, as "
				  "task-clock does. That is taken out by calibration, which leaves "
				  "it rough for a burst that takes less than about 50 us.");
}

/* Every set now, or its first turn would make a stall. Two rounds are sure to have each. */
static void
calibrate_anew(struct engine_lcore *lcore)
{
	uint32_t done = 0;

	lcore->refreshes = 0;
	for (unsigned int left = 2 * __builtin_popcount(lcore->setup.sets);; left--) {
		if (!engine_is_calibrated(lcore)) {
			lcore->calibration = (struct engine_calibration){ true, lcore->setup };
			calibrate(lcore, false, FIRST_BATCHES);
			if (lcore->setup.syscall_mask != 0)
				calibrate_syscall(lcore);
		}
		done |= UINT32_C(1) << lcore->setup.turn.set;
		if (left == 0 || (lcore->setup.sets & ~done) == 0)
			return;
		engine.ops->turn(true);
		engine_setup_take(lcore);
	}
}

void
engine_refresh(struct engine_lcore *lcore)
{
	engine_lost_reset(lcore);
	lcore->refreshed_at = rte_get_tsc_cycles();
	engine_setup_take(lcore);
	if (lcore->scratch == NULL && (lcore->scratch = scratch_create()) == NULL)
		return;
	if (!engine_is_calibrated(lcore)) {
		calibrate_anew(lcore);
	} else if (lcore->since != 0 &&
		   (++lcore->refreshes < EARLY_BATCHES || lcore->refreshes % LATE_STEP == 0)) {
		/* One that has run only nodes so far has no use for it. */
		calibrate(lcore, false, 1);
	}
}
