/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/atomic.h"
#include "cli.h"
#include "observe/tap.h"

#define FILLING_BYTES 2048

int
tap_event(struct perf_event_attr *attr, pid_t tid, int cpu)
{
	long fd;

	attr->size = sizeof(*attr);
	attr->sample_id_all = 1;
	attr->use_clockid = 1;
	attr->clockid = PMU_RING_CLOCK;
	fd = syscall(SYS_perf_event_open, attr, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
	return fd < 0 ? -errno : (int)fd;
}

static size_t
mapped_bytes(const struct pmu_ring *ring)
{
	return (size_t)(1 + ring->data_pages) * getpagesize();
}

int
tap_open(struct pmu_ring *ring, struct perf_event_attr *attr, pid_t tid, int cpu, size_t bytes)
{
	void *page;
	int error;

	/* To wake a reader, the kernel interrupts the thread. Nobody waits here, so seldom do it.
	 */
	attr->watermark = 1;
	attr->wakeup_watermark = bytes;
	*ring = (struct pmu_ring){ .sample_type = attr->sample_type,
				   .data_pages = RTE_MAX(bytes / getpagesize(), (size_t)1) };
	pmu_timebase_update(&ring->timebase);
	ring->fd = tap_event(attr, tid, cpu);
	if (ring->fd < 0)
		return ring->fd;
	/* A smaller ring is better than none when locked memory is short. */
	while ((page = mmap(NULL, mapped_bytes(ring), PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd,
			    0)) == MAP_FAILED) {
		error = errno;
		if (error != EPERM || (ring->data_pages /= 2) == 0) {
			close(ring->fd);
			return error == EPERM ? -ENOMEM : -error;
		}
	}
	ring->page = page;
	ring->joined = cli_need(malloc(RTE_MIN(mapped_bytes(ring), (size_t)PMU_RECORD_MAX_BYTES)));
	return 0;
}

void
tap_close(struct pmu_ring *ring)
{
	if (ring->page != NULL) {
		munmap(ring->page, mapped_bytes(ring));
		close(ring->fd);
		free(ring->joined);
	}
	*ring = (struct pmu_ring){ 0 };
}

bool
tap_is_filling(const struct pmu_ring *ring)
{
	return ring->page != NULL &&
	       rte_atomic_load_explicit(PMU_ATOMIC_WORD(ring->page->data_head),
					rte_memory_order_relaxed) -
			       ring->tail >
		       FILLING_BYTES;
}

/*
 * Closing a tracepoint's last event takes some 80 ms, and there are many. So the event is posted to
 * a socket along with that socket itself, which only the kernel's collector of such loops can free.
 * Since Linux 6.8 it does so in the background. If anything fails, this is a plain close.
 */
void
tap_drop(int fd)
{
	union {
		struct cmsghdr header;
		char bytes[CMSG_SPACE(2 * sizeof(int))];
	} control = { .header = { CMSG_LEN(2 * sizeof(int)), SOL_SOCKET, SCM_RIGHTS } };
	struct msghdr message = { .msg_control = &control, .msg_controllen = sizeof(control) };
	int pair[2] = { -1, -1 };

	ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
	if (socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0, pair) == 0) {
		memcpy(CMSG_DATA(&control.header), (int[]){ fd, pair[1] }, 2 * sizeof(int));
		sendmsg(pair[0], &message, MSG_DONTWAIT);
	}
	close(fd);
	close(pair[1]);
	close(pair[0]);
}
