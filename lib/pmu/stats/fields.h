/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_FIELDS_H
#define PMU_FIELDS_H

/* Structures of counts, which tables describe, so that a new count needs one row and no code. */

#include <stddef.h>
#include <stdint.h>

#include <jansson.h>

/* For structures that hold only uint64_t. No difference goes below 0. */
#define PMU_WORDS(sums) (sizeof(sums) / sizeof(uint64_t))
#define PMU_SUMS_ADD(to, from) \
	pmu_words_add((uint64_t *)&(to), (const uint64_t *)&(from), PMU_WORDS(to))
#define PMU_SUMS_SUBTRACT(to, from) \
	pmu_words_subtract((uint64_t *)&(to), (const uint64_t *)&(from), PMU_WORDS(to))

void pmu_words_add(uint64_t *to, const uint64_t *from, size_t count);
void pmu_words_subtract(uint64_t *to, const uint64_t *from, size_t count);

/* A uint64_t of a structure, and its key. A table of them ends with a null key. */
struct pmu_field_key {
	const char *key;
	size_t offset;
};

/* Those that are 0 are left out. 0, or -1 if memory ran out. */
int pmu_fields_put(json_t *object, const struct pmu_field_key *field, const void *from);

/* A value that is left out is 0. One of the wrong kind sets *error to -EBADMSG. */
uint64_t pmu_field_get(const json_t *value, int *error);
void pmu_fields_get(const json_t *object, const struct pmu_field_key *field, void *to, int *error);

#endif /* PMU_FIELDS_H */
