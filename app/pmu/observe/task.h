/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef OBSERVE_TASK_H
#define OBSERVE_TASK_H

/* What /proc tells of another process's thread, and of the CPUs. To read it disturbs neither. */

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct task {
	pid_t pid, tid;
};

/* One of its files, or "" if that cannot be read. Returns the text. */
char *task_file(struct task task, const char *name, char *text, size_t size);

/* The same for one that is read often. The descriptor starts as 0, and is the caller's to close. */
char *task_file_again(struct task task, const char *name, int *fd, char *text, size_t size);

struct task_status {
	char name[16];
	char state; /* 0 if it has gone. */
	uint64_t kernel_ns, faults;
	unsigned int cpu; /* Its latest. */
};

struct task_status task_status(struct task task);

/* The signal that has stopped a process, or 0 if that is not known. */
int process_stop_signal(pid_t pid);

struct task_schedule {
	uint64_t waited_ns; /* For a CPU, up to the last time that it got one. */
	uint64_t turns;
	uint64_t ran_ns; /* Up to its latest tick or switch. */
};

struct task_schedule task_schedule(struct task task);

/* The first of those, with a descriptor as for task_file_again(). */
uint64_t task_waited_ns(struct task task, int *fd);

struct task_sleep {
	int64_t call; /* -1 if it is in none. */
	uint64_t sp, pc;
};

/* False if it is running, or this user may not know. */
bool task_sleep(struct task task, struct task_sleep *sleep);

bool task_is_frozen(struct task task);
bool task_is_in_epoll(struct task task);
bool task_is_traced(struct task task);

/* A CPU's time as the timer has sampled it, in steps of CPU_TIME_STEP_NS. */
#define CPU_TIME_STEP_NS 10000000
struct cpu_times {
	uint64_t kernel_ns, interrupt_ns, stolen_ns;
};

void cpu_times_read(struct cpu_times times[CPU_SETSIZE]);

/* Those whose timer may stop while a task runs. */
void cpus_without_tick(cpu_set_t *cpus);

#endif /* OBSERVE_TASK_H */
