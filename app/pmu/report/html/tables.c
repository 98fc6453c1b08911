/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The sections that are little more than a table. */

#include <math.h>
#include <string.h>

#include "report/html/html.h"

#define FIRST_ROWS 10
#define MAX_FUNCTIONS 25
#define MAX_FUNCTIONS_EACH 5

static struct short_text
time_of_day(const json_t *entry, const char *key)
{
	return units_time_of_day(doc_integer(entry, key));
}

/* The first rows of a list are shown, and the rest folded away. */
static void
put_list(const json_t *list, const char *headings, void (*put_row)(const json_t *entry))
{
	const json_t *entry;
	size_t i;

	json_array_foreach(list, i, entry) {
		if (i == FIRST_ROWS) {
			html_table_end();
			html_fold(false, "The next %zu", json_array_size(list) - i);
		}
		if (i == 0 || i == FIRST_ROWS) {
			html_table(headings);
			fputs("<tbody>", stdout);
		}
		put_row(entry);
	}
	html_table_end();
	if (json_array_size(list) > FIRST_ROWS)
		puts("</details>");
}

static void
put_queue(const json_t *queue)
{
	char *name = words_queue_name(queue);

	printf("\n<tr><th>");
	html_text(name);
	free(name);
	printf("<td>%s", units_place(queue).text);
	html_exact(queue, "packets");
	html_count(queue, "calls");
	html_time(queue, "max_gap_ns");
}

static void
put_device_queue(const json_t *queue)
{
	put_queue(queue);
	html_exact(queue, "refused");
	printf("<td>%s<td class=text>", units_depth(queue).text);
	html_name(doc_text(queue, "device"));
}

void
html_queues(const json_t *summary)
{
	if (words_queues_are_old(summary)) {
		put_list(doc_at(summary, "queues"),
			 "<Queue|Lcore|Packets|Calls|Longest gap between calls", put_queue);
		return;
	}
	puts("<p class=note>A gap that is shorter than a stall may have been longer than is shown. "
	     "Refused counts offers of a packet, retries included.</p>");
	put_list(doc_at(summary, "queues"),
		 "<Queue|Lcore|Packets|Calls|Longest gap between calls|Refused|Fullest|<Device",
		 put_device_queue);
}

static void
put_lcore(const json_t *lcore)
{
	const json_t *shares = doc_at(lcore, "time_shares");

	html_place_row(lcore);
	html_count(lcore, "cpu");
	fputs("<td class=text>", stdout);
	html_name(doc_text(lcore, "thread"));
	if (doc_number(lcore, "hang_ns") > 0)
		printf("<td class=text><b>hung for %s</b>",
		       units_time(doc_number(lcore, "hang_ns")).text);
	else
		printf("<td class=text>%s", doc_text(lcore, "state"));
	html_share(lcore, "busy_share");
	for (unsigned int part = PART_IDLE; part < TIME_PARTS; part++)
		html_share(json_is_object(shares) ? shares : NULL, time_parts[part]);
}

void
html_lcore_time(const json_t *summary)
{
	put_list(doc_at(summary, "lcores"),
		 "<Lcore|CPU|<Thread|<State|Busy|Idle|Asleep|Off CPU|Unexplained|Measuring",
		 put_lcore);
}

static void
put_value(const json_t *value)
{
	static const char *const keys[] = { "last", "min", "mean", "max", "sum", "intervals" };
	char *source = units_source(value);

	fputs("\n<tr><th>", stdout);
	html_name(source);
	free(source);
	fputs("<td class=text>", stdout);
	html_name(doc_text(value, "key"));
	for (size_t i = 0; i < RTE_DIM(keys); i++) {
		bool is_text = json_is_string(doc_at(value, keys[i]));

		printf("<td%s>", is_text ? " class=text" : "");
		if (is_text)
			html_name(doc_text(value, keys[i]));
		else
			fputs(units_plain(doc_at(value, keys[i])).text, stdout);
	}
}

void
html_sources(const json_t *summary)
{
	puts("<p class=note>What the application's own sources gave for each interval.</p>");
	put_list(doc_at(summary, "sources"), "<Source|<Key|Last|Min|Mean|Max|Sum|Intervals",
		 put_value);
}

static void
put_counter(const json_t *counter)
{
	static const char *const keys[] = { "delta", "per_second", "p50", "p99", "p999", "max" };

	html_place_row(counter);
	html_count(counter, "samples");
	for (size_t i = 0; i < RTE_DIM(keys); i++)
		html_amount(counter, keys[i], units_of(counter));
}

void
html_counters(const json_t *summary)
{
	const json_t *counters = doc_at(summary, "counters"), *total;
	size_t first = 0, i;

	puts("<p class=note>From the trace hook. A step is the change between two records.</p>");
	json_array_foreach(doc_at(summary, "counter_totals"), i, total) {
		size_t count = (size_t)doc_number(total, "lcores");

		printf("<details class=card%s><summary><h3>",
		       count <= HTML_FEW || i == 0 ? " open" : "");
		html_event(doc_text(total, "event"), total);
		fputs("</h3></summary>", stdout);
		html_counter_timeline(summary, first, count);
		html_table("<Lcore|Records|Change|Per second|"
			   "Step p50|Step p99|Step p99.9|Step max");
		fputs("<tbody>", stdout);
		if (count > 1)
			put_counter(total);
		for (; count > 0; count--)
			put_counter(json_array_get(counters, first++));
		html_table_end();
		fputs("<div class=charts>", stdout);
		html_histogram(doc_text(total, "event"), total, units_of(total), "per step",
			       "steps");
		puts("</div></details>");
	}
}

static void
put_what(const json_t *call)
{
	const char *kind = doc_text(call, "kind");

	if (strcmp(kind, "busy") != 0)
		fputs(strcmp(kind, "gap") == 0 ? "gap after " : "idle poll of ", stdout);
	html_name(doc_text(call, "region"));
	if (json_is_string(doc_at(call, "span"))) {
		putchar(' ');
		html_name(doc_text(call, "span"));
	}
}

static void
put_causes(const json_t *call)
{
	char *state = words_call_state(call);
	bool has_state = state[0] != '\0';
	const json_t *standout;
	size_t i;

	if (has_state)
		printf("<b>%s</b>", state + strlen(", "));
	free(state);
	json_array_foreach(doc_at(call, "standouts"), i, standout) {
		struct unit unit = units_of(standout);

		printf("%s%s ", has_state || i > 0 ? ", " : "",
		       units_amount(standout, "value", unit).text);
		html_event_name(doc_text(standout, "event"), standout);
		if (!isnan(doc_number(standout, "usual")))
			printf(" (usually %s)", units_amount(standout, "usual", unit).text);
	}
}

static void
put_call(const json_t *call)
{
	printf("\n<tr><th>%s<td><b>%s</b>", time_of_day(call, "time_ns").text,
	       units_time(doc_number(call, "duration_ns")).text);
	html_time(call, "usual_ns");
	printf("<td>%s", units_place(call).text);
	html_count(doc_number(call, "items") > 0 ? call : NULL, "items");
	fputs("<td class=text>", stdout);
	put_what(call);
	fputs("<td class=text>", stdout);
	put_causes(call);
}

void
html_slow_calls(const json_t *summary)
{
	put_list(doc_at(summary, "slow_calls"),
		 "<Time of day|Took|Usually|Lcore|Packets|<What|<What stands out", put_call);
}

/* The kinds of drop that have a column. The last few have one only if some port has such counts. */
static unsigned int nb_kinds;

static void
put_drop_counts(const json_t *entry)
{
	for (unsigned int kind = 0; kind < nb_kinds; kind++)
		html_exact(entry, drop_kinds[kind]);
}

static void
put_port(const json_t *port)
{
	const char *name;
	json_t *count;

	printf("\n<tr><th>%.0f<td class=text>", doc_number(port, "port"));
	html_name(doc_text(port, "name"));
	json_object_foreach(doc_at(port, "xstats"), name, count) {
		if (json_number_value(count) == 0)
			continue;
		printf("<div><small>%s ", units_count(json_number_value(count)).text);
		html_name(name);
		fputs("</small></div>", stdout);
	}
	put_drop_counts(port);
}

static void
put_interval(const json_t *interval)
{
	const json_t *call;
	size_t i;

	printf("\n<tr><th>%.12s to %.12s", time_of_day(interval, "start_ns").text,
	       time_of_day(interval, "end_ns").text);
	html_count(interval, "port");
	put_drop_counts(interval);
	fputs("<td class=text>", stdout);
	json_array_foreach(doc_at(interval, "slow_calls"), i, call) {
		printf("<div>%s at %s on lcore %s: ",
		       units_time(doc_number(call, "duration_ns")).text,
		       time_of_day(call, "time_ns").text, units_place(call).text);
		put_what(call);
		fputs(" <small>", stdout);
		put_causes(call);
		fputs("</small></div>", stdout);
	}
}

static void
put_drop_list(const json_t *list, const char *before, const char *after,
	      void (*put_row)(const json_t *entry))
{
	char *headings = cli_format("%s", before);

	for (unsigned int kind = 0; kind < nb_kinds; kind++)
		cli_extend(&headings, "|%s", drop_kinds[kind]);
	cli_extend(&headings, "%s", after);
	put_list(list, headings, put_row);
	free(headings);
}

void
html_drops(const json_t *summary)
{
	const json_t *drops = doc_at(summary, "drops"), *ports = doc_at(summary, "ports");
	json_t *notes = words_drop_notes(summary), *note;
	size_t i;

	nb_kinds = list_has_key(ports, drop_kinds[DROP_XSTATS]) ||
				   list_has_key(ports, drop_kinds[DROP_UNSENT]) ?
			   DROP_KINDS :
			   DROP_BASIC_KINDS;
	if (json_array_size(drops) == 0) {
		printf("<p>%s</p>", words_no_drops(summary));
	} else {
		put_drop_list(ports, "<Port|<Device", "", put_port);
		printf("<p class=note>Intervals with drops: %s. The worst come first.</p>",
		       units_count(doc_number(summary, "drop_intervals")).text);
		put_drop_list(drops, "<Interval|Port", "|<Its slowest calls", put_interval);
	}
	json_array_foreach(notes, i, note) {
		fputs("<p class=note>", stdout);
		html_text(json_string_value(note));
		puts("</p>");
	}
	json_decref(notes);
}

/* The first so many of each lcore. */
static void
put_functions(const json_t *functions, size_t limit)
{
	const json_t *function;
	size_t rank = 0, i;

	html_table("<Lcore|Share|Samples|<Function|<Module");
	fputs("<tbody>", stdout);
	json_array_foreach(functions, i, function) {
		if (i > 0 && !units_same_place(function, json_array_get(functions, i - 1)))
			rank = 0;
		if (rank++ >= limit)
			continue;
		html_place_row(function);
		html_share(function, "share");
		html_count(function, "samples");
		fputs("<td class=text>", stdout);
		html_name(doc_text(function, "function"));
		fputs("<td class=text>", stdout);
		html_name(doc_text(function, "module"));
	}
	html_table_end();
}

void
html_functions(const json_t *summary)
{
	const json_t *each = doc_at(summary, "functions");

	if (units_same_place(json_array_get(each, 0),
			     json_array_get(each, json_array_size(each) - 1))) {
		put_functions(each, MAX_FUNCTIONS);
		return;
	}
	put_functions(doc_at(summary, "function_totals"), MAX_FUNCTIONS);
	html_fold(false, "The hottest of each lcore");
	put_functions(each, MAX_FUNCTIONS_EACH);
	puts("</details>");
}
