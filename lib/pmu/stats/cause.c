/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include <rte_common.h>

#include "base/json.h"
#include "stats/cause.h"

/* How many of the application's functions the words name. */
#define NAMED_FRAMES 3

const char *const pmu_cause_names[PMU_CAUSES] = {
	[PMU_CAUSE_UNKNOWN] = "unknown",
	[PMU_CAUSE_PREEMPTED] = "preempted",
	[PMU_CAUSE_THROTTLED] = "throttled",
	[PMU_CAUSE_BLOCKED] = "blocked",
	[PMU_CAUSE_STOPPED] = "stopped",
	[PMU_CAUSE_PAGE_FAULTS] = "page-faults",
	[PMU_CAUSE_INTERRUPTS] = "interrupts",
	[PMU_CAUSE_KERNEL] = "kernel",
	[PMU_CAUSE_CODE] = "code",
	[PMU_CAUSE_HOST] = "host",
};

static const struct phrase {
	const char *alone;
	const char *before_culprit; /* NULL where the culprit is a function, as the stack shows. */
	const char *counted; /* What its count is of. */
	bool has_stack; /* Or else the code that was running is not to blame. */
} phrases[PMU_CAUSES] = {
	[PMU_CAUSE_UNKNOWN] = { "cause unknown" },
	[PMU_CAUSE_PREEMPTED] = { "preempted", "preempted by " },
	[PMU_CAUSE_THROTTLED] = { "throttled by a CPU quota", "throttled by the CPU quota of " },
	[PMU_CAUSE_BLOCKED] = { "blocked", "blocked in ", .has_stack = true },
	[PMU_CAUSE_STOPPED] = { "stopped", "stopped by " },
	[PMU_CAUSE_PAGE_FAULTS] = { "page faults", NULL, "page fault", true },
	[PMU_CAUSE_INTERRUPTS] = { "interrupts", "interrupts: ", "interrupt" },
	[PMU_CAUSE_KERNEL] = { "in the kernel", "in the kernel for ", .has_stack = true },
	[PMU_CAUSE_CODE] = { "running its own code", .has_stack = true },
	[PMU_CAUSE_HOST] = { "not run by the host", "not run by the host: " },
};

enum pmu_cause
pmu_cause_named(const char *name)
{
	for (unsigned int cause = 0; name != NULL && cause < PMU_CAUSES; cause++)
		if (name[0] == pmu_cause_names[cause][0] &&
		    strcmp(name, pmu_cause_names[cause]) == 0)
			return cause;
	return PMU_CAUSE_UNKNOWN;
}

json_t *
pmu_causes_to_json(uint32_t causes)
{
	json_t *names = json_array();
	int failed = 0;

	for (unsigned int cause = PMU_CAUSE_UNKNOWN + 1; cause < PMU_CAUSES; cause++)
		if (causes & PMU_CAUSE_BIT(cause))
			failed |= json_array_append_new(names, json_string(pmu_cause_names[cause]));
	return pmu_json_unless(failed, names);
}

uint32_t
pmu_causes_from_json(const json_t *names)
{
	uint32_t causes = 0;

	for (size_t i = 0; i < json_array_size(names); i++)
		causes |=
			PMU_CAUSE_BIT(pmu_cause_named(json_string_value(json_array_get(names, i))));
	return causes & ~PMU_CAUSE_BIT(PMU_CAUSE_UNKNOWN);
}

int
pmu_verdict_to_json(const struct pmu_verdict *verdict, json_t *object)
{
	int failed =
		json_object_set_new(object, "cause", json_string(pmu_cause_names[verdict->cause]));

	if (verdict->cause == PMU_CAUSE_UNKNOWN && verdict->ruled_out != 0)
		failed |= json_object_set_new(object, "ruled_out",
					      pmu_causes_to_json(verdict->ruled_out));
	return failed | pmu_json_put(object, "rough_count", verdict->faults);
}

static __rte_format_printf(2, 3) void add(char *words, const char *format, ...)
{
	size_t used = strlen(words), end = PMU_CAUSE_WORDS_SIZE - sizeof("...");
	va_list args;
	int length;

	va_start(args, format);
	length = vsnprintf(words + used, PMU_CAUSE_WORDS_SIZE - used, format, args);
	va_end(args);
	if (used + length < PMU_CAUSE_WORDS_SIZE)
		return;
	/* Cut between characters, and fill the rest so that nothing more is added. */
	while (end > 0 && (words[end] & 0xc0) == 0x80)
		end--;
	memset(words + end, '.', PMU_CAUSE_WORDS_SIZE - 1 - end);
}

static void
add_count(char *words, json_int_t count)
{
	if (count >= 1000)
		add_count(words, count / 1000);
	add(words, count >= 1000 ? ",%03d" : "%d", (int)(count % 1000));
}

static const char *
text_at(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text != NULL && text[0] != '\0' ? text : NULL;
}

static const char *
file_name(const char *path)
{
	return strrchr(path, '/') != NULL ? strrchr(path, '/') + 1 : path;
}

/* The C library's wrappers and the product's own say nothing that the cause does not. */
static bool
is_plumbing(const json_t *frame)
{
	const char *module = text_at(frame, "module");

	module = module != NULL ? file_name(module) : "";
	return json_is_true(json_object_get(frame, "own")) ||
	       json_is_true(json_object_get(frame, "kernel")) ||
	       strncmp(module, "libc.so", strlen("libc.so")) == 0 || strstr(module, "vdso") != NULL;
}

static void
add_stack(char *words, const json_t *frames, const char *culprit)
{
	unsigned int named = 0;

	for (size_t i = 0; i < json_array_size(frames) && named < NAMED_FRAMES; i++) {
		const json_t *frame = json_array_get(frames, i);
		const char *function = text_at(frame, "function"), *file = text_at(frame, "file");
		json_int_t line = json_integer_value(json_object_get(frame, "line"));

		if (function == NULL ||
		    (is_plumbing(frame) && (culprit == NULL || strcmp(function, culprit) != 0)))
			continue;
		add(words, "%s%s", named == 0 ? ": " : " < ", function);
		if (named++ == 0 && file != NULL && line > 0)
			add(words, " (%s:%" JSON_INTEGER_FORMAT ")", file_name(file), line);
	}
	if (named == 0 && culprit != NULL)
		add(words, ": %s", culprit);
}

/* An unknown cause says what it was not. */
static void
add_ruled_out(char *words, uint32_t causes)
{
	bool is_first = true;

	if ((causes & PMU_CAUSES_SWITCHED) == PMU_CAUSES_SWITCHED) {
		snprintf(words, PMU_CAUSE_WORDS_SIZE, "running, cause unknown");
		causes &= ~(PMU_CAUSE_BIT(PMU_CAUSE_THROTTLED) | PMU_CAUSE_BIT(PMU_CAUSE_STOPPED));
	}
	for (unsigned int cause = 0; cause < PMU_CAUSES; cause++) {
		if (!(causes & PMU_CAUSE_BIT(cause)))
			continue;
		causes &= ~PMU_CAUSE_BIT(cause);
		add(words, "%s%s%s",
		    is_first	? " (not " :
		    causes != 0 ? ", " :
				  " or ",
		    cause == PMU_CAUSE_PAGE_FAULTS ? "page faults" : pmu_cause_names[cause],
		    causes == 0 ? ")" : "");
		is_first = false;
	}
}

char *
pmu_cause_words(const json_t *stall, char words[PMU_CAUSE_WORDS_SIZE])
{
	enum pmu_cause cause = pmu_cause_named(text_at(stall, "cause"));
	json_int_t count = json_integer_value(json_object_get(stall, "count"));
	json_int_t pid = json_integer_value(json_object_get(stall, "culprit_pid"));
	const struct phrase *phrase = &phrases[cause];
	const char *culprit = text_at(stall, "culprit");
	bool names_culprit = culprit != NULL && phrase->before_culprit != NULL;

	words[0] = '\0';
	if (count == 0 && phrase->counted != NULL &&
	    (count = json_integer_value(json_object_get(stall, "rough_count"))) > 0)
		add(words, "about ");
	if (phrase->counted != NULL && count > 0) {
		add_count(words, count);
		add(words, " %s%s%s", phrase->counted, count == 1 ? "" : "s",
		    names_culprit ? ": " : "");
	} else {
		add(words, "%s", names_culprit ? phrase->before_culprit : phrase->alone);
	}
	if (names_culprit)
		add(words, "%s", culprit);
	if (names_culprit && pid > 0)
		add(words, " (pid %" JSON_INTEGER_FORMAT ")", pid);
	if (phrase->has_stack)
		add_stack(words, json_object_get(stall, "frames"), names_culprit ? NULL : culprit);
	if (cause == PMU_CAUSE_UNKNOWN)
		add_ruled_out(words, pmu_causes_from_json(json_object_get(stall, "ruled_out")));
	return words;
}

/* The sums may be an observer's, and JSON's integers are signed. */
static json_int_t
bounded(uint64_t value)
{
	return (json_int_t)RTE_MIN(value, (uint64_t)INT64_MAX);
}

int
pmu_cause_sums_to_json(const struct pmu_cause_sums *sums, json_t *object)
{
	json_t *stalls = json_object();
	int failed = 0;

	for (unsigned int cause = 0; cause < PMU_CAUSES; cause++)
		if (sums->stalls[cause] > 0)
			failed |= json_object_set_new(
				stalls, pmu_cause_names[cause],
				json_pack("{sI sI}", "count", bounded(sums->stalls[cause]),
					  "total_ns", bounded(sums->ns[cause])));
	failed |= json_object_set_new(object, "stalls", stalls);
	if (sums->latest_ns > 0)
		failed |= json_object_set_new(object, "latest_stall",
					      json_pack("{sI sI so}", "time_ns",
							bounded(sums->latest_time_ns),
							"duration_ns", bounded(sums->latest_ns),
							"text", pmu_json_text(sums->latest)));
	return failed;
}

static uint64_t
count_at(const json_t *object, const char *key)
{
	return RTE_MAX(json_integer_value(json_object_get(object, key)), 0);
}

bool
pmu_cause_sums_from_json(const json_t *object, struct pmu_cause_sums *sums)
{
	const json_t *stalls = json_object_get(object, "stalls");
	const json_t *latest = json_object_get(object, "latest_stall");

	*sums = (struct pmu_cause_sums){ .latest_time_ns = count_at(latest, "time_ns"),
					 .latest_ns = count_at(latest, "duration_ns") };
	for (unsigned int cause = 0; cause < PMU_CAUSES; cause++) {
		const json_t *own = json_object_get(stalls, pmu_cause_names[cause]);

		sums->stalls[cause] = count_at(own, "count");
		sums->ns[cause] = count_at(own, "total_ns");
	}
	add(sums->latest, "%s", text_at(latest, "text") ?: "");
	return stalls != NULL;
}
