/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef WORDS_H
#define WORDS_H

/* What more than one format says in the same words. Each string is new, and has users' text. */

#include "model/lcores.h"
#include "report/units.h"

extern const char *const words_time_parts[TIME_PARTS];

/* "CPU 3, dpdk-worker3", or as much of that as is known. */
char *words_lcore_names(const json_t *lcore);

/*
 * An array with a line for each of an entry's metrics that has parts, as in "retiring=40.0%:
 * heavy_operations=1.0%, light_operations=39.0%", and whether a metric is on such a line.
 */
json_t *words_splits(const json_t *entry);
bool words_is_in_split(const json_t *entry, const char *metric);

/* "by turns, with each set's share of the packets: @basic 9.1%, ...", or NULL if none took turns.
 */
char *words_turns(const json_t *region);

/* What is known of a call's time, each part after ", ". */
char *words_call_state(const json_t *call);

/* What stands in place of a list of drops that is empty. This one is not new. */
const char *words_no_drops(const json_t *summary);

/* An array of sentences on what was looked at for drops, on back-pressure and on mempools. */
json_t *words_drop_notes(const json_t *summary);

/* Whether any entry of a list has a value under the key. */
bool list_has_key(const json_t *list, const char *key);

/*
 * Flags for the so many entries of a list that have the greatest weight. Those whose weight is
 * infinite are all chosen, beside those. The caller frees them.
 */
bool *choose_heaviest(const json_t *list, size_t most, double (*weight)(const json_t *entry));

/* The same for "region_totals": all but the less busy queues, if there are over so many. */
bool *choose_regions(const json_t *summary, size_t most);

/* A queue's name, as in port0.rx1. The caller frees it. */
char *words_queue_name(const json_t *queue);

/* Its device, by the application's own name if that is known. */
const char *words_queue_device(const json_t *queue);

/* Whether the queues are from version 1.0.0, which recorded less, and timed every gap. */
bool words_queues_are_old(const json_t *summary);

#endif /* WORDS_H */
