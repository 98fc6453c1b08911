/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef ETHDEV_MEMPOOLS_H
#define ETHDEV_MEMPOOLS_H

/* How near each mempool comes to running out. */

#include <jansson.h>

/* Count each pool's free objects. The caller must keep EAL's memory from going meanwhile. */
void ethdev_mempools_look(void);

/* The least that each had since the last call, or NULL if none was looked at. */
json_t *ethdev_mempools_json(void);

#endif /* ETHDEV_MEMPOOLS_H */
