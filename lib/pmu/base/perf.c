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

#include "base/perf.h"

int
pmu_perf_open(union pmu_attr *attr, pid_t pid, int cpu, int group_fd)
{
	long fd;

	/* An older kernel takes a longer attribute, provided that the excess is zero. */
	attr->perf.size = PMU_ATTR_SIZE;
	fd = syscall(SYS_perf_event_open, attr, pid, cpu, group_fd, PERF_FLAG_FD_CLOEXEC);
	return fd < 0 ? -errno : (int)fd;
}

void
pmu_perf_close(int fd)
{
	if (fd >= 0)
		close(fd);
}

ssize_t
pmu_perf_read(int fd, void *buf, size_t size)
{
	/* read() is a cancellation point, which costs more than the rest of our side of it. */
	ssize_t len = syscall(SYS_read, fd, buf, size);

	return len < 0 ? -errno : len;
}

int
pmu_perf_ioctl(int fd, unsigned long request, uintptr_t arg)
{
	return ioctl(fd, request, arg) < 0 ? -errno : 0;
}

static size_t
map_size(unsigned int data_pages)
{
	return (size_t)(1 + data_pages) * getpagesize();
}

struct perf_event_mmap_page *
pmu_perf_map(int fd, unsigned int data_pages)
{
	/* Writing tells the kernel to honour data_tail, and not to overwrite the ring. */
	int prot = data_pages > 0 ? PROT_READ | PROT_WRITE : PROT_READ;
	struct perf_event_mmap_page *page;

	page = mmap(NULL, map_size(data_pages), prot, MAP_SHARED, fd, 0);
	if (page == MAP_FAILED)
		return NULL;
	/* Take the page fault now, and not in the middle of a measurement. */
	(void)*(volatile uint32_t *)&page->lock;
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
