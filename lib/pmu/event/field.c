/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The bits of an attribute's configuration words that a field takes. */

#include <rte_common.h>

#include "event/event.h"

const char *const pmu_config_words[4] = { "config", "config1", "config2", "config3" };

bool
pmu_field_parse(const char *text, struct pmu_field *field)
{
	const char *at = NULL;
	uint64_t first, last;

	for (unsigned int i = 0; at == NULL && i < RTE_DIM(pmu_config_words); i++) {
		at = pmu_name_after(text, pmu_config_words[i]);
		at = at != NULL && *at == ':' ? at + 1 : NULL;
		field->word = i;
	}
	field->mask = 0;
	while (at != NULL && *at != '\0') {
		at = pmu_parse_range(at, &first, &last);
		if (at == NULL || last > 63)
			return false;
		field->mask |= UINT64_MAX << first & UINT64_MAX >> (63 - last);
	}
	return field->mask != 0;
}

bool
pmu_field_pack(const struct pmu_field *field, uint64_t value, uint64_t config[4])
{
	uint64_t bits = 0;

	for (uint64_t rest = field->mask; rest != 0; rest &= rest - 1, value >>= 1)
		if (value & 1)
			bits |= rest & -rest;
	if (value != 0)
		return false;
	config[field->word] = (config[field->word] & ~field->mask) | bits;
	return true;
}
