/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <assert.h>
#include <inttypes.h>
#include <string.h>

#include "warnings.h"

#define MAX_WARNINGS 200
#define MAX_SUBJECTS 4096
#define MAX_DETAIL 2000
#define NAMES_SHOWN 3

struct gathered {
	char *id, *detail, *where;
	const char *text;
	TABLE(unsigned int) lcores;
	TABLE(char *) names;
	uint64_t count;
	bool lasting;
};

static int
by_number(const void *a, const void *b)
{
	return COMPARE(*(const unsigned int *)a, *(const unsigned int *)b);
}

static int
by_number_at(const void *a, const void *b)
{
	return by_number(*(void *const *)a, *(void *const *)b);
}

static int
by_name(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* NULL if there are too many. */
static struct gathered *
gathered_for(struct warnings *warnings, const struct warning *warning)
{
	const char *detail = warning->detail != NULL ? warning->detail : "";
	struct gathered *one;

	for (size_t i = 0; i < warnings->all.count; i++) {
		one = warnings->all.at[i];
		if (strcmp(one->id, warning->id) == 0 && strcmp(one->text, warning->text) == 0 &&
		    strncmp(one->detail, detail, MAX_DETAIL) == 0)
			return one;
	}
	if (warnings->all.count == MAX_WARNINGS)
		return NULL;
	one = LIST_NEW(warnings->all);
	one->id = cli_format("%s", warning->id);
	one->text = warning->text;
	one->detail = cli_format("%.*s", MAX_DETAIL, detail);
	one->where = cli_format("%s", warning->where != NULL ? warning->where : "");
	one->lasting = warning->lasting;
	return one;
}

void
warnings_add(struct warnings *warnings, const struct warning *warning)
{
	struct gathered *one = gathered_for(warnings, warning);

	if (one == NULL) {
		warnings->overflowed = true;
		return;
	}
	one->count += warning->count;
	if (warning->lcore != NULL && one->lcores.count < MAX_SUBJECTS)
		(void)TABLE_GET(one->lcores, warning->lcore, by_number);
	if (warning->name != NULL && one->names.count < MAX_SUBJECTS &&
	    TABLE_FIND(one->names, &warning->name, by_name) == NULL) {
		char *name = cli_format("%s", warning->name);

		(void)TABLE_GET(one->names, &name, by_name);
	}
}

bool
warnings_have(const struct warnings *warnings, const char *id)
{
	for (size_t i = 0; i < warnings->all.count; i++)
		if (strcmp(warnings->all.at[i]->id, id) == 0)
			return true;
	return false;
}

void
warnings_clear(struct warnings *warnings, bool keep_lasting)
{
	size_t kept = 0;

	for (size_t i = 0; i < warnings->all.count; i++) {
		struct gathered *one = warnings->all.at[i];

		if (keep_lasting && one->lasting) {
			warnings->all.at[kept++] = one;
			continue;
		}
		for (size_t name = 0; name < one->names.count; name++)
			free(*one->names.at[name]);
		TABLE_CLEAR(one->names);
		TABLE_CLEAR(one->lcores);
		free(one->id);
		free(one->detail);
		free(one->where);
		free(one);
	}
	warnings->all.count = kept;
	warnings->overflowed = false;
	if (kept == 0)
		LIST_CLEAR(warnings->all);
}

static void
put_lcores(FILE *f, struct gathered *one)
{
	unsigned int **ids = one->lcores.at;
	size_t count = one->lcores.count;

	assert(count > 0);
	qsort(ids, count, sizeof(*ids), by_number_at);
	fputs(count > 1 ? "cores " : "core ", f);
	for (size_t first = 0, last; first < count; first = last + 1) {
		for (last = first; last + 1 < count && *ids[last + 1] == *ids[last] + 1;)
			last++;
		fprintf(f, "%s%u", first > 0 ? ", " : "", *ids[first]);
		if (last > first)
			fprintf(f, "-%u", *ids[last]);
	}
}

static void
put_names(FILE *f, const struct gathered *one)
{
	size_t count = one->names.count, shown = RTE_MIN(count, (size_t)NAMES_SHOWN);

	for (size_t i = 0; i < shown; i++)
		fprintf(f, "%s%s",
			i == 0	       ? "" :
			i + 1 == count ? " and " :
					 ", ",
			*one->names.at[i]);
	if (count > shown)
		fprintf(f, " and %zu more", count - shown);
}

static void
put_mark(FILE *f, struct gathered *one, char *mark)
{
	size_t subjects = one->lcores.count > 0 ? one->lcores.count : one->names.count;

	if (strcasecmp(mark, "lcores") == 0) {
		fputc(mark[0], f);
		put_lcores(f, one);
	} else if (strcmp(mark, "names") == 0) {
		put_names(f, one);
	} else if (strcmp(mark, "count") == 0) {
		fprintf(f, "%" PRIu64, one->count);
	} else if (strcmp(mark, "detail") == 0) {
		fputs(one->detail, f);
	} else if (strcmp(mark, "where") == 0) {
		fputs(one->names.count == 1 ? one->where : "", f);
	} else {
		const char *singular = strsep(&mark, "|");

		assert(mark != NULL);
		fputs(subjects > 1 ? mark : singular, f);
	}
}

static char *
sentence_of(struct gathered *one)
{
	char *text = cli_format("%s", one->text), *rest = text, *sentence = NULL;
	size_t size;
	FILE *f = cli_need(open_memstream(&sentence, &size));

	while (rest != NULL) {
		fputs(strsep(&rest, "{"), f);
		if (rest != NULL)
			put_mark(f, one, strsep(&rest, "}"));
	}
	fclose(f);
	free(text);
	return cli_need(sentence);
}

void
warnings_put_one(json_t *document, const char *id, const char *sentence)
{
	json_t *sentences = doc_at(document, "warnings"), *ids = doc_at(document, "warning_ids");

	append_once(sentences, cli_json_string(sentence));
	if (json_array_size(ids) < json_array_size(sentences))
		json_array_append_new(ids, cli_json_string(id));
}

void
warnings_put(json_t *document, const struct warnings *warnings)
{
	for (size_t i = 0; i < warnings->all.count; i++) {
		char *sentence = sentence_of(warnings->all.at[i]);

		warnings_put_one(document, warnings->all.at[i]->id, sentence);
		free(sentence);
	}
	if (warnings->overflowed)
		warnings_put_one(document, "more-warnings", "There are more warnings than these.");
}
