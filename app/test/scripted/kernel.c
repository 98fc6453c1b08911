/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <rte_common.h>

#include "base/perf.h"
#include "kernel.h"

#define FIRST_FD 10000
#define SLOTS 0x0400
#define SLOTS_REGISTER (1u << 30 | 3)
#define METRICS_REGISTER (1u << 29)
#define GARBAGE UINT64_C(0x3f1f0f4177)
#define NS_PER_UNIT 1000
#define CONFIG1_LONG 0x1
#define CONSTRAINED_COUNTERS 4

struct event {
	struct perf_event_attr attr;
	struct event *leader, *next; /* The group, in the order of opening. */
	struct perf_event_mmap_page *page;
	bool is_closed; /* Only its mapping keeps it. */
	const void *thread;
	bool enabled, active, error;
	int cpu; /* -1 for a thread's event. */
	uint32_t reg;
	uint64_t count, count_at_start, time_enabled, time_running;
	int64_t start;
	/* Of slots. */
	bool has_metrics, ran_alone;
	uint64_t since_reset, stale; /* In units. */
};

struct kernel kernel;

static struct event events[1100];
static unsigned int nb_events, switches;
static __thread struct {
	unsigned int first, last;
} cpus;

#define FOREACH_MEMBER(member, leader) \
	for (struct event *member = (leader); member != NULL; member = member->next)
#define FOREACH_OWN(own) \
	for (struct event *own = events; own < events + nb_events; own++) \
		if (own->thread == &cpus)

static void __rte_noreturn
misuse(const char *what)
{
	fprintf(stderr, "the scripted kernel: %s\n", what);
	abort();
}

static struct event *
event_of(int fd)
{
	if ((unsigned int)(fd - FIRST_FD) >= nb_events || events[fd - FIRST_FD].thread == NULL)
		misuse("a descriptor that is not open was used");
	return &events[fd - FIRST_FD];
}

static bool
is_hardware(const struct event *event)
{
	return event->attr.type != PERF_TYPE_SOFTWARE && event->cpu < 0;
}

static bool
is_atom(const struct event *event)
{
	return event->attr.type == KERNEL_TYPE_ATOM || event->attr.config >> 32 == KERNEL_TYPE_ATOM;
}

static bool
is_slots(const struct event *event)
{
	return event->attr.type == PERF_TYPE_RAW && event->attr.config == SLOTS;
}

static bool
is_metric(const struct event *event)
{
	return event->attr.type == PERF_TYPE_RAW && (event->attr.config & ~0x700ull) == 0x8000;
}

static bool
needs_counter(const struct event *event)
{
	return is_hardware(event) && !is_slots(event) && !is_metric(event);
}

static unsigned int
counters_of(const struct event *event)
{
	return needs_counter(event) << (kernel.chains && (event->attr.config1 & CONFIG1_LONG));
}

/* As Ice Lake's memory events, which fit only the first counters. */
static bool
is_constrained(const struct event *event)
{
	return event->attr.type == PERF_TYPE_RAW && (event->attr.config & 0xf0) == 0xd0;
}

static bool
counts_work(const struct event *event)
{
	if (is_hardware(event))
		return kernel.filtered == 0 || event->attr.config != kernel.filtered;
	return !kernel.raised_only && event->attr.config != PERF_COUNT_SW_CONTEXT_SWITCHES;
}

static void
page_update(const struct event *event)
{
	struct perf_event_mmap_page *page = event->page;

	if (page == NULL)
		return;
	page->lock += 2;
	page->pmc_width = kernel.width;
	page->cap_user_rdpmc = is_hardware(event) && !kernel.no_rdpmc;
	page->index =
		event->active && page->cap_user_rdpmc && !kernel.hide_index ? event->reg + 1 : 0;
	page->offset = page->index != 0 ? event->count_at_start - event->start : event->count;
}

static void
counter_load(struct event *event)
{
	event->count_at_start = event->count;
	event->start = kernel.reload;
	page_update(event);
}

static void
group_out(struct event *leader)
{
	/*
	 * Slots that has ever run without a metric keeps its saved value, while its metrics zero
	 * the registers. The next update then takes that value off.
	 */
	if (leader->active && leader->has_metrics && leader->ran_alone)
		leader->stale = leader->since_reset;
	leader->since_reset = 0;
	FOREACH_MEMBER(member, leader)
	{
		bool was_active = member->active;

		member->active = false;
		if (was_active && is_hardware(member))
			page_update(member);
	}
}

static void
group_in(struct event *leader)
{
	bool watched = kernel.first_tickless == 0 || cpus.first < kernel.first_tickless;
	unsigned int used = kernel.taken + (kernel.watchdog && watched), wanted = 0;

	if (!leader->enabled || leader->error || leader->active)
		return;
	FOREACH_OWN(other)
	used += other->active * counters_of(other);
	FOREACH_MEMBER(member, leader)
	{
		if (is_hardware(member) && is_atom(member) != (cpus.first >= KERNEL_FIRST_ATOM_CPU))
			return;
		wanted += member->enabled * counters_of(member);
	}
	if (wanted > 0 && used + wanted > kernel.counters) {
		leader->error = leader->attr.pinned;
		return;
	}
	leader->ran_alone |= !leader->has_metrics;
	FOREACH_MEMBER(member, leader)
	{
		if (!member->enabled)
			continue;
		member->active = true;
		member->reg = is_slots(member) ? SLOTS_REGISTER : METRICS_REGISTER;
		if (needs_counter(member))
			member->reg = kernel.first_register + (switches + used++) % kernel.counters;
		counter_load(member);
	}
}

static void
flexible_groups(void (*move)(struct event *leader))
{
	FOREACH_OWN(event)
	if (event->leader == event && !event->attr.pinned && needs_counter(event))
		move(event);
}

/* A pinned group takes its counters from those that are not. */
static void
group_enable(struct event *leader)
{
	if (leader->attr.pinned)
		flexible_groups(group_out);
	group_in(leader);
	flexible_groups(group_in);
}

void
kernel_raise(uint64_t config, uint64_t count)
{
	FOREACH_OWN(event)
	if (event->active && !is_hardware(event) && event->attr.config == config)
		event->count += count;
}

void
kernel_switch(void)
{
	switches++;
	kernel_raise(PERF_COUNT_SW_CONTEXT_SWITCHES, 1);
	FOREACH_OWN(event)
	if (event->leader == event)
		group_out(event);
	FOREACH_OWN(event)
	if (event->leader == event)
		group_enable(event);
}

void
kernel_overflow(uint64_t config)
{
	FOREACH_OWN(event)
	if (event->active && is_hardware(event) && event->attr.config == config)
		counter_load(event);
}

uint64_t
kernel_rate(uint64_t config, bool on_atom)
{
	return (config & 0xffff) + 100 * on_atom;
}

static uint64_t
rate_of(const struct event *event)
{
	return kernel.rate != NULL ? kernel.rate(&event->attr) :
				     kernel_rate(event->attr.config, is_atom(event));
}

void
kernel_work(uint64_t units)
{
	FOREACH_OWN(event)
	{
		uint64_t stale = is_slots(event) || is_metric(event) ? event->leader->stale : 0;

		event->time_enabled += event->enabled && !event->error ? units * NS_PER_UNIT : 0;
		event->time_running += event->active ? units * NS_PER_UNIT : 0;
		if (event->active && event->cpu >= 0)
			event->count += units * KERNEL_SYSTEM_RATE(event->attr.type, event->cpu);
		else if (event->active && kernel.rate != NULL)
			event->count += units * kernel.rate(&event->attr);
		else if (event->active && counts_work(event))
			event->count += (units - RTE_MIN(units, stale)) * rate_of(event);
	}
	FOREACH_OWN(event)
	{
		event->since_reset += units;
		event->stale -= RTE_MIN(units, event->stale);
	}
}

void
kernel_set_cpus(unsigned int first, unsigned int last)
{
	cpus.first = first;
	cpus.last = last;
	kernel_switch();
}

int __wrap_sched_getaffinity(pid_t pid, size_t size, cpu_set_t *set);
int __wrap_sched_setaffinity(pid_t pid, size_t size, const cpu_set_t *set);

int
__wrap_sched_getaffinity(pid_t pid __rte_unused, size_t size, cpu_set_t *set)
{
	CPU_ZERO_S(size, set);
	for (unsigned int cpu = cpus.first; cpu <= cpus.last; cpu++)
		CPU_SET_S(cpu, size, set);
	return 0;
}

/* The set must have no holes. */
int
__wrap_sched_setaffinity(pid_t pid __rte_unused, size_t size, const cpu_set_t *set)
{
	unsigned int first = 0;

	while (!CPU_ISSET_S(first, size, set))
		first++;
	kernel_set_cpus(first, first + CPU_COUNT_S(size, set) - 1);
	return 0;
}

/* The upper half of a 32-bit counter is left dirty, as it is on Arm. */
static uint64_t
register_value(uint32_t reg)
{
	uint64_t mask = UINT64_MAX >> (64 - kernel.width), value = GARBAGE;

	FOREACH_OWN(event)
	if (event->active && event->reg == reg &&
	    (needs_counter(event) || (is_slots(event) && !event->has_metrics)))
		value = event->start + event->count - event->count_at_start;
	return (value & mask) | (kernel.width == 32 ? GARBAGE << 32 : 0);
}

static void
complete_rdpmc(int number, siginfo_t *info, void *context)
{
	greg_t *regs = ((ucontext_t *)context)->uc_mcontext.gregs;

	if (info->si_code != SI_KERNEL || memcmp((void *)regs[REG_RIP], "\x0f\x33", 2) != 0) {
		signal(number, SIG_DFL);
		return;
	}
	if (kernel.no_rdpmc)
		misuse("rdpmc is not allowed");
	kernel.rdpmcs++;
	kernel.last_register = register_value(regs[REG_RCX]);
	regs[REG_RAX] = (uint32_t)kernel.last_register;
	regs[REG_RDX] = kernel.last_register >> 32;
	regs[REG_RIP] += 2;
}

bool
kernel_reset(void)
{
	const struct sigaction action = { .sa_sigaction = complete_rdpmc, .sa_flags = SA_SIGINFO };
	const struct kernel usual = { .counters = 4,
				      .width = 48,
				      .reload = -(INT64_C(1) << 31),
				      .max_descriptors = RTE_DIM(events) };
	bool faults;

	kernel_set_arm64(false);
	kernel = usual;
	nb_events = switches = cpus.first = cpus.last = 0;
	sigaction(SIGSEGV, &action, NULL);
	__asm__ volatile("rdpmc" : : "c"(0) : "rax", "rdx", "memory");
	faults = kernel.rdpmcs == 1;
	kernel = usual;
	return faults;
}

/* As x86 does, against a PMU that nobody else uses. */
static bool
may_join(struct event *leader, const struct event *event)
{
	unsigned int wanted = needs_counter(event), constrained = is_constrained(event);

	if (is_metric(event) && (leader == NULL || !is_slots(leader)))
		return false;
	FOREACH_MEMBER(member, leader)
	{
		if (event->attr.pinned || (is_slots(event) && is_slots(member)) ||
		    (is_hardware(event) && is_hardware(member) &&
		     is_atom(event) != is_atom(member)))
			return false;
		wanted += needs_counter(member);
		constrained += is_constrained(member);
	}
	return wanted <= kernel.counters && constrained <= CONSTRAINED_COUNTERS;
}

/* The first hardware event moves its group to the PMU, and each member starts as it was opened. */
static void
join(struct event *leader, struct event *event)
{
	bool moves = is_hardware(event);
	struct event *last = leader;

	FOREACH_MEMBER(member, leader)
	{
		moves &= !is_hardware(member);
		last = member;
	}
	FOREACH_MEMBER(member, moves ? leader : NULL)
	{
		member->active = false;
		member->enabled = !member->attr.disabled;
	}
	last->next = event;
	leader->has_metrics |= is_metric(event);
}

int
pmu_perf_open(union pmu_attr *attr, pid_t pid, int cpu, int group_fd)
{
	struct event *leader = group_fd < 0 ? NULL : event_of(group_fd), *event = events;
	/* Another thread is asleep, so its events never run. */
	const void *thread = pid <= 0 || pid == gettid() ? (const void *)&cpus : events;
	const struct event wanted = { .attr = attr->perf, .thread = thread, .cpu = cpu };

	if ((pid < 0) != (cpu >= 0))
		misuse("only events of a thread or of a CPU are scripted");
	kernel.opens++;
	if (kernel.descriptors >= kernel.max_descriptors)
		return -EMFILE;
	if (attr->perf.sample_period != 0 && !kernel.interrupts && !attr->perf.context_switch)
		return -EOPNOTSUPP;
	/* As on Skylake, only some events can be precise. */
	if (attr->perf.precise_ip != 0 && !is_constrained(&wanted))
		return -EINVAL;
	if (!may_join(leader, &wanted))
		return -EINVAL;
	while (event < events + nb_events && event->thread != NULL)
		event++;
	nb_events += event == events + nb_events;
	*event = wanted;
	event->leader = leader != NULL ? leader : event;
	event->enabled = !attr->perf.disabled;
	if (leader != NULL)
		join(leader, event);
	else if (event->enabled)
		group_enable(event);
	kernel.descriptors++;
	return FIRST_FD + (int)(event - events);
}

int
pmu_perf_keep(int fd)
{
	return fd;
}

void
pmu_perf_close(int fd)
{
	struct event *event = fd < 0 ? NULL : event_of(fd);

	if (event == NULL)
		return;
	kernel.descriptors--;
	/* A mapping keeps an event. The library relies on that only to see its switches. */
	if (event->page != NULL && event->attr.type == PERF_TYPE_SOFTWARE &&
	    event->attr.context_switch) {
		event->is_closed = true;
		return;
	}
	if (event->leader != event) {
		FOREACH_MEMBER(member, event->leader)
		if (member->next == event)
			member->next = event->next;
	}
	/* A leader's siblings become events of their own. */
	while (event->leader == event && event->next != NULL) {
		struct event *sibling = event->next;

		event->next = sibling->next;
		sibling->leader = sibling;
		sibling->next = NULL;
	}
	*event = (struct event){ 0 };
	flexible_groups(group_in);
}

ssize_t
pmu_perf_read(int fd, void *buf, size_t size)
{
	struct event *event = event_of(fd);
	uint64_t *words = buf;
	size_t len = 3;

	kernel.reads++;
	if (kernel.before_read != NULL)
		kernel.before_read();
	if (event->error)
		return 0;
	event->leader->since_reset = event->leader->stale = 0;
	FOREACH_MEMBER(member, event->attr.read_format & PERF_FORMAT_GROUP ? event->leader : NULL)
	{
		if (size < (len + 1) * sizeof(*words))
			return -ENOSPC;
		words[len++] = member->count;
	}
	words[0] = len > 3 ? len - 3 : event->count;
	words[1] = event->leader->time_enabled;
	words[2] = event->leader->time_running;
	return len * sizeof(*words);
}

/* A sibling that is enabled under a running leader waits for the group's next turn. */
int
pmu_perf_ioctl(int fd, unsigned long request, uintptr_t arg)
{
	struct event *event = event_of(fd);

	if (arg != 0 || (request != PERF_EVENT_IOC_ENABLE && request != PERF_EVENT_IOC_DISABLE))
		misuse("this ioctl is not scripted");
	event->enabled = request == PERF_EVENT_IOC_ENABLE;
	event->error &= !event->enabled;
	if (event->leader == event)
		(event->enabled ? group_enable : group_out)(event);
	return 0;
}

struct perf_event_mmap_page *
pmu_perf_map(int fd, unsigned int data_pages)
{
	struct event *event = event_of(fd);

	if (event->active && is_hardware(event))
		misuse("a running counter was mapped");
	/* A ring stays empty, so it needs no pages of its own. */
	if (data_pages != 0)
		kernel.precise_ip = event->attr.precise_ip;
	if (kernel.no_locked_memory) {
		errno = EPERM;
		return NULL;
	}
	event->page = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			   -1, 0);
	page_update(event);
	kernel.mappings++;
	return event->page;
}

/* It keeps no times of switches or faults, so the library goes without them. */
struct perf_event_mmap_page *
pmu_perf_map_latest(int fd __rte_unused, unsigned int data_pages __rte_unused)
{
	errno = EPERM;
	return NULL;
}

void
pmu_perf_unmap(struct perf_event_mmap_page *page, unsigned int data_pages __rte_unused)
{
	if (page == NULL)
		return;
	for (unsigned int i = 0; i < nb_events; i++)
		if (events[i].page == page && events[i].is_closed)
			events[i] = (struct event){ 0 };
		else if (events[i].page == page)
			events[i].page = NULL;
	/* The address is never used again, so that a pointer left behind faults. */
	mprotect(page, getpagesize(), PROT_NONE);
	kernel.mappings--;
}

int
pmu_perf_sysctl(const char *name, int fallback)
{
	return strcmp(name, "nmi_watchdog") == 0 ? kernel.watchdog : fallback;
}
