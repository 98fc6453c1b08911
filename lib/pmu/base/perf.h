/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_PERF_H
#define PMU_PERF_H

/* The perf system calls and the sysctls that govern them. Failures are a negative errno. */

#include <linux/perf_event.h>
#include <stdint.h>
#include <sys/types.h>

/* The attribute as of Linux 6.3, whose last word, config3, older headers lack. */
#define PMU_ATTR_SIZE 136
#define PMU_ATTR_CONFIG3 16

union pmu_attr {
	struct perf_event_attr perf;
	uint64_t words[PMU_ATTR_SIZE / 8];
};

int pmu_perf_open(union pmu_attr *attr, pid_t pid, int cpu, int group_fd);

/*
 * Take over the result of an open, for an event whose descriptor the application never sees.
 * Returns the number to use in its place. If the application closes that, the functions here fail
 * with -EBADF, whatever has the number by then. See descriptors.h.
 */
int pmu_perf_keep(int fd);

void pmu_perf_close(int fd);
ssize_t pmu_perf_read(int fd, void *buf, size_t size);
int pmu_perf_ioctl(int fd, unsigned long request, uintptr_t arg);

/* Map the user page, and a ring of data_pages after it. NULL, with errno, on failure. */
struct perf_event_mmap_page *pmu_perf_map(int fd, unsigned int data_pages);

/* The same for a ring that is only read. The kernel writes over its oldest records. */
struct perf_event_mmap_page *pmu_perf_map_latest(int fd, unsigned int data_pages);
void pmu_perf_unmap(struct perf_event_mmap_page *page, unsigned int data_pages);

/* The value of kernel.NAME, or the fallback if it cannot be read. */
int pmu_perf_sysctl(const char *name, int fallback);

#endif /* PMU_PERF_H */
