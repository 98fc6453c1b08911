/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_METER_H
#define PMU_METER_H

/*
 * An lcore's open regions. The fast path (fast.c) takes the calls in which nothing unusual
 * happens, and changes nothing before it is sure of that. All others take the general path.
 */

#include <rte_bitops.h>

#include "group/lcore.h"
#include "library.h"
#include "region/store.h"

/* A frame's tag is its region's id, with these. No int that a caller gives can have them. */
#define PMU_TAG_ID UINT32_MAX
#define PMU_TAG_NESTED RTE_BIT64(32) /* inner[] is in use. */
#define PMU_TAG_FULL RTE_BIT64(33) /* The fields after start[] are set. Not for the fast path. */
#define PMU_TAG_GAP RTE_BIT64(34) /* So that no end matches the gap. */

struct pmu_frame {
	uint64_t tag;
	union {
		struct pmu_block *block;
		/* Of a split, whose tag is the span that it ended. */
		struct {
			int id;
			unsigned int items;
		};
	};
	uint64_t start[PMU_COLUMNS];
	uint64_t inner[PMU_COLUMNS];
	uint32_t inner_unknown;
	uint32_t valid; /* The columns of start[] that were read. */
	uint32_t skipped; /* Those that were left out on purpose. */
	uint32_t breaks;
	bool preempted;
};

struct pmu_meter;

typedef uint64_t pmu_lap_t(int id, unsigned int span, unsigned int items, struct pmu_meter *meter);

struct pmu_paths {
	void (*begin)(int id, struct pmu_meter *meter);
	void (*end)(int id, unsigned int items, struct pmu_meter *meter);
	pmu_lap_t *lap;
	pmu_lap_t *split;
};

struct pmu_meter {
	struct pmu_paths paths; /* Any thread may set these to the general ones. */
	struct pmu_frame *top;
	struct pmu_frame *split; /* The latest of laps[]. */
	const volatile uint32_t *watch; /* Moves whenever the lcore is given its CPU. */
	uint64_t watch_seq;
	struct pmu_block *gaps;
	uint32_t lap_countdown;
	uint32_t lap_remainder;
	struct pmu_layout layout;
	struct __rte_pmu_slot slots[PMU_MAX_EVENTS]; /* Of columns 1 and up. */
	/* The first is the gap since the last outermost end. */
	struct pmu_frame frames[1 + RTE_PMU_REGION_MAX_DEPTH];
	/* The latest lap, and the splits since. */
	struct pmu_frame laps[1 + RTE_PMU_REGION_MAX_SPLITS];
	struct pmu_block *blocks[PMU_REGION_SLOTS]; /* Those with the present layout. */

	/* The general path's. */
	struct pmu_lcore *lcore;
	struct pmu_store *store;
	struct pmu_meter **owner; /* Its thread's pmu_meter_self. */
	struct perf_event_mmap_page *watch_page;
	int watch_fd;
	bool outdated; /* The lcore's group has changed. */
	bool calibrated;
	bool calibrating;
	bool has_early; /* The fast path read early[] for an end before it gave up. */
	unsigned int sparse_changes; /* As last seen. */
	unsigned int nb_events;
	unsigned int excess; /* Begins that were too deep, and have yet to end. */
	unsigned int nb_described; /* Regions that this lcore knows to be named in the trace. */
	uint32_t breaks;
	uint32_t quiet_valid;
	uint64_t random;
	uint64_t quiet[PMU_COLUMNS]; /* The quiet columns, as last read. */
	uint64_t early[PMU_COLUMNS];
	uint64_t overhead[2][PMU_COLUMNS]; /* Without and with the costly events. */
	uint64_t pair_cost[2];
	struct __rte_pmu_slot event_slots[PMU_MAX_EVENTS];
};

/* Time and the events at one moment, or their change over a call. */
struct pmu_reading {
	uint64_t values[PMU_COLUMNS];
	uint32_t valid;
	uint32_t skipped;
};

/* fast.c */
#define PMU_TLS __thread __attribute__((tls_model("initial-exec")))
extern PMU_TLS struct pmu_meter *pmu_meter_self;
extern const struct pmu_meter pmu_no_meter;
const struct pmu_paths *pmu_fast_paths(const struct pmu_layout *layout);

/* Move the start of a call that has just begun to now, so that the general path is not in it. */
void pmu_fast_restart(struct pmu_meter *meter);

/* general.c */
void pmu_general_begin(int id, struct pmu_meter *meter);
void pmu_general_end(int id, unsigned int items, struct pmu_meter *meter);

/* lap.c */
pmu_lap_t pmu_general_lap;
pmu_lap_t pmu_general_split;

/*
 * Count the items of the splits that no lap has followed, for an audience that will not see one.
 * It is for readers, after they have collected. Returns 0 or -ENOMEM.
 */
int pmu_splits_deliver(struct pmu_store *store, enum pmu_audience audience);

/* meter.c */
extern const struct pmu_stage pmu_region_stage;

/* The meter lies after its store, so that readers can look at it after its thread has gone. */
static inline struct pmu_meter *
pmu_meter_of(const struct pmu_store *store)
{
	return (struct pmu_meter *)RTE_ALIGN_CEIL((uintptr_t)(store + 1), RTE_CACHE_LINE_SIZE);
}

#define PMU_FOREACH_FRAME(frame, meter) \
	for (struct pmu_frame *frame = (meter)->frames; frame != NULL; \
	     frame = frame == (meter)->top   ? (meter)->laps : \
		     frame == (meter)->split ? NULL : \
					       frame + 1)

/* The calling lcore's meter, up to date and with its frames in full. NULL if it can have none. */
struct pmu_meter *pmu_meter_enter(void);

/* Let the fast path take over, if it can. */
void pmu_meter_leave(struct pmu_meter *meter);

/* A region's block, made on first use. NULL, with a mistake counted, if there can be none. */
struct pmu_block *pmu_meter_block(struct pmu_meter *meter, int id);

void pmu_meter_mistake(struct pmu_meter *meter, enum pmu_mistake kind);

/* Have every block's overhead and sparse measuring set afresh, at its next call. */
void pmu_meter_refresh(struct pmu_meter *meter);

/* Send every lcore down the general path once. Needs the library's lock. */
void pmu_meters_recall(void);

/* Whether the costly events are read, and on which side of the rest, to be outside the call. */
enum pmu_costly {
	PMU_COSTLY_SKIP,
	PMU_COSTLY_FIRST,
	PMU_COSTLY_LAST
};

/* Time and the events. Marks the open frames if the lcore has lost its CPU before that time. */
void pmu_meter_read(struct pmu_meter *meter, enum pmu_costly costly, struct pmu_reading *reading);

/* The tsc of an lcore's latest finished call. For readers. */
uint64_t pmu_meter_latest(const struct pmu_store *store);

/* emit.c: the trace point lib.pmu.region. */
extern uint64_t __pmu_point_region __attribute__((visibility("hidden")));

static __rte_always_inline bool
pmu_region_is_traced(void)
{
	return __atomic_load_n(&__pmu_point_region, __ATOMIC_RELAXED) >> 63;
}

void pmu_region_emit(struct pmu_meter *meter, unsigned int id, const struct pmu_slow_call *call,
		     const struct pmu_reading *cost, uint64_t inner);
void pmu_region_emit_forget(void);

#endif /* PMU_METER_H */
