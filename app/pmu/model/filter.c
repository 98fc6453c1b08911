/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/text.h"
#include "model/model.h"

#define DAY_S (24 * 3600L)

static const char *
parse_id(const char *text, unsigned long *id)
{
	char *end;

	text += strspn(text, PMU_BLANKS);
	if (*text < '0' || *text > '9')
		return NULL;
	*id = strtoul(text, &end, 10);
	return end + strspn(end, PMU_BLANKS);
}

/* -1 if the list is bad. */
static int
list_has(const char *list, unsigned int id)
{
	unsigned long first, last;
	int found = 0;

	do {
		list = parse_id(list, &first);
		last = list != NULL ? first : 0;
		if (list != NULL && *list == '-')
			list = parse_id(list + 1, &last);
		if (list == NULL || last < first || (*list != ',' && *list != '\0'))
			return -1;
		found |= id >= first && id <= last;
		list += strspn(list, "," PMU_BLANKS);
	} while (*list != '\0');
	return found;
}

bool
filter_has_lcore(const struct filter *filter, unsigned int id)
{
	return filter->lcores == NULL || list_has(filter->lcores, id) > 0;
}

bool
filter_has_region(const struct filter *filter, const char *name)
{
	const json_t *wanted;
	size_t i;

	json_array_foreach(filter->regions, i, wanted)
		if (strcmp(json_string_value(wanted), name) == 0 ||
		    fnmatch(json_string_value(wanted), name, 0) == 0)
			return true;
	return filter->regions == NULL;
}

/* In the local zone, as reports show it. With no date, it is on the day nearest the run's start. */
static bool
parse_time(const char *text, int64_t start, int64_t *time)
{
	time_t seconds = (time_t)(start / NS_PER_SECOND);
	const char *after_date, *rest;
	int64_t more = 0;
	struct tm tm = { 0 };

	after_date = strptime(text, " %F", &tm);
	if (after_date == NULL && strchr(text, ':') == NULL) {
		bool good = pmu_parse_duration(text, NS_PER_SECOND, &more);

		*time = start + more;
		return good;
	}
	if (after_date == NULL)
		localtime_r(&seconds, &tm);
	if (after_date != NULL && after_date[strspn(after_date, PMU_BLANKS)] == '\0')
		rest = after_date;
	else
		rest = strptime(after_date != NULL ? after_date + (*after_date == 'T') : text,
				" %H:%M", &tm);
	if (rest == NULL || (*rest == ':' ? !pmu_parse_duration(rest + 1, NS_PER_SECOND, &more) ||
						    more >= 61 * NS_PER_SECOND :
					    rest[strspn(rest, PMU_BLANKS)] != '\0'))
		return false;
	tm.tm_sec = 0;
	tm.tm_isdst = -1;
	if (after_date == NULL && mktime(&tm) < seconds - DAY_S / 2) {
		tm.tm_mday++;
		tm.tm_isdst = -1;
	}
	seconds = mktime(&tm);
	if (labs(seconds) >= TIME_MAX / NS_PER_SECOND)
		return false;
	*time = seconds * NS_PER_SECOND + more;
	return true;
}

bool
filter_option(struct filter *filter, int option, const char *value)
{
	static char *lcores;
	int64_t time;

	if (option == 'L') {
		if (list_has(value, 0) < 0)
			cli_usage("--lcore takes a list such as 1,4-7, not \"%s\".", value);
		cli_append(&lcores, value);
		filter->lcores = lcores;
	} else if (option == 'R') {
		if (filter->regions == NULL)
			filter->regions = cli_need(json_array());
		json_array_append_new(filter->regions, cli_json_string(value));
	} else if (option == 'F' || option == 'T') {
		if (!parse_time(value, 0, &time))
			cli_usage("--%s takes a time into the run, such as 2.5s or 17d, "
				  "or a time of day, such as 14:05:30 or 2026-03-01T14:05, not "
				  "\"%s\".",
				  option == 'F' ? "from" : "to", value);
		*(option == 'F' ? &filter->from : &filter->to) = value;
	} else {
		return false;
	}
	return true;
}

bool
filter_apply(struct run *run)
{
	if (run->filter.from != NULL)
		parse_time(run->filter.from, run->start, &run->from);
	if (run->filter.to != NULL)
		parse_time(run->filter.to, run->start, &run->to);
	return run->from < run->to;
}

static void
warn_of_day(struct run *run, const char *text, int64_t time)
{
	struct tm tm = { 0 };
	char date[32], *words;

	if (text == NULL || strchr(text, ':') == NULL || strptime(text, " %F", &tm) != NULL ||
	    run->end - DAY_S * NS_PER_SECOND < time)
		return;
	localtime_r(&(time_t){ (time_t)(time / NS_PER_SECOND) }, &tm);
	strftime(date, sizeof(date), "%F", &tm);
	words = cli_format("%s is taken as \"%s %s\".", text, date, text);
	RUN_WARN(run, "which-day", "{detail} For a later day of the run, give the date.", words);
	free(words);
}

void
filter_warn(struct run *run)
{
	struct tm tm = { 0 };
	char date[32];

	localtime_r(&(time_t){ (time_t)(run->folded_end / NS_PER_SECOND) }, &tm);
	strftime(date, sizeof(date), "%F %T", &tm);
	if (run->folded_end > 0)
		RUN_WARN(run, "folded",
			 "Up to {detail} there is only a summary, with exact totals and each day's "
			 "worst "
			 "stalls and drops. It is cut between whole days or longer steps, and each "
			 "of "
			 "those counts once among a mempool's exhausted intervals.",
			 date);
	warn_of_day(run, run->filter.from, run->from);
	warn_of_day(run, run->filter.to, run->to);
}
