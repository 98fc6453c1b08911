/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include "serve/serve.h"

void
http_serve(const struct serving *serving __rte_unused)
{
	cli_fail("this dpdk-pmu was built without serve. Install libmicrohttpd-dev, and build it "
		 "with -Dserve=enabled.");
}
