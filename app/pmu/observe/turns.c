/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include "cli.h"
#include "observe/allowance.h"
#include "observe/names.h"
#include "observe/task.h"
#include "observe/turns.h"

#define KEPT 4096
#define RING_BYTES (128 << 10)

struct turns {
	const struct tracepoints *points;
	json_t *names;
	struct pmu_ring ring;
	struct allowance allowance;
	bool is_paused;
	bool has_gap; /* Records are missing since the latest. */
	struct entry {
		struct turn turn;
		bool needs_name;
	} current, past[KEPT];
	uint64_t count;
};

struct turns *
turns_open(const struct tracepoints *points, json_t *names, int cpu, double ticks_per_ns)
{
	struct turns *turns = cli_need(calloc(1, sizeof(*turns)));
	/* These records need no tracefs, but have no names. */
	struct perf_event_attr plain = { .type = PERF_TYPE_SOFTWARE,
					 .config = PERF_COUNT_SW_DUMMY,
					 .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
					 .context_switch = 1 };

	turns->points = points;
	turns->names = names;
	turns->allowance = allowance_of_records(ticks_per_ns);
	turns->current.turn.end = UINT64_MAX;
	turns->has_gap = true;
	if ((points != NULL ?
		     tracepoints_ring(points, HAPPENS_SWITCH, &turns->ring, -1, cpu, RING_BYTES) :
		     tap_open(&turns->ring, &plain, -1, cpu, RING_BYTES)) == 0)
		return turns;
	free(turns);
	return NULL;
}

void
turns_close(struct turns *turns)
{
	if (turns != NULL)
		tap_close(&turns->ring);
	free(turns);
}

static void
end_turn(struct turns *turns, struct entry entry, struct entry next, uint64_t tsc)
{
	if (turns->has_gap)
		entry = (struct entry){ 0 };
	entry.turn.end = tsc;
	turns->past[turns->count++ % KEPT] = entry;
	turns->current = next;
	turns->current.turn.end = UINT64_MAX;
	turns->has_gap = false;
}

/* Here 0 is the idle task, or one that we cannot see. */
static struct entry
entry_of_ids(uint32_t pid, uint32_t tid)
{
	return (struct entry){ .turn.pid = (pid_t)pid > 0 ? pid : 0,
			       .turn.tid = (pid_t)tid > 0 ? tid : 0,
			       .needs_name = (pid_t)tid > 0 };
}

static void
take(struct turns *turns, const struct pmu_ring_record *record)
{
	struct traced traced;
	uint32_t next[2];

	if (tracepoints_read(turns->points, record, &traced)) {
		/* A task's name is taken as it leaves, since it may have run a new program. */
		struct entry left = { { .name = name_keep(turns->names, traced.name),
					.pid = RTE_MAX((pid_t)record->pid, 0),
					.tid = RTE_MAX((pid_t)record->tid, 0),
					.is_idle = traced.tid == 0 } };

		end_turn(turns, left,
			 (struct entry){ { .name = name_keep(turns->names, traced.next_name),
					   .is_idle = traced.next_tid == 0 } },
			 record->tsc);
	} else if (record->type == PERF_RECORD_SWITCH_CPU_WIDE &&
		   (record->misc & PERF_RECORD_MISC_SWITCH_OUT)) {
		memcpy(next, record->rest, sizeof(next));
		end_turn(turns, entry_of_ids(record->pid, record->tid),
			 entry_of_ids(next[0], next[1]), record->tsc);
	} else if (record->type == PERF_RECORD_LOST) {
		turns->has_gap = true;
	}
}

void
turns_drain(struct turns *turns, uint64_t now, bool is_needed)
{
	struct pmu_ring_record record;

	if (!is_needed && !tap_is_filling(&turns->ring))
		return;
	while (pmu_ring_next(&turns->ring, &record)) {
		take(turns, &record);
		turns->allowance.left--;
	}
	if (allowance_pauses(&turns->allowance, now, turns->is_paused) != turns->is_paused) {
		turns->is_paused = !turns->is_paused;
		ioctl(turns->ring.fd,
		      turns->is_paused ? PERF_EVENT_IOC_DISABLE : PERF_EVENT_IOC_ENABLE, 0);
		turns->has_gap = true;
	}
}

struct turn
turns_at(struct turns *turns, uint64_t tsc)
{
	uint64_t oldest, low, high;
	struct entry *entry;

	if (turns == NULL)
		return (struct turn){ .end = UINT64_MAX };
	oldest = turns->count > KEPT ? turns->count - KEPT : 0;
	for (low = oldest, high = turns->count; low < high;) {
		uint64_t middle = low + (high - low) / 2;

		if (turns->past[middle % KEPT].turn.end > tsc)
			high = middle;
		else
			low = middle + 1;
	}
	entry = low < turns->count ? &turns->past[low % KEPT] : &turns->current;
	/* Nothing says when the oldest began. */
	if (low == oldest || (low == turns->count && turns->has_gap))
		return (struct turn){ .end = entry->turn.end };
	if (entry->needs_name) {
		entry->turn.name = name_keep(
			turns->names,
			task_status((struct task){ entry->turn.pid, entry->turn.tid }).name);
		entry->needs_name = false;
	}
	return entry->turn;
}
