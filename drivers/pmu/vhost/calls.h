/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef VHOST_CALLS_H
#define VHOST_CALLS_H

/*
 * No table leads to these, so the source takes their place. See struct host_jump. Each narrow
 * argument is declared as it lies in its register, and so is handed on with no instruction.
 */

#ifdef HOST_CALL
/* clang-format off */
HOST_CALL_JUMP(vhost, rte_vhost_driver_callback_register, (const char *path, const void *ops),
	       (path, ops))
HOST_CALL_JUMP(vhost, rte_vhost_dequeue_burst,
	       (int vid, unsigned int ring, void *pool, void **packets, unsigned int room),
	       (vid, ring, pool, packets, room))
HOST_CALL_JUMP(vhost, rte_vhost_enqueue_burst,
	       (int vid, unsigned int ring, void **packets, unsigned int count),
	       (vid, ring, packets, count))
HOST_CALL_JUMP(vhost, rte_vhost_async_try_dequeue_burst,
	       (int vid, unsigned int ring, void *pool, void **packets, unsigned int room,
		int *in_flight, int dma, unsigned int channel),
	       (vid, ring, pool, packets, room, in_flight, dma, channel))
HOST_CALL_JUMP(vhost, rte_vhost_submit_enqueue_burst,
	       (int vid, unsigned int ring, void **packets, unsigned int count, int dma,
		unsigned int channel),
	       (vid, ring, packets, count, dma, channel))
/* clang-format on */
#endif

#endif /* VHOST_CALLS_H */
