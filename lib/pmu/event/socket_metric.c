/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Work the sockets' formulas out. */

#include <math.h>
#include <string.h>

#include "event/metric.h"
#include "event/socket.h"
#include "rte_pmu_socket.h"

void
rte_pmu_socket_metric_compute(const char *const *names, const double *values, unsigned int count,
			      rte_pmu_metric_cb cb, void *arg)
{
	for (const struct pmu_socket_formula *at = pmu_socket_formulas; at->name != NULL; at++) {
		const struct pmu_socket_formula *earlier = pmu_socket_formulas;
		const struct rte_pmu_metric metric = {
			.set = at->set,
			.name = at->name,
			.formula = at->text,
			.value = pmu_formula_value(at->text, names, values, count),
			.is_share = at->is_share,
			.caveat = at->caveat ?: "",
			.parent = "",
		};

		if (!isfinite(metric.value))
			continue;
		while (strcmp(earlier->name, at->name) != 0 ||
		       !isfinite(pmu_formula_value(earlier->text, names, values, count)))
			earlier++;
		if (earlier == at)
			cb(&metric, arg);
	}
}
