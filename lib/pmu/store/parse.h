/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_STORE_PARSE_H
#define PMU_STORE_PARSE_H

/* From the text of a recording's lines to their values, for readers of millions of them. */

#include "base/json.h"

#define PMU_PARSER_TYPES 16

/* It remembers a line of each type. A zeroed one is ready. */
struct pmu_parser {
	json_t *lines[PMU_PARSER_TYPES];
	unsigned int next;
};

/*
 * What json_loadb() would give. The text must be followed by a newline or a null. The result is
 * the parser's, and lasts until its next call. Whatever part of it the caller has taken a reference
 * to stays as it is. With NULL, errno is ENOMEM if memory ran out.
 */
json_t *pmu_parse(struct pmu_parser *parser, const char *text, size_t len);
void pmu_parser_clear(struct pmu_parser *parser);

/* The same with no parser, so the result is the caller's. */
json_t *pmu_parse_one(const char *text, size_t len);

/* What can be told of a line without parsing it. */

#define PMU_TYPE_MAX 32

/* False if it does not start with its type, as the library's lines do. */
bool pmu_line_type(const char *text, size_t len, char type[PMU_TYPE_MAX]);

/* Widen a range to hold each number that follows the words, which are such as "\"time_ns\":". */
void pmu_line_times(const char *text, size_t len, const char *words, int64_t *first, int64_t *last);

#endif /* PMU_STORE_PARSE_H */
