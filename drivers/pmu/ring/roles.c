/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <fnmatch.h>
#include <pthread.h>
#include <stdlib.h>

#include <rte_mbuf.h>

#include "base/text.h"
#include "copy.h"
#include "rings.h"
#include "roles.h"

/* Each takes two of the engine's queues. The table is never more than half full. */
#define MAX_RINGS (ENGINE_MAX_QUEUES / 2)
#define TABLE_BITS 13
static_assert(2 * MAX_RINGS <= 1 << TABLE_BITS, "A search must come to an empty slot.");

enum end {
	OUTPUT,
	INPUT,
	ENDS
};

/* What an lcore has been seen to do with an end. */
enum {
	CALLS = 1,
	IS_QUEUE = 2, /* The engine has had a call. */
	IS_ASIDE = 4, /* For good. */
	EMPTY_POLL =
		8, /* The rest counts its first polls, in which it may meet its other inputs. */
	PATIENCE = 31 * EMPTY_POLL,
};

/* One for each name, for good, so a ring that is made again goes on with its figures. */
struct ring {
	char name[RTE_RING_NAMESIZE + 1];
	enum {
		BY_RULES,
		ALWAYS,
		NEVER
	} choice;
	RTE_ATOMIC(int) holds; /* Its first object tells. */
	RTE_ATOMIC(bool) is_put_back;
	RTE_ATOMIC(struct host_queue *) queues[ENDS];
	uint8_t uses[RTE_MAX_LCORE][ENDS]; /* Each lcore writes its own, a few times in all. */
};

enum {
	HOLDS_UNKNOWN,
	HOLDS_PACKETS,
	HOLDS_OTHERS
};

struct engine_queue ring_still_empty;
struct ring_answer ring_answers[RTE_MAX_LCORE + 1][2][64] __rte_cache_aligned;
RTE_ATOMIC(uint64_t) ring_lessons;

static RTE_ATOMIC(struct ring *) table[1 << TABLE_BITS];
static char *chosen; /* RTE_PMU_RINGS, or NULL. */
static uint8_t has_packet_ring[RTE_MAX_LCORE][ENDS];

/* For adding a ring or a queue. Only the application's threads take it, and never in the library.
 */
static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;
static RTE_ATOMIC(unsigned int) nb_rings;

void
ring_roles_start(void)
{
	const char *names = secure_getenv("RTE_PMU_RINGS");

	if (names != NULL && names[strspn(names, PMU_BLANKS)] != '\0')
		chosen = strdup(names);
}

static bool
is_chosen(const char *name)
{
	for (const char *at = chosen; *at != '\0';) {
		char pattern[128];
		size_t length;

		at += strspn(at, "," PMU_BLANKS);
		length = strcspn(at, ",");
		snprintf(pattern, sizeof(pattern), "%.*s", (int)length, at);
		at += length;
		for (length = strlen(pattern);
		     length > 0 && strchr(PMU_BLANKS, pattern[length - 1]);)
			pattern[--length] = '\0';
		/* The report calls it ring.NAME. */
		if (fnmatch(pattern, name, 0) == 0 ||
		    (strncmp(pattern, "ring.", 5) == 0 && fnmatch(pattern + 5, name, 0) == 0))
			return true;
	}
	return false;
}

/* The slot that has a name, or else the empty one where it belongs. DPDK pads names with zeros. */
static RTE_ATOMIC(struct ring *) * slot_of(const char *name, struct ring **found)
{
	uint64_t words[4] = { 0 }, hash = 0;

	static_assert(RTE_RING_NAMESIZE <= sizeof(words), "All of the name is in the hash.");
	memcpy(words, name, RTE_RING_NAMESIZE);
	for (size_t i = 0; i < RTE_DIM(words); i++)
		hash = (hash + words[i]) * UINT64_C(0x9e3779b97f4a7c15);
	for (size_t i = hash >> (64 - TABLE_BITS);; i = (i + 1) % RTE_DIM(table)) {
		/* Acquire: pairs with the release in add_ring(), which has filled it in. */
		*found = rte_atomic_load_explicit(&table[i], rte_memory_order_acquire);
		if (*found == NULL || memcmp((*found)->name, name, RTE_RING_NAMESIZE) == 0)
			return &table[i];
	}
}

static struct ring *
add_ring(const char *name)
{
	RTE_ATOMIC(struct ring *) * slot;
	struct ring *ring;

	if (rte_atomic_load_explicit(&nb_rings, rte_memory_order_relaxed) > MAX_RINGS)
		return NULL;
	pthread_mutex_lock(&adding);
	slot = slot_of(name, &ring);
	if (ring == NULL &&
	    rte_atomic_fetch_add_explicit(&nb_rings, 1, rte_memory_order_relaxed) < MAX_RINGS &&
	    (ring = calloc(1, sizeof(*ring))) != NULL) {
		memcpy(ring->name, name, RTE_RING_NAMESIZE);
		ring->choice = ring_is_mempools(name) ? NEVER :
			       chosen == NULL	      ? BY_RULES :
			       is_chosen(ring->name)  ? ALWAYS :
							NEVER;
		/* Release: pairs with the acquire in slot_of(). */
		rte_atomic_store_explicit(slot, ring, rte_memory_order_release);
	}
	pthread_mutex_unlock(&adding);
	if (ring == NULL)
		host_note("The calls of some rings are not seen: there is room for %u names.",
			  MAX_RINGS);
	return ring;
}

static struct ring *
ring_of(const struct rte_ring *real)
{
	struct ring *ring;

	slot_of(real->name, &ring);
	return ring != NULL ? ring : add_ring(real->name);
}

static struct host_queue *
queue_at(struct ring *ring, enum end end)
{
	/* Acquire: pairs with the release in add_queue(). */
	return rte_atomic_load_explicit(&ring->queues[end], rte_memory_order_acquire);
}

static struct host_queue *
add_queue(struct ring *ring, enum end end)
{
	struct host_queue_id id = { "ring", ring->name, HOST_NO_PORT, .is_input = end == INPUT };
	struct host_queue *queue;

	pthread_mutex_lock(&adding);
	queue = queue_at(ring, end);
	if (queue == NULL && (queue = host_queue_create(&id, "ring.%s", ring->name)) != NULL) {
		queue->engine.is_shared = true;
		/* Release: pairs with the acquire in queue_at(). */
		rte_atomic_store_explicit(&ring->queues[end], queue, rte_memory_order_release);
	}
	pthread_mutex_unlock(&adding);
	return queue;
}

static void
forget_answers(void)
{
	/* Release: pairs with the fence in ask(), so that no answer is older than its stamp. */
	rte_atomic_fetch_add_explicit(&ring_lessons, 1, rte_memory_order_release);
}

/* Answers go first so that no lcore takes its key up again, and last so that one may restart it. */
static void
stop(struct ring *ring, enum end end)
{
	struct host_queue *queue = queue_at(ring, end);

	forget_answers();
	if (queue != NULL && queue->is_measured)
		engine_queue_set_running(&queue->engine, false);
	forget_answers();
}

/* The pointer may be anything. An mbuf names the pool that the header before it does. */
static int
learn(struct ring *ring, const void *pointer)
{
	struct rte_mempool_objhdr header = { .mp = NULL };
	struct rte_mbuf mbuf = { .pool = NULL };
	int holds;

	if ((uintptr_t)pointer > sizeof(header)) {
		ring_copy(&header, RTE_PTR_SUB(pointer, sizeof(header)), sizeof(header));
		ring_copy(&mbuf, pointer, sizeof(mbuf));
	}
	holds = header.mp != NULL && header.mp == mbuf.pool && mbuf.buf_len > 0 ? HOLDS_PACKETS :
										  HOLDS_OTHERS;
	rte_atomic_store_explicit(&ring->holds, holds, rte_memory_order_relaxed);
	forget_answers();
	return holds;
}

static void
mark(uint8_t *use, unsigned int flags)
{
	if ((*use & flags) == flags)
		return;
	*use |= flags;
	forget_answers();
}

static bool
has_other_input(const struct engine_sight *sight, const uint8_t *uses)
{
	return sight->nb_inputs > ((uses[INPUT] & IS_QUEUE) != 0);
}

static bool
is_aside(struct ring *ring, enum end end, int holds, const struct engine_sight *sight)
{
	uint8_t *uses = ring->uses[sight->lcore];

	/* Its packets are counted at the driver's own queue. */
	if (sight->is_inside)
		mark(&uses[end], IS_ASIDE);
	if (ring->choice == ALWAYS || (uses[end] & IS_ASIDE))
		return uses[end] & IS_ASIDE;
	mark(&uses[end], CALLS);
	/* What it takes, it put there itself, in the course of its work on another input. */
	if ((uses[!end] & CALLS) && has_other_input(sight, uses)) {
		mark(&uses[end], IS_ASIDE);
		return true;
	}
	if (holds != HOLDS_OTHERS)
		return false;
	if (sight->has_device[end] || has_packet_ring[sight->lcore][end])
		return true;
	/* The main lcore fills free lists and sends orders. */
	return end == OUTPUT && sight->nb_inputs == 0 && sight->lcore == rte_get_main_lcore();
}

static struct engine_queue *
role_of(struct ring *ring, enum end end, const struct rte_ring *real, int holds,
	const struct engine_sight *sight)
{
	struct host_queue *queue = queue_at(ring, end);

	/* The engine says why a thread's packets are not measured. */
	if (sight->lcore >= RTE_MAX_LCORE)
		return holds == HOLDS_PACKETS ? &engine_other_queue : NULL;
	if (is_aside(ring, end, holds, sight)) {
		if (ring->uses[sight->lcore][end] & IS_QUEUE)
			engine_queue_leave(&queue->engine);
		return NULL;
	}
	if (queue == NULL)
		queue = add_queue(ring, end);
	if (queue == NULL || !queue->is_measured)
		return &engine_other_queue;
	if (!rte_atomic_load_explicit(&queue->engine.is_running, rte_memory_order_relaxed)) {
		rte_atomic_store_explicit(&queue->size, real->capacity, rte_memory_order_relaxed);
		engine_queue_set_running(&queue->engine, true);
	}
	mark(&ring->uses[sight->lcore][end], IS_QUEUE);
	if (holds == HOLDS_PACKETS)
		mark(&has_packet_ring[sight->lcore][end], true);
	return &queue->engine;
}

/* A ring that has never held anything is an input only of an lcore that has no other. */
static bool
may_be_mailbox(struct ring *ring, const struct engine_sight *sight)
{
	uint8_t *uses;

	if (sight->lcore >= RTE_MAX_LCORE)
		return false;
	uses = ring->uses[sight->lcore];
	if (uses[INPUT] < PATIENCE) {
		uses[INPUT] += EMPTY_POLL;
		forget_answers();
		return true;
	}
	if (!has_other_input(sight, uses))
		return false;
	if (uses[INPUT] & IS_QUEUE)
		engine_queue_leave(&queue_at(ring, INPUT)->engine);
	return true;
}

static struct ring_answer
ask(const struct rte_ring *real)
{
	struct ring_answer answer = { real, .stamp = ring_stamp() };

	/* Pairs with the release in forget_answers(). */
	rte_atomic_thread_fence(rte_memory_order_acquire);
	return answer;
}

static struct engine_queue *
keep(struct ring_answer answer, enum end end, struct engine_queue *role)
{
	answer.role = role;
	if (engine_self->sight.lcore < RTE_MAX_LCORE)
		*ring_answer_for(answer.ring, end == INPUT) = answer;
	return role;
}

struct engine_queue *
ring_role_of_dequeue(const struct rte_ring *real, unsigned int size)
{
	const struct engine_sight *sight = engine_sight();
	struct ring_answer answer = ask(real);
	struct ring *ring = ring_of(real);
	int holds;

	if (ring == NULL || ring->choice == NEVER ||
	    rte_atomic_load_explicit(&ring->is_put_back, rte_memory_order_relaxed))
		return keep(answer, INPUT, NULL);
	holds = rte_atomic_load_explicit(&ring->holds, rte_memory_order_relaxed);
	if (holds == HOLDS_UNKNOWN && !rte_ring_empty(real)) {
		void *const volatile *objects = (void *const *)&real[1];

		/* Pairs with the producer's release of its tail, after it wrote the object. */
		rte_atomic_thread_fence(rte_memory_order_acquire);
		holds = learn(ring, size == sizeof(void *) ? objects[real->cons.tail & real->mask] :
							     NULL);
	}
	if (holds != HOLDS_UNKNOWN || ring->choice == ALWAYS)
		return keep(answer, INPUT, role_of(ring, INPUT, real, holds, sight));
	/* Were it run, it could bring packets that had only just come, and they would be missed. */
	if (may_be_mailbox(ring, sight))
		return keep(answer, INPUT, &ring_still_empty);
	return role_of(ring, INPUT, real, holds, sight);
}

struct engine_queue *
ring_role_of_enqueue(const struct rte_ring *real, void *const *objects, unsigned int count,
		     unsigned int size)
{
	const struct engine_sight *sight = engine_sight();
	struct ring_answer answer = ask(real);
	struct ring *ring = ring_of(real);
	void *first = NULL;
	int holds;

	if (ring == NULL || ring->choice == NEVER)
		return keep(answer, OUTPUT, NULL);
	holds = rte_atomic_load_explicit(&ring->holds, rte_memory_order_relaxed);
	if (holds == HOLDS_UNKNOWN && count == 0)
		return NULL;
	if (holds == HOLDS_UNKNOWN && objects != NULL) {
		/* A table of elements need not be aligned. */
		if (size == sizeof(first))
			memcpy(&first, objects, sizeof(first));
		holds = learn(ring, first);
	}
	return keep(answer, OUTPUT, role_of(ring, OUTPUT, real, holds, sight));
}

void
ring_role_put_back(struct rte_ring *real)
{
	struct ring *ring = ring_of(real);

	if (ring == NULL || queue_at(ring, INPUT) == NULL ||
	    rte_atomic_load_explicit(&ring->is_put_back, rte_memory_order_relaxed))
		return;
	rte_atomic_store_explicit(&ring->is_put_back, true, rte_memory_order_relaxed);
	stop(ring, INPUT);
	engine_break();
	host_note_for_good(
		"The dequeues of ring.%s are measured only until one finished with fewer objects "
		"than it had started with, since those would be counted twice.",
		ring->name);
}

void
ring_role_gone(const char *name)
{
	struct ring *ring;

	slot_of(name, &ring);
	for (unsigned int end = 0; ring != NULL && end < ENDS; end++)
		stop(ring, end);
}
