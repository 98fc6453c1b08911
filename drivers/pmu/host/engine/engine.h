/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef HOST_ENGINE_H
#define HOST_ENGINE_H

/*
 * The engine divides each lcore's time among the queues of all sources. A source stands between the
 * application and a driver, and passes each call through engine_poll() or engine_send().
 *
 * A burst lasts from a poll that brings packets to the next poll. An lcore is in one of two modes:
 *
 * - Counting, which is inline here. It counts each call, and looks at the clock once for a burst
 *   and once for many empty polls. That gives each queue's time, and shows every stall.
 * - Timing, which takes ordered readings of every counter round each call, and so knows the spans.
 *   An lcore times while it has time to spare, after anything unusual, and for a random sample of
 *   its other bursts. pace.c chooses, and rows.c estimates the spans of the rest from the sample.
 */

#include <rte_cycles.h>

#include "base/atomic.h"
#include "host.h"
#include "stats/format.h"

#define ENGINE_MAX_QUEUES (PMU_REGION_IDS - PMU_FIRST_EXTRA_ID)

/* A driver's function. The key is its own pointer for a queue. */
typedef uint16_t (*engine_call_t)(void *key, void **packets, uint16_t count);

/* Queues are never freed. */
struct engine_queue {
	unsigned int index;
	int region;
	bool is_input;
	RTE_ATOMIC(bool) is_running;
	RTE_ATOMIC(const struct engine_lcore *) poller; /* The latest to time a poll of it. */
};

/* For a door to give where it has no queue. The time round such a call is charged to nobody. */
extern struct engine_queue engine_other_queue __attribute__((visibility("hidden")));

/* One direction of one device. It must last for good. */
struct engine_door {
	RTE_ATOMIC(engine_call_t) call;
	/* On the lcore. NULL is for a call that is part of another queue's. */
	struct engine_queue *(*find)(const struct engine_door *door, const void *key);
	/* On the lcore, or NULL. The packets that wait in a queue, or a negative number. */
	int (*depth)(const struct engine_door *door, void *key);
};

struct engine_counts {
	uint64_t calls;
	uint64_t packets; /* For an output, those that it took. */
	uint64_t refused;
	uint64_t max_gap; /* Between two calls. Gaps shorter than a stall may be missed. */
	int depth; /* The most that waited, or -1 if that was not read. */
};

/*
 * One queue on one lcore. The lcore alone adds to its sums, with plain stores, which cost the
 * least. They only grow, so a reader on another thread can use any value that it finds.
 */
struct engine_use {
	RTE_ATOMIC(void *) key; /* Any thread may clear it, to send the next call the slow way. */
	struct engine_use *next; /* The input that was polled after this one, last time. */
	struct engine_use *out; /* The output that this input's packets last went to. */
	uint64_t empty_calls;
	uint64_t ticks; /* Of the bursts that were not timed. */
	uint64_t calls, packets; /* Of an output. */
	struct engine_lcore *lcore;
	uint64_t bursts[PMU_BIG_BURST + 1]; /* By size. */
	struct engine_detail *detail;
};

/* What the inline code needs of an lcore. The rest follows it, in state.h. */
struct engine_hot {
	struct engine_use *polled; /* The latest input, or a stand-in. */
	uint64_t empties_left; /* Before the next look at the clock. 0 in a burst. */
	uint64_t last; /* The latest look. */
	uint64_t bursts_left; /* Before the next sample. 0 while timing. */
	struct engine_use *open; /* The input of the burst that is being counted, or a stand-in. */
	uint64_t limit; /* The ticks past which such a burst needs care. 0 if there is none. */
	uint16_t items; /* Of that burst. */
};

/* A thread that is not measured has a stand-in, which expects no key. */
extern HOST_THREAD struct engine_hot *engine_self __attribute__((visibility("hidden")));

/* Call it from a source's start. False, after a note, if nothing can be measured. */
bool engine_start(bool sees_calls);

/* Set the calling lcore up, which takes too long for a poll. It is done then, if not before. */
void engine_prepare(void);

/* Fill in a queue, which starts as stopped. False, after a note, past the limit. */
bool engine_queue_init(struct engine_queue *queue, const char *name, bool is_input);

/* Either way its key is forgotten, and its door is asked again at the next call. */
void engine_queue_set_running(struct engine_queue *queue, bool is_running);

/* What the calling thread does next is no packet's cost, and no stall. */
void engine_break(void);

/* For one reader: each use of a queue that has had calls since it last asked. */
void engine_take_counts(void (*take)(void *arg, const struct engine_queue *queue,
				     unsigned int lcore, const struct engine_counts *counts),
			void *arg);

/* How many calls a queue has had in all, on every lcore. */
uint64_t engine_queue_calls(const struct engine_queue *queue);

/* The inline code's ways out. */
#pragma GCC visibility push(hidden)
uint16_t engine_poll_slowly(void *key, void **packets, uint16_t room,
			    const struct engine_door *door);
uint16_t engine_send_slowly(void *key, void **packets, uint16_t count,
			    const struct engine_door *door);
uint16_t engine_polled_after_empty(uint16_t count, struct engine_use *use);
uint16_t engine_polled_unusual(uint16_t count, struct engine_use *use);
uint16_t engine_sent_part(uint16_t taken, struct engine_use *use, uint16_t offered);
#pragma GCC visibility pop

static __rte_always_inline uint16_t
engine_call(const struct engine_door *door, void *key, void **packets, uint16_t count)
{
	return rte_atomic_load_explicit(&door->call, rte_memory_order_relaxed)(key, packets, count);
}

static __rte_always_inline bool
engine_use_has_key(const struct engine_use *use, const void *key)
{
	return rte_atomic_load_explicit(&use->key, rte_memory_order_relaxed) == key;
}

/* A poll that follows an empty one. */
static __rte_always_inline uint16_t
engine_count_quiet(struct engine_hot *hot, struct engine_use *use, const struct engine_door *door,
		   void *key, void **packets, uint16_t room)
{
	uint16_t count;

	hot->polled = use;
	hot->empties_left--;
	count = engine_call(door, key, packets, room);
	if (unlikely(count != 0))
		return engine_polled_after_empty(count, use);
	use->empty_calls++;
	return count;
}

/* A poll that follows a look at the clock. */
static __rte_always_inline uint16_t
engine_count_burst(struct engine_hot *hot, struct engine_use *use, const struct engine_door *door,
		   void *key, void **packets, uint16_t room)
{
	uint16_t count;

	hot->polled = use;
	hot->open = use;
	count = engine_call(door, key, packets, room);
	if (unlikely(count - 1u >= PMU_BIG_BURST - 1))
		return engine_polled_unusual(count, use);
	use->bursts[count]++;
	hot->items = count;
	return count;
}

static __rte_always_inline uint16_t
engine_count_send(struct engine_use *use, const struct engine_door *door, void *key, void **packets,
		  uint16_t count)
{
	uint16_t taken = engine_call(door, key, packets, count);

	if (unlikely(taken != count))
		return engine_sent_part(taken, use, count);
	use->calls++;
	use->packets += count;
	return taken;
}

static __rte_always_inline uint16_t
engine_poll(const struct engine_door *door, void *key, void **packets, uint16_t room)
{
	struct engine_hot *hot = engine_self;
	struct engine_use *use = hot->polled->next;
	uint64_t now, ticks;

	if (unlikely(!engine_use_has_key(use, key)))
		return engine_poll_slowly(key, packets, room, door);
	if (hot->empties_left != 0)
		return engine_count_quiet(hot, use, door, key, packets, room);
	if (unlikely(hot->bursts_left == 0))
		return engine_poll_slowly(key, packets, room, door);
	now = rte_get_tsc_cycles();
	ticks = now - hot->last;
	if (unlikely(ticks >= hot->limit))
		return engine_poll_slowly(key, packets, room, door);
	hot->last = now;
	hot->bursts_left--;
	hot->open->ticks += ticks;
	return engine_count_burst(hot, use, door, key, packets, room);
}

static __rte_always_inline uint16_t
engine_send(const struct engine_door *door, void *key, void **packets, uint16_t count)
{
	struct engine_use *use = engine_self->open->out;

	if (unlikely(!engine_use_has_key(use, key)))
		return engine_send_slowly(key, packets, count, door);
	return engine_count_send(use, door, key, packets, count);
}

#endif /* HOST_ENGINE_H */
