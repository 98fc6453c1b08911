/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef ATTACH_NUMBERS_H
#define ATTACH_NUMBERS_H

/* The lcore ids of threads. Only a worker's name has its id, so the rest are worked out. */

#include "attach/threads.h"
#include "telemetry/client.h"

/*
 * An id that is not taken, or RTE_MAX_LCORE if there is none. *is_own tells whether it is the one
 * that the application uses, or only one of ours.
 */
unsigned int number_thread(struct client *client, const struct threads *threads,
			   const struct thread *thread, const bool is_taken[RTE_MAX_LCORE],
			   bool *is_own);

#endif /* ATTACH_NUMBERS_H */
