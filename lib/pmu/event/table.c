/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Vendors' JSON event files, as a table of names and codes. */

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include <jansson.h>
#include <rte_string_fns.h>

#include "base/error.h"
#include "event/vendor.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.:="
/* Arm's architected events, and those of its metrics that a CPU's files may refer to. */
#define STANDARD_FILES "/{..,../..}/{*common-and-microarch,*recommended,sbsa}.json"

/* clang-format off */
/* The bits that each key fills. AMD and Intel have one layout, and each has widened one field. */
static const struct {
	const char *key;
	struct pmu_field x86;
} keys[] = {
	{ "EventCode", { 0, UINT64_C(0xf000000ff) } },
	{ "UMask", { 0, UINT64_C(0xff000000ff00) } },
	{ "UMaskExt", { 0, UINT64_C(0xff0000000000) } },
	{ "UMask2", { 0, UINT64_C(0xff0000000000) } },
	{ "EdgeDetect", { 0, PMU_X86_EDGE } },
	{ "AnyThread", { 0, PMU_X86_ANY } },
	{ "Invert", { 0, PMU_X86_INV } },
	{ "CounterMask", { 0, PMU_X86_CMASK } },
	{ "Equal", { 0, UINT64_C(1) << 36 } },
	{ "MSRValue", { 1, UINT64_MAX } },
};

/* The registers that the kernel fills from config1, and its names for them. */
static const struct {
	uint64_t index;
	const char *field;
} registers[] = {
	{ 0x1a6, "offcore_rsp" }, { 0x1a7, "offcore_rsp" }, { 0x3f6, "ldlat" }, { 0x3f7, "frontend" },
};

/*
 * Intel gives a fixed counter the event 0 and its number, from 1, as the unit mask. These are the
 * codes that the kernel puts on each.
 */
static const uint16_t fixed_codes[] = { 0, 0xc0, 0x3c, 0x300, 0x400, 0x73, 0x19c, 0x2c2 };
/* clang-format on */

struct reader {
	struct pmu_table *table;
	size_t capacity;
	const char *core;
	enum pmu_maker maker;
	bool by_map;
	size_t room;
	json_t *standard; /* Arm's events by name, in small letters. Read when first needed. */
	const char *path;
	const char *name; /* Of the event that is being read. */
};

static int
fold(char c)
{
	return pmu_name_fold((char)(c == ':' ? '.' : c));
}

static int
compare_names(const char *a, const char *b)
{
	for (; *a != '\0' && fold(*a) == fold(*b); a++)
		b++;
	return fold(*a) - fold(*b);
}

/* A name's entry for this core comes before its entries for other PMUs. */
static int
compare_entries(const void *left, const void *right)
{
	const struct pmu_table_entry *a = left, *b = right;
	int order = compare_names(a->name, b->name);

	return order != 0 ? order : a->elsewhere - b->elsewhere;
}

static int
compare_key(const void *name, const void *entry)
{
	return compare_names(name, ((const struct pmu_table_entry *)entry)->name);
}

const struct pmu_table_entry *
pmu_table_find(const struct pmu_table *table, const char *name)
{
	return table->count == 0 ? NULL :
				   bsearch(name, table->entries, table->count,
					   sizeof(*table->entries), compare_key);
}

void
pmu_table_free(struct pmu_table *table)
{
	for (size_t i = 0; i < table->count; i++)
		free(table->entries[i].name);
	free(table->entries);
	*table = (struct pmu_table){ 0 };
}

static const char *
text_of(const json_t *event, const char *key)
{
	return json_string_value(json_object_get(event, key));
}

/* The list of a file's events: Linux's files are one, and Intel's have one under "Events". */
static int
load(struct reader *reader, const char *path, json_t **events)
{
	json_error_t error;
	json_t *root;
	size_t len;
	char *text;
	int ret = pmu_vendor_file_read(path, &reader->room,
				       "one CPU's event files may have 16 MiB in all", &text, &len);

	if (ret < 0)
		return ret;
	root = json_loadb(text, len, 0, &error);
	free(text);
	if (root == NULL && json_error_code(&error) == json_error_out_of_memory)
		return pmu_fail_nomem();
	if (root == NULL)
		return pmu_fail(-EIO, "%s is damaged at line %d: %s.", path, error.line,
				error.text);
	*events = json_incref(json_is_object(root) ? json_object_get(root, "Events") : root);
	json_decref(root);
	if (json_is_array(*events))
		return 0;
	json_decref(*events);
	*events = NULL;
	return pmu_fail(-EIO, "%s is no event file: it has no list of events.", path);
}

static const char *
standard_key(const char *name, char key[PMU_NAME_MAX])
{
	rte_strscpy(key, name, PMU_NAME_MAX);
	for (char *c = key; *c != '\0'; c++)
		*c = (char)fold(*c);
	return key;
}

static int
read_standard(struct reader *reader)
{
	char text[PATH_MAX];
	glob_t files = { 0 };
	int ret;

	reader->standard = json_object();
	if (reader->standard == NULL)
		return pmu_fail_nomem();
	rte_strscpy(text, reader->path, sizeof(text));
	ret = pmu_vendor_file_find(&files, dirname(text), STANDARD_FILES);
	for (size_t i = 0, at; ret == 0 && i < files.gl_pathc; i++) {
		json_t *events = NULL, *event;

		ret = load(reader, files.gl_pathv[i], &events);
		json_array_foreach(events, at, event) {
			const char *name =
				text_of(event, "EventName") ?: text_of(event, "MetricName");

			if (name != NULL &&
			    json_object_set_nocheck(reader->standard, standard_key(name, text),
						    event) < 0)
				ret = pmu_fail_nomem();
		}
		json_decref(events);
	}
	globfree(&files);
	return ret;
}

/* An entry that refers to an architected event takes from it each key that it lacks. */
static int
follow_reference(struct reader *reader, json_t *event)
{
	const char *name = text_of(event, "ArchStdEvent");
	char key[PMU_NAME_MAX];
	json_t *standard;
	int ret;

	if (name == NULL)
		return 0;
	if (reader->standard == NULL && (ret = read_standard(reader)) < 0)
		return ret;
	standard = json_object_get(reader->standard, standard_key(name, key));
	if (standard == NULL)
		return pmu_fail(-EIO,
				"%s refers to %.64s, which no common-and-microarch.json or "
				"recommended.json above it defines. Keep the CPU's folder within "
				"pmu-events/arch/arm64.",
				reader->path, name);
	return json_object_update_missing(event, standard) < 0 ? pmu_fail_nomem() : 0;
}

static int
damaged(const struct reader *reader, const char *key, const char *problem)
{
	return pmu_fail(-EIO, "%s is damaged: the %s of %s %s.", reader->path, key, reader->name,
			problem);
}

/* A key that is absent is 0. Of a list, as for the two offcore registers, the first will do. */
static int
number_of(const struct reader *reader, const json_t *event, const char *key, uint64_t *number)
{
	const json_t *value = json_object_get(event, key);
	const char *at = json_string_value(value);

	*number = json_integer_value(value);
	if (value == NULL || (json_is_integer(value) && json_integer_value(value) >= 0))
		return 0;
	at = at != NULL ? pmu_parse_number(at + strspn(at, " "), number) : NULL;
	if (at != NULL && strchr(",", at[strspn(at, " ")]) != NULL)
		return 0;
	return damaged(reader, key, "is no number");
}

static void
place_fixed_counter(const char *name, const json_t *event, struct pmu_table_entry *entry)
{
	const char *counter = text_of(event, "Counter");
	uint64_t number = entry->config[0] >> 8 & 0xff;

	if (number == 0 && counter != NULL && pmu_name_after(counter, "Fixed") != NULL)
		entry->refusal = "its file does not say which fixed counter it is.";
	else if ((entry->config[0] & PMU_X86_EVENT) != 0 ||
		 pmu_name_equal(name, "INST_RETIRED.PREC_DIST"))
		return;
	else if (number > 0 && number < RTE_DIM(fixed_codes))
		entry->config[0] = (entry->config[0] & ~UINT64_C(0xffff)) | fixed_codes[number];
}

static int
encode(const struct reader *reader, const json_t *event, struct pmu_table_entry *entry)
{
	uint64_t value, config[4] = { 0 };
	int ret;

	if (reader->maker != PMU_MAKER_INTEL && json_object_get(event, "EventCode") == NULL)
		return damaged(reader, "EventCode", "is missing");
	if (reader->maker == PMU_MAKER_ARM)
		return number_of(reader, event, "EventCode", &entry->config[0]);
	for (size_t i = 0; i < RTE_DIM(keys); i++) {
		ret = number_of(reader, event, keys[i].key, &value);
		if (ret < 0)
			return ret;
		if (value != 0 && !pmu_field_pack(&keys[i].x86, value, config))
			return damaged(reader, keys[i].key, "is too large");
	}
	ret = number_of(reader, event, "MSRIndex", &value);
	for (size_t i = 0; i < RTE_DIM(registers); i++)
		if (registers[i].index == value)
			entry->extra = registers[i].field;
	if (entry->extra == NULL && (value != 0 || config[1] != 0))
		entry->refusal = "it needs a register that this release does not know.";
	memcpy(entry->config, config, sizeof(entry->config));
	if (reader->maker == PMU_MAKER_INTEL)
		place_fixed_counter(reader->name, event, entry);
	return ret;
}

/* Whether an entry plainly comes from another maker's files. */
static bool
is_foreign(const struct reader *reader, const json_t *event)
{
	bool intel = json_object_get(event, "SampleAfterValue") != NULL;
	const char *name = text_of(event, "EventName");

	if (reader->maker == PMU_MAKER_ARM)
		return intel || json_object_get(event, "UMask") != NULL;
	if (json_object_get(event, "ArchStdEvent") != NULL)
		return true;
	/* Only AMD writes its names in small letters. */
	return reader->maker == PMU_MAKER_AMD ? intel : !intel && name != NULL && name[0] >= 'a';
}

static int
append(struct reader *reader, struct pmu_table_entry *entry)
{
	struct pmu_table *table = reader->table;
	const char *name = reader->name;
	char *at;

	if (table->count == reader->capacity) {
		void *grown = reallocarray(table->entries, 2 * table->count + 64, sizeof(*entry));

		if (grown == NULL)
			return pmu_fail_nomem();
		table->entries = grown;
		reader->capacity = 2 * table->count + 64;
	}
	entry->name =
		malloc(strlen(name) + strlen(entry->description) + strlen(entry->refusal) + 3);
	if (entry->name == NULL)
		return pmu_fail_nomem();
	at = stpcpy(entry->name, name) + 1;
	entry->description = strcpy(at, entry->description);
	entry->refusal = strcpy(at + strlen(at) + 1, entry->refusal);
	table->entries[table->count++] = *entry;
	return 0;
}

static int
take_event(struct reader *reader, json_t *event)
{
	const char *unit = text_of(event, "Unit");
	struct pmu_table_entry entry = { .refusal = "" };
	char refusal[160];
	int ret;

	if (!json_is_object(event))
		return pmu_fail(-EIO, "%s is no event file: its list holds other things.",
				reader->path);
	entry.elsewhere =
		unit != NULL && !pmu_name_equal(unit, "cpu") && !pmu_name_equal(unit, reader->core);
	if (!reader->by_map && !entry.elsewhere && is_foreign(reader, event))
		return pmu_fail(-EIO, "%s is for another maker's CPU than this one.", reader->path);
	ret = follow_reference(reader, event);
	/* Metrics, and Intel's counts of counters, stand among the events. */
	if (ret < 0 || json_object_get(event, "EventName") == NULL)
		return ret;
	reader->name = text_of(event, "EventName") ?: "";
	if (reader->name[0] == '\0' || strlen(reader->name) >= PMU_NAME_MAX ||
	    reader->name[strspn(reader->name, NAME_LETTERS)] != '\0')
		return entry.elsewhere ?
			       0 :
			       pmu_fail(-EIO, "%s is damaged: \"%.64s\" is no event's name.",
					reader->path, reader->name);
	entry.description = text_of(event, "BriefDescription")		?:
				    text_of(event, "PublicDescription") ?:
									  "";
	if (entry.elsewhere) {
		snprintf(refusal, sizeof(refusal),
			 "it is an event of %.32s, and only %.32s's are taken from event files.",
			 unit, reader->core);
		entry.refusal = refusal;
	} else {
		ret = encode(reader, event, &entry);
	}
	return ret < 0 ? ret : append(reader, &entry);
}

/* Sort, and keep one entry of each name. */
static void
settle(struct pmu_table *table)
{
	size_t kept = 0;

	qsort(table->entries, table->count, sizeof(*table->entries), compare_entries);
	for (size_t i = 1; i < table->count; i++) {
		struct pmu_table_entry *last = &table->entries[kept], *entry = &table->entries[i];

		if (compare_names(last->name, entry->name) != 0) {
			table->entries[++kept] = *entry;
			continue;
		}
		if (!entry->elsewhere &&
		    memcmp(last->config, entry->config, sizeof(last->config)) != 0)
			last->refusal = "the event files give it two codes.";
		free(entry->name);
	}
	table->count = kept + 1;
}

int
pmu_table_read(struct pmu_table *table, const struct pmu_folder_choice *choice, const char *core,
	       enum pmu_maker maker)
{
	struct reader reader = { .table = table,
				 .core = core,
				 .maker = maker,
				 .by_map = choice->by_map,
				 .room = PMU_TABLE_MAX_BYTES };
	int ret = 0;

	*table = (struct pmu_table){ 0 };
	for (size_t i = 0; ret == 0 && i < choice->files.gl_pathc; i++) {
		json_t *events = NULL;

		reader.path = choice->files.gl_pathv[i];
		ret = load(&reader, reader.path, &events);
		for (size_t at = 0; ret == 0 && at < json_array_size(events); at++)
			ret = take_event(&reader, json_array_get(events, at));
		json_decref(events);
	}
	json_decref(reader.standard);
	if (ret == 0 && table->count == 0 && reader.path != NULL)
		ret = pmu_fail(-EIO, "%s is no event file: nothing in it has an EventName.",
			       reader.path);
	if (ret < 0)
		pmu_table_free(table);
	else if (table->count > 0)
		settle(table);
	return ret;
}
