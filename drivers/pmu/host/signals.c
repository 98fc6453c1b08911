/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * Writing the last interval before a signal ends the process. The handler stands in for the default
 * action alone: it does not return, so the application sees no interrupted call, and it waits only
 * so long, whatever has become of the disk.
 */

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#include "base/atomic.h"
#include "base/clock.h"
#include "parts.h"

#define FLUSH_NS (3 * PMU_NS_PER_S)
/* How long another thread may take to act on a signal that this one has sent. */
#define DELIVERY_NS (PMU_NS_PER_S / 4)

static sem_t *flusher;
static RTE_ATOMIC(pid_t) owner; /* The process whose signals are caught. */
static RTE_ATOMIC(int) pending;
static RTE_ATOMIC(bool) released;
static HOST_THREAD volatile sig_atomic_t wants_truth;

static void on_fatal_signal(int number);

/* The plugin stands round sigaction(), and must not deceive itself. */
static sighandler_t
handler_of(int number)
{
	struct sigaction now = { .sa_handler = SIG_ERR };

	wants_truth++;
	sigaction(number, NULL, &now);
	wants_truth--;
	return now.sa_handler;
}

static bool
is_owner(void)
{
	/* Acquire: pairs with the release in host_signals_catch(), which set the semaphore. */
	return rte_atomic_load_explicit(&owner, rte_memory_order_acquire) == getpid();
}

bool
host_signal_is_pending(void)
{
	return rte_atomic_load_explicit(&pending, rte_memory_order_relaxed) != 0;
}

void
host_signal_release(void)
{
	rte_atomic_store_explicit(&released, true, rte_memory_order_relaxed);
}

static void
flush_and_die(int number)
{
	uint64_t deadline = pmu_now_ns(CLOCK_MONOTONIC) + FLUSH_NS;
	sigset_t only;

	if (is_owner()) {
		rte_atomic_store_explicit(&pending, number, rte_memory_order_relaxed);
		sem_post(flusher);
		while (!rte_atomic_load_explicit(&released, rte_memory_order_relaxed) &&
		       pmu_now_ns(CLOCK_MONOTONIC) < deadline)
			poll(NULL, 0, 1);
	}
	sigemptyset(&only);
	sigaddset(&only, number);
	signal(number, SIG_DFL);
	pthread_sigmask(SIG_UNBLOCK, &only, NULL);
	/* Not raise(), which the plugin stands round. */
	pthread_kill(pthread_self(), number);
}

static void
on_fatal_signal(int number)
{
	sighandler_t handler = handler_of(number);

	/* Otherwise a later handler of the application's is calling the one that it replaced. */
	if (handler == on_fatal_signal || handler == SIG_DFL)
		flush_and_die(number);
}

/* Returns whether the plugin's handler now stands in for the signal's default action. */
static bool
stand_in(int number)
{
	struct sigaction ours = { .sa_handler = on_fatal_signal };

	/* None of the application's handlers may run on a thread that should be dead. */
	sigfillset(&ours.sa_mask);
	if (handler_of(number) == SIG_DFL)
		sigaction(number, &ours, NULL);
	return handler_of(number) == on_fatal_signal;
}

void
host_signals_catch(sem_t *wake)
{
	/* The first process of a PID namespace is not ended by a signal that it does not handle. */
	if (getpid() == 1)
		return;
	flusher = wake;
	rte_atomic_store_explicit(&owner, getpid(), rte_memory_order_release);
	stand_in(SIGINT);
	stand_in(SIGTERM);
	stand_in(SIGHUP);
}

/* Many handlers tidy up, put the default action back, and send the signal again. */
bool
host_signalling(int number)
{
	return (number == SIGINT || number == SIGTERM || number == SIGHUP) && is_owner() &&
	       stand_in(number);
}

/*
 * The sender would have died with the thread that takes the signal, so it must not run on. But if
 * every thread blocks the signal, as for sigwait(), none takes it.
 */
void
host_signalled(void)
{
	uint64_t deadline = pmu_now_ns(CLOCK_MONOTONIC) + DELIVERY_NS;
	int saved = errno;

	while (!host_signal_is_pending() && pmu_now_ns(CLOCK_MONOTONIC) < deadline)
		poll(NULL, 0, 1);
	if (host_signal_is_pending())
		flush_and_die(rte_atomic_load_explicit(&pending, rte_memory_order_relaxed));
	errno = saved;
}

sighandler_t
host_signal_disguise(sighandler_t handler)
{
	return handler == on_fatal_signal && wants_truth == 0 ? SIG_DFL : handler;
}
