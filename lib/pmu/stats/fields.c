/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>

#include <rte_common.h>

#include "base/json.h"
#include "stats/fields.h"

void
pmu_words_add(uint64_t *to, const uint64_t *from, size_t count)
{
	for (size_t i = 0; i < count; i++)
		to[i] += from[i];
}

void
pmu_words_subtract(uint64_t *to, const uint64_t *from, size_t count)
{
	for (size_t i = 0; i < count; i++)
		to[i] -= RTE_MIN(from[i], to[i]);
}

int
pmu_fields_put(json_t *object, const struct pmu_field_key *field, const void *from)
{
	int failed = 0;

	for (; field->key != NULL; field++)
		failed |= pmu_json_put(object, field->key,
				       *(const uint64_t *)RTE_PTR_ADD(from, field->offset));
	return failed;
}

uint64_t
pmu_field_get(const json_t *value, int *error)
{
	json_int_t number = value != NULL ? json_integer_value(value) : 0;

	if (value != NULL && (!json_is_integer(value) || number < 0))
		*error = -EBADMSG;
	return number;
}

void
pmu_fields_get(const json_t *object, const struct pmu_field_key *field, void *to, int *error)
{
	for (; field->key != NULL; field++)
		*(uint64_t *)RTE_PTR_ADD(to, field->offset) =
			pmu_field_get(json_object_get(object, field->key), error);
}
