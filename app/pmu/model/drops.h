/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef DROPS_H
#define DROPS_H

/* The intervals in which packets were dropped, and the balance of packets in and out. */

#include "model/ports.h"

#define DROP_CALLS 3

/* What one port dropped in one interval. */
struct drops {
	struct port *port;
	int64_t start, end;
	uint64_t counts[DROP_KINDS];
	uint64_t refused; /* Offers that its Tx queues did not take, which need not be drops. */
	uint64_t folded; /* If these are the sums of many intervals, how many had drops. Else 0. */
	unsigned int nb_calls;
	struct call calls[DROP_CALLS]; /* The interval's slowest. */
};

/* What a process's queues took in and sent out in one interval. */
struct traffic {
	const struct process *process;
	uint64_t received, sent;
};

/* Add one interval of so many ports. This works out DROP_UNSENT, unless the traffic is NULL. */
void drops_add(struct run *run, struct drops *const *ports, size_t count,
	       const struct traffic *traffic);

/* A stall has its cause, or has been told of late. Put it among its intervals' slowest calls. */
void drops_add_stall(struct run *run, const struct call *stall);

/* There are no more intervals, so what has not been sent by now never will be. */
void drops_settle(struct run *run);

/* After that, a slow call's whole entry, with the packets that were "missed" because of it. */
json_t *drops_call(struct run *run, const struct call *call);

/* And add "drops", "drop_intervals" and "forwarding". */
void drops_summarise(struct run *run, json_t *summary);

#endif /* DROPS_H */
