/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Emptying the lcores' banks into each consumer's sums. region/acc.h has the protocol. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <rte_cycles.h>

#include "base/clock.h"
#include "base/ctrl.h"
#include "base/memory.h"
#include "base/thread.h"
#include "region/collect.h"
#include "region/names.h"

/* Far too short for the 2^32 calls that would wrap a bank's counts. */
#define COLLECT_NS (5 * PMU_NS_PER_S)

/* How long to wait for an lcore that is in mid-call: perhaps the collector has taken its CPU. */
#define WAIT_TRIES 100
#define WAIT_US 200

/* Nothing that can block is done under it, so that the job below always gets its turn. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sigset_t holder_mask;
static bool listening[PMU_CONSUMERS] = { [PMU_LIVE] = true };

/* Signals wait, because a handler that calls exit() needs this lock for the recording's end. */
void
pmu_stats_lock(void)
{
	sigset_t before;

	pmu_signals_block(&before);
	pthread_mutex_lock(&lock);
	holder_mask = before;
}

void
pmu_stats_unlock(void)
{
	sigset_t before = holder_mask;

	pthread_mutex_unlock(&lock);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

const struct pmu_region_sum *
pmu_stats_sum(struct pmu_lcore_stats *stats, unsigned int id, enum pmu_consumer consumer)
{
	const struct pmu_region_entry *entry = pmu_stats_entry(stats, id);

	return entry != NULL ? entry->sums[consumer] : NULL;
}

struct pmu_region_sum *
pmu_stats_take(struct pmu_lcore_stats *stats, unsigned int id, enum pmu_consumer consumer)
{
	struct pmu_region_entry *entry = pmu_stats_entry(stats, id);
	struct pmu_region_sum *sum = entry != NULL ? entry->sums[consumer] : NULL;

	if (sum != NULL)
		entry->sums[consumer] = NULL;
	return sum;
}

void
pmu_region_sum_free(struct pmu_region_sum *sum)
{
	if (sum == NULL)
		return;
	pmu_row_clear(&sum->row);
	free(sum->slow);
	free(sum);
}

/* Make room for a row and so many more slow calls, so that adding them cannot fail. */
static int
reserve(struct pmu_region_sum **sum, const struct pmu_row *row, unsigned int nb_slow)
{
	struct pmu_call *slow;

	if (*sum == NULL && (*sum = calloc(1, sizeof(**sum))) == NULL)
		return -ENOMEM;
	if (nb_slow > 0) {
		slow = realloc((*sum)->slow, ((*sum)->nb_slow + nb_slow) * sizeof(*slow));
		if (slow == NULL)
			return -ENOMEM;
		(*sum)->slow = slow;
	}
	return pmu_row_reserve(&(*sum)->row, row);
}

/*
 * Leave what a bank has gained since it was copied. That is one late call, so its values are the
 * differences of the totals, and the copy's histograms need not be kept. Should a CPU ever hold its
 * stores back for long enough to make it two, the sums are still exact.
 */
static int
keep_late_call(struct pmu_row *row, const struct pmu_row *copied)
{
	int ret = 0;

	pmu_row_subtract(row, copied);
	pmu_hist_clear(&row->bursts);
	if (row->sums.calls > 0)
		ret = pmu_hist_add(
			&row->bursts,
			RTE_MIN(row->sums.items / row->sums.calls, (uint64_t)PMU_BIG_BURST),
			row->sums.calls);
	for (struct pmu_figure *figure = row->figures; figure != row->figures + row->width;
	     figure++) {
		pmu_hist_clear(&figure->hist);
		if (ret == 0 && figure->sums.calls > 0)
			ret = pmu_hist_add(&figure->hist,
					   pmu_bucket(figure->sums.total / figure->sums.calls),
					   figure->sums.calls);
	}
	return ret;
}

/* Remember what a copy has given, by taking its row over. */
static void
remember_copy(struct pmu_acc *acc, const struct pmu_bank *copy, struct pmu_row *row)
{
	pmu_row_clear(&acc->copied);
	pmu_hist_clear(&row->bursts);
	for (unsigned int c = 0; c < row->width; c++)
		pmu_hist_clear(&row->figures[c].hist);
	acc->copied = *row;
	*row = (struct pmu_row){ 0 };
	acc->copied_steps = copy->done;
	for (unsigned int rank = 0; rank < copy->nb_slow; rank++)
		acc->copied_end = RTE_MAX(acc->copied_end, pmu_bank_slow_call(acc, copy, rank).end);
}

/*
 * Add a row for every consumer or for none, with room for so many more slow calls. Returns 1 if the
 * recording took it, 0 if not, or -ENOMEM.
 */
static int
add_to_consumers(struct pmu_region_entry *entry, const struct pmu_row *row, unsigned int nb_slow)
{
	bool wants[PMU_CONSUMERS];

	for (unsigned int i = 0; i < PMU_CONSUMERS; i++) {
		wants[i] = listening[i] && !entry->skips_next[i];
		if (wants[i] && reserve(&entry->sums[i], row, i == PMU_RECORDING ? nb_slow : 0) < 0)
			return -ENOMEM;
	}
	for (unsigned int i = 0; i < PMU_CONSUMERS; i++) {
		if (wants[i])
			pmu_row_add(&entry->sums[i]->row, row);
		entry->skips_next[i] = false;
	}
	return wants[PMU_RECORDING];
}

static void
keep_slow(struct pmu_region_sum *sum, const struct pmu_call *call)
{
	pmu_slow_keep(sum->slow, &sum->nb_slow, call, sizeof(*call), pmu_stall_ticks());
}

struct source {
	struct pmu_lcore_stats *stats;
	struct pmu_region_entry *entry;
	struct pmu_acc *acc;
};

/* Give the consumers what a still bank, or a copy of one, has gained since it was last read. */
static int
deliver(struct source from, const struct pmu_bank *bank, bool is_copy)
{
	struct pmu_row whole = { 0 }, late = { 0 };
	bool follows_copy = from.acc->copied_steps > 0, wrapped;
	int ret;

	if (bank->done == from.acc->copied_steps)
		return 0;
	ret = pmu_bank_to_row(from.acc, bank, &whole);
	wrapped = ret == -EOVERFLOW;
	ret = wrapped ? 0 : ret;
	if (ret == 0 && follows_copy && (ret = pmu_row_add(&late, &whole)) == 0)
		ret = keep_late_call(&late, &from.acc->copied);
	if (ret == 0)
		ret = add_to_consumers(from.entry, follows_copy ? &late : &whole, bank->nb_slow);
	for (unsigned int rank = 0; ret > 0 && rank < bank->nb_slow; rank++) {
		struct pmu_call call = pmu_bank_slow_call(from.acc, bank, rank);

		if (call.end > from.acc->copied_end)
			keep_slow(from.entry->sums[PMU_RECORDING], &call);
	}
	ret = RTE_MIN(ret, 0);
	if (ret == 0 && wrapped)
		pmu_stats_mistake(from.stats, PMU_WRAPPED);
	if (ret == 0 && is_copy)
		remember_copy(from.acc, bank, &whole);
	pmu_row_clear(&whole);
	pmu_row_clear(&late);
	return ret;
}

/* Empty the earlier bank, which the lcore has left. */
static int
empty_bank(struct source from)
{
	struct pmu_acc *acc = from.acc;
	struct pmu_bank *bank = pmu_acc_bank_at(acc, acc->earlier);
	int ret = deliver(from, bank, false);

	if (ret < 0)
		return ret;
	memset(bank, 0, acc->bank_size);
	pmu_row_clear(&acc->copied);
	acc->copied_steps = acc->copied_end = 0;
	acc->earlier ^= 1;
	return 0;
}

/* The race with the lcore is meant: a copy that a call overlapped is thrown away. */
static __attribute__((no_sanitize("thread"))) bool
copy_if_still(const struct pmu_bank *bank, struct pmu_bank *copy, size_t size)
{
	/* Acquire: pairs with the release in pmu_bank_leave(), so all up to that step is copied. */
	uint64_t done = rte_atomic_load_explicit(&bank->done, rte_memory_order_acquire);

	for (size_t i = 0; i < size / 8; i++)
		((uint64_t *)copy)[i] = ((const volatile uint64_t *)bank)[i];
	/*
	 * Pairs with the fence in pmu_bank_enter(): had we copied any of a later call, begun shows
	 * it.
	 */
	rte_atomic_thread_fence(rte_memory_order_acquire);
	return rte_atomic_load_explicit(&bank->begun, rte_memory_order_relaxed) == done;
}

/* Read the earlier bank while the lcore may yet add a late call to it. */
static int
copy_bank(struct source from)
{
	struct pmu_acc *acc = from.acc;
	struct pmu_bank *bank = pmu_acc_bank_at(acc, acc->earlier), *copy;
	int ret;

	if (rte_atomic_load_explicit(&bank->begun, rte_memory_order_relaxed) == acc->copied_steps)
		return 0;
	copy = malloc(acc->bank_size);
	if (copy == NULL)
		return -ENOMEM;
	ret = copy_if_still(bank, copy, acc->bank_size) ? deliver(from, copy, true) : -EAGAIN;
	free(copy);
	return ret;
}

static bool
has_moved_on(struct pmu_acc *acc)
{
	/*
	 * Acquire: pairs with the release in pmu_bank_leave(), after all the earlier bank's calls.
	 */
	return rte_atomic_load_explicit(&pmu_acc_bank_at(acc, acc->earlier ^ 1)->done,
					rte_memory_order_acquire) != 0;
}

static int
collect_acc(struct source from)
{
	struct pmu_acc *acc = from.acc;
	/* The lcore may have answered an earlier request long ago. */
	int ret = has_moved_on(acc) ? empty_bank(from) : 0;

	if (ret < 0)
		return ret;
	/*
	 * Its release pairs with the acquire in pmu_acc_bank(). The full barrier has it seen before
	 * we copy anything, which is why only one call can be late.
	 */
	rte_atomic_store_explicit(&acc->bank, pmu_acc_bank_at(acc, acc->earlier ^ 1),
				  rte_memory_order_seq_cst);
	for (unsigned int tries = 0; tries < WAIT_TRIES; tries++) {
		ret = has_moved_on(acc) ? empty_bank(from) : copy_bank(from);
		if (ret != -EAGAIN)
			break;
		if (tries >= 2)
			usleep(WAIT_US);
	}
	return ret;
}

static int
collect_accs(struct pmu_lcore_stats *stats, struct pmu_region_entry *entry)
{
	/* Acquire: pairs with the release in acc_get(), which has set it up. */
	struct pmu_acc *acc = rte_atomic_load_explicit(&entry->acc, rte_memory_order_acquire);
	int first = 0;

	for (; acc != NULL; acc = acc->older) {
		int ret = collect_acc((struct source){ stats, entry, acc });

		first = first < 0 ? first : ret;
	}
	return first;
}

/* A feed gives its row only once, so one that there is no memory for is lost, and is counted. */
static void
collect_feed(struct pmu_lcore_stats *stats, struct pmu_feed *feed, unsigned int id)
{
	struct pmu_row row = { 0 };
	int ret = feed->take_row(feed, id, &row);

	if (ret == 0)
		ret = add_to_consumers(pmu_stats_entry(stats, id), &row, 0);
	if (ret == -ENOMEM)
		pmu_stats_mistake(stats, PMU_NO_MEMORY);
	pmu_row_clear(&row);
}

int
pmu_stats_collect(struct pmu_lcore_stats *stats, unsigned int id)
{
	struct pmu_feed *feed = pmu_stats_feed(stats);

	if (feed != NULL)
		collect_feed(stats, feed, id);
	return id < PMU_FIRST_EXTRA_ID ? collect_accs(stats, &stats->entries[id]) : 0;
}

static void
collect_slow_calls(struct pmu_lcore_stats *stats, struct pmu_feed *feed)
{
	const struct pmu_row empty = { .width = 1, .figures = &(struct pmu_figure){ .max = 0 } };
	const struct pmu_call *calls;
	unsigned int count = feed->take_slow(feed, &calls);

	for (unsigned int i = 0; listening[PMU_RECORDING] && i < count; i++) {
		struct pmu_region_sum **sum =
			&pmu_stats_entry(stats, calls[i].after)->sums[PMU_RECORDING];

		if (reserve(sum, &empty, 1) == 0)
			keep_slow(*sum, &calls[i]);
	}
}

int
pmu_stats_collect_all(struct pmu_lcore_stats *stats)
{
	int first = pmu_stats_collect(stats, PMU_GAPS);

	for (unsigned int id = 0, end = pmu_regions_end(); id < end; id++) {
		int ret = id != PMU_GAPS ? pmu_stats_collect(stats, id) : 0;

		first = first < 0 ? first : ret;
	}
	if (pmu_stats_feed(stats) != NULL)
		collect_slow_calls(stats, pmu_stats_feed(stats));
	return first;
}

static uint64_t
collect_all(uint64_t now)
{
	for (unsigned int lcore = 0; lcore < RTE_MAX_LCORE; lcore++) {
		struct pmu_lcore_stats *stats = pmu_stats_at(lcore);

		if (stats == NULL)
			continue;
		pmu_stats_lock();
		pmu_stats_collect_all(stats);
		pmu_stats_unlock();
	}
	return now + COLLECT_NS;
}

RTE_INIT(collect_job_register)
{
	static struct pmu_job job = { .run = collect_all };

	pmu_job_register(&job);
}

static const struct pmu_cursor *
cursor_at(const struct pmu_lcore_stats *stats, unsigned int handle)
{
	/* Acquire: pairs with the release in pmu_state_cursor(), which has set the cursor up. */
	return rte_atomic_load_explicit(&stats->state.cursors[handle], rte_memory_order_acquire);
}

/* The lcore is writing these times as we look, and any of their values will do. */
static __attribute__((no_sanitize("thread"))) uint64_t
latest_call(const struct pmu_lcore_stats *stats)
{
	const volatile struct pmu_frame *frames = stats->state.frames;
	uint64_t latest = 0;

	/* Not only the gap: a region that is open for good has all the others nested in it. */
	for (unsigned int depth = 0; depth <= RTE_PMU_REGION_MAX_DEPTH; depth++)
		latest = RTE_MAX(latest, frames[depth].start.values[0]);
	for (unsigned int handle = 0; handle < RTE_PMU_LAP_MAX; handle++) {
		const volatile struct pmu_cursor *cursor = cursor_at(stats, handle);

		if (cursor != NULL)
			latest = RTE_MAX(latest, cursor->marks[0].at.values[0]);
	}
	return latest;
}

struct pmu_lcore_figures
pmu_stats_lcore(struct pmu_lcore_stats *stats, enum pmu_consumer consumer, bool restart)
{
	struct pmu_consumer_state *own = &stats->consumers[consumer];
	uint64_t since = RTE_MAX(stats->first, own->since);
	struct pmu_lcore_figures figures = {
		.elapsed = RTE_MAX(latest_call(stats), since) - since,
		.pair_cost = rte_atomic_load_explicit(&stats->pair_cost, rte_memory_order_relaxed),
		.watched = !rte_atomic_load_explicit(&stats->unwatched, rte_memory_order_relaxed),
		.cpu = rte_atomic_load_explicit(&stats->cpu, rte_memory_order_relaxed),
	};
	const uint64_t name[] = {
		rte_atomic_load_explicit(&stats->thread[0], rte_memory_order_relaxed),
		rte_atomic_load_explicit(&stats->thread[1], rte_memory_order_relaxed),
	};
	struct pmu_feed *feed = pmu_stats_feed(stats);

	static_assert(sizeof(name) == sizeof(figures.thread), "It is the kernel's TASK_COMM_LEN.");
	memcpy(figures.thread, name, sizeof(name) - 1);
	for (unsigned int kind = 0; kind < PMU_MISTAKES; kind++) {
		figures.mistakes[kind] =
			rte_atomic_load_explicit(&stats->mistakes[kind], rte_memory_order_relaxed) -
			own->mistakes[kind];
		own->mistakes[kind] += restart ? figures.mistakes[kind] : 0;
	}
	if (restart)
		own->since = since + figures.elapsed;
	if (feed == NULL)
		return figures;
	feed->describe(feed, &figures);
	pmu_lcore_sums_subtract(&figures.sums, &own->sums);
	if (restart)
		pmu_lcore_sums_add(&own->sums, &figures.sums);
	figures.elapsed = pmu_has_own_regions() ? RTE_MAX(figures.elapsed, figures.sums.elapsed) :
						  figures.sums.elapsed;
	return figures;
}

static int
add_items(struct pmu_region_sum **sum, uint64_t items)
{
	const struct pmu_row row = { .sums.items = items,
				     .width = 1,
				     .figures = &(struct pmu_figure){ .max = 0 } };

	return reserve(sum, &row, 0) < 0 ? -ENOMEM : pmu_row_add(&(*sum)->row, &row);
}

/* If the lcore is running, the marks may be of a later call than the next, which does no harm. */
__attribute__((no_sanitize("thread"))) int
pmu_stats_add_splits(struct pmu_lcore_stats *stats, enum pmu_consumer consumer)
{
	int ret = 0;

	for (unsigned int handle = 0; listening[consumer] && handle < RTE_PMU_LAP_MAX; handle++) {
		const struct pmu_cursor *cursor = cursor_at(stats, handle);
		const volatile struct pmu_mark *mark;

		if (cursor == NULL)
			continue;
		/* Acquire: pairs with the release in pmu_cursor_move(). */
		mark = cursor->marks + PMU_NB_SPLITS(rte_atomic_load_explicit(
					       &cursor->position, rte_memory_order_acquire));
		for (; mark != cursor->marks; mark--) {
			unsigned int id = mark->id, items = mark->items;

			if (id < pmu_nb_regions() && items > 0 &&
			    mark->at.values[0] >= stats->consumers[consumer].restarted_at)
				ret |= add_items(&stats->entries[id].sums[consumer], items);
		}
	}
	return ret;
}

void
pmu_stats_restart(enum pmu_consumer consumer, bool listens)
{
	for (unsigned int lcore = 0; lcore < RTE_MAX_LCORE; lcore++) {
		struct pmu_lcore_stats *stats = pmu_stats_at(lcore);

		if (stats == NULL)
			continue;
		if (pmu_stats_feed(stats) != NULL)
			collect_slow_calls(stats, pmu_stats_feed(stats));
		for (unsigned int id = 0, end = RTE_MAX(pmu_regions_end(), PMU_GAPS + 1u); id < end;
		     id++) {
			bool unread = pmu_stats_collect(stats, id) < 0;

			if (id < PMU_FIRST_EXTRA_ID)
				stats->entries[id].skips_next[consumer] = unread;
			pmu_region_sum_free(pmu_stats_take(stats, id, consumer));
		}
		pmu_stats_lcore(stats, consumer, true);
		stats->consumers[consumer].restarted_at = rte_get_tsc_cycles();
	}
	listening[consumer] = listens;
}

static void
stats_free(struct pmu_lcore_stats *stats)
{
	for (unsigned int id = 0; id < PMU_REGION_IDS; id++)
		for (unsigned int consumer = 0; consumer < PMU_CONSUMERS; consumer++)
			pmu_region_sum_free(pmu_stats_take(stats, id, consumer));
	for (unsigned int id = 0; id < PMU_FIRST_EXTRA_ID; id++)
		pmu_acc_free(stats->entries[id].acc);
	pmu_local_free(stats->extra_entries, PMU_EXTRA_ENTRIES_SIZE);
	for (unsigned int handle = 1; handle < RTE_PMU_LAP_MAX; handle++)
		pmu_local_free(stats->state.cursors[handle], sizeof(struct pmu_cursor));
	pmu_local_free(stats, sizeof(*stats));
}

void
pmu_stats_clear(bool forked)
{
	/* A thread that the child does not have may have been in the middle of the sums. */
	if (forked)
		lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	pmu_stats_lock();
	for (unsigned int lcore = 0; lcore < RTE_MAX_LCORE; lcore++) {
		struct pmu_lcore_stats *stats = pmu_stats_remove(lcore);

		if (stats != NULL && !forked)
			stats_free(stats);
	}
	listening[PMU_RECORDING] = false;
	rte_atomic_store_explicit(&pmu_foreign_calls, 0, rte_memory_order_relaxed);
	pmu_regions_clear();
	pmu_stats_unlock();
}
