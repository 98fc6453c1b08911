/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef HOST_SLOT_H
#define HOST_SLOT_H

/*
 * Keeping a wrapper in one slot of a fast-path table, such as rte_eth_fp_ops, which DPDK, the
 * driver and the application may all write to. Only the driver's own function is ever wrapped: any
 * other may lead back to the wrapper, now or later. Only a dormant plugin puts that back.
 */

#include "queue.h"

/* A burst function is not told its device, so each has wrappers of its own. The ids are octal. */
#define HOST_EACH_8(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define HOST_EACH_16(X, n) HOST_EACH_8(X, n##0) HOST_EACH_8(X, n##1)
#define HOST_EACH_32(X, n) HOST_EACH_16(X, n) HOST_EACH_8(X, n##2) HOST_EACH_8(X, n##3)
#define HOST_EACH_64(X, n) \
	HOST_EACH_32(X, n) \
	HOST_EACH_8(X, n##4) HOST_EACH_8(X, n##5) HOST_EACH_8(X, n##6) HOST_EACH_8(X, n##7)

/* Any function of a table, as the type that the engine keeps it in. */
#define HOST_AS_CALL(function) ((engine_call_t)(void (*)(void))(function))

/* Put a wrapper in a pointer that lcores may be calling, if that still has the function. */
void host_swap_function(void *place, engine_call_t own, engine_call_t wrapper);

struct host_slot {
	/* The source's, which it fills in before each start. */
	void *place; /* The function pointer in the table. */
	engine_call_t wrapper;
	struct engine_door *door; /* The wrapper's. Its call becomes the driver's function. */
	volatile engine_call_t *real; /* Or else this does, where the door has one of its own. */
	const struct host_queues *queues; /* They run while calls reach the wrapper. */
	const char *table; /* Its name. */
	char what[48]; /* For a note, as in "Port 0's Rx". */

	/* The host's. */
	enum {
		HOST_SLOT_STOPPED,
		HOST_SLOT_WRAPPED,
		HOST_SLOT_COVERED, /* Another function has taken it, and may or may not call ours.
				    */
		HOST_SLOT_CHAINED, /* It does. */
		HOST_SLOT_LOST,
	} state;
	uint64_t covered_ns, calls; /* When that was found, and the calls until then. */
};

/*
 * Those of one slot must not overlap. Each is given the driver's own function as it is now, or NULL
 * if that is not known.
 */

/* The device has started, and its queues have been made. */
void host_slot_start(struct host_slot *slot, engine_call_t own);

/*
 * Now and then. False if the driver's function is back, so that the device must have been started
 * again unseen: the source should note that, and stop and start the slot.
 */
bool host_slot_check(struct host_slot *slot, engine_call_t own);

/* The device is about to stop, or has stopped already, and the table has DPDK's stand-ins. */
void host_slot_stop(struct host_slot *slot, engine_call_t own, bool has_stopped);

/* Whether any has been started and not stopped. */
bool host_slots_are_in_use(void);

#endif /* HOST_SLOT_H */
