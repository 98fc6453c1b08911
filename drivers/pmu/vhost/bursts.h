/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef VHOST_BURSTS_H
#define VHOST_BURSTS_H

/* What sockets.c, which follows the guests, tells the side that measures their bursts. */

#include "queue.h"

/* The library's own limits, which it does not publish. */
#define VHOST_MAX_VIDS 1024
#define VHOST_MAX_RINGS 256

/* The application receives from odd rings, which are the guest's Tx, and sends to even ones. */
#define VHOST_RING_IS_INPUT(ring) ((ring) % 2 == 1)

/* A socket's rings. It lasts for good. */
struct vhost_rings {
	struct vhost_ring {
		RTE_ATOMIC(struct host_queue *)
		queue; /* Once it has been used, if it is measured. */
		/* Its size, or -1 while its depth may not be read. */
		RTE_ATOMIC(int) size;
	} at[VHOST_MAX_RINGS];
};

/* Find the library's functions. The function gives how many packets wait in a ring. */
bool vhost_bursts_start(uint32_t (*count_waiting)(int vid, uint16_t ring));

/* Stand round them from now on. Until then they cost the application only a jump. */
void vhost_bursts_wrap(bool is_wrapped);

/* Say whose a vid is, before its first call. NULL is for one whose calls are a port's. */
void vhost_bursts_assign(int vid, const struct vhost_rings *rings);

#endif /* VHOST_BURSTS_H */
