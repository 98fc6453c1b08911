/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <rte_common.h>

#include "read/metadata.h"

#define MAX_TYPES 256
#define WORD_MAX 64
#define RECORD_HEADER 8

static const char *const point_names[POINTS] = {
	[POINT_READ] = "lib.pmu.read",
	[POINT_ERROR] = "lib.pmu.error",
	[POINT_START] = "lib.pmu.start",
	[POINT_FULL] = "lib.pmu.full",
	[POINT_REGION] = "lib.pmu.region",
	[POINT_COST] = "lib.pmu.cost",
	[POINT_STALL] = "lib.pmu.stall",
	[POINT_EVENT_NAME] = "lib.pmu.event",
	[POINT_REGION_NAME] = "lib.pmu.name.region",
	[POINT_MODEL_NAME] = "lib.pmu.name.model",
};

static const char *const field_names[FIELDS] = {
	[FIELD_INDEX] = "index",   [FIELD_VAL] = "val",
	[FIELD_ERRNUM] = "errnum", [FIELD_VERSION] = "version",
	[FIELD_EPOCH] = "epoch",   [FIELD_LCORE] = "lcore",
	[FIELD_TSC] = "tsc",	   [FIELD_TIME_NS] = "time_ns",
	[FIELD_REGION] = "region", [FIELD_FLAGS] = "flags",
	[FIELD_ITEMS] = "items",   [FIELD_SELF] = "self",
	[FIELD_PART] = "part",	   [FIELD_SCALE] = "scale",
	[FIELD_NAME] = "name",	   [FIELD_UNIT] = "unit",
	[FIELD_MAGIC] = "magic",   [FIELD_CPU_ID] = "cpu_id",
	[FIELD_CAUSE] = "cause",   [FIELD_RULED_OUT] = "ruled_out",
	[FIELD_FAULTS] = "faults", [FIELD_LIMIT_NS] = "limit_ns",
	[FIELD_START] = "start",   [FIELD_OFF_CPU] = "off_cpu",
};

struct parser {
	struct metadata *metadata;
	const char *at, *end;
	unsigned int line;
	bool failed;
	char token[WORD_MAX]; /* A word, a string without its quotes, or one sign. "" at the end. */
	bool quoted;
	unsigned int nb_types;
	struct {
		char name[WORD_MAX];
		uint64_t bits;
	} types[MAX_TYPES];
};

/* A structure's fields, laid end to end. */
struct layout {
	uint64_t bits;
	bool unknown; /* Some field's size is not known. */
	struct field fields[FIELDS];
};

/* What the statements of one block have said. */
struct block {
	uint64_t bits, id;
	bool has_id;
	char name[WORD_MAX];
	struct layout layout;
};

static void
fail(struct parser *parser, const char *problem)
{
	if (!parser->failed)
		snprintf(parser->metadata->error, sizeof(parser->metadata->error), "line %u: %s.",
			 parser->line, problem);
	parser->failed = true;
	parser->at = parser->end;
	parser->token[0] = '\0';
	parser->quoted = false;
}

static void
skip_blanks(struct parser *parser)
{
	bool comment = false;

	for (; parser->at < parser->end; parser->at++) {
		const char *two = comment ? "*/" : "/*";

		parser->line += *parser->at == '\n';
		if (parser->end - parser->at >= 2 && memcmp(parser->at, two, 2) == 0) {
			comment = !comment;
			parser->at++;
		} else if (!comment && *parser->at != '\0' &&
			   !isspace((unsigned char)*parser->at)) {
			break;
		}
	}
}

static bool
in_word(char c)
{
	return isalnum((unsigned char)c) || c == '_' || c == '.';
}

static void
next(struct parser *parser)
{
	const char *start, *stop;

	skip_blanks(parser);
	start = stop = parser->at;
	parser->quoted = start < parser->end && *start == '"';
	if (parser->quoted) {
		stop = memchr(++start, '"', parser->end - parser->at - 1);
		if (stop == NULL) {
			fail(parser, "a string has no end");
			return;
		}
	} else {
		while (stop < parser->end && in_word(*stop))
			stop++;
		stop += stop == start && stop < parser->end;
	}
	parser->at = stop + parser->quoted;
	snprintf(parser->token, WORD_MAX, "%.*s", (int)RTE_MIN(stop - start, WORD_MAX), start);
}

static bool
is(const struct parser *parser, const char *word)
{
	return !parser->quoted && strcmp(parser->token, word) == 0;
}

static bool
accept(struct parser *parser, const char *word)
{
	if (!is(parser, word))
		return false;
	next(parser);
	return true;
}

static void
expect(struct parser *parser, const char *word)
{
	char problem[32];

	snprintf(problem, sizeof(problem), "expected '%s'", word);
	if (!accept(parser, word))
		fail(parser, is(parser, "") ? "it is cut short" : problem);
}

static void
skip_statement(struct parser *parser)
{
	while (!is(parser, ";") && !is(parser, ""))
		next(parser);
	expect(parser, ";");
}

static uint64_t
type_bits(const struct parser *parser)
{
	for (unsigned int i = parser->nb_types; i-- > 0;)
		if (is(parser, parser->types[i].name))
			return parser->types[i].bits;
	return 0;
}

/* DPDK names a field after a C expression, so anything may stand between its type and its end. */
static void
parse_field(struct parser *parser, struct layout *layout)
{
	uint64_t bits = type_bits(parser), count = 1;
	char name[WORD_MAX];

	next(parser);
	memcpy(name, parser->token, WORD_MAX);
	while (!is(parser, ";") && !is(parser, "")) {
		if (!accept(parser, "[")) {
			count = 1;
			next(parser);
			continue;
		}
		count = RTE_MIN(strtoull(parser->token, NULL, 0), (unsigned long long)UINT16_MAX);
		while (!accept(parser, "]") && !is(parser, ";") && !is(parser, ""))
			next(parser);
	}
	expect(parser, ";");
	bits *= count;
	layout->unknown |= bits == 0 || bits % 8 != 0 || (layout->bits + bits) / 8 > UINT16_MAX - 8;
	for (unsigned int i = 0; !layout->unknown && i < FIELDS; i++)
		if (strcmp(name, field_names[i]) == 0)
			layout->fields[i] = (struct field){ layout->bits / 8, bits / 8 };
	layout->bits += bits;
}

static void
parse_struct(struct parser *parser, struct layout *layout)
{
	expect(parser, "struct");
	expect(parser, "{");
	for (unsigned int count = 0; !is(parser, "}") && !is(parser, ""); count++) {
		if (count == METADATA_MAX_FIELDS)
			fail(parser, "a record has more than the limit of 128 fields");
		parse_field(parser, layout);
	}
	expect(parser, "}");
}

static void
take_value(struct parser *parser, const char *kind, const char *key, struct block *block)
{
	struct metadata *metadata = parser->metadata;
	uint64_t number = strtoull(parser->token, NULL, 0);
	bool clock = strcmp(kind, "clock") == 0;

	if (strcmp(key, "size") == 0 || strcmp(key, "exp_dig") == 0 || strcmp(key, "mant_dig") == 0)
		block->bits += RTE_MIN(number, (uint64_t)UINT16_MAX);
	else if (strcmp(key, "name") == 0)
		memcpy(block->name, parser->token, WORD_MAX);
	else if (strcmp(key, "byte_order") == 0 && strcmp(kind, "trace") == 0)
		metadata->big_endian = !is(parser, "le");
	else if (strcmp(key, "dpdk_version") == 0)
		memcpy(metadata->dpdk, parser->token, WORD_MAX);
	else if (clock && strcmp(key, "freq") == 0)
		metadata->freq = number;
	else if (clock && strcmp(key, "offset_s") == 0)
		metadata->offset_s = number;
	else if (clock && strcmp(key, "offset") == 0)
		metadata->offset = number;
	if (strcmp(key, "id") == 0) {
		block->id = number;
		block->has_id = true;
	}
}

static void
take_struct(struct parser *parser, const char *key, struct block *block)
{
	struct metadata *metadata = parser->metadata;
	struct layout layout = { 0 };

	if (strcmp(key, "fields") == 0) {
		parse_struct(parser, &block->layout);
	} else if (strncmp(key, "packet.", 7) == 0) {
		layout.bits = metadata->stream_header_size * UINT64_C(8);
		memcpy(layout.fields, metadata->stream, sizeof(layout.fields));
		parse_struct(parser, &layout);
		memcpy(metadata->stream, layout.fields, sizeof(layout.fields));
		metadata->stream_header_size = layout.unknown ? 0 : layout.bits / 8;
	} else {
		parse_struct(parser, &layout);
		if (strcmp(key, "event.header") != 0 || layout.bits != RECORD_HEADER * UINT64_C(8))
			fail(parser, "its records' headers are not DPDK's");
	}
}

static void
parse_block(struct parser *parser, const char *kind, struct block *block)
{
	*block = (struct block){ .layout.bits = RECORD_HEADER * UINT64_C(8) };
	expect(parser, "{");
	while (!is(parser, "}") && !is(parser, "")) {
		char key[WORD_MAX];

		memcpy(key, parser->token, WORD_MAX);
		next(parser);
		if (accept(parser, ":")) {
			expect(parser, "=");
			take_struct(parser, key, block);
		} else {
			expect(parser, "=");
			take_value(parser, kind, key, block);
		}
		skip_statement(parser);
	}
	expect(parser, "}");
}

static void
parse_alias(struct parser *parser)
{
	struct block block;

	next(parser);
	parse_block(parser, "type", &block);
	expect(parser, ":");
	expect(parser, "=");
	if (parser->nb_types == MAX_TYPES)
		fail(parser, "it has more than the limit of 256 types");
	if (parser->failed)
		return;
	memcpy(parser->types[parser->nb_types].name, parser->token, WORD_MAX);
	parser->types[parser->nb_types++].bits = block.bits;
}

static void
add_record(struct parser *parser, const struct block *block)
{
	struct metadata *metadata = parser->metadata;
	enum point point = POINTS - 1;

	if (!block->has_id || block->id >= METADATA_IDS ||
	    metadata->records[block->id].point != POINT_NONE) {
		fail(parser, "a record's id is missing, too large or used twice");
		return;
	}
	while (point > POINT_OTHER && strcmp(block->name, point_names[point]) != 0)
		point--;
	if (block->layout.unknown)
		return;
	for (unsigned int i = 0; point != POINT_OTHER && i < FIELDS; i++)
		if (metadata->fields[point][i].size != 0)
			fail(parser, "one of the library's records is described twice");
	metadata->records[block->id].point = point;
	metadata->records[block->id].size = block->layout.bits / 8;
	if (point != POINT_OTHER)
		memcpy(metadata->fields[point], block->layout.fields, sizeof(block->layout.fields));
}

int
metadata_parse(struct metadata *metadata, const char *text, size_t size)
{
	struct parser parser = { .metadata = metadata, .at = text, .end = text + size, .line = 1 };

	if (memmem(text, RTE_MIN(size, (size_t)32), "/* CTF 1.8", 10) == NULL)
		fail(&parser, "it does not start as a DPDK trace's metadata does");
	else
		parser.at = memchr(text, '/', size);
	for (next(&parser); !is(&parser, ""); skip_statement(&parser)) {
		char kind[WORD_MAX];
		struct block block;

		memcpy(kind, parser.token, WORD_MAX);
		next(&parser);
		if (strcmp(kind, "typealias") == 0) {
			parse_alias(&parser);
			continue;
		}
		parse_block(&parser, kind, &block);
		if (strcmp(kind, "event") == 0 && !parser.failed)
			add_record(&parser, &block);
	}
	if (metadata->freq == 0 || metadata->stream_header_size == 0 ||
	    metadata->stream[FIELD_MAGIC].size == 0 || metadata->stream[FIELD_CPU_ID].size == 0)
		fail(&parser, "it lacks the clock or the streams' header that DPDK writes");
	return parser.failed ? -1 : 0;
}
