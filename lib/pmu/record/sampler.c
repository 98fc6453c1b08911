/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <rte_lcore.h>

#include "base/clock.h"
#include "base/ctrl.h"
#include "base/error.h"
#include "base/library.h"
#include "compat/eal.h"
#include "event/isolation.h"
#include "group/lcore.h"
#include "record/sample_event.h"
#include "record/sampler.h"
#include "record/unloads.h"
#include "region/stall.h"
#include "rte_pmu_record.h"

#define SEARCH_NS (PMU_NS_PER_S / 50)
#define MAX_SEARCHES 100
#define DRAIN_NS (PMU_NS_PER_S / 20)

struct sampler {
	pid_t tid; /* The lcore's thread, whether it is sampled or not. */
	unsigned int nb_events; /* Those that it is known to have taken in. */
	struct pmu_ring ring;
	uint64_t lost_before; /* The part of the ring's loss that has been counted. */
	struct pmu_ring_times times_before; /* Likewise of its times. */
	uint64_t throttled_at; /* On the ring's clock, or 0 while it is not throttled. */
	bool tickless;
	struct pmu_samples *samples; /* Since they were last taken. */
};

/* An lcore takes it only as it comes and goes, and when it opens events. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct sampler samplers[RTE_MAX_LCORE];
static struct {
	bool on;
	unsigned int searches; /* How often to look again for workers that were not found. */
	bool is_observed; /* The observer takes the samples. */
	bool listening;
	bool lacks_some;
	uint64_t period;
	struct pmu_variants *variants; /* The latest event. */
	struct pmu_samples *finished; /* Ready to be taken. */
} sampling;

/*
 * Made on first use, so that an lcore with nothing to say has no line. NULL if there is no memory.
 */
static struct pmu_samples *
samples_of(struct sampler *sampler)
{
	const char *event = sampling.variants->event->name;
	size_t size = strlen(event) + 1;

	if (sampler->samples == NULL &&
	    (sampler->samples = calloc(1, sizeof(*sampler->samples) + size)) != NULL) {
		sampler->samples->lcore = sampler - samplers;
		sampler->samples->period = sampling.period;
		sampler->samples->tickless = sampler->tickless;
		memcpy(sampler->samples->event, event, size);
	}
	sampling.lacks_some |= sampler->samples == NULL;
	return sampler->samples;
}

static void
keep_error(struct sampler *sampler, const char *text)
{
	struct pmu_samples *samples = samples_of(sampler);

	if (samples != NULL && samples->error == NULL)
		samples->error = strdup(text);
}

static void
throttle_step(struct sampler *sampler, uint64_t now, bool throttled)
{
	uint64_t ns = pmu_throttle_step(&sampler->throttled_at, now, throttled);
	struct pmu_samples *samples = ns > 0 ? samples_of(sampler) : NULL;

	if (samples != NULL)
		samples->throttled_ns += ns;
}

static void
add_wait(struct sampler *sampler)
{
	struct pmu_ring_times times;
	struct pmu_samples *samples;
	uint64_t waited;

	if (!pmu_ring_query(&sampler->ring, &times))
		return;
	waited = pmu_counter_wait(&sampler->times_before, &times);
	sampler->times_before = times;
	if (waited == UINT64_MAX)
		keep_error(sampler, PMU_NO_COUNTER_TEXT);
	else if (waited > 0 && (samples = samples_of(sampler)) != NULL)
		samples->waited_ns += waited;
}

/*
 * With for_good it also asks the kernel what the ring has yet to say, which interrupts the lcore.
 */
static void
drain(struct sampler *sampler, bool for_good)
{
	struct pmu_ring_record record;
	struct pmu_samples *samples;

	if (sampler->ring.page == NULL)
		return;
	while (pmu_ring_next(&sampler->ring, &record)) {
		if (record.type == PERF_RECORD_SAMPLE && (samples = samples_of(sampler)) != NULL)
			samples->lost += pmu_profile_add(&samples->profile, record.ip, 1) < 0;
		if (record.type == PERF_RECORD_THROTTLE && (samples = samples_of(sampler)) != NULL)
			samples->throttled++;
		/* Both of these records begin with their time. */
		if (record.type == PERF_RECORD_THROTTLE || record.type == PERF_RECORD_UNTHROTTLE)
			throttle_step(sampler, record.rest[0], record.type == PERF_RECORD_THROTTLE);
	}
	if (for_good) {
		throttle_step(sampler, pmu_now_ns(PMU_RING_CLOCK), sampler->throttled_at != 0);
		add_wait(sampler);
	}
	if (sampler->ring.lost > sampler->lost_before && (samples = samples_of(sampler)) != NULL) {
		samples->lost += sampler->ring.lost - sampler->lost_before;
		sampler->lost_before = sampler->ring.lost;
	}
}

static uint64_t
drain_all(uint64_t now)
{
	bool wanted;

	/* The holder may be waiting for the log, and this thread waits for nothing. */
	if (pthread_mutex_trylock(&lock) != 0)
		return now + DRAIN_NS / 10;
	wanted = sampling.on && sampling.listening;
	for (unsigned int id = 0; wanted && id < RTE_MAX_LCORE; id++)
		drain(&samplers[id], false);
	pthread_mutex_unlock(&lock);
	return wanted ? now + DRAIN_NS : PMU_JOB_NEVER;
}

static struct pmu_job drain_job = { .run = drain_all };

RTE_INIT(drain_job_register)
{
	pmu_job_register(&drain_job);
}

static void
sampler_close(struct sampler *sampler)
{
	if (sampling.is_observed)
		pmu_board_ask_samples(sampler - samplers, 0);
	if (sampler->ring.page == NULL)
		return;
	pmu_ring_disable(&sampler->ring);
	drain(sampler, true);
	pmu_ring_close(&sampler->ring);
}

static void
sampler_open(struct sampler *sampler)
{
	bool settled = sampler->tid == gettid() || sampler->nb_events >= pmu_nb_events();

	if (sampling.is_observed)
		pmu_board_ask_samples(sampler - samplers, sampler->tid);
	if (sampling.is_observed || sampler->tid == 0 || sampler->ring.page != NULL)
		return;
	sampler->lost_before = sampler->throttled_at = 0;
	sampler->times_before = (struct pmu_ring_times){ 0 };
	sampler->tickless = pmu_thread_is_tickless(sampler->tid);
	if (pmu_sample_event_open(&sampler->ring, sampling.variants, sampling.period, sampler->tid,
				  settled) == 0)
		return;
	PMU_LOG(ERR, "lcore %td is not sampled: %s", sampler - samplers, rte_pmu_last_error());
	keep_error(sampler, rte_pmu_last_error());
}

/* Put each lcore's samples at the end of the list. */
static void
finish_samples(void)
{
	struct pmu_samples **end = &sampling.finished;

	for (unsigned int id = 0; id < RTE_MAX_LCORE; id++) {
		while (*end != NULL)
			end = &(*end)->next;
		*end = samplers[id].samples;
		samplers[id].samples = NULL;
	}
}

struct pmu_samples *
pmu_sampler_take(bool last, bool *whole)
{
	struct pmu_samples *list;

	pthread_mutex_lock(&lock);
	for (unsigned int id = 0; id < RTE_MAX_LCORE; id++)
		drain(&samplers[id], last);
	finish_samples();
	list = sampling.finished;
	if (sampling.variants != NULL)
		pmu_unloads_sift(list);
	sampling.finished = NULL;
	*whole &= !sampling.lacks_some;
	sampling.lacks_some = false;
	pthread_mutex_unlock(&lock);
	return list;
}

void
pmu_sampler_restart(bool listens)
{
	struct pmu_samples *list = pmu_sampler_take(true, &(bool){ true });

	pthread_mutex_lock(&lock);
	/* An lcore that could not be sampled still is not. */
	for (const struct pmu_samples *old = list; sampling.on && old != NULL; old = old->next)
		if (old->error != NULL && samplers[old->lcore].ring.page == NULL)
			keep_error(&samplers[old->lcore], old->error);
	sampling.listening = listens;
	pthread_mutex_unlock(&lock);
	pmu_samples_free(list);
	pmu_job_wake(&drain_job);
}

bool
pmu_sampler_has_begun(void)
{
	bool begun;

	pthread_mutex_lock(&lock);
	begun = sampling.variants != NULL;
	pthread_mutex_unlock(&lock);
	return begun;
}

/* Sample every lcore whose thread is known. Returns whether a worker's is not. */
static bool
open_all(const pid_t tids[RTE_MAX_LCORE])
{
	bool lacks_some = false;

	for (unsigned int id = 0; id < RTE_MAX_LCORE; id++) {
		bool is_new = samplers[id].tid == 0;

		if (is_new)
			samplers[id].tid = tids[id];
		if (is_new || sampling.searches == 0)
			sampler_open(&samplers[id]);
		if (samplers[id].tid != 0 || rte_eal_lcore_role(id) != ROLE_RTE ||
		    id == rte_get_main_lcore())
			continue;
		lacks_some = true;
		if (sampling.searches == 1)
			keep_error(&samplers[id],
				   "Its thread does not have the name that EAL gives, so it is "
				   "sampled only from its first burst or region.");
	}
	return lacks_some;
}

/* A plugin may start sampling from within rte_eal_init(), before the workers exist. */
static uint64_t
search_for_workers(uint64_t now)
{
	pid_t tids[RTE_MAX_LCORE] = { 0 };

	pthread_mutex_lock(&lock);
	sampling.searches -= sampling.searches > 0;
	if (sampling.searches > 0 &&
	    (!sampling.on || pmu_eal_find_threads(tids) < 0 || !open_all(tids)))
		sampling.searches = 0;
	now = sampling.searches > 0 ? now + SEARCH_NS : PMU_JOB_NEVER;
	pthread_mutex_unlock(&lock);
	return now;
}

static struct pmu_job search_job = { .run = search_for_workers, .may_block = true };

RTE_INIT(search_job_register)
{
	pmu_job_register(&search_job);
}

/* The observer was told what to sample by whoever started it, and takes no such word from here. */
static bool
observer_samples(const char *name, uint64_t period)
{
	const char *text = pmu_setting(PMU_SAMPLE_OBSERVED_SETTING);
	struct pmu_sample_setting setting;

	return text != NULL && pmu_board_is_offered() &&
	       pmu_sample_setting_parse(text, &setting) == 0 && setting.period == period &&
	       strcmp(setting.event, name) == 0;
}

static int
begin(const char *name, uint64_t period)
{
	pid_t tids[RTE_MAX_LCORE] = { 0 };
	struct pmu_variants *variants;
	int ret = pmu_sample_event_choose(name, period, &variants);

	if (ret == 0)
		ret = pmu_eal_find_threads(tids);
	if (ret < 0) {
		pmu_variants_free(variants);
		return ret;
	}
	if (sampling.variants != NULL &&
	    (period != sampling.period || !pmu_variants_same(variants, sampling.variants)))
		finish_samples();
	if (sampling.variants == NULL)
		pmu_unloads_begin();
	pmu_variants_free(sampling.variants);
	sampling.variants = variants;
	sampling.is_observed = observer_samples(name, period);
	sampling.period = period;
	sampling.on = true;
	sampling.searches = 0;
	if (open_all(tids)) {
		sampling.searches = MAX_SEARCHES;
		pmu_job_wake(&search_job);
	}
	pmu_job_wake(&drain_job);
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
				     sampling.variants->event->name) :
			    pmu_ctrl_start();
	if (ret == 0)
		ret = begin(event, period);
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
pmu_sampler_configure(void)
{
	const char *text = pmu_setting("RTE_PMU_SAMPLE");
	struct pmu_sample_setting setting;

	if (text == NULL || pmu_library_is_second())
		return false;
	if (pmu_sample_setting_parse(text, &setting) < 0 ||
	    rte_pmu_sample_start(setting.event, setting.period) < 0)
		PMU_LOG(ERR, "RTE_PMU_SAMPLE: %s", rte_pmu_last_error());
	else if (pmu_setting("RTE_PMU_RECORD") == NULL && pmu_library_loan() == NULL)
		PMU_LOG(NOTICE, "samples are kept only in a recording. Set RTE_PMU_RECORD too.");
	return true;
}

static void
forget_all(void)
{
	memset(samplers, 0, sizeof(samplers));
	memset(&sampling, 0, sizeof(sampling));
}

void
pmu_sampler_stop(void)
{
	rte_pmu_sample_stop();
	pmu_sampler_restart(false);
	pthread_mutex_lock(&lock);
	pmu_variants_free(sampling.variants);
	forget_all();
	pthread_mutex_unlock(&lock);
}

/* What the parent's threads were in the middle of is left alone. */
void
pmu_sampler_forked(void)
{
	lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	for (unsigned int id = 0; id < RTE_MAX_LCORE; id++)
		pmu_ring_abandon(&samplers[id].ring);
	forget_all();
}

static void
lcore_open(struct pmu_lcore *lcore)
{
	pthread_mutex_lock(&lock);
	samplers[lcore->id].tid = gettid();
	if (sampling.on)
		sampler_open(&samplers[lcore->id]);
	pthread_mutex_unlock(&lock);
}

/*
 * The group may have taken the sampler's counter. Left to wait for it, the sampler would have the
 * kernel interrupt the lcore at every turn, so open it afresh, which fails if it does not fit.
 */
static void
lcore_changed(struct pmu_lcore *lcore)
{
	struct sampler *sampler = &samplers[lcore->id];

	pthread_mutex_lock(&lock);
	sampler->nb_events = lcore->nb_seen;
	if (sampler->ring.page != NULL && lcore->group.nb_core > 0 &&
	    (sampling.variants->event->pub.flags & RTE_PMU_EVENT_F_CORE)) {
		pmu_ring_disable(&sampler->ring);
		drain(sampler, false);
		pmu_ring_close(&sampler->ring);
		sampler_open(sampler);
	}
	pthread_mutex_unlock(&lock);
}

static void
lcore_close(struct pmu_lcore *lcore)
{
	pthread_mutex_lock(&lock);
	sampler_close(&samplers[lcore->id]);
	samplers[lcore->id].tid = 0;
	samplers[lcore->id].nb_events = 0;
	pthread_mutex_unlock(&lock);
}

PMU_MODULE(sampler, .layer = PMU_LAYER_OUTPUT, .lcore_open = lcore_open,
	   .lcore_changed = lcore_changed, .lcore_close = lcore_close)
