/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <unistd.h>

#include <rte_pmu_event.h>
#include <rte_pmu_record.h>

#include "base/clock.h"
#include "observe/sampled.h"
#include "observe/sampling.h"
#include "observe/tap.h"
#include "sample/samples.h"
#include "stats/board.h"

/* A ring should hold the samples of so long, for an observer that is kept from its CPU. */
#define RING_NS (PMU_NS_PER_S / 4)
#define RING_MIN_BYTES (256u << 10)
#define RING_MAX_BYTES (16u << 20)

/* An ordinary user can lock 8 MiB, and the causes of stalls need rings too. */
#define USER_RINGS_BYTES (4u << 20)
#define ROOT_RINGS_BYTES (128u << 20)

/* Below this period of a clock, a sample has only half as much of the stack. */
#define SHORT_PERIOD_NS 250000

/* The application waits for the last lines. Names that come later are found by the report. */
#define LAST_NAMES_NS (PMU_BOARD_FLUSH_MS * (PMU_NS_PER_S / 1000) / 2)

/* A drain unwinds for no longer, so that a flood of samples does not hold up the other parts. */
#define UNWIND_NS (PART_DRAIN_NS / 2)

struct sampler {
	int32_t asked; /* The thread's id on the board, or 0. */
	struct pmu_ring ring;
	struct perf_event_attr attr;
	struct rte_pmu_sample_plan plan;
	uint64_t lost_before, throttled_at;
	struct pmu_ring_times times_before;
	struct pmu_samples *samples; /* Since the last line, or NULL. */
	uint64_t nb_samples;
	struct sampled_stacks stacks;
};

struct sampling {
	struct scene *scene;
	size_t ring_bytes_left;
	json_t *text_numbers;
	json_int_t numbering; /* Tells its numbers from a later observer's. */
	struct sampler *samplers[RTE_MAX_LCORE];
};

static struct pmu_samples *
samples_of(struct sampling *sampling, unsigned int lcore)
{
	struct sampler *sampler = sampling->samplers[lcore];
	size_t size = strlen(sampler->plan.event) + 1;

	if (sampler->samples == NULL) {
		sampler->samples = cli_need(calloc(1, sizeof(*sampler->samples) + size));
		*sampler->samples = (struct pmu_samples){ .lcore = lcore,
							  .period = sampler->attr.sample_period,
							  .tickless = sampler->plan.is_tickless };
		memcpy(sampler->samples->event, sampler->plan.event, size);
	}
	return sampler->samples;
}

/* Takes the text over. */
static void
keep_error(struct sampling *sampling, unsigned int lcore, char *text)
{
	struct pmu_samples *samples = samples_of(sampling, lcore);

	free(samples->error);
	samples->error = text;
}

/* How long its event has run since the last call. Asking interrupts the thread, as a sample does.
 */
static uint64_t
take_times(struct sampling *sampling, unsigned int lcore)
{
	struct sampler *sampler = sampling->samplers[lcore];
	struct pmu_ring_times before = sampler->times_before;
	struct {
		uint64_t count;
		struct pmu_ring_times times;
	} reply;
	uint64_t waited;

	if (sampler->ring.page == NULL || sampler->attr.type == PERF_TYPE_SOFTWARE ||
	    read(sampler->ring.fd, &reply, sizeof(reply)) != sizeof(reply))
		return 0;
	sampler->times_before = reply.times;
	waited = pmu_counter_wait(&before, &reply.times);
	if (waited == UINT64_MAX)
		keep_error(sampling, lcore, cli_format(PMU_NO_COUNTER_TEXT));
	else if (waited > 0)
		samples_of(sampling, lcore)->waited_ns += waited;
	return reply.times.enabled_ns - before.enabled_ns;
}

static void
say_samples(struct sampling *sampling, unsigned int lcore)
{
	struct sampler *sampler = sampling->samplers[lcore];
	uint64_t ran_ns = take_times(sampling, lcore), dropped = sampling->scene->lines_dropped;
	uint64_t lost;
	json_t *line;

	if (sampler->samples == NULL)
		return;
	line = cli_need(pmu_samples_line(sampler->samples));
	if (ran_ns > 0)
		json_object_set_new(line, "ran_ns", json_integer((json_int_t)ran_ns));
	json_object_set_new(line, "numbering", json_integer(sampling->numbering));
	sampled_put(&sampler->stacks, sampling->text_numbers, line);
	scene_say(sampling->scene, line);
	lost = sampler->nb_samples + sampler->samples->lost;
	pmu_samples_free(sampler->samples);
	sampler->samples = NULL;
	sampler->nb_samples = 0;
	if (sampling->scene->lines_dropped != dropped)
		samples_of(sampling, lcore)->lost = lost;
}

static void
take_sample(struct sampling *sampling, unsigned int lcore, const struct pmu_ring_record *record)
{
	struct sampler *sampler = sampling->samplers[lcore];
	struct scene *scene = sampling->scene;
	struct stack stack;

	space_unwind(scene->space, record->tsc, sampler->ring.sample_type, record->rest,
		     record->nb_rest, &stack);
	/* A precise sample's address is from a little before its registers. */
	if (stack.depth == 0 || sampler->attr.precise_ip != 0) {
		stack.places[0] = space_place(scene->space, record->tsc, record->ip);
		stack.depth = RTE_MAX(stack.depth, 1u);
	}
	stack_name(scene->symbols, &stack, 0);
	cli_need_ok(pmu_profile_add(&samples_of(sampling, lcore)->profile, record->ip, 1));
	sampler->nb_samples++;
	if (sampled_add(&sampler->stacks, &stack))
		say_samples(sampling, lcore);
}

/* The deadline is on this thread's CPU time, so that to be preempted loses no samples. */
static void
drain_one(struct sampling *sampling, unsigned int lcore, uint64_t deadline)
{
	struct sampler *sampler = sampling->samplers[lcore];
	struct pmu_ring_record record;
	unsigned int taken = 0;

	if (sampler == NULL || sampler->ring.page == NULL)
		return;
	while ((++taken % 64 != 0 || pmu_now_ns(CLOCK_THREAD_CPUTIME_ID) < deadline) &&
	       pmu_ring_next(&sampler->ring, &record)) {
		if (record.type == PERF_RECORD_SAMPLE)
			take_sample(sampling, lcore, &record);
		if (record.type == PERF_RECORD_THROTTLE)
			samples_of(sampling, lcore)->throttled++;
		/* Both of these records begin with their time. */
		if (record.type == PERF_RECORD_THROTTLE || record.type == PERF_RECORD_UNTHROTTLE)
			samples_of(sampling, lcore)->throttled_ns +=
				pmu_throttle_step(&sampler->throttled_at, record.rest[0],
						  record.type == PERF_RECORD_THROTTLE);
	}
	if (sampler->ring.lost > sampler->lost_before)
		samples_of(sampling, lcore)->lost += sampler->ring.lost - sampler->lost_before;
	sampler->lost_before = sampler->ring.lost;
}

/* The time between samples, which for most events is only a guess. */
static uint64_t
period_ns(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && attr->config <= PERF_COUNT_SW_TASK_CLOCK ?
		       attr->sample_period :
		       SHORT_PERIOD_NS;
}

static size_t
ring_bytes(const struct sampling *sampling, const struct perf_event_attr *attr)
{
	uint64_t wanted = RING_NS / period_ns(attr) * attr->sample_stack_user;
	size_t bytes = RING_MIN_BYTES;

	while (bytes < RTE_MIN(wanted, (uint64_t)RING_MAX_BYTES) &&
	       bytes * 8 <= sampling->ring_bytes_left)
		bytes *= 2;
	return bytes;
}

static void
start_sampler(struct sampling *sampling, unsigned int lcore, pid_t tid)
{
	struct sampler *sampler = sampling->samplers[lcore];
	struct perf_event_attr *attr = &sampler->attr;
	int ret = rte_pmu_sample_plan(sampling->scene->settings->sample, tid, attr, sizeof(*attr),
				      &sampler->plan);

	if (ret < 0) {
		keep_error(sampling, lcore, cli_format("%s", rte_pmu_last_error()));
		return;
	}
	attr->disabled = 0;
	attr->sample_type |= PERF_SAMPLE_TIME;
	attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	stack_request(attr, period_ns(attr) < SHORT_PERIOD_NS ? STACK_BYTES / 2 : STACK_BYTES);
	sampler->lost_before = sampler->throttled_at = 0;
	sampler->times_before = (struct pmu_ring_times){ 0 };
	ret = tap_open(&sampler->ring, attr, tid, -1, ring_bytes(sampling, attr));
	if (ret == 0)
		sampling->ring_bytes_left -=
			RTE_MIN(sampling->ring_bytes_left,
				(size_t)sampler->ring.data_pages * getpagesize());
	else if (ret != -ESRCH)
		keep_error(
			sampling, lcore,
			cli_format("Its stacks cannot be taken from outside: %s. Run as root, or "
				   "set RTE_PMU_SAMPLE for samples without stacks.",
				   ret == -ENOMEM ? "no more memory may be locked (ulimit -l)" :
						    strerror(-ret)));
}

/* The first drain may only finish a batch that an earlier one had no time for. */
static void
drain_all_of(struct sampling *sampling, unsigned int lcore)
{
	drain_one(sampling, lcore, UINT64_MAX);
	drain_one(sampling, lcore, UINT64_MAX);
}

/* Sample another thread as the lcore, or with no id none. */
static void
change_thread(struct sampling *sampling, unsigned int lcore, pid_t tid)
{
	struct sampler *sampler = sampling->samplers[lcore];

	if (sampler == NULL)
		sampler = sampling->samplers[lcore] = cli_need(calloc(1, sizeof(*sampler)));
	drain_all_of(sampling, lcore);
	if (sampler->ring.page != NULL)
		sampling->ring_bytes_left += (size_t)sampler->ring.data_pages * getpagesize();
	tap_close(&sampler->ring);
	if (tid > 0)
		start_sampler(sampling, lcore, tid);
}

static void
follow_board(struct sampling *sampling, const struct observer_target *target)
{
	for (unsigned int lcore = 0; lcore < RTE_MAX_LCORE; lcore++) {
		const struct sampler *sampler = sampling->samplers[lcore];
		int32_t asked = rte_atomic_load_explicit(&target->board->to_sample[lcore],
							 rte_memory_order_relaxed);

		if (asked == (sampler != NULL ? sampler->asked : 0))
			continue;
		change_thread(sampling, lcore,
			      asked > 0 ? pmu_board_true_tid(target->pid, asked) : 0);
		sampling->samplers[lcore]->asked = asked;
	}
}

static void *
open_part(struct scene *scene)
{
	struct sampling *sampling;

	if (scene->settings->sample == NULL)
		return NULL;
	sampling = cli_need(calloc(1, sizeof(*sampling)));
	sampling->scene = scene;
	sampling->text_numbers = cli_need(json_object());
	sampling->numbering = (json_int_t)pmu_now_ns(CLOCK_REALTIME);
	sampling->ring_bytes_left = geteuid() == 0 ? ROOT_RINGS_BYTES : USER_RINGS_BYTES;
	return sampling;
}

static void
start(void *state, const struct observer_thread *thread)
{
	struct sampling *sampling = state;

	if (sampling->scene->target.board == NULL)
		change_thread(sampling, thread->lcore, thread->tid);
}

static void
stop(void *state, const struct observer_thread *thread)
{
	start(state, &(struct observer_thread){ 0, thread->lcore });
}

static void
drain(void *state)
{
	struct sampling *sampling = state;
	uint64_t deadline = pmu_now_ns(CLOCK_THREAD_CPUTIME_ID) + UNWIND_NS;

	if (sampling->scene->target.board != NULL)
		follow_board(sampling, &sampling->scene->target);
	for (unsigned int lcore = 0; lcore < RTE_MAX_LCORE; lcore++)
		drain_one(sampling, lcore, deadline);
}

static void
interval(void *state, bool is_last)
{
	uint64_t deadline = pmu_now_ns(CLOCK_MONOTONIC) + LAST_NAMES_NS;
	struct sampling *sampling = state;

	for (unsigned int lcore = 0; lcore < RTE_MAX_LCORE; lcore++) {
		if (sampling->samplers[lcore] == NULL)
			continue;
		if (is_last) {
			drain_all_of(sampling, lcore);
			sampled_await_names(&sampling->samplers[lcore]->stacks,
					    sampling->scene->symbols, deadline);
		}
		say_samples(sampling, lcore);
	}
}

static void
close_part(void *state)
{
	struct sampling *sampling = state;

	for (unsigned int lcore = 0; lcore < RTE_MAX_LCORE; lcore++) {
		struct sampler *sampler = sampling->samplers[lcore];

		if (sampler == NULL)
			continue;
		tap_close(&sampler->ring);
		pmu_samples_free(sampler->samples);
		sampled_clear(&sampler->stacks);
		free(sampler);
	}
	json_decref(sampling->text_numbers);
	free(sampling);
}

const struct part sampling_part = { open_part, start, drain, interval, stop, close_part };

/* The period is prime, so that it keeps step with no timer of the application's or the kernel's. */
const char *
observer_default_sample(void)
{
	static const char with_kernel[] = "cpu-clock:uk/999983";

	return rte_pmu_sample_try(with_kernel) == 0 ? with_kernel : "cpu-clock/999983";
}
