/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <math.h>
#include <string.h>

#include <jansson.h>

#include "live/reply.h"

struct rte_tel_data *
pmu_reply_child(struct pmu_reply *reply, struct rte_tel_data *parent, const char *key, int array_of)
{
	struct rte_tel_data *data = reply->error == 0 ? rte_tel_data_alloc() : NULL;

	if (data == NULL) {
		reply->error = -ENOMEM;
		return reply->top;
	}
	if (array_of == PMU_REPLY_DICT)
		rte_tel_data_start_dict(data);
	else
		rte_tel_data_start_array(data, array_of);
	rte_tel_data_add_dict_container(parent, key, data, 0);
	return data;
}

struct rte_tel_data *
pmu_reply_numbered(struct pmu_reply *reply, struct rte_tel_data *parent, unsigned int number)
{
	char key[16];

	snprintf(key, sizeof(key), "%u", number);
	return pmu_reply_child(reply, parent, key, PMU_REPLY_DICT);
}

/* By way of jansson, whose decimal point does not follow the locale. */
void
pmu_reply_real(struct pmu_reply *reply, struct rte_tel_data *dict, const char *key, double value)
{
	json_t *real = json_real(value);
	char text[40] = "";

	if (json_dumpb(real, text, sizeof(text) - 1, JSON_ENCODE_ANY | JSON_REAL_PRECISION(12)) > 0)
		rte_tel_data_add_dict_string(dict, key, text);
	else if (isfinite(value))
		reply->error = -ENOMEM;
	json_decref(real);
}

bool
pmu_reply_ascii(const char *name, char text[RTE_TEL_MAX_STRING_LEN])
{
	size_t len = 0;

	for (const unsigned char *c = (const unsigned char *)name;
	     *c != '\0' && len < RTE_TEL_MAX_STRING_LEN - 1; c++)
		if ((*c & 0xc0) != 0x80)
			text[len++] = (char)(*c >= ' ' && *c < 0x7f ? *c : '?');
	text[len] = '\0';
	return strcmp(name, text) == 0;
}

bool
pmu_reply_text(struct rte_tel_data *dict, const char *key, const char *value)
{
	char text[RTE_TEL_MAX_STRING_LEN];
	bool exact = pmu_reply_ascii(value, text);

	rte_tel_data_add_dict_string(dict, key, text);
	return exact;
}
