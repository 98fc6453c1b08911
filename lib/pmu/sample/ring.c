/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "sample/ring.h"

#define FORMAT_LOST (1u << 4) /* Linux 6.0 */

static int
open_event(struct pmu_ring *ring, const struct pmu_event *event, union pmu_attr *attr, pid_t pid,
	   int cpu)
{
	attr->perf.disabled = 1;
	attr->perf.sample_id_all = 1;
	attr->perf.use_clockid = 1;
	attr->perf.clockid = PMU_RING_CLOCK;
	attr->perf.read_format =
		PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING | FORMAT_LOST;
	ring->fd = pmu_perf_keep(pmu_perf_open(attr, pid, cpu, -1));
	if (ring->fd == -EINVAL) {
		attr->perf.read_format &= ~FORMAT_LOST;
		ring->fd = pmu_perf_keep(pmu_perf_open(attr, pid, cpu, -1));
	}
	return ring->fd < 0 ? pmu_event_refused(event, attr, 0, ring->fd) : 0;
}

int
pmu_ring_open(struct pmu_ring *ring, const struct pmu_event *event, union pmu_attr *attr, pid_t pid,
	      int cpu, size_t bytes)
{
	int ret;

	*ring = (struct pmu_ring){ .sample_type = attr->perf.sample_type,
				   .data_pages = RTE_MAX(bytes / getpagesize(), (size_t)1) };
	ret = open_event(ring, event, attr, pid, cpu);
	if (ret < 0)
		return ret;
	/* A smaller ring is better than none when locked memory is short. */
	while ((ring->page = pmu_perf_map(ring->fd, ring->data_pages)) == NULL) {
		ret = -errno;
		if (ret != -EPERM || (ring->data_pages /= 2) == 0) {
			pmu_perf_close(ring->fd);
			return pmu_event_map_refused(event, ret);
		}
	}
	pmu_timebase_update(&ring->timebase);
	ring->joined = malloc(
		RTE_MIN((size_t)ring->data_pages * getpagesize(), (size_t)PMU_RECORD_MAX_BYTES));
	if (ring->joined == NULL)
		ret = pmu_fail_nomem();
	else if (pmu_perf_ioctl(ring->fd, PERF_EVENT_IOC_ENABLE, 0) < 0)
		ret = pmu_fail(-EIO, "%s: cannot be enabled.", event->name);
	else
		return 0;
	pmu_ring_close(ring);
	return ret;
}

bool
pmu_ring_query(struct pmu_ring *ring, struct pmu_ring_times *times)
{
	struct {
		uint64_t count;
		struct pmu_ring_times times;
		uint64_t lost;
	} reply = { 0 };

	if (pmu_perf_read(ring->fd, &reply, sizeof(reply)) <= 0)
		return false;
	ring->lost = RTE_MAX(ring->lost, reply.lost);
	*times = reply.times;
	return true;
}

void
pmu_ring_disable(const struct pmu_ring *ring)
{
	pmu_perf_ioctl(ring->fd, PERF_EVENT_IOC_DISABLE, 0);
}

void
pmu_ring_abandon(struct pmu_ring *ring)
{
	if (ring->page != NULL) {
		pmu_perf_close(ring->fd);
		free(ring->joined);
	}
	*ring = (struct pmu_ring){ 0 };
}

void
pmu_ring_close(struct pmu_ring *ring)
{
	pmu_perf_unmap(ring->page, ring->data_pages);
	pmu_ring_abandon(ring);
}
