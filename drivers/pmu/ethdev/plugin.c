/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The plugin's life: starting, the lock round the ports, and its part of the recording. */

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <rte_cycles.h>
#include <rte_errno.h>

#include "base/thread.h"
#include "calls.h"
#include "plugin.h"

/* How often to look for ports when their calls cannot be seen: at first, and then later. */
#define EAGER_MS 1
#define EAGER_ROUNDS 3000
#define PATIENT_MS 50
/* How long a dying process waits for the last interval to be written. */
#define FLUSH_MS 5000

RTE_LOG_REGISTER(ethdev_logtype, pmu.ethdev, NOTICE);

struct pmu_functions ethdev_pmu;

/* Ports must not be asked anything while they are being changed. One call may be inside another. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static unsigned int depth;
static bool running;
static bool sees_calls;

static pthread_mutex_t notes_lock = PTHREAD_MUTEX_INITIALIZER;
static json_t *notes; /* Each is a key, with true once it has been recorded. */

static pid_t owner;
static sem_t wake;
static int fatal_signal;
static bool catches;
static bool flushed;

void
ethdev_note(const char *fmt, ...)
{
	char text[512];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	pthread_mutex_lock(&notes_lock);
	if (notes == NULL)
		notes = json_object();
	if (json_object_get(notes, text) == NULL) {
		json_object_set_new(notes, text, json_false());
		ETHDEV_LOG(WARNING, "%s", text);
	}
	pthread_mutex_unlock(&notes_lock);
}

static json_t *
new_notes(void)
{
	json_t *list = json_array(), *recorded;
	const char *text;

	pthread_mutex_lock(&notes_lock);
	json_object_foreach(notes, text, recorded) {
		if (json_is_false(recorded))
			json_array_append_new(list, json_string(text));
		json_object_set_new(notes, text, json_true());
	}
	pthread_mutex_unlock(&notes_lock);
	return list;
}

static struct timespec
in_ms(clockid_t clock, long ms)
{
	struct timespec when;

	clock_gettime(clock, &when);
	when.tv_nsec += ms * 1000000;
	when.tv_sec += when.tv_nsec / 1000000000;
	when.tv_nsec %= 1000000000;
	return when;
}

/* Starting a port can take seconds. The drops then wait for the next interval. */
static char *
interval_json(void *arg __rte_unused)
{
	struct timespec deadline = in_ms(CLOCK_REALTIME, PATIENT_MS);
	json_t *ports = NULL, *queues = ethdev_queues_json(), *all;
	char *text;

	if (pthread_mutex_timedlock(&lock, &deadline) == 0) {
		if (running && depth == 0)
			ethdev_ports_sample();
		ports = ethdev_ports_json();
		pthread_mutex_unlock(&lock);
	}
	all = json_pack("{so* so* so*}", "ports", ports, "queues", queues, "notes", new_notes());
	text = json_dumps(all, JSON_COMPACT);
	json_decref(all);
	return text;
}

/* The application sees errno and rte_errno as DPDK left them. */
static void
quietly(void (*work)(void))
{
	int saved = errno, saved_rte = rte_errno;

	if (running)
		work();
	errno = saved;
	rte_errno = saved_rte;
}

static void
before(void)
{
	pthread_mutex_lock(&lock);
	if (depth++ == 0) {
		quietly(ethdev_span_break);
		quietly(ethdev_ports_sample);
	}
}

static void
after(void)
{
	if (--depth == 0) {
		quietly(ethdev_ports_follow);
		quietly(ethdev_span_break);
	}
	pthread_mutex_unlock(&lock);
}

static void
finish(void)
{
	before();
	running = false;
	after();
}

static int
port_destroyed(uint16_t port, enum rte_eth_event_type type __rte_unused, void *arg __rte_unused,
	       void *result __rte_unused)
{
	pthread_mutex_lock(&lock);
	ethdev_port_gone(port);
	pthread_mutex_unlock(&lock);
	return 0;
}

static void
die_of(int number)
{
	signal(number, SIG_DFL);
	/* Not kill(), which the plugin stands round. */
	sigqueue(getpid(), number, (union sigval){ 0 });
}

/* One Ctrl-C can come twice, from the terminal and a parent. Only a later one cuts it short. */
static void
on_fatal_signal(int number)
{
	static time_t patience_ends;
	time_t first = 0, now = in_ms(CLOCK_MONOTONIC, 0).tv_sec;

	__atomic_compare_exchange_n(&patience_ends, &first, now + FLUSH_MS / 1000, false,
				    __ATOMIC_RELAXED, __ATOMIC_RELAXED);
	if (getpid() != owner || (first != 0 && now > first))
		die_of(number);
	__atomic_store_n(&fatal_signal, number, __ATOMIC_RELAXED);
	sem_post(&wake);
}

/* Many handlers tidy up, put the default action back, and send the signal again. */
static void
signalling(int number)
{
	struct sigaction now;

	if (!__atomic_load_n(&catches, __ATOMIC_ACQUIRE) || getpid() != owner ||
	    (number != SIGINT && number != SIGTERM && number != SIGHUP) ||
	    sigaction(number, NULL, &now) < 0 || now.sa_handler != SIG_DFL)
		return;
	signal(number, on_fatal_signal);
	on_fatal_signal(number);
	for (unsigned int ms = 0; ms < FLUSH_MS && !__atomic_load_n(&flushed, __ATOMIC_ACQUIRE);
	     ms++)
		poll(NULL, 0, 1);
	signal(number, SIG_DFL);
}

/* Only those that would end the process on the spot, and so lose the last interval. */
static void
catch_fatal_signals(void)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };
	const struct sigaction ours = { .sa_handler = on_fatal_signal, .sa_flags = SA_RESTART };
	struct sigaction now;

	__atomic_store_n(&catches, true, __ATOMIC_RELEASE);
	for (size_t i = 0; i < RTE_DIM(numbers); i++)
		if (sigaction(numbers[i], NULL, &now) == 0 && now.sa_handler == SIG_DFL)
			sigaction(numbers[i], &ours, NULL);
}

/* A secondary process's ports are started by the primary. */
static bool
must_poll(void)
{
	return !sees_calls || rte_eal_process_type() == RTE_PROC_SECONDARY;
}

static pmu_thread_result_t
watch(void *arg __rte_unused)
{
	bool polls = must_poll();

	rte_thread_unregister();
	for (unsigned int round = 0; __atomic_load_n(&fatal_signal, __ATOMIC_RELAXED) == 0;
	     round += round < EAGER_ROUNDS) {
		struct timespec next =
			in_ms(CLOCK_MONOTONIC,
			      round < EAGER_ROUNDS && !sees_calls ? EAGER_MS : PATIENT_MS);

		if (!polls) {
			sem_wait(&wake);
		} else if (sem_clockwait(&wake, CLOCK_MONOTONIC, &next) < 0) {
			pthread_mutex_lock(&lock);
			quietly(ethdev_ports_poll);
			pthread_mutex_unlock(&lock);
		}
	}
	ethdev_pmu.record_stop();
	__atomic_store_n(&flushed, true, __ATOMIC_RELEASE);
	die_of(fatal_signal);
	return 0;
}

static void
after_fork(void)
{
	lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
	notes_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	running = false;
}

static void
begin(void)
{
	const struct pmu_functions *functions = pmu_functions_find();
	const char *flush = secure_getenv("RTE_PMU_FLUSH_ON_SIGNAL");
	bool flushes = flush != NULL && strcmp(flush, "1") == 0;

	if (functions == NULL || owner != 0)
		return;
	ethdev_pmu = *functions;
	if (ethdev_pmu.init() < 0 ||
	    ethdev_pmu.record_add_source("ethdev", interval_json, NULL) < 0) {
		ETHDEV_LOG(ERR, "ports are not measured: %s", ethdev_pmu.last_error());
		return;
	}
	owner = getpid();
	pthread_atfork(NULL, NULL, after_fork);
	sem_init(&wake, 0, 0);
	if (!sees_calls)
		ethdev_note("The plugin was loaded by -d, so it finds ports only after they have "
			    "started, and may have missed their first packets. "
			    "LD_PRELOAD misses none.");
	rte_eth_dev_callback_register(RTE_ETH_ALL, RTE_ETH_EVENT_DESTROY, port_destroyed, NULL);
	rte_lcore_callback_register("pmu.ethdev", NULL, ethdev_lcore_leaves, NULL);
	before();
	running = true;
	after();
	if (!must_poll() && !flushes)
		return;
	if (pmu_control_thread_create(&(pthread_t){ 0 }, "dpdk-pmu-eth", watch, NULL) != 0)
		ethdev_note("The plugin could not start its thread, and may miss ports that start "
			    "later.");
	else if (flushes)
		catch_fatal_signals();
}

static void
start(void)
{
	sees_calls = true;
	begin();
}

/* EAL has no hook for the end of its start-up. The library needs nothing after its clock. */
static void *
wait_for_eal(void *arg)
{
	while (rte_get_tsc_hz() == 0)
		usleep(EAGER_MS * 1000);
	begin();
	return arg;
}

static void
start_late(void)
{
	pthread_t thread;
	sigset_t mask;

	pmu_signals_block(&mask);
	if (pthread_create(&thread, NULL, wait_for_eal, NULL) == 0)
		pthread_detach(thread);
	else
		ETHDEV_LOG(ERR, "ports are not measured: the plugin could not start its thread.");
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

const struct ethdev_hooks dpdk_pmu_ethdev_hooks = { start, start_late, before,
						    after, finish,     signalling };
