/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * A forwarder whose call stacks are known. After EAL's arguments come its steps, of which those
 * that forward take the time last given:
 *
 * - for=MS: that time, on its CPU
 * - chain: leaf < middle < outer, with burn() inlined in leaf
 * - idle: the same, with empty polls of port 1 for three quarters of the time
 * - signal: the same from a signal handler
 * - deep: the same under 300 frames
 * - clock, call: the vDSO, and a system call
 * - load=PATH: load a library, on a new thread, in place of the last
 * - library: its work()
 * - churn: load and run ./liba.so, then load ./libb.so and never run it, again and again
 * - sh=COMMAND
 *
 * Built with -DWORK=NAME, it is such a library, whose work() calls NAME.
 */

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noipa))
#endif
/* After a call, so that it is not made a jump. */
#define STAY() __asm__ volatile("" ::: "memory")

static inline __attribute__((always_inline)) void
burn(void)
{
	for (volatile int i = 0; i < 100000; i++) /* The hot line. */
		;
}

#ifdef WORK

void work(void);

static APART void
WORK(void)
{
	burn();
}

void
work(void)
{
	WORK();
	STAY();
}

#else

#include <alloca.h>
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <rte_ethdev.h>

static double leaf_ns;
static unsigned long packets;
static void *library;

static double
cpu_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

#ifdef ADDED
APART void added_later(void);
APART void
added_later(void)
{
	burn();
	burn();
}
#endif

static APART void
leaf(void)
{
	burn(); /* The call that is inlined. */
}

/* Its frame's size is known only as it runs. */
static APART void
middle(size_t size)
{
	char *room = alloca(size);

	leaf();
	__asm__ volatile("" : : "r"(room) : "memory");
}

static APART void
outer(void)
{
	double start = cpu_ns();

	middle(100);
	leaf_ns += cpu_ns() - start;
}

static APART void
idle(void)
{
	outer();
}

static APART void
handler(int number __rte_unused)
{
	outer();
	STAY();
}

static APART void
raises(void)
{
	raise(SIGUSR1);
	STAY();
}

static APART void
descend(int depth) /* NOLINT(misc-no-recursion) */
{
	if (depth > 0)
		descend(depth - 1);
	else
		outer();
	STAY();
}

static APART void
deep(void)
{
	descend(300);
}

static APART void
reads_clock(void)
{
	struct timespec now;

	for (int i = 0; i < 1000; i++)
		clock_gettime(CLOCK_MONOTONIC, &now);
}

static APART void
calls_kernel(void)
{
	for (int i = 0; i < 100; i++)
		getppid();
}

static void *
load(void *path)
{
	if (library != NULL)
		dlclose(library);
	library = dlopen(path, RTLD_NOW);
	if (library == NULL)
		rte_exit(1, "%s\n", dlerror());
	return NULL;
}

static APART void
uses_library(void)
{
	((void (*)(void))dlsym(library, "work"))();
	STAY();
}

static APART void
churn(void)
{
	char a[] = "./liba.so", b[] = "./libb.so";

	load(a);
	for (int i = 0; i < 10; i++)
		uses_library();
	load(b);
	for (int i = 0; i < 10; i++)
		leaf();
}

static APART void
forward(double ns, void (*work)(void))
{
	struct rte_mbuf *mbufs[32];
	double now, end = cpu_ns() + ns;

	while ((now = cpu_ns()) < end) {
		uint16_t count = rte_eth_rx_burst(0, 0, mbufs, RTE_DIM(mbufs));

		work();
		packets += rte_eth_tx_burst(0, 0, mbufs, count);
		for (double until = 4 * cpu_ns() - 3 * now; work == idle && cpu_ns() < until;)
			for (int i = 0; i < 5000; i++)
				rte_eth_rx_burst(1, 0, mbufs, RTE_DIM(mbufs));
	}
}

static void
start_ports(void)
{
	struct rte_mempool *pool = rte_pktmbuf_pool_create(
		"pool", 511, 0, 0, RTE_MBUF_DEFAULT_BUF_SIZE, SOCKET_ID_ANY);
	uint16_t port;

	RTE_ETH_FOREACH_DEV(port)
		if (rte_eth_dev_configure(port, 1, 1, &(struct rte_eth_conf){ 0 }) < 0 ||
		    rte_eth_rx_queue_setup(port, 0, 64, SOCKET_ID_ANY, NULL, pool) < 0 ||
		    rte_eth_tx_queue_setup(port, 0, 64, SOCKET_ID_ANY, NULL) < 0 ||
		    rte_eth_dev_start(port) < 0)
			rte_exit(1, "cannot start port %u\n", port);
}

int
main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*work)(void);
	} steps[] = { { "chain", outer },	   { "idle", idle },
		      { "signal", raises },	   { "deep", deep },
		      { "clock", reads_clock },	   { "call", calls_kernel },
		      { "library", uses_library }, { "churn", churn } };
	int used = rte_eal_init(argc, argv);
	pthread_t loader;
	double ns = 3e8;

	if (used < 0)
		return 1;
	start_ports();
	signal(SIGUSR1, handler);
	for (char **step = argv + used + 1; *step != NULL; step++) {
		char *value = strchrnul(*step, '=') + 1;

		if (strncmp(*step, "for=", value - *step) == 0)
			ns = strtod(value, NULL) * 1e6;
		if (strncmp(*step, "load=", value - *step) == 0 &&
		    pthread_create(&loader, NULL, load, value) == 0)
			pthread_join(loader, NULL);
		if (strncmp(*step, "sh=", value - *step) == 0 && system(value) != 0) /* NOLINT */
			return 1;
		for (size_t i = 0; i < RTE_DIM(steps); i++)
			if (strcmp(*step, steps[i].name) == 0)
				forward(ns, steps[i].work);
	}
	printf("leaf_ns_per_packet %.0f\n", leaf_ns / (double)RTE_MAX(packets, 1ul));
	return 0;
}

#endif
