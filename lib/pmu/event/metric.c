/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Choose this machine's metric sets, expand them in lists, and work their formulas out. */

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "event/event.h"
#include "event/metric.h"
#include "event/sets.h"
#include "event/socket.h"

/* A model is "NAME", or "NAME/W" where formulas need the core's width. */
static bool
row_applies(const struct pmu_set_row *row, const char *model)
{
	size_t len = strcspn(model, "/"), each;

	if (row->models == NULL)
		return true;
	if (model[len] == '\0' && strstr(row->formulas[0].text ?: "", " W ") != NULL)
		return false;
	for (const char *at = row->models; *at != '\0'; at += each + (at[each] == ' ')) {
		each = strcspn(at, " ");
		if (each == len && strncmp(at, model, len) == 0)
			return true;
	}
	return false;
}

static bool
every_core_has(const char *event)
{
	struct pmu_desc *pmus;
	bool all = true;

	pmu_sysfs_lock();
	for (int i = pmu_sysfs_pmus(&pmus) - 1; all && i >= 0; i--)
		all = !pmus[i].core || pmu_sysfs_has(&pmus[i], PMU_EVENTS, event);
	pmu_sysfs_unlock();
	return all;
}

const struct rte_pmu_metric_set *
rte_pmu_metric_set_get(unsigned int index)
{
	const char *previous = "";
	char model[64];

	rte_pmu_metric_get_model(model, sizeof(model));
	for (const struct pmu_set_row *row = pmu_set_rows; row->set.name != NULL; row++) {
		if (!row_applies(row, model) || strcmp(row->set.name, previous) == 0 ||
		    (row->needs != NULL && !every_core_has(row->needs)))
			continue;
		if (index-- == 0)
			return &row->set;
		previous = row->set.name;
	}
	return NULL;
}

struct walk {
	pmu_item_cb cb;
	pmu_failure_cb failed;
	void *arg;
	const char *set;
};

static int visit(const char *item, void *arg);

static bool
has_set(const char *name)
{
	const struct rte_pmu_metric_set *set;

	for (unsigned int i = 0; (set = rte_pmu_metric_set_get(i)) != NULL; i++)
		if (strcmp(set->name, name) == 0)
			return set->events[0] != '\0';
	return true;
}

/* Each after a blank, and before a comma. */
static void
list_sets(char *text, size_t size)
{
	const struct rte_pmu_metric_set *set;
	size_t len = 0;

	for (unsigned int i = 0; (set = rte_pmu_metric_set_get(i)) != NULL && len < size; i++)
		/* Its events may be just another set. */
		if (set->events[0] != '\0' && has_set(set->events))
			len += snprintf(text + len, size - len, " %s,", set->name);
}

int
pmu_set_find(const char *item, const struct rte_pmu_metric_set **set)
{
	char name[PMU_NAME_MAX], sets[PMU_ERROR_MAX / 3];
	struct pmu_nearest nearest = { .wanted = name };

	snprintf(name, sizeof(name), "%.*s", (int)strcspn(item, ":"), item);
	for (unsigned int i = 0; (*set = rte_pmu_metric_set_get(i)) != NULL; i++) {
		if (pmu_name_equal((*set)->name, name))
			break;
		pmu_nearest_offer(&nearest, (*set)->name);
	}
	if (*set != NULL && (*set)->events[0] != '\0')
		return 0;
	list_sets(sets, sizeof(sets));
	pmu_socket_sets_offer(&nearest);
	if (*set == NULL)
		pmu_error_set("there is no such metric set.%s", pmu_nearest_text(&nearest));
	else
		pmu_error_set("this CPU lacks the events for it. It needs a hardware PMU, and %s.",
			      container_of(*set, const struct pmu_set_row, set)->caveat);
	return pmu_fail(-ENODEV,
			"%s: %s The sets for this CPU are%s and the sockets'. \"dpdk-pmu list @\" "
			"shows which count here.",
			item, rte_pmu_last_error(), sets);
}

static int
expand(const char *item, const struct walk *outer)
{
	const char *suffix = item + strcspn(item, ":");
	char list[2 * RTE_PMU_EVENT_MAX_LEN];
	const struct rte_pmu_metric_set *set;
	struct walk walk = *outer;
	int ret;

	/* counter/sockets.c takes these from the same list. */
	if (pmu_item_is_socket_set(item))
		return 0;
	ret = pmu_set_find(item, &set);
	if (ret < 0)
		return ret;
	walk.set = set->name;
	snprintf(list, sizeof(list), "{%s}%s", set->events, suffix);
	return pmu_parse_list(list, visit, &walk);
}

/*
 * Formulas tell an event's level by the end of its name, which a label would hide. In the table a
 * label is the last term, so the level goes before the closing slash.
 */
static int
visit_member(const char *item, const struct walk *walk)
{
	const char *slash = strrchr(item, '/');
	char text[RTE_PMU_EVENT_MAX_LEN + 8];
	struct pmu_spec spec;

	if (slash == NULL || pmu_parse_event(item, &spec) < 0 || spec.label == NULL ||
	    !(spec.levels & RTE_PMU_EVENT_F_KERNEL))
		return walk->cb(item, walk->arg);
	snprintf(text, sizeof(text), "%.*s:%s%s", (int)(slash - item), item,
		 spec.levels == PMU_LEVELS ? "uk" : "k", slash);
	return walk->cb(text, walk->arg);
}

static int
visit(const char *item, void *arg)
{
	const struct walk *walk = arg;
	int ret = item[0] == '@'    ? expand(item, walk) :
		  walk->set != NULL ? visit_member(item, walk) :
				      walk->cb(item, walk->arg);

	if (ret < 0 && walk->set != NULL)
		pmu_error_set("%s needs %s", walk->set, rte_pmu_last_error());
	return ret < 0 && walk->failed != NULL ? walk->failed(item, ret, walk->arg) : ret;
}

int
pmu_event_each(const char *list, pmu_item_cb cb, pmu_failure_cb failed, void *arg)
{
	struct walk walk = { cb, failed, arg, NULL };

	return pmu_parse_list(list, visit, &walk);
}

struct reader {
	const char *at;
	const char *suffix; /* The modifier that all of the formula's events must have. */
	const char *const *names;
	const double *values;
	unsigned int count;
	double width;
};

static bool
accept(struct reader *reader, const char *symbol)
{
	size_t len = strcspn(reader->at, " ");

	if (len != strlen(symbol) || strncmp(reader->at, symbol, len) != 0)
		return false;
	reader->at += len + (reader->at[len] == ' ');
	return true;
}

static double read_sum(struct reader *reader);

static double
read_operand(struct reader *reader)
{
	const char *word = reader->at;
	size_t len = strcspn(word, " ");
	double value;

	if (accept(reader, "(")) {
		value = read_sum(reader);
		accept(reader, ")");
		return value;
	}
	if (accept(reader, "max") && accept(reader, "(")) {
		double other = read_sum(reader);

		accept(reader, ",");
		value = read_sum(reader);
		accept(reader, ")");
		/* fmax() would hide that an event is missing. */
		return isnan(other) || other > value ? other : value;
	}
	if (accept(reader, "W"))
		return reader->width;
	reader->at += len + (word[len] == ' ');
	if (word[0] >= '0' && word[0] <= '9')
		return (double)strtol(word, NULL, 10);
	for (unsigned int i = 0; i < reader->count; i++)
		if (strncmp(reader->names[i], word, len) == 0 &&
		    strcmp(reader->names[i] + len, reader->suffix) == 0)
			return reader->values[i];
	return NAN;
}

static double
divide_or_zero(double value, double divisor)
{
	return divisor == 0 ? 0 * value : value / divisor;
}

static double
read_product(struct reader *reader)
{
	double value = read_operand(reader);

	for (;;) {
		if (accept(reader, "*"))
			value *= read_operand(reader);
		else if (accept(reader, "/"))
			value /= read_operand(reader);
		else if (accept(reader, "//"))
			value = divide_or_zero(value, read_operand(reader));
		else
			return value;
	}
}

static double
read_sum(struct reader *reader)
{
	double value = read_product(reader);

	for (;;) {
		if (accept(reader, "+"))
			value += read_product(reader);
		else if (accept(reader, "-"))
			value -= read_product(reader);
		else
			return value;
	}
}

/* At the first level at which all of the formula's events were counted, or NaN. */
static double
evaluate(struct reader *reader, const char *formula)
{
	static const char *const suffixes[] = { "", ":uk", ":k" };
	double value = NAN;

	for (size_t i = 0; i < RTE_DIM(suffixes) && !isfinite(value); i++) {
		reader->at = formula;
		reader->suffix = suffixes[i];
		value = read_sum(reader);
	}
	return value;
}

double
pmu_formula_value(const char *formula, const char *const *names, const double *values,
		  unsigned int count)
{
	struct reader reader = { .names = names, .values = values, .count = count };

	return evaluate(&reader, formula);
}

/* Gives cb, unless it is NULL, the row's metrics that have a value. Returns how many they are. */
static unsigned int
row_compute(const struct pmu_set_row *row, struct reader *reader, rte_pmu_metric_cb cb, void *arg)
{
	unsigned int count = 0;

	for (size_t i = 0; i < PMU_SET_FORMULAS && row->formulas[i].name != NULL; i++) {
		struct rte_pmu_metric metric = {
			.set = row->set.name,
			.name = row->formulas[i].name,
			.formula = row->formulas[i].text,
			.value = evaluate(reader, row->formulas[i].text),
			.is_share = row->formulas[i].is_share,
			.caveat = row->caveat != NULL ? row->caveat : "",
			.parent = row->formulas[i].parent ?: "",
		};

		if (!isfinite(metric.value))
			continue;
		count++;
		if (cb != NULL)
			cb(&metric, arg);
	}
	return count;
}

void
rte_pmu_metric_compute(const char *model, const char *const *names, const double *values,
		       unsigned int count, rte_pmu_metric_cb cb, void *arg)
{
	struct reader reader = { .names = names, .values = values, .count = count };
	const struct pmu_set_row *best = NULL;
	const char *width = strchr(model, '/');
	unsigned int most = 0;

	reader.width = width != NULL ? (double)strtol(width + 1, NULL, 10) : NAN;
	for (const struct pmu_set_row *row = pmu_set_rows; row->set.name != NULL; row++) {
		unsigned int found =
			row_applies(row, model) ? row_compute(row, &reader, NULL, NULL) : 0;

		if (found > most) {
			best = row;
			most = found;
		}
		/* One row gives all of a set's metrics, since two rows' shares would not add up. */
		if (most > 0 &&
		    (row[1].set.name == NULL || strcmp(row[1].set.name, row->set.name) != 0)) {
			row_compute(best, &reader, cb, arg);
			most = 0;
		}
	}
}
