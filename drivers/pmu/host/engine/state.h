/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef HOST_ENGINE_STATE_H
#define HOST_ENGINE_STATE_H

/* What the engine's own files share. Times are ticks of tsc, and figures are by column. */

#include <assert.h>
#include <pthread.h>
#include <time.h>

#include "base/random.h"
#include "engine.h"
#include "region/feed.h"

#pragma GCC visibility push(hidden)

/* How many bursts are timed after a queue's first use, and after anything else unusual. */
#define ENGINE_FIRST_BURSTS 64
#define ENGINE_WARY_BURSTS 8

/* An lcore has time to spare once it has found every input empty so many times running. */
#define ENGINE_SPARE_ROUNDS 2

/* The most packets that an input is taken to have waiting in the application. */
#define ENGINE_MAX_HELD 4096u

/* Their numbers in a row are one more. */
enum engine_span {
	ENGINE_RECEIVE,
	ENGINE_PROCESS,
	ENGINE_TRANSMIT,
	ENGINE_STAGE,
	ENGINE_SPANS
};

/* A column's sums over some bursts. Measuring's own cost is taken out, in fractions of a count. */
struct engine_sums {
	double calls, items;
	double spans[ENGINE_SPANS];
	double inner, inner_unknown;
};

/* It holds only doubles. */
struct engine_sample {
	struct engine_sums sums;
	double sends;
	double ticks, ticks_squared, product; /* To tell how the column goes with time. */
};

/* It holds only doubles. */
struct engine_totals {
	struct engine_sums timed;
	struct engine_sample sample; /* These bursts are among the timed ones too. */
	double skipped, skipped_items;
	double untimed; /* In a set's column: the calls in `timed` that a sample only stood for. */
	double idle_calls, idle_total;
};

#define ENGINE_GROUP (PMU_STORED_BUCKETS / 32)

struct engine_column {
	struct engine_totals totals;
	double pending; /* What a stage has cost since it last gave packets back. */
	RTE_ATOMIC(uint64_t) max; /* The collector takes it. */
	uint32_t groups; /* A bit for each ENGINE_GROUP weights, once one has been added to. */
	/*
	 * A sample counts for all the bursts that it stands for. These may wrap. A set's column
	 * ends before them: there are many, and to fault their pages in would stall its first turn.
	 */
	uint32_t weights[PMU_STORED_BUCKETS];
};

/* It holds only uint64_t. */
struct engine_tally {
	uint64_t timed_calls, timed_items; /* Counted before the use's bursts are. */
	uint64_t
		headless_items; /* Of the counted bursts whose receive is not in the use's ticks. */
	uint64_t big_items; /* Of the bursts from PMU_BIG_BURST up. */
	uint64_t timed_empties;
	uint64_t excess_ticks; /* The part of the use's ticks whose events are in its timed sums. */
	uint64_t unread_calls, preempted_calls, stalls;
};

/* The rest of a use. */
struct engine_detail {
	struct engine_queue *queue;
	const struct engine_door *door;
	struct engine_use *older; /* In its lcore's list. */
	struct engine_tally tally;
	uint64_t refused;
	RTE_ATOMIC(struct engine_column *) columns[PMU_ROW_COLUMNS];

	uint64_t called_at; /* Its latest timed call. */
	uint64_t depth_read_at;
	RTE_ATOMIC(uint64_t) max_gap; /* The reader of counts takes these two. */
	RTE_ATOMIC(int) depth;

	unsigned int held; /* Received while timing, and not yet sent. */
	bool is_full; /* It is an output that did not take all of its latest call. */
	bool is_left; /* See engine_queue_leave(). */
	bool is_nested; /* Its calls are inside other queues' bursts, and end none. */
	uint64_t empty_at; /* The count of bursts at a stage's latest empty call. */
	bool is_holder; /* It is in its lcore's stack of them. */
	struct engine_use *next_holder;

	struct engine_counts counts_told; /* The reader's. Its gap is one that is yet to be told. */
	struct engine_told *told; /* The collector's. */
};

/* The time between two readings. */
struct engine_piece {
	const struct pmu_feed_reading *from, *to;
	const double *overhead;
	uint64_t ticks;
	uint64_t off_cpu;
	uint32_t valid;
	bool switched;
	bool slept; /* It gave up its CPU by choice. */
};

/* What the pieces are being charged to. */
struct engine_burst {
	enum engine_burst_kind {
		ENGINE_NO_BURST,
		ENGINE_WHOLE, /* A call, timed from its start. */
		ENGINE_REST, /* A call that began while counting. */
		ENGINE_FLUSH, /* No call: the sending of what earlier ones left. */
	} kind;
	struct engine_use *use;
	unsigned int items, sends;
	uint32_t weight; /* How many bursts it stands for, if it is a sample. */
	uint32_t valid;
	bool with_syscall, switched;
	bool is_unexplained; /* Some of its time is in no span, so its cost is not known. */
	bool follows_regions;
	uint64_t start;
	double ticks; /* On the CPU or off it, and waiting too. */
	double span_ticks[ENGINE_SPANS];
	uint64_t off_cpu;
	struct pmu_feed_nesting nesting;
	struct engine_cost {
		double spans[ENGINE_SPANS];
		double given; /* The part of its transmit that was for other inputs' packets. */
	} costs[PMU_COLUMNS];
};

/* What measuring adds to a piece, by where that is. */
enum engine_place {
	ENGINE_IN_POLL,
	ENGINE_IN_SEND,
	ENGINE_AFTER_RESTART,
	ENGINE_AFTER_SEND,
	ENGINE_PLACES
};

/* It holds only doubles. */
struct engine_overhead {
	double timed[ENGINE_PLACES][PMU_COLUMNS];
	double burst, send, empty; /* Ticks that counting takes for each. */
};

/* What measuring adds, in one set's turns or with none. */
struct engine_calibration {
	bool is_made;
	struct pmu_feed_setup setup; /* That it was made with. */
	struct engine_overhead overheads[2]; /* Without a system call, and with. */
	unsigned int batches[2];
	double reading_counts[PMU_COLUMNS]; /* What one reading adds to a node. */
};

struct engine_slow_calls {
	unsigned int nb_stalls, nb_sleeps;
	struct pmu_call calls[PMU_SLOW_MAX + PMU_SLOW_ALWAYS]; /* Sleeps join them when taken. */
	struct pmu_call sleeps[PMU_SLOW_ALWAYS + 1];
};

/* The latest thing that an lcore did. */
enum engine_step {
	ENGINE_BROKEN, /* Its time is not followed. */
	ENGINE_EMPTY_POLL,
	ENGINE_IN_BURST,
	ENGINE_ASIDE, /* It has handled packets that it was not seen to receive. */
};

/* There is one for each lcore id that has polled or sent, for good. */
struct engine_lcore {
	struct engine_hot hot;
	unsigned int id;
	bool is_scratch; /* It is a calibration's. */
	RTE_ATOMIC(uint64_t) own_beat; /* For when there is no observer. */
	struct engine_use *recent[64]; /* By a hash of their keys. */
	RTE_ATOMIC(struct engine_use *) * uses; /* By queue. */
	RTE_ATOMIC(struct engine_use *) newest;
	bool has_nested_stage;
	unsigned int nb_inputs, nb_stage_inputs; /* Those that are nested are in neither. */

	/* pace.c */
	bool is_timing;
	bool is_inside; /* A timed call to a driver. */
	bool is_waiting; /* One that may wait for packets. */
	bool always_times;
	unsigned int wary; /* Bursts that are yet to be timed. */
	uint32_t weight; /* Not 0 while the next burst is to be a sample. */
	uint64_t period; /* Of the samples, as last drawn. */
	uint64_t bursts, random;
	uint64_t bursts_left; /* The inline code's, while timing. */
	bool needs_plan;
	uint64_t planned_at;
	double own_at_sample;
	double usual_ticks; /* From one burst to the next. */
	uint64_t empties, empties_period;
	int64_t until_syscall;
	uint64_t timing_since;

	/* timed.c and burst.c */
	struct pmu_feed_setup setup;
	unsigned int width;
	uint32_t fast_mask; /* The pinned columns of a reading that makes no system call. */
	enum engine_step step;
	bool with_syscall;
	struct pmu_feed_reading mark; /* Where the next piece starts. */
	struct pmu_feed_reading latest;
	enum engine_place mark_place;
	struct engine_use *receiver; /* The latest input that had packets. */
	struct engine_use *refuser; /* The output that did not take all of the latest call. */
	uint64_t refused_at; /* The count of bursts then, if that call was only counted. */
	struct engine_use *holders;
	unsigned int credit; /* Packets that it may hold from while it was counting. */
	bool has_several; /* More than one input has had packets. */
	uint64_t unsent_bursts; /* Timed since then, with no transmit. */
	double recent_counts[PMU_COLUMNS]; /* Over the latest healthy times of counting. */
	struct engine_burst burst;

	/* node.c */
	unsigned int nb_nodes;
	double own_counts[PMU_COLUMNS]; /* All that timing has added, once there are nodes. */
	double node_ticks; /* An estimate for all busy calls. */
	uint64_t nodes_since, nodes_until; /* The first call, and the latest that was timed. */

	/* calibrate.c */
	struct engine_calibration calibration;
	struct engine_calibration *other_calibrations; /* By set. NULL until one has had a turn. */
	unsigned int refreshes;
	uint64_t refreshed_at;
	struct engine_scratch *scratch;

	/* lost.c */
	uint64_t wall_ns, cpu_ns, sleeps; /* As the kernel last gave them. */
	uint64_t off_cpu_owed; /* Found, and in no piece yet. */
	bool has_slept;
	uint64_t stalled_at;
	RTE_ATOMIC(uint64_t) longest; /* Without a call. The reader of counts takes it. */
	RTE_ATOMIC(uint64_t) slow_floor; /* A call must be longer than this to be kept. */
	RTE_ATOMIC(struct engine_slow_calls *) slow; /* NULL while the lcore has it. */

	/* What other threads read. The collector works out the sums' elapsed, own and received. */
	struct pmu_lcore_sums sums;
	double own;
	uint64_t origin; /* Its latest look, less all the time that it has been followed for. */
	uint64_t since; /* Its first call after the latest break. */
	RTE_ATOMIC(const void *) owner; /* Stands for its thread. NULL if it has none. */
	RTE_ATOMIC(clockid_t) cpu_clock;

	/* watch.c. The lcore clears the first two. */
	RTE_ATOMIC(bool) is_poked;
	RTE_ATOMIC(bool) is_stopped;
	struct engine_silence {
		uint64_t last; /* The lcore's look that this is about. */
		uint64_t wall_ns, cpu_ns; /* When it was first noticed. */
		uint64_t ticks, off_cpu; /* Since that look. */
		struct pmu_hang hang;
		enum pmu_lcore_state state;
	} silence;

	/* rows.c */
	struct pmu_feed feed;
	struct engine_slow_calls *slow_taken;
	double counting_cost;
	uint64_t received;
	uint64_t explained; /* The ticks of nodes that were in no burst. */
	uint64_t unexplained; /* Less those. */
};

extern struct engine_common {
	const struct rte_pmu_feed_ops *ops;
	const struct pmu_feed *feed;
	void (*refresh)(struct engine_lcore *lcore); /* It runs the engine, so is above it. */
	unsigned int lap;
	bool is_exact;
	double ticks_per_ns;
	uint64_t switch_ticks; /* To lose the CPU and get it back takes longer. */
	uint64_t look_ticks; /* A quarter of a stall, or of a pause if that is less. */
	uint64_t pause_ticks; /* The default stall, for what must not go with the setting. */
	uint64_t stall_ticks;
	uint64_t outlier_ticks; /* A piece that is on the CPU for longer is no packet's cost. */
	RTE_ATOMIC(unsigned int) nb_queues; /* With those past the limit. */
	RTE_ATOMIC(struct engine_lcore *) lcores[RTE_MAX_LCORE];
	RTE_ATOMIC(struct engine_queue *) by_region[PMU_REGION_IDS][2]; /* Output and input. */

	/* An lcore holds it to read while it joins a session. It guards changes to the rest. */
	pthread_rwlock_t switching;
	RTE_ATOMIC(uint64_t) session; /* Its number, or 0 while the engine is off. */
	struct engine_queue *first_queue, *last_queue; /* Of a dormant plugin. */
	/*
	 * Those of earlier sessions. An lcore's thread may be in a wrapper for any length of time,
	 * so only it can start its state afresh, which it does at its first call in a session.
	 */
	struct engine_lcore *retired[RTE_MAX_LCORE];
} engine;

/* The session that the calling thread has joined. */
extern HOST_THREAD uint64_t engine_own_session;

static inline uint64_t
engine_session(void)
{
	return rte_atomic_load_explicit(&engine.session, rte_memory_order_relaxed);
}

/* It stands in where there is no use, and has no key. */
extern struct engine_use engine_no_use;
extern struct engine_hot engine_no_lcore;

/* Acquire: pairs with the release in lcore.c, after each is set up. */
#define ENGINE_LOAD(pointer) rte_atomic_load_explicit(&(pointer), rte_memory_order_acquire)

#define ENGINE_FOREACH_LCORE(lcore) \
	for (unsigned int id_##lcore = 0; id_##lcore < RTE_MAX_LCORE; id_##lcore++) \
		for (struct engine_lcore *lcore = ENGINE_LOAD(engine.lcores[id_##lcore]); \
		     lcore != NULL; lcore = NULL)

#define ENGINE_FOREACH_USE(use, lcore) \
	for (struct engine_use *use = ENGINE_LOAD((lcore)->newest); use != NULL; \
	     use = use->detail->older)

/* For a function that reads an lcore's plain stores from another thread. */
#define ENGINE_PEEKS __attribute__((no_sanitize("thread")))

static inline bool
engine_has(uint32_t columns, unsigned int column)
{
	return (columns >> column & 1) != 0;
}

static inline uint64_t
engine_whole(double value)
{
	return value > 0 ? (uint64_t)(int64_t)(value + 0.5) : 0;
}

static inline double
engine_total_of(const double *spans)
{
	return spans[ENGINE_RECEIVE] + spans[ENGINE_PROCESS] + spans[ENGINE_TRANSMIT] +
	       spans[ENGINE_STAGE];
}

static __rte_always_inline void
engine_looked(struct engine_hot *hot, uint64_t now)
{
	hot->last = now;
	rte_atomic_store_explicit(hot->beat, now, rte_memory_order_relaxed);
}

/* Charge the open burst with the time up to a look. False, with nothing done, if it needs care. */
static __rte_always_inline bool
engine_look_in_burst(struct engine_hot *hot, uint64_t now, unsigned int bursts)
{
	uint64_t ticks = now - hot->last;

	if (unlikely(ticks >= hot->limit))
		return false;
	engine_looked(hot, now);
	hot->left_at_look = hot->bursts_left -= bursts;
	hot->open->ticks += ticks;
	return true;
}

/* The collector's reset may be lost, which only leaves a maximum in one interval more. */
static inline void
engine_raise(RTE_ATOMIC(uint64_t) * max, uint64_t value)
{
	if (value > rte_atomic_load_explicit(max, rte_memory_order_relaxed))
		rte_atomic_store_explicit(max, value, rte_memory_order_relaxed);
}

static inline bool
engine_has_regions(const struct engine_lcore *lcore)
{
	return lcore->setup.has_regions != NULL &&
	       rte_atomic_load_explicit(lcore->setup.has_regions, rte_memory_order_relaxed);
}

static inline void
engine_be_wary(struct engine_lcore *lcore, unsigned int bursts)
{
	lcore->wary = RTE_MAX(lcore->wary, bursts);
}

static inline void
engine_count_sent(struct engine_use *use, unsigned int taken, unsigned int offered)
{
	use->calls++;
	use->packets += taken;
	use->detail->refused += offered - RTE_MIN(taken, offered);
}

static inline void
engine_count_size(struct engine_use *use, unsigned int items)
{
	if (items >= PMU_BIG_BURST)
		use->detail->tally.big_items += items;
	use->bursts[RTE_MIN(items, (unsigned int)PMU_BIG_BURST)]++;
}

static inline void
engine_count_timed(struct engine_use *use, unsigned int items)
{
	use->detail->tally.timed_calls++;
	use->detail->tally.timed_items += items;
	/* Pairs with the fence in rows.c, which so never takes a timed burst for a counted one. */
	rte_atomic_thread_fence(rte_memory_order_release);
	engine_count_size(use, items);
}

/* A stage that is an input keeps its polls apart, for their estimate. It gives them as its span. */
static inline enum engine_span
engine_span_shown(const struct engine_use *use, enum engine_span span)
{
	return span == ENGINE_RECEIVE && use->detail->queue->is_stage ? ENGINE_STAGE : span;
}

/* From 0 up to a limit. At random, so that work with a period cannot hide between samples. */
static inline uint64_t
engine_draw(struct engine_lcore *lcore, uint64_t limit)
{
	return pmu_draw(&lcore->random, limit);
}

/* lcore.c. Those that make something give NULL if memory has run out. */

struct engine_lcore *engine_lcore_create(unsigned int id, unsigned int nb_queues);
struct engine_use *engine_use_create(struct engine_lcore *lcore, struct engine_queue *queue);

/* Also NULL for a turn's place, whose meaning changes. turns.c has the columns for those. */
struct engine_column *engine_column_create(struct engine_use *use, unsigned int column);

/* Forget all that a retired lcore has measured. Its uses stay where they are. */
void engine_lcore_renew(struct engine_lcore *lcore);

/* Needs `switching`, for a dormant plugin. False, with the library's error, if that fails. */
bool engine_queue_register(struct engine_queue *queue, const char *name);

void engine_use_forget_key(struct engine_use *use);

/* The lcore's use of a region's input or output, or NULL. */
static inline struct engine_use *
engine_use_at(const struct engine_lcore *lcore, unsigned int region, bool is_input)
{
	const struct engine_queue *queue = ENGINE_LOAD(engine.by_region[region][is_input]);

	return queue != NULL ? ENGINE_LOAD(lcore->uses[queue->index]) : NULL;
}

/* NULL if the calling thread has not been measured. */
struct engine_lcore *engine_lcore_self(void);

static inline struct engine_column *
engine_column(struct engine_use *use, unsigned int c)
{
	struct engine_column *column =
		rte_atomic_load_explicit(&use->detail->columns[c], rte_memory_order_relaxed);

	return likely(column != NULL) ? column : engine_column_create(use, c);
}

static inline void
engine_add_sums(struct engine_sums *to, const struct engine_sums *from, double weight)
{
	to->calls += weight * from->calls;
	to->items += weight * from->items;
	for (unsigned int span = 0; span < ENGINE_SPANS; span++)
		to->spans[span] += weight * from->spans[span];
	to->inner += weight * from->inner;
	to->inner_unknown += weight * from->inner_unknown;
}

/* A device may have one key for both directions. */
static inline struct engine_use **
engine_recent(struct engine_lcore *lcore, const struct engine_door *door, const void *key)
{
	static_assert(RTE_DIM(lcore->recent) == 1 << 6, "The hash has six bits.");
	return &lcore->recent[((uintptr_t)key + (uintptr_t)door) * UINT64_C(0x9e3779b97f4a7c15) >>
			      58];
}

/* pace.c */

/* Go on counting, from the mark. */
void engine_counting_begin(struct engine_lcore *lcore);
bool engine_may_count(const struct engine_lcore *lcore);

/* A timed poll has brought packets. Returns its weight if it is a sample, or else 0. */
uint32_t engine_pace_burst(struct engine_lcore *lcore);
void engine_pace_empty(struct engine_lcore *lcore);

/* Let so many empty polls pass unseen as are quick together, but not more than show spare time. */
static inline void
engine_grant_empties(struct engine_lcore *lcore)
{
	uint64_t until_spare = (uint64_t)ENGINE_SPARE_ROUNDS * lcore->nb_inputs - lcore->empties;

	lcore->hot.empties_left = RTE_MIN(lcore->empties_period, until_spare);
	lcore->empties += lcore->hot.empties_left;
}

/* The clock has been read after empty polls. False if what it says needs care. */
static inline bool
engine_look_after_empties(struct engine_lcore *lcore, uint64_t now)
{
	uint64_t ticks = now - lcore->hot.last;

	if (unlikely(ticks >= engine.look_ticks)) {
		lcore->empties_period = (lcore->empties_period + 3) / 4;
		return false;
	}
	if (lcore->hot.empties_left == 0 && ticks < engine.look_ticks / 2 &&
	    lcore->empties_period < (uint64_t)ENGINE_SPARE_ROUNDS * lcore->nb_inputs)
		lcore->empties_period *= 2;
	engine_looked(&lcore->hot, now);
	return true;
}

/* Do what the inline code does before a poll. False if the poll must be timed. */
bool engine_keeps_counting(struct engine_lcore *lcore);

/* timed.c and sends.c */

/* Account for the time since the latest look. */
void engine_timing_begin(struct engine_lcore *lcore);

/* Before a send: begin timing if it is a retry, in which case that time was a wait. */
void engine_time_retry(struct engine_use *use);

/* Before a poll: go back to counting, if that is allowed. */
bool engine_timing_end(struct engine_lcore *lcore);

uint16_t engine_timed_poll(struct engine_use *use, const struct engine_door *door, void *key,
			   void **packets, uint16_t room);
uint16_t engine_timed_send(struct engine_use *use, const struct engine_door *door, void *key,
			   void **packets, uint16_t count);

/* A call to a stage, in either direction, that is part of another queue's burst. */
uint16_t engine_timed_pass(struct engine_use *use, const struct engine_door *door, void *key,
			   void **packets, uint16_t count);

/* A counted poll has brought packets, and the rest of their burst is to be timed. */
void engine_timed_join(struct engine_lcore *lcore, struct engine_use *use, unsigned int items);

/* A call is about to go to a queue that is not measured. */
void engine_timed_aside(struct engine_lcore *lcore);

/* End what the lcore was doing, and follow its time no further. */
void engine_lcore_break(struct engine_lcore *lcore);

/* burst.c */

void engine_burst_open(struct engine_lcore *lcore, enum engine_burst_kind kind,
		       struct engine_use *use, uint64_t start);
void engine_burst_charge(struct engine_lcore *lcore, const struct engine_piece *piece,
			 enum engine_span span);

/* Pass a share of a transmit, which has been charged, on to another input. */
void engine_burst_give(struct engine_lcore *lcore, const struct engine_piece *piece, double share,
		       struct engine_use *to);

/* Counting has ended with a piece. Learn from the counts since it began, or charge their excess. */
void engine_burst_excess(struct engine_lcore *lcore, const struct engine_piece *piece);

/* The burst is held up for a piece that is not its cost. */
void engine_burst_wait(struct engine_lcore *lcore, const struct engine_piece *piece);
void engine_burst_close(struct engine_lcore *lcore, uint64_t end);

/*
 * Add a timed call of a nested use, by its valid columns. With no items it is a part of the next.
 * The weight is the number of calls that it stands for, or 0 if it is no fair sample.
 */
void engine_nested_add(struct engine_use *use, enum engine_span span, const double *costs,
		       uint32_t valid, unsigned int items, uint32_t weight);

/* Add a timed empty poll to its input's sums. */
void engine_count_idle(struct engine_lcore *lcore, const struct engine_piece *piece,
		       struct engine_use *use);

static inline double
engine_piece_cost(const struct engine_piece *piece, unsigned int c)
{
	return (double)(int64_t)(piece->to->values[c] - piece->from->values[c]) -
	       piece->overhead[c] - (c == PMU_COLUMN_TIME ? (double)piece->off_cpu : 0);
}

/* turns.c */

/* Take up how the library measures now. */
void engine_setup_take(struct engine_lcore *lcore);
bool engine_is_calibrated(const struct engine_lcore *lcore);

/*
 * Once a reading is past the turn's end, with no burst open. It moves the reading to after the
 * change, which is then the engine's own time, unless that was held up.
 */
void engine_turn_end(struct engine_lcore *lcore, struct pmu_feed_reading *now);

/* The sums of a timed call or part of one, by the columns of a reading, for the present set. */
struct engine_turn_call {
	struct engine_sums sums[PMU_COLUMNS];
	uint32_t valid, skipped;
};

/* The weight is the number of calls that it stands for, or 0 if it is no sample. */
void engine_turn_add(struct engine_use *use, const struct engine_turn_call *call, uint32_t weight);

/* lost.c */

/* Ask the kernel for the thread's time, so that what it has lost until now is in no later piece. */
void engine_lost_reset(struct engine_lcore *lcore);

/* Find how much of a long piece, or of one with a switch, was off the CPU. */
void engine_lost_find(struct engine_lcore *lcore, struct engine_piece *piece);

/* Account for a piece after an empty poll of an input. */
void engine_lost_idle(struct engine_lcore *lcore, const struct engine_piece *piece,
		      struct engine_use *use);

/* Account for a piece that is no packet's cost, and is not idle either. */
void engine_lost_aside(struct engine_lcore *lcore, const struct engine_piece *piece);

/* Keep a call if it is among the slowest, and count it if it is a stall. */
void engine_slow_call(struct engine_lcore *lcore, struct engine_use *use, struct pmu_call *call);

/* owner.c */

/* The calling lcore's use of a queue, or NULL if the call is not to be measured. */
struct engine_use *engine_use_find(const struct engine_door *door, void *key);

/* The same for a queue that has no door. */
struct engine_use *engine_use_of(struct engine_queue *queue);

void engine_lcore_leaves(unsigned int id, void *arg);
void engine_forked(void);

/* calibrate.c */

/* Take up the library's settings, and measure what measuring costs. It leaves no mark. */
void engine_refresh(struct engine_lcore *lcore);

/* rows.c and watch.c */

/* As struct host_source's poll. */
unsigned int engine_watch(void);

/* Send each lcore's next call the slow way, and tell the observer to expect no more beats. */
void engine_watch_stop(void);

/* Free what the collector and the watcher keep of an lcore. Neither may be at work. */
void engine_rows_forget(struct engine_lcore *lcore);
void engine_watch_forget(struct engine_lcore *lcore);

extern const struct pmu_feed engine_feed;
void engine_describe_silence(struct engine_lcore *lcore, uint64_t last,
			     struct pmu_lcore_figures *figures);

/* guard.c */

/* The library's operations, for where it may be given back while an lcore is in a wrapper. */
const struct rte_pmu_feed_ops *engine_guard(const struct rte_pmu_feed_ops *ops);

/* Let the lcores of one session into the library. With 0 it waits until the last has left. */
void engine_guard_admit(uint64_t session);

#pragma GCC visibility pop

#endif /* HOST_ENGINE_STATE_H */
