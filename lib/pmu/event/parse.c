/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "event/name.h"
#include "event/parse.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define WORD LETTERS "0123456789_-."
/* Every modifier that perf has, so that one we lack is not taken for part of the name. */
#define PERF_MODIFIERS "ukhIGHpPSDWebRUK"

int
pmu_syntax_error(const char *text, unsigned int position, const char *problem)
{
	return pmu_fail(-EINVAL, "%.1024s: %s at position %u.", text, problem, position);
}

/* Text that is pasted or read from a file brings no-break spaces and byte order marks. */
static size_t
blanks(const char *text)
{
	size_t len = 0;

	for (;;) {
		len += strspn(text + len, " \t\r\n");
		if (strncmp(text + len, "\xc2\xa0", 2) == 0)
			len += 2;
		else if (strncmp(text + len, "\xef\xbb\xbf", 3) == 0)
			len += 3;
		else
			return len;
	}
}

static int
unexpected(const char *text, size_t at, const char *wanted)
{
	char problem[128];

	if (text[at] == '\0')
		snprintf(problem, sizeof(problem), "expected %s", wanted);
	else if (text[at] < ' ' || text[at] > '~')
		snprintf(problem, sizeof(problem),
			 "expected %s, not a character outside plain ASCII,", wanted);
	else
		snprintf(problem, sizeof(problem), "expected %s, not '%c',", wanted, text[at]);
	return pmu_syntax_error(text, at + 1, problem);
}

static int
too_long(const char *text, const char *what, unsigned int limit)
{
	return pmu_fail(-EINVAL, "%.40s...: %s may be at most %u bytes long.", text, what, limit);
}

/* Where the item that starts at list[at] ends. Anything may stand between its slashes. */
static size_t
item_end(const char *list, size_t at)
{
	bool inside = false;
	char quote = '\0';

	for (; list[at] != '\0'; at++) {
		char c = list[at];

		if (quote != '\0')
			quote = (char)(c == quote ? '\0' : quote);
		else if (inside && (c == '\'' || c == '"'))
			quote = c;
		else if (c == '/')
			inside = !inside;
		else if (!inside && (strchr(",{}", c) != NULL || blanks(list + at) > 0))
			break;
	}
	return at;
}

/* The ":u" of "{a,b}:u", for the group that opens at list[at]. */
static const char *
group_suffix(const char *list, size_t at, int *len)
{
	while (list[at] != '\0' && list[at] != '}')
		at = item_end(list, at + 1);
	at += list[at] == '}';
	*len = list[at] == ':' ? 1 + (int)strspn(list + at + 1, LETTERS) : 0;
	return list + at;
}

static int
give_group(const char *start, const char *end, pmu_item_cb cb, void *arg)
{
	char *group = strndup(start, end - start);
	int ret = group != NULL ? cb(group, arg) : pmu_fail_nomem();

	free(group);
	return ret;
}

static int
list_walk(const char *list, bool keeps_groups, pmu_item_cb cb, void *arg)
{
	char item[RTE_PMU_EVENT_MAX_LEN + 1];
	size_t at = blanks(list), end;
	const char *suffix = NULL;
	int suffix_len = 0, ret;

	do {
		if (list[at] == '{' && suffix == NULL) {
			suffix = group_suffix(list, at, &suffix_len);
			ret = keeps_groups ? give_group(list + at, suffix + suffix_len, cb, arg) :
					     0;
			if (ret < 0)
				return ret;
			at += 1 + blanks(list + at + 1);
		}
		end = item_end(list, at);
		if (end == at)
			return unexpected(list, at, "an event");
		if ((size_t)snprintf(item, sizeof(item), "%.*s%.*s", (int)(end - at), list + at,
				     suffix_len, suffix != NULL ? suffix : "") >= sizeof(item))
			return too_long(list + at, "an event", RTE_PMU_EVENT_MAX_LEN);
		ret = cb != NULL && (suffix == NULL || !keeps_groups) ? cb(item, arg) : 0;
		if (ret < 0)
			return ret;

		at = end + blanks(list + end);
		if (list[at] == ',' && list[at + 1 + blanks(list + at + 1)] == '}')
			at += 1 + blanks(list + at + 1);
		if (list[at] == '}' && suffix != NULL) {
			end = at + 1 + suffix_len;
			at = end + blanks(list + end);
			suffix = NULL;
			suffix_len = 0;
		}
		if (list[at] == ',')
			at += 1 + blanks(list + at + 1);
		else if (list[at] != '\0' && strcspn(list + end, "\r\n") >= at - end)
			return unexpected(list, at, "a comma");
	} while (list[at] != '\0');
	return suffix != NULL ? unexpected(list, at, "a closing '}'") : 0;
}

static int
parse_list(const char *list, bool keeps_groups, pmu_item_cb cb, void *arg)
{
	int ret;

	if (list == NULL || list[blanks(list)] == '\0')
		return pmu_fail(-EINVAL, "no event was named.");
	if (strnlen(list, PMU_LIST_MAX_LEN + 1) > PMU_LIST_MAX_LEN)
		return too_long(list, "a list of events", PMU_LIST_MAX_LEN);
	ret = list_walk(list, false, NULL, NULL);
	return ret < 0 ? ret : list_walk(list, keeps_groups, cb, arg);
}

int
pmu_parse_list(const char *list, pmu_item_cb cb, void *arg)
{
	return parse_list(list, false, cb, arg);
}

int
pmu_parse_groups(const char *list, pmu_item_cb cb, void *arg)
{
	return parse_list(list, true, cb, arg);
}

static int
parse_levels(struct pmu_spec *spec, size_t at, size_t end)
{
	for (; at < end; at++) {
		char c = pmu_name_fold(spec->text[at]);

		if (c != 'u' && c != 'k')
			return unexpected(spec->text, at, "the modifier u or k");
		spec->levels |= c == 'u' ? RTE_PMU_EVENT_F_USER : RTE_PMU_EVENT_F_KERNEL;
	}
	return 0;
}

/* Parse the value at *at, and move past it. */
static int
parse_value(struct pmu_spec *spec, struct pmu_term *term, size_t *at)
{
	const char *text = spec->text, *close;
	size_t start = *at, end;

	if (text[start] == '\'' || text[start] == '"') {
		close = strchr(text + start + 1, text[start]);
		if (close == NULL)
			return unexpected(text, strlen(text), "a closing quote");
		start++;
		end = close - text;
		*at = end + 1;
	} else {
		end = start;
		while (strchr(",/", text[end]) == NULL && blanks(text + end) == 0)
			end++;
		*at = end;
	}
	for (size_t i = start; i < end; i++)
		if ((unsigned char)text[i] < ' ' || text[i] == 0x7f)
			return unexpected(text, i, "a value");
	if (end == start)
		return unexpected(text, start, "a value");
	term->value = spec->buffer + start;
	term->position = start + 1;
	spec->buffer[end] = '\0';
	return 0;
}

/* Parse terms from *at up to the character stop, and leave *at there. */
static int
parse_terms(struct pmu_spec *spec, size_t *at, char stop)
{
	const char *text = spec->text;
	size_t i = *at + blanks(text + *at);

	do {
		struct pmu_term term = { .name = spec->buffer + i, .position = i + 1 };
		size_t len = strspn(text + i, WORD ":");

		if (len == 0)
			return unexpected(text, i, "a term");
		if (spec->nb_terms == PMU_MAX_TERMS)
			return pmu_syntax_error(text, i + 1, "more than 32 terms");
		spec->buffer[i + len] = '\0';
		i += len + blanks(text + i + len);
		if (text[i] == '=') {
			i += 1 + blanks(text + i + 1);
			if (parse_value(spec, &term, &i) < 0)
				return -EINVAL;
			i += blanks(text + i);
		}
		if (term.value != NULL && pmu_name_equal(term.name, "name"))
			spec->label = term.value;
		/* "perf list --details" prints a period, which a count has no use for. */
		else if (term.value == NULL || !pmu_name_equal(term.name, "period"))
			spec->terms[spec->nb_terms++] = term;
		if (text[i] == ',')
			i += 1 + blanks(text + i + 1);
		else if (text[i] != stop)
			return unexpected(text, i, "a comma or a closing '/'");
	} while (text[i] != stop);
	*at = i;
	return 0;
}

static int
spec_init(struct pmu_spec *spec, const char *text)
{
	size_t len = strnlen(text, RTE_PMU_EVENT_MAX_LEN + 1);

	if (len > RTE_PMU_EVENT_MAX_LEN)
		return too_long(text, "an event", RTE_PMU_EVENT_MAX_LEN);
	memcpy(spec->buffer, text, len + 1);
	spec->text = text;
	spec->name = spec->buffer;
	spec->label = NULL;
	spec->nb_terms = 0;
	spec->levels = 0;
	return 0;
}

int
pmu_parse_terms(const char *text, struct pmu_spec *spec)
{
	size_t at = 0;

	if (spec_init(spec, text) < 0 || parse_terms(spec, &at, '\0') < 0)
		return -EINVAL;
	return spec->nb_terms > 0 ? 0 : unexpected(text, at, "a term that selects an event");
}

/* "/u", "/:u" and, from a group's modifier, "/u:k". */
static int
parse_after_terms(struct pmu_spec *spec, size_t at)
{
	while (spec->text[at] != '\0') {
		size_t end;

		at += spec->text[at] == ':';
		end = at + RTE_MAX(strcspn(spec->text + at, ":"), (size_t)1);
		if (parse_levels(spec, at, end) < 0)
			return -EINVAL;
		at = end;
	}
	return 0;
}

int
pmu_parse_event(const char *text, struct pmu_spec *spec)
{
	size_t at;
	char *colon;

	if (spec_init(spec, text) < 0)
		return -EINVAL;
	at = strspn(text, WORD);
	if (at == 0)
		return unexpected(text, 0, "an event's name");
	if (text[at] == '/') {
		spec->buffer[at++] = '\0';
		return parse_terms(spec, &at, '/') < 0 ? -EINVAL : parse_after_terms(spec, at + 1);
	}

	/* libpfm4's names go on with ":UMASK" and ":cmask=1". */
	if (text[at] == ':')
		at += strspn(text + at, WORD ":=");
	if (text[at] != '\0')
		return unexpected(text, at, "a letter or a digit");
	while ((colon = strrchr(spec->buffer, ':')) != NULL) {
		size_t start = colon + 1 - spec->buffer, len = strlen(colon + 1);

		/* A short run of these letters with no u, k or p may be a unit mask, such as S. */
		if (len > 0 && (len > 4 || strspn(colon + 1, PERF_MODIFIERS) != len ||
				strpbrk(colon + 1, "ukpUK") == NULL))
			break;
		if (parse_levels(spec, start, start + RTE_MAX(len, (size_t)1)) < 0)
			return -EINVAL;
		*colon = '\0';
	}
	return 0;
}
