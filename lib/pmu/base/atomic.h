/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_ATOMIC_H
#define PMU_ATOMIC_H

/* DPDK's atomics. rte_stdatomic.h came with 23.11, so older releases get its names from here. */

#include <rte_atomic.h>

#if __has_include(<rte_stdatomic.h>)
#include <rte_stdatomic.h>
#else
#define RTE_ATOMIC(type) type
#define __rte_atomic

#define rte_memory_order_relaxed __ATOMIC_RELAXED
#define rte_memory_order_acquire __ATOMIC_ACQUIRE
#define rte_memory_order_release __ATOMIC_RELEASE
#define rte_memory_order_acq_rel __ATOMIC_ACQ_REL
#define rte_memory_order_seq_cst __ATOMIC_SEQ_CST

#define rte_atomic_load_explicit __atomic_load_n
#define rte_atomic_store_explicit __atomic_store_n
#define rte_atomic_exchange_explicit __atomic_exchange_n
#define rte_atomic_fetch_add_explicit __atomic_fetch_add
#define rte_atomic_fetch_sub_explicit __atomic_fetch_sub
#define rte_atomic_fetch_or_explicit __atomic_fetch_or
#define rte_atomic_compare_exchange_strong_explicit(at, expected, value, if_equal, if_not) \
	__atomic_compare_exchange_n(at, expected, value, 0, if_equal, if_not)
#endif

/* A plain word that the kernel or DPDK shares with us, as the atomic that it is used as. */
#define PMU_ATOMIC_WORD(word) ((RTE_ATOMIC(typeof(word)) *)&(word))

#endif /* PMU_ATOMIC_H */
