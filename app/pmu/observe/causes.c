/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The watcher's findings and sums, with their stacks unwound and named, as lines. */

#include <errno.h>
#include <stdlib.h>

#include <rte_cycles.h>

#include "base/clock.h"
#include "base/json.h"
#include "cli.h"
#include "observe/blame.h"
#include "observe/causes.h"
#include "observe/observatory.h"
#include "observe/watch.h"

/* The application waits for the last lines, and the names have only so much of that time. */
#define LAST_NAMES_NS (PMU_BOARD_FLUSH_MS * UINT64_C(1000000) * 6 / 10)

/* With so many stalls waiting for names, the oldest goes without. */
#define MAX_UNNAMED 512

struct unnamed {
	struct unnamed *next;
	struct finding *finding;
	unsigned int nb_stacks;
	struct stack stacks[];
};

struct causes {
	struct scene *scene;
	struct watcher *watcher;
	unsigned int nb_unnamed;
	struct unnamed *unnamed, **last;
	bool is_watched[RTE_MAX_LCORE];
	struct pmu_cause_sums sums[RTE_MAX_LCORE];
	struct watch_reach reach; /* The least that any thread has had. */
	bool has_stalls; /* In this interval. */
};

static json_int_t
ns_of(const struct causes *causes, uint64_t ticks)
{
	return (json_int_t)(ticks / causes->scene->ticks_per_ns);
}

static void
put_text(json_t *line, const char *key, const char *text)
{
	if (text != NULL && text[0] != '\0')
		json_object_set_new(line, key, cli_json_string(text));
}

static void
put_flag(json_t *line, const char *key, bool is_set)
{
	if (is_set)
		json_object_set_new(line, key, json_true());
}

static void
add_to_sums(struct causes *causes, unsigned int lcore, unsigned int cause, uint64_t count,
	    uint64_t ns)
{
	struct pmu_board *board = causes->scene->target.board;

	causes->has_stalls = true;
	causes->sums[lcore].stalls[cause] += count;
	causes->sums[lcore].ns[cause] += ns;
	if (board != NULL)
		pmu_board_put_sums(&board->lcores[lcore], &causes->sums[lcore]);
}

static const char *
culprit_of(const struct share *cause, const struct blame *blame)
{
	if (cause->cause == PMU_CAUSE_CODE || cause->cause == PMU_CAUSE_PAGE_FAULTS)
		return blame->function;
	if (cause->cause == PMU_CAUSE_KERNEL || cause->cause == PMU_CAUSE_BLOCKED)
		return cause->culprit ?: blame->call;
	return cause->culprit;
}

static void
say_stall(struct causes *causes, const struct unnamed *unnamed)
{
	const struct finding *finding = unnamed->finding;
	const struct pmu_stall *stall = &finding->stall;
	struct blame blame = blame_stacks(unnamed->stacks, unnamed->nb_stacks);
	struct pmu_cause_sums *sums = &causes->sums[finding->lcore];
	enum pmu_cause cause = finding->cause.cause;
	json_int_t ns = ns_of(causes, stall->end - stall->start);
	json_int_t time_ns = pmu_now_ns(CLOCK_REALTIME) - ns_of(causes, rte_rdtsc() - stall->start);
	json_t *line = cli_need(json_pack("{ss si si sI sI ss so}", "type", "stall", "lcore",
					  finding->lcore, "cpu", stall->cpu, "time_ns", time_ns,
					  "duration_ns", ns, "cause", pmu_cause_names[cause],
					  "ruled_out", pmu_causes_to_json(finding->ruled_out)));

	if (causes->scene->target.board != NULL) {
		pmu_json_put(line, "tsc", stall->start);
		pmu_json_put(line, "ticks", stall->end - stall->start);
		if (!finding->is_ongoing || finding->is_in_region)
			json_object_set_new(line, "region", json_integer(stall->region));
	}
	put_flag(line, "gap", stall->flags & PMU_STALL_GAP);
	put_flag(line, "idle", stall->flags & PMU_STALL_IDLE);
	put_flag(line, "ongoing", finding->is_ongoing);
	put_text(line, "culprit", culprit_of(&finding->cause, &blame));
	pmu_json_put(line, "culprit_pid", finding->cause.pid);
	if (cause == PMU_CAUSE_PAGE_FAULTS || cause == PMU_CAUSE_INTERRUPTS)
		pmu_json_put(line, "count", finding->cause.count);
	if (finding->knows_off_cpu)
		json_object_set_new(line, "off_cpu_ns",
				    json_integer(ns_of(causes, stall->off_cpu)));
	if (blame.frames != NULL)
		json_object_set_new(line, "frames", blame.frames);
	sums->latest_time_ns = time_ns;
	sums->latest_ns = ns;
	pmu_cause_words(line, sums->latest);
	add_to_sums(causes, finding->lcore, cause, !finding->is_ongoing,
		    finding->is_ongoing ? 0 : ns);
	scene_say(causes->scene, line);
}

static struct stack *
stack_of_ip(struct scene *scene, const struct share *share, struct stack *stack)
{
	stack->depth = 1;
	stack->whole = false;
	stack->places[0] = space_place(scene->space, share->longest_start, share->ip);
	return stack;
}

static void
unwind(struct causes *causes, struct finding *finding)
{
	struct space *space = causes->scene->space;
	unsigned int count = finding->nb_copies ?: finding->cause.ip != 0;
	struct unnamed *unnamed = cli_need(malloc(sizeof(*unnamed) + count * sizeof(struct stack)));

	*unnamed = (struct unnamed){ .finding = finding, .nb_stacks = count };
	if (count > finding->nb_copies)
		stack_of_ip(causes->scene, &finding->cause, unnamed->stacks);
	for (unsigned int i = 0; i < finding->nb_copies; i++) {
		struct copy *copy = finding->copies[i];

		if (copy->sample_type != 0)
			space_unwind(space, copy->tsc, copy->sample_type, copy->words,
				     copy->nb_words, &unnamed->stacks[i]);
		else
			space_unwind_asleep(space, copy->tsc, copy->sp, copy->pc, copy->words,
					    copy->nb_words * sizeof(uint64_t), &unnamed->stacks[i]);
		free(copy);
	}
	finding->nb_copies = 0;
	for (unsigned int i = 0; i < count; i++)
		stack_name(causes->scene->symbols, &unnamed->stacks[i], 0);
	*causes->last = unnamed;
	causes->last = &unnamed->next;
	causes->nb_unnamed++;
}

static bool
is_named_by(struct symbols *symbols, const struct stack *stack, uint64_t deadline)
{
	uint64_t now = pmu_now_ns(CLOCK_MONOTONIC);

	return stack_name(symbols, stack, deadline - RTE_MIN(deadline, now));
}

/* In their order. With a deadline, all of them. */
static void
say_stalls(struct causes *causes, uint64_t deadline)
{
	struct finding *next;

	for (struct finding *at = watcher_take_findings(causes->watcher); at != NULL; at = next) {
		next = at->next;
		unwind(causes, at);
	}
	while (causes->unnamed != NULL) {
		struct unnamed *first = causes->unnamed;
		bool is_named = true;

		for (unsigned int i = 0; i < first->nb_stacks; i++)
			is_named &=
				is_named_by(causes->scene->symbols, &first->stacks[i], deadline);
		if (!is_named && deadline == 0 && causes->nb_unnamed <= MAX_UNNAMED)
			return;
		say_stall(causes, first);
		causes->unnamed = first->next;
		causes->nb_unnamed--;
		finding_free(first->finding);
		free(first);
	}
	causes->last = &causes->unnamed;
}

/* Faults are summed by instruction, and a reader adds up the lines that have one function. */
static void
say_shares(struct causes *causes, unsigned int lcore, const struct shares *shares, bool are_stalls,
	   uint64_t deadline)
{
	struct scene *scene = causes->scene;

	for (unsigned int i = 0; i < shares->count; i++) {
		const struct share *share = &shares->at[i];
		json_t *line = cli_need(json_pack("{ss si ss sI sI sI}", "type", "noise", "lcore",
						  lcore, "cause", pmu_cause_names[share->cause],
						  "count", (json_int_t)share->count, "total_ns",
						  ns_of(causes, share->ticks), "longest_ns",
						  ns_of(causes, share->longest)));
		struct blame blame = { 0 };
		struct stack stack;

		if (share->ip != 0 &&
		    is_named_by(scene->symbols, stack_of_ip(scene, share, &stack), deadline))
			blame = blame_stacks(&stack, 1);
		put_text(line, "culprit", culprit_of(share, &blame));
		put_flag(line, "stalls", are_stalls);
		json_decref(blame.frames);
		if (are_stalls)
			add_to_sums(causes, lcore, share->cause, share->count,
				    ns_of(causes, share->ticks));
		scene_say(scene, line);
	}
}

static void
say_sums(struct causes *causes, unsigned int lcore, const struct watch_sums *sums,
	 uint64_t deadline)
{
	static const struct {
		const char *id, *of, *effect;
	} storms[PROBES] = {
		[PROBE_SWITCHES] = { "storm-switches", "context switches",
				     "blocked stalls may have no stack" },
		[PROBE_CALLS] = { "storm-calls", "system calls",
				  "short stalls in the kernel may be unknown, and the noise leaves "
				  "out system calls" },
		[PROBE_FAULTS] = { "storm-faults", "page faults",
				   "the faults' count and time are estimates" },
		[PROBE_INTERRUPTS] = { "storm-interrupts", "interrupts",
				       "their stalls may be unknown, and the noise leaves them "
				       "out" },
	};

	say_shares(causes, lcore, &sums->noise, false, deadline);
	say_shares(causes, lcore, &sums->stalls, true, deadline);
	for (unsigned int probe = 0; probe < PROBES; probe++)
		if (sums->storms & (1u << probe))
			scene_note(causes->scene, storms[probe].id,
				   "In a storm of %s on lcore %u, the observer backed off so as "
				   "not to "
				   "slow the application. For that time %s.",
				   storms[probe].of, lcore, storms[probe].effect);
	if (sums->nb_lost > 0)
		scene_note(causes->scene, "stalls-lost",
			   "Stalls came faster on lcore %u than the observer could take them, so "
			   "the sums by cause leave some out.",
			   lcore);
}

/* Only beside stalls, since it is of no use without them. */
static void
say_limits(struct causes *causes)
{
	const struct watch_reach *reach = &causes->reach;
	struct scene *scene = causes->scene;

	if (reach->error == -EACCES || reach->error == -EPERM || reach->error == -ENOSYS)
		scene_note(
			scene, "privilege",
			"The kernel refused the observer all perf events, so most stalls' causes "
			"come from counts alone. As root, each would have its culprit and stack.");
	else if (reach->error < 0)
		scene_note(scene, "unobserved",
			   "The observer could not follow every lcore (%s), so some stalls' causes "
			   "come from counts alone. It needs descriptors and locked memory: see "
			   "\"ulimit -n\" and \"ulimit -l\".",
			   strerror(-reach->error));
	else if (!reach->has_turns)
		scene_note(scene, "privilege",
			   "As root, the observer would also name the task that preempts an lcore, "
			   "its interrupts, and the system calls of short stalls.");
	else if (!reach->has_tracepoints)
		scene_note(scene, "privilege",
			   "With access to tracefs, as root has, the observer would also name an "
			   "lcore's interrupts, and the system calls of short stalls.");
}

static void *
open_part(struct scene *scene)
{
	struct causes *causes;

	if (!scene->settings->causes)
		return NULL;
	causes = cli_need(calloc(1, sizeof(*causes)));
	causes->scene = scene;
	causes->watcher = watcher_start(scene);
	causes->last = &causes->unnamed;
	causes->reach = (struct watch_reach){ .has_tracepoints = true, .has_turns = true };
	return causes;
}

static void
start(void *state, const struct observer_thread *thread)
{
	struct causes *causes = state;
	struct watch_reach reach = watcher_add(causes->watcher, thread);

	causes->is_watched[thread->lcore] = true;
	/* A thread that has ended already says nothing of our privileges. */
	if (reach.error == -ESRCH)
		return;
	causes->reach.error = causes->reach.error ?: reach.error;
	causes->reach.has_tracepoints &= reach.has_tracepoints;
	causes->reach.has_turns &= reach.has_turns;
}

static void
drain(void *state)
{
	struct causes *causes = state;

	watcher_serve(causes->watcher);
	say_stalls(causes, 0);
}

static void
interval(void *state, bool is_last)
{
	uint64_t deadline =
		pmu_now_ns(CLOCK_MONOTONIC) + (is_last ? LAST_NAMES_NS : 2 * PART_DRAIN_NS);
	struct causes *causes = state;
	struct watch_sums sums;

	if (is_last) {
		watcher_flush(causes->watcher);
		say_stalls(causes, deadline);
	}
	for (unsigned int lcore = 0; lcore < RTE_MAX_LCORE; lcore++) {
		if (!causes->is_watched[lcore])
			continue;
		watcher_take_sums(causes->watcher, lcore, &sums);
		say_sums(causes, lcore, &sums, deadline);
	}
	if (causes->has_stalls)
		say_limits(causes);
	causes->has_stalls = false;
}

static void
stop(void *state, const struct observer_thread *thread)
{
	struct causes *causes = state;
	struct watch_sums sums;

	watcher_remove(causes->watcher, thread->lcore, &sums);
	causes->is_watched[thread->lcore] = false;
	say_sums(causes, thread->lcore, &sums, pmu_now_ns(CLOCK_MONOTONIC) + PART_DRAIN_NS);
}

static void
close_part(void *state)
{
	struct causes *causes = state;

	watcher_stop(causes->watcher);
	free(causes);
}

const struct part causes_part = { open_part, start, drain, interval, stop, close_part };
