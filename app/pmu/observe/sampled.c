/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <inttypes.h>

#include "base/clock.h"
#include "observe/sampled.h"

/* These keep a line well below the most that the board takes. */
#define MAX_PLACES 2048
#define MAX_FRAMES 32768

struct used {
	const struct place *place;
};

static int
by_place(const void *a, const void *b)
{
	return COMPARE(((const struct used *)a)->place->number,
		       ((const struct used *)b)->place->number);
}

bool
sampled_add(struct sampled_stacks *stacks, const struct stack *stack)
{
	char key[STACK_MAX_DEPTH * sizeof(" 4294967295") + sizeof(" +")], *end = key;
	json_t *count;

	for (unsigned int i = 0; i < stack->depth; i++) {
		struct used wanted = { stack->places[i] };
		const struct used *used = TABLE_GET(stacks->places, &wanted, by_place);

		end += snprintf(end, key + sizeof(key) - end, " %" PRIu32, used->place->number);
	}
	snprintf(end, key + sizeof(key) - end, "%s", stack->whole ? "" : " +");
	if (stacks->counts == NULL)
		stacks->counts = cli_need(json_object());
	count = json_object_get(stacks->counts, key + 1);
	if (count != NULL) {
		json_integer_set(count, json_integer_value(count) + 1);
		return false;
	}
	cli_need_ok(json_object_set_new_nocheck(stacks->counts, key + 1, json_integer(1)));
	stacks->nb_frames += stack->depth;
	return stacks->places.count >= MAX_PLACES || stacks->nb_frames >= MAX_FRAMES;
}

void
sampled_await_names(const struct sampled_stacks *stacks, struct symbols *symbols, uint64_t deadline)
{
	struct stack one = { .depth = 1 };

	for (size_t i = 0; i < stacks->places.count; i++) {
		uint64_t now = pmu_now_ns(CLOCK_MONOTONIC);

		one.places[0] = stacks->places.at[i]->place;
		if (now >= deadline || !stack_name(symbols, &one, deadline - now))
			return;
	}
}

struct texts {
	json_t *numbers; /* By text, of all lines. */
	json_t *used; /* By number, of this line. */
};

static json_t *
number_of(struct texts *texts, const char *text)
{
	json_t *number;
	char key[24];

	if (text == NULL)
		return json_null();
	number = json_object_get(texts->numbers, text);
	if (number == NULL) {
		number = cli_need(json_integer((json_int_t)json_object_size(texts->numbers)));
		cli_need_ok(json_object_set_new_nocheck(texts->numbers, text, number));
	}
	snprintf(key, sizeof(key), "%" JSON_INTEGER_FORMAT, json_integer_value(number));
	if (json_object_get(texts->used, key) == NULL)
		json_object_set_new(texts->used, key, cli_json_string(text));
	return number;
}

static json_t *
place_json(const struct place *place, struct texts *texts)
{
	const struct build *build = place->build;
	const struct frame *frames;
	unsigned int count = place_frames(place, &frames);
	char address[20];
	json_t *out;

	snprintf(address, sizeof(address), "%" PRIx64, place->address);
	out = cli_need(json_array());
	json_array_append(out, number_of(texts, build->path));
	json_array_append(out, number_of(texts, build->id));
	json_array_append(out, number_of(texts, build->code_hash));
	json_array_append_new(out, json_string(address));
	for (unsigned int i = 0; i < count && (count > 1 || frames->function != NULL); i++) {
		json_t *function = number_of(texts, frames[i].function);

		json_array_append_new(out, json_pack("[OOii]", function,
						     number_of(texts, frames[i].file),
						     frames[i].line, frames[i].own));
	}
	return out;
}

void
sampled_clear(struct sampled_stacks *stacks)
{
	json_decref(stacks->counts);
	TABLE_CLEAR(stacks->places);
	*stacks = (struct sampled_stacks){ 0 };
}

void
sampled_put(struct sampled_stacks *stacks, json_t *text_numbers, json_t *line)
{
	struct texts texts;
	json_t *places;

	if (stacks->counts == NULL)
		return;
	texts = (struct texts){ text_numbers, cli_need(json_object()) };
	places = cli_need(json_object());
	for (size_t i = 0; i < stacks->places.count; i++) {
		const struct place *place = stacks->places.at[i]->place;
		char key[12];

		snprintf(key, sizeof(key), "%" PRIu32, place->number);
		json_object_set_new(places, key, place_json(place, &texts));
	}
	json_object_set_new(line, "texts", texts.used);
	json_object_set_new(line, "places", places);
	json_object_set(line, "stacks", stacks->counts);
	sampled_clear(stacks);
}
