/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef RTE_PMU_RING_H
#define RTE_PMU_RING_H

/*
 * All that this folder's rte_ring.h compiles into a program, which every later plugin must honour.
 * Each program or shared library has one struct rte_pmu_ring_hooks, which is zeros until a plugin
 * fills it in. The plugin finds it by an ELF note, whose data is a 32-bit offset from there to it.
 * So it needs no symbol and no link flag. A change of any of this takes a new type of note.
 */

#define RTE_PMU_RING_NOTE_NAME "dpdk-pmu-ring"
#define RTE_PMU_RING_NOTE_TYPE 1

/* A call for more objects than this is not passed to a hook. */
#define RTE_PMU_RING_MOST 65535u

struct rte_ring;

/* The program's own enqueue or dequeue. It returns how many objects it moved. */
typedef unsigned int (*rte_pmu_ring_run_t)(struct rte_ring *ring, void *objects, unsigned int count,
					   unsigned int *left, unsigned int size);

/*
 * It passes its first five arguments to run, and returns the result. The size is an object's. For
 * an enqueue, objects is their table, or is NULL, with a size of 0, if they are not at hand.
 */
typedef unsigned int (*rte_pmu_ring_hook_t)(struct rte_ring *ring, void *objects,
					    unsigned int count, unsigned int *left,
					    unsigned int size, rte_pmu_ring_run_t run);

struct rte_pmu_ring_hooks {
	volatile rte_pmu_ring_hook_t dequeue;
	volatile rte_pmu_ring_hook_t enqueue;
	/* A dequeue that was started is about to be finished with fewer objects than it gave. */
	void (*volatile put_back)(struct rte_ring *ring);
};

#endif /* RTE_PMU_RING_H */
