/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The descriptors that it takes to count for a thread, a process, a CPU or a socket. */

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "counter/counter.h"
#include "event/socket.h"
#include "event/variants.h"

/* In /proc/ID/stat, counted from the state. */
#define STAT_THREADS_FIELD 17
#define OPEN_TRIES 100

static int
part_add(struct rte_pmu_counter *counter, int fd, int cpu, bool same_target)
{
	struct pmu_part *parts = realloc(counter->parts, (counter->nb_parts + 1) * sizeof(*parts));

	if (parts == NULL) {
		pmu_perf_close(fd);
		return pmu_fail_nomem();
	}
	parts[counter->nb_parts++] = (struct pmu_part){ fd, cpu, same_target };
	counter->parts = parts;
	return 0;
}

static int
part_open(struct rte_pmu_counter *counter, const struct pmu_event *event, pid_t pid, int cpu,
	  bool same_target)
{
	union pmu_attr attr;
	int ret = 0;

	if (event->role == PMU_ROLE_TOPDOWN)
		return pmu_fail(-EINVAL,
				"%s: it counts only beside slots. Use rte_pmu_add_event().",
				event->name);
	pmu_event_attr(event, &attr);
	attr.perf.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	attr.perf.inherit = counter->conf.target == RTE_PMU_TARGET_PROCESS;
	if (counter->conf.notify == RTE_PMU_NOTIFY_EBB) {
		ret = pmu_ebb_prepare(counter, &attr);
	} else if (counter->conf.notify != RTE_PMU_NOTIFY_NONE) {
		attr.perf.sample_period = counter->conf.period;
		attr.perf.wakeup_events = 1;
	}
	if (ret < 0)
		return ret;
	ret = pmu_perf_open(&attr, pid, cpu, -1);
	/* A socket's may be hundreds, in an application that knows nothing of them. */
	if (counter->conf.target == RTE_PMU_TARGET_SOCKET)
		ret = pmu_perf_keep(ret);
	return ret < 0 ? pmu_event_refused(event, &attr, pid, ret) :
			 part_add(counter, ret, cpu, same_target);
}

/* Where cores differ, a thread needs a descriptor on each kind. */
static int
open_thread(struct rte_pmu_counter *counter, const struct pmu_variants *variants, pid_t tid)
{
	const struct pmu_event *event;
	unsigned int first = counter->nb_parts;
	int ret = 0;

	if (counter->conf.notify != RTE_PMU_NOTIFY_NONE) {
		ret = pmu_variants_pick_for(variants, tid, &event);
		return ret < 0 ? ret : part_open(counter, event, tid, -1, false);
	}
	for (unsigned int i = 0; ret == 0 && i < variants->count; i++)
		if (variants->at[i].error == 0)
			ret = part_open(counter, &variants->at[i].event, tid, -1,
					counter->nb_parts > first);
	return ret;
}

void
pmu_target_close(struct rte_pmu_counter *counter)
{
	while (counter->nb_parts > 0)
		pmu_perf_close(counter->parts[--counter->nb_parts].fd);
}

static bool
threads_grew(const struct pmu_dir *before, const struct pmu_dir *after)
{
	int found = 0;

	for (int i = 0; i < before->count && found < after->count; i++)
		found += strcmp(before->entries[i]->d_name, after->entries[found]->d_name) == 0;
	return found < after->count;
}

/* -EAGAIN if a thread has started meanwhile, since it may or may not have inherited the event. */
static int
open_threads(struct rte_pmu_counter *counter, const struct pmu_variants *variants)
{
	struct pmu_dir before = { 0 }, after = { 0 };
	char path[32];
	int ret;

	snprintf(path, sizeof(path), "/proc/%d/task", counter->conf.id);
	ret = pmu_dir_list(&before, path);
	for (int i = 0; ret == 0 && i < before.count; i++) {
		ret = open_thread(counter, variants,
				  (pid_t)strtol(before.entries[i]->d_name, NULL, 10));
		/* A thread that has just ended is no fault. */
		ret = ret == -ESRCH ? 0 : ret;
	}
	if (ret == 0)
		ret = pmu_dir_list(&after, path);
	if (ret == 0 && threads_grew(&before, &after))
		ret = -EAGAIN;
	pmu_dir_free(&before);
	pmu_dir_free(&after);
	return ret;
}

static int
open_process(struct rte_pmu_counter *counter, const struct pmu_variants *variants)
{
	const char *name = variants->event->name;
	int ret = -EAGAIN;

	for (unsigned int i = 0; ret == -EAGAIN && i < OPEN_TRIES; i++) {
		pmu_target_close(counter);
		ret = open_threads(counter, variants);
	}
	if (ret == -EAGAIN)
		return pmu_fail(ret, "%s: process %d keeps starting threads. Try again.", name,
				counter->conf.id);
	if (ret == 0 && counter->nb_parts == 0)
		return pmu_fail(-ESRCH, "%s: there is no process %d.", name, counter->conf.id);
	return ret;
}

static int
open_task(struct rte_pmu_counter *counter, const char *item)
{
	const struct rte_pmu_counter_conf *conf = &counter->conf;
	pid_t id = conf->target == RTE_PMU_TARGET_SELF ? gettid() : conf->id;
	struct pmu_variants *variants;
	char path[32];
	int ret;

	if (id <= 0)
		return pmu_fail(-ESRCH, "%s: there is no process or thread %d.", item, id);
	/* An open file stays with its task, even when the id is used again. */
	snprintf(path, sizeof(path), "/proc/%d/stat", id);
	counter->stat_fd = open(path, O_RDONLY | O_CLOEXEC);
	if (counter->stat_fd < 0 && errno != ENOENT)
		return pmu_file_unreadable(path, errno);
	ret = pmu_variants_create(item, &variants);
	if (ret < 0)
		return ret;
	ret = conf->target == RTE_PMU_TARGET_PROCESS ? open_process(counter, variants) :
	      conf->target == RTE_PMU_TARGET_SELF    ? open_thread(counter, variants, 0) :
						       open_thread(counter, variants, id);
	pmu_variants_free(variants);
	return ret;
}

bool
pmu_target_is_gone(const struct rte_pmu_counter *counter)
{
	char text[512];
	const char *at;
	ssize_t len;

	if (counter->stat_fd < 0)
		return false;
	len = pread(counter->stat_fd, text, sizeof(text) - 1, 0);
	if (len <= 0)
		return len < 0 && errno == ESRCH;
	text[len] = '\0';
	at = strrchr(text, ')');
	if (at == NULL || (at[2] != 'Z' && at[2] != 'X'))
		return false;
	if (counter->conf.target != RTE_PMU_TARGET_PROCESS)
		return true;
	/* A process outlives its first thread. */
	for (unsigned int field = 0; at != NULL && field <= STAT_THREADS_FIELD; field++)
		at = strchr(at + 1, ' ');
	return at == NULL || (at[1] <= '1' && at[2] == ' ');
}

/*
 * Or a negative errno, which is -ENOENT for a CPU that is offline. In another machine's tree, the
 * CPUs of a cpumask are taken to be one for each socket.
 */
static int
socket_of(int cpu, int place)
{
	uint64_t socket;
	int ret;

	if (pmu_sysfs_is_foreign() && place >= 0)
		return place;
	ret = pmu_sysfs_cpu_number(cpu, "topology/physical_package_id", &socket);
	return ret < 0 ? ret : (int)socket;
}

int
pmu_target_next_socket(const struct pmu_event *event, int after)
{
	int next = -ENOENT;
	cpu_set_t cpus;

	if (pmu_sysfs_is_foreign() && (event->pub.flags & RTE_PMU_EVENT_F_SYSTEM))
		return pmu_sysfs_cpus(event->pmu, "cpumask", &cpus) ?:
			       after + 1 < CPU_COUNT(&cpus)	    ? after + 1 :
								      -ENOENT;
	for (int cpu = (int)sysconf(_SC_NPROCESSORS_CONF); cpu-- > 0;) {
		int socket = socket_of(cpu, -1);

		if (socket < 0 && socket != -ENOENT)
			return socket;
		if (socket > after && (next < 0 || socket < next))
			next = socket;
	}
	return next;
}

/* To pass over a CPU whose socket cannot be read would make the count too low. */
static int
open_if_on_socket(struct rte_pmu_counter *counter, const struct pmu_event *event, int cpu,
		  int place, int socket)
{
	int own = socket_of(cpu, place);

	if (own < 0)
		return own == -ENOENT ? 0 : own;
	return own == socket ? part_open(counter, event, -1, cpu, false) : 0;
}

static int
open_cpus(struct rte_pmu_counter *counter, int socket)
{
	int count = (int)sysconf(_SC_NPROCESSORS_CONF), ret = 0;

	for (int cpu = 0; ret == 0 && cpu < count; cpu++)
		ret = open_if_on_socket(counter, &counter->event, cpu, -1, socket);
	if (ret == 0 && counter->nb_parts == 0)
		return pmu_fail(-ENODEV, "%s: there is no socket %d.", counter->event.name, socket);
	return ret;
}

static int
open_instance(struct rte_pmu_counter *counter, const struct pmu_desc *pmu, int socket)
{
	struct pmu_event event = counter->event;
	int ret = pmu_event_set_pmu(&event, pmu), place = 0;
	cpu_set_t cpus;

	if (ret == 0)
		ret = pmu_sysfs_cpus(pmu->name, "cpumask", &cpus);
	/* A socket with several dies has a CPU here for each. */
	for (int cpu = 0; ret == 0 && cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &cpus))
			ret = open_if_on_socket(counter, &event, cpu, place++, socket);
	return ret == -ENOENT ? -EIO : ret;
}

/*
 * These drivers put the CPU that happened to probe a device in its cpumask, wherever the device is.
 */
static bool
hides_socket(const char *stem)
{
	static const char *const stems[] = { "arm_dmc620", "smmuv3_pmcg", "ali_drw", "mrvl_ddr_pmu",
					     "ccn" };

	for (size_t i = 0; i < RTE_DIM(stems); i++)
		if (strcmp(stem, stems[i]) == 0)
			return true;
	return false;
}

static bool
has_several_sockets(void)
{
	int first = socket_of(0, -1);

	for (int cpu = (int)sysconf(_SC_NPROCESSORS_CONF) - 1; cpu > 0; cpu--) {
		int socket = socket_of(cpu, -1);

		if (socket >= 0 && socket != first)
			return true;
	}
	return false;
}

static int
open_socket(struct rte_pmu_counter *counter, int socket)
{
	const struct pmu_event *event = &counter->event;
	char name[PMU_NAME_MAX];
	struct pmu_desc *pmus;
	int count, ret;

	snprintf(name, sizeof(name), "%.*s",
		 (int)(event->all_instances ? pmu_name_stem(event->pmu) : strlen(event->pmu)),
		 event->pmu);
	if (event->all_instances && hides_socket(name) && has_several_sockets())
		return pmu_fail(-ENOTSUP,
				"%s: the kernel does not say which socket each %s is on. Name one, "
				"such as %s, and the socket of the CPU in its cpumask.",
				event->name, name, event->pmu);
	pmu_sysfs_lock();
	count = pmu_sysfs_pmus(&pmus);
	ret = RTE_MIN(count, 0);
	for (int i = 0; ret == 0 && i < count; i++)
		if (event->all_instances ? pmu_is_instance(pmus[i].name, name) :
					   strcmp(pmus[i].name, name) == 0)
			ret = open_instance(counter, &pmus[i], socket);
	pmu_sysfs_unlock();
	if (ret == 0 && counter->nb_parts == 0)
		return pmu_fail(-ENODEV, "%s: the PMU %s has no CPU on socket %d.", event->name,
				name, socket);
	return ret;
}

int
pmu_target_open(struct rte_pmu_counter *counter, const char *item)
{
	enum rte_pmu_target target = counter->conf.target;
	const struct pmu_event *event = &counter->event;
	int id = counter->conf.id;

	if (target == RTE_PMU_TARGET_CPU && (id < 0 || id >= sysconf(_SC_NPROCESSORS_CONF)))
		return pmu_fail(-ENODEV, "%s: there is no CPU %d.", event->name, id);
	if ((event->pub.flags & RTE_PMU_EVENT_F_TSC) &&
	    (target == RTE_PMU_TARGET_THREAD || target == RTE_PMU_TARGET_PROCESS))
		return pmu_fail(-EINVAL,
				"%s: it is elapsed time, which follows no task. Use task-clock.",
				event->name);
	if (event->pub.flags & RTE_PMU_EVENT_F_TSC)
		return part_add(counter, -1, -1, false);
	if (event->pub.flags & RTE_PMU_EVENT_F_SYSTEM) {
		if (target != RTE_PMU_TARGET_CPU && target != RTE_PMU_TARGET_SOCKET)
			return pmu_fail(
				-EINVAL,
				"%s: it counts for a whole socket. Use RTE_PMU_TARGET_SOCKET.",
				event->name);
		if (target == RTE_PMU_TARGET_CPU && (id = socket_of(id, -1)) < 0)
			return id == -ENOENT ? pmu_fail(-ENODEV, "%s: CPU %d is offline.",
							event->name, counter->conf.id) :
					       id;
		return open_socket(counter, id);
	}
	if (target == RTE_PMU_TARGET_SOCKET && pmu_event_is_per_cpu(event))
		return open_cpus(counter, id);
	if (target == RTE_PMU_TARGET_SOCKET)
		return pmu_fail(-EINVAL, "%s: it counts for a thread or a CPU, not for a socket.",
				event->name);
	return target == RTE_PMU_TARGET_CPU ? part_open(counter, event, -1, id, false) :
					      open_task(counter, item);
}
