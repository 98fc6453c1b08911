/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef HTML_H
#define HTML_H

/*
 * The parts of the HTML report, which print on stdout. End tags that HTML makes optional are left
 * out, because a large run has tens of thousands of cells.
 */

#include "model/summary.h"
#include "report/words.h"

/* Up to so many of a thing are shown at once. More are folded away, or drawn smaller. */
#define HTML_FEW 8

/* markup.c */

/* Anything that came from the run goes through one of these. html_text() suits attributes too. */
void html_text(const char *text);
void html_name(const char *name);

/* An event's name with its unit. html_event() adds a label if the figure is an estimate. */
void html_event_name(const char *name, const json_t *figure);
void html_event(const char *name, const json_t *figure);
void html_estimate(bool estimate);

/* A table's start, to which headings parted by '|' can be given at once or added later. */
void html_table(const char *headings);
void html_headings(const char *headings);
void html_table_end(void);

/* A row's start, headed by the entry's lcore. */
void html_place_row(const json_t *entry);

/* Cells. */
void html_count(const json_t *entry, const char *key);
void html_exact(const json_t *entry, const char *key);
void html_time(const json_t *entry, const char *key);
void html_share(const json_t *entry, const char *key);
void html_amount(const json_t *figure, const char *key, struct unit unit);

/* The start of a <details>. */
void html_fold(bool open, const char *fmt, ...) __rte_format_printf(2, 3);

/* axis.c */

/* The least of 1, 2, 5, 10, 20 and so on that is no less than the value. */
double html_round_up(double value);

/* A round number, without the zeros after its point. */
struct short_text html_tick(struct short_text text);

/* histogram.c: each is a <figure>. */
void html_histogram(const char *name, const json_t *figure, struct unit unit, const char *per,
		    const char *counted);
void html_bursts(const json_t *region);

/* topdown.c */
bool html_has_topdown(const json_t *region);
void html_topdown_bar(const json_t *region); /* A cell. */
void html_topdown_key(const char *metric); /* Its colour in the bars, if it has one. */

/* timeline.c */
void html_counter_timeline(const json_t *summary, size_t first, size_t count);

/* The bodies of the page's sections. */
void html_overview(const json_t *summary);
void html_lcores(const json_t *summary);
void html_lcore_time(const json_t *summary);
void html_topdown(const json_t *summary);
void html_regions(const json_t *summary);
void html_queues(const json_t *summary);
void html_sources(const json_t *summary);
void html_counters(const json_t *summary);
void html_slow_calls(const json_t *summary);
void html_drops(const json_t *summary);
void html_functions(const json_t *summary);

#endif /* HTML_H */
