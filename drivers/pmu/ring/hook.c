/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <link.h>

#include <rte_ring.h>

#include "base/elf_note.h"
#include "hook.h"
#include "include/rte_pmu_ring.h"
#include "roles.h"

static_assert(RTE_PMU_RING_MOST == UINT16_MAX, "The engine keeps 16 bits of a count.");

/* What the engine takes for a call's packets, when it goes out of line. The key is the ring. */
struct call {
	void *objects;
	unsigned int *left;
	unsigned int size;
	rte_pmu_ring_run_t run;
};

static HOST_THREAD struct engine_queue *role; /* Of the call that the engine is asking about. */
static bool is_child;

static engine_count_t
run_call(void *ring, void **packets, engine_count_t count)
{
	const struct call *call = (const void *)packets;

	return call->run(ring, call->objects, count, call->left, call->size);
}

static struct engine_queue *
find(const struct engine_door *door __rte_unused, const void *ring __rte_unused)
{
	return role;
}

static int
depth(const struct engine_door *door __rte_unused, void *ring)
{
	return (int)rte_ring_count(ring);
}

static const struct engine_door input = { .call = run_call, .find = find, .depth = depth };
static const struct engine_door output = { .call = run_call, .find = find };

#define PARAMETERS \
	struct rte_ring *ring, void *objects, unsigned int count, unsigned int *left, \
		unsigned int size, rte_pmu_ring_run_t run
#define ARGUMENTS ring, objects, count, left, size, run
#define RUN run(ring, objects, count, left, size)
#define PACKETS ((void **)&(struct call){ objects, left, size, run })

/* Those that are not inline are so that the ways to them need no stack frame. */

static __rte_noinline unsigned int
dequeue_by_role(PARAMETERS)
{
	return engine_poll_slowly(ring, PACKETS, count, &input);
}

static __rte_noinline unsigned int
enqueue_by_role(PARAMETERS)
{
	return engine_send_slowly(ring, PACKETS, count, &output);
}

static __rte_always_inline unsigned int
dequeue_as(PARAMETERS, struct engine_queue *queue)
{
	if (queue == NULL)
		return RUN;
	if (queue != &ring_still_empty) {
		role = queue;
		return dequeue_by_role(ARGUMENTS);
	}
	if (left != NULL)
		*left = 0;
	return 0;
}

static __rte_always_inline unsigned int
enqueue_as(PARAMETERS, struct engine_queue *queue)
{
	if (queue == NULL)
		return RUN;
	role = queue;
	return enqueue_by_role(ARGUMENTS);
}

static __rte_noinline unsigned int
dequeue_asking(PARAMETERS)
{
	return dequeue_as(ARGUMENTS, is_child ? NULL : ring_role_of_dequeue(ring, size));
}

static __rte_noinline unsigned int
enqueue_asking(PARAMETERS)
{
	return enqueue_as(ARGUMENTS,
			  is_child ? NULL : ring_role_of_enqueue(ring, objects, count, size));
}

static __rte_noinline unsigned int
dequeue_slowly(PARAMETERS)
{
	const struct ring_answer *answer = ring_answer_for(ring, true);

	if (unlikely(!ring_answer_holds(answer, ring) ||
		     (answer->role == &ring_still_empty && !rte_ring_empty(ring))))
		return dequeue_asking(ARGUMENTS);
	return dequeue_as(ARGUMENTS, answer->role);
}

static __rte_noinline unsigned int
enqueue_slowly(PARAMETERS)
{
	const struct ring_answer *answer = ring_answer_for(ring, false);

	if (unlikely(!ring_answer_holds(answer, ring)))
		return enqueue_asking(ARGUMENTS);
	return enqueue_as(ARGUMENTS, answer->role);
}

static __rte_noinline unsigned int
dequeue_looking(PARAMETERS)
{
	return engine_poll_looking(ring, PACKETS, count, &input, engine_self);
}

/* An lcore times its calls after it meets a new queue, which may change a ring's role. */
static __rte_noinline unsigned int
dequeue_with_care(PARAMETERS)
{
	return engine_self->bursts_left == 0 ? dequeue_slowly(ARGUMENTS) :
					       dequeue_looking(ARGUMENTS);
}

static unsigned int
dequeue(PARAMETERS)
{
	return ENGINE_POLL(ring, RUN, dequeue_slowly(ARGUMENTS), dequeue_with_care(ARGUMENTS));
}

static unsigned int
enqueue(PARAMETERS)
{
	return ENGINE_SEND(ring, count, RUN, enqueue_slowly(ARGUMENTS));
}

static void
put_back(struct rte_ring *ring)
{
	if (!is_child)
		ring_role_put_back(ring);
}

/* An object is not unloaded during this, and has had its zeros since before it was listed. */
static int
set_hooks(struct dl_phdr_info *object, size_t info_size __rte_unused, void *has_found)
{
	size_t size;
	const int32_t *offset =
		pmu_elf_note(object, RTE_PMU_RING_NOTE_NAME, RTE_PMU_RING_NOTE_TYPE, &size);
	struct rte_pmu_ring_hooks *hooks;

	if (offset == NULL || size != sizeof(*offset))
		return 0;
	hooks = (void *)((uintptr_t)offset + *offset);
	if (!host_is_on())
		*hooks = (struct rte_pmu_ring_hooks){ NULL };
	else if (hooks->dequeue == NULL)
		*hooks = (struct rte_pmu_ring_hooks){ dequeue, enqueue, put_back };
	*(bool *)has_found = true;
	return 0;
}

static int
count_loads(struct dl_phdr_info *object, size_t info_size __rte_unused, void *loads)
{
	*(unsigned long long *)loads = object->dlpi_adds;
	return 1;
}

bool
ring_hooks_set(void)
{
	static unsigned long long known_loads;
	static bool has_found, was_on;
	unsigned long long loads = 0;

	dl_iterate_phdr(count_loads, &loads);
	if (loads != known_loads || host_is_on() != was_on)
		dl_iterate_phdr(set_hooks, &has_found);
	known_loads = loads;
	was_on = host_is_on();
	return has_found;
}

void
ring_hooks_disarm(void)
{
	is_child = true;
}
