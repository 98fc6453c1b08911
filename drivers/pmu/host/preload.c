/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * What LD_PRELOAD or EAL's -d loads. It needs nothing but the C library, and brings in the rest
 * only once the right DPDK is starting. So it does nothing to a shell script.
 */

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <rte_eal.h>

#include "base/atomic.h"
#include "base/thread.h"
#include "loader.h"
#include "tell.h"

typedef uint64_t (*get_hz_t)(void);

static RTE_ATOMIC(const struct host_hooks *) loaded_hooks;
static RTE_ATOMIC(bool) has_met_eal;
static struct host_jump *jumps;
static get_hz_t get_hz; /* rte_get_tsc_hz(), if the program had it from its start. */

static const struct host_hooks *
hooks(void)
{
	/* Acquire: pairs with the release in meet_eal(), after which the core may be called. */
	return rte_atomic_load_explicit(&loaded_hooks, rte_memory_order_acquire);
}

/* Returns true the first time, if the core could be loaded. */
static bool
meet_eal(void)
{
	if (rte_atomic_exchange_explicit(&has_met_eal, true, rte_memory_order_relaxed))
		return false;
	rte_atomic_store_explicit(&loaded_hooks, loader_load_core(), rte_memory_order_release);
	return hooks() != NULL;
}

static void *
real(RTE_ATOMIC(void *) * known, const char *name)
{
	void *function = rte_atomic_load_explicit(known, rte_memory_order_relaxed);

	if (function == NULL) {
		function = loader_find(name);
		rte_atomic_store_explicit(known, function, rte_memory_order_relaxed);
	}
	return function;
}

#define REAL(name) ((__typeof__(name) *)real(&real_##name, #name))
#define CALL_REAL(name, arguments) (REAL(name) != NULL ? REAL(name) arguments : -ENOSYS)

static RTE_ATOMIC(void *) real_pthread_setaffinity_np;
static RTE_ATOMIC(void *) real_rte_eal_cleanup;
static RTE_ATOMIC(void *) real_rte_eal_init;
static RTE_ATOMIC(void *) real_sigaction;
static RTE_ATOMIC(void *) real_signal;

int
rte_eal_init(int argc, char **argv)
{
	int ret;

	meet_eal();
	ret = CALL_REAL(rte_eal_init, (argc, argv));
	if (ret >= 0 && hooks() != NULL)
		hooks()->start(true, jumps);
	return ret;
}

int
rte_eal_cleanup(void)
{
	if (hooks() != NULL)
		hooks()->finish();
	return CALL_REAL(rte_eal_cleanup, ());
}

#define HOST_CALL(source, name, parameters, arguments, kind, subject) \
	static RTE_ATOMIC(void *) real_##name; \
	int name parameters \
	{ \
		int ret; \
		HOST_CALL_AROUND(hooks(), source, kind, subject, \
				 ret = CALL_REAL(name, arguments)); \
		return ret; \
	}

#define HOST_CALL_VOID(source, name, parameters, arguments, kind, subject) \
	static RTE_ATOMIC(void *) real_##name; \
	void name parameters \
	{ \
		HOST_CALL_AROUND(hooks(), source, kind, subject, \
				 if (REAL(name) != NULL) REAL(name) arguments); \
	}

#define HOST_CALL_JUMP(source, name, parameters, arguments) \
	static RTE_ATOMIC(void *) real_##name; \
	HOST_JUMP_DEFINE(jumps, name, name, parameters, arguments, real(&real_##name, #name))

#include "source_calls.h"

/*
 * The way in when no call into DPDK can be interposed, as in a static program. EAL pins its main
 * lcore straight after it has timed its clock, and before it starts an lcore or probes a device.
 * By then DPDK's constructors have run, and a daemon has forked. No thread of ours has had to wait.
 */
int
pthread_setaffinity_np(pthread_t thread, size_t size, const cpu_set_t *cpus)
{
	int ret = REAL(pthread_setaffinity_np)(thread, size, cpus), saved = errno;
	get_hz_t get = get_hz;

	if (rte_atomic_load_explicit(&has_met_eal, rte_memory_order_relaxed))
		return ret;
	/*
	 * Looking takes the loader's lock, under which a new thread's maker may be waiting for it.
	 */
	if (get == NULL && gettid() == getpid())
		get = loader_find_from(__builtin_return_address(0), "rte_get_tsc_hz");
	if (get != NULL && get() != 0 && meet_eal())
		hooks()->start(false, NULL);
	errno = saved;
	return ret;
}

int
kill(pid_t pid, int number)
{
	bool is_fatal = hooks() != NULL && pid == getpid() && hooks()->signalling(number);
	int ret = (int)syscall(SYS_kill, pid, number);

	if (is_fatal)
		hooks()->signalled();
	return ret;
}

int
raise(int number)
{
	int error;

	if (hooks() != NULL)
		hooks()->signalling(number);
	error = pthread_kill(pthread_self(), number);
	if (error != 0)
		errno = error;
	return error != 0 ? -1 : 0;
}

int
sigaction(int number, const struct sigaction *new, struct sigaction *old)
{
	int ret = REAL(sigaction)(number, new, old);

	if (ret == 0 && old != NULL && hooks() != NULL)
		old->sa_handler = hooks()->disguise(old->sa_handler);
	return ret;
}

sighandler_t
signal(int number, sighandler_t handler)
{
	sighandler_t old = REAL(signal)(number, handler);

	return hooks() != NULL ? hooks()->disguise(old) : old;
}

/* Under -d nothing is interposed, and EAL has no hook for the end of its start-up. */
static void *
wait_for_eal(void *arg)
{
	while (get_hz() == 0)
		usleep(1000);
	hooks()->start(false, NULL);
	return arg;
}

static void
start_under_d(void)
{
	pthread_t thread;
	sigset_t mask;

	get_hz = loader_find("rte_get_tsc_hz");
	if (get_hz == NULL || !meet_eal())
		return;
	pmu_signals_block(&mask);
	if (pthread_create(&thread, NULL, wait_for_eal, NULL) == 0)
		pthread_detach(thread);
	else
		host_tell("%s is not measured: the plugin could not start its thread.",
			  program_invocation_short_name);
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

/* Only this file has it, so it is in the global scope just when the file was preloaded. */
const char dpdk_pmu_ethdev_preloaded = 1;

static __attribute__((constructor)) void
loaded(void)
{
	loader_init();
	/* Now, since they may be called where dlsym() may not, as in a signal handler. */
	(void)REAL(pthread_setaffinity_np);
	(void)REAL(sigaction);
	(void)REAL(signal);
	if (dlsym(dlopen(NULL, RTLD_LAZY), "dpdk_pmu_ethdev_preloaded") != NULL)
		get_hz = dlsym(RTLD_DEFAULT, "rte_get_tsc_hz");
	else
		start_under_d();
	dlerror();
}
