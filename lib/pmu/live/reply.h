/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_REPLY_H
#define PMU_REPLY_H

/*
 * Building a telemetry reply. It holds at most 16 KiB and its keys only a few characters, so names
 * travel as values, long lists come in pages, and fractions are strings.
 */

#include <stdbool.h>

#include <rte_telemetry.h>
#include <rte_version.h>

#if RTE_VERSION < RTE_VERSION_NUM(23, 3, 0, 0)
#define RTE_TEL_UINT_VAL RTE_TEL_U64_VAL
#define rte_tel_data_add_array_uint rte_tel_data_add_array_u64
#define rte_tel_data_add_dict_uint rte_tel_data_add_dict_u64
#endif

#define PMU_REPLY_DICT (-1)

/* Once memory has run out, the rest of it is written to nowhere. */
struct pmu_reply {
	struct rte_tel_data *top;
	int error;
};

/* A dictionary, or an array of a type. It is in its parent already, and is freed with the reply. */
struct rte_tel_data *pmu_reply_child(struct pmu_reply *reply, struct rte_tel_data *parent,
				     const char *key, int array_of);

/* A dictionary whose key is a number. */
struct rte_tel_data *pmu_reply_numbered(struct pmu_reply *reply, struct rte_tel_data *parent,
					unsigned int number);

/* A value that is not finite is left out. */
void pmu_reply_real(struct pmu_reply *reply, struct rte_tel_data *dict, const char *key,
		    double value);

/*
 * Telemetry drops control characters, and where char is signed turns the rest of Unicode into
 * broken JSON. Each of those becomes a question mark. True if the text is the name itself.
 */
bool pmu_reply_ascii(const char *name, char text[RTE_TEL_MAX_STRING_LEN]);
bool pmu_reply_text(struct rte_tel_data *dict, const char *key, const char *value);

#endif /* PMU_REPLY_H */
