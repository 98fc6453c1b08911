/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_THREAD_H
#define PMU_THREAD_H

/* It is all inline, since the ethdev plugin shares it and does not link the library. */

#include <pthread.h>
#include <signal.h>

#include <rte_lcore.h>
#include <rte_thread.h>
#include <rte_version.h>

/* Block every signal that can wait, and keep the mask that there was. */
static inline void
pmu_signals_block(sigset_t *before)
{
	sigset_t all;

	sigfillset(&all);
	/* The thread's own code raises these, and if they were blocked the process would end. */
	sigdelset(&all, SIGSEGV);
	sigdelset(&all, SIGBUS);
	sigdelset(&all, SIGILL);
	sigdelset(&all, SIGTRAP);
	sigdelset(&all, SIGSYS);
	pthread_sigmask(SIG_SETMASK, &all, before);
}

#if RTE_VERSION >= RTE_VERSION_NUM(23, 11, 0, 0)
typedef uint32_t pmu_thread_result_t;
#else
typedef void *pmu_thread_result_t;
#endif

/*
 * Start a thread off the lcores' CPUs. It takes no signals: the application's handlers must not run
 * on a thread that it does not know of. Returns 0, or an errno of either sign.
 */
static inline int
pmu_control_thread_create(pthread_t *thread, const char *name, pmu_thread_result_t (*run)(void *),
			  void *arg)
{
	sigset_t before;
	int ret;

	pmu_signals_block(&before);
#if RTE_VERSION >= RTE_VERSION_NUM(23, 11, 0, 0)
	rte_thread_t created = { 0 };

	ret = rte_thread_create_control(&created, name, run, arg);
	*thread = (pthread_t)created.opaque_id;
#else
	ret = rte_ctrl_thread_create(thread, name, NULL, run, arg);
#endif
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return ret;
}

#endif /* PMU_THREAD_H */
