/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Overflow by signal. */

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/atomic.h"
#include "base/error.h"
#include "counter/counter.h"

#define MAX_LISTENERS 1024

/* O_APPEND means nothing to a perf event. It tells ours from the application's descriptors. */
#define OUR_FLAGS (O_ASYNC | O_APPEND)

/* Never freed, so a handler can look at one while another thread closes its counter. */
static struct listener {
	RTE_ATOMIC(struct rte_pmu_counter *) counter;
	RTE_ATOMIC(pid_t) tid;
	RTE_ATOMIC(unsigned int) handlers; /* Those that may be using the counter. */
} listeners[MAX_LISTENERS];
static RTE_ATOMIC(unsigned int) nb_listeners;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct sigaction earlier[NSIG];

static void
pass_on(int signal, siginfo_t *info, void *context)
{
	const struct sigaction *action = &earlier[signal];

	if (action->sa_handler == SIG_IGN)
		return;
	if (action->sa_handler != SIG_DFL) {
		if (action->sa_flags & SA_SIGINFO)
			action->sa_sigaction(signal, info, context);
		else
			action->sa_handler(signal);
	} else if (signal != SIGCHLD && signal != SIGURG && signal != SIGWINCH &&
		   signal != SIGCONT) {
		/* It is blocked for now, and ends the process once this handler returns. */
		sigaction(signal, action, NULL);
		raise(signal);
	}
}

/* A notice may come after its counter has closed, so it is ours unless it can be another's. */
static bool
is_foreign(int signal, const siginfo_t *info)
{
	int flags;

	/* This is what the kernel sends when the queue of real-time signals is full. */
	if (signal == SIGIO && info->si_code == SI_KERNEL)
		return earlier[SIGIO].sa_handler != SIG_DFL;
	/* A signal with codes of its own, such as SIGCHLD, gets SI_SIGIO in place of POLL_IN. */
	if (info->si_code != SI_SIGIO && (info->si_code != POLL_IN || signal == SIGCHLD))
		return true;
	flags = fcntl(info->si_fd, F_GETFL);
	return flags >= 0 && (flags & OUR_FLAGS) == O_ASYNC &&
	       fcntl(info->si_fd, F_GETSIG) == signal;
}

/* Ordinary signals merge, so look at all of this thread's counters, whichever one sent it. */
static void
handle(int signal, siginfo_t *info, void *context)
{
	/* Acquire: pairs with the release in listener_add(), which has filled in the new one. */
	unsigned int count = rte_atomic_load_explicit(&nb_listeners, rte_memory_order_acquire);
	int saved = errno;
	pid_t tid = gettid();

	for (struct listener *listener = listeners; listener < listeners + count; listener++) {
		struct rte_pmu_counter *counter;

		if (rte_atomic_load_explicit(&listener->tid, rte_memory_order_relaxed) != tid)
			continue;
		/*
		 * We count ourselves in and then look for the counter. pmu_signal_detach() takes
		 * the counter away and then looks for handlers. In sequential order, one sees the
		 * other.
		 */
		rte_atomic_fetch_add_explicit(&listener->handlers, 1, rte_memory_order_seq_cst);
		counter = rte_atomic_load_explicit(&listener->counter, rte_memory_order_seq_cst);
		if (counter != NULL && counter->conf.signal == signal &&
		    rte_atomic_load_explicit(&listener->tid, rte_memory_order_relaxed) == tid)
			counter->overflowed(counter);
		rte_atomic_fetch_sub_explicit(&listener->handlers, 1, rte_memory_order_seq_cst);
	}
	if (is_foreign(signal, info))
		pass_on(signal, info, context);
	errno = saved;
}

static int
install(int signal)
{
	struct sigaction ours = { .sa_sigaction = handle }, now;

	if (sigaction(signal, NULL, &now) < 0)
		return -errno;
	if (now.sa_sigaction == handle)
		return 0;
	earlier[signal] = now;
	/* An application that wants its system calls interrupted by the signal keeps that. */
	ours.sa_flags =
		SA_SIGINFO | (now.sa_handler == SIG_DFL || now.sa_handler == SIG_IGN ?
				      SA_RESTART :
				      now.sa_flags & (SA_RESTART | SA_ONSTACK | SA_NOCLDSTOP));
	ours.sa_mask = now.sa_mask;
	return sigaction(signal, &ours, NULL) < 0 ? -errno : 0;
}

static int
listener_add(struct rte_pmu_counter *counter, pid_t tid)
{
	int signal = counter->conf.signal;
	struct listener *listener = listeners;

	while (listener < listeners + MAX_LISTENERS && listener->counter != NULL)
		listener++;
	if (listener == listeners + MAX_LISTENERS)
		return pmu_fail(-ENOSPC, "%s: at most %u counters can signal.", counter->event.name,
				MAX_LISTENERS);
	/* Returning from a fault's handler would run the faulting instruction again. */
	if (signal <= 0 || signal >= NSIG || signal == SIGSEGV || signal == SIGBUS ||
	    signal == SIGILL || signal == SIGFPE || signal == SIGTRAP || signal == SIGSYS ||
	    install(signal) < 0 || (signal >= SIGRTMIN && install(SIGIO) < 0))
		return pmu_fail(-EINVAL, "%s: signal %d cannot be used. Try SIGPROF or SIGRTMIN.",
				counter->event.name, signal);
	rte_atomic_store_explicit(&listener->tid, tid, rte_memory_order_relaxed);
	rte_atomic_store_explicit(&listener->counter, counter, rte_memory_order_seq_cst);
	if (listener == listeners + nb_listeners)
		rte_atomic_store_explicit(&nb_listeners, nb_listeners + 1,
					  rte_memory_order_release);
	return 0;
}

int
pmu_signal_attach(struct rte_pmu_counter *counter)
{
	pid_t tid = counter->tid;
	struct f_owner_ex owner = { F_OWNER_TID, tid };
	int fd = counter->parts[0].fd, ret;

	if (tgkill(getpid(), tid, 0) < 0)
		return pmu_fail(
			-EINVAL,
			"%s: thread %d is in another process, where the callback cannot run. "
			"Use RTE_PMU_NOTIFY_FD.",
			counter->event.name, tid);
	pthread_mutex_lock(&lock);
	ret = listener_add(counter, tid);
	pthread_mutex_unlock(&lock);
	if (ret == 0 &&
	    (fcntl(fd, F_SETOWN_EX, &owner) < 0 || fcntl(fd, F_SETSIG, counter->conf.signal) < 0 ||
	     fcntl(fd, F_SETFL, OUR_FLAGS) < 0))
		ret = pmu_fail(-EIO, "%s: cannot ask for its signal: %s.", counter->event.name,
			       strerror(errno));
	return ret;
}

void
pmu_signal_send(const struct rte_pmu_counter *counter)
{
	siginfo_t info = { .si_signo = counter->conf.signal, .si_code = SI_SIGIO };

	info.si_fd = -1;
	syscall(SYS_rt_tgsigqueueinfo, counter->opener, counter->tid, info.si_signo, &info);
}

void
pmu_signal_detach(const struct rte_pmu_counter *counter)
{
	pthread_mutex_lock(&lock);
	for (struct listener *listener = listeners; listener < listeners + nb_listeners;
	     listener++) {
		if (listener->counter != counter)
			continue;
		rte_atomic_store_explicit(&listener->counter, NULL, rte_memory_order_seq_cst);
		/* A handler on this very thread is done with the counter. */
		while (listener->tid != gettid() && counter->opener == getpid() &&
		       rte_atomic_load_explicit(&listener->handlers, rte_memory_order_seq_cst) != 0)
			usleep(1);
		rte_atomic_store_explicit(&listener->tid, 0, rte_memory_order_relaxed);
	}
	pthread_mutex_unlock(&lock);
}

static void
after_fork(void)
{
	lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

RTE_INIT(signal_init)
{
	pthread_atfork(NULL, NULL, after_fork);
}
