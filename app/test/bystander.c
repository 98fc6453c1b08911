/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * An application with nothing of ours in it, to be observed from outside. It obeys the words on its
 * input, and answers each with the packets and CPU time of its pollers, by its own count.
 */

#include <inttypes.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include <rte_ethdev.h>

#define BURST 32
#define TOUCHED_PAGES 500
#define NEED(condition) ((condition) ? (void)0 : rte_exit(99, "failed: %s\n", #condition))

enum order {
	POLL,
	RETURN,
	NAP,
	TOUCH,
	HANG
};

/* The worker has port 0, and the thread that registers, or the main one, port 1. */
static struct poller {
	uint16_t port;
	_Atomic int order;
	_Atomic uint64_t packets, cpu_ns;
} pollers[2] = { { 0 }, { 1 } };

static pthread_mutex_t held = PTHREAD_MUTEX_INITIALIZER;
static pthread_t registered;

/* A macro, since samples in an inline function are that function's. */
#define SPIN(turns) \
	for (uint64_t value = 1, left = (turns); left > 0; left--, value *= value + 3) \
	__asm__ volatile("" : "+r"(value))

static __attribute__((noipa)) void
three_parts(void)
{
	SPIN(9000);
}

static __attribute__((noipa)) void
one_part(void)
{
	SPIN(3000);
}

static void
touch(void)
{
	size_t size = (size_t)TOUCHED_PAGES * getpagesize();
	char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	NEED(pages != MAP_FAILED && madvise(pages, size, MADV_NOHUGEPAGE) == 0);
	memset(pages, 1, size);
}

static uint64_t
cpu_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static int
poll_port(void *arg)
{
	struct poller *poller = arg;
	struct rte_mbuf *packets[BURST];
	uint64_t began = cpu_ns();

	for (int order; (order = poller->order) != RETURN;) {
		uint16_t count = rte_eth_rx_burst(poller->port, 0, packets, BURST);

		three_parts();
		one_part();
		rte_pktmbuf_free_bulk(packets, count);
		poller->packets += count;
		if (order == POLL)
			continue;
		if (order == NAP)
			usleep(150000);
		if (order == TOUCH)
			touch();
		poller->order = POLL;
		if (order == HANG)
			pthread_mutex_lock(&held);
	}
	poller->cpu_ns += cpu_ns() - began;
	poller->order = POLL;
	return 0;
}

static void *
register_and_poll(void *arg)
{
	pthread_setname_np(pthread_self(), "my poller");
	NEED(rte_thread_register() == 0);
	poll_port(arg);
	rte_thread_unregister();
	return NULL;
}

static void
order(struct poller *poller, enum order what)
{
	poller->order = what;
	while (poller->order != POLL)
		usleep(1000);
}

static void
obey(const char *word)
{
	static const char *const orders[] = {
		[RETURN] = "return", [NAP] = "nap", [TOUCH] = "touch", [HANG] = "hang"
	};

	for (unsigned int i = RETURN; i < RTE_DIM(orders); i++)
		if (strcmp(word, orders[i]) == 0)
			order(&pollers[0], i);
	if (strcmp(word, "return") == 0)
		rte_eal_mp_wait_lcore();
	if (strcmp(word, "launch") == 0)
		NEED(rte_eal_remote_launch(poll_port, &pollers[0], rte_get_next_lcore(-1, 1, 0)) ==
		     0);
	if (strcmp(word, "register") == 0)
		NEED(pthread_create(&registered, NULL, register_and_poll, &pollers[1]) == 0);
	if (strcmp(word, "leave") == 0) {
		order(&pollers[1], RETURN);
		pthread_join(registered, NULL);
	}
	if (strcmp(word, "reset") == 0)
		NEED(rte_eth_stats_reset(0) == 0);
}

int
main(int argc, char **argv)
{
	struct rte_mempool *pool;
	char word[32] = "";

	NEED(rte_eal_init(argc, argv) >= 0);
	pool = rte_pktmbuf_pool_create("pool", 1023, 0, 0, RTE_MBUF_DEFAULT_BUF_SIZE,
				       SOCKET_ID_ANY);
	for (unsigned int port = 0; port < RTE_DIM(pollers); port++) {
		NEED(rte_eth_dev_configure(port, 1, 0, &(struct rte_eth_conf){ 0 }) == 0);
		NEED(rte_eth_rx_queue_setup(port, 0, 128, SOCKET_ID_ANY, NULL, pool) == 0);
		NEED(rte_eth_dev_start(port) == 0);
	}
	pthread_mutex_lock(&held);
	do {
		obey(word);
		printf("%" PRIu64 " %" PRIu64 "\n", pollers[0].packets + pollers[1].packets,
		       pollers[0].cpu_ns + pollers[1].cpu_ns);
		fflush(stdout);
		if (strcmp(word, "poll") == 0)
			poll_port(&pollers[1]);
	} while (scanf("%31s", word) == 1);
	_exit(0);
}
