/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef SERVE_H
#define SERVE_H

/*
 * The server is one thread, and has a worker process for each application. A worker holds the one
 * connection to its application, and reads all that comes from it. So an application that hangs or
 * talks nonsense can spoil only its own figures, and no HTTP client is ever in its way.
 */

#include "telemetry/find.h"

struct serving {
	const char *host, *port;
	bool asks_stock; /* Whether to have DPDK's telemetry read the ports' statistics. */
};

/* http.c, or no_http.c: serve until SIGTERM or SIGINT. */
void http_serve(const struct serving *serving);

/* scrape.c */

struct scraper {
	const struct serving *serving;
	LIST(struct worker) workers;
};

/* Every DPDK process's figures in Prometheus's text format, as a new string. */
char *scrape(struct scraper *scraper);
void scraper_clear(struct scraper *scraper);

/*
 * worker.c: for each byte on stdin, write a page on stdout, until either side has gone. A page is a
 * line that is empty or says what is wrong, then all the metrics' families in order, then a 0.
 */
void worker_run(const struct application *application, const struct serving *serving);

#endif /* SERVE_H */
