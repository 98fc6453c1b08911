/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* A recording whose disk fills up. Each case has its own process, mounts and limits. */

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <unistd.h>

#include <rte_log.h>

#include <rte_pmu_record.h>
#include <rte_pmu_region.h>

#include "sweep.h"
#include "test_pmu_common.h"

#define WAIT_MS 30000

static char filler[PATH_MAX];
static unsigned long items;
static int log_fd;

static bool
map_to_root(const char *path, unsigned int id)
{
	int fd = open(path, O_WRONLY);

	return fd >= 0 && dprintf(fd, "0 %u 1", id) > 0 && close(fd) == 0;
}

static bool
enter_namespace(void)
{
	unsigned int uid = geteuid(), gid = getegid();
	int fd;

	if (unshare(CLONE_NEWNS) == 0)
		return true;
	fd = unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 ? open("/proc/self/setgroups", O_WRONLY) :
							 -1;
	return fd >= 0 && dprintf(fd, "deny") > 0 && close(fd) == 0 &&
	       map_to_root("/proc/self/uid_map", uid) && map_to_root("/proc/self/gid_map", gid);
}

static int
mount_small_disk(void)
{
	PMU_TEST_SKIP_UNLESS(enter_namespace() &&
				     mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0 &&
				     mount("none", fault_dir, "tmpfs", 0, "size=4m") == 0,
			     "this user may not mount a tmpfs in a private namespace");
	snprintf(filler, sizeof(filler), "%s/filler", fault_dir);
	return TEST_SUCCESS;
}

static int
fill_disk(void)
{
	static const char block[4096];
	int fd = open(filler, O_WRONLY | O_CREAT, 0600);

	TEST_ASSERT(fd >= 0, "%s", strerror(errno));
	while (write(fd, block, sizeof(block)) > 0)
		continue;
	TEST_ASSERT_EQUAL(errno, ENOSPC, "%s", strerror(errno));
	return close(fd);
}

static int
start(void)
{
	log_fd = memfd_create("log", 0);
	rte_openlog_stream(fdopen(log_fd, "w"));
	PMU_TEST_OK(rte_pmu_init());
	PMU_TEST_OK(rte_pmu_add_event("page-faults"));
	PMU_TEST_OK(rte_pmu_region_register("work"));
	PMU_TEST_OK(rte_pmu_record_start(fault_dir, 10));
	return TEST_SUCCESS;
}

static int
work_until_logged(const char *words)
{
	char text[1024] = "";
	uint64_t count;

	for (unsigned int ms = 0; strstr(text, words) == NULL; ms++) {
		TEST_ASSERT(ms < WAIT_MS, "the log has only \"%s\"", text);
		rte_pmu_region_begin(0);
		usleep(1000);
		rte_pmu_region_end(0, 3);
		items += 3;
		TEST_ASSERT(pread(log_fd, text, sizeof(text) - 1, 0) >= 0, "%s", strerror(errno));
		PMU_TEST_OK(rte_pmu_try_read(0, &count));
	}
	return TEST_SUCCESS;
}

static int
ends_short(int error)
{
	struct rte_pmu_snapshot *snapshot;
	struct fault_recording found;

	PMU_TEST_STEP(work_until_logged(strerror(error)));
	PMU_TEST_FAILS(rte_pmu_record_stop(), -error, "is lost");
	PMU_TEST_OK(rte_pmu_snapshot_take(&snapshot));
	TEST_ASSERT_EQUAL(rte_pmu_snapshot_get(snapshot, 0)->items, items, "the live figures");
	found = fault_recording_take(fault_dir);
	TEST_ASSERT(found.files == 1 && found.broken_lines == 0 && !found.ended &&
			    found.items < items,
		    "%u broken lines, %lu of %lu items", found.broken_lines, found.items, items);
	return TEST_SUCCESS;
}

static int
stays_full(void)
{
	PMU_TEST_STEP(mount_small_disk());
	PMU_TEST_STEP(start());
	PMU_TEST_STEP(fill_disk());
	return ends_short(ENOSPC);
}

static int
is_cleared(void)
{
	struct fault_recording found;

	PMU_TEST_STEP(mount_small_disk());
	PMU_TEST_STEP(start());
	PMU_TEST_STEP(fill_disk());
	PMU_TEST_STEP(work_until_logged(strerror(ENOSPC)));
	unlink(filler);
	PMU_TEST_OK(rte_pmu_record_stop());
	found = fault_recording_take(fault_dir);
	TEST_ASSERT(found.broken_lines == 0 && found.ended && found.items == items,
		    "%u broken lines, %lu of %lu items", found.broken_lines, found.items, items);
	return TEST_SUCCESS;
}

static int
starts_full(void)
{
	PMU_TEST_STEP(mount_small_disk());
	PMU_TEST_STEP(fill_disk());
	PMU_TEST_OK(rte_pmu_init());
	PMU_TEST_FAILS(rte_pmu_record_start(fault_dir, 10), -ENOSPC, strerror(ENOSPC));
	TEST_ASSERT_EQUAL(fault_recording_take(fault_dir).files, 0, "an empty file is left");
	return TEST_SUCCESS;
}

static int
is_limited(void)
{
	struct rlimit limit;
	int result;

	getrlimit(RLIMIT_FSIZE, &limit);
	PMU_TEST_STEP(start());
	TEST_ASSERT_SUCCESS(setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 8192, limit.rlim_max }), "%s",
			    strerror(errno));
	result = ends_short(EFBIG);
	/* The test's own output may be going to a file. */
	setrlimit(RLIMIT_FSIZE, &limit);
	return result;
}

#define CHILD_CASE(name, fn) \
	static int name(void) \
	{ \
		return pmu_test_in_child(fn); \
	}

CHILD_CASE(a_full_disk_is_reported_and_the_application_runs_on, stays_full)
CHILD_CASE(the_recording_catches_up_once_there_is_room, is_cleared)
CHILD_CASE(a_recording_does_not_start_on_a_full_disk, starts_full)
CHILD_CASE(a_file_size_limit_is_reported_and_ends_nothing, is_limited)

static struct unit_test_suite suite = {
	.suite_name = "full disk",
	.setup = fault_dir_create,
	.teardown = fault_dir_remove,
	.unit_test_cases = {
		TEST_CASE(a_full_disk_is_reported_and_the_application_runs_on),
		TEST_CASE(the_recording_catches_up_once_there_is_room),
		TEST_CASE(a_recording_does_not_start_on_a_full_disk),
		TEST_CASE(a_file_size_limit_is_reported_and_ends_nothing),
		TEST_CASES_END(),
	},
};

static int
test_disk(void)
{
	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(pmu_disk_autotest, test_disk);
