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

static __rte_noinline unsigned int
dequeue_slowly(PARAMETERS)
{
	role = is_child ? NULL : ring_role_of_dequeue(ring, size);
	if (role == NULL)
		return RUN;
	if (role != &ring_still_empty)
		return engine_poll_slowly(ring, PACKETS, count, &input);
	if (left != NULL)
		*left = 0;
	return 0;
}

/* An lcore times its calls after it meets a new queue, which may change a ring's role. */
static __rte_noinline unsigned int
dequeue_looking(PARAMETERS)
{
	struct engine_hot *hot = engine_self;

	if (hot->bursts_left == 0)
		return dequeue_slowly(ARGUMENTS);
	return engine_poll_looking(ring, PACKETS, count, &input, hot);
}

static __rte_noinline unsigned int
enqueue_slowly(PARAMETERS)
{
	role = is_child ? NULL : ring_role_of_enqueue(ring, objects, count, size);
	return role == NULL ? RUN : engine_send_slowly(ring, PACKETS, count, &output);
}

static unsigned int
dequeue(PARAMETERS)
{
	return ENGINE_POLL(ring, RUN, dequeue_slowly(ARGUMENTS), dequeue_looking(ARGUMENTS));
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
	if (hooks->dequeue == NULL)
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
	static bool has_found;
	unsigned long long loads = 0;

	dl_iterate_phdr(count_loads, &loads);
	if (loads != known_loads)
		dl_iterate_phdr(set_hooks, &has_found);
	known_loads = loads;
	return has_found;
}

void
ring_hooks_disarm(void)
{
	is_child = true;
}
