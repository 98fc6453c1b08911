/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <string.h>

#include "model/samples.h"
#include "read/lines.h"
#include "read/samples.h"

#define MAX_MODULES 4096
#define MAX_INLINED 64

/* The parts of an element of "places", after which come its frames. */
enum {
	PLACE_PATH,
	PLACE_ID,
	PLACE_CODE_HASH,
	PLACE_ADDRESS,
	PLACE_FRAMES
};

/* One `samples` line. */
struct taking {
	struct line_reader *reader;
	const json_t *line;
	struct lcore *lcore;
	double ns; /* Of one sample. */
};

static uint64_t
hex_number(struct line_reader *reader, const char *hex)
{
	char *end;
	uint64_t value = strtoull(hex, &end, 16);

	reader->bad |= end == hex || *end != '\0';
	return value;
}

static const struct place *
place_of_address(const struct taking *taking, uint64_t address)
{
	const struct line_reader *reader = taking->reader;
	struct symbols *symbols = run_symbols(reader->run);
	struct build other = { "", "", "" };

	for (size_t i = 0; i < reader->process->modules.count; i++) {
		const struct module *module = reader->process->modules.at[i];

		if (address >= module->start && address < module->end &&
		    reader->start > module->doubted_until &&
		    (uint64_t)get_integer(taking->line, "unloads") >= module->unloads)
			return symbols_place(symbols, module->build, address - module->bias);
	}
	if (address >> 63)
		other = (struct build){ SYMBOLS_KERNEL, get_text(taking->line, "boot_id"), "" };
	return symbols_place(symbols, symbols_build(symbols, &other, 0), address);
}

/* A line with stacks has the addresses too, which then only `export` needs. */
static void
take_addresses(const struct taking *taking)
{
	struct line_reader *reader = taking->reader;
	const struct observer *observer = reader->run->observer;
	bool has_stacks = json_object_get(taking->line, "stacks") != NULL;
	struct stack stack = { .depth = 1 };
	const char *hex;
	json_t *count;

	json_object_foreach(json_object_get(taking->line, "addresses"), hex, count) {
		uint64_t address = hex_number(reader, hex), samples = line_whole(reader, count);

		if (reader->bad)
			break;
		if (observer != NULL && observer->sample != NULL)
			observer->sample(taking->lcore, reader->start, address, samples);
		if (has_stacks || samples == 0)
			continue;
		stack.places[0] = place_of_address(taking, address);
		samples_add(reader->run, taking->lcore, &stack, false, samples,
			    (double)samples * taking->ns);
	}
}

/* What a number stands for in the line's "texts" or "places". */
static const json_t *
numbered(const struct taking *taking, const char *table, unsigned long long number)
{
	char key[24];

	snprintf(key, sizeof(key), "%llu", number);
	return json_object_get(json_object_get(taking->line, table), key);
}

/* The text whose number is in an array. A null gives `none`. */
static const char *
text_at(const struct taking *taking, const json_t *array, size_t index, const char *none)
{
	const json_t *number = json_array_get(array, index);
	const char *text;

	if (json_is_null(number))
		return none;
	text = json_string_value(numbered(taking, "texts", line_whole(taking->reader, number)));
	taking->reader->bad |= number == NULL || text == NULL;
	return text ?: none;
}

static const struct place *
take_place(const struct taking *taking, const json_t *entry)
{
	struct line_reader *reader = taking->reader;
	struct symbols *symbols = run_symbols(reader->run);
	struct build build = { text_at(taking, entry, PLACE_PATH, ""),
			       text_at(taking, entry, PLACE_ID, ""),
			       text_at(taking, entry, PLACE_CODE_HASH, "") };
	uint64_t address =
		hex_number(reader, json_string_value(json_array_get(entry, PLACE_ADDRESS)) ?: "");
	struct frame frames[MAX_INLINED];
	const struct place *place;
	unsigned int count = 0;
	const json_t *frame;

	while (count < MAX_INLINED && (frame = json_array_get(entry, PLACE_FRAMES + count)) != NULL)
		frames[count++] = (struct frame){ text_at(taking, frame, 0, NULL),
						  text_at(taking, frame, 1, NULL),
						  line_whole(reader, json_array_get(frame, 2)),
						  line_whole(reader, json_array_get(frame, 3)) };
	if (reader->bad)
		return NULL;
	place = symbols_place(
		symbols, symbols_build(symbols, &build, reader->process->header.start), address);
	place_recall(place, frames, count);
	return place;
}

/* A place that a line's stacks have used. */
struct used {
	unsigned long long number;
	const struct place *place;
};

struct used_places {
	TABLE(struct used) all;
};

static int
by_number(const void *a, const void *b)
{
	return COMPARE(((const struct used *)a)->number, ((const struct used *)b)->number);
}

/* Such as "0 4 7", or "0 4 +" for one that is not whole. */
static bool
parse_stack(const struct taking *taking, const char *text, struct used_places *places,
	    struct stack *stack)
{
	char *end;

	for (stack->depth = 0; stack->depth < STACK_MAX_DEPTH; text = end) {
		struct used wanted = { strtoull(text, &end, 10) }, *used;

		if (end == text)
			break;
		used = TABLE_GET(places->all, &wanted, by_number);
		if (used->place == NULL)
			used->place = take_place(taking, numbered(taking, "places", used->number));
		if (used->place == NULL)
			return false;
		stack->places[stack->depth++] = used->place;
	}
	stack->whole = text[0] == '\0';
	return stack->depth > 0 && (stack->whole || strcmp(text, " +") == 0);
}

static void
take_stacks(const struct taking *taking)
{
	struct line_reader *reader = taking->reader;
	struct used_places places = { 0 };
	struct stack stack;
	const char *text;
	json_t *count;

	json_object_foreach(json_object_get(taking->line, "stacks"), text, count) {
		uint64_t samples = line_whole(reader, count);

		if (!parse_stack(taking, text, &places, &stack))
			reader->bad = true;
		if (reader->bad)
			break;
		if (samples > 0)
			samples_add(reader->run, taking->lcore, &stack, true, samples,
				    (double)samples * taking->ns);
	}
	TABLE_CLEAR(places.all);
}

/* Whatever its modifiers. */
static bool
is_event(const char *event, const char *name)
{
	return strcspn(event, ":") == strlen(name) && strncmp(event, name, strlen(name)) == 0;
}

/* The time that each stands for, with its share of those that were not taken. NaN if not known. */
static double
ns_of_a_sample(struct line_reader *reader, const json_t *line, const char *event)
{
	double period = (double)line_number(reader, line, "period"), samples = 0;
	const char *address;
	json_t *count;

	json_object_foreach(json_object_get(line, "addresses"), address, count)
		samples += json_number_value(count);
	if (is_event(event, "cycles") || is_event(event, "ref-cycles"))
		return get_number(line, "ran_ns") / samples;
	if (period == 0 || !(is_event(event, "cpu-clock") || is_event(event, "task-clock")))
		return NAN;
	return period + ((double)line_number(reader, line, "lost") * period +
			 (double)line_number(reader, line, "throttled_ns")) /
				samples;
}

static void
warn_of_sampling(struct line_reader *reader, const json_t *line, const struct lcore *lcore)
{
	uint64_t lost = line_number(reader, line, "lost");
	uint64_t throttled = line_number(reader, line, "throttled");
	uint64_t throttled_us = (line_number(reader, line, "throttled_ns") + 999) / 1000;
	uint64_t waited_us = (line_number(reader, line, "waited_ns") + 999) / 1000;

	if (reader->bad)
		return;
	if (lost > 0)
		RUN_WARN(reader->run, "samples-lost",
			 "{Lcores} lost {count} samples. Use a longer period.", .lcore = &lcore->id,
			 .count = lost);
	if (waited_us > 0)
		RUN_WARN(reader->run, "sampling-waited",
			 "Sampling on {lcores} had no counter for {count} us, which biases it. "
			 "Stop any other program that holds counters, or sample cpu-clock.",
			 .lcore = &lcore->id, .count = waited_us);
	/* The first release recorded only how often. */
	if (json_object_get(line, "throttled_ns") != NULL)
		RUN_WARN(reader->run, "sampling-throttled",
			 "Sampling on {lcores} was throttled for {count} us, which biases it. "
			 "{detail}",
			 json_is_true(json_object_get(line, "nohz_full")) ?
				 "On a nohz_full CPU the kernel does that at any period, and "
				 "interrupts the lcore with a tick each time." :
				 "Use a longer period.",
			 .lcore = &lcore->id, .count = throttled_us);
	else if (throttled > 0)
		RUN_WARN(reader->run, "sampling-throttled",
			 "Sampling on {lcores} was throttled {count} times, which biases it. "
			 "Use a longer period.",
			 .lcore = &lcore->id, .count = throttled);
}

int
samples_take(struct line_reader *reader, const json_t *line, struct lcore *lcore)
{
	const char *error = json_string_value(json_object_get(line, "error"));
	const struct account *account = &lcore->accounts[reader->place];
	const char *event = line_text(reader, line, "event");
	struct process *process = reader->process;
	struct taking taking = { reader, line, lcore };

	if (lcore->sampled.count > 0 && lcore->sampled_by != account)
		return 0;
	if (error != NULL)
		RUN_WARN(reader->run, "not-sampled", "{Lcores} {was|were} not sampled. {detail}",
			 error, .lcore = &lcore->id);
	if (!reader->wanted || reader->bad)
		return 0;
	if (process->sample_event == NULL)
		process->sample_event = cli_need(strdup(event));
	else if (strcmp(process->sample_event, event) != 0)
		RUN_WARN(reader->run, "samples-mixed",
			 "Samples of {detail} and of {names} are added together.",
			 process->sample_event, .name = event);
	lcore->sampled_by = account;
	warn_of_sampling(reader, line, lcore);
	taking.ns = ns_of_a_sample(reader, line, event);
	if (json_object_get(line, "stacks") != NULL)
		take_stacks(&taking);
	take_addresses(&taking);
	return 0;
}

int
samples_take_module(struct line_reader *reader, const json_t *line,
		    struct lcore *lcore __rte_unused)
{
	struct build build = { line_text(reader, line, "path"), line_text(reader, line, "build_id"),
			       get_text(line, "code_hash") };
	struct module new = { line_number(reader, line, "start"), line_number(reader, line, "end"),
			      line_number(reader, line, "bias"),
			      .unloads = line_number(reader, line, "unloads"),
			      .doubted_until = -1 };
	struct process *process = reader->process;
	struct module *slot = NULL;

	if (reader->bad)
		return LINE_DAMAGED;
	new.build = symbols_build(run_symbols(reader->run), &build, process->header.start);
	for (size_t i = 0; i < process->modules.count; i++) {
		struct module *old = process->modules.at[i];

		if (old->start == new.start && old->build == new.build)
			return 0;
		/* Which of the two had the samples of the coming interval is not known. */
		if (old->start < new.end &&new.start < old->end) {
			new.doubted_until = reader->end;
			*old = (struct module){ 0 };
		}
		if (old->end == 0)
			slot = old;
	}
	if (slot == NULL && process->modules.count < MAX_MODULES)
		slot = LIST_NEW(process->modules);
	if (slot != NULL)
		*slot = new;
	return 0;
}
