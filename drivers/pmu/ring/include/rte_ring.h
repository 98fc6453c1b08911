/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * This stands in front of DPDK's rte_ring.h, when its folder comes first among the -I flags. Each
 * enqueue and dequeue is then DPDK's own, still inline, unless dpdk-pmu's plugin has set a hook.
 */

#ifndef RTE_PMU_RTE_RING_H
#define RTE_PMU_RTE_RING_H

#pragma GCC system_header

/* DPDK's rte_ring_elem.h includes this file, but only after all of its own functions. */
#include_next <rte_ring.h>

#include "rte_pmu_ring.h"

#ifdef __cplusplus
extern "C" {
#endif

/* clang-format off */

/*
 * The linker keeps one copy of the group. The condition is for link-time optimisation, which may
 * put several files' copies into one.
 */
__asm__(".ifndef __rte_pmu_ring_hooks\n"
	".pushsection .bss.__rte_pmu_ring_hooks, \"awG\", %nobits, __rte_pmu_ring_hooks, comdat\n"
	".weak __rte_pmu_ring_hooks\n"
	".hidden __rte_pmu_ring_hooks\n"
	".balign 128\n" /* A cache line to itself, since every lcore reads it at every call. */
	"__rte_pmu_ring_hooks: .zero 128\n"
	".popsection\n"
	".pushsection .note.dpdk-pmu-ring, \"aG\", %note, __rte_pmu_ring_hooks, comdat\n"
	".balign 4\n"
	".long 2f - 1f, 4, " RTE_STR(RTE_PMU_RING_NOTE_TYPE) "\n"
	"1: .asciz \"" RTE_PMU_RING_NOTE_NAME "\"\n"
	"2: .balign 4\n"
	".long __rte_pmu_ring_hooks - .\n"
	".popsection\n"
	".endif");

extern struct rte_pmu_ring_hooks __rte_pmu_ring_hooks __attribute__((visibility("hidden")));

#define __PMU_RING_RUN_PARAMETERS \
	struct rte_ring *r __rte_unused, void *table __rte_unused, unsigned int n __rte_unused, \
	unsigned int *left __rte_unused, unsigned int esize __rte_unused
#define __PMU_RING_END_enqueue prod
#define __PMU_RING_END_dequeue cons

/*
 * The copy of a call that a hook runs. Its expression gives how many objects it moved. A function
 * with no mode after "rte_ring_" has the code of them all, and so must save many registers. Its
 * plainest mode needs none of that, and gets a copy of its own.
 */
#define __PMU_RING_RUN(name, side, moved) \
	static inline __attribute__((noinline)) unsigned int \
	__pmu_run_any_##name(__PMU_RING_RUN_PARAMETERS) \
	{ \
		return moved; \
	} \
	static inline unsigned int \
	__pmu_run_##name(__PMU_RING_RUN_PARAMETERS) \
	{ \
		if (#name[sizeof("rte_ring_") - 1] == #side[0] && \
		    r->__PMU_RING_END_##side.sync_type != RTE_RING_SYNC_ST) \
			return __pmu_run_any_##name(r, table, n, left, esize); \
		return moved; \
	}

#define __PMU_RING_IS_HOOKED(n) __builtin_expect(hook != NULL && (n) <= RTE_PMU_RING_MOST, 0)

#define __PMU_RING_MANY(name, side, parameters, arguments, run_arguments, objects, size) \
	__PMU_RING_RUN(name, side, name run_arguments) \
	static __rte_always_inline unsigned int \
	__pmu_##name parameters \
	{ \
		rte_pmu_ring_hook_t hook = __rte_pmu_ring_hooks.side; \
\
		if (__PMU_RING_IS_HOOKED(n)) \
			return hook(r, (void *)(uintptr_t)objects, n, left, size, __pmu_run_##name); \
		return name arguments; \
	}

#define __PMU_RING_POINTERS(name, side, type) \
	__PMU_RING_MANY(name, side, \
		(struct rte_ring *r, type table, unsigned int n, unsigned int *left), \
		(r, table, n, left), (r, (type)table, n, left), table, sizeof(void *))
#define __PMU_RING_ELEMENTS(name, side, type) \
	__PMU_RING_MANY(name, side, \
		(struct rte_ring *r, type table, unsigned int esize, unsigned int n, \
		 unsigned int *left), \
		(r, table, esize, n, left), (r, table, esize, n, left), table, esize)

#define __PMU_RING_ENQUEUE(name) __PMU_RING_POINTERS(name, enqueue, void *const *)
#define __PMU_RING_DEQUEUE(name) __PMU_RING_POINTERS(name, dequeue, void **)
#define __PMU_RING_ENQUEUE_ELEM(name) __PMU_RING_ELEMENTS(name, enqueue, const void *)
#define __PMU_RING_DEQUEUE_ELEM(name) __PMU_RING_ELEMENTS(name, dequeue, void *)
#define __PMU_RING_ZC(name) \
	__PMU_RING_MANY(name, dequeue, \
		(struct rte_ring *r, unsigned int n, struct rte_ring_zc_data *zcd, \
		 unsigned int *left), \
		(r, n, zcd, left), (r, n, (struct rte_ring_zc_data *)table, left), zcd, \
		sizeof(void *))
#define __PMU_RING_ZC_ELEM(name) \
	__PMU_RING_MANY(name, dequeue, \
		(struct rte_ring *r, unsigned int esize, unsigned int n, \
		 struct rte_ring_zc_data *zcd, unsigned int *left), \
		(r, esize, n, zcd, left), (r, esize, n, (struct rte_ring_zc_data *)table, left), \
		zcd, esize)

#define __PMU_RING_ONE(name, side, error, parameters, arguments, run_arguments, objects, size) \
	__PMU_RING_RUN(name, side, name run_arguments == 0) \
	static __rte_always_inline int \
	__pmu_##name parameters \
	{ \
		rte_pmu_ring_hook_t hook = __rte_pmu_ring_hooks.side; \
\
		if (__PMU_RING_IS_HOOKED(1u)) \
			return hook(r, objects, 1, NULL, size, __pmu_run_##name) != 0 ? 0 : -error; \
		return name arguments; \
	}

#define __PMU_RING_ENQUEUE_ONE(name) \
	__PMU_RING_ONE(name, enqueue, ENOBUFS, (struct rte_ring *r, void *object), (r, object), \
		(r, *(void **)table), &object, sizeof(void *))
#define __PMU_RING_DEQUEUE_ONE(name) \
	__PMU_RING_ONE(name, dequeue, ENOENT, (struct rte_ring *r, void **object), (r, object), \
		(r, (void **)table), object, sizeof(void *))
#define __PMU_RING_ONE_ELEM(name, side, error) \
	__PMU_RING_ONE(name, side, error, (struct rte_ring *r, void *object, unsigned int esize), \
		(r, object, esize), (r, table, esize), object, esize)
#define __PMU_RING_ENQUEUE_ONE_ELEM(name) __PMU_RING_ONE_ELEM(name, enqueue, ENOBUFS)
#define __PMU_RING_DEQUEUE_ONE_ELEM(name) __PMU_RING_ONE_ELEM(name, dequeue, ENOENT)

/* An enqueue in two steps counts at its finish. Its start counts only if it finds no room. */
static inline unsigned int
__pmu_run_refusal(__PMU_RING_RUN_PARAMETERS)
{
	return 0;
}

#define __PMU_RING_START(name, parameters, arguments) \
	static __rte_always_inline unsigned int \
	__pmu_##name parameters \
	{ \
		rte_pmu_ring_hook_t hook = __rte_pmu_ring_hooks.enqueue; \
		unsigned int room = name arguments; \
\
		if (__PMU_RING_IS_HOOKED(n) && room == 0) \
			hook(r, NULL, n, NULL, 0, __pmu_run_refusal); \
		return room; \
	}

#define __PMU_RING_RESERVE(name) \
	__PMU_RING_START(name, (struct rte_ring *r, unsigned int n, unsigned int *left), \
		(r, n, left))
#define __PMU_RING_RESERVE_ZC(name) \
	__PMU_RING_START(name, \
		(struct rte_ring *r, unsigned int n, struct rte_ring_zc_data *zcd, \
		 unsigned int *left), \
		(r, n, zcd, left))
#define __PMU_RING_RESERVE_ZC_ELEM(name) \
	__PMU_RING_START(name, \
		(struct rte_ring *r, unsigned int esize, unsigned int n, \
		 struct rte_ring_zc_data *zcd, unsigned int *left), \
		(r, esize, n, zcd, left))

#define __PMU_RING_FINISH(name, parameters, arguments, run_arguments, objects, size) \
	__PMU_RING_RUN(name, enqueue, (name run_arguments, n)) \
	static __rte_always_inline void \
	__pmu_##name parameters \
	{ \
		rte_pmu_ring_hook_t hook = __rte_pmu_ring_hooks.enqueue; \
\
		if (__PMU_RING_IS_HOOKED(n)) \
			hook(r, (void *)(uintptr_t)objects, n, NULL, size, __pmu_run_##name); \
		else \
			name arguments; \
	}

#define __PMU_RING_COMMIT(name) \
	__PMU_RING_FINISH(name, (struct rte_ring *r, void *const *table, unsigned int n), \
		(r, table, n), (r, (void *const *)table, n), table, sizeof(void *))
#define __PMU_RING_COMMIT_ELEM(name) \
	__PMU_RING_FINISH(name, \
		(struct rte_ring *r, const void *table, unsigned int esize, unsigned int n), \
		(r, table, esize, n), (r, table, esize, n), table, esize)
#define __PMU_RING_COMMIT_ZC(name) \
	__PMU_RING_FINISH(name, (struct rte_ring *r, unsigned int n), (r, n), (r, n), 0, 0)

/* A dequeue in two steps counts at its start, which is true only if it keeps all that it saw. */
#define __PMU_RING_PUT_BACK(name) \
	static __rte_always_inline void \
	__pmu_##name(struct rte_ring *r, unsigned int n) \
	{ \
		void (*put_back)(struct rte_ring *) = __rte_pmu_ring_hooks.put_back; \
\
		if (__builtin_expect(put_back != NULL, 0) && n != r->cons.head - r->cons.tail) \
			put_back(r); \
		name(r, n); \
	}

__PMU_RING_COMMIT(rte_ring_enqueue_finish)
__PMU_RING_COMMIT_ELEM(rte_ring_enqueue_elem_finish)
__PMU_RING_COMMIT_ZC(rte_ring_enqueue_zc_elem_finish)
__PMU_RING_COMMIT_ZC(rte_ring_enqueue_zc_finish)
__PMU_RING_DEQUEUE(rte_ring_dequeue_bulk)
__PMU_RING_DEQUEUE(rte_ring_dequeue_bulk_start)
__PMU_RING_DEQUEUE(rte_ring_dequeue_burst)
__PMU_RING_DEQUEUE(rte_ring_dequeue_burst_start)
__PMU_RING_DEQUEUE(rte_ring_mc_dequeue_bulk)
__PMU_RING_DEQUEUE(rte_ring_mc_dequeue_burst)
__PMU_RING_DEQUEUE(rte_ring_mc_hts_dequeue_bulk)
__PMU_RING_DEQUEUE(rte_ring_mc_hts_dequeue_burst)
__PMU_RING_DEQUEUE(rte_ring_mc_rts_dequeue_bulk)
__PMU_RING_DEQUEUE(rte_ring_mc_rts_dequeue_burst)
__PMU_RING_DEQUEUE(rte_ring_sc_dequeue_bulk)
__PMU_RING_DEQUEUE(rte_ring_sc_dequeue_burst)
__PMU_RING_DEQUEUE_ELEM(rte_ring_dequeue_bulk_elem)
__PMU_RING_DEQUEUE_ELEM(rte_ring_dequeue_bulk_elem_start)
__PMU_RING_DEQUEUE_ELEM(rte_ring_dequeue_burst_elem)
__PMU_RING_DEQUEUE_ELEM(rte_ring_dequeue_burst_elem_start)
__PMU_RING_DEQUEUE_ELEM(rte_ring_mc_dequeue_bulk_elem)
__PMU_RING_DEQUEUE_ELEM(rte_ring_mc_dequeue_burst_elem)
__PMU_RING_DEQUEUE_ELEM(rte_ring_mc_hts_dequeue_bulk_elem)
__PMU_RING_DEQUEUE_ELEM(rte_ring_mc_hts_dequeue_burst_elem)
__PMU_RING_DEQUEUE_ELEM(rte_ring_mc_rts_dequeue_bulk_elem)
__PMU_RING_DEQUEUE_ELEM(rte_ring_mc_rts_dequeue_burst_elem)
__PMU_RING_DEQUEUE_ELEM(rte_ring_sc_dequeue_bulk_elem)
__PMU_RING_DEQUEUE_ELEM(rte_ring_sc_dequeue_burst_elem)
__PMU_RING_DEQUEUE_ONE(rte_ring_dequeue)
__PMU_RING_DEQUEUE_ONE(rte_ring_mc_dequeue)
__PMU_RING_DEQUEUE_ONE(rte_ring_sc_dequeue)
__PMU_RING_DEQUEUE_ONE_ELEM(rte_ring_dequeue_elem)
__PMU_RING_DEQUEUE_ONE_ELEM(rte_ring_mc_dequeue_elem)
__PMU_RING_DEQUEUE_ONE_ELEM(rte_ring_sc_dequeue_elem)
__PMU_RING_ENQUEUE(rte_ring_enqueue_bulk)
__PMU_RING_ENQUEUE(rte_ring_enqueue_burst)
__PMU_RING_ENQUEUE(rte_ring_mp_enqueue_bulk)
__PMU_RING_ENQUEUE(rte_ring_mp_enqueue_burst)
__PMU_RING_ENQUEUE(rte_ring_mp_hts_enqueue_bulk)
__PMU_RING_ENQUEUE(rte_ring_mp_hts_enqueue_burst)
__PMU_RING_ENQUEUE(rte_ring_mp_rts_enqueue_bulk)
__PMU_RING_ENQUEUE(rte_ring_mp_rts_enqueue_burst)
__PMU_RING_ENQUEUE(rte_ring_sp_enqueue_bulk)
__PMU_RING_ENQUEUE(rte_ring_sp_enqueue_burst)
__PMU_RING_ENQUEUE_ELEM(rte_ring_enqueue_bulk_elem)
__PMU_RING_ENQUEUE_ELEM(rte_ring_enqueue_burst_elem)
__PMU_RING_ENQUEUE_ELEM(rte_ring_mp_enqueue_bulk_elem)
__PMU_RING_ENQUEUE_ELEM(rte_ring_mp_enqueue_burst_elem)
__PMU_RING_ENQUEUE_ELEM(rte_ring_mp_hts_enqueue_bulk_elem)
__PMU_RING_ENQUEUE_ELEM(rte_ring_mp_hts_enqueue_burst_elem)
__PMU_RING_ENQUEUE_ELEM(rte_ring_mp_rts_enqueue_bulk_elem)
__PMU_RING_ENQUEUE_ELEM(rte_ring_mp_rts_enqueue_burst_elem)
__PMU_RING_ENQUEUE_ELEM(rte_ring_sp_enqueue_bulk_elem)
__PMU_RING_ENQUEUE_ELEM(rte_ring_sp_enqueue_burst_elem)
__PMU_RING_ENQUEUE_ONE(rte_ring_enqueue)
__PMU_RING_ENQUEUE_ONE(rte_ring_mp_enqueue)
__PMU_RING_ENQUEUE_ONE(rte_ring_sp_enqueue)
__PMU_RING_ENQUEUE_ONE_ELEM(rte_ring_enqueue_elem)
__PMU_RING_ENQUEUE_ONE_ELEM(rte_ring_mp_enqueue_elem)
__PMU_RING_ENQUEUE_ONE_ELEM(rte_ring_sp_enqueue_elem)
__PMU_RING_PUT_BACK(rte_ring_dequeue_elem_finish)
__PMU_RING_PUT_BACK(rte_ring_dequeue_finish)
__PMU_RING_PUT_BACK(rte_ring_dequeue_zc_elem_finish)
__PMU_RING_PUT_BACK(rte_ring_dequeue_zc_finish)
__PMU_RING_RESERVE(rte_ring_enqueue_bulk_elem_start)
__PMU_RING_RESERVE(rte_ring_enqueue_bulk_start)
__PMU_RING_RESERVE(rte_ring_enqueue_burst_elem_start)
__PMU_RING_RESERVE(rte_ring_enqueue_burst_start)
__PMU_RING_RESERVE_ZC(rte_ring_enqueue_zc_bulk_start)
__PMU_RING_RESERVE_ZC(rte_ring_enqueue_zc_burst_start)
__PMU_RING_RESERVE_ZC_ELEM(rte_ring_enqueue_zc_bulk_elem_start)
__PMU_RING_RESERVE_ZC_ELEM(rte_ring_enqueue_zc_burst_elem_start)
__PMU_RING_ZC(rte_ring_dequeue_zc_bulk_start)
__PMU_RING_ZC(rte_ring_dequeue_zc_burst_start)
__PMU_RING_ZC_ELEM(rte_ring_dequeue_zc_bulk_elem_start)
__PMU_RING_ZC_ELEM(rte_ring_dequeue_zc_burst_elem_start)

/* With no parameters, so that a pointer to one of them leads here too. */
#define rte_ring_dequeue __pmu_rte_ring_dequeue
#define rte_ring_dequeue_bulk __pmu_rte_ring_dequeue_bulk
#define rte_ring_dequeue_bulk_elem __pmu_rte_ring_dequeue_bulk_elem
#define rte_ring_dequeue_bulk_elem_start __pmu_rte_ring_dequeue_bulk_elem_start
#define rte_ring_dequeue_bulk_start __pmu_rte_ring_dequeue_bulk_start
#define rte_ring_dequeue_burst __pmu_rte_ring_dequeue_burst
#define rte_ring_dequeue_burst_elem __pmu_rte_ring_dequeue_burst_elem
#define rte_ring_dequeue_burst_elem_start __pmu_rte_ring_dequeue_burst_elem_start
#define rte_ring_dequeue_burst_start __pmu_rte_ring_dequeue_burst_start
#define rte_ring_dequeue_elem __pmu_rte_ring_dequeue_elem
#define rte_ring_dequeue_elem_finish __pmu_rte_ring_dequeue_elem_finish
#define rte_ring_dequeue_finish __pmu_rte_ring_dequeue_finish
#define rte_ring_dequeue_zc_bulk_elem_start __pmu_rte_ring_dequeue_zc_bulk_elem_start
#define rte_ring_dequeue_zc_bulk_start __pmu_rte_ring_dequeue_zc_bulk_start
#define rte_ring_dequeue_zc_burst_elem_start __pmu_rte_ring_dequeue_zc_burst_elem_start
#define rte_ring_dequeue_zc_burst_start __pmu_rte_ring_dequeue_zc_burst_start
#define rte_ring_dequeue_zc_elem_finish __pmu_rte_ring_dequeue_zc_elem_finish
#define rte_ring_dequeue_zc_finish __pmu_rte_ring_dequeue_zc_finish
#define rte_ring_enqueue __pmu_rte_ring_enqueue
#define rte_ring_enqueue_bulk __pmu_rte_ring_enqueue_bulk
#define rte_ring_enqueue_bulk_elem __pmu_rte_ring_enqueue_bulk_elem
#define rte_ring_enqueue_bulk_elem_start __pmu_rte_ring_enqueue_bulk_elem_start
#define rte_ring_enqueue_bulk_start __pmu_rte_ring_enqueue_bulk_start
#define rte_ring_enqueue_burst __pmu_rte_ring_enqueue_burst
#define rte_ring_enqueue_burst_elem __pmu_rte_ring_enqueue_burst_elem
#define rte_ring_enqueue_burst_elem_start __pmu_rte_ring_enqueue_burst_elem_start
#define rte_ring_enqueue_burst_start __pmu_rte_ring_enqueue_burst_start
#define rte_ring_enqueue_elem __pmu_rte_ring_enqueue_elem
#define rte_ring_enqueue_elem_finish __pmu_rte_ring_enqueue_elem_finish
#define rte_ring_enqueue_finish __pmu_rte_ring_enqueue_finish
#define rte_ring_enqueue_zc_bulk_elem_start __pmu_rte_ring_enqueue_zc_bulk_elem_start
#define rte_ring_enqueue_zc_bulk_start __pmu_rte_ring_enqueue_zc_bulk_start
#define rte_ring_enqueue_zc_burst_elem_start __pmu_rte_ring_enqueue_zc_burst_elem_start
#define rte_ring_enqueue_zc_burst_start __pmu_rte_ring_enqueue_zc_burst_start
#define rte_ring_enqueue_zc_elem_finish __pmu_rte_ring_enqueue_zc_elem_finish
#define rte_ring_enqueue_zc_finish __pmu_rte_ring_enqueue_zc_finish
#define rte_ring_mc_dequeue __pmu_rte_ring_mc_dequeue
#define rte_ring_mc_dequeue_bulk __pmu_rte_ring_mc_dequeue_bulk
#define rte_ring_mc_dequeue_bulk_elem __pmu_rte_ring_mc_dequeue_bulk_elem
#define rte_ring_mc_dequeue_burst __pmu_rte_ring_mc_dequeue_burst
#define rte_ring_mc_dequeue_burst_elem __pmu_rte_ring_mc_dequeue_burst_elem
#define rte_ring_mc_dequeue_elem __pmu_rte_ring_mc_dequeue_elem
#define rte_ring_mc_hts_dequeue_bulk __pmu_rte_ring_mc_hts_dequeue_bulk
#define rte_ring_mc_hts_dequeue_bulk_elem __pmu_rte_ring_mc_hts_dequeue_bulk_elem
#define rte_ring_mc_hts_dequeue_burst __pmu_rte_ring_mc_hts_dequeue_burst
#define rte_ring_mc_hts_dequeue_burst_elem __pmu_rte_ring_mc_hts_dequeue_burst_elem
#define rte_ring_mc_rts_dequeue_bulk __pmu_rte_ring_mc_rts_dequeue_bulk
#define rte_ring_mc_rts_dequeue_bulk_elem __pmu_rte_ring_mc_rts_dequeue_bulk_elem
#define rte_ring_mc_rts_dequeue_burst __pmu_rte_ring_mc_rts_dequeue_burst
#define rte_ring_mc_rts_dequeue_burst_elem __pmu_rte_ring_mc_rts_dequeue_burst_elem
#define rte_ring_mp_enqueue __pmu_rte_ring_mp_enqueue
#define rte_ring_mp_enqueue_bulk __pmu_rte_ring_mp_enqueue_bulk
#define rte_ring_mp_enqueue_bulk_elem __pmu_rte_ring_mp_enqueue_bulk_elem
#define rte_ring_mp_enqueue_burst __pmu_rte_ring_mp_enqueue_burst
#define rte_ring_mp_enqueue_burst_elem __pmu_rte_ring_mp_enqueue_burst_elem
#define rte_ring_mp_enqueue_elem __pmu_rte_ring_mp_enqueue_elem
#define rte_ring_mp_hts_enqueue_bulk __pmu_rte_ring_mp_hts_enqueue_bulk
#define rte_ring_mp_hts_enqueue_bulk_elem __pmu_rte_ring_mp_hts_enqueue_bulk_elem
#define rte_ring_mp_hts_enqueue_burst __pmu_rte_ring_mp_hts_enqueue_burst
#define rte_ring_mp_hts_enqueue_burst_elem __pmu_rte_ring_mp_hts_enqueue_burst_elem
#define rte_ring_mp_rts_enqueue_bulk __pmu_rte_ring_mp_rts_enqueue_bulk
#define rte_ring_mp_rts_enqueue_bulk_elem __pmu_rte_ring_mp_rts_enqueue_bulk_elem
#define rte_ring_mp_rts_enqueue_burst __pmu_rte_ring_mp_rts_enqueue_burst
#define rte_ring_mp_rts_enqueue_burst_elem __pmu_rte_ring_mp_rts_enqueue_burst_elem
#define rte_ring_sc_dequeue __pmu_rte_ring_sc_dequeue
#define rte_ring_sc_dequeue_bulk __pmu_rte_ring_sc_dequeue_bulk
#define rte_ring_sc_dequeue_bulk_elem __pmu_rte_ring_sc_dequeue_bulk_elem
#define rte_ring_sc_dequeue_burst __pmu_rte_ring_sc_dequeue_burst
#define rte_ring_sc_dequeue_burst_elem __pmu_rte_ring_sc_dequeue_burst_elem
#define rte_ring_sc_dequeue_elem __pmu_rte_ring_sc_dequeue_elem
#define rte_ring_sp_enqueue __pmu_rte_ring_sp_enqueue
#define rte_ring_sp_enqueue_bulk __pmu_rte_ring_sp_enqueue_bulk
#define rte_ring_sp_enqueue_bulk_elem __pmu_rte_ring_sp_enqueue_bulk_elem
#define rte_ring_sp_enqueue_burst __pmu_rte_ring_sp_enqueue_burst
#define rte_ring_sp_enqueue_burst_elem __pmu_rte_ring_sp_enqueue_burst_elem
#define rte_ring_sp_enqueue_elem __pmu_rte_ring_sp_enqueue_elem

/* clang-format on */

#ifdef __cplusplus
}
#endif

#endif /* RTE_PMU_RTE_RING_H */
