/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* What RTE_PMU_EVENTS has for sockets. Control threads and telemetry's read it, never an lcore. */

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/library.h"
#include "counter/sockets.h"
#include "rte_pmu.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct rte_pmu_sockets *own;

int
pmu_own_sockets_take(json_t *lines)
{
	int failed = 0;

	pthread_mutex_lock(&lock);
	if (own != NULL) {
		char *text = rte_pmu_sockets_take_line(own);

		failed = json_array_append_new(lines, json_string_nocheck(text));
		free(text);
	}
	pthread_mutex_unlock(&lock);
	return failed;
}

char *
pmu_own_sockets_totals(unsigned int first, size_t size, unsigned int *next)
{
	json_t *line;
	char *text;

	pthread_mutex_lock(&lock);
	line = pmu_sockets_totals(own, first, size, next);
	pthread_mutex_unlock(&lock);
	text = json_dumps(line, JSON_COMPACT | JSON_ENSURE_ASCII);
	json_decref(line);
	return text;
}

static void
replace(struct rte_pmu_sockets *sockets)
{
	pthread_mutex_lock(&lock);
	rte_pmu_sockets_close(own);
	own = sockets;
	pthread_mutex_unlock(&lock);
}

static bool
configure(void)
{
	const char *list = pmu_setting("RTE_PMU_EVENTS");
	const struct rte_pmu_socket_count *count;
	struct rte_pmu_sockets *sockets = NULL;

	/* A mistake in the list has been logged for the lcores' events. */
	if (list != NULL && rte_pmu_sockets_open(list, &sockets) == -ENOMEM)
		PMU_LOG(ERR, "RTE_PMU_EVENTS: %s", rte_pmu_last_error());
	for (unsigned int i = 0; (count = rte_pmu_sockets_read(sockets, i)) != NULL; i++)
		if (count->status < 0)
			PMU_LOG(WARNING, "RTE_PMU_EVENTS: %s", count->reason);
	replace(sockets);
	return sockets != NULL;
}

static void
stop(void)
{
	replace(NULL);
}

static void
forked(void)
{
	lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	stop();
}

PMU_MODULE(sockets, .layer = PMU_LAYER_REGION, .configure = configure, .stop = stop,
	   .forked = forked)
