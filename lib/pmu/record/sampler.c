/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <rte_lcore.h>

#include "base/error.h"
#include "group/choice.h"
#include "group/lcore.h"
#include "keeper.h"
#include "record/sampler.h"
#include "rte_pmu_record.h"

/* Room for 100,000 samples a second between drains, which is the kernel's usual ceiling. */
#define RING_BYTES (128 * 1024)
#define FORMAT_LOST (1u << 4) /* Linux 6.0 */
#define CLOCK_PERIOD_MIN 10000 /* The kernel lengthens a shorter one, and does not say so. */

struct sampler {
	pid_t tid; /* The lcore's thread, whether it is sampled or not. */
	struct perf_event_mmap_page *ring; /* NULL while it is not sampled. */
	unsigned int pages;
	int fd;
	uint64_t lost_in_ring; /* The sum of the ring's own notes. */
	uint64_t lost_so_far;
	/* Since the last line: */
	json_t *addresses; /* Counts by address, in hex. */
	uint64_t lost;
	uint64_t throttled;
	char *error;
};

/* Taken after the recording's lock. An lcore takes it only as it comes and goes. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct sampler samplers[RTE_MAX_LCORE];
static struct {
	bool on;
	bool begun;
	json_t *earlier; /* Lines of an earlier event or period that are yet to be written. */
	uint64_t period;
	struct pmu_choice *choice;
} sampling;

static void
count_address(struct sampler *sampler, uint64_t address)
{
	json_t *count;
	char key[20];

	snprintf(key, sizeof(key), "%" PRIx64, address);
	if (sampler->addresses == NULL)
		sampler->addresses = json_object();
	count = json_object_get(sampler->addresses, key);
	if (count != NULL)
		json_integer_set(count, json_integer_value(count) + 1);
	else if (json_object_set_new_nocheck(sampler->addresses, key, json_integer(1)) < 0)
		sampler->lost++;
}

/* The ring and read() both tell of a loss, and either may be first. */
static void
count_lost(struct sampler *sampler, uint64_t total)
{
	if (total <= sampler->lost_so_far)
		return;
	sampler->lost += total - sampler->lost_so_far;
	sampler->lost_so_far = total;
}

static void
drain(struct sampler *sampler)
{
	struct perf_event_mmap_page *ring = sampler->ring;
	const uint64_t *words = RTE_PTR_ADD(ring, getpagesize());
	uint64_t mask = (uint64_t)sampler->pages * getpagesize() / 8 - 1;
	uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);

	/* Records are whole words, so reading by the word deals with one that wraps. */
	for (uint64_t at = ring->data_tail / 8; at < head / 8;) {
		struct perf_event_header header;

		memcpy(&header, &words[at & mask], sizeof(header));
		if (header.type == PERF_RECORD_SAMPLE) {
			count_address(sampler, words[(at + 1) & mask]);
		} else if (header.type == PERF_RECORD_LOST) {
			sampler->lost_in_ring += words[(at + 2) & mask];
			count_lost(sampler, sampler->lost_in_ring);
		} else if (header.type == PERF_RECORD_THROTTLE) {
			sampler->throttled++;
		}
		at += RTE_MAX(header.size / 8, 1);
	}
	__atomic_store_n(&ring->data_tail, head, __ATOMIC_SEQ_CST);
}

/* The ring tells of a loss only ahead of the next sample. Asking interrupts the lcore. */
static void
drain_for_good(struct sampler *sampler)
{
	struct {
		uint64_t count, enabled, running, lost;
	} reply = { 0 };

	drain(sampler);
	if (pmu_perf_read(sampler->fd, &reply, sizeof(reply)) <= 0)
		return;
	count_lost(sampler, reply.lost);
	if (reply.enabled > 0 && reply.running == 0 && sampler->error == NULL)
		sampler->error = strdup("No counter was ever free for the sample event. "
					"Count fewer events, or sample cpu-clock.");
}

static void
sampler_close(struct sampler *sampler)
{
	if (sampler->ring == NULL)
		return;
	pmu_perf_ioctl(sampler->fd, PERF_EVENT_IOC_DISABLE, 0);
	drain_for_good(sampler);
	pmu_perf_unmap(sampler->ring, sampler->pages);
	pmu_perf_close(sampler->fd);
	sampler->ring = NULL;
}

/* Outside the lcore's group, which a throttled sample event would stop. */
static int
sampler_open(struct sampler *sampler, const struct pmu_event *event, uint64_t period)
{
	union pmu_attr attr;

	pmu_event_attr(event, &attr);
	attr.perf.sample_period = period;
	attr.perf.sample_type = PERF_SAMPLE_IP;
	attr.perf.read_format =
		PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING | FORMAT_LOST;
	sampler->fd = pmu_perf_open(&attr, sampler->tid, -1, -1);
	if (sampler->fd == -EINVAL) {
		attr.perf.read_format &= ~FORMAT_LOST;
		sampler->fd = pmu_perf_open(&attr, sampler->tid, -1, -1);
	}
	if (sampler->fd < 0)
		return pmu_event_refused(event, &attr, 0, sampler->fd);
	/* A smaller ring is better than none when locked memory is short. */
	sampler->pages = RTE_MAX(RING_BYTES / getpagesize(), 1);
	while ((sampler->ring = pmu_perf_map(sampler->fd, sampler->pages)) == NULL) {
		int err = -errno;

		if (err != -EPERM || (sampler->pages /= 2) == 0) {
			pmu_perf_close(sampler->fd);
			return pmu_event_map_refused(event, err);
		}
	}
	sampler->lost_so_far = sampler->lost_in_ring = 0;
	if (pmu_perf_ioctl(sampler->fd, PERF_EVENT_IOC_ENABLE, 0) == 0)
		return 0;
	sampler_close(sampler);
	return pmu_fail(-EIO, "%s: cannot be enabled.", event->name);
}

static int
sampler_start(struct sampler *sampler)
{
	const struct pmu_event *event;
	int ret = pmu_choice_pick_for(sampling.choice, sampler->tid, &event);

	return ret < 0 ? ret : sampler_open(sampler, event, sampling.period);
}

static void
start_lcore(unsigned int id)
{
	struct sampler *sampler = &samplers[id];

	if (sampler->tid == 0 || sampler->ring != NULL || sampler_start(sampler) == 0)
		return;
	PMU_LOG(ERR, "lcore %u is not sampled: %s", id, rte_pmu_last_error());
	free(sampler->error);
	sampler->error = strdup(rte_pmu_last_error());
}

/* EAL does not give out its lcores' thread ids, but it names the threads. */
static int
find_workers(void)
{
	unsigned int main_id = rte_get_main_lcore();
	rte_cpuset_t main_cpus = rte_lcore_cpuset(main_id), cpus;
	struct pmu_dir threads = { 0 };
	int ret = pmu_dir_list(&threads, "/proc/self/task");

	for (int i = 0; i < threads.count; i++) {
		const struct dirent *entry = threads.entries[i];
		char path[PMU_NAME_MAX + 32], name[32];
		const char *number;
		uint64_t id, tid;

		snprintf(path, sizeof(path), "/proc/self/task/%s/status", entry->d_name);
		pmu_proc_field(path, "Name", name, sizeof(name));
		number = pmu_name_after(name, "rte-worker-");
		number = number != NULL ? number : pmu_name_after(name, "dpdk-worker");
		if (number != NULL && pmu_parse_number(number, &id) != NULL && id < RTE_MAX_LCORE &&
		    pmu_parse_number(entry->d_name, &tid) != NULL && samplers[id].tid == 0)
			samplers[id].tid = (pid_t)tid;
	}
	pmu_dir_free(&threads);
	if (rte_lcore_id() < RTE_MAX_LCORE && rte_eal_lcore_role(rte_lcore_id()) != ROLE_NON_EAL)
		samplers[rte_lcore_id()].tid = gettid();
	/* The main lcore has no such name. It is the first thread, if EAL has pinned that. */
	if (samplers[main_id].tid == 0 && sched_getaffinity(getpid(), sizeof(cpus), &cpus) == 0 &&
	    CPU_EQUAL(&cpus, &main_cpus))
		samplers[main_id].tid = getpid();
	return ret;
}

static void
forget_samples(struct sampler *sampler)
{
	json_decref(sampler->addresses);
	sampler->addresses = NULL;
	sampler->lost = sampler->throttled = 0;
}

static int
take_lines(json_t *lines)
{
	int failed = 0;

	for (unsigned int id = 0; id < RTE_MAX_LCORE; id++) {
		struct sampler *sampler = &samplers[id];

		if (sampler->addresses == NULL && sampler->lost + sampler->throttled == 0 &&
		    sampler->error == NULL)
			continue;
		failed |= json_array_append_new(
			lines,
			json_pack("{ss si so sI sI sI so* sO*}", "type", "samples", "lcore", id,
				  "event", pmu_json_text(sampling.choice->event->name), "period",
				  (json_int_t)sampling.period, "lost", (json_int_t)sampler->lost,
				  "throttled", (json_int_t)sampler->throttled, "error",
				  sampler->error != NULL ? pmu_json_text(sampler->error) : NULL,
				  "addresses", sampler->addresses));
		forget_samples(sampler);
		free(sampler->error);
		sampler->error = NULL;
	}
	return failed;
}

/* On the calling thread, so that a refusal is the caller's error and not a log's. */
static int
try_out(const struct pmu_event *event, uint64_t period)
{
	struct sampler trial = { .tid = gettid() };
	int ret = pmu_event_check_period(event, period);

	if (ret == 0 && pmu_event_is_clock(event) && period < CLOCK_PERIOD_MIN)
		return pmu_fail(-EINVAL,
				"%s: the period is in nanoseconds, and must be at least %u. "
				"1000000 gives 1,000 samples a second.",
				event->name, CLOCK_PERIOD_MIN);
	if (ret == 0)
		ret = sampler_open(&trial, event, period);
	sampler_close(&trial);
	json_decref(trial.addresses);
	free(trial.error);
	return ret;
}

/* The choice is the caller's to free, after a failure too. */
static int
choose(const char *name, uint64_t period, struct pmu_choice **choice)
{
	char item[RTE_PMU_EVENT_MAX_LEN + 1];
	int ret = pmu_event_single(name, item);

	*choice = NULL;
	if (ret == 0)
		ret = pmu_choice_create(item, choice);
	return ret == 0 ? try_out((*choice)->event, period) : ret;
}

static int
sampling_begin(const char *name, uint64_t period)
{
	struct pmu_choice *choice;
	int ret = choose(name, period, &choice);

	if (ret == 0)
		ret = find_workers();
	if (ret == 0 && sampling.begun &&
	    (period != sampling.period || !pmu_choice_same(choice, sampling.choice))) {
		if (sampling.earlier == NULL)
			sampling.earlier = json_array();
		ret = take_lines(sampling.earlier) != 0 ? pmu_fail_nomem() : 0;
	}
	if (ret < 0) {
		pmu_choice_free(choice);
		return ret;
	}
	pmu_choice_free(sampling.choice);
	sampling.choice = choice;
	sampling.period = period;
	sampling.on = sampling.begun = true;
	for (unsigned int id = 0; id < RTE_MAX_LCORE; id++)
		start_lcore(id);
	return 0;
}

int
rte_pmu_sample_start(const char *event, uint64_t period)
{
	struct pmu_lcore *lcore;
	int ret = pmu_library_lock();

	if (ret < 0)
		return ret;
	if (rte_lcore_id() < RTE_MAX_LCORE)
		pmu_lcore_get(&lcore);
	pthread_mutex_lock(&lock);
	ret = sampling.on ? pmu_fail(-EALREADY, "%s is already being sampled.",
				     sampling.choice->event->name) :
			    pmu_keeper_start();
	if (ret == 0)
		ret = sampling_begin(event, period);
	pthread_mutex_unlock(&lock);
	pmu_unlock();
	return ret;
}

void
rte_pmu_sample_stop(void)
{
	pthread_mutex_lock(&lock);
	for (unsigned int id = 0; id < RTE_MAX_LCORE; id++)
		sampler_close(&samplers[id]);
	sampling.on = false;
	pthread_mutex_unlock(&lock);
}

bool
pmu_sampler_has_begun(void)
{
	bool begun;

	pthread_mutex_lock(&lock);
	begun = sampling.begun;
	pthread_mutex_unlock(&lock);
	return begun;
}

bool
pmu_sampler_drain(void)
{
	bool on;

	pthread_mutex_lock(&lock);
	on = sampling.on;
	for (unsigned int id = 0; on && id < RTE_MAX_LCORE; id++)
		if (samplers[id].ring != NULL)
			drain(&samplers[id]);
	pthread_mutex_unlock(&lock);
	return on;
}

void
pmu_sampler_restart(void)
{
	pthread_mutex_lock(&lock);
	for (unsigned int id = 0; id < RTE_MAX_LCORE; id++) {
		if (samplers[id].ring != NULL)
			drain_for_good(&samplers[id]);
		forget_samples(&samplers[id]);
	}
	json_decref(sampling.earlier);
	sampling.earlier = NULL;
	pthread_mutex_unlock(&lock);
}

int
pmu_sampler_lines(json_t *lines, bool last)
{
	int failed;

	pthread_mutex_lock(&lock);
	for (unsigned int id = 0; id < RTE_MAX_LCORE; id++)
		if (samplers[id].ring != NULL)
			(last ? drain_for_good : drain)(&samplers[id]);
	failed = sampling.earlier != NULL ? json_array_extend(lines, sampling.earlier) : 0;
	json_array_clear(sampling.earlier);
	failed |= take_lines(lines);
	pthread_mutex_unlock(&lock);
	return failed;
}

struct setting {
	char event[RTE_PMU_EVENT_MAX_LEN + 2]; /* One more than is allowed, to be refused later. */
	uint64_t period;
};

/* "EVENT/PERIOD", where the event may have slashes of its own. */
static int
setting_parse(const char *text, struct setting *setting)
{
	const char *slash = text != NULL ? strrchr(text, '/') : NULL, *end = NULL;
	int len, slashes = 0;

	if (slash != NULL)
		end = pmu_parse_number(slash + 1 + strspn(slash + 1, " "), &setting->period);
	if (end == NULL || end[strspn(end, " \t\r\n")] != '\0')
		return pmu_fail(-EINVAL,
				"write EVENT/PERIOD, such as cycles/100000 or cpu-clock/1000000.");
	for (const char *c = text; c < slash; c++)
		slashes += *c == '/';
	/* In "cpu/event=0x3c/100000", one slash serves twice. */
	len = (int)RTE_MIN(slash - text + slashes % 2, (ptrdiff_t)sizeof(setting->event));
	snprintf(setting->event, sizeof(setting->event), "%.*s", len, text);
	return 0;
}

int
rte_pmu_sample_try(const char *text)
{
	struct pmu_choice *choice;
	struct setting setting;
	int ret = setting_parse(text, &setting);

	if (ret < 0)
		return ret;
	ret = choose(setting.event, setting.period, &choice);
	pmu_choice_free(choice);
	return ret;
}

static bool
configure(void)
{
	const char *text = pmu_setting("RTE_PMU_SAMPLE");
	struct setting setting;

	if (text == NULL)
		return false;
	if (setting_parse(text, &setting) < 0 ||
	    rte_pmu_sample_start(setting.event, setting.period) < 0)
		PMU_LOG(ERR, "RTE_PMU_SAMPLE: %s", rte_pmu_last_error());
	else if (pmu_setting("RTE_PMU_RECORD") == NULL)
		PMU_LOG(NOTICE, "samples are kept only in a recording. Set RTE_PMU_RECORD too.");
	return true;
}

static void
lcore_open(struct pmu_lcore *lcore)
{
	pthread_mutex_lock(&lock);
	samplers[lcore->id].tid = gettid();
	if (sampling.on)
		start_lcore(lcore->id);
	pthread_mutex_unlock(&lock);
}

static void
lcore_close(struct pmu_lcore *lcore)
{
	pthread_mutex_lock(&lock);
	sampler_close(&samplers[lcore->id]);
	samplers[lcore->id].tid = 0;
	pthread_mutex_unlock(&lock);
}

static void
stop(void)
{
	rte_pmu_sample_stop();
	pmu_sampler_restart();
	pthread_mutex_lock(&lock);
	for (unsigned int id = 0; id < RTE_MAX_LCORE; id++)
		free(samplers[id].error);
	memset(samplers, 0, sizeof(samplers));
	pmu_choice_free(sampling.choice);
	memset(&sampling, 0, sizeof(sampling));
	pthread_mutex_unlock(&lock);
}

static void
forked(void)
{
	lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	for (unsigned int id = 0; id < RTE_MAX_LCORE; id++)
		if (samplers[id].ring != NULL)
			pmu_perf_close(samplers[id].fd);
	memset(samplers, 0, sizeof(samplers));
	memset(&sampling, 0, sizeof(sampling));
}

const struct pmu_stage pmu_sampler_stage = {
	.configure = configure,
	.lcore_open = lcore_open,
	.lcore_close = lcore_close,
	.stop = stop,
	.forked = forked,
};
