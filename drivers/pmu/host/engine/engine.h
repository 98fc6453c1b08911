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
 * - Counting, which is inline here. It counts each call, and looks at the clock whenever the
 *   queue changes, and every few bursts or many empty polls. That gives each queue's time, and
 * shows every stall.
 * - Timing, which takes ordered readings of every counter round each call, and so knows the spans.
 *   An lcore times while it has time to spare, after anything unusual, and for a random sample of
 *   its other bursts. pace.c chooses, and rows.c estimates the spans of the rest from the sample.
 */

#include <assert.h>

#include <rte_cycles.h>

#include "base/atomic.h"
#include "host.h"
#include "stats/format.h"

#define ENGINE_MAX_QUEUES (PMU_REGION_IDS - PMU_FIRST_EXTRA_ID)

/*
 * A count of packets as it lies in its register, where only the low 16 bits need mean anything.
 * To hand it on as it came takes no instruction.
 */
typedef unsigned int engine_count_t;

/* A driver's function. The key is its own pointer for a queue. */
typedef engine_count_t (*engine_call_t)(void *key, void **packets, engine_count_t count);

/*
 * Queues are never freed. An input and an output may have one name, as the two ends of a ring do,
 * and are then one region.
 */
struct engine_queue {
	const void *source; /* For its source to fill in, and to know it by. */
	unsigned int index;
	int region;
	bool is_input;
	bool is_shared; /* Any number of lcores may use it at once, as they may a ring. */
	bool is_stage; /* See stage.h. Its source sets this before the queue first runs. */
	bool is_node; /* See node.h. */
	RTE_ATOMIC(bool) is_running;
	RTE_ATOMIC(const struct engine_lcore *) poller; /* The latest to time a poll of it. */
	/* A dormant plugin registers its region anew for each session. */
	const char *name;
	struct engine_queue *later;
};

/* For a door to give where it has no queue. The time round such a call is charged to nobody. */
extern struct engine_queue engine_other_queue __attribute__((visibility("hidden")));

/* One direction of one device. It must last for good. */
struct engine_door {
	volatile engine_call_t call; /* An atomic load would take an instruction more on Arm. */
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
	uint16_t items; /* Of its latest call that was counted. For an output, those offered. */
	struct engine_lcore *lcore;
	uint64_t bursts[PMU_BIG_BURST + 1]; /* By size. A nested use's empty calls are at 0. */
	struct engine_use *stage[2]; /* The output and the input that its packets went through. */
	struct engine_detail *detail;
};

/* What the engine has seen of an lcore, for a source whose calls are not all a queue's. */
struct engine_sight {
	unsigned int lcore; /* RTE_MAX_LCORE for a thread that is not measured. */
	unsigned int nb_uses, nb_inputs;
	bool has_device[2]; /* It has used a queue that is not shared: an output, and an input. */
	bool is_inside; /* A timed call to a driver, as of engine_sight(). */
};

/* What the inline code needs of an lcore. The rest follows it, in state.h. */
struct engine_hot {
	/* Those that are used together are side by side, so that one instruction can move both. */
	uint64_t empties_left; /* Before the next look at the clock. 0 in a burst. */
	struct engine_use *polled; /* The latest input, or a stand-in. */
	struct engine_use *open; /* The input of the burst that is being counted, or a stand-in. */
	uint64_t bursts_left; /* Before the next sample. 0 while timing. */
	uint64_t last; /* The latest look. */
	uint64_t left_at_look; /* What bursts_left was then. */
	uint64_t limit; /* The ticks past which the open burst needs care. 0 if there is none. */
	/* One input's bursts share a look while bursts_left has any of these. */
	uint64_t skip_mask;
	RTE_ATOMIC(uint64_t) * beat; /* Each look is written there too, for an observer. */
	struct engine_sight sight;
};

/* A thread that is not measured has a stand-in, which expects no key. */
extern HOST_THREAD struct engine_hot *engine_self __attribute__((visibility("hidden")));

/* Call it from a source's start. False, after a note, if nothing can be measured. */
bool engine_start(bool sees_calls);

/*
 * A dormant plugin's engine begins as off, when it passes each call on and counts nothing. These
 * are for the host's thread, in this order, for each session.
 */

/* The library has been lent. False, with its error, if the queues cannot be registered. */
bool engine_switch_on(void);
/* Count nothing more. What has been counted can still be taken. */
void engine_switch_off(void);
/* Wait until no lcore is in the library, keep them all out, and give it back. */
void engine_release_library(void);

/* Set the calling lcore up, which takes too long for a poll. It is done then, if not before. */
void engine_prepare(void);

/* Fill in a queue, which starts as stopped. False, after a note, past the limit. */
bool engine_queue_init(struct engine_queue *queue, const char *name, bool is_input);

/* Either way its key is forgotten, and its door is asked again at the next call. */
void engine_queue_set_running(struct engine_queue *queue, bool is_running);

/* The calling lcore's calls of a queue no longer go to the engine, until one does again. */
void engine_queue_leave(const struct engine_queue *queue);

/* The calling thread's, which this sets up as an lcore if need be. */
const struct engine_sight *engine_sight(void);

/* What the calling thread does next is no packet's cost, and no stall. */
void engine_break(void);

/*
 * Each use of a source's queue that has had calls since this last gave it. A source of NULL stands
 * for them all. It is for one thread at a time.
 */
void engine_take_counts(const void *source,
			void (*take)(void *arg, const struct engine_queue *queue,
				     unsigned int lcore, const struct engine_counts *counts),
			void *arg);

/* The same since the start, with no gap or depth. It changes nothing, so any thread may call it. */
void engine_total_counts(const void *source,
			 void (*take)(void *arg, const struct engine_queue *queue,
				      unsigned int lcore, const struct engine_counts *counts),
			 void *arg);

/* A queue's calls, packets and refusals in all, on every lcore. */
struct engine_counts engine_queue_counts(const struct engine_queue *queue);

/* In place of engine_poll(), for a call that may wait for packets. It is always timed. */
engine_count_t engine_poll_waiting(void *key, void **packets, engine_count_t room,
				   const struct engine_door *door);

/* The inline code's ways out. */
#pragma GCC visibility push(hidden)
engine_count_t engine_poll_slowly(void *key, void **packets, engine_count_t room,
				  const struct engine_door *door);
engine_count_t engine_poll_looking(void *key, void **packets, engine_count_t room,
				   const struct engine_door *door, struct engine_hot *hot);
engine_count_t engine_send_slowly(void *key, void **packets, engine_count_t count,
				  const struct engine_door *door);
engine_count_t engine_polled_after_empty(struct engine_use *use, engine_count_t count);
engine_count_t engine_polled_unusual(struct engine_use *use, engine_count_t count);
engine_count_t engine_sent_part(engine_count_t taken, struct engine_use *use);
#pragma GCC visibility pop

static __rte_always_inline engine_count_t
engine_call(const struct engine_door *door, void *key, void **packets, engine_count_t count)
{
	return door->call(key, packets, count);
}

static __rte_always_inline bool
engine_use_has_key(const struct engine_use *use, const void *key)
{
	return rte_atomic_load_explicit(&use->key, rte_memory_order_relaxed) == key;
}

/* What a poll brought, when it followed an empty one. */
static __rte_always_inline engine_count_t
engine_counted_quiet(struct engine_use *use, engine_count_t count)
{
	if (unlikely((uint16_t)count != 0))
		return engine_polled_after_empty(use, count);
	use->empty_calls++;
	return count;
}

/* What a poll brought, when its input's burst was open. */
static __rte_always_inline engine_count_t
engine_counted_burst(struct engine_use *use, engine_count_t count)
{
	static_assert(PMU_BIG_BURST == 257, "The test is for a count from 1 to 256.");
	if (unlikely(((count - 1) & 0xff00) != 0))
		return engine_polled_unusual(use, count);
	use->bursts[(uint16_t)count]++;
	use->items = (uint16_t)count;
	return count;
}

/* What a send took of the use's items. */
static __rte_always_inline engine_count_t
engine_counted_send(struct engine_use *use, engine_count_t taken)
{
	uint64_t offered = use->items, calls = use->calls, packets = use->packets;

	if (unlikely((uint16_t)taken != offered))
		return engine_sent_part(taken, use);
	use->calls = calls + 1;
	use->packets = packets + offered;
	return taken;
}

/* Keeping the count in a register across the call would take more instructions. */
#define ENGINE_COUNT_SEND(use, offered, call) \
	((use)->items = (uint16_t)(offered), engine_counted_send(use, call))

/*
 * These two are for a driver's function of any shape. Each evaluates just one of its expressions,
 * which all give the call's result:
 *
 * - `call` calls the driver.
 * - `slowly` calls engine_poll_slowly() or engine_send_slowly(), which call the door's function.
 * - `looking` calls engine_poll_looking() in the same way, and may use `engine_hot_`.
 *
 * The engine never looks at what `packets` points to, so that can carry any other arguments.
 */
#define ENGINE_POLL(key, call, slowly, looking) \
	__extension__({ \
		struct engine_hot *engine_hot_ = engine_self; \
		uint64_t empties_ = engine_hot_->empties_left; \
		struct engine_use *use_ = engine_hot_->polled->next; \
		engine_count_t count_; \
\
		if (unlikely(!engine_use_has_key(use_, key))) { \
			count_ = (slowly); \
		} else if (empties_ != 0) { \
			engine_hot_->empties_left = empties_ - 1; \
			engine_hot_->polled = use_; \
			count_ = engine_counted_quiet(use_, call); \
		} else if (likely(engine_shares_look(engine_hot_, use_))) { \
			engine_hot_->bursts_left--; \
			count_ = engine_counted_burst(use_, call); \
		} else { \
			count_ = (looking); \
		} \
		count_; \
	})

#define ENGINE_SEND(key, offered, call, slowly) \
	__extension__({ \
		struct engine_use *use_ = engine_self->open->out; \
\
		likely(engine_use_has_key(use_, key)) ? ENGINE_COUNT_SEND(use_, offered, call) : \
							(slowly); \
	})

static __rte_always_inline bool
engine_shares_look(const struct engine_hot *hot, const struct engine_use *use)
{
	return (use == hot->open) & ((hot->bursts_left & hot->skip_mask) != 0);
}

static __rte_always_inline engine_count_t
engine_poll(const struct engine_door *door, void *key, void **packets, engine_count_t room)
{
	return ENGINE_POLL(key, engine_call(door, key, packets, room),
			   engine_poll_slowly(key, packets, room, door),
			   engine_poll_looking(key, packets, room, door, engine_hot_));
}

static __rte_always_inline engine_count_t
engine_send(const struct engine_door *door, void *key, void **packets, engine_count_t count)
{
	return ENGINE_SEND(key, count, engine_call(door, key, packets, count),
			   engine_send_slowly(key, packets, count, door));
}

#endif /* HOST_ENGINE_H */
