/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <rte_cycles.h>

#include "base/atomic.h"
#include "base/descriptors.h"
#include "base/library.h"
#include "base/loan.h"
#include "base/perf.h"

#define MAX_KEPT 16384
/*
 * A check is a system call, so one that has passed is trusted for about 30 us. A far number is
 * given out again only after hundreds of lower ones, which takes far longer.
 */
#define TRUST_HZ_SHIFT 15

/* By number, modulo the size. A number stays here until its owner closes it, even once lost. */
static struct kept {
	RTE_ATOMIC(int) fd_after; /* The number plus one, or 0 if there is none. */
	uint64_t id; /* The kernel's, which no other event has. */
} kept[MAX_KEPT];

/*
 * The thread's latest check. A signal handler that comes between its two stores has made its own.
 */
static __thread __attribute__((tls_model("initial-exec"))) struct {
	int fd;
	uint64_t since;
} trusted;

static struct kept *
kept_as(int fd)
{
	struct kept *place = &kept[(unsigned int)fd % MAX_KEPT];

	/* Whoever uses a number has it from its owner, after the id was written. */
	return fd >= 0 && rte_atomic_load_explicit(&place->fd_after, rte_memory_order_relaxed) ==
				       fd + 1 ?
		       place :
		       NULL;
}

static bool
is_lost(int fd)
{
	const struct kept *place = kept_as(fd);
	uint64_t id;

	return place != NULL && (ioctl(fd, PERF_EVENT_IOC_ID, &id) < 0 || id != place->id);
}

/* Claims the number's place if that is free. */
static bool
is_taken(int fd)
{
	int none = 0;

	/* Acquire: pairs with the release in pmu_perf_close(), so the last owner has left it. */
	return !rte_atomic_compare_exchange_strong_explicit(&kept[fd % MAX_KEPT].fd_after, &none,
							    fd + 1, rte_memory_order_acquire,
							    rte_memory_order_relaxed);
}

static bool
is_kept(int fd)
{
	return kept_as(fd) != NULL;
}

static int
move_far(int fd, bool (*refuses)(int number))
{
	int copy = pmu_descriptor_copy_far(fd, refuses);

	close(fd);
	return copy;
}

int
pmu_perf_open(union pmu_attr *attr, pid_t pid, int cpu, int group_fd)
{
	long fd;

	if (pmu_library_loan() != NULL && pmu_library_loan()->forbids_perf)
		return -EPERM;
	if (is_lost(group_fd))
		return -EBADF;
	/* An older kernel takes a longer attribute, provided that the excess is zero. */
	attr->perf.size = PMU_ATTR_SIZE;
	fd = syscall(SYS_perf_event_open, attr, pid, cpu, group_fd, PERF_FLAG_FD_CLOEXEC);
	if (fd < 0)
		return -errno;
	/* The application has closed that number, and its owner must not take this for its own. */
	return is_kept((int)fd) ? move_far((int)fd, is_kept) : (int)fd;
}

int
pmu_perf_keep(int fd)
{
	uint64_t id;

	if (fd < 0 || ioctl(fd, PERF_EVENT_IOC_ID, &id) < 0)
		return fd;
	/* A program that adds its own events has allowed for them in its limit. */
	if (pmu_library_is_held() || is_taken(fd))
		fd = move_far(fd, is_taken);
	if (fd >= 0)
		kept[fd % MAX_KEPT].id = id;
	return fd;
}

void
pmu_perf_close(int fd)
{
	struct kept *place = kept_as(fd);

	if (fd >= 0 && !is_lost(fd))
		close(fd);
	/* Release: pairs with the acquire in is_taken(), after which the id is written anew. */
	if (place != NULL)
		rte_atomic_store_explicit(&place->fd_after, 0, rte_memory_order_release);
}

ssize_t
pmu_perf_read(int fd, void *buf, size_t size)
{
	uint64_t now = rte_get_tsc_cycles();
	ssize_t len;

	if (fd != trusted.fd || now - trusted.since >= rte_get_tsc_hz() >> TRUST_HZ_SHIFT) {
		if (is_lost(fd))
			return -EBADF;
		trusted.fd = fd;
		trusted.since = now;
	}
	/* read() is a cancellation point, which costs more than the rest of our side of it. */
	len = syscall(SYS_read, fd, buf, size);
	return len < 0 ? -errno : len;
}

int
pmu_perf_ioctl(int fd, unsigned long request, uintptr_t arg)
{
	if (is_lost(fd))
		return -EBADF;
	return ioctl(fd, request, arg) < 0 ? -errno : 0;
}

static size_t
map_size(unsigned int data_pages)
{
	return (size_t)(1 + data_pages) * getpagesize();
}

static struct perf_event_mmap_page *
map(int fd, unsigned int data_pages, int prot)
{
	struct perf_event_mmap_page *page;

	page = mmap(NULL, map_size(data_pages), prot, MAP_SHARED, fd, 0);
	if (page == MAP_FAILED)
		return NULL;
	/* Take the page fault now, and not in the middle of a measurement. */
	(void)*(volatile uint32_t *)&page->lock;
	return page;
}

struct perf_event_mmap_page *
pmu_perf_map(int fd, unsigned int data_pages)
{
	/* Writing tells the kernel to honour data_tail, and not to overwrite the ring. */
	return map(fd, data_pages, data_pages > 0 ? PROT_READ | PROT_WRITE : PROT_READ);
}

struct perf_event_mmap_page *
pmu_perf_map_latest(int fd, unsigned int data_pages)
{
	struct perf_event_mmap_page *page = map(fd, data_pages, PROT_READ);

	for (unsigned int i = 1; page != NULL && i <= data_pages; i++)
		(void)*(volatile char *)RTE_PTR_ADD(page, map_size(i - 1));
	return page;
}

void
pmu_perf_unmap(struct perf_event_mmap_page *page, unsigned int data_pages)
{
	if (page != NULL)
		munmap(page, map_size(data_pages));
}

int
pmu_perf_sysctl(const char *name, int fallback)
{
	char text[96];
	FILE *f;

	snprintf(text, sizeof(text), "/proc/sys/kernel/%s", name);
	f = fopen(text, "re");
	if (f == NULL)
		return fallback;
	if (fgets(text, sizeof(text), f) != NULL)
		fallback = (int)strtol(text, NULL, 10);
	fclose(f);
	return fallback;
}
