/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <rte_cycles.h>

#include "base/memory.h"
#include "base/thread.h"
#include "region/meter.h"
#include "region/names.h"
#include "region/store.h"

/* How long to wait for an lcore that is in mid-update: perhaps the reader has taken its CPU. */
#define WAIT_TRIES 100
#define WAIT_US 200

const char *const pmu_mistake_names[PMU_MISTAKES] = {
	[PMU_BAD_ID] = "bad_ids",
	[PMU_UNMATCHED] = "unmatched",
	[PMU_TOO_DEEP] = "too_deep",
	[PMU_NO_MEMORY] = "no_memory",
};

uint64_t pmu_foreign_calls;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sigset_t holder_mask;
static struct pmu_store *stores[RTE_MAX_LCORE];
static size_t store_size;
static bool listening[PMU_AUDIENCES] = { [PMU_LIVE] = true };

/* A signal handler that calls exit() needs this lock for the recording's last interval. */
void
pmu_store_lock(void)
{
	sigset_t before;

	pmu_signals_block(&before);
	pthread_mutex_lock(&lock);
	holder_mask = before;
}

void
pmu_store_unlock(void)
{
	sigset_t before = holder_mask;

	pthread_mutex_unlock(&lock);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

struct pmu_store *
pmu_store_at(unsigned int lcore)
{
	return __atomic_load_n(&stores[lcore], __ATOMIC_ACQUIRE);
}

struct pmu_store *
pmu_store_open(unsigned int lcore, size_t extra)
{
	struct pmu_store *store = stores[lcore];

	store_size = sizeof(*store) + extra;
	if (store == NULL && (store = pmu_local_alloc(store_size)) != NULL) {
		store->first = rte_get_tsc_cycles();
		__atomic_store_n(&stores[lcore], store, __ATOMIC_RELEASE);
	}
	return store;
}

void
pmu_store_publish(struct pmu_entry *entry, struct pmu_block *block)
{
	block->older = entry->block;
	__atomic_store_n(&entry->block, block, __ATOMIC_RELEASE);
}

/* Give every audience what a still bank has gained since it was last read. */
static int
deliver(struct pmu_entry *entry, struct pmu_block *block, const struct pmu_bank *bank)
{
	struct pmu_tally *fresh;
	bool wants[PMU_AUDIENCES];
	int ret = 0;

	if (bank->done == block->taken_steps)
		return 0;
	fresh = pmu_tally_from_bank(block, bank);
	if (fresh == NULL)
		return -ENOMEM;
	if (block->taken != NULL)
		pmu_tally_subtract(fresh, block->taken);
	for (unsigned int i = 0; i < PMU_AUDIENCES; i++)
		wants[i] = listening[i] && !entry->restarted[i];
	for (unsigned int i = 0; ret == 0 && i < PMU_AUDIENCES; i++)
		ret = wants[i] ? pmu_tally_reserve(&entry->tallies[i], fresh) : 0;
	for (unsigned int i = 0; ret == 0 && i < PMU_AUDIENCES; i++)
		if (wants[i])
			pmu_tally_add(entry->tallies[i], fresh);
	if (ret == 0 && wants[PMU_RECORDING])
		pmu_tally_move_slow(entry->tallies[PMU_RECORDING], fresh);
	if (ret == 0)
		memset(entry->restarted, 0, sizeof(entry->restarted));
	pmu_tally_free(fresh);
	return ret;
}

/* Empty the first bank, which the lcore has left. */
static int
finish_bank(struct pmu_entry *entry, struct pmu_block *block)
{
	struct pmu_bank *bank = pmu_block_bank(block, block->reading);
	int ret = deliver(entry, block, bank);

	if (ret < 0)
		return ret;
	memset(bank, 0, block->bank_size);
	pmu_tally_free(block->taken);
	block->taken = NULL;
	block->taken_steps = 0;
	block->reading ^= 1;
	return 0;
}

/* The race with the lcore is meant: a copy that it overlapped is thrown away. */
static __attribute__((no_sanitize("thread"))) bool
copy_if_still(const struct pmu_bank *bank, struct pmu_bank *copy, size_t size)
{
	uint64_t done = __atomic_load_n(&bank->done, __ATOMIC_ACQUIRE);

	for (size_t i = 0; i < size / 8; i++)
		((uint64_t *)copy)[i] = ((const volatile uint64_t *)bank)[i];
	rte_smp_rmb();
	return __atomic_load_n(&bank->begun, __ATOMIC_RELAXED) == done;
}

/* Read the first bank while the lcore may yet make one more call in it. */
static int
peek_bank(struct pmu_entry *entry, struct pmu_block *block)
{
	struct pmu_bank *bank = pmu_block_bank(block, block->reading), *copy;
	struct pmu_tally *taken = NULL;
	int ret;

	if (__atomic_load_n(&bank->begun, __ATOMIC_ACQUIRE) == block->taken_steps)
		return 0;
	copy = malloc(block->bank_size);
	if (copy == NULL)
		return -ENOMEM;
	if (!copy_if_still(bank, copy, block->bank_size))
		ret = -EAGAIN;
	else if ((taken = pmu_tally_from_bank(block, copy)) == NULL)
		ret = -ENOMEM;
	else
		ret = deliver(entry, block, copy);
	pmu_tally_free(ret == 0 ? block->taken : taken);
	if (ret == 0) {
		pmu_tally_shrink(taken);
		block->taken = taken;
		block->taken_steps = copy->done;
	}
	free(copy);
	return ret;
}

static bool
has_moved_on(struct pmu_block *block)
{
	return __atomic_load_n(&pmu_block_bank(block, block->reading ^ 1)->begun,
			       __ATOMIC_ACQUIRE) != 0;
}

static int
collect_block(struct pmu_entry *entry, struct pmu_block *block)
{
	/* The lcore may have answered an earlier request long ago. */
	int ret = has_moved_on(block) ? finish_bank(entry, block) : 0;

	if (ret < 0)
		return ret;
	__atomic_store_n(&block->bank, pmu_block_bank(block, block->reading ^ 1), __ATOMIC_SEQ_CST);
	for (unsigned int tries = 0; tries < WAIT_TRIES; tries++) {
		ret = has_moved_on(block) ? finish_bank(entry, block) : peek_bank(entry, block);
		if (ret != -EAGAIN)
			break;
		if (tries >= 2)
			usleep(WAIT_US);
	}
	return ret;
}

int
pmu_store_collect(struct pmu_entry *entry)
{
	struct pmu_block *block = __atomic_load_n(&entry->block, __ATOMIC_ACQUIRE);

	if (block == NULL)
		return 0;
	while (block->older != NULL) {
		struct pmu_block *older = block->older;

		for (unsigned int bank = 0; bank < 2; bank++)
			if (finish_bank(entry, older) < 0)
				return -ENOMEM;
		block->older = older->older;
		older->older = NULL;
		pmu_block_free(older);
	}
	return collect_block(entry, block);
}

void
pmu_store_collect_all(void)
{
	for (unsigned int lcore = 0; lcore < RTE_MAX_LCORE; lcore++) {
		struct pmu_store *store = pmu_store_at(lcore);

		for (unsigned int id = 0; store != NULL && id <= PMU_GAPS; id++)
			pmu_store_collect(&store->entries[id]);
	}
}

int
pmu_store_add_items(struct pmu_entry *entry, enum pmu_audience audience, uint64_t items)
{
	if (items == 0 || !listening[audience])
		return 0;
	return pmu_tally_add_items(&entry->tallies[audience], items);
}

static void
drop_tallies(struct pmu_store *store, enum pmu_audience audience)
{
	for (unsigned int id = 0; id < PMU_REGION_SLOTS; id++) {
		pmu_tally_free(store->entries[id].tallies[audience]);
		store->entries[id].tallies[audience] = NULL;
	}
}

void
pmu_store_restart(enum pmu_audience audience, bool listens)
{
	for (unsigned int lcore = 0; lcore < RTE_MAX_LCORE; lcore++) {
		struct pmu_store *store = pmu_store_at(lcore);

		if (store == NULL)
			continue;
		for (unsigned int id = 0; id <= PMU_GAPS; id++)
			store->entries[id].restarted[audience] =
				pmu_store_collect(&store->entries[id]) < 0;
		drop_tallies(store, audience);
		store->since[audience] = pmu_meter_latest(store);
		store->restarted_at[audience] = rte_get_tsc_cycles();
		for (unsigned int kind = 0; kind < PMU_MISTAKES; kind++)
			store->mistakes_seen[audience][kind] +=
				pmu_store_mistakes(store, audience, kind);
	}
	listening[audience] = listens;
}

uint64_t
pmu_store_elapsed(const struct pmu_store *store, enum pmu_audience audience)
{
	uint64_t since = RTE_MAX(store->first, store->since[audience]);

	return RTE_MAX(pmu_meter_latest(store), since) - since;
}

uint64_t
pmu_store_mistakes(const struct pmu_store *store, enum pmu_audience audience, enum pmu_mistake kind)
{
	return __atomic_load_n(&store->mistakes[kind], __ATOMIC_RELAXED) -
	       store->mistakes_seen[audience][kind];
}

void
pmu_stores_free(bool forked)
{
	/* A thread that the child does not have may have been in the middle of the tallies. */
	if (forked)
		lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	pmu_store_lock();
	for (unsigned int lcore = 0; lcore < RTE_MAX_LCORE; lcore++) {
		struct pmu_store *store = stores[lcore];

		stores[lcore] = NULL;
		if (store == NULL || forked)
			continue;
		drop_tallies(store, PMU_LIVE);
		drop_tallies(store, PMU_RECORDING);
		for (unsigned int id = 0; id < PMU_REGION_SLOTS; id++)
			pmu_block_free(store->entries[id].block);
		pmu_local_free(store, store_size);
	}
	listening[PMU_RECORDING] = false;
	__atomic_store_n(&pmu_foreign_calls, 0, __ATOMIC_RELAXED);
	pmu_regions_clear();
	pmu_store_unlock();
}
