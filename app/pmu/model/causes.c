/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <math.h>
#include <string.h>

#include "base/json.h"
#include "model/causes.h"
#include "model/entries.h"
#include "model/outside.h"
#include "stats/rank.h"

/* Past this many, only a stall that is among the run's longest keeps its own, up to twice as many.
 */
#define MAX_BLAMES 4096
#define MAX_FRAMES 64
#define MAX_NAME 1024
#define MAX_NOISES 16384
#define MAX_LISTED 200

struct blame {
	uint64_t key; /* A hash of the rest. A run has millions of stalls, and few blames. */
	char *culprit; /* Or NULL. */
	json_t *frames; /* Or NULL. */
	char *names; /* The culprit and the functions, without their lines. */
};

struct group {
	enum pmu_cause cause;
	const char *names; /* Of the blame of any of its stalls. */
	struct tally tally;
	struct why longest;
	int64_t longest_time;
	json_t *lcores;
};

struct noise {
	const struct lcore *lcore;
	enum pmu_cause cause;
	const char *culprit; /* Empty if there is none. */
	struct tally tally;
};

struct stretch {
	int64_t start, end;
};

struct stalled {
	const struct lcore *lcore;
	double ns[PMU_CAUSES];
	/* Stalls with no line of the observer's are among its sums, if it has given any. */
	double unobserved_ns[PMU_CAUSES];
	bool has_sums, has_telemetry;
	struct stretch latest;
	struct why latest_why;
	char latest_words[PMU_CAUSE_WORDS_SIZE]; /* From telemetry, which has no more than that. */
	unsigned int nb_longest;
	struct stretch longest[RUN_MAX_SLOW];
};

/* How many stalls the library has had on an lcore and has not listed, and how many are in groups.
 */
struct census {
	const struct lcore *lcore;
	double expected, unlisted, counted;
};

struct causes {
	TABLE(struct blame) blames;
	TABLE(struct group) groups;
	TABLE(struct noise) noises;
	TABLE(struct stalled) lcores;
	TABLE(struct census) censuses;
	unsigned int nb_longest;
	double longest_ns[RUN_MAX_SLOW]; /* Of the stalls that have asked for a blame. */
};

static void
clear(void *state)
{
	struct causes *causes = state;

	for (size_t i = 0; i < causes->blames.count; i++) {
		free(causes->blames.at[i]->culprit);
		free(causes->blames.at[i]->names);
		json_decref(causes->blames.at[i]->frames);
	}
	for (size_t i = 0; i < causes->groups.count; i++)
		json_decref(causes->groups.at[i]->lcores);
	for (size_t i = 0; i < causes->noises.count; i++)
		text_free(causes->noises.at[i]->culprit);
	TABLE_CLEAR(causes->blames);
	TABLE_CLEAR(causes->groups);
	TABLE_CLEAR(causes->noises);
	TABLE_CLEAR(causes->lcores);
	TABLE_CLEAR(causes->censuses);
}

static struct causes *
causes_of(struct run *run)
{
	return run_section(run, sizeof(struct causes), clear);
}

static int
by_key(const void *a, const void *b)
{
	return COMPARE(((const struct blame *)a)->key, ((const struct blame *)b)->key);
}

/* For any structure that begins with one. */
static int
by_lcore(const void *a, const void *b)
{
	return COMPARE((uintptr_t)(*(const struct lcore *const *)a),
		       (uintptr_t)(*(const struct lcore *const *)b));
}

static int
by_group(const void *a, const void *b)
{
	const struct group *x = a, *y = b;

	return COMPARE(x->cause, y->cause) ?: strcmp(x->names, y->names);
}

static int
by_noise(const void *a, const void *b)
{
	const struct noise *x = a, *y = b;

	return COMPARE((uintptr_t)x->lcore, (uintptr_t)y->lcore) ?:
		       COMPARE(x->cause, y->cause)		 ?:
								   strcmp(x->culprit, y->culprit);
}

static struct stalled *
find_stalled(struct run *run, const struct lcore *lcore)
{
	static struct stalled wanted; /* It is too large to make for each search. */

	wanted.lcore = lcore;
	return TABLE_FIND(causes_of(run)->lcores, &wanted, by_lcore);
}

static struct stalled *
stalled_of(struct run *run, const struct lcore *lcore)
{
	struct causes *causes = causes_of(run);

	return find_stalled(run, lcore) ?:
		       TABLE_GET(causes->lcores, &(struct stalled){ lcore }, by_lcore);
}

static struct census *
census_of(struct run *run, const struct lcore *lcore)
{
	struct causes *causes = causes_of(run);

	return TABLE_GET(causes->censuses, &(struct census){ lcore }, by_lcore);
}

static json_t *
cut_text(const char *text)
{
	char cut[MAX_NAME];

	if (text == NULL || text[0] == '\0')
		return json_null();
	snprintf(cut, sizeof(cut), "%s", text);
	return cli_json_string(cut);
}

/* Only the keys that the outputs know, each of its right kind. */
static json_t *
clean_frame(const json_t *from)
{
	static const char *const flags[] = { "inlined", "kernel", "own", "unnamed" };
	const char *function = get_text(from, "function");
	json_t *frame = cli_need(json_pack(
		"{so so so so}", "function", cut_text(function[0] != '\0' ? function : "?"), "file",
		cut_text(get_text(from, "file")), "line",
		get_integer(from, "line") > 0 ? json_integer(get_integer(from, "line")) :
						json_null(),
		"module", cut_text(get_text(from, "module"))));

	for (size_t i = 0; i < RTE_DIM(flags); i++)
		if (get_flag(from, flags[i]))
			json_object_set_new(frame, flags[i], json_true());
	return frame;
}

static json_t *
functions_of(const json_t *frames)
{
	json_t *names = frames != NULL ? json_array() : json_null();

	for (size_t i = 0; i < json_array_size(frames); i++)
		json_array_append(names, doc_at(json_array_get(frames, i), "function"));
	return names;
}

/* Takes the list over. */
static char *
dumped(const json_t *culprit, json_t *list)
{
	json_t *both = cli_need(json_pack("[O o?]", culprit, list));
	char *text = cli_need(json_dumps(both, JSON_COMPACT));

	json_decref(both);
	return text;
}

static double
value_of(const void *number)
{
	return *(const double *)number;
}

const struct blame *
causes_blame(struct run *run, const char *culprit, const json_t *frames, double ns)
{
	struct causes *causes = causes_of(run);
	bool is_long = pmu_rank_insert(causes->longest_ns, &causes->nb_longest, RUN_MAX_SLOW, &ns,
				       sizeof(ns), value_of);
	size_t room = is_long ? 2 * MAX_BLAMES : MAX_BLAMES;
	struct blame wanted = { pmu_json_hash(frames, pmu_hash(PMU_HASH_START, culprit ?: "")) };
	const struct blame *blame = TABLE_FIND(causes->blames, &wanted, by_key);
	json_t *name;

	if (blame != NULL ||
	    (json_array_size(frames) == 0 && (culprit == NULL || *culprit == '\0')))
		return blame;
	if (causes->blames.count >= room) {
		RUN_WARN(run, "stacks-too-many",
			 "The stalls have too many different stacks and culprits, so some have "
			 "only their cause. Choose a part of the run with --from and --to.");
		return NULL;
	}
	name = cut_text(culprit);
	wanted.frames = json_array_size(frames) > 0 ? json_array() : NULL;
	for (size_t i = 0; i < RTE_MIN(json_array_size(frames), (size_t)MAX_FRAMES); i++)
		json_array_append_new(wanted.frames, clean_frame(json_array_get(frames, i)));
	wanted.culprit = json_is_string(name) ? cli_format("%s", json_string_value(name)) : NULL;
	wanted.names = dumped(name, functions_of(wanted.frames));
	json_decref(name);
	return TABLE_GET(causes->blames, &wanted, by_key);
}

static void
tally_add(struct tally *to, struct tally from)
{
	to->count += from.count;
	to->total_ns += from.total_ns;
	to->longest_ns = fmax(to->longest_ns, from.longest_ns);
}

static void
add_to_group(struct run *run, const struct lcore *lcore, const struct why *why, struct tally tally,
	     int64_t time)
{
	struct group wanted = { why->cause, why->blame != NULL ? why->blame->names : "" }, *group;
	struct causes *causes = causes_of(run);
	size_t at = 0;

	group = TABLE_GET(causes->groups, &wanted, by_group);
	if (group->lcores == NULL || tally.longest_ns > group->tally.longest_ns) {
		group->longest = *why;
		group->longest_time = time;
	}
	tally_add(&group->tally, tally);
	census_of(run, lcore)->counted += (double)tally.count;
	if (group->lcores == NULL)
		group->lcores = cli_need(json_array());
	while (at < json_array_size(group->lcores) &&
	       json_integer_value(json_array_get(group->lcores, at)) < lcore->id)
		at++;
	if (at == json_array_size(group->lcores) ||
	    json_integer_value(json_array_get(group->lcores, at)) != lcore->id)
		json_array_insert_new(group->lcores, at, json_integer(lcore->id));
}

static double
length_of(const void *stretch)
{
	return (double)(((const struct stretch *)stretch)->end -
			((const struct stretch *)stretch)->start);
}

void
causes_add_stalls(struct run *run, const struct lcore *lcore, const struct why *why,
		  struct tally tally, bool is_observed, int64_t time)
{
	struct stalled *stalled = stalled_of(run, lcore);

	(is_observed ? stalled->ns : stalled->unobserved_ns)[why->cause] += tally.total_ns;
	if (is_observed || !stalled->has_sums)
		add_to_group(run, lcore, why, tally, time);
}

void
causes_expect(struct run *run, const struct lcore *lcore, uint64_t count, uint64_t listed)
{
	struct census *census = census_of(run, lcore);

	census->expected += (double)count;
	census->unlisted += (double)(count - RTE_MIN(listed, count));
}

void
causes_count(struct run *run, const struct call *stall, bool is_observed)
{
	struct stretch stretch = { stall->time, call_end(stall) };
	double ns = ticks_to_ns(stall->lcore, (double)stall->ticks);
	struct stalled *stalled = stalled_of(run, stall->lcore);

	if (stretch.end > stalled->latest.end) {
		stalled->latest = stretch;
		stalled->latest_why = stall->why;
	}
	pmu_rank_insert(stalled->longest, &stalled->nb_longest, RUN_MAX_SLOW, &stretch,
			sizeof(stretch), length_of);
	/* One that is in a summary's sums may still be its group's longest. */
	causes_add_stalls(run, stall->lcore, &stall->why,
			  (struct tally){ !stall->is_summed, stall->is_summed ? 0 : ns, ns },
			  is_observed, stall->time);
}

void
causes_add_noise(struct run *run, const struct lcore *lcore, enum pmu_cause cause,
		 const char *culprit, struct tally tally, bool are_stalls)
{
	struct stalled *stalled = stalled_of(run, lcore);
	struct causes *causes = causes_of(run);
	struct noise wanted = { lcore, cause, culprit }, *noise;

	if (are_stalls) {
		stalled->has_sums = true;
		stalled->ns[cause] += tally.total_ns;
		add_to_group(run, lcore,
			     &(struct why){ .is_known = true,
					    .cause = cause,
					    .blame = causes_blame(run, culprit, NULL, 0) },
			     tally, 0);
		return;
	}
	noise = TABLE_FIND(causes->noises, &wanted, by_noise);
	if (noise == NULL && (causes->noises.count >= MAX_NOISES || strlen(culprit) >= MAX_NAME)) {
		wanted.culprit = "";
		noise = TABLE_FIND(causes->noises, &wanted, by_noise);
	}
	if (noise == NULL) {
		wanted.culprit = cli_format("%s", wanted.culprit);
		noise = TABLE_GET(causes->noises, &wanted, by_noise);
	}
	tally_add(&noise->tally, tally);
}

void
causes_add_sums(struct run *run, const struct lcore *lcore, const struct pmu_cause_sums *now,
		const struct pmu_cause_sums *before)
{
	struct stalled *stalled = stalled_of(run, lcore);

	stalled->has_telemetry = true;
	for (unsigned int cause = 0; cause < PMU_CAUSES; cause++)
		stalled->ns[cause] +=
			(double)(now->ns[cause] -
				 (before != NULL && before->ns[cause] <= now->ns[cause] ?
					  before->ns[cause] :
					  0));
	if (now->latest_ns == 0 ||
	    (before != NULL && memcmp(now->stalls, before->stalls, sizeof(now->stalls)) == 0))
		return;
	stalled->latest.start = (int64_t)(now->latest_time_ns % (TIME_MAX / 2));
	stalled->latest.end = stalled->latest.start + (int64_t)(now->latest_ns % (TIME_MAX / 2));
	memcpy(stalled->latest_words, now->latest, sizeof(now->latest));
}

json_t *
causes_describe(const struct why *why)
{
	const struct blame *blame = why->blame ?: &(const struct blame){ 0 };
	char words[PMU_CAUSE_WORDS_SIZE];
	json_t *out = cli_need(json_pack(
		"{ss? ss? so so sO? so}", "cause",
		why->is_known ? pmu_cause_names[why->cause] : NULL, "culprit", blame->culprit,
		"culprit_pid", why->culprit_pid > 0 ? json_integer(why->culprit_pid) : json_null(),
		"stack", functions_of(blame->frames), "frames", blame->frames, "ruled_out",
		why->is_known ? pmu_causes_to_json(why->ruled_out) : json_null()));

	if (why->count > 0)
		json_object_set_new(out, why->is_rough ? "rough_count" : "count",
				    summary_count(why->count));
	json_object_set_new(out, "text",
			    why->is_known ? cli_json_string(pmu_cause_words(out, words)) :
					    json_null());
	return out;
}

/* An lcore with no account, of which only an observer has told, is taken to have run throughout. */
static bool
was_measured_at(struct run *run, const struct lcore *lcore, const struct call *stall)
{
	/* An interval is in the window of its middle, which may be that far from the stall. */
	int64_t reach = RTE_MIN(lcore->process->header.interval, run->end - run->start) / 2;
	unsigned int last = run_window(run, RTE_MIN(call_end(stall), run->end - reach) + reach);
	unsigned int first = run_window(run, RTE_MIN(stall->time, run->end) - reach);
	bool has_account = false;

	for (unsigned int i = 0; i < PROCESS_MAX_RECORDINGS; i++) {
		const double *measured = lcore->accounts[i].measured;

		for (unsigned int window = first; measured != NULL && window <= last; window++)
			if (measured[window] > 0)
				return true;
		has_account |= measured != NULL;
	}
	return !has_account && find_stalled(run, lcore) != NULL;
}

static bool
was_stalled_with(const struct stalled *other, const struct call *stall)
{
	for (unsigned int i = 0; other != NULL && i < other->nb_longest; i++) {
		const struct stretch *own = &other->longest[i];
		int64_t shared =
			RTE_MIN(own->end, call_end(stall)) - RTE_MAX(own->start, stall->time);

		if (shared > RTE_MAX(own->end - own->start, call_length(stall)) / 2)
			return true;
	}
	return false;
}

/* Whether the process's other lcores were all stalled with it: true, false or null. */
static json_t *
hit_all(struct run *run, const struct call *stall)
{
	const struct process *process = stall->lcore->process;
	unsigned int others = 0;

	if (!stall->why.is_known || stall->ongoing || stall->slept || run->filter.regions != NULL ||
	    run->filter.lcores != NULL)
		return json_null();
	for (size_t i = 0; i < process->lcores.count; i++) {
		const struct lcore *other = process->lcores.at[i];

		if (other == stall->lcore || outside_is_idle(run, other))
			continue;
		if (was_stalled_with(find_stalled(run, other), stall))
			others++;
		else if (was_measured_at(run, other, stall))
			return json_false();
	}
	return json_boolean(others > 0);
}

json_t *
causes_call(struct run *run, const struct call *call)
{
	json_t *entry = summary_call(run, call);

	json_object_update_new(entry, causes_describe(&call->why));
	json_object_set_new(entry, "all_lcores", hit_all(run, call));
	return entry;
}

static json_t *
latest_json(const struct stalled *stalled)
{
	json_t *described, *latest;

	if (stalled == NULL || stalled->latest.end == 0)
		return json_null();
	described = causes_describe(&stalled->latest_why);
	latest = json_pack("{sI sf so}", "time_ns", (json_int_t)stalled->latest.start,
			   "duration_ns", length_of(&stalled->latest), "text",
			   stalled->has_telemetry ? cli_json_string(stalled->latest_words) :
						    json_incref(doc_at(described, "text")));
	json_decref(described);
	return latest;
}

void
causes_add_to_lcore(struct run *run, const struct lcore *lcore, json_t *entry)
{
	const struct stalled *stalled = find_stalled(run, lcore);
	bool is_known = stalled != NULL ||
			(lcore->process->header.stall > 0 && doc_flag(entry, "measured"));
	json_t *by_cause = is_known ? json_object() : json_null();
	const struct census *census = census_of(run, lcore);

	for (unsigned int cause = 0; is_known && cause < PMU_CAUSES; cause++) {
		double ns = 0;

		if (stalled != NULL)
			ns = stalled->ns[cause] +
			     (stalled->has_sums ? 0 : stalled->unobserved_ns[cause]);
		json_object_set_new(by_cause, pmu_cause_names[cause], summary_real(round(ns)));
	}
	json_object_update_new(entry, cli_need(json_pack("{so so}", "stall_ns", by_cause,
							 "latest_stall", latest_json(stalled))));
	/* An observer tells of all that are unlisted, or of none. The two counts differ a little.
	 */
	if (census->unlisted > 0 && census->expected - census->counted > census->unlisted / 2)
		RUN_WARN(run, "stalls-unlisted",
			 "{Lcores} had more stalls in an interval than a recording keeps, so the "
			 "sums by cause lack the shortest.",
			 .lcore = &lcore->id);
}

static json_t *
with_tally(json_t *entry, const struct tally *tally)
{
	json_object_update_new(
		entry, cli_need(json_pack("{so so so}", "count", summary_count(tally->count),
					  "total_ns", summary_real(tally->total_ns), "longest_ns",
					  summary_real(tally->longest_ns))));
	return entry;
}

/* How many faults or interrupts there were is true only of one stall. */
static json_t *
group_json(const struct group *group)
{
	struct why why = group->longest;
	json_t *entry;

	why.count = 0;
	if (group->tally.count > 1)
		why.culprit_pid = 0;
	entry = causes_describe(&why);
	json_object_set(entry, "lcores", group->lcores);
	json_object_set_new(entry, "longest_time_ns",
			    group->longest_time > 0 ? json_integer(group->longest_time) :
						      json_null());
	return with_tally(entry, &group->tally);
}

static json_t *
noise_json(const struct noise *noise)
{
	json_t *entry = summary_place(noise->lcore);
	char words[PMU_CAUSE_WORDS_SIZE];

	json_object_set_new(entry, "cause", json_string(pmu_cause_names[noise->cause]));
	json_object_set_new(entry, "culprit", cut_text(noise->culprit));
	json_object_set_new(entry, "text", cli_json_string(pmu_cause_words(entry, words)));
	with_tally(entry, &noise->tally);
	/* Stolen time is known only as a sum. */
	if (noise->tally.longest_ns == 0)
		json_object_update_new(entry,
				       cli_need(json_pack("{sn sn}", "count", "longest_ns")));
	return entry;
}

static int
costlier_group(const void *a, const void *b)
{
	const struct group *x = *(const struct group *const *)a,
			   *y = *(const struct group *const *)b;

	return COMPARE(y->tally.total_ns, x->tally.total_ns) ?: by_group(x, y);
}

static int
costlier_noise(const void *a, const void *b)
{
	const struct noise *x = *(const struct noise *const *)a,
			   *y = *(const struct noise *const *)b;

	return COMPARE(y->tally.total_ns, x->tally.total_ns) ?:
		       COMPARE(x->lcore->id, y->lcore->id)   ?:
		       COMPARE(x->cause, y->cause)	     ?:
							       strcmp(x->culprit, y->culprit);
}

void
causes_summarise(struct run *run, json_t *summary)
{
	json_t *groups = json_array(), *noises = json_array();
	struct causes *causes = causes_of(run);
	int64_t threshold = 0;

	if (causes->groups.count > 0)
		qsort(causes->groups.at, causes->groups.count, sizeof(void *), costlier_group);
	if (causes->noises.count > 0)
		qsort(causes->noises.at, causes->noises.count, sizeof(void *), costlier_noise);
	for (size_t i = 0; i < RTE_MIN(causes->groups.count, (size_t)MAX_LISTED); i++)
		if (causes->groups.at[i]->tally.count > 0)
			json_array_append_new(groups, group_json(causes->groups.at[i]));
	for (size_t i = 0; i < causes->noises.count; i++)
		json_array_append_new(noises, noise_json(causes->noises.at[i]));
	for (size_t i = 0; i < run->processes.count; i++)
		threshold = RTE_MAX(threshold, process_stall_ns(run->processes.at[i]));
	json_object_update_new(summary,
			       cli_need(json_pack("{sI so so}", "stall_threshold_ns",
						  (json_int_t)(threshold ?: PMU_STALL_DEFAULT_NS),
						  "stall_groups", groups, "noise", noises)));
}
