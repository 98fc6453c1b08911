/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <string.h>

#include "model/entries.h"
#include "model/samples.h"

/* The branches of all lcores' trees, and the fewest that one lcore may have. */
#define MAX_BRANCHES (1 << 18)
#define MIN_BRANCHES 8192

/* Code with no names is worth a warning from this share of the samples. */
#define UNNAMED_SHARE 0.01

#define INCOMPLETE "[incomplete]"

struct symbols *
run_symbols(struct run *run)
{
	if (run->names == NULL)
		run->names = symbols_create(NULL);
	return run->names;
}

static int
by_branch(const void *a, const void *b)
{
	const struct sampled *x = a, *y = b;

	return COMPARE((uintptr_t)x->caller, (uintptr_t)y->caller) ?:
		       COMPARE((uintptr_t)x->place, (uintptr_t)y->place);
}

static struct sampled *
branch(struct lcore *lcore, const struct sampled *caller, const struct place *place, bool may_add)
{
	struct sampled wanted = { caller, place };

	return may_add ? TABLE_GET(lcore->sampled, &wanted, by_branch) :
			 TABLE_FIND(lcore->sampled, &wanted, by_branch);
}

void
samples_add(struct run *run, struct lcore *lcore, const struct stack *stack, bool unwound,
	    uint64_t samples, double ns)
{
	bool has_room =
		lcore->sampled.count < RTE_MAX(MAX_BRANCHES / run->nb_lcores, (size_t)MIN_BRANCHES);
	struct sampled *at = unwound && !stack->whole ? branch(lcore, NULL, NULL, true) : NULL;

	for (unsigned int i = stack->depth; i-- > 0;) {
		at = branch(lcore, at, stack->places[i], has_room || !unwound);
		if (at != NULL)
			continue;
		/* These are no more than the instructions that there are. */
		at = branch(lcore, branch(lcore, NULL, NULL, true), stack->places[0], true);
		RUN_WARN(run, "stacks-too-many",
			 "{Lcores} {has|have} too many different stacks, so {count} samples are "
			 "shown without their callers. Choose less with --lcore, --from or --to.",
			 .lcore = &lcore->id, .count = samples);
		break;
	}
	if (at == NULL)
		return;
	at->samples += samples;
	at->ns += ns;
	lcore->has_stacks |= unwound;
}

/* The samples whose innermost place is in one build. */
struct coverage {
	const struct build *build;
	double unnamed;
};

struct naming {
	TABLE(struct coverage) builds;
	double samples;
};

static int
by_build(const void *a, const void *b)
{
	return COMPARE((uintptr_t)((const struct coverage *)a)->build,
		       (uintptr_t)((const struct coverage *)b)->build);
}

static void
name_lcore(struct run *run, const struct lcore *lcore, struct naming *naming)
{
	static struct stack one = { .depth = 1 };

	for (size_t i = 0; i < lcore->sampled.count; i++) {
		const struct sampled *sampled = lcore->sampled.at[i];
		struct coverage wanted, *coverage;
		const struct frame *frame;

		if (sampled->place == NULL)
			continue;
		one.places[0] = sampled->place;
		stack_name(run->names, &one, UINT64_MAX);
		naming->samples += (double)sampled->samples;
		place_frames(sampled->place, &frame);
		if (frame->function != NULL || sampled->samples == 0)
			continue;
		wanted = (struct coverage){ sampled->place->build };
		coverage = TABLE_GET(naming->builds, &wanted, by_build);
		coverage->unnamed += (double)sampled->samples;
	}
}

static void
warn_of_names(struct run *run, const struct build *build, double share)
{
	char *where = cli_format(" (id %s)", build->id[0] != '\0' ? build->id : "none"), *package;
	enum build_state state = build_state(build);

	if (build_is_kernel(build) && share >= UNNAMED_SHARE) {
		RUN_WARN(run, "kernel-unnamed",
			 "The kernel's functions have no names. They are read from /proc/kallsyms, "
			 "which hides them from most users, on the machine and boot that ran.");
	} else if (strchr(build->path, '/') == NULL) {
		/* No package has the vDSO's names, or those of code that is in no file. */
	} else if (state != BUILD_FOUND) {
		RUN_WARN(run, state == BUILD_REBUILT ? "module-rebuilt" : "module-missing",
			 "{|Each of }{names} {detail}, so its functions have no names. Put a copy "
			 "of the same build{where} in the run's folder, or name a folder with "
			 "--symbols.",
			 state == BUILD_REBUILT ? "is not the build that was sampled" :
						  "is not on this machine",
			 .name = build->path, .where = where);
	} else if (share >= UNNAMED_SHARE && (package = build_debug_package(build)) != NULL) {
		RUN_WARN(run, "debug-package",
			 "Some sampled code has no names. Install {names}, and report again.",
			 .name = package);
		free(package);
	} else if (share >= UNNAMED_SHARE) {
		RUN_WARN(run, "module-stripped",
			 "Some sampled code in {names} has no names. If it is stripped, install "
			 "its debug file{where}, or name that file's folder with --symbols.",
			 .name = build->path, .where = where);
	}
	free(where);
}

static json_t *
stack_entry(const struct lcore *lcore, const struct sampled *sampled)
{
	json_t *entry = summary_place(lcore), *labels = json_array(), *own = json_array();
	json_t *kernel = json_array(), *inlined = json_array();
	const char *module = basename(sampled->place->build->path);

	for (; sampled != NULL && sampled->place != NULL; sampled = sampled->caller) {
		const struct frame *frames;
		unsigned int count = place_frames(sampled->place, &frames);

		for (unsigned int i = 0; i < count; i++) {
			json_int_t index = (json_int_t)json_array_size(labels);
			char *label = frame_label(sampled->place, &frames[i]);

			json_array_append_new(labels, cli_json_string(label));
			free(label);
			if (frames[i].own)
				json_array_append_new(own, json_integer(index));
			if (build_is_kernel(sampled->place->build))
				json_array_append_new(kernel, json_integer(index));
			if (i + 1 < count)
				json_array_append_new(inlined, json_integer(index));
		}
	}
	if (sampled != NULL)
		json_array_append_new(labels, json_string(INCOMPLETE));
	json_object_update_new(
		entry, cli_need(json_pack("{so si so so so so}", "frames", labels, "samples", 0,
					  "module", cli_json_string(module), "own", own, "kernel",
					  kernel, "inlined", inlined)));
	return entry;
}

/* Stacks that differ only in their lines are one. */
static void
put_stacks(const struct lcore *lcore, json_t *list)
{
	json_t *known = cli_need(json_object());

	for (size_t i = 0; i < lcore->sampled.count; i++) {
		const struct sampled *sampled = lcore->sampled.at[i];
		json_t *entry, *first;
		char *key;

		if (sampled->samples == 0)
			continue;
		entry = stack_entry(lcore, sampled);
		key = cli_need(json_dumps(doc_at(entry, "frames"), JSON_COMPACT));
		first = json_object_get(known, key);
		if (first == NULL) {
			json_object_set(known, key, first = entry);
			json_array_append(list, entry);
		}
		json_object_set_new(
			first, "samples",
			summary_count(doc_integer(first, "samples") + sampled->samples));
		json_decref(entry);
		free(key);
	}
	json_decref(known);
}

/* Its entry in the summary, or NULL. */
static const json_t *
entry_of(const json_t *summary, const struct lcore *lcore)
{
	const json_t *entry;
	size_t i;

	json_array_foreach(doc_at(summary, "lcores"), i, entry)
		if (doc_integer(entry, "lcore") == lcore->id &&
		    doc_integer(entry, "pid") == RTE_MAX(lcore->process->header.pid, (int64_t)0))
			return entry;
	return NULL;
}

void
samples_summarise(struct run *run, json_t *summary)
{
	json_t *each = cli_need(json_array()), *overall = cli_need(json_array());
	json_t *stacks = cli_need(json_array());
	struct functions totals = { 0 };
	struct naming naming = { 0 };

	if (run->names != NULL)
		symbols_look_in(run->names, (struct folders){ run->symbols, run->folder });
	for (size_t p = 0; p < run->processes.count; p++)
		for (size_t l = 0; l < run->processes.at[p]->lcores.count; l++) {
			const struct lcore *lcore = run->processes.at[p]->lcores.at[l];

			if (lcore->sampled.count == 0)
				continue;
			name_lcore(run, lcore, &naming);
			functions_put_lcore(run, lcore, entry_of(summary, lcore), &totals, each);
			if (lcore->has_stacks)
				put_stacks(lcore, stacks);
		}
	for (size_t i = 0; i < naming.builds.count; i++)
		warn_of_names(run, naming.builds.at[i]->build,
			      naming.builds.at[i]->unnamed / naming.samples);
	TABLE_CLEAR(naming.builds);
	functions_put_totals(&totals, overall);
	json_object_set_new(summary, "functions", each);
	json_object_set_new(summary, "function_totals", overall);
	json_object_set_new(summary, "stacks", stacks);
}
