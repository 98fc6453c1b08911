/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * What a live process has mapped where, and since when.
 *
 * Each of its threads has an event that counts nothing, but to whose ring the kernel writes when
 * the thread maps code or starts another. Unmapping needs no record, as nothing runs there until
 * the next mapping. The process's list of mappings is read only when some records may have been
 * missed, and whatever differs in it has no name for the time that was not watched.
 */

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <rte_cycles.h>

#include "base/clock.h"
#include "observe/tap.h"
#include "symbols/object.h"

#define RING_BYTES 8192
#define MAX_WATCHED 512

/* Of those that come and go. At this many, the past is forgotten. */
#define MAX_ADDED 2048

/* How often the list is read while some thread cannot be watched. */
#define BLIND_NS (PMU_NS_PER_S / 10)

struct watch {
	pid_t tid;
	struct pmu_ring ring; /* Closed if the kernel refused it. */
};

struct space {
	struct symbols *symbols;
	pid_t pid;
	int process; /* Its folder in /proc, which no later process with its pid can take over. */
	LIST(struct watch) watches;
	bool is_blind; /* Some thread is not watched. */
	uint64_t read_ns; /* When the list was last read. */
	uint64_t sure_until; /* The tsc up to which every mapping is known. */
	LIST(struct mapping) mappings;
	size_t nb_added;
};

/* The kernel's PERF_RECORD_MMAP2. */
struct mapped {
	uint32_t pid, tid;
	uint64_t start, size, offset;
	uint32_t major, minor;
	uint64_t inode, generation;
	uint32_t protection, flags;
	char path[];
};

static struct mapping *
mapping_at(const struct space *space, uint64_t tsc, uint64_t address)
{
	struct mapping *found = NULL;

	for (size_t i = 0; i < space->mappings.count; i++) {
		struct mapping *mapping = space->mappings.at[i];

		if (address - mapping->start < mapping->end - mapping->start &&
		    mapping->since <= tsc && (found == NULL || mapping->since >= found->since))
			found = mapping;
	}
	return found;
}

static struct mapping *
add_mapping(struct space *space, const struct mapping *from, const char *path, uint64_t since)
{
	struct mapping *mapping = LIST_NEW(space->mappings);

	*mapping = *from;
	mapping->path = cli_need(strdup(path));
	mapping->since = since;
	space->nb_added++;
	return mapping;
}

static void
forget_mappings(struct space *space)
{
	for (size_t i = 0; i < space->mappings.count; i++)
		free(space->mappings.at[i]->path);
	LIST_CLEAR(space->mappings);
}

static void
take_listed(const struct mapping *listed, const char *flags, void *arg)
{
	struct space *space = arg;
	const struct mapping *known;

	if (flags[2] != 'x')
		return;
	known = mapping_at(space, UINT64_MAX, listed->start);
	if (known != NULL && mapping_is_within(listed, known))
		return;
	add_mapping(space, listed, "", space->sure_until);
	add_mapping(space, listed, listed->path, rte_rdtsc());
}

static void
watch_thread(struct space *space, pid_t tid)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_DUMMY,
					.sample_type = PERF_SAMPLE_TIME,
					.exclude_kernel = 1,
					.exclude_hv = 1,
					.mmap = 1,
					.mmap2 = 1,
					.task = 1 };
	struct watch *watch;

	for (size_t i = 0; i < space->watches.count; i++)
		if (space->watches.at[i]->tid == tid) {
			space->is_blind |= space->watches.at[i]->ring.page == NULL;
			return;
		}
	if (space->watches.count == MAX_WATCHED) {
		space->is_blind = true;
		return;
	}
	watch = LIST_NEW(space->watches);
	watch->tid = tid;
	space->is_blind |= tap_open(&watch->ring, &attr, tid, -1, RING_BYTES) < 0;
}

static void
unwatch_ended(struct space *space)
{
	for (size_t i = space->watches.count; i-- > 0;) {
		struct watch *watch = space->watches.at[i];
		char path[32];

		snprintf(path, sizeof(path), "task/%d", watch->tid);
		if (faccessat(space->process, path, F_OK, 0) == 0)
			continue;
		tap_close(&watch->ring);
		free(watch);
		space->watches.at[i] = space->watches.at[--space->watches.count];
	}
}

/* The threads first, so that what they map after the list has been read is not missed. */
static void
read_process(struct space *space)
{
	int fd = openat(space->process, "task", O_RDONLY | O_CLOEXEC);
	DIR *tasks = fd >= 0 ? cli_need(fdopendir(fd)) : NULL;
	const struct dirent *task;

	space->is_blind = false;
	space->read_ns = pmu_now_ns(CLOCK_MONOTONIC);
	if (tasks == NULL)
		return;
	unwatch_ended(space);
	while ((task = readdir(tasks)) != NULL)
		if (task->d_name[0] != '.')
			watch_thread(space, (pid_t)strtol(task->d_name, NULL, 10));
	closedir(tasks);
	mappings_read(space->process, take_listed, space);
}

static void
take_mapped(struct space *space, const struct pmu_ring *ring, const struct pmu_ring_record *record)
{
	const struct pmu_moment *first = &ring->timebase.first, *latest = &ring->timebase.latest;
	const struct mapped *mapped = (const void *)record->rest;
	double age_ns = (double)(int64_t)(rte_rdtsc() - record->tsc) *
			(double)(latest->ns - first->ns) / (double)(latest->tsc - first->tsc + 1);
	struct mapping mapping = {
		mapped->start,	mapped->start + mapped->size,
		mapped->offset, makedev(mapped->major, mapped->minor),
		mapped->inode,	.seen_ns = (int64_t)pmu_now_ns(CLOCK_REALTIME) - (int64_t)age_ns
	};

	mapping_clean_path(add_mapping(space, &mapping, mapped->path, record->tsc)->path);
}

/* The kernel tells of a loss only with its next record, so a ring that was nearly full has one. */
static bool
may_have_lost(const struct pmu_ring *ring, uint64_t tail_before)
{
	return ring->tail - tail_before + PATH_MAX / 2 > (uint64_t)ring->data_pages * getpagesize();
}

/* Names are kept only for what is mapped now, and only from now. */
static void
start_afresh(struct space *space)
{
	forget_mappings(space);
	read_process(space);
	space->nb_added = 0;
}

void
space_update(struct space *space)
{
	bool must_read = space->is_blind && pmu_now_ns(CLOCK_MONOTONIC) - space->read_ns > BLIND_NS;
	bool has_lost = false;
	uint64_t now = rte_rdtsc();

	for (size_t i = 0; i < space->watches.count; i++) {
		struct pmu_ring *ring = &space->watches.at[i]->ring;
		struct pmu_ring_record record;
		uint64_t tail = ring->tail;

		while (ring->page != NULL && pmu_ring_next(ring, &record)) {
			if (record.type == PERF_RECORD_MMAP2)
				take_mapped(space, ring, &record);
			must_read |= record.type == PERF_RECORD_FORK;
		}
		has_lost |= ring->tail != tail && may_have_lost(ring, tail);
	}
	/* What was missed may have come and gone where a recent mapping is. The list cannot tell.
	 */
	for (size_t count = space->mappings.count, i = count - RTE_MIN(count, space->nb_added);
	     has_lost && i < count; i++)
		if (space->mappings.at[i]->since > space->sure_until)
			space->mappings.at[i]->path[0] = '\0';
	if (space->nb_added > MAX_ADDED)
		start_afresh(space);
	else if (must_read || has_lost)
		read_process(space);
	else if (space->is_blind)
		return;
	space->sure_until = now;
}

struct space *
space_open(struct symbols *symbols, pid_t pid)
{
	struct space *space = cli_need(calloc(1, sizeof(*space)));
	char *path = cli_format("/proc/%d", pid);

	*space = (struct space){ symbols, pid, open(path, O_PATH | O_CLOEXEC),
				 .sure_until = rte_rdtsc() };
	free(path);
	start_afresh(space);
	return space;
}

void
space_close(struct space *space)
{
	if (space == NULL)
		return;
	for (size_t i = 0; i < space->watches.count; i++)
		tap_close(&space->watches.at[i]->ring);
	LIST_CLEAR(space->watches);
	forget_mappings(space);
	if (space->process >= 0)
		close(space->process);
	free(space);
}

void
space_catch_up(struct space *space, uint64_t tsc)
{
	/* With no records to go by, only a list that was read later can vouch for that moment. */
	if (space->is_blind && tsc > space->sure_until)
		space->read_ns = 0;
	space_update(space);
}

const struct place *
space_find(struct space *space, uint64_t tsc, uint64_t address)
{
	struct mapping *mapping;

	if (address >> 63)
		return symbols_kernel_place(space->symbols, address);
	mapping = mapping_at(space, tsc, address);
	if (mapping == NULL || mapping->path[0] == '\0')
		return symbols_nowhere(space->symbols);
	if (mapping->object == NULL)
		mapping_open(mapping, space->symbols, space->process, space->pid,
			     mapping == mapping_at(space, UINT64_MAX, address));
	return object_place(space->symbols, mapping->object, address - mapping->bias);
}

const struct place *
space_place(struct space *space, uint64_t tsc, uint64_t address)
{
	space_catch_up(space, tsc);
	return space_find(space, tsc, address);
}
