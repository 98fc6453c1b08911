/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <rte_common.h>

#include "base/descriptors.h"

/* The kernel's table is as long as the highest number, and each fork copies it. */
#define FAR ((rlim_t)4096)

int
pmu_descriptor_copy_far(int fd, bool (*refuses)(int number))
{
	struct rlimit limit = { 0 };
	rlim_t top_quarter;
	int copy;

	/* There is no going beyond it: EAL has raised it to the hard limit. */
	getrlimit(RLIMIT_NOFILE, &limit);
	top_quarter = limit.rlim_cur - limit.rlim_cur / 4;
	/* The original has the lowest number that was free, which shows how many are in use. */
	if ((rlim_t)fd >= top_quarter)
		return -EMFILE;
	for (int least = (int)RTE_MIN(top_quarter, FAR);
	     (copy = fcntl(fd, F_DUPFD_CLOEXEC, least)) >= 0 && refuses != NULL && refuses(copy);
	     least = copy + 1)
		close(copy);
	return copy >= 0 ? copy : -EMFILE;
}
