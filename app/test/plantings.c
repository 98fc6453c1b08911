/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * Each planting's function is named plant_NAME, and is in the stall's stack. CPU_CGROUP and
 * FREEZER_CGROUP name empty cgroups that may be used, and PLANT_FILE a file that may be made.
 */

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <rte_cycles.h>
#include <rte_spinlock.h>

#include "base/atomic.h"
#include "base/clock.h"
#include "plantings.h"

#define PLANTED static __attribute__((noinline, noclone))
#define KEEP_FRAME() __asm__ volatile("" ::: "memory")
#define HUGE_PAGE (2u << 20)
#define BUFFER_BYTES (64u << 20)
#define WATCHED_COPIES 400
#define MAX_EPOLLS 2000

/* A helper does one job at a time, on the lcore's CPU or on the other. */
struct helper {
	sem_t go, holds;
	void (*job)(uint64_t ns);
	uint64_t ns;
	struct stretch held;
	RTE_ATOMIC(bool) is_done;
};

/* The neighbour is a thread, and the other two are processes. */
static struct shared {
	struct helper rival, outsider, neighbour;
	pid_t pid, tid, rival_pid, outsider_pid;
	uint64_t tsc_hz;
	pthread_mutex_t mutex;
	rte_spinlock_t spinlock;
} *shared;

static struct helper *helping;
static int pipe_ends[2], timer = -1, file = -1;
static char *memory, *buffer;
static size_t memory_bytes;
static uint64_t handler_ns, expiry, held_before;

static uint64_t
ticks_of(uint64_t ns)
{
	return ns * (shared->tsc_hz / 1e9);
}

/* The time since the last step, unless that was so long ago that it cannot have been running. */
static __rte_always_inline uint64_t
step(uint64_t *last)
{
	uint64_t before = *last;

	dawdle();
	*last = rte_rdtsc();
	return *last - before < ticks_of(10000) ? *last - before : 0;
}

/* Only time in which it has run counts, so a disturbance makes it longer. */
static __rte_always_inline void
work_for(uint64_t ns)
{
	uint64_t last = rte_rdtsc();

	for (uint64_t ran = 0; ran < ticks_of(ns);)
		ran += step(&last);
}

static __rte_always_inline void
sleep_for(uint64_t ns)
{
	nanosleep(&(struct timespec){ ns / PMU_NS_PER_S, ns % PMU_NS_PER_S }, NULL);
}

static void *
help(void *arg)
{
	struct helper *helper = arg;

	prctl(PR_SET_TIMERSLACK, 1);
	for (;;) {
		while (sem_wait(&helper->go) < 0)
			;
		helper->held.start = rte_rdtsc();
		helper->job(helper->ns);
		helper->held.end = rte_rdtsc();
		/* Release: pairs with the acquire in helper_is_done(). */
		rte_atomic_store_explicit(&helper->is_done, true, rte_memory_order_release);
	}
	return NULL;
}

static void
ask(struct helper *helper, void (*job)(uint64_t ns), uint64_t ns)
{
	helping = helper;
	helper->job = job;
	helper->ns = ns;
	rte_atomic_store_explicit(&helper->is_done, false, rte_memory_order_relaxed);
	sem_post(&helper->go);
}

static bool
helper_is_done(void)
{
	return rte_atomic_load_explicit(&helping->is_done, rte_memory_order_acquire);
}

static void
await_helper(void)
{
	while (!helper_is_done())
		sleep_for(20000);
}

static bool
helper_has_held(struct stretch gap, bool *is_ours)
{
	struct stretch held;

	if (!helper_is_done())
		return false;
	held = helping->held;
	*is_ours = 3 * ((int64_t)RTE_MIN(gap.end, held.end) -
			(int64_t)RTE_MAX(gap.start, held.start)) >
		   2 * (int64_t)(gap.end - gap.start);
	return true;
}

/* The lcore is to be back at its polls before a job begins. */
static void
let_it_poll(struct helper *helper)
{
	sleep_for(2000000);
	helper->held.start = rte_rdtsc();
}

static bool
write_to(const char *setting, const char *name, const char *format, long long value)
{
	char path[512], text[64];
	bool is_written;
	int fd;

	if (getenv(setting) == NULL)
		return false;
	snprintf(path, sizeof(path), "%s/%s", getenv(setting), name);
	snprintf(text, sizeof(text), "%s", format);
	if (value != 0)
		snprintf(text, sizeof(text), "%lld%s", value, format);
	fd = open(path, O_WRONLY);
	is_written = fd >= 0 && write(fd, text, strlen(text)) > 0;
	close(fd);
	return is_written;
}

/* Off the CPU */

static void
compete(uint64_t ns)
{
	work_for(ns);
}

PLANTED void
plant_rival(uint64_t ns)
{
	ask(&shared->rival, compete, ns);
	while (!helper_is_done())
		sched_yield();
}

static void
seize_cpu(uint64_t ns)
{
	let_it_poll(&shared->rival);
	work_for(ns);
}

static bool
prepare_realtime(uint64_t ns)
{
	if (sched_setscheduler(shared->rival_pid, SCHED_FIFO, &(struct sched_param){ 2 }) < 0)
		return false;
	ask(&shared->rival, seize_cpu, ns);
	return true;
}

static void
end_realtime(void)
{
	sched_setscheduler(shared->rival_pid, SCHED_OTHER, &(struct sched_param){ 0 });
}

static uint64_t
quota_held_ns(void)
{
	char path[512], text[1024] = "";
	const char *v1, *v2;
	int fd;

	snprintf(path, sizeof(path), "%s/cpu.stat", getenv("CPU_CGROUP"));
	fd = open(path, O_RDONLY);
	NEED(read(fd, text, sizeof(text) - 1) > 0);
	close(fd);
	v1 = strstr(text, "throttled_time ");
	v2 = strstr(text, "throttled_usec ");
	return strtoull(strchr(v1 ?: v2, ' '), NULL, 10) * (v1 != NULL ? 1 : 1000);
}

static bool
set_quota(long long quota_us, long long period_us)
{
	char period[32];

	snprintf(period, sizeof(period), " %lld", period_us);
	return (write_to("CPU_CGROUP", "cpu.cfs_period_us", "", period_us) &&
		write_to("CPU_CGROUP", "cpu.cfs_quota_us", "", quota_us)) ||
	       (quota_us > 0 ? write_to("CPU_CGROUP", "cpu.max", period, quota_us) :
			       write_to("CPU_CGROUP", "cpu.max", "max", 0));
}

static bool
join_cpu_cgroup(pid_t tid)
{
	return write_to("CPU_CGROUP", "tasks", "", tid) ||
	       write_to("CPU_CGROUP", "cgroup.procs", "", tid);
}

/* The kernel checks a quota only at its ticks, so the length of a hold is partly luck. */
static bool
prepare_quota(uint64_t ns)
{
	/* A thread yields only to its own cgroup, so the rival comes too. */
	if (!join_cpu_cgroup(shared->tid) || !join_cpu_cgroup(shared->rival_pid))
		return false;
	held_before = quota_held_ns();
	handler_ns = ns;
	expiry = rte_rdtsc() + ticks_of(3 * (ns + 12000000));
	return set_quota(10000, 10000 + ns / 1000 + RTE_MIN(ns / 1000, UINT64_C(1500)));
}

static bool
quota_has_held(struct stretch gap, bool *is_ours)
{
	uint64_t ticks = gap.end - gap.start, held;

	if (ticks < ticks_of(handler_ns / 2) && rte_rdtsc() < expiry)
		return false;
	held = ticks_of(quota_held_ns() - held_before);
	*is_ours = 4 * held > 3 * ticks && 4 * held < 5 * ticks;
	return true;
}

static void
lift_quota(void)
{
	NEED(set_quota(-1, 100000));
}

PLANTED void
plant_sleep(uint64_t ns)
{
	sleep_for(ns);
	KEEP_FRAME();
}

PLANTED void
plant_poll(uint64_t ns)
{
	ppoll(NULL, 0, &(struct timespec){ ns / PMU_NS_PER_S, ns % PMU_NS_PER_S }, NULL);
	KEEP_FRAME();
}

/* A holder has the lock before the lcore comes, and keeps it for so long after. */
static void
hold_until_after(uint64_t ns)
{
	sem_post(&shared->neighbour.holds);
	while (sem_wait(&shared->neighbour.go) < 0)
		;
	sleep_for(ns);
}

static bool
have_held(void (*job)(uint64_t ns), uint64_t ns)
{
	ask(&shared->neighbour, job, ns);
	while (sem_wait(&shared->neighbour.holds) < 0)
		;
	return true;
}

static void
hold_mutex(uint64_t ns)
{
	pthread_mutex_lock(&shared->mutex);
	hold_until_after(ns);
	pthread_mutex_unlock(&shared->mutex);
}

static bool
prepare_mutex(uint64_t ns)
{
	return have_held(hold_mutex, ns);
}

PLANTED void
plant_mutex(uint64_t ns __rte_unused)
{
	sem_post(&shared->neighbour.go);
	pthread_mutex_lock(&shared->mutex);
	pthread_mutex_unlock(&shared->mutex);
	KEEP_FRAME();
}

static void
read_late(uint64_t ns)
{
	char bytes[65536];

	hold_until_after(ns);
	NEED(read(pipe_ends[0], bytes, sizeof(bytes)) > 0);
}

static bool
prepare_pipe(uint64_t ns)
{
	NEED(pipe(pipe_ends) == 0);
	NEED(write(pipe_ends[1], buffer, fcntl(pipe_ends[1], F_SETPIPE_SZ, 1)) > 0);
	return have_held(read_late, ns);
}

PLANTED void
plant_pipe(uint64_t ns __rte_unused)
{
	sem_post(&shared->neighbour.go);
	NEED(write(pipe_ends[1], "x", 1) == 1);
}

static void
close_pipe(void)
{
	await_helper();
	close(pipe_ends[0]);
	close(pipe_ends[1]);
}

static void
stop_process(uint64_t ns)
{
	let_it_poll(&shared->outsider);
	kill(shared->pid, SIGSTOP);
	sleep_for(ns);
	kill(shared->pid, SIGCONT);
}

static bool
prepare_stop(uint64_t ns)
{
	ask(&shared->outsider, stop_process, ns);
	return true;
}

static void
debug_thread(uint64_t ns)
{
	sleep_for(2000000);
	NEED(ptrace(PTRACE_SEIZE, shared->tid, 0, 0) == 0);
	let_it_poll(&shared->outsider);
	ptrace(PTRACE_INTERRUPT, shared->tid, 0, 0);
	waitpid(shared->tid, NULL, __WALL);
	sleep_for(ns);
	ptrace(PTRACE_CONT, shared->tid, 0, 0);
}

static void
stop_debugging(uint64_t ns)
{
	sleep_for(ns);
	ptrace(PTRACE_INTERRUPT, shared->tid, 0, 0);
	waitpid(shared->tid, NULL, __WALL);
	ptrace(PTRACE_DETACH, shared->tid, 0, 0);
}

static bool
prepare_debugger(uint64_t ns)
{
	ask(&shared->outsider, debug_thread, ns);
	return true;
}

static void
detach_debugger(void)
{
	ask(&shared->outsider, stop_debugging, 10000000);
	await_helper();
}

static void
freeze_process(uint64_t ns)
{
	let_it_poll(&shared->outsider);
	NEED(write_to("FREEZER_CGROUP", "cgroup.freeze", "1", 0) ||
	     write_to("FREEZER_CGROUP", "freezer.state", "FROZEN", 0));
	sleep_for(ns);
	NEED(write_to("FREEZER_CGROUP", "cgroup.freeze", "0", 0) ||
	     write_to("FREEZER_CGROUP", "freezer.state", "THAWED", 0));
}

static bool
prepare_freezer(uint64_t ns)
{
	if (!write_to("FREEZER_CGROUP", "cgroup.procs", "", shared->pid))
		return false;
	ask(&shared->outsider, freeze_process, ns);
	return true;
}

/* In the kernel */

static bool
map(size_t bytes, int flags, int advice)
{
	memory_bytes = bytes;
	memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags, file, 0);
	return memory != MAP_FAILED && madvise(memory, bytes, advice) == 0;
}

static void
unmap(void)
{
	munmap(memory, memory_bytes);
	close(file);
	file = -1;
}

static bool
prepare_faults(uint64_t pages)
{
	return map(pages * getpagesize(), MAP_PRIVATE | MAP_ANONYMOUS, MADV_RANDOM);
}

PLANTED void
plant_faults(uint64_t pages)
{
	size_t step = getpagesize();

	for (uint64_t i = 0; i < pages; i++)
		((volatile char *)memory)[i * step] = 1;
}

static bool
prepare_huge_faults(uint64_t pages)
{
	return map((pages + 1) * HUGE_PAGE, MAP_PRIVATE | MAP_ANONYMOUS, MADV_HUGEPAGE);
}

PLANTED void
plant_huge_faults(uint64_t pages)
{
	memset(RTE_PTR_ALIGN(memory, HUGE_PAGE), 1, 64);
	for (uint64_t i = 1; i < pages; i++)
		((volatile char *)RTE_PTR_ALIGN(memory, HUGE_PAGE))[i * HUGE_PAGE] = 1;
}

static bool
prepare_major_faults(uint64_t pages)
{
	size_t bytes = pages * getpagesize();

	if (getenv("PLANT_FILE") == NULL || bytes > BUFFER_BYTES)
		return false;
	file = open(getenv("PLANT_FILE"), O_RDWR | O_CREAT, 0600);
	NEED(write(file, buffer, bytes) == (ssize_t)bytes && fdatasync(file) == 0);
	posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
	return map(bytes, MAP_SHARED, MADV_RANDOM);
}

PLANTED void
plant_major_faults(uint64_t pages)
{
	size_t step = getpagesize();

	for (uint64_t i = 0; i < pages; i++)
		(void)((volatile char *)memory)[i * step];
}

PLANTED void
plant_long_call(uint64_t bytes)
{
	NEED(syscall(SYS_getrandom, buffer, RTE_MIN(bytes, BUFFER_BYTES), GRND_INSECURE) > 0);
}

PLANTED void
plant_many_calls(uint64_t count)
{
	while (count-- > 0)
		NEED(syscall(SYS_getrandom, buffer, 4096, GRND_INSECURE) > 0);
}

PLANTED void
plant_mmap(uint64_t pages)
{
	memory_bytes = pages * getpagesize();
	memory = mmap(NULL, memory_bytes, PROT_READ | PROT_WRITE,
		      MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
}

/*
 * A timer's interrupt tells each epoll that watches it, once for each of its descriptors. With
 * enough of those, that one interrupt is as long as we like. The unit is one epoll.
 */
static bool
prepare_interrupt(uint64_t count)
{
	static int copies[WATCHED_COPIES], epolls[MAX_EPOLLS];
	static unsigned int nb_epolls;
	struct itimerspec soon = { .it_value.tv_nsec = 3000000 };

	if (timer < 0) {
		timer = timerfd_create(CLOCK_MONOTONIC, 0);
		for (unsigned int i = 0; i < WATCHED_COPIES; i++)
			NEED((copies[i] = dup(timer)) >= 0);
	}
	timerfd_settime(timer, 0, &(struct itimerspec){ 0 }, NULL);
	while (nb_epolls > count)
		close(epolls[--nb_epolls]);
	for (; nb_epolls < RTE_MIN(count, (uint64_t)MAX_EPOLLS); nb_epolls++) {
		epolls[nb_epolls] = epoll_create1(0);
		for (unsigned int i = 0; i < WATCHED_COPIES; i++)
			if (epoll_ctl(epolls[nb_epolls], EPOLL_CTL_ADD, copies[i],
				      &(struct epoll_event){ EPOLLIN }) < 0)
				return false;
	}
	expiry = rte_rdtsc() + ticks_of(soon.it_value.tv_nsec);
	return timerfd_settime(timer, 0, &soon, NULL) == 0;
}

static bool
timer_has_rung(struct stretch gap, bool *is_ours)
{
	*is_ours = gap.start + ticks_of(20000) > expiry && gap.start < expiry + ticks_of(100000);
	return rte_rdtsc() > expiry + ticks_of(1000000);
}

/* In its own code */

PLANTED void
plant_loop(uint64_t ns)
{
	work_for(ns);
}

static void
hold_spinlock(uint64_t ns)
{
	rte_spinlock_lock(&shared->spinlock);
	hold_until_after(ns);
	rte_spinlock_unlock(&shared->spinlock);
}

static bool
prepare_spinlock(uint64_t ns)
{
	return have_held(hold_spinlock, ns);
}

/* The holder ends it on time even if this CPU was not being run, so it then makes that up. */
PLANTED void
plant_spinlock(uint64_t ns)
{
	uint64_t last, ran = 0;

	sem_post(&shared->neighbour.go);
	for (last = rte_rdtsc(); !rte_spinlock_trylock(&shared->spinlock);)
		ran += step(&last);
	rte_spinlock_unlock(&shared->spinlock);
	while (ran < ticks_of(ns))
		ran += step(&last);
}

PLANTED void
plant_handler(int signal __rte_unused)
{
	work_for(handler_ns);
}

static void
raise_signal(uint64_t ns)
{
	handler_ns = ns;
	signal(SIGUSR1, plant_handler);
	raise(SIGUSR1);
}

/* Several in one stall: the last has most of it. */
PLANTED void
plant_mixture(uint64_t ns)
{
	plant_loop(ns / 5);
	sleep_for(ns * 7 / 10);
	KEEP_FRAME();
}

const struct planting plantings[] = {
	{ "rival", .stall = plant_rival, .takes_cpu = true },
	{ "realtime", .prepare = prepare_realtime, .is_over = helper_has_held, .tidy = end_realtime,
	  .takes_cpu = true },
	{ "quota", .prepare = prepare_quota, .is_over = quota_has_held, .tidy = lift_quota,
	  .takes_cpu = true },
	{ "sleep", .stall = plant_sleep },
	{ "poll", .stall = plant_poll },
	{ "mutex", .prepare = prepare_mutex, .stall = plant_mutex, .tidy = await_helper },
	{ "pipe", .prepare = prepare_pipe, .stall = plant_pipe, .tidy = close_pipe },
	{ "stop", .prepare = prepare_stop, .is_over = helper_has_held },
	{ "debugger", .prepare = prepare_debugger, .is_over = helper_has_held,
	  .tidy = detach_debugger },
	{ "freezer", .prepare = prepare_freezer, .is_over = helper_has_held },
	{ "huge_faults", 1000000, prepare_huge_faults, plant_huge_faults, .tidy = unmap },
	{ "major_faults", 200000, prepare_major_faults, plant_major_faults, .tidy = unmap },
	{ "long_call", 3, .stall = plant_long_call },
	{ "many_calls", 12000, .stall = plant_many_calls },
	{ "mmap", 2000, .stall = plant_mmap, .tidy = unmap },
	{ "interrupt", 100000, prepare_interrupt, .is_over = timer_has_rung },
	{ "loop", .stall = plant_loop },
	{ "spinlock", .prepare = prepare_spinlock, .stall = plant_spinlock, .tidy = await_helper },
	{ "handler", .stall = raise_signal },
	{ "mixture", .stall = plant_mixture },
	/* Last, since its tries can add up to a storm, in which the observer backs off. */
	{ "faults", 4000, prepare_faults, plant_faults, .tidy = unmap },
	{ NULL },
};

static pid_t
fork_helper(struct helper *helper, const char *name)
{
	pid_t pid = fork();

	NEED(pid >= 0);
	if (pid == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		prctl(PR_SET_NAME, name);
		help(helper);
	}
	return pid;
}

void
plantings_start(void)
{
	struct rlimit files;

	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	NEED(shared != MAP_FAILED);
	for (struct helper *helper = &shared->rival; helper <= &shared->neighbour; helper++) {
		sem_init(&helper->go, 1, 0);
		sem_init(&helper->holds, 1, 0);
	}
	NEED(getrlimit(RLIMIT_NOFILE, &files) == 0 &&
	     setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max }) == 0);
	shared->pid = getpid();
	shared->rival_pid = fork_helper(&shared->rival, "logrotate");
	shared->outsider_pid = fork_helper(&shared->outsider, "outsider");
	prctl(PR_SET_PTRACER, shared->outsider_pid);
	buffer = mmap(NULL, BUFFER_BYTES, PROT_READ | PROT_WRITE,
		      MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	NEED(buffer != MAP_FAILED);
}

void
plantings_settle(unsigned int other_cpu)
{
	cpu_set_t own, other;
	pthread_t neighbour;

	shared->tid = gettid();
	shared->tsc_hz = rte_get_tsc_hz();
	CPU_ZERO(&other);
	CPU_SET(other_cpu, &other);
	prctl(PR_SET_TIMERSLACK, 1);
	NEED(sched_getaffinity(0, sizeof(own), &own) == 0 &&
	     sched_setaffinity(shared->rival_pid, sizeof(own), &own) == 0 &&
	     sched_setaffinity(shared->outsider_pid, sizeof(other), &other) == 0 &&
	     pthread_create(&neighbour, NULL, help, &shared->neighbour) == 0 &&
	     pthread_setaffinity_np(neighbour, sizeof(other), &other) == 0);
}
