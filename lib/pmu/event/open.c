/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* What the kernel is given for an event, and what its refusals mean. */

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "base/error.h"
#include "base/proc.h"
#include "event/event.h"
#include "event/isolation.h"

void
pmu_event_attr(const struct pmu_event *event, union pmu_attr *attr)
{
	uint32_t levels = event->pub.flags & PMU_LEVELS;

	memset(attr, 0, sizeof(*attr));
	attr->perf.type = event->pub.type;
	attr->perf.config = event->pub.config[0];
	attr->perf.config1 = event->pub.config[1];
	attr->perf.config2 = event->pub.config[2];
	attr->words[PMU_ATTR_CONFIG3] = event->pub.config[3];
	attr->perf.disabled = 1;
	/* Many PMUs refuse any exclusion, so both levels means none at all. */
	attr->perf.exclude_user = levels == RTE_PMU_EVENT_F_KERNEL;
	attr->perf.exclude_kernel = levels == RTE_PMU_EVENT_F_USER;
	attr->perf.exclude_hv = levels != PMU_LEVELS;
}

static bool
opens(union pmu_attr attr, pid_t pid, int cpu)
{
	int fd = pmu_perf_open(&attr, pid, cpu, -1);

	pmu_perf_close(fd);
	return fd >= 0;
}

static bool
has_core_pmu(void)
{
	int cores;

	pmu_sysfs_lock();
	cores = pmu_sysfs_nb_cores();
	pmu_sysfs_unlock();
	return cores != 0;
}

int
pmu_event_no_pmu(const char *name)
{
	char flags[4096];

	pmu_proc_field("/proc/cpuinfo", "flags", flags, sizeof(flags));
	return pmu_fail(-ENODEV,
			"%s: this %smachine has no hardware PMU. A virtual machine gets one from "
			"its host (\"qemu -cpu host,pmu=on\", or an instance type with a vPMU). "
			"Software events and tsc work without it.",
			name, strstr(flags, "hypervisor") != NULL ? "virtual " : "");
}

const char *
pmu_watchdog_blame(void)
{
	static const char *const texts[] = {
		[PMU_WATCHDOG_NOT_HERE] = "",
		[PMU_WATCHDOG_NOT_EVERYWHERE] =
			"The NMI watchdog holds one on this CPU: use a CPU outside "
			"kernel.watchdog_cpumask, or run \"sysctl kernel.nmi_watchdog=0\". ",
		[PMU_WATCHDOG_EVERYWHERE] = "The NMI watchdog holds one: "
					    "run \"sysctl kernel.nmi_watchdog=0\" to free it. ",
	};

	return texts[pmu_watchdog()];
}

int
pmu_event_no_room(const struct pmu_event *event, unsigned int in_use)
{
	return pmu_fail(-ENOSPC,
			"%s: no counter is free for it beside the group's %u hardware events. %s"
			"Use fewer events, or stop any other program that holds counters.",
			event->name, in_use, pmu_watchdog_blame());
}

int
pmu_event_too_many(const struct pmu_event *event, unsigned int in_use, int leader_fd)
{
	/* This one can go on any general counter, of the kind of core that the group is for. */
	uint64_t kind =
		event->pub.type == PERF_TYPE_HARDWARE || event->pub.type == PERF_TYPE_HW_CACHE ?
			event->pub.config[0] >> 32 :
			event->pub.type;
	union pmu_attr anywhere;
	int fd;

	pmu_event_attr(event, &anywhere);
	anywhere.perf.type = PERF_TYPE_HARDWARE;
	anywhere.perf.config = PERF_COUNT_HW_BRANCH_MISSES | (event->hybrid ? kind << 32 : 0);
	anywhere.perf.config1 = anywhere.perf.config2 = anywhere.words[PMU_ATTR_CONFIG3] = 0;
	fd = pmu_perf_open(&anywhere, 0, -1, leader_fd);
	pmu_perf_close(fd);
	if (fd >= 0)
		return pmu_fail(-ENOSPC,
				"%s: it can use only some of the counters, and the group's other "
				"events need those. Count it in another run, or in place of one "
				"like it.",
				event->name);
	return pmu_fail(
		-ENOSPC,
		"%s: no counter is free for it beside the group's %u hardware events, which "
		"fill the PMU. Use fewer events.",
		event->name, in_use);
}

static unsigned long long
soft_limit(int resource)
{
	struct rlimit limit = { 0 };

	getrlimit(resource, &limit);
	return limit.rlim_cur;
}

int
pmu_event_map_refused(const struct pmu_event *event, int err)
{
	if (err != -EPERM)
		return pmu_fail(-ENOMEM, "%s: cannot map its perf page: %s.", event->name,
				strerror(-err));
	return pmu_fail(
		-ENOMEM,
		"%s: locked memory has run out (RLIMIT_MEMLOCK is %llu KiB, "
		"kernel.perf_event_mlock_kb is %d). "
		"Run \"ulimit -l unlimited\", or \"sysctl kernel.perf_event_mlock_kb=4096\".",
		event->name, soft_limit(RLIMIT_MEMLOCK) / 1024,
		pmu_perf_sysctl("perf_event_mlock_kb", 0));
}

static bool
is_filtered(void)
{
	char mode[8];

	return strcmp(pmu_proc_field("/proc/self/status", "Seccomp", mode, sizeof(mode)), "2") == 0;
}

static int
not_permitted(const struct pmu_event *event, const union pmu_attr *attr, pid_t pid, int err)
{
	const union pmu_attr least = { .perf = { .type = PERF_TYPE_SOFTWARE,
						 .config = PERF_COUNT_SW_DUMMY,
						 .disabled = 1,
						 .exclude_kernel = 1 } };
	int paranoid = pmu_perf_sysctl("perf_event_paranoid", 2);
	int needed = pid < 0 ? 0 : attr->perf.exclude_kernel ? 2 : 1;
	bool nothing_opens = !opens(least, 0, -1);

	/* The paranoid level refuses with EACCES, and a filter mostly with EPERM or ENOSYS. */
	if (nothing_opens && is_filtered() && (err != -EACCES || paranoid <= 2))
		return pmu_fail(
			-EACCES,
			"%s: a seccomp filter blocks perf_event_open. In a container, use "
			"\"docker run --cap-add PERFMON\" or a profile that allows the call; "
			"under systemd, add \"SystemCallFilter=perf_event_open\".",
			event->name);
	if (err == -ENOSYS)
		return pmu_fail(-ENODEV, "%s: this kernel was built without CONFIG_PERF_EVENTS.",
				event->name);
	if (paranoid > needed)
		return pmu_fail(
			-EACCES,
			"%s: counting %sis not permitted (kernel.perf_event_paranoid is %d). "
			"Run \"sysctl kernel.perf_event_paranoid=%d\", or give the program %s.",
			event->name,
			needed == 0 ? "a whole CPU " :
			needed == 1 ? "in the kernel " :
				      "",
			paranoid, needed, paranoid > 2 ? "CAP_SYS_ADMIN" : "CAP_PERFMON");
	if (pid > 0 && !nothing_opens)
		return pmu_fail(
			-EACCES,
			"%s: this user may not watch process %d. Run as its owner, or give the "
			"program CAP_PERFMON.",
			event->name, pid);
	return pmu_fail(
		-EACCES,
		"%s: not permitted, though kernel.perf_event_paranoid (%d) allows it. Give the "
		"program CAP_PERFMON, and check the SELinux or AppArmor policy.",
		event->name, paranoid);
}

/* The kernel has one errno for many faults, so find the fault by leaving things out. */
static int
not_supported(const struct pmu_event *event, const union pmu_attr *attr, pid_t pid, int err)
{
	union pmu_attr plain = *attr;
	int cpu = pid < 0 ? sched_getcpu() : -1;

	if ((event->pub.flags & RTE_PMU_EVENT_F_CORE) && !has_core_pmu())
		return pmu_event_no_pmu(event->name);
	plain.perf.sample_period = 0;
	plain.perf.sample_type = 0;
	if (attr->perf.sample_period != 0 && opens(plain, pid, cpu))
		return pmu_fail(
			-ENOTSUP,
			"%s: the PMU %s cannot interrupt on overflow, or not with this period. "
			"cpu-clock can, on any machine.",
			event->name, event->pmu);
	plain.perf.exclude_user = plain.perf.exclude_kernel = plain.perf.exclude_hv = 0;
	if (attr->perf.exclude_hv && opens(plain, pid, cpu))
		return pmu_fail(-ENODEV,
				"%s: the PMU %s cannot tell user space from the kernel. Add :uk to "
				"count both.",
				event->name, event->pmu);
	if (err == -E2BIG)
		return pmu_fail(-ENODEV, "%s: config3 needs Linux 6.3 or later.", event->name);
	return pmu_fail(-ENODEV,
			"%s: the PMU %s does not have this event (%s). "
			"\"dpdk-pmu list\" shows what it has.",
			event->name, event->pmu, strerror(-err));
}

int
pmu_event_refused(const struct pmu_event *event, const union pmu_attr *attr, pid_t pid, int err)
{
	switch (err) {
	case -EACCES:
	case -EPERM:
	case -ENOSYS:
		return not_permitted(event, attr, pid, err);
	case -EMFILE:
		return pmu_fail(
			err,
			"%s: out of file descriptors (RLIMIT_NOFILE is %llu). Each lcore needs "
			"one for each event, and most are left to the application. "
			"Raise the limit with \"ulimit -n\".",
			event->name, soft_limit(RLIMIT_NOFILE));
	case -ENFILE:
		return pmu_fail(-EMFILE, "%s: the system is out of files. Raise fs.file-max.",
				event->name);
	case -ENOMEM:
		return pmu_fail(err, "%s: the kernel is out of memory.", event->name);
	case -ESRCH:
		return pmu_fail(err, "%s: there is no process or thread %d.", event->name, pid);
	case -EBUSY:
	case -ENOSPC:
		return pmu_event_no_room(event, 0);
	default:
		return not_supported(event, attr, pid, err);
	}
}

int
pmu_event_check_period(const struct pmu_event *event, uint64_t period)
{
	if (period == 0 || period > INT64_MAX)
		return pmu_fail(-EINVAL, "%s: the period must be from 1 to 2^63 - 1.", event->name);
	if (event->role != PMU_ROLE_PLAIN ||
	    (event->pub.flags &
	     (RTE_PMU_EVENT_F_TSC | RTE_PMU_EVENT_F_SYSTEM | RTE_PMU_EVENT_F_GAUGE)))
		return pmu_fail(
			-ENOTSUP,
			"%s: it cannot interrupt on overflow. cpu-clock can, on any machine.",
			event->name);
	return 0;
}

int
pmu_event_probe(const struct pmu_event *event)
{
	pid_t pid = event->pub.flags & RTE_PMU_EVENT_F_SYSTEM ? -1 : 0;
	int cpu = -1, fd, leader = -1;
	union pmu_attr attr;
	cpu_set_t cpus;

	if (event->pub.flags & RTE_PMU_EVENT_F_TSC)
		return 0;
	if (pid < 0 && pmu_sysfs_cpus(event->pmu, "cpumask", &cpus) == 0)
		for (cpu = 0; cpu < CPU_SETSIZE - 1 && !CPU_ISSET(cpu, &cpus);)
			cpu++;
	pmu_event_attr(event, &attr);
	if (event->role == PMU_ROLE_TOPDOWN) {
		union pmu_attr slots = attr;

		slots.perf.config = PMU_INTEL_SLOTS;
		leader = pmu_perf_open(&slots, pid, cpu, -1);
	}
	fd = pmu_perf_open(&attr, pid, cpu, RTE_MAX(leader, -1));
	pmu_perf_close(fd);
	pmu_perf_close(leader);
	return fd < 0 ? pmu_event_refused(event, &attr, pid, fd) : 0;
}
