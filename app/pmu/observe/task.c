/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <rte_common.h>

#include "base/text.h"
#include "observe/task.h"

/* The fields of stat, as proc(5) numbers them. */
enum {
	FIELD_STATE = 3,
	FIELD_MINFLT = 10,
	FIELD_STIME = 15,
	FIELD_CPU = 39,
	FIELD_EXIT_CODE = 52
};

static char *
read_text(const char *path, char *text, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? 0 : read(fd, text, size - 1);

	text[length < 0 ? 0 : length] = '\0';
	if (fd >= 0)
		close(fd);
	return text;
}

char *
task_file(struct task task, const char *name, char *text, size_t size)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", task.pid, task.tid, name);
	return read_text(path, text, size);
}

char *
task_file_again(struct task task, const char *name, int *fd, char *text, size_t size)
{
	char path[64];
	ssize_t length;

	if (*fd <= 0) {
		snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", task.pid, task.tid, name);
		*fd = open(path, O_RDONLY | O_CLOEXEC);
	}
	length = pread(*fd, text, size - 1, 0);
	text[length < 0 ? 0 : length] = '\0';
	return text;
}

/* Up to so many numbers with blanks between. Returns how many there were. */
static unsigned int
numbers_in(const char *text, uint64_t *numbers, unsigned int most)
{
	unsigned int count = 0;

	for (char *end; count < most; text = end, count++) {
		numbers[count] = strtoull(text, &end, 0);
		if (end == text)
			break;
	}
	return count;
}

static struct task_status
parse_status(const char *text, uint64_t fields[FIELD_EXIT_CODE + 1])
{
	/* A name may have blanks and brackets of its own. */
	const char *name = strchr(text, '('), *end = strrchr(text, ')');
	struct task_status status = { 0 };

	memset(fields, 0, (FIELD_EXIT_CODE + 1) * sizeof(*fields));
	if (name == NULL || end == NULL || strlen(end) < sizeof(") R"))
		return status;
	snprintf(status.name, sizeof(status.name), "%.*s", (int)(end - name - 1), name + 1);
	status.state = end[2];
	numbers_in(end + 3, fields + FIELD_STATE + 1, FIELD_EXIT_CODE - FIELD_STATE);
	status.kernel_ns = fields[FIELD_STIME] * CPU_TIME_STEP_NS;
	status.faults = fields[FIELD_MINFLT];
	status.cpu = fields[FIELD_CPU] % CPU_SETSIZE;
	return status;
}

uint64_t
task_waited_ns(struct task task, int *fd)
{
	uint64_t fields[2] = { 0 };
	char text[96];

	numbers_in(task_file_again(task, "schedstat", fd, text, sizeof(text)), fields,
		   RTE_DIM(fields));
	return fields[1];
}

struct task_status
task_status(struct task task)
{
	uint64_t fields[FIELD_EXIT_CODE + 1];
	char text[1024];

	return parse_status(task_file(task, "stat", text, sizeof(text)), fields);
}

int
process_stop_signal(pid_t pid)
{
	uint64_t fields[FIELD_EXIT_CODE + 1];
	char path[32], text[1024];

	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	parse_status(read_text(path, text, sizeof(text)), fields);
	return fields[FIELD_EXIT_CODE] & 0x7f;
}

struct task_schedule
task_schedule(struct task task)
{
	uint64_t fields[3] = { 0 };
	char text[96];

	numbers_in(task_file(task, "schedstat", text, sizeof(text)), fields, RTE_DIM(fields));
	return (struct task_schedule){ fields[1], fields[2], fields[0] };
}

bool
task_sleep(struct task task, struct task_sleep *sleep)
{
	uint64_t fields[9];
	char text[256];
	/* A call's six arguments come between its number and the two registers. */
	unsigned int count =
		numbers_in(task_file(task, "syscall", text, sizeof(text)), fields, RTE_DIM(fields));

	if (count >= 3)
		*sleep = (struct task_sleep){ fields[0], fields[count - 2], fields[count - 1] };
	return count >= 3;
}

/* Whether the kernel's function that it sleeps in has one of these in its name. */
static bool
sleeps_in(struct task task, const char *const *places)
{
	char text[128];

	task_file(task, "wchan", text, sizeof(text));
	for (; *places != NULL; places++)
		if (strstr(text, *places) != NULL)
			return true;
	return false;
}

bool
task_is_frozen(struct task task)
{
	/* Where each version of cgroups holds a task. The last has the second inlined. */
	static const char *const places[] = { "refrigerator", "do_freezer_trap", "get_signal",
					      NULL };

	return sleeps_in(task, places);
}

bool
task_is_in_epoll(struct task task)
{
	static const char *const places[] = { "ep_poll", "epoll", NULL };

	return sleeps_in(task, places);
}

bool
task_is_traced(struct task task)
{
	char text[512];
	const char *line = strstr(task_file(task, "status", text, sizeof(text)), "\nTracerPid:\t");

	return line != NULL && line[strlen("\nTracerPid:\t")] != '0';
}

void
cpu_times_read(struct cpu_times times[CPU_SETSIZE])
{
	enum {
		CPU,
		USER,
		NICE,
		SYSTEM,
		IDLE,
		IOWAIT,
		IRQ,
		SOFTIRQ,
		STEAL,
		FIELDS
	};
	FILE *file = fopen("/proc/stat", "re");
	uint64_t fields[FIELDS];
	char line[256];

	while (file != NULL && fgets(line, sizeof(line), file) != NULL &&
	       strncmp(line, "cpu", 3) == 0)
		if (line[3] != ' ' && numbers_in(line + 3, fields, FIELDS) == FIELDS &&
		    fields[CPU] < CPU_SETSIZE)
			times[fields[CPU]] = (struct cpu_times){
				fields[SYSTEM] * CPU_TIME_STEP_NS,
				(fields[IRQ] + fields[SOFTIRQ]) * CPU_TIME_STEP_NS,
				fields[STEAL] * CPU_TIME_STEP_NS,
			};
	if (file != NULL)
		fclose(file);
}

void
cpus_without_tick(cpu_set_t *cpus)
{
	char text[4096];
	const char *at = read_text("/sys/devices/system/cpu/nohz_full", text, sizeof(text));
	uint64_t first, last;

	CPU_ZERO(cpus);
	text[strcspn(text, "\n")] = '\0';
	while (*at != '\0' && (at = pmu_parse_range(at, &first, &last)) != NULL)
		for (; first <= last && first < CPU_SETSIZE; first++)
			CPU_SET(first, cpus);
}
