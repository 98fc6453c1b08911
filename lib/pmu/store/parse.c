/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * Nine tenths of the time for reading a recording with jansson alone goes on its general lexer, and
 * on making and freeing values. But the library writes a narrow form of JSON, and each line is
 * shaped much like the last of its type. So a line in that form is read into the values of that
 * last one, and jansson judges every other line.
 */

#include <endian.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <rte_branch_prediction.h>
#include <rte_common.h>

#include "store/parse.h"

#define MAX_DEPTH 32
#define MAX_KEY 128
#define MAX_DIGITS 19 /* These cannot overflow a uint64_t. */

struct cursor {
	const char *at, *end;
	unsigned int depth;
};

/*
 * Each of the take functions is given the value that was in its place before, or NULL. It returns
 * that same one, changed, or else a new reference, or NULL if the text is not in the narrow form.
 */
static json_t *take_other(struct cursor *cursor, json_t *old);

static inline bool
is_spare(const json_t *old, json_type type)
{
	return old != NULL && json_typeof(old) == type && old->refcount == 1;
}

static inline bool
is_digit(char c)
{
	return c >= '0' && c <= '9';
}

/* Times have 16 to 19 digits, so they are taken eight at once. False if fewer come next. */
static inline bool
takes_eight_digits(const char *at, uint64_t *number)
{
	const uint64_t each = UINT64_C(0x0101010101010101);
	uint64_t word;

	memcpy(&word, at, sizeof(word));
	word = le64toh(word) ^ each * '0';
	/* A byte is now below 10 only if it was a digit. */
	if (((word + each * (0x80 - 10)) | word) & each * 0x80)
		return false;
	/* Neighbours are joined, into numbers of two digits, of four, and of eight. */
	word = (word * 10 + (word >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
	word = (word * 100 + (word >> 16)) & UINT64_C(0x0000ffff0000ffff);
	*number = *number * 100000000 + (uint32_t)(word * 10000 + (word >> 32));
	return true;
}

static inline json_t *
take_value(struct cursor *cursor, json_t *old)
{
	const char *start = cursor->at, *at = start;
	uint64_t number = 0;

	if (!is_digit(*at))
		return take_other(cursor, old);
	while (cursor->end - at >= 8 && takes_eight_digits(at, &number))
		at += 8;
	while (is_digit(*at))
		number = number * 10 + (*at++ - '0');
	if (unlikely(at - start > MAX_DIGITS || number > INT64_MAX ||
		     (*start == '0' && at - start > 1)))
		return NULL;
	cursor->at = at;
	if (unlikely(!is_spare(old, JSON_INTEGER)))
		return json_integer((json_int_t)number);
	json_integer_set(old, (json_int_t)number);
	return old;
}

/* Printable ASCII with no escapes, in quotes. Returns its start, or NULL. */
static const char *
take_text(struct cursor *cursor, size_t *len)
{
	const char *start = cursor->at + 1, *at = start;

	if (*cursor->at != '"')
		return NULL;
	while (*at >= ' ' && *at <= '~' && *at != '"' && *at != '\\')
		at++;
	*len = at - start;
	cursor->at = at + 1;
	return *at == '"' ? start : NULL;
}

static json_t *
take_string(struct cursor *cursor, json_t *old)
{
	size_t len;
	const char *text = take_text(cursor, &len);

	if (text == NULL)
		return NULL;
	if (json_is_string(old) && json_string_length(old) == len &&
	    memcmp(json_string_value(old), text, len) == 0)
		return old;
	return json_stringn_nocheck(text, len);
}

/* Pass the comma before an item, unless it is the first. False at any other byte. */
static inline bool
has_item(struct cursor *cursor, size_t count, char end)
{
	if (count == 0)
		return *cursor->at != end;
	if (*cursor->at != ',')
		return false;
	cursor->at++;
	return true;
}

/* Pass the closing bracket, or else give up what has been made. */
static json_t *
finish(struct cursor *cursor, bool good, char end, json_t *made, const json_t *old)
{
	if (good && *cursor->at == end) {
		cursor->at++;
		return made;
	}
	if (made != old)
		json_decref(made);
	return NULL;
}

static json_t *
take_array(struct cursor *cursor, json_t *old)
{
	json_t *array = is_spare(old, JSON_ARRAY) ? old : json_array();
	size_t size = json_array_size(array), count = 0;
	bool good = array != NULL;

	for (cursor->at++; good && has_item(cursor, count, ']'); count++) {
		json_t *was = count < size ? json_array_get(array, count) : NULL;
		json_t *item = take_value(cursor, was);

		if (unlikely(item != was || item == NULL))
			good = (was != NULL ? json_array_set_new(array, count, item) :
					      json_array_append_new(array, item)) == 0;
	}
	while (size > count)
		json_array_remove(array, --size);
	return finish(cursor, good, ']', array, old);
}

/* Pass a key and its colon, if that is what comes next. */
static inline bool
takes_key(struct cursor *cursor, const char *key)
{
	const char *at = cursor->at;
	size_t len = strlen(key);

	if ((size_t)(cursor->end - at) < len + 3 || at[0] != '"' || at[len + 1] != '"' ||
	    at[len + 2] != ':' || memcmp(at + 1, key, len) != 0)
		return false;
	cursor->at = at + len + 3;
	return true;
}

/* Take out a member and those after it, and return them in an object of their own, or NULL. */
static json_t *
split_off(json_t *object, void *member)
{
	json_t *rest = json_object();

	while (member != NULL) {
		const char *key = json_object_iter_key(member);
		json_t *value = json_object_iter_value(member);

		member = json_object_iter_next(object, member);
		if (json_is_array(value) || json_is_object(value))
			json_object_set_nocheck(rest, key, value);
		json_object_del(object, key);
	}
	return rest;
}

/* Add a member at the end. Its value may be made of one among the rest. */
static bool
take_member(struct cursor *cursor, json_t *object, json_t *rest)
{
	char key[MAX_KEY];
	json_t *was, *value;
	size_t len;
	const char *text = take_text(cursor, &len);

	if (text == NULL || len >= sizeof(key) || *cursor->at != ':')
		return false;
	cursor->at++;
	memcpy(key, text, len);
	key[len] = '\0';
	was = *cursor->at == '[' || *cursor->at == '{' ? json_object_get(rest, key) : NULL;
	value = take_value(cursor, was);
	return json_object_set_new_nocheck(object, key, value == was ? json_incref(was) : value) ==
	       0;
}

/* Keys keep their order, so from the first that differs they are all put in anew. */
static json_t *
take_object(struct cursor *cursor, json_t *old)
{
	json_t *object = is_spare(old, JSON_OBJECT) ? old : json_object(), *rest = NULL;
	void *member = json_object_iter(object);
	bool good = object != NULL;

	cursor->at++;
	for (size_t count = 0; good && has_item(cursor, count, '}'); count++) {
		if (member != NULL && takes_key(cursor, json_object_iter_key(member))) {
			json_t *was = json_object_iter_value(member);
			json_t *value = take_value(cursor, was);

			good = value == was || json_object_iter_set_new(object, member, value) == 0;
			member = json_object_iter_next(object, member);
			continue;
		}
		if (member != NULL)
			rest = split_off(object, member);
		member = NULL;
		good = take_member(cursor, object, rest);
	}
	json_decref(member != NULL ? split_off(object, member) : rest);
	return finish(cursor, good, '}', object, old);
}

static bool
takes_word(struct cursor *cursor, const char *word)
{
	bool is_next = strncmp(cursor->at, word, strlen(word)) == 0;

	cursor->at += is_next ? strlen(word) : 0;
	return is_next;
}

static json_t *
take_other(struct cursor *cursor, json_t *old)
{
	json_t *value;

	if (*cursor->at == '"')
		return take_string(cursor, old);
	if (*cursor->at != '[' && *cursor->at != '{')
		return takes_word(cursor, "null")  ? json_null() :
		       takes_word(cursor, "true")  ? json_true() :
		       takes_word(cursor, "false") ? json_false() :
						     NULL;
	if (cursor->depth++ == MAX_DEPTH)
		return NULL;
	value = *cursor->at == '[' ? take_array(cursor, old) : take_object(cursor, old);
	cursor->depth--;
	return value;
}

bool
pmu_line_type(const char *text, size_t len, char type[PMU_TYPE_MAX])
{
	static const char start[] = "{\"type\":\"";
	const size_t skip = sizeof(start) - 1;
	const char *end;

	if (len <= skip || memcmp(text, start, skip) != 0)
		return false;
	end = memchr(text + skip, '"', RTE_MIN(len - skip, (size_t)PMU_TYPE_MAX));
	if (end != NULL)
		*(char *)mempcpy(type, text + skip, end - text - skip) = '\0';
	return end != NULL;
}

/* Where the last line of this one's type is. Sources count as a type each. */
static json_t **
place_for(struct pmu_parser *parser, const char *text, const char *type)
{
	const char *name =
		strncmp(text, "{\"type\":\"source\",\"name\":\"", 25) == 0 ? text + 25 : NULL;

	for (unsigned int i = 0; i < PMU_PARSER_TYPES && parser->lines[i] != NULL; i++) {
		void *first = json_object_iter(parser->lines[i]);
		const char *known = json_string_value(json_object_iter_value(first));

		if (known == NULL || strcmp(known, type) != 0)
			continue;
		known = name != NULL ?
				json_string_value(json_object_get(parser->lines[i], "name")) :
				NULL;
		if (known == NULL || strncmp(known, name, strlen(known)) == 0)
			return &parser->lines[i];
	}
	parser->next = parser->next % (PMU_PARSER_TYPES - 1) + 1;
	return &parser->lines[parser->next - 1];
}

json_t *
pmu_parse(struct pmu_parser *parser, const char *text, size_t len)
{
	/* The last place is for jansson's, whose keys takes_key() could not compare as they are. */
	json_t **other = &parser->lines[PMU_PARSER_TYPES - 1];
	struct cursor cursor = { text, text + len };
	char type[PMU_TYPE_MAX];
	json_t **place = pmu_line_type(text, len, type) ? place_for(parser, text, type) : other;
	json_t *line;

	json_decref(*other);
	*other = NULL;
	errno = 0;
	line = *text == '{' ? take_value(&cursor, *place) : NULL;
	if (line != NULL && line != *place) {
		json_decref(*place);
		*place = line;
	}
	if (line != NULL && cursor.at == text + len)
		return line;
	json_decref(*other);
	*other = errno != ENOMEM ? json_loadb(text, len, 0, NULL) : NULL;
	return *other;
}

json_t *
pmu_parse_one(const char *text, size_t len)
{
	struct pmu_parser parser = { 0 };
	json_t *line = json_incref(pmu_parse(&parser, text, len));
	int error = errno;

	pmu_parser_clear(&parser);
	errno = error;
	return line;
}

void
pmu_parser_clear(struct pmu_parser *parser)
{
	for (unsigned int i = 0; i < PMU_PARSER_TYPES; i++)
		json_decref(parser->lines[i]);
	*parser = (struct pmu_parser){ 0 };
}

void
pmu_line_times(const char *text, size_t len, const char *words, int64_t *first, int64_t *last)
{
	const char *end = text + len;
	size_t skip = strlen(words);

	while ((text = memmem(text, end - text, words, skip)) != NULL) {
		const char *start = text + skip;
		uint64_t time = 0;

		for (text = start; text < end && text < start + MAX_DIGITS && is_digit(*text);
		     text++)
			time = time * 10 + (*text - '0');
		if (text == start || time > INT64_MAX)
			continue;
		*first = RTE_MIN(*first, (int64_t)time);
		*last = RTE_MAX(*last, (int64_t)time);
	}
}
