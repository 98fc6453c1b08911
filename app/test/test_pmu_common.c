/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <dirent.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <rte_launch.h>
#include <rte_lcore.h>

#include "test_pmu_common.h"

#define NOBODY 65534
#define CHILD_SECONDS 100

/* A newer ASan writes to the shadow of whatever passes through these two. */
#ifdef __SANITIZE_ADDRESS__
#define mmap(...) ((void *)syscall(SYS_mmap, __VA_ARGS__))
#define munmap(...) syscall(SYS_munmap, __VA_ARGS__)
#endif

/* The sanitizer's shadow pages would add faults of their own. */
__attribute__((no_sanitize("address", "thread"))) void
pmu_test_touch(unsigned int pages)
{
	size_t page = getpagesize(), size = (pages + 1) * page;
	char *memory =
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0L);

	if (memory == MAP_FAILED)
		abort();
	madvise(memory, size, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < pages; i++)
		((volatile char *)memory)[i * page] = 1;
	munmap(memory, size);
}

int
pmu_test_open(uint32_t type, uint64_t config)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = type,
		.config = config,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};
	long fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : (int)fd;
}

uint64_t
pmu_test_count(int fd)
{
	uint64_t count;

	if (read(fd, &count, sizeof(count)) != sizeof(count))
		abort();
	return count;
}

static bool
opens(uint32_t type, uint64_t config)
{
	int fd = pmu_test_open(type, config);

	return fd >= 0 && close(fd) == 0;
}

bool
pmu_test_has_perf(void)
{
	return opens(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
}

bool
pmu_test_has_pmu(void)
{
	return opens(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);
}

int
pmu_test_needs_perf(void)
{
	PMU_TEST_NEEDS_PERF();
	return TEST_SUCCESS;
}

bool
pmu_test_in_guest(void)
{
	const char *value = getenv("DPDK_PMU_GUEST");

	return value != NULL && strcmp(value, "1") == 0;
}

static FILE *
sysctl_open(const char *name, const char *mode)
{
	char path[128];

	snprintf(path, sizeof(path), "/proc/sys/kernel/%s", name);
	return fopen(path, mode);
}

int
pmu_test_sysctl(const char *name)
{
	FILE *f = sysctl_open(name, "r");
	int value;

	if (f == NULL)
		return -ENOENT;
	if (fscanf(f, "%d", &value) != 1)
		abort();
	fclose(f);
	return value;
}

int
pmu_test_sysctl_set(const char *name, int value)
{
	FILE *f = pmu_test_in_guest() ? sysctl_open(name, "w") : NULL;
	int old = pmu_test_sysctl(name);

	if (f == NULL || fprintf(f, "%d\n", value) < 0 || fclose(f) != 0)
		abort();
	return old;
}

struct job {
	int (*fn)(void *);
	void *arg;
	int result;
};

static void *
job_run(void *arg)
{
	struct job *job = arg;

	job->result = job->fn(job->arg);
	return NULL;
}

int
pmu_test_on_thread(int (*fn)(void *), void *arg)
{
	struct job job = { fn, arg, TEST_FAILED };
	pthread_t thread;

	TEST_ASSERT_SUCCESS(pthread_create(&thread, NULL, job_run, &job), "no thread");
	pthread_join(thread, NULL);
	return job.result;
}

static int
job_run_registered(void *arg)
{
	struct job *job = arg;

	TEST_ASSERT_SUCCESS(rte_thread_register(), "no lcore id");
	job_run(job);
	rte_thread_unregister();
	return job->result;
}

int
pmu_test_on_lcore(int (*fn)(void *), void *arg)
{
	unsigned int worker = rte_get_next_lcore(-1, 1, 0);
	struct job job = { fn, arg, TEST_FAILED };

	if (worker >= RTE_MAX_LCORE)
		return pmu_test_on_thread(job_run_registered, &job);
	TEST_ASSERT_SUCCESS(rte_eal_remote_launch(fn, arg, worker), "lcore %u is busy", worker);
	return rte_eal_wait_lcore(worker);
}

static int
child_run(int (*prepare)(void), int (*fn)(void))
{
	int status;
	pid_t pid;

	fflush(NULL);
	pid = fork();
	TEST_ASSERT(pid >= 0, "cannot fork");
	if (pid == 0) {
		alarm(CHILD_SECONDS);
		status = prepare != NULL ? prepare() : TEST_SUCCESS;
		if (status == TEST_SUCCESS)
			status = fn();
		fflush(NULL);
		_exit(status);
	}
	TEST_ASSERT_EQUAL(waitpid(pid, &status, 0), pid, "cannot wait");
	TEST_ASSERT(WIFEXITED(status), "the child died of signal %d", WTERMSIG(status));
	status = WEXITSTATUS(status);
	return status == TEST_SUCCESS || status == TEST_SKIPPED ? status : TEST_FAILED;
}

int
pmu_test_in_child(int (*fn)(void))
{
	return child_run(NULL, fn);
}

int
pmu_test_drop_privileges(void)
{
	if (geteuid() != 0)
		return TEST_SUCCESS;
	TEST_ASSERT(setgroups(0, NULL) == 0 && setgid(NOBODY) == 0 && setuid(NOBODY) == 0, "%s",
		    strerror(errno));
	/* Or /proc/self stays root's. */
	prctl(PR_SET_DUMPABLE, 1);
	return TEST_SUCCESS;
}

static int
start_as_user(void)
{
	PMU_TEST_STEP(pmu_test_drop_privileges());
	PMU_TEST_OK(rte_pmu_init());
	return TEST_SUCCESS;
}

int
pmu_test_as_user(int (*fn)(void))
{
	return child_run(start_as_user, fn);
}

long
pmu_test_read_calls(void)
{
	/* The kernel's count starts again in a child, and this one does not. */
	static __thread long own = -(1L << 30);
	int fd = open("/proc/thread-self/io", O_RDONLY);
	char text[512] = "";
	const char *field;

	if (fd < 0)
		return -1;
	field = read(fd, text, sizeof(text) - 1) > 0 ? strstr(text, "syscr:") : NULL;
	close(fd);
	return field != NULL ? strtol(field + strlen("syscr:"), NULL, 10) - own++ : -1;
}

unsigned int
pmu_test_descriptors(void)
{
	DIR *dir = opendir("/proc/self/fd");
	unsigned int count = 0;

	if (dir == NULL)
		abort();
	while (readdir(dir) != NULL)
		count++;
	closedir(dir);
	return count;
}

unsigned int
pmu_test_perf_mappings(void)
{
	FILE *f = fopen("/proc/self/maps", "r");
	unsigned int count = 0;
	char line[512];

	if (f == NULL)
		abort();
	while (fgets(line, sizeof(line), f) != NULL)
		count += strstr(line, "[perf_event]") != NULL;
	fclose(f);
	return count;
}

bool
pmu_test_dump_has(const char *words)
{
	char *text = NULL;
	size_t size;
	FILE *f = open_memstream(&text, &size);
	bool found;

	if (f == NULL)
		abort();
	rte_pmu_dump(f);
	fclose(f);
	found = strstr(text, words) != NULL;
	free(text);
	return found;
}
