/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * A saturated stage between two rings, by turns with the header passed over, with its hooks clear,
 * with a hook that only runs the call, and with the plugin's. Its arguments are the number of
 * inputs, of which one is busy, and of rounds of turns. It prints the thread's CPU time for a pass
 * over the inputs, in each turn of each round.
 */

#include <stdlib.h>

#include "../../drivers/pmu/ring/include/rte_ring.h"
#include "base/clock.h"

#define BURST 32
#define SIZE 1024
#define POLLS_A_TURN 20000
#define WARM_UP_ROUNDS 10
#define NEED(condition) ((condition) ? (void)0 : rte_exit(1, "failed: %s\n", #condition))

static struct rte_ring *inputs[64], *output;

/* The stages on either side, at no more cost than moving their ends of the rings. */
static inline void
neighbours(void)
{
	inputs[0]->prod.head = inputs[0]->prod.tail = inputs[0]->cons.tail + BURST;
	output->cons.head = output->cons.tail = output->prod.tail;
}

#define TURN(name) \
	static __rte_noinline double name(unsigned int count) \
	{ \
		unsigned int passes = RTE_MAX(POLLS_A_TURN / count, 10000u); \
		uint64_t start = pmu_now_ns(CLOCK_THREAD_CPUTIME_ID); \
		void *objects[BURST]; \
\
		for (unsigned int pass = 0; pass < passes; pass++) { \
			neighbours(); \
			for (unsigned int i = 0; i < count; i++) { \
				unsigned int n = \
					rte_ring_dequeue_burst(inputs[i], objects, BURST, NULL); \
\
				if (n > 0) \
					rte_ring_enqueue_burst(output, objects, n, NULL); \
			} \
		} \
		return (double)(pmu_now_ns(CLOCK_THREAD_CPUTIME_ID) - start) / passes; \
	}

TURN(turn)
#undef rte_ring_dequeue_burst
#undef rte_ring_enqueue_burst
TURN(plain_turn)

static unsigned int
only_run(struct rte_ring *ring, void *objects, unsigned int count, unsigned int *left,
	 unsigned int size, rte_pmu_ring_run_t run)
{
	return run(ring, objects, count, left, size);
}

static struct rte_ring *
make(unsigned int number)
{
	char name[RTE_RING_NAMESIZE];
	struct rte_ring *ring;

	snprintf(name, sizeof(name), "ring%u", number);
	ring = rte_ring_create(name, SIZE, SOCKET_ID_ANY, RING_F_SP_ENQ | RING_F_SC_DEQ);
	NEED(ring != NULL);
	return ring;
}

int
main(int argc, char **argv)
{
	int used = rte_eal_init(argc, argv);
	struct rte_pmu_ring_hooks hooks = __rte_pmu_ring_hooks;
	unsigned int count;

	NEED(used >= 0 && argc == used + 3 && hooks.dequeue != NULL);
	count = (unsigned int)strtoul(argv[used + 1], NULL, 10);
	NEED(count > 0 && count <= RTE_DIM(inputs));
	for (unsigned int i = 0; i < count; i++)
		inputs[i] = make(i);
	output = make(count);
	for (long round = -WARM_UP_ROUNDS; round < strtol(argv[used + 2], NULL, 10); round++) {
		double plain = plain_turn(count), clear, called, set;

		__rte_pmu_ring_hooks = (struct rte_pmu_ring_hooks){ NULL };
		clear = turn(count);
		__rte_pmu_ring_hooks = (struct rte_pmu_ring_hooks){ only_run, only_run };
		called = turn(count);
		__rte_pmu_ring_hooks = hooks;
		set = turn(count);
		if (round >= 0)
			printf("turns %.3f %.3f %.3f %.3f\n", plain, clear, called, set);
	}
	return 0;
}
