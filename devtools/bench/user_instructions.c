/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Count a thread's user instructions until SIGTERM, with nothing of the product's. */

#include <inttypes.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

int
main(int argc, char **argv)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_HARDWARE,
					.size = sizeof(attr),
					.config = PERF_COUNT_HW_INSTRUCTIONS,
					.pinned = 1,
					.exclude_kernel = 1,
					.exclude_hv = 1 };
	sigset_t ending;
	uint64_t count;
	int fd, number;

	if (argc != 2)
		return EXIT_FAILURE;
	sigemptyset(&ending);
	sigaddset(&ending, SIGTERM);
	sigprocmask(SIG_BLOCK, &ending, NULL);
	fd = (int)syscall(SYS_perf_event_open, &attr, strtol(argv[1], NULL, 10), -1, -1, 0);
	if (fd < 0 || puts("counting") < 0 || fflush(stdout) != 0 ||
	    sigwait(&ending, &number) != 0 || read(fd, &count, sizeof(count)) != sizeof(count))
		return EXIT_FAILURE;
	printf("instructions %" PRIu64 "\n", count);
	return EXIT_SUCCESS;
}
