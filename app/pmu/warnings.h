/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef WARNINGS_H
#define WARNINGS_H

/*
 * Warnings. Those with the same id, text and detail are gathered into one sentence, which names
 * all the lcores or files that they concern. doc/report.md lists the ids.
 */

#include "table.h"

struct warning {
	const char *id;
	/*
	 * A string literal, so that no user's text is ever searched for these marks:
	 *   {Lcores} or {lcores}  "Lcore 1", or "lcores 1-3, 7"
	 *   {names}               "a", "a and b", or "a, b, c and 5 more"
	 *   {ONE|MANY}            a word that depends on how many lcores, or else names, there are
	 *   {count}               the sum of the counts
	 *   {detail}              the detail
	 *   {where}               the place within a file, if there is only one name
	 */
	const char *text;
	const char *detail;
	const unsigned int *lcore;
	const char *name;
	const char *where;
	uint64_t count;
	bool lasting; /* It is said once, and stays true of every later interval. */
};

/* A zeroed one is empty. */
struct warnings {
	LIST(struct gathered) all;
	bool overflowed;
};

/* Give the id, the text, and any other members of struct warning by name. Strings are copied. */
#define WARN(warnings, ...) warnings_add(warnings, &(const struct warning){ __VA_ARGS__ })

void warnings_add(struct warnings *warnings, const struct warning *warning);
bool warnings_have(const struct warnings *warnings, const char *id);
void warnings_clear(struct warnings *warnings, bool keep_lasting);

/* Append to a document's "warnings", and in step to its "warning_ids". No sentence comes twice. */
void warnings_put(json_t *document, const struct warnings *warnings);
void warnings_put_one(json_t *document, const char *id, const char *sentence);

#endif /* WARNINGS_H */
