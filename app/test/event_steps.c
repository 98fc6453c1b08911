/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* One lcore on a software event device. Each argument is a step. It prints what it moved. */

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <rte_cycles.h>
#include <rte_event_eth_tx_adapter.h>

#include "event_device.h"

#define NEED(condition) ((condition) ? (void)0 : rte_exit(99, "failed: %s\n", #condition))
#define BURST 8
#define WORK_US 20

static int service;
static unsigned long made, dequeued, enqueued, refused, dequeues;

/* The timeout is in microseconds, and is waited out on the CPU. */
static event_dequeue_burst_t own_dequeue;

static uint16_t
dequeue_late(void *port, struct rte_event *events, uint16_t room, uint64_t timeout)
{
	if (timeout > 0)
		rte_delay_us_block((unsigned int)timeout);
	return own_dequeue(port, events, room, 0);
}

static uint16_t
refuse(void *port __rte_unused, struct rte_event *events __rte_unused, uint16_t count __rte_unused)
{
	return 0;
}

/* No software driver waits, or has a Tx adapter of its own. These go beneath the plugin. */
static void
change_driver(void)
{
	own_dequeue = EVENT_DRIVERS(dequeue_burst);
	EVENT_DRIVERS(dequeue_burst) = dequeue_late;
	EVENT_DRIVERS(txa_enqueue) = EVENT_DRIVERS(txa_enqueue_same_dest) = refuse;
}

static void
take(struct rte_event *events, uint16_t count, uint64_t timeout)
{
	rte_service_run_iter_on_app_lcore(service, 1);
	for (uint16_t got = 0, more; got < count; got += more, dequeued += more, dequeues++) {
		more = rte_event_dequeue_burst(0, 0, events + got, count - got, timeout);
		if (more == 0)
			rte_service_run_iter_on_app_lcore(service, 1);
	}
}

static void
set_operation(struct rte_event *events, uint16_t count, uint8_t operation)
{
	for (uint16_t i = 0; i < count; i++)
		events[i].op = operation;
}

/* Port 1 makes the events, and port 0 forwards them and then lets them go. */
static void
pass(uint16_t count, uint64_t timeout, unsigned int work_us)
{
	struct rte_event events[BURST] = { 0 };

	set_operation(events, count, RTE_EVENT_OP_NEW);
	made += rte_event_enqueue_new_burst(0, 1, events, count);
	take(events, count, timeout);
	rte_delay_us_block(work_us);
	set_operation(events, count, RTE_EVENT_OP_FORWARD);
	enqueued += rte_event_enqueue_forward_burst(0, 0, events, count);
	take(events, count, timeout);
	rte_delay_us_block(work_us);
	set_operation(events, count, RTE_EVENT_OP_RELEASE);
	enqueued += rte_event_enqueue_burst(0, 0, events, count);
}

static void
step(const char *word)
{
	struct rte_event events[BURST] = { 0 };

	if (strcmp(word, "start") == 0) {
		NEED(rte_event_dev_start(0) == 0);
	} else if (strcmp(word, "stop") == 0) {
		rte_event_dev_stop(0);
	} else if (strcmp(word, "remove") == 0) {
		NEED(rte_event_dev_close(0) == 0 &&
		     rte_eal_hotplug_remove("vdev", "event_sw0") == 0);
	} else if (strcmp(word, "bursts") == 0 || strcmp(word, "singles") == 0) {
		for (unsigned int round = 0; round < 5000; round++)
			pass(word[0] == 'b' ? BURST : 1, 0, 0);
	} else if (strcmp(word, "adapter") == 0) {
		for (uint8_t flags = 0; flags < 2; flags++, refused += BURST)
			NEED(rte_event_eth_tx_adapter_enqueue(0, 0, events, BURST, flags) == 0);
	} else if (strcmp(word, "waits") == 0) {
		for (unsigned int round = 0; round < 50; round++)
			pass(BURST, 2000, WORK_US);
	} else if (strcmp(word, "long_wait") == 0) {
		pass(BURST, 0, 0);
		NEED(rte_event_dequeue_burst(0, 0, events, BURST, 900000) == 0);
		dequeues++;
	} else {
		NEED(strcmp(word, "nap") == 0);
		usleep(700000);
	}
}

int
main(int argc, char **argv)
{
	int used = rte_eal_init(argc, argv);

	NEED(used >= 0 && (service = event_device_set_up(2)) >= 0);
	change_driver();
	for (int i = used + 1; i < argc; i++)
		step(argv[i]);
	printf("made %lu\ndequeued %lu\nenqueued %lu\nrefused %lu\ndequeues %lu\n", made, dequeued,
	       enqueued, refused, dequeues);
	return rte_eal_cleanup();
}
